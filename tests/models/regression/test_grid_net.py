"""Wide elastic nets, and what comes before and after a fit."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pytest import approx
from scipy.special import expit, logit
from scipy.stats import ttest_ind
from sklearn.linear_model import ElasticNet
from sklearn.metrics import roc_auc_score

import riskwright
from helpers import plan, run, simulate, values, xs
from riskwright.errors import InputError
from riskwright.kernels.penalised.paths import GaussianPath, LogisticPath
from riskwright.models.preprocessing.screening import Screen

NET = {"method": "grid_net", "penalty": [1, 0.1], "l1_ratio": [0.02, 0.5], "repeats": 2, "folds": 3}


@given(
    st.integers(0, 999),
    st.integers(2, 150),
    st.sampled_from([0, 0.01, 0.5, 1]),
    st.floats(-2.5, 0.5),
    st.booleans(),
)
def test_a_wide_solution_meets_the_optimality_conditions(
    seed, columns, l1_ratio, log_penalty, linear
):
    rng, penalty = np.random.default_rng(seed), 10**log_penalty
    x = (rng.normal(size=(30, 1)) + rng.normal(size=(30, columns))) * rng.lognormal(size=columns)
    y = np.append([0, 1], x[2:, 0] + rng.normal(size=28) > 0)
    path = (GaussianPath if linear else LogisticPath)(x, y, np.ones((1, 30)), l1_ratio)
    path.solve(penalty, 1e-9)
    level, *slopes = path.coefficients()
    residuals, beta = (
        y - (np.asarray if linear else expit)(level + x @ slopes),
        slopes * x.std(axis=0),
    )
    pull = residuals @ x / x.std(axis=0) / 30 - penalty * (1 - l1_ratio) * beta / (
        y.std() if linear else 1
    )
    assert residuals.mean() == approx(0, abs=1e-8)
    assert_allclose(pull[beta != 0], penalty * l1_ratio * np.sign(beta[beta != 0]), atol=1e-7)
    assert (np.abs(pull[beta == 0]) <= penalty * l1_ratio + 1e-7).all()


@pytest.mark.parametrize("penalty", [1, 1e-2, 1e-5])
def test_a_wide_ridge_of_near_copies_is_the_closed_form(penalty):
    """The last is too slight for single precision."""
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(40, 1)) + 0.05 * rng.normal(size=(40, 5000)), rng.normal(size=40)
    path = GaussianPath(x, y, np.ones((1, 40)), 0)
    path.solve(penalty, 1e-9)
    z = (x - x.mean(axis=0)) / x.std(axis=0)
    dual = np.linalg.solve(z @ z.T + 40 * penalty / y.std() * np.eye(40), y - y.mean())
    assert_allclose(path.coefficients()[1:] * x.std(axis=0), dual @ z, atol=1e-6)


def test_the_grid_and_its_average_are_a_loop_over_scikit_learn():
    frame = simulate(90, columns=120, signal=2).assign(clear=lambda f: f.index % 4 > 0)
    model = NET | {"family": "linear", "screen": {"top": 70, "among": "clear"}}
    planned = plan(frame, predictors=["x*"], models={"m": model})
    cohort, (procedure,) = planned.cohort, planned.procedures
    trained = procedure._learn(
        cohort.frame, cohort.outcome, None, planned.final.split(0), set(), {}
    )
    x, y, clear = frame[xs(frame)].to_numpy(), frame.y.to_numpy(), frame.clear.to_numpy()
    aucs, betas = np.zeros((6, 2, 2)), np.zeros((6, 2, 2, 121))
    for k, train in enumerate(procedure.method._training_sets(trained.training)):
        t = ttest_ind(x[train & clear & (y == 1)], x[train & clear & (y == 0)]).statistic
        kept = np.argsort(-np.abs(t))[:70]
        own = x[train][:, kept]
        for (i, j), _ in np.ndenumerate(aucs[0]):
            share, penalty = (0.5, 0.02)[i], (1, 0.1)[j]
            l1, l2 = penalty * share, penalty * (1 - share) / y[train].std()
            fit = ElasticNet(l1 + l2, l1_ratio=l1 / (l1 + l2), tol=1e-12, max_iter=10**5).fit(
                own / own.std(axis=0), y[train]
            )
            betas[k, i, j, np.append(0, kept + 1)] = np.append(
                fit.intercept_, fit.coef_ / own.std(axis=0)
            )
            aucs[k, i, j] = roc_auc_score(y[~train], x[~train] @ betas[k, i, j, 1:])
    net = trained.fitted
    assert_allclose(net.grid_scores, aucs.mean(axis=0), atol=1e-9)
    best = np.unravel_index(aucs.mean(axis=0).argmax(), (2, 2))
    assert_allclose(net.coefficients, betas.mean(axis=0)[best], atol=1e-6)


@pytest.mark.parametrize(
    "model",
    [NET | {"family": "linear", "l1_ratio": 0}, {"method": "logistic"}],
    ids=["net", "logistic"],
)
def test_screening_inside_the_folds_finds_nothing_in_noise(model):
    frame = simulate(240, signal=0, columns=600)
    results = run(frame, predictors=["x*"], models={"m": model | {"screen": 10}}, validation="cv")
    assert values(results, "auc", sample="apparent")[0] > 0.72
    assert values(results, "auc", sample="cv")[0] < 0.6
    assert np.isnan(values(results, "coefficient", "p")).all()


def test_a_constant_column_is_never_screened_in():
    x, events = np.column_stack([np.full(8, 0.1), np.arange(8) % 3]), np.arange(8) < 4
    assert list(Screen(top=1).strongest(x, events, np.ones(8, bool))) == [1]


@pytest.mark.parametrize(
    "model", [NET, {"method": "logistic", "screen": 2}, {"method": "ridge", "penalty": 0.01}]
)
def test_the_bootstrap_is_refused_for_a_wide_model(model):
    with pytest.raises(InputError, match="remember its training rows"):
        plan(
            simulate(60, columns=40), predictors=["x*"], models={"m": model}, validation="bootstrap"
        )


def test_a_pattern_never_takes_the_outcome_its_sources_or_the_id():
    frame = simulate(50, columns=12).rename(columns={"y": "raw"}).assign(key=range(50))
    keys = {"derive": {"y": "raw = 1"}, "id": "key", "predictors": ["*", "-x1*", "-risk"]}
    planned = plan(frame, **keys, dictionary={"x*": {"group": "Signal"}, "x2": {"group": "Own"}})
    variables = planned.procedures[0].variables
    assert list(variables) == [f"x{i}" for i in (0, *range(2, 10))]
    assert (variables["x0"].group, variables["x2"].group) == ("Signal", "Own")
    with pytest.raises(InputError, match=r"no column matches 'z\*'"):
        plan(frame, **keys | {"predictors": ["z*"]})


def test_contributions_do_not_depend_on_units_and_add_up():
    frame, dictionary = (
        simulate(200, columns=12, signal=2),
        {"x0": {"group": "A"}, "x*": {"group": "B"}},
    )
    one, other = (
        run(each, predictors=["x*"], models={"m": NET}, dictionary=dictionary)
        for each in (frame, frame.assign(x1=frame.x1 * 1000))
    )
    sizes = np.abs(values(one, "coefficient")[1:]) * frame[xs(frame)].std()
    assert one.get("contribution", term="x0").estimate == approx(sizes.x0 / sizes.sum())
    assert one.get("family_contribution", term="B").estimate == approx(1 - sizes.x0 / sizes.sum())
    assert values(one, "contribution") == approx(values(other, "contribution"), abs=1e-6)
    assert values(one, "cumulative_contribution")[-1] == approx(1)


def test_an_adjusted_score_has_no_calibration_until_it_is_mapped(cohort, tmp_path):
    linear = NET | {"family": "linear", "predictors": ["marker", "stage"]}
    adjusted = linear | {"adjust": "score * age / 100"}
    models = {"plain": linear, "adjusted": adjusted, "mapped": adjusted | {"to_risk": True}}
    incomplete = cohort.assign(age=cohort.age.mask(cohort.index == 3))
    results = run(incomplete, tmp_path, models=models, missing="median", validation="cv")
    plain, adjusted, mapped = (
        riskwright.predict(tmp_path / "results" / "models" / f"{n}.yaml", incomplete).iloc[:, 1]
        for n in models
    )
    assert_allclose(adjusted, plain * incomplete.age.fillna(incomplete.age.median()) / 100)
    assert np.corrcoef(logit(mapped), adjusted)[0, 1] == approx(1)
    assert {row.model for row in results.select(measure="brier")} == {"mapped"}
    assert not results.select(measure="odds_ratio")
    assert values(results, "oe_ratio", sample="cv") == [approx(1, abs=0.05)]
    slope = results.get("calibration_slope", sample="cv")
    assert slope.lower < 1 < slope.upper
    made = pd.read_csv(tmp_path / "private" / "predictions.csv").query(
        "model == 'mapped' and sample == 'apparent'"
    )
    assert_allclose(made.sort_values("row").prediction, mapped)


def test_a_model_from_cases_and_controls_is_shifted_to_the_stated_prevalence(tmp_path):
    population = simulate(40_000).assign(risk=lambda f: expit(-3.5 + f.x0))
    population["y"] = np.random.default_rng(1).random(40_000) < population.risk
    frame = population.groupby("y").head(1500)
    keys = {"predictors": ["x0"], "sampling": {"prevalence": population.y.mean()}}
    results = run(frame, tmp_path, **keys, validation="cv")
    risks = riskwright.predict(tmp_path, population).risk
    assert list(sm.OLS(logit(risks), sm.add_constant(population.x0)).fit().params) == approx(
        [-3.5, 1], abs=0.1
    )
    assert values(results, "oe_ratio", sample="cv") == [approx(1, abs=0.02)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"adjust": "age / 100"}, "must use the model's own `score`"),
        ({"adjust": "score * y"}, "is the outcome"),
        ({"adjust": "score * agee"}, "no column 'agee'"),
        ({"screen": {"top": 2, "among": "age"}}, "must be yes or no"),
    ],
)
def test_mistakes_are_named(cohort, options, message):
    with pytest.raises(InputError, match=message):
        plan(cohort, models={"m": {"method": "logistic"} | options})


def test_a_long_step_among_rare_indicators_does_not_cycle():
    rng = np.random.default_rng(0)
    shared = rng.normal(size=(100, 3)) @ rng.normal(size=(3, 400))
    x = 1.0 * (shared + rng.normal(size=(100, 400)) > 2.5)
    y = 1.0 * (x[:, :3].sum(axis=1) > 1)
    y[:2] = 0, 1
    direct, stepwise = (LogisticPath(x, y, np.ones((1, 100)), 0.5) for _ in range(2))
    direct.solve(0.1, 1e-9)
    for penalty in np.geomspace(0.5, 0.1, 10):
        stepwise.solve(penalty, 1e-9)
    assert_allclose(direct.coefficients(), stepwise.coefficients(), atol=1e-6)
