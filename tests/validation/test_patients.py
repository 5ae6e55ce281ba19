"""Sample size is judged on patients."""

import numpy as np
import pytest

from helpers import plan, run, run_timed, simulate, simulate_timed, source_text, values
from riskwright import InputError
from riskwright.validation.patients import one_row_each, patient_shares

ABOUT_SIZE = ("few_events", "too_small", "thin_follow_up", "label_too_rare")


def copied(frame, times=8):
    return frame.assign(id=frame.index).loc[frame.index.repeat(times)]


def binary(times):
    frame = simulate(90)
    external = {"e": {"data": copied(simulate(60, seed=1), times), "update": False}}
    keys = {"external": external, "goals": {"sensitivity": 0.3, "threshold": 0.25}}
    return run(copied(frame, times), id="id", predictors=["x0", "x1", "x2"], **keys)


def timed(times):
    given = {"g": {"method": "given", "column": "risk"}, "m": "cox"}
    return run_timed(
        copied(simulate_timed(90), times), {"censoring": "independent"}, id="id", models=given
    )


def labels(times):
    frame = simulate(90).assign(z=1 * (np.arange(90) < 3))
    keys = {"outcome": {"columns": ["y", "z"]}, "models": {"m": "binary_relevance"}}
    return run(copied(frame, times), id="id", predictors=["x0"], **keys)


@pytest.mark.parametrize("make", [binary, timed, labels])
def test_copying_every_row_makes_a_cohort_no_larger(make):
    once, eightfold = make(1), make(8)

    def judged(results):
        return [(f.code, f.severity) for f in results.findings if f.code.startswith(ABOUT_SIZE)]

    assert len(judged(once)) >= 2 and judged(eightfold) == judged(once)
    assert values(eightfold, "patients_to_develop") == values(once, "patients_to_develop")
    # A Cox fit moves a little with its ties, so the timed study is held to its given risks.
    key = {"model": "g"} if make is timed else {}
    for field in ("estimate", "n"):
        sizes = (values(each, "patients_to_validate", field, **key) for each in (once, eightfold))
        assert next(sizes) == next(sizes)
    for before, after in zip(*(values(r, "events_needed") for r in (once, eightfold)), strict=True):
        assert before <= after <= 1.1 * before


def test_the_report_says_that_it_counted_patients(tmp_path):
    frame = simulate(90)
    results, events = run(copied(frame), id="id", predictors=["x0", "x1", "x2"]), frame.y.sum()
    source = source_text(results, tmp_path)
    assert "we had 90 (" in source and "judged sample size on patients" in source
    assert f"or {events / 3:.2g} patients with events for each" in source
    assert f"patients with events in the cohort is only {events}." in source


def test_more_records_of_the_sick_do_not_lower_the_size_needed():
    frame = simulate(90).assign(id=np.arange(90))
    needed = (
        values(run(each, id="id", predictors=["x0"]), "patients_to_develop")
        for each in (frame, frame.loc[frame.index.repeat(1 + 5 * frame.y)])
    )
    assert next(needed) == next(needed)


def test_each_patient_has_one_share_and_one_row():
    units = np.array([2, 0, 2, 2, 5])
    assert patient_shares(units, 5) * 9 == pytest.approx([1, 3, 1, 1, 3])
    assert {tuple(one_row_each(units, seed)) for seed in range(20)} == {
        (1, row, 4) for row in (0, 2, 3)
    }


def test_min_cell_refuses_many_events_of_a_few_patients():
    frame = copied(simulate(60).assign(y=1 * (np.arange(60) < 4)))
    with pytest.raises(InputError, match="fewer than 11 patients with the event"):
        plan(frame, id="id", predictors=["x0"], min_cell=11)
