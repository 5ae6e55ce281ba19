import numpy as np
import pandas as pd
import pytest

import riskwright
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


@pytest.mark.parametrize("visits", [(0, 180), (1, 2), ("01/02/2020", "01/08/2020")])
def test_later_visits_cannot_share_the_first_ones_follow_up(visits):
    first = simulate_timed(200).assign(id=lambda d: d.index, visit=visits[0])
    frame = pd.concat([first, first.assign(visit=visits[1], x0=first.x1)])
    keys = KEYS | {"outcome": OUTCOME | {"time": "days"}}
    with pytest.raises(InputError, match="later visits, as 'visit' differs"):
        plan(frame, **keys)
    assert len(plan(frame, dictionary={"visit": {"type": "categorical"}}, **keys).cohort) == 400


def test_visits_show_in_the_number_of_rows_alone():
    whole = simulate_timed(200).assign(id=lambda d: d.index)
    frame = whole.loc[whole.index.repeat(1 + whole.days // 200)]
    with pytest.raises(InputError, match="followed for longer have more rows"):
        plan(frame, outcome=OUTCOME | {"time": "days"}, **KEYS)


def test_a_draft_sees_start_and_stop_times(intervals, tmp_path):
    draft = riskwright.init(intervals[["id", "x0", "status", "a", "b"]], "status", out=tmp_path)
    assert "Start and stop times are not supported" in str(draft)
