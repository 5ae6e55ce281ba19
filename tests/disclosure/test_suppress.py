"""What `min_cell` withholds."""

import re
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import riskwright
from helpers import run, run_timed, simulate_timed, source_text, stored_rows
from reading import table
from riskwright.disclosure.cells import Rule
from riskwright.render.documents.document import write_source
from riskwright.results.withheld import REASON, WITHHELD


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)), min_size=1, max_size=6))
def test_what_is_left_of_a_table_gives_no_small_count_away(rows):
    hidden = Rule(10).concealed(dict(enumerate(rows)))
    shown = [row for index, row in enumerate(rows) if index not in hidden]
    assert not any(0 < n < 10 for row in shown for n in row)
    if hidden and any(map(any, shown)):
        assert len(hidden) > 1
        assert not any(0 < n < 10 for n in np.sum(rows, axis=0) - np.sum(shown, axis=0))


@pytest.fixture
def withheld(cohort, here):
    cohort.loc[:6, "stage"], cohort.loc[:3, "y"], cohort.loc[4:6, "y"] = "IV", 1, 0
    cohort.loc[10:12, "marker"], cohort.loc[20:22, "age"], cohort.loc[23:26, "y"] = (
        np.nan,
        15,
        np.nan,
    )
    keys = {"subgroups": ["stage", "sex"], "thresholds": [0.02, 0.3, 0.31, 0.8], "validation": "cv"}
    keys |= {"exclude": [{"when": "age < 18", "reason": "A child"}], "missing": "median"}
    open_ = run(cohort, **keys)
    run(cohort, out="out", min_cell=11, **keys)
    return open_, riskwright.read_results("out")


def test_no_stored_estimate_is_a_small_count_or_a_share_of_one(withheld):
    open_, shown = withheld
    rule, rows = Rule(11), shown.estimates
    assert not rule.small(*rows.n.dropna(), *rows.events.dropna(), *(rows.n - rows.events).dropna())
    cells = rows[rows.measure.str.fullmatch("(true|false)_(posi|nega)tives")].dropna(
        subset="estimate"
    )
    assert len(cells) > 8
    assert not rule.small(*cells.estimate)
    for _, own in cells.groupby(["sample", "group", "measure"]):
        assert not rule.small(*(a - b for a, b in combinations(own.estimate, 2)))
    stages = rows[
        (rows.measure == "auc") & rows.group.str.startswith("stage") & (rows["sample"] == "cv")
    ]
    assert (stages.reason == REASON).sum() == 2
    assert shown.get("auc", sample="cv").lower == open_.get("auc", sample="cv").lower


def test_no_table_or_curve_shows_a_small_count(withheld, here):
    (flow,) = stored_rows((shown := withheld[1]), "flow")
    assert [step["n"] for step in flow["excluded"]] == [WITHHELD] * 2
    assert flow["read"] is flow["incomplete"] is shown.run["data"][0]["rows"] is WITHHELD
    source = source_text(shown, here)
    assert not re.search(r"\bnan\b|for 4 of", source)
    rows = {row[0].strip(): row[1:] for row in table(here, "characteristics")}
    assert rows["IV"] == ["[c]"] * 3
    assert sum(rows[level] == ["[c]"] * 3 for level in ("I", "II", "III")) == 1
    assert table(here, "missing")[1][1] == "[c]"
    roc = next(curve for curve in shown.curves if curve.name == "roc" and not curve.group)
    steps = np.diff(np.unique(roc.y)[:-1]) * flow["events"]
    assert 11 <= steps.min() < 13  # rounded, or the steps would count the events


def test_a_hazard_models_steps_stay_private(here):
    frame = simulate_timed(600, competing=1)
    frame.loc[:24, "stage"] = "IV"
    results = run_timed(frame, out="out", min_cell=10, onset={"replicates": 19})
    assert results.get("hazard_ratio", term="stage=IV", variant="univariable").reason == REASON
    assert not Path("out/results/models").exists()
    assert len(riskwright.predict("out", frame)) == 600
    assert all(n % 10 == 0 for row in stored_rows(results, "at_risk") for n in row["at_risk"])
    write_source(riskwright.read_results("out"), here).write_figures(here / "figures", "svg")
    assert "computed only from the stored model" in (here / "source/report.qmd").read_text()


def test_a_cohort_that_is_itself_a_small_count_is_refused(cohort):
    with pytest.raises(riskwright.InputError, match="fewer than 11 events"):
        run(cohort, min_cell=11, external={"e": cohort[:20]})


def test_a_few_competing_events_cannot_be_worked_out(here):
    frame = simulate_timed(500)
    frame.loc[frame.index[frame.status == 0][:5], "status"] = 2
    results = run_timed(frame, out="out", min_cell=11, predictors=["x0", "x1"])
    source = source_text(results, here)
    assert not re.search(
        rf"5 competing|2.5 per parameter|(?<!about )\b{(frame.status == 0).sum()}\b",
        source.replace("\\", ""),
    )
    assert stored_rows(results, "flow")[0]["follow_up"]["endpoints"] == [WITHHELD]
    assert not Rule(11).small(*results.estimates.events.dropna())


def test_findings_hide_a_rare_level_and_a_label_that_few_lack(cohort, here):
    cohort = cohort.assign(most=1 * (cohort.index > 2), y=np.maximum(cohort.y, cohort.index < 3))
    cohort.loc[cohort.index[5], "stage"] = "rare"
    results = run(
        cohort,
        outcome={"columns": ["y", "most"]},
        models={"m": "binary_relevance"},
        validation={"method": "cv", "repeats": 12, "folds": 2},
        min_cell=11,
    )
    said = {finding.code: finding.message for finding in results.findings}
    assert said["label_too_rare"].endswith(": most.")
    assert said["unseen_level"].endswith("This affected stage.")
    ratios = results.estimates.query("measure in ['label_ir', 'max_ir', 'cardinality']")
    assert len(ratios) == 4 and ratios.estimate.isna().all()
    assert "events by label are withheld" in source_text(results, here)
