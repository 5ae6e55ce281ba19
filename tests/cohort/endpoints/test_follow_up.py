import numpy as np
import pandas as pd
import pytest
from pytest import approx

from helpers import codes, plan, run, run_timed, simulate_timed
from riskwright import InputError
from riskwright.render.prose.summary import summary

DAYS = {"column": "status", "event": 1, "time": "days", "horizon": 365}
DATES = {"column": "status", "start": "start", "end": "end", "horizon": 365}
ONE = {"predictors": ["x0"], "models": {"m": "cox"}}


@pytest.fixture
def frame():
    return simulate_timed(200)


def outcome_of(data, outcome, **keys):
    return plan(data, outcome=outcome, **(ONE | keys)).cohort.outcome


def test_two_dates_give_the_duration_in_any_unit(frame, tmp_path):
    frame.to_csv(tmp_path / "a.csv", index=False, date_format="%d/%m/%Y")
    assert (outcome_of(tmp_path / "a.csv", DATES).time == frame.days).all()
    in_years = outcome_of(frame, DATES | {"unit": "years", "horizon": 1})
    assert in_years.time == approx(frame.days / 365.25)
    converted = outcome_of(
        frame, DAYS | {"unit": "years", "horizon": 1}, dictionary={"days": {"unit": "days"}}
    )
    assert (converted.time == in_years.time).all()


def test_an_external_cohort_may_count_in_another_unit(frame):
    weekly = frame.assign(days=frame.days / 7)
    by_outcome = {"data": weekly, "outcome": {"column": "status", "time": "days", "unit": "weeks"}}
    by_dictionary = {"data": weekly, "dictionary": {"days": {"unit": "weeks"}}}
    made = plan(
        frame,
        outcome=DAYS,
        dictionary={"days": {"unit": "days", "type": "continuous"}},
        external={"a": by_outcome, "b": by_dictionary},
        **ONE,
    )
    for loaded in made.externals:
        assert (loaded.cohort.outcome.time == frame.days).all()


def test_censoring_at_a_fixed_time_keeps_an_event_at_that_time(frame):
    frame.loc[:2, ["days", "status"]] = [[400, 1], [401, 1], [399, 0]]
    outcome = outcome_of(frame, DAYS | {"censor_at": 400})
    assert (list(outcome.time[:3]), list(outcome.status[:3])) == ([400, 400, 399], [1, 0, 0])


def test_the_first_endpoint_counts():
    rows = [
        # infarct, its day, death, its day -> time, status
        (1, 5, 1, 9, 5, 1),
        (0, 9, 1, 9, 9, 2),
        (1, 7, 1, 7, 7, 1),
        (0, 20, 0, 30, 20, 0),
        (0, 3, 1, 8, 8, 2),
        (1, 0, 0, 12, 0, 1),
    ]
    frame = pd.DataFrame(rows, columns=["mi", "mi_day", "dead", "last", "time", "status"]).assign(
        x0=range(6)
    )
    endpoints = [{"column": "mi", "time": "mi_day"}, {"column": "dead", "time": "last"}]
    both = plan(frame, outcome={"endpoints": endpoints, "horizon": 10}, **ONE).development
    assert list(both.cohort.outcome.time) == list(frame.time)
    assert list(both.cohort.outcome.status) == list(frame.status.clip(0, 1))
    assert both.endpoints == [3, 2]
    assert both.findings[0].code == "event_after_follow_up"
    endpoints[1]["competing"] = 1
    assert list(outcome_of(frame, {"endpoints": endpoints, "horizon": 10}).status) == list(
        frame.status
    )


def test_an_endpoint_may_be_a_date_that_is_blank_where_nothing_happened(frame):
    frame["event_date"] = frame.end.where(frame.status == 1)
    frame["seen"] = frame.end + pd.to_timedelta(frame.status * 50, "D")
    for endpoint in ({"end": "event_date"}, {"end": "event_date", "column": "status"}):
        outcome = outcome_of(
            frame, {"endpoints": [endpoint], "start": "start", "end": "seen", "horizon": 365}
        )
        assert (outcome.time == frame.days).all() and (outcome.status == frame.status).all()


@pytest.mark.parametrize(
    ("outcome", "message"),
    [
        (DAYS | {"horizon": 5000}, r"time 5,000, is past the follow-up .* ends at time 1,2\d\d"),
        (DAYS | {"censor_at": 300}, "after `censor_at`"),
        (DAYS | {"horizon": []}, "`horizon` is needed"),
        (DAYS | {"horizon": 0.5}, "no patient who was followed has the event"),
        ({"column": "status", "horizon": 365}, "censored patients would count as having no event"),
        (DAYS | {"time": "end"}, "For dates, give `start` and `end`"),
        (DATES | {"end": "days"}, "A duration is a `time`"),
        (DATES | {"start": None}, "needs the `start` date"),
        (DATES | {"start": "end", "end": "start"}, r"row 1, column 'start': .*before end"),
        (DAYS | {"competing": 2}, "no patient has the competing event '2'"),
        (DAYS | {"unit": "fortnights"}, "not a unit of time"),
    ],
)
def test_a_wrong_outcome_is_refused(frame, outcome, message):
    with pytest.raises(InputError, match=message):
        outcome_of(frame[frame.days > 0], outcome)


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("days", -1, "row 8, column 'days': -1 is a negative time"),
        ("days", np.nan, "row 8, column 'days': there is an outcome, but no time"),
        (
            "status",
            2,
            "row 8, column 'status': '2' is an outcome that is not accounted for.*`competing`",
        ),
    ],
)
def test_a_wrong_row_is_named(frame, column, value, message):
    frame[column] = frame[column].mask(frame.index == 7, value)
    with pytest.raises(InputError, match=message):
        outcome_of(frame, DAYS)


def test_the_horizon_must_be_reached_in_each_cohort_and_holdout(frame):
    short = frame[frame.days < 300]
    with pytest.raises(InputError, match="past the follow-up"):
        run_timed(frame, external={"short": short})
    own = {"data": short, "outcome": {"column": "status", "time": "days", "horizon": 90}}
    results = run_timed(frame, {"horizon": [90, 365]}, external={"short": own})
    assert results.get("auc", sample="short", horizon=90).estimate > 0.5
    assert not results.select(sample="short", horizon=365)
    assert "External: short, at 90 days, with 95% intervals" in summary(results)
    frame["brief"] = frame.days < 300
    for name in ("auc", "brier", "oe_ratio", "calibration_slope", "uno_c", "harrell_c"):
        found = run_timed(frame, subgroups="brief").get(name, group="brief=1")
        assert "followed to the horizon" in found.reason
    with pytest.raises(InputError, match="follow-up in the held-out part ends at"):
        run_timed(
            frame,
            {"horizon": 700},
            validation={"method": "holdout", "column": "start", "from": "2019-09-01"},
        )


def test_the_time_is_no_predictor_and_methods_must_suit_the_outcome(frame):
    with pytest.raises(InputError, match="'days' is the outcome"):
        run_timed(frame, predictors=["x0", "days"])
    with pytest.raises(InputError, match="`cox` needs the time"):
        run(frame, outcome="status", **ONE)
    with pytest.raises(InputError, match="needs competing events"):
        run_timed(frame, models={"m": "fine_gray"})
    with pytest.raises(InputError, match="a column for each horizon"):
        run_timed(
            frame, {"horizon": [90, 365]}, models={"m": {"method": "given", "column": "risk"}}
        )


def test_censored_data_never_become_a_binary_outcome_in_silence(frame):
    assert "possibly_censored" in codes(run(frame, outcome="status", predictors=["x0"]))
    derived = {"outcome": "y", "derive": {"y": "status = 1 AND days <= 365"}, "predictors": ["x0"]}
    with pytest.raises(InputError, match=r"'y' is derived from 'days'.*they are censored"):
        run(frame, **derived)
    complete = frame[(frame.status == 1) | (frame.days > 365)]
    assert "possibly_censored" not in codes(run(complete, **derived))


def test_censoring_is_seen_in_dates_too(frame):
    dated = frame.drop(columns="days")
    assert "possibly_censored" in codes(run(dated, outcome="status", predictors=["x0"]))
    for derive in (
        {"y": 'status = 1 AND "end" - start <= 365'},
        {"gap": '"end" - start', "y": "status = 1 AND gap <= 365"},
    ):
        with pytest.raises(InputError, match="they are censored"):
            run(dated, outcome="y", derive=derive, predictors=["x0"])


def test_a_time_is_never_read_in_the_wrong_unit(frame):
    months = DAYS | {"unit": "months", "horizon": 12}
    worded = outcome_of(frame, months, dictionary={"days": {"unit": "days since surgery"}})
    derived = outcome_of(frame, months | {"time": "fu"}, derive={"fu": '"end" - start'})
    assert worded.time == approx(frame.days / 30.4375) and (derived.time == worded.time).all()
    with pytest.raises(InputError, match="'Tage', which can't be converted"):
        outcome_of(frame, months, dictionary={"days": {"unit": "Tage"}})


def test_a_known_event_beside_a_blank_endpoint_is_not_dropped_in_silence(frame):
    frame["other"] = np.where(frame.status == 1, np.nan, 0)
    endpoints = [{"column": "status"}, {"column": "other"}]
    with pytest.raises(InputError, match="'status' happened, and another endpoint is blank"):
        outcome_of(frame, {"endpoints": endpoints, "time": "days", "horizon": 365})


def test_an_external_stratum_with_no_baseline_is_refused(frame):
    frame["arm"] = frame.index % 2 + 1
    with pytest.raises(InputError, match="no baseline for 100 patients of new"):
        run_timed(
            frame,
            models={"m": {"method": "cox", "strata": "arm"}},
            external={"new": frame.assign(arm=frame.arm + 1)},
        )


def test_row_order_does_not_matter_with_an_id(frame):
    frame["patient"] = frame.index // 2
    one, other = (
        run_timed(f, id="patient", validation="cv").estimates for f in (frame, frame[::-1])
    )
    pd.testing.assert_frame_equal(one, other)
