import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy import stats

from helpers import codes, run, simulate, stored_rows, values
from riskwright import InputError
from riskwright.models import Logistic


def assert_fit(results, theirs):
    assert_allclose(values(results, "coefficient"), theirs["estimate"], atol=1e-7)
    assert_allclose(values(results, "coefficient", "se"), theirs["se"], atol=1e-7)


def test_the_odds_ratio_is_not_penalised():
    frame = pd.DataFrame({"x": [0] * 4 + [1] * 4, "y": [1, 0, 0, 0, 1, 1, 1, 0]})
    found = run(frame, predictors=["x"]).get("odds_ratio", term="x")
    assert found.estimate == approx(9)
    assert found.upper == approx(9 * np.exp(1.959964 * np.sqrt(1 + 1 / 3 + 1 / 3 + 1)))


def test_coefficients_are_glms(cohort, r_values):
    results = run(cohort)
    assert_fit(results, r_values["plain"])
    terms = ["intercept", "age", "marker", "sex=M", "stage=II", "stage=III"]
    assert values(results, "coefficient", "term") == terms
    assert results.get("likelihood_ratio_chi2").estimate == approx(r_values["plain"]["chi2"])


def test_splines_and_interactions_are_rmss(cohort, r_values):
    model = {"method": "logistic", "splines": {"age": 4}, "interactions": [["age", "sex"]]}
    results = run(cohort, models={"m": model})
    assert_fit(results, r_values["spline"])
    assert not results.select(measure="odds_ratio", term="age'")


def test_a_spline_contrast_is_a_difference_in_log_odds(cohort, here):
    import riskwright

    model = {"method": "logistic", "splines": {"age": 4}, "interactions": ["age:sex"]}
    results = run(cohort, models={"m": model}, out="out")
    effect = next(
        e for e in stored_rows(results, "effects") if e["curved"] and e["at"] == {"sex": "M"}
    )
    pair = cohort.iloc[[0, 0]].assign(sex="M", age=[effect["before"], effect["after"]])
    risks = riskwright.predict("out", pair).risk.to_numpy()
    odds = risks / (1 - risks)
    assert results.get("odds_ratio", term="age", variant=effect["variant"]).estimate == approx(
        odds[1] / odds[0]
    )


@pytest.mark.parametrize("key", ["cluster", "id"])
def test_robust_errors_are_sandwichs(cohort, r_values, key):
    results = run(cohort, **{key: "site"})
    assert_fit(results, r_values["clustered"])
    age = results.get("coefficient", term="age")
    assert age.upper == approx(age.estimate + stats.t(24).ppf(0.975) * age.se)
    assert ("few_clusters" in codes(results)) == (key == "cluster")


def test_firth_is_logistfs(cohort, r_values):
    results, theirs = run(cohort[:60], models={"m": "firth"}), r_values["firth"]
    assert_fit(results, theirs)
    for field in ("lower", "upper", "p"):
        assert_allclose(values(results, "coefficient", field), theirs[field], atol=1e-6)


def test_firth_adds_a_half_to_each_cell_of_a_separated_table():
    frame = pd.DataFrame({"x": [0] * 6 + [1] * 3, "y": [1, 1, 0, 0, 0, 0, 1, 1, 1]})
    found = run(frame, predictors=["x"], models={"m": "firth"}).get("odds_ratio", term="x")
    assert found.estimate == approx((3.5 / 0.5) / (2.5 / 4.5))
    assert 0 < found.lower < found.upper < np.inf


def test_clusters_never_narrow_firths_interval(cohort):
    cohort["rare"] = cohort.index == cohort.y.idxmax()
    keys = {"predictors": ["rare"], "models": {"m": "firth"}}
    plain, clustered = (
        run(cohort, **keys, **more).get("odds_ratio") for more in ({}, {"cluster": "site"})
    )
    assert clustered.lower <= plain.lower < 1 < plain.upper <= clustered.upper


def test_quasi_separation_names_its_predictor():
    frame = pd.DataFrame({"x": [-1, 0, 0, 1], "y": [0, 0, 1, 1]})
    with pytest.raises(InputError, match=r"separation by 'x'.*firth"):
        run(frame, predictors=["x"])


@pytest.mark.parametrize("level", ["I", "III"])
def test_a_level_with_no_events_names_its_predictor(cohort, level):
    cohort.loc[cohort.stage == level, "y"] = 0
    with pytest.raises(InputError, match=r"separation by 'stage' \(terms"):
        run(cohort)


def test_separation_by_a_pair_names_the_pair():
    frame = simulate(300, columns=4)
    with pytest.raises(InputError, match=r"separation by 'x0', 'x2':"):
        run(frame.assign(y=frame.x0 > frame.x2), predictors=["x0", "x1", "x2", "x3"])


def test_a_large_finite_effect_is_not_separation():
    x = np.repeat([0, 1], 5000)[:, None]
    y = np.append(np.arange(5000) == 0, np.arange(5000) > 0)
    assert Logistic().fit(x, y).coef_[0] == approx(2 * np.log(4999))


def test_collinear_terms_are_named(cohort):
    with pytest.raises(InputError, match="'months' can't be estimated"):
        run(cohort.assign(months=cohort.age * 12), predictors=["age", "months"])


def test_units_do_not_matter(cohort):
    scaled = cohort.assign(age=cohort.age * 1e6 + 1e9, marker=cohort.marker * 1e-7)
    assert values(run(scaled), "coefficient", "p")[1:] == approx(
        values(run(cohort), "coefficient", "p")[1:]
    )


def test_equal_rows_get_equal_risks():
    rng = np.random.default_rng(0)
    model = Logistic().fit(rng.normal(size=(500, 37)), rng.integers(2, size=500))
    assert len(set(model.decision_function(np.tile(rng.normal(size=37), (1003, 1))))) == 1


def test_a_small_group_at_high_risk_is_not_taken_for_separation():
    rng = np.random.default_rng(0)
    group, age = rng.random(30_000) < 0.005, rng.normal(size=30_000)
    x = np.column_stack([age, group, group * age, group * age**2, group * age**3])
    y = rng.random(30_000) < 1 / (1 + np.exp(4 - age - 4.5 * group))
    residuals = y - Logistic().fit(x, y).predict_proba(x)[:, 1]
    assert np.abs(residuals @ x).max() < 1e-5
