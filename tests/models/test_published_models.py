import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from pytest import approx
from ruamel.yaml import YAML
from scipy.special import expit, logit

import riskwright
from helpers import codes, plan, run, run_reference, stored_rows, values
from riskwright.errors import InputError

MODEL = {
    "format": 1,
    "name": "Old",
    "outcome": "Death",
    "variables": {"years": {"unit": "years"}, "marker": {}},
    "predictors": ["years", "marker"],
    "coefficients": {"intercept": -3, "years": 0.02, "marker": 0.5},
}


@pytest.fixture
def old(here):
    def entry(file=None, **options):
        YAML().dump(MODEL | (file or {}), here / "old.yaml")
        basics = {"method": "published", "file": "old.yaml", "columns": {"years": "age"}}
        return {"old": basics | options}

    return entry


def predictions(frame, models, **keys):
    planned = plan(frame, models=models, **keys)
    cohort, splits = planned.cohort, [planned.final.split(0)]
    (fitted,) = planned.procedures[0].fit_many(cohort.frame, cohort.outcome, None, splits)
    return pd.Series(fitted.predict(cohort.frame)[:, -1], cohort.frame.index).sort_index()


def test_each_update_is_its_regression(cohort, old):
    results = run(cohort, models=old(update="all"), validation="cv")
    linear, ones = 0.02 * cohort.age + 0.5 * cohort.marker, np.ones(len(cohort))

    def glm(x, **offset):
        return list(sm.GLM(cohort.y, x, sm.families.Binomial(), **offset).fit(tol=1e-12).params)

    level, slope = glm(sm.add_constant(linear))
    expected = {
        "old": [-3, 0.02, 0.5],
        "old_intercept": [*glm(ones, offset=linear), 0.02, 0.5],
        "old_recalibrate": [level, 0.02 * slope, 0.5 * slope],
        "old_refit": glm(sm.add_constant(cohort[["age", "marker"]])),
    }
    for name, coefficients in expected.items():
        assert_allclose(values(results, "coefficient", model=name), coefficients, atol=1e-7)
    brier = np.mean((cohort.y - expit(linear - 3)) ** 2)
    assert values(results, "brier", model="old", sample="validation") == [approx(brier)]
    apparent, crossed = (
        values(results, "brier", model="old_recalibrate", sample=s)[0] for s in ("apparent", "cv")
    )
    assert crossed > apparent
    assert "unit_assumed" in codes(results)


def test_a_stored_update_predicts_from_the_users_own_columns(cohort, old, here):
    results = run(cohort, "out", models=old(update="intercept"))
    intercept = values(results, "coefficient")[0]
    assert_allclose(
        riskwright.predict("out", cohort).risk,
        expit(intercept + 0.02 * cohort.age + 0.5 * cohort.marker),
    )


def test_units_are_converted_or_refused(cohort, old):
    plain = predictions(cohort, old())
    months = cohort.assign(age=cohort.age * 12)
    assert_allclose(predictions(months, old(), dictionary={"age": {"unit": "months"}}), plain)
    with pytest.raises(InputError, match=r"takes 'years' in years, and 'age' is in mmol/L"):
        plan(cohort, models=old(), dictionary={"age": {"unit": "mmol/L"}})
    assert_allclose(predictions(months, old(columns={}, derive={"years": "age / 12"})), plain)


def test_with_no_intercept_it_only_ranks(cohort, old):
    results = run(cohort, models=old({"coefficients": {"years": 0.02, "marker": 0.5}}))
    assert values(results, "auc")
    assert not results.select(measure="brier")


def test_an_absent_predictor_is_never_assumed_unasked(cohort, old):
    file = {"variables": MODEL["variables"] | {"marker": {"type": "binary"}}}
    frame, base = cohort.drop(columns="marker"), -3 + 0.02 * cohort.age
    with pytest.raises(InputError, match=r"'marker'.*assume"):
        plan(frame, models=old(file))
    assert_allclose(predictions(frame, old(file, assume={"marker": "yes"})), expit(base + 0.5))
    drawn = predictions(frame, old(file, assume={"marker": "random"}))
    yes = np.isclose(drawn, expit(base + 0.5))
    assert (yes | np.isclose(drawn, expit(base))).all()
    assert yes.mean() == approx(0.5, abs=0.08)


def test_a_cox_model_gives_its_risks_at_its_own_horizon(timed, old):
    file = {"coefficients": {"years": 0.02, "marker": 0.5}, "centres": {"years": 60}}
    file |= {"baseline_survival": {24.5: 0.7}}
    results = run_reference(timed, models=old(file, update="all"))
    risk = 1 - 0.7 ** np.exp(0.02 * (timed.age - 60) + 0.5 * timed.marker)
    given = run_reference(timed.assign(r=risk), models={"m": {"method": "given", "column": "r"}})
    assert values(results, "brier", model="old") == approx(values(given, "brier"))
    linear = timed.assign(linear=0.02 * timed.age + 0.5 * timed.marker)
    refitted = run_reference(linear, predictors=["linear"])
    assert values(results, "brier", model="old_recalibrate") == approx(values(refitted, "brier"))
    with pytest.raises(InputError, match=r"its risks are for time 24\.5"):
        run_reference(timed, outcome={"horizon": 12}, models=old(file))


def test_the_bedside_score_adds_up_at_the_edges_of_its_bands():
    nobody = {"stemi": 0, "age": 59, "bmi": 35, "prior_pci": 1, "gfr": 60, "dialysis": 0}
    nobody |= {"shock": 0, "cardiac_arrest": 0, "female": 0, "hgb": 13, "pci_status": "elective"}
    points = {
        "stemi": {1: 15},
        "age": {59: 0, 60: 10, 70: 10, 71: 15, 79: 15, 80: 20},
        "bmi": {19.9: 15, 20: 5, 30: 5, 30.1: 0, 39: 0, 39.1: 5},
        "prior_pci": {0: 10},
        "gfr": {59: 10, 45: 10, 44: 25, 30: 25, 29: 30},
        "dialysis": {1: 30},
        "shock": {1: 35},
        "cardiac_arrest": {1: 15},
        "female": {1: 20},
        "hgb": {12.9: 5, 14.9: 0, 15: 10},
        "pci_status": {"urgent": 20, "emergency": 40, "salvage": 40},
    }
    frame = pd.DataFrame([nobody | {n: value} for n, each in points.items() for value in each])
    frame["y"] = np.arange(len(frame)) % 2
    found = predictions(frame, {"s": {"method": "published", "file": "ncdr_bedside"}})
    assert list(found) == [total for each in points.values() for total in each.values()]


@pytest.mark.parametrize(
    ("file", "worst"),
    [
        ("event", 0.401 + 1.144 + 0.876 + 0.430 + 0.577 + 0.604),
        ("presto1", 0.344 + 0.593 + 0.344 + 0.174 + 0.140 + 0.329 + 0.728 + 0.565),
        ("presto2", 0.372 + 0.293 + 0.600 + 0.859 + 0.278),
    ],
)
def test_the_stent_models_have_their_published_coefficients(file, worst):
    flags = ["left_main", "vein_graft", "prior_pci", "type_c_lesion", "treated_diabetes"]
    frame = pd.DataFrame(
        {name: [1, 0] for name in [*flags, "unstable_angina", "female", "ostial", "y"]}
    )
    frame = frame.assign(
        age=[59, 60], stent_diameter=[2.5, 3], stent_length=[40, 39], smoker=[0, 1]
    )
    frame = frame.assign(lesion_length=[20, 19], vessel_diameter=[3, 4.1])
    assert list(predictions(frame, {"m": {"method": "published", "file": file}})) == approx(
        [worst, 0]
    )


def test_a_gap_takes_the_band_of_the_median_and_is_reported(cohort, old):
    band = "CASE WHEN years < {0} THEN 'a' WHEN years < {1} THEN 'b' ELSE 'c' END"
    file = {"variables": {"years": {}, "band": {"levels": ["a", "b", "c"]}}, "predictors": ["band"]}
    file |= {"derive": {"band": band.format(*cohort.age.quantile([0.42, 0.58]))}}
    models = old(file | {"coefficients": {"band=b": 1, "band=c": 2}})
    frame = cohort.assign(age=cohort.age.mask(cohort.index % 5 == 0))
    assert set(predictions(frame, models, missing="median")[::5]) == {1}
    results = run(frame, models=models, missing="median")
    assert stored_rows(results, "flow")[0]["incomplete"] == frame.age.isna().sum()
    assert "much_imputed" in codes(results)


def test_a_files_own_fill_serves_every_update(cohort, old):
    incomplete = cohort.assign(marker=cohort.marker.mask(cohort.index % 4 == 0))
    models = old({"fill": {"marker": 9}}, update="all")
    ours, by_hand = (
        run(incomplete, models=models),
        run(incomplete.fillna({"marker": 9}), models=models),
    )
    assert values(ours, "brier") == approx(values(by_hand, "brier"))


def test_neighbours_fill_a_published_models_gaps(cohort, old):
    incomplete = cohort.assign(marker=cohort.marker.mask(cohort.index % 4 == 0))
    implied = (logit(predictions(incomplete, old(), missing="knn")) + 3 - 0.02 * cohort.age) / 0.5
    assert implied[::4].std() > 0.1


def test_an_update_with_a_coin_is_stored_as_it_was_scored(cohort, old):
    file = {"variables": MODEL["variables"] | {"marker": {"type": "binary"}}}
    frame = cohort.drop(columns="marker")
    results = run(frame, "out", models=old(file, assume={"marker": "random"}, update="intercept"))
    stored = np.mean((riskwright.predict("out", frame).risk - frame.y) ** 2)
    assert values(results, "brier") == [approx(stored)]


def test_an_external_cohort_in_other_units_is_refused(cohort, old):
    external = {"e": {"data": cohort, "dictionary": {"age": {"unit": "months"}}}}
    with pytest.raises(InputError, match="'age' is in months here, and in years"):
        plan(cohort, models=old(), dictionary={"age": {"unit": "years"}}, external=external)
