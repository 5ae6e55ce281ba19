"""A kind of outcome that the package has never heard of runs through all of it."""

import json
import re
import runpy
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import riskwright
from helpers import plan, run, source_text, stored_rows, study, values
from riskwright.commands.schema import schema_text
from riskwright.errors import InputError
from riskwright.measures import MEASURES
from riskwright.models import METHODS
from riskwright.render.kinds.base import kind_of
from riskwright.render.prose.summary import summary
from riskwright.render.reader import Reader
from riskwright.study.kind import KINDS, kinds

OUTCOME = {"column": "sbp", "type": "continuous"}
KEYS = {"outcome": OUTCOME, "predictors": ["age", "bmi"], "models": {"m": "least_squares"}}


@pytest.fixture(autouse=True)
def registered():
    kinds()
    before = [(register, set(register)) for register in (KINDS, MEASURES, METHODS)]
    yield runpy.run_path(str(Path(__file__).with_name("continuous.py")))
    for register, names in before:
        for name in set(register) - names:
            del register[name]


def patients(rows, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"age": rng.normal(60, 9, rows), "bmi": rng.normal(27, 4, rows)})
    sbp = 80 + 0.6 * frame.age + 0.8 * frame.bmi + rng.normal(0, 8, rows)
    return frame.assign(sbp=sbp, sex=rng.choice(["F", "M"], rows), site=np.arange(rows) % 4)


def predicted(train, test):
    a, b = (np.column_stack([np.ones(len(f)), f.age, f.bmi]) for f in (train, test))
    return b @ np.linalg.solve(a.T @ a, a.T @ train.sbp)


def by_hand(frame, predictions):
    """The RMSE and R²."""
    error = np.mean(np.square(frame.sbp - predictions))
    return np.array([error**0.5, 1 - error / np.var(frame.sbp.to_numpy())])


def reported(results, sample, group=""):
    key = {"analysis": "performance", "model": "m", "sample": sample, "group": group}
    return [value for name in ("rmse", "r2") for value in values(results, name, **key)]


def test_its_estimates_are_those_of_a_hand_computation():
    frame, other = patients(200, 1), patients(90, 2)
    keys = KEYS | {
        "models": {"m": "least_squares", "age": {"method": "least_squares", "predictors": "age"}},
        "validation": ["cv", {"method": "bootstrap", "replicates": 20}],
        "subgroups": "sex",
        "external": {"other": other},
    }
    results, (folds, bootstrap) = run(frame, **keys), plan(frame, **keys).schemes

    apparent = by_hand(frame, predicted(frame, frame))
    assert reported(results, "apparent") == approx(apparent)
    assert reported(results, "other") == approx(by_hand(other, predicted(frame, other)))

    out_of_fold, women = np.empty(len(frame)), frame.sex == "F"
    for split in map(folds.split, range(5)):
        out_of_fold[split.test] = predicted(frame.iloc[split.train], frame.iloc[split.test])
    assert reported(results, "cv") == approx(by_hand(frame, out_of_fold))
    assert reported(results, "cv", "sex=F") == approx(by_hand(frame[women], out_of_fold[women]))

    samples = [frame.iloc[bootstrap.split(index).repeated] for index in range(20)]
    optimism = [by_hand(s, predicted(s, s)) - by_hand(frame, predicted(s, frame)) for s in samples]
    assert reported(results, "corrected") == approx(apparent - np.mean(optimism, axis=0))

    squares = np.square(other.sbp - predicted(frame, other))
    error = squares.sem() / (2 * squares.mean() ** 0.5)
    assert values(results, "rmse", "se", model="m", sample="other", group="") == approx([error])
    difference = by_hand(other, predicted(frame, other))[1]
    difference = values(results, "r2", model="age", sample="other", group="")[0] - difference
    assert values(results, "r2_difference", sample="other", group="") == approx([difference])

    (about,) = stored_rows(results, "outcome")
    assert (about["kind"], about["lead_measure"]) == ("continuous", "r2")
    assert all(row["events"] is None for row in stored_rows(results, "flow"))
    assert {row.events for row in results.records} == {None}
    assert results.run["study"]["outcome"] == OUTCOME | {"label": None}


def test_sites_and_a_holdout_work_and_predictions_have_its_own_columns():
    frame = patients(200, 3)
    results = run(frame, cluster="site", validation=["cluster", "holdout"], **KEYS)
    sites = [(frame[frame.site != site], frame[frame.site == site]) for site in range(4)]
    expected = [by_hand(test, predicted(train, test))[0] for train, test in sites]
    found = results.select(analysis="sites", measure="rmse", variant="")
    assert [row.estimate for row in found] == approx(expected)
    (file,) = (each for each in results.attachments if each.path.endswith("predictions.csv"))
    rows = pd.concat(file.content())
    assert rows.observed.tolist() == approx(frame.sbp[rows.row - 1].tolist())
    assert "event" not in rows


def test_check_and_the_schema_know_it():
    checked = riskwright.check(study(**KEYS), patients(50, 4))
    assert checked.problems == []
    assert checked.cohorts[0].endswith("50 of 50 rows are analysed.")
    keys = json.loads(schema_text("study"))["definitions"]["OutcomeKind"]["properties"]
    assert {"type", "column", "columns", "horizon"} <= set(keys)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"outcome": OUTCOME | {"horizon": 5}}, "`horizon` does not go with `type: continuous`"),
        ({"outcome": OUTCOME | {"type": "continous"}}, "unknown `type`.*continuous"),
        ({"outcome": OUTCOME | {"column": "sex"}}, "must hold numbers"),
        ({"thresholds": 0.1}, "thresholds: this is not available"),
        ({"min_cell": 5}, "min_cell: this is not available"),
        ({"models": {"m": "logistic"}}, "`logistic` needs one yes-or-no outcome"),
        ({"outcome": "sex"}, "`least_squares` needs an outcome with `type: continuous`"),
        ({"external": {"b": {"data": "b.csv", "outcome": "sbp"}}}, "has `type: continuous`"),
    ],
)
def test_what_does_not_suit_it_is_refused_by_name(keys, message):
    with pytest.raises(InputError, match=message):
        plan(patients(50, 5), **(KEYS | keys))


def test_its_report_needs_only_a_class_and_a_template(here, monkeypatch):
    reports = shutil.copytree(Path(__file__).parents[2] / "reports", here / "reports")
    (reports / "kinds/continuous.qmd").write_text(
        "{% macro definition() %}The outcome was a measurement.{% endmacro %}"
    )
    monkeypatch.setattr("riskwright.render.documents.document.files", lambda _: reports)
    keys = KEYS | {"validation": ["cv", "holdout"], "external": {"e": patients(90, 2)}}
    results = run(patients(200, 1), out="out", subgroups="sex", **keys)
    report = source_text(riskwright.read_results("out"), here)
    assert "The outcome was a measurement." in report
    assert f"R² was {results.get('r2', sample='cv').estimate:.2f}" in report
    assert f"RMSE {results.get('rmse', sample='e').estimate:.2f}" in summary(results)
    assert "Performance by subgroup in cross-validation" in report.replace("\\", "")
    body = report.partition("TRIPOD+AI checklist")[0].replace("few_events", "")
    auc = "(?<!membership )(?<!had an )AUC"  # that of telling two cohorts apart is no mistake
    assert not re.findall(rf".{{20}}\b(?:{auc}|events?|None|nan|leaks|the outcome away)\b", body)


def test_r_is_refused_and_min_cell_invents_no_events(registered, monkeypatch):
    with pytest.raises(InputError, match="R can't check the results for this study's `type`"):
        run(patients(60, 1), r=True, **KEYS)
    kind = registered["ContinuousKind"]
    allowed = {key: why for key, why in kind.refused_keys.items() if key != "min_cell"}
    monkeypatch.setattr(kind, "refused_keys", allowed)
    reader = Reader(run(patients(200, 1), min_cell=11, **KEYS))
    assert reader.events_in(reader.ranked(reader.views[0])[0]) == "200 patients"


def test_the_best_model_is_the_one_with_the_least_error_if_that_leads(registered, monkeypatch):
    monkeypatch.setattr(registered["ContinuousKind"], "lead_measure", "rmse")
    models = {"m": "least_squares", "part": {"method": "least_squares", "predictors": ["bmi"]}}
    reader = Reader(run(patients(200, 1), **KEYS | {"models": models}))
    assert [found.model for found in reader.ranked(reader.views[0])] == ["part", "m"]
    assert "for the m model" in kind_of(reader).verdict()[0]
