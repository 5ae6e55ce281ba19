"""The nine learners, their searches, and ensembles of them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pytest import approx
from scipy.special import expit, logit
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline

import riskwright
from helpers import codes, plan, run, run_timed, simulate, simulate_timed, stored_rows, values, xs
from riskwright.errors import InputError
from riskwright.models.derived import _weights
from riskwright.models.learners.catalogue import LEARNERS, sklearn_logistic
from riskwright.models.learners.preparation import STEPS, Preparer, minka_rank
from riskwright.models.learners.searched import _around, _draw
from riskwright.models.regression.penalised import L1Logistic
from riskwright.outcomes import Binary

ENSEMBLES = ("vote", "mean", "super_learner")
ONE_TRY = {"random": 1, "grid": False, "folds": 3}


def list_models(names=LEARNERS):
    few = {n: {"parameters": {"trees": 12}} for n in LEARNERS if "trees" in LEARNERS[n].fixed}
    few["mlp"] = {"parameters": {"epochs": 15}}
    members = {name: {"method": name, **few.get(name, {})} for name in names}
    return members | {kind: {"method": kind, "members": list(names)} for kind in ENSEMBLES}


def noise(rows, rate=0.1, seed=0):
    frame = simulate(rows, columns=8, seed=seed)
    return frame.assign(y=(np.random.default_rng(seed + 1).permutation(rows) < rate * rows) * 1)


@pytest.mark.parametrize(
    "tuning", [{}, {"steps": {"smote": True}}, {"class_weight": "balanced"}], ids=str
)
def test_on_noise_every_learner_and_ensemble_validates_at_chance(tuning):
    frame = noise(900)
    results = run(
        frame,
        predictors=xs(frame),
        models=list_models(),
        tuning=ONE_TRY | tuning,
        validation={"method": "cv", "folds": 2},
    )
    for name in (*LEARNERS, *ENSEMBLES):  # the AUC's standard error is about 0.04
        assert values(results, "auc", model=name, sample="cv") == [approx(0.5, abs=0.1)]
        if name != "vote":
            assert values(results, "oe_ratio", model=name, sample="cv") == [approx(1, abs=0.05)]
            assert values(results, "scaled_brier", model=name, sample="cv")[0] > -0.02


def test_every_learner_finds_a_signal_and_its_stored_model_predicts_the_same(tmp_path):
    frame = simulate(400, signal=1.5)
    frame.loc[::9, "x1"] = np.nan
    steps = dict.fromkeys(STEPS, "tune")
    results = run(
        frame,
        tmp_path,
        predictors=xs(frame),
        missing="median",
        models=list_models(),
        tuning=ONE_TRY | {"steps": steps | {"pca": False}},
        validation={"method": "holdout", "share": 0.4},
    )
    assert "model_not_stored" not in codes(results)
    made = pd.read_csv(tmp_path / "private" / "predictions.csv").query("sample == 'apparent'")
    for name in (*LEARNERS, *ENSEMBLES):
        assert values(results, "auc", "lower", model=name, sample="holdout")[0] > 0.5
        again = riskwright.predict(tmp_path / "private" / "models" / f"{name}.yaml", frame)
        own = made[made.model == name].sort_values("row")
        assert_allclose(again.iloc[:, 1], own.prediction, atol=1e-9)


def test_no_held_out_outcome_reaches_a_search_a_vote_or_a_weight():
    frame = simulate(300)
    keys = {"predictors": xs(frame), "models": list_models(["knn", "l2_logistic"])}
    keys |= {"tuning": {"random": 2, "steps": {"smote": "tune"}}, "choose_threshold": "f1"}
    planned = plan(frame, **keys, validation="cv")
    cohort, split = planned.cohort, planned.folds.split(0)
    events = cohort.outcome.events.copy()
    events[split.test] = ~events[split.test]
    for name in ENSEMBLES:
        one, other = (
            next(planned.procedure(name).fit_many(cohort.frame, outcome, None, [split]))
            for outcome in (cohort.outcome, Binary("y", events))
        )
        assert np.array_equal(one.predict(cohort.frame), other.predict(cohort.frame))
        assert np.array_equal(one.cuts, other.cuts)


def test_a_super_learner_gives_no_weight_to_a_member_that_only_remembers():
    frame = simulate(1500)
    models = {
        "honest": {"method": "logistic", "predictors": ["x0"]},
        "parrot": {"method": "xgboost", "predictors": ["x1", "x2"], "trees": 250, "max_depth": 6},
        "both": {"method": "super_learner", "members": ["honest", "parrot"]},
    }
    results = run(frame, models=models, predictors=xs(frame))
    assert values(results, "auc", model="parrot")[0] > 0.95
    _, honest, parrot = values(results, "weight")
    assert (honest, parrot) == approx((1, 0), abs=0.08)


def test_a_super_learners_weights_are_a_logistic_regressions():
    frame = simulate(800)
    risks = expit(frame[["x1", "x2"]].to_numpy() + frame[["x0"]].to_numpy())
    (target,) = Binary("y", frame.y.to_numpy() == 1).targets()
    theirs = sklearn_logistic(C=100, tol=1e-12).fit(logit(risks), frame.y)
    assert_allclose(_weights(target, risks), [*theirs.intercept_, *theirs.coef_[0]], atol=1e-6)


def test_a_learner_on_censored_times_keeps_the_true_mean_risk(tmp_path):
    frame = simulate_timed(1500)
    frame["days"] = np.minimum(
        frame.days, limit := np.random.default_rng(0).integers(30, 600, 1500)
    )
    frame.loc[frame.days == limit, "status"] = 0
    models = list_models(["knn", "l2_logistic"])
    run_timed(frame, out=tmp_path, models=models, tuning=ONE_TRY | {"steps": {"smote": True}})
    risks = riskwright.predict(tmp_path / "private" / "models" / "super_learner.yaml", frame).risk
    assert risks.mean() == approx(frame.risk.mean(), abs=0.03)
    assert ((frame.status == 1) & (frame.days <= 365)).mean() < frame.risk.mean() - 0.06


def test_no_skill_has_an_auc_of_a_half_with_no_spread():
    results = run(simulate(203), predictors=["x0"], models={"n": "no_skill"}, validation="cv")
    auc = results.get("auc", sample="cv", split="")
    assert auc.estimate == 0.5
    assert not auc.upper > 0.5
    assert "no_discrimination" not in codes(results)


@given(st.integers(0, 999), st.integers(3, 14), st.integers(1, 4))
def test_minkas_rank_is_scikit_learns(seed, columns, factors):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(80, factors)) @ rng.normal(size=(factors, columns))
    x += rng.normal(size=x.shape)
    spectrum = np.linalg.eigvalsh(np.cov(x.T))[::-1]
    assert minka_rank(spectrum, 80) == PCA("mle").fit(x).n_components_


def test_the_grid_surrounds_the_best_candidate_and_keeps_its_steps():
    ladders = {"smote": [0.0, 1.0], "C": [1, 2, 4, 8], "gamma": [1, 3, 9]}
    near = _around({"smote": 1.0, "C": 4, "gamma": 1}, ladders)
    assert {tuple(c.values()) for c in near} == {(1, c, g) for c in (2, 4, 8) for g in (1, 3)}
    assert (
        sum(candidate["smote"] for candidate in _draw({"smote": [0, 1], "C": range(99)}, 8, 0)) == 4
    )


def test_a_search_finds_the_better_setting_and_its_steps_are_tested():
    frame = simulate(500, signal=2)
    model = {"method": "knn", "parameters": {"neighbours": [1, 2, 40]}, "steps": {"pca": "tune"}}
    results = run(frame, predictors=xs(frame), models={"m": model}, validation="cv")
    (search,) = stored_rows(results, "searches")
    assert {each["neighbours"] for each in (search["chosen"], *search["in_folds"])} == {40}
    for measure in ("step_gain", "kruskal_wallis"):
        assert "descriptive" in results.get(measure).method
    assert results.get("step_gain").p >= 2 / 2**5


@pytest.mark.parametrize(
    ("models", "message"),
    [
        ({"m": "gaussian_process"}, "up to 5,000 rows.*6,000. Use `svm`"),
        ({"m": {"method": "knn", "class_weight": "balanced"}}, "no class weights.*smote"),
        ({"m": {"method": "svm", "parameters": {"gama": 1}}}, "'gamma'"),
        ({"m": "knn", "e": {"method": "mean", "members": ["m", "z"]}}, "no model above.*'z'"),
    ],
)
def test_what_cannot_work_is_refused_before_the_run(models, message):
    with pytest.raises(InputError, match=message):
        plan(simulate(6000), predictors=["x0"], models=models)


@pytest.mark.parametrize("seed", [0, 0, 1])
def test_shared_steps_give_unseen_rows_what_the_stored_pipeline_gives(seed):
    """The second finds its gaps filled already, and the third must not."""
    rng = np.random.default_rng(seed)
    x = np.where(np.arange(400).reshape(80, 5) % 7, rng.normal(size=(80, 5)), np.nan)
    rows = Preparer(x[:60], np.arange(60) % 3 // 2, 0, x[60:])(dict.fromkeys(STEPS, True))
    assert_allclose(rows.unseen, make_pipeline(*rows.transformers).transform(x[60:]), atol=1e-12)


@pytest.mark.parametrize("columns", [4, 90])
@given(
    st.integers(0, 999), st.sampled_from(LEARNERS["l1_logistic"].search_values["C"]), st.booleans()
)
@settings(max_examples=8)
def test_the_l1_learner_is_at_the_minimum_of_its_objective(columns, seed, C, weighted):
    """By the conditions of Karush, Kuhn and Tucker, on columns of unequal spread."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(60, columns)) * rng.uniform(0.2, 3, columns) + 1
    y = 1 * (x[:, 0] + rng.logistic(size=60) > 1)
    weights = np.where(y & weighted, 3.5, 1.0)
    model = L1Logistic(C).fit(x, y, sample_weight=weights if weighted else None)
    residuals, kept = C * weights * (y - model.risks(x)), model.coef_ != 0
    assert residuals.sum() == approx(0, abs=1e-6)
    assert_allclose((residuals @ x)[kept], np.sign(model.coef_[kept]), atol=1e-6)
    assert (np.abs(residuals @ x)[~kept] <= 1 + 1e-6).all()
