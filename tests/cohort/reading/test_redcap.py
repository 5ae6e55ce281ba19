import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import riskwright
from helpers import codes, command, plan, run
from riskwright import InputError

HEADING = (
    "Variable / Field Name,Form Name,S,Field Type,Field Label,Choices,N,V,Min,Max,Identifier?\n"
)
BOXES = 'rid,a,,text,Id,,,,,,\nhx,a,,checkbox,History,"1, Diabetes | oth, Other",,,,,\n'
EXPORT = """\
rid,y,hx___1,hx___oth,hx___{code},grade,a_complete
1,0,1,0,0,low,2
2,1,0,1,0,high,2
3,1,0,0,1,NASK,2
4,0,0,0,0,low,2
"""
RIDGE = {"models": {"m": "ridge"}, "missing": "median"}


@pytest.mark.parametrize(
    ("code", "dictionary"), [("unk", None), ("nask", "d.csv"), ("_999", None), ("ref", "d.csv")]
)
def test_a_missing_data_code_makes_every_box_of_its_field_missing(here, code, dictionary):
    (here / "d.csv").write_text(HEADING + BOXES)
    (here / "a.csv").write_text(EXPORT.format(code=code))
    made = plan("a.csv", predictors=["hx___1", "grade"], dictionary=dictionary, **RIDGE)
    assert_array_equal(made.cohort.frame.hx___1, [1, 0, np.nan, 0])
    assert made.cohort.frame.grade.isna().tolist() == [0, 0, 1, 0]
    as_outcome = plan("a.csv", outcome="hx___1", predictors=["y"], dictionary=dictionary, **RIDGE)
    assert as_outcome.development.excluded == [("The outcome is missing", 1)]


@pytest.fixture
def patients():
    rng = np.random.default_rng(0)
    draws = {name: rng.integers(40, 140, 120) for name in ("age", "first", "later")}
    return pd.DataFrame(draws).assign(
        id=range(1, 121), y=rng.integers(2, size=120), drug=rng.integers(2, size=120)
    )


def export(patients, path):
    """Two arms. Ten patients have no blood pressure at baseline, and five skipped its form."""
    rows = []
    for p in patients.itertuples():
        arm = f"_arm_{1 + p.id % 2}"
        vitals = {
            "sbp": p.first if p.id > 10 else None,
            "rx___1": p.drug * (p.id > 5),
            "vitals_complete": 2 * (p.id > 5),
        }
        later = {"sbp": p.later, "rx___1": 1, "vitals_complete": 2, "y": p.y, "end_complete": 2}
        record = {
            "record_id": p.id,
            "redcap_event_name": f"baseline{arm}",
            "redcap_repeat_instrument": None,
            "redcap_repeat_instance": None,
        }
        rows.append(record | {"age": p.age, "entry_complete": 2} | vitals)
        rows.append(record | {"redcap_event_name": f"month_12{arm}"} | later)
        repeats = (
            {"redcap_repeat_instrument": "lab", "redcap_repeat_instance": n, "crp": n}
            for n in (1, 2)
        )
        rows += (record | each | {"lab_complete": 2} for each in repeats)
    pd.DataFrame(rows).to_csv(path, index=False)
    return path


def test_events_become_one_row_a_patient_and_nothing_later_is_borrowed(patients, tmp_path):
    names = ["age", "sbp.baseline", "sbp.month_12", "rx___1.baseline"]
    dictionary = {"sbp": {"label": "Pressure", "unit": "mmHg"}}
    made = plan(
        export(patients, tmp_path / "a.csv"), predictors=names, dictionary=dictionary, **RIDGE
    )
    p = patients
    expected = [p.age, p["first"].where(p.id > 10), p.later, p.drug.where(p.id > 5)]
    assert_array_equal(made.cohort.frame[names].T, expected)
    assert_array_equal(made.cohort.outcome.events, p.y)
    assert made.cohort.variables["sbp.baseline"].label == "Pressure (baseline)"
    assert "events_joined" in codes(made.development)
    assert "unused_entries" not in codes(made.development)


@pytest.mark.parametrize(
    ("name", "said"), [("sbp", "'sbp.baseline', 'sbp.month_12'"), ("crp", "its form repeats")]
)
def test_a_field_with_several_values_for_a_patient_is_never_guessed(patients, tmp_path, name, said):
    with pytest.raises(InputError, match=said):
        plan(export(patients, tmp_path / "a.csv"), predictors=["age", name], **RIDGE)


def test_a_study_of_visits_keeps_its_rows(patients, tmp_path):
    path, keys = export(patients, tmp_path / "a.csv"), {"outcome": "rx___1", "predictors": ["sbp"]}
    assert len(plan(path, id="record_id", **keys, **RIDGE).cohort) == 235
    with pytest.raises(InputError, match="`id: record_id`"):
        plan(path, **keys, **RIDGE)
    first = [
        {"when": "redcap_event_name IN ('month_12_arm_1', 'month_12_arm_2')", "reason": "Later"}
    ]
    assert len(plan(path, exclude=first, **keys, **RIDGE).cohort) == 115


def test_such_an_export_is_drafted_and_scored(patients, here):
    export(patients, "a.csv")
    assert "120 of 120 rows" in command("init", "a.csv", "--outcome", "y").out
    run("a.csv", "out", predictors=["age", "sbp.b*"], id="record_id", missing="median")
    assert riskwright.predict("out", "a.csv").risk.count() == 120


@pytest.mark.parametrize("layout", ["site between", "event last", "labels"])
def test_other_layouts_of_such_an_export(patients, tmp_path, layout):
    frame = pd.read_csv(path := export(patients, tmp_path / "a.csv"))
    if layout == "site between":
        frame.insert(1, "site", frame.record_id % 3)
    elif layout == "event last":
        frame["redcap_event_name"] = frame.pop("redcap_event_name")
    else:
        own = ["Record ID", "Event Name", "Repeat Instrument", "Repeat Instance"]
        frame.columns = own + ["Complete?" if "complete" in n else n for n in frame.columns[4:]]
    frame.to_csv(path, index=False)
    assert_array_equal(plan(path, predictors=["age"], **RIDGE).cohort.frame.age, patients.age)


def test_an_outcome_whose_form_is_empty_unless_it_is_ticked(here):
    (here / "a.csv").write_text(
        "rid,x,a_complete,y___1,b_complete\n1,5,2,1,0\n2,6,2,0,0\n3,7,2,1,0\n"
    )
    with pytest.raises(InputError, match="can't be told from no answer"):
        plan("a.csv", outcome="y___1", predictors=["x"], **RIDGE)
