import json
from pathlib import Path

import jsonschema
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML

import riskwright
from helpers import (
    codes,
    command,
    run,
    simulate,
    simulate_timed,
    stored_rows,
    study,
    write_study,
    xs,
)
from riskwright.cohort.checks.heuristics import suspected_codes
from riskwright.commands.schema import schema_text
from riskwright.study import Document, load_study
from riskwright.study.writing import flow, remark

ROOT = Path(__file__).parents[2]


def check(data, **keys):
    return riskwright.check(study(**keys), data)


def test_every_problem_is_reported_at_once_with_its_cell(cohort, here):
    frame = cohort.assign(days=50.0 + cohort.index, ward=1, twice=2 * cohort.risk).astype(
        {"marker": object}
    )
    frame.loc[[2, 30], "age"], frame.loc[4, "stage"], frame.loc[6, "marker"] = (
        [250, 9],
        "V",
        "12 mg",
    )
    frame.loc[8, "days"], frame.loc[10, "y"], frame.loc[12] = -3, 7, frame.loc[11]
    write_study(
        frame,
        outcome={"column": "y", "event": 1, "time": "days", "horizon": 200},
        predictors=["age", "marker", "stage", "ward", "risk", "twice"],
        models={"m": "cox"},
        dictionary={"age": {"range": [18, 120]}, "stage": {"levels": ["I", "II", "III"]}},
    )
    for ran in (
        command("check", "study.yaml", "--cells", "cells.csv"),
        command("run", "study.yaml"),
    ):
        assert ran.status == 2
        for said in (
            "row 3 (line 4), column 'age': 250 is outside",
            "row 31 (line 32): 9",
            "row 5 (line 6), column 'stage': 'V' is not one of",
            "row 7 (line 8), column 'marker': '12 mg' is not a number",
            "row 9 (line 10), column 'days': -3 is a negative time",
            "row 11 (line 12), column 'y': '7'",
            "row 13 (line 14): the same as row 12",
            "'ward' is constant; 'twice' is fully determined by 'risk'",
            "6 problems",
        ):
            assert said in ran.err
    assert sorted(pd.read_csv("cells.csv").row) == [3, 5, 7, 9, 11, 13, 31]


def test_every_absent_column_is_named(cohort):
    said = str(check(cohort, predictors=["agee", "markr"]))
    assert "Did you mean 'age'" in said
    assert "Did you mean 'marker'" in said


def test_a_clean_study_raises_nothing():
    frame = simulate(2000, columns=20)
    checked = check(frame, predictors=xs(frame))
    assert (checked.problems, checked.findings) == ([], [])


def test_a_penalised_model_takes_constant_and_collinear_predictors(cohort):
    checked = check(
        cohort.assign(one=1, months=12 * cohort.age),
        predictors=["age", "one", "months"],
        models={"m": "lasso"},
    )
    assert not checked.problems
    assert {"constant_predictor", "collinear"} <= codes(checked)


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda d: d.y * 9 + d.x1, "AUC of 1.00"),
        (lambda d: np.where(d.y == 1, "b", np.where(d.x1 > 0, "a", "c")), "AUC of 1.00"),
        (lambda d: d.y * (d.x1 > 0.5), "every patient has the event"),
        (lambda d: d.x1.mask((d.y == 1) & (d.x2 > 0)), "of the rows with the event"),
    ],
)
def test_a_predictor_that_gives_the_outcome_away(make, said):
    frame = simulate(1000).assign(leak=make)
    (finding,) = check(
        frame, predictors=["x0", "leak"], models={"m": "ridge"}, missing="median"
    ).findings[:1]
    assert finding.code == "gives_outcome_away"
    assert said in finding.message


@pytest.mark.parametrize(
    ("ordinary", "extra", "found"),
    [
        (np.linspace(150, 300, 99), [0, 999, -9], [-9, 0, 999]),
        (np.arange(18, 97), [97, 98, 99], []),
        (np.arange(1, 40), [0], []),
        (np.linspace(80, 120, 99), [0] * 40, []),
        ([0, 1], [9], [9]),
        ([0, 1], [-1], []),
        (np.linspace(-8, 8, 50), [-9], []),
        (np.linspace(50, 900, 50), [999], []),
    ],
)
def test_codes_for_a_gap_stand_apart(ordinary, extra, found):
    assert suspected_codes(np.append(ordinary, extra).astype(float)) == found


def test_an_undeclared_code_stops_the_run_until_the_dictionary_settles_it(cohort):
    cohort.loc[3, "age"] = -9
    assert "row 4, column 'age': -9 stands apart" in str(check(cohort).problems[0])
    for entry in ({"missing": -9}, {"range": [-10, 120]}):
        assert not check(cohort, dictionary={"age": entry}, missing="median").problems


def test_copies_of_a_row_never_cross_folds():
    noise = simulate(150, signal=0, columns=5)
    keys = {"predictors": xs(noise), "validation": "cv", "models": {"m": {"method": "xgboost"}}}
    results = run(pd.concat([noise] * 3, ignore_index=True), **keys)
    assert "duplicate_rows" in codes(results)
    assert results.get("auc", sample="cv").estimate < 0.62
    dropped = run(
        pd.concat([noise] * 3), predictors=["x0"], exclude=[{"duplicates": True, "reason": "Twice"}]
    )
    assert stored_rows(dropped, "flow")[0]["excluded"] == [{"reason": "Twice", "n": 300}]


def test_patients_who_are_alike_by_chance_are_not_copies(cohort):
    assert "duplicate_rows" not in codes(
        check(cohort[["sex", "stage", "y"]], predictors=["sex", "stage"])
    )


def test_an_external_file_in_other_units_or_with_the_same_patients(cohort):
    first, second = cohort[:250].assign(id=range(250)), cohort[250:].assign(id=range(150))

    def problems(data, **own):
        return " ".join(
            map(str, check(first, id="id", external={"e": {"data": data, **own}}).problems)
        )

    assert not problems(second)
    assert "looks like another unit" in problems(months := second.assign(age=12 * second.age))
    assert not problems(months, derive={"age": "age / 12"})
    assert "'IV' is not one of the levels" in problems(second.replace("III", "IV"))
    overlapping = pd.concat([second, first[200:203]], ignore_index=True)
    assert "row 151: '200' is in both the development and the validation data (3 rows" in problems(
        overlapping
    )
    assert not problems(overlapping, same_ids=False)


def test_a_draft_leaves_out_what_cannot_be_a_predictor_and_runs(here):
    frame, rng = simulate_timed(900).drop(columns=["risk", "end"]), np.random.default_rng(0)
    frame = frame.assign(
        record=[f"P{n:04}" for n in range(900)],
        notes=[f"Seen by the night team, bed {n}" for n in rng.permutation(900)],
        chol=np.where(frame.index < 40, 0, rng.normal(220, 30, 900).round()),
        smoker=rng.choice([0, 1, -9], 900),
        cause=np.where(frame.status == 1, "cardiac", "none"),
        late=(frame.stage == "III") * 1,
        ward=1,
        school_years=np.maximum(rng.integers(8, 18, 900) - 4 * frame.status, 8),
    )
    frame.to_csv("export.csv", index=False, sep=";", decimal=",")
    ran = command("init", "export.csv", "--outcome", "status")
    assert ran.status == 0
    drafted, entries = (
        YAML(typ="safe").load(Path(f"{name}.yaml")) for name in ("study", "dictionary")
    )
    assert drafted["predictors"] == ["x0", "x1", "x2", "stage", "chol", "smoker", "school_years"]
    assert (drafted["id"], drafted["outcome"]["time"]) == ("record", "days")
    assert (entries["chol"]["missing"], entries["smoker"]) == (
        [0],
        {"type": "binary", "missing": [-9]},
    )
    for reason in (
        "notes: free text",
        "cause: a suspected leak",
        "late: it repeats stage",
        "ward: constant",
        "site: the site",
    ):
        assert reason in ran.out
    assert "P00" not in Path("dictionary.yaml").read_text()
    jsonschema.validate(drafted, json.loads(schema_text("study")))
    jsonschema.validate(entries, json.loads(schema_text("dictionary")))
    Path("study.yaml").write_text(Path("study.yaml").read_text() + "imputations: 2\n")
    assert command("run", "study.yaml", "--to", "none", "--jobs", 1).status == 0
    assert "study.yaml exists" in command("init", "export.csv", "--outcome", "status").err


def test_a_draft_does_not_guess_the_event(cohort, here):
    cohort.assign(y=cohort.y.map({0: "Good", 1: "Poor"})).to_csv("a.csv", index=False)
    assert "Say which value is the `event`" in command("init", "a.csv", "--outcome", "y").out
    assert "Say which value is the event" in command("check", "study.yaml").err


@given(st.text(st.characters(codec="utf-8"), max_size=20))
def test_any_text_stays_text_in_a_draft(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.yaml"
    path.write_text(f"{flow(text)}: {flow({'a': [text]})}  {remark(text)}\n", encoding="utf-8-sig")
    assert Document.read(path).content == {text: {"a": [text]}}


@pytest.mark.parametrize("kind", ["study", "dictionary"])
def test_the_published_schema_is_current_and_takes_the_examples(kind):
    assert (ROOT / f"docs/schema/{kind}.json").read_text() == schema_text(kind)
    validator = jsonschema.Draft7Validator(json.loads(schema_text(kind)))
    folder = "analysis/riskwright/examples" if kind == "study" else "data_dictionary"
    for path in (path for path in (ROOT / folder).glob("*.yaml") if path.stem != "variable_sets"):
        validator.validate(json.loads(json.dumps(YAML(typ="safe").load(path), default=str)))
    wrong = {"data": "a", "outcome": "y", "models": {"m": {"method": "lasso", "penalti": 1}}}
    assert not validator.is_valid(wrong if kind == "study" else {"age": {"lable": "Age"}})


def test_a_draft_takes_several_horizons(here):
    simulate_timed(300).to_csv("d.csv", index=False)
    times = simulate_timed(300).days.quantile([0.5, 0.2]).round(1).tolist()
    horizons = (word for time in times for word in ("--horizon", time))
    command("init", "d.csv", "--outcome", "status", "--event", 1, "--time", "days", *horizons)
    assert load_study("study.yaml").spec.outcome.horizons == sorted(times)
