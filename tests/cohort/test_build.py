import numpy as np
import pytest
from pytest import approx

from helpers import codes, plan, run, stored_rows
from riskwright import InputError


def test_every_dropped_row_is_in_the_flow(cohort):
    cohort.loc[:9, "age"] = 5
    cohort.loc[5:14, "site"] = 99
    cohort.loc[14:17, "y"] = np.nan
    cohort.loc[17:19, "marker"] = np.nan
    cohort.loc[20, "site"] = np.nan
    results = run(
        cohort,
        dictionary={"age": {"range": [18, 110]}},
        exclude=[{"when": "age < 18", "reason": "Child"}, {"when": "site = 99", "reason": "Pilot"}],
        missing="complete_case",
        models={"small": {"method": "logistic", "predictors": ["age"]}, "m": "logistic"},
    )
    (flow,) = stored_rows(results, "flow")
    assert [step["n"] for step in flow["excluded"]] == [10, 5, 3, 2]
    assert flow["n"] == results.get("auc", model="small").n == 380
    assert {"exclusion_undecided", "outcome_missing"} <= codes(results)


def test_table_one_is_computed_before_imputation(cohort):
    cohort.loc[:99, "marker"] = np.nan
    results = run(cohort, missing="median")
    rows = {(r["variable"], r["column"]): r for r in stored_rows(results, "characteristics")}
    events = cohort[cohort.y == 1]
    assert rows["marker", "events"]["quartiles"] == approx(
        np.nanpercentile(events.marker, [25, 50, 75])
    )
    assert rows["marker", "all"]["missing"] == 100
    assert rows["stage", "events"]["counts"] == events.stage.value_counts().to_dict()
    assert "much_imputed" in codes(results)


def test_derived_outcomes_sets_and_lists_of_events(cohort):
    cohort["grade"] = cohort.y * (1 + cohort.index % 3)
    expected = run(cohort, predictors=["age", "sex"]).get("auc").estimate
    model = {"m": {"method": "logistic", "predictors": "bedside"}}
    keys = {"models": model, "variable_sets": {"bedside": ["years", "sex"]}}
    derive = {"years": "months / 12", "months": "age * 12", "ill": "grade > 0"}
    for outcome in ("ill", {"column": "grade", "event": [1, 2, 3]}):
        assert run(cohort, outcome=outcome, derive=derive, **keys).get("auc").estimate == approx(
            expected
        )


@pytest.mark.parametrize(
    ("change", "keys", "message"),
    [
        ({"y": lambda f: f.y + 1}, {}, "Say which value is the event"),
        (
            {"y": lambda f: f.y.mask(f.index == 6, 9)},
            {"outcome": {"column": "y", "event": 1}},
            "row 7, column 'y': '9' is an outcome that is not accounted for",
        ),
        ({}, {"outcome": {"column": "y", "event": "dead"}}, "no patient has the event 'dead'"),
        (
            {"age": lambda f: f.age.mask(f.index == 2)},
            {},
            r"row 3, column 'age': a predictor is missing.*missing: median",
        ),
        (
            {"age": lambda f: f.age.mask(f.index == 2, 999)},
            {"dictionary": {"age": {"range": [0, 110]}}},
            "row 3, column 'age': 999 is outside",
        ),
        ({}, {"dictionary": {"stage": {"levels": ["I", "II"]}}}, "'III' is not one of the levels"),
        ({}, {"predictors": ["age", "y"]}, "'y' is the outcome"),
        ({}, {"derive": {"z": "y * age"}, "predictors": ["z"]}, "is made from it"),
        ({}, {"id": "site", "predictors": ["site"]}, "is the id"),
        (
            {},
            {"derive": {"z": "age / (fold - 1)"}, "predictors": ["z"]},
            "row 1: .* has no finite value",
        ),
        ({}, {"derive": {"a": "b", "b": "a"}, "predictors": ["a"]}, "derived from itself"),
        ({}, {"derive": {"age": "least(age, 80)"}}, "already has a column 'age'"),
        ({}, {"exclude": [{"when": "age > 0", "reason": "All"}]}, "every row is excluded"),
        ({}, {"subgroups": ["age"]}, "Derive one"),
        (
            {"note": lambda f: "seen " + f.index.astype(str)},
            {"predictors": ["note"]},
            "400 different texts",
        ),
        ({}, {"models": {"m": {"method": "given", "column": "age"}}}, "is not a risk from 0 to 1"),
        (
            {"risk": lambda f: f.risk.mask(f.index == 0)},
            {"missing": "median", "models": {"m": {"method": "given", "column": "risk"}}},
            "can't be imputed",
        ),
    ],
)
def test_nothing_is_guessed(cohort, change, keys, message):
    with pytest.raises(InputError, match=message):
        plan(cohort.assign(**change), **keys)


def test_an_external_file_is_mapped_onto_the_study(cohort):
    foreign = cohort.rename(columns={"marker": "MKR"}).drop(columns="y")
    foreign = foreign.assign(
        age=cohort.age * 12, sex=(cohort.sex == "M") + 1, status=np.where(cohort.y, "Dead", "Alive")
    )
    external = {
        "data": foreign,
        "columns": {"marker": "MKR"},
        "derive": {"age": "age / 12", "sex": "CASE sex WHEN 1 THEN 'F' WHEN 2 THEN 'M' END"},
        "outcome": {"column": "status", "event": "dead"},
    }
    results = run(
        cohort,
        dictionary={"age": {"range": [18, 110]}},
        derive={"capped": "least(age, 75)"},
        predictors=["capped", "marker", "sex"],
        subgroups=["sex"],
        external={"abroad": external},
    )
    for group in ("", "sex=M"):
        there, here = (results.get("brier", sample=s, group=group) for s in ("abroad", "apparent"))
        assert (there.estimate, there.outcome) == (approx(here.estimate), "y")


def test_an_external_cohort_is_imputed_from_development(cohort):
    incomplete = cohort.assign(marker=(cohort.marker + 5).mask(cohort.index < 200))
    filled = incomplete.fillna({"marker": cohort.marker.median()})
    results = run(cohort, missing="median", external={"gappy": incomplete, "filled": filled})
    assert (
        results.get("brier", sample="gappy").estimate
        == results.get("brier", sample="filled").estimate
    )
    assert "miscalibrated" in codes(results)


def test_names_match_in_any_letter_case_and_a_slip_is_refused(cohort):
    coded = cohort.assign(marker=cohort.marker.mask(cohort.index < 9, 999))
    external = {
        "data": coded.assign(marker=coded.marker.where(coded.marker == 999, coded.marker * 10)),
        "derive": {"MARKER": "marker / 10"},
    }
    results = run(
        coded, missing="median", dictionary={"Marker": {"missing": [999]}}, external={"b": external}
    )
    assert [flow["incomplete"] for flow in stored_rows(results, "flow")] == [9, 9]
    assert results.get("brier", sample="b").estimate == approx(
        results.get("brier", sample="apparent").estimate
    )
    with pytest.raises(InputError, match=r"no column 'markr'\. Did you mean 'marker'"):
        plan(coded, dictionary={"markr": {"missing": [999]}})
    with pytest.raises(InputError, match=r"no variable 'markr'\. Did you mean 'marker'"):
        plan(coded, external={"b": {"data": coded, "derive": {"markr": "marker / 10"}}})
    with pytest.raises(InputError, match="are one column"):
        plan(coded, predictors=["age", "AGE"])


@pytest.mark.parametrize("development_codes", [False, True])
def test_external_codes_are_matched_by_their_labels(cohort, development_codes):
    male = cohort.sex == "M"
    external = {
        "data": cohort.assign(sex=2 - male),
        "dictionary": {"sex": {"levels": {1: "M", 2: "F"}}},
    }
    dictionary = {"sex": {"levels": {1: "F", 2: "M"}}} if development_codes else {}
    development = cohort.assign(sex=1 + male) if development_codes else cohort
    results = run(development, dictionary=dictionary, external={"b": external})
    assert (
        results.get("brier", sample="b").estimate
        == results.get("brier", sample="apparent").estimate
    )
    external["dictionary"] = {"sex": {"levels": {1: "Man", 2: "Woman"}}}
    with pytest.raises(InputError, match="is not one of the levels"):
        plan(development, dictionary=dictionary, external={"b": external})


def test_the_development_file_is_no_external_cohort(cohort):
    assert "not_external" in codes(run(cohort, external={"again": cohort}))


def test_an_external_level_is_never_taken_for_the_reference(cohort):
    with pytest.raises(InputError, match="'IV' is not one of the levels"):
        plan(cohort, external={"other": cohort.replace({"stage": {"III": "IV"}})})


def test_shared_patients_are_refused_only_where_ids_mean_the_same(cohort):
    cohort["patient"] = cohort.index
    assert len(plan(cohort, id="patient", external={"other": cohort}).externals) == 1
    with pytest.raises(InputError, match=r"row 1: '0' is in both .*400 rows"):
        plan(cohort, id="patient", external={"other": {"data": cohort, "same_ids": True}})
