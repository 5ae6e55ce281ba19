import numpy as np
import pandas as pd
import pytest

from helpers import plan, simulate_timed
from riskwright import InputError

KEYS = {"id": "id", "predictors": ["x0"], "models": {"m": "cox"}}
OUTCOME = {"column": "status", "horizon": 365}


@pytest.fixture(scope="module")
def intervals():
    """Each follow-up, cut at every 200th day."""
    whole = simulate_timed(150).query("days > 0").assign(id=lambda d: d.index)
    rows = whole.loc[whole.index.repeat(np.ceil(whole.days / 200))].reset_index(drop=True)
    a = 200 * rows.groupby("id").cumcount()
    b = np.minimum(a + 200, rows.days)
    return rows[["id", "x0"]].assign(
        status=rows.status * (b == rows.days),
        a=a,
        b=b,
        span=b - a,
        first=rows.start + pd.to_timedelta(a, "D"),
        last=rows.start + pd.to_timedelta(b, "D"),
    )


@pytest.mark.parametrize(
    ("columns", "clock", "derive"),
    [
        (["a", "b"], {"time": "b"}, {}),
        (["b"], {"time": "b"}, {}),
        (["a", "span"], {"time": "span"}, {}),
        (["first", "span"], {"time": "span"}, {}),
        (["first", "last"], {"start": "first", "end": "last"}, {}),
        (["a", "b"], {"time": "t", "horizon": 1}, {"t": "(b - a) / 365.25"}),
    ],
)
def test_start_and_stop_times_are_refused_by_name(intervals, columns, clock, derive):
    frame = intervals[["id", "x0", "status", *columns]].sample(frac=1, random_state=0)
    with pytest.raises(InputError, match="Start and stop times are not supported"):
        plan(frame, outcome=OUTCOME | clock, derive=derive, **KEYS)


def test_two_eyes_and_separate_admissions_are_whole_follow_ups():
    frame = simulate_timed(400).assign(id=lambda d: d.index // 2, eye=lambda d: d.index % 2)
    for clock in ({"time": "days"}, {"start": "start", "end": "end"}):
        assert len(plan(frame, outcome=OUTCOME | clock, **KEYS).cohort) == 400


def test_later_visits_cannot_share_the_first_ones_follow_up():
    first = simulate_timed(200).assign(id=lambda d: d.index, visit=0)
    frame, outcome = (
        pd.concat([first, first.assign(visit=180, x0=first.x1)]),
        OUTCOME | {"time": "days"},
    )
    with pytest.raises(InputError, match="'visit' shows that they are later visits"):
        plan(frame, outcome=outcome, **KEYS)
    rule = {"after_first": "id", "order": "visit", "reason": "Later"}
    assert len(plan(frame, outcome=outcome, exclude=[rule], **KEYS).cohort) == 200
