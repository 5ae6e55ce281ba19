"""The at-risk list, and its replay."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from python_calamine import CalamineWorkbook
from scipy import stats

import riskwright
from helpers import command, run_timed, simulate_timed
from riskwright import InputError

DATES = {"time": None, "start": "start", "end": "end"}
ON = pd.Timestamp("2019-12-01")
TRUE = {"m": {"method": "given", "column": "risk"}}


@pytest.fixture(scope="module")
def frame():
    """Nobody is lost to follow-up, and events come early."""
    rng, frame = np.random.default_rng(0), simulate_timed(900)
    fated = rng.random(900) < frame.risk
    possible, due = (
        (pd.Timestamp("2021-06-30") - frame.start).dt.days,
        np.round(rng.lognormal(4.3, 0.8, 900)),
    )
    frame["status"] = (fated & (due <= possible)) * 1
    frame["days"] = np.where(frame.status, due, possible)
    return frame.assign(
        end=frame.start + pd.to_timedelta(frame.days, "D"), pid=[f"={i}" for i in range(900)]
    )


@pytest.fixture(scope="module")
def folder(frame, tmp_path_factory):
    out = tmp_path_factory.mktemp("watch")
    models = {
        "m": "logistic",
        "points": {"method": "given", "column": "x0", "scale": "score", "thresholds": 0.5},
    }
    run_timed(
        frame,
        DATES,
        id="pid",
        models=models,
        thresholds=0.2,
        onset={"families": "lognorm", "replicates": 19},
        out=out,
    )
    return out


def test_the_remaining_risk_follows_the_formula(frame, folder):
    listed = riskwright.watch(folder, frame, ON, cut_off=0.05).table.set_index("row")
    results, risk = (
        riskwright.read_results(folder),
        riskwright.predict(folder / "results/models/m.yaml", frame).risk,
    )
    law = stats.lognorm(results.get("shape").estimate, scale=results.get("scale").estimate)
    days = (ON - frame.start).dt.days
    expected = (risk >= 0.2) & days.between(0, 365) & ~((frame.status == 1) & (frame.end <= ON))
    assert set(listed.index - 1) == set(frame.index[expected])
    p, passed = (
        risk[listed.index - 1].to_numpy(),
        law.cdf(listed.days.to_numpy(float)) / law.cdf(365),
    )
    assert listed.remaining_risk.to_numpy() == approx(p * (1 - passed) / (1 - p * passed))
    assert listed.share_to_come.to_numpy() == approx(law.sf(listed.days.to_numpy(float)), abs=1e-3)
    assert ((listed.status == "close follow-up") == (listed.remaining_risk >= 0.05)).all()
    assert listed.remaining_risk.is_monotonic_decreasing and listed.status.nunique() == 2


@pytest.mark.parametrize("competing", [0, 3])
def test_the_remaining_risk_is_what_those_patients_go_on_to_have(tmp_path, competing):
    """With losses to follow-up and no `onset`, so by the cumulative incidence."""
    frame = simulate_timed(20_000, 1, competing, signal=0.1)
    run_timed(frame, DATES, models=TRUE, out=tmp_path)
    entered = frame.assign(start=ON - pd.Timedelta(200, "D"))[
        ["start", "risk", "x0", "x1", "stage"]
    ]
    listed = riskwright.watch(tmp_path, entered, ON, threshold=0.001).table
    later = frame[frame.days >= 200]
    observed = riskwright.measures.estimate(
        "oe_ratio",
        later.status,
        listed.set_index("row").remaining_risk[later.index + 1],
        time=later.days,
        horizon=365,
    )
    assert observed.estimate == approx(1, abs=0.05)


@pytest.mark.parametrize(("method", "competing"), [("cox", 0), ("cox", 2), ("fine_gray", 2)])
def test_a_hazard_model_gives_its_own_remaining_risk(tmp_path, method, competing):
    """Hazards are constant, so after 300 days what is left is the risk over 65 days."""
    frame = simulate_timed(20_000, 2, competing, signal=1.2)
    run_timed(frame, DATES, models={"m": method}, out=tmp_path)
    patients = pd.DataFrame(
        {"x0": [0, 1, 2], "x1": 0.0, "stage": "I", "start": ON - pd.Timedelta(300, "D")}
    )
    listed = riskwright.watch(tmp_path, patients, ON, threshold=0.01).table.sort_values("row")
    own, other = np.exp(1.2 * patients.x0) / 1500, competing / 1500
    truth = own / (own + other) * -np.expm1(-(own + other) * 65)
    # Here Fine and Gray's model is not the true one.
    assert list(listed.remaining_risk) == approx(list(truth), rel=0.12 if method == "cox" else 0.3)


def test_an_event_late_on_the_day_is_known_on_that_day(frame, folder):
    clocked = frame.assign(
        start=frame.start + pd.Timedelta(9, "h"), end=frame.end + pd.Timedelta(20, "h")
    )
    day = frame.end[(frame.status == 1) & (frame.risk > 0.4)].iloc[0].date()
    assert riskwright.watch(folder, clocked, day).table.equals(
        riskwright.watch(folder, frame, day).table
    )
    pd.testing.assert_frame_equal(replay(clocked), replay(frame))


def test_capacity_keeps_the_most_at_risk_and_a_score_ranks_by_time(frame, folder):
    listed = riskwright.watch(folder, frame, ON, capacity=7).table
    assert list(listed.status[:8]) == ["close follow-up"] * 7 + ["removed"]
    assert listed.remaining_risk.is_monotonic_decreasing
    points = riskwright.watch(folder, frame, ON, model="points", share_to_come=0.33).table
    assert "remaining_risk" not in points and points.score.min() >= 0.5
    assert ((points.status == "close follow-up") == (points.share_to_come >= 0.33)).all()


def test_a_patient_who_cannot_be_assessed_is_listed_and_later_events_are_unknown(frame, folder):
    today = frame.assign(status=frame.status.where((frame.end <= ON) & (frame.status == 1)))
    today["end"] = today.end.where(today.status == 1)
    assert riskwright.watch(folder, today, ON).table.equals(
        riskwright.watch(folder, frame, ON).table
    )
    first, second = frame.index[
        (frame.status == 0) & frame.start.between(ON - pd.Timedelta(90, "D"), ON)
    ][:2]
    today.loc[[first, second], "x0"], today.loc[second, "start"] = [np.nan, 2], pd.NaT
    listed = riskwright.watch(folder, today, ON).table
    assert list(listed.note[listed.status == "not assessed"].str.split(";").str[0]) == [
        "x0 missing",
        "no start date",
    ]


def test_the_command_writes_csv_or_excel_and_overwrites_neither(frame, folder, here):
    frame.to_csv("today.csv", index=False)
    arguments = ("watch", folder, "today.csv", "--on", "2019-12-01", "--capacity", 20)
    printed = command(*arguments)
    assert "20 of " in printed.err and "simulated" in printed.err
    table = pd.read_csv(io.StringIO(printed.out))
    assert table.pid.str.startswith("'=").all()
    assert command(*arguments, "--out", "list.xlsx").status == 0
    header, *rows = (
        CalamineWorkbook.from_path("list.xlsx")
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    )
    sheet = pd.DataFrame(rows, columns=header)
    assert list(sheet.pid) == list(table.pid.str[1:]) and list(sheet.remaining_risk) == approx(
        list(table.remaining_risk)
    )
    before = Path("list.xlsx").read_bytes()
    assert (
        command(*arguments, "--out", "list.xlsx").status == 2
        and Path("list.xlsx").read_bytes() == before
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"on": "01/12/2019"}, "write a date as"),
        ({"model": "n"}, "there is no model 'n'"),
        ({"threshold": 20}, "0.1 for 10%"),
        ({"model": "points", "cut_off": 0.1}, "a score has no remaining risk"),
        ({"start": "x1"}, "must be a column of dates"),
    ],
)
def test_wrong_options_are_refused(frame, folder, options, message):
    with pytest.raises(InputError, match=message):
        riskwright.watch(folder, frame, **({"on": ON} | options))


def replay(frame, **keys):
    watch = {"threshold": 0.2, "dates": ["2019-06-30", "2019-10-31", "2020-06-30"]} | keys.pop(
        "watch", {}
    )
    table = run_timed(frame, DATES, watch=watch, **keys).estimates
    return table[table.analysis == "replay"].set_index(["variant", "measure"])


def test_the_replay_counts_by_hand(frame):
    """With no rule for removal, a flagged patient stays until an event or the horizon."""
    found, flagged = replay(frame, models=TRUE).loc["2019-10-31"], frame.risk >= 0.2
    days = (pd.Timestamp("2019-10-31") - frame.start).dt.days
    events = (frame.status == 1) & (frame.days <= days.clip(upper=365))
    free = (days >= 0) & ~events
    assert found.estimate.to_dict() == approx(
        {
            "flagged": (flagged & (days >= 0)).sum(),
            "list_size": (flagged & free & (days <= 365)).sum(),
            "events_caught": (events & flagged).sum(),
            "events_missed_after_removal": 0,
            "events_never_flagged": (events & ~flagged).sum(),
            "sensitivity": flagged[events].mean(),
            "specificity": 1 - (flagged & (days <= 365))[free].mean(),
        }
    )


def test_removal_buys_specificity_with_missed_events(frame):
    kept, by_share, by_room = (
        replay(frame, models=TRUE, watch=w).estimate["2019-10-31"]
        for w in ({}, {"share_to_come": 0.33}, {"capacity": 15})
    )
    assert by_room.list_size == 15
    for found in (by_share, by_room):
        assert found.events_caught + found.events_missed_after_removal == kept.events_caught
        assert found.specificity > kept.specificity and found.sensitivity < kept.sensitivity
    assert by_share.events_missed_after_removal / kept.events_caught == approx(0.33, abs=0.1)


def test_a_replay_uses_nothing_that_was_unknown_on_its_date(frame):
    keys = {
        "watch": {"cut_off": 0.03, "capacity": 40},
        "onset": {"families": ["lognorm", "gamma"], "replicates": 19},
        "id": "pid",
    }
    cut = pd.Timestamp("2019-10-31")
    open_ended, rng = frame.end > cut, np.random.default_rng(1)
    other = frame.assign(
        status=frame.status.mask(open_ended, rng.integers(2, size=len(frame))),
        end=frame.end.mask(
            open_ended,
            frame.start.clip(lower=cut) + pd.to_timedelta(rng.integers(1, 400, len(frame)), "D"),
        ),
        x0=frame.x0.mask(frame.start > cut, 3.0),
    )
    one, another = (
        replay(frame, **keys),
        replay(other[(other.start <= cut) | (other.index % 2 == 0)], **keys),
    )
    early = ["2019-06-30", "2019-10-31"]
    pd.testing.assert_frame_equal(one.loc[early], another.loc[early])
    assert not one.loc["2020-06-30"].equals(another.loc["2020-06-30"])


def test_a_learner_that_remembers_gains_nothing_in_the_replay(frame):
    noise = replay(
        frame,
        predictors=["x1", "x2"],
        models={"m": {"method": "xgboost", "trees": 200, "max_depth": 6}},
    )
    found = noise.loc["2019-06-30"]
    assert found.estimate.sensitivity == approx(found.estimate.flagged / found.n.flagged, abs=0.12)


def test_a_first_date_before_anyone_reached_the_horizon_is_refused(frame):
    with pytest.raises(InputError, match=r"0 had reached 365 days.*later first date"):
        replay(frame, watch={"dates": "2018-10-01"})
    with pytest.raises(InputError, match="past the data, which end on 2021-06-30"):
        replay(frame, watch={"dates": ["2019-10-01", "2023-01-01"]})


def test_the_list_is_written_to_a_path_given_as_text(frame, folder, here):
    found = riskwright.watch(folder, frame, "2019-12-01")
    found.write("list.csv")
    assert list(pd.read_csv("list.csv").row) == list(found.table.row)
