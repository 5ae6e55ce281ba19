"""Pairs of results that differ by a small count, in designs that test_subtraction.py lacks."""

import re

import numpy as np
import pandas as pd
import pytest

import riskwright
from helpers import source_text
from riskwright.results.tables.cohort import CharacteristicRow, FlowRow
from riskwright.results.withheld import MARK, WITHHELD

STUDY = {
    "outcome": "y",
    "predictors": ["x", "z"],
    "models": {"m": "logistic"},
    "validation": {"method": "cv", "folds": 3, "repeats": 1},
    "r_bundle": False,
    "instability": False,
    "min_cell": 11,
}


@pytest.fixture
def patients():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=600), "z": rng.normal(size=600)})
    for name, risk in (("y", 1.2 * frame.x - 0.5), ("y2", frame.z)):
        frame[name] = 1.0 * (rng.logistic(size=600) < risk)
    return frame.assign(grp=np.where(rng.random(600) < 0.2, "a", "b"))


def run(frame, **keys):
    results = riskwright.run(STUDY | keys, frame)
    assert not [finding for finding in results.findings if MARK in finding.message]
    return results


def sizes(results, **key):
    return {e.n for e in results.select(**key)} - {None}


def test_a_goal_does_not_repeat_a_withheld_sensitivity(patients, here):
    keys = {"index_test": "m", "choose_threshold": {"sensitivity": 0.985}}
    results = run(patients, goals={"sensitivity": 0.9, "specificity": 0.05}, **keys)
    goals = results.select(analysis="goals")
    assert len(goals) == 8 and all(e.withheld and not e.method for e in goals)
    assert not re.search(r"\bnan\b|\bNone\b", source_text(results, here))


@pytest.mark.parametrize(("share", "subgroups"), [(0.01, []), (0.05, ["grp"])])
def test_the_few_whom_a_gate_rejects_cannot_be_counted(patients, share, subgroups):
    keys = {"index_test": "m", "choose_threshold": {"sensitivity": 0.8}, "subgroups": subgroups}
    keys["gate"] = {"share": share}
    group = "grp=a" if subgroups else ""
    key = {"analysis": "performance", "sample": "apparent", "group": group}
    scored = run(patients, **keys, min_cell=None).get("auc", **key).n
    assert 0 < ((patients.grp == "a").sum() if subgroups else 600) - scored < 11
    results = run(patients, **keys)
    assert scored not in sizes(results, **key)
    assert results.get("auc", **key).estimate > 0.6


def test_a_holdouts_errors_do_not_subtract_from_the_cohorts(patients):
    patients["late"], patients["s"] = 1 * (patients.index >= 240), 1 * (patients.x > -0.2)
    missed = patients.query("late == 0 and y == 1 and s == 0").index
    patients.loc[missed[3:], "s"] = 1
    score = {"method": "given", "column": "s", "scale": "score", "thresholds": [1]}
    holdout = {"method": "holdout", "column": "late", "values": [1]}
    results = run(patients, models={"m": "logistic", "s": score}, validation=holdout)
    assert results.get("false_negatives", model="s", sample="validation").estimate > 11
    assert results.get("false_negatives", model="s", sample="holdout").withheld


def test_another_outcome_does_not_count_the_few_who_lack_it(patients, here):
    patients.loc[:2, "y2"] = np.nan
    results = run(patients, other_outcomes=[{"outcome": "y2"}], subgroups=["grp"])
    other = results.of_outcome("y2")
    assert not sizes(other) and not other.rows(CharacteristicRow)
    assert other.get("auc", model="m", sample="cv").estimate > 0.6
    assert "597" not in repr(other.rows(FlowRow))
    assert not re.search(r"\bnan\b|\bNone\b|597 patients", source_text(results, here))


def test_another_outcome_does_not_show_the_exclusions_that_the_main_one_hides(patients):
    patients["few"] = 1 * (patients.index < 6)
    patients.loc[100:130, "y2"] = np.nan
    exclude = [{"when": when, "reason": when} for when in ("few = 1", "z > 1", "z < -1.3")]
    results = run(patients, exclude=exclude, other_outcomes=[{"outcome": "y2"}])
    assert sum(step.n is WITHHELD for step in results.rows(FlowRow)[0].excluded) == 2
    assert all(step.n is WITHHELD for step in results.of_outcome("y2").rows(FlowRow)[0].excluded)


def test_another_outcome_of_the_same_patients_keeps_its_size(patients):
    results = run(patients, other_outcomes=[{"outcome": "y2"}])
    assert results.get("auc", outcome="y2", sample="cv").n == 600


def test_a_few_events_after_the_horizon_do_not_cost_the_subgroups(patients):
    patients["t"] = np.where(patients.y, 1 + patients.index // 2, 400 + patients.index)
    patients.loc[patients.index[patients.y == 1][:4], "t"] = 500
    outcome = {"column": "y", "time": "t", "horizon": 365}
    results = run(patients, outcome=outcome, models={"m": "cox"}, subgroups=["grp"])
    assert results.get("auc", sample="cv", group="grp=a").estimate > 0.6
    assert results.rows(FlowRow)[0].events is WITHHELD


def test_a_finding_does_not_quote_an_id_from_a_label(patients):
    patients["id"] = [f"PX{number:04}" for number in patients.index]
    patients.loc[:300, "z"] = np.nan
    keys = {"id": "id", "missing": "median", "dictionary": {"z": {"label": "Redone for PX0012"}}}
    said = {f.code: f.stored() for f in run(patients, **keys, min_cell=None).findings}
    assert "Redone for [id]" in said["much_imputed"]["message"]
    assert "PX0012" not in str(said)


def test_a_withheld_replay_is_still_reported(patients, here):
    patients["start"] = pd.Timestamp("2019-01-01") + pd.to_timedelta(patients.index // 2, "D")
    days = np.where(patients.y, 1 + patients.index * 7 % 340, 400)
    patients["end"] = patients.start + pd.to_timedelta(days, "D")
    outcome = {"column": "y", "start": "start", "end": "end", "horizon": 365}
    dates = ["2020-04-01", "2020-04-03", "2020-11-01"]
    watch = {"threshold": 0.2, "cut_off": 0.05, "dates": dates}
    results = run(patients, outcome=outcome, models={"m": "cox"}, watch=watch)
    assert all(e.withheld for date in dates[1:] for e in results.select(variant=date))
    report = source_text(results, here)
    assert "counts are withheld if" in report and not re.search(r"\bnan\b|\bNone\b", report)
