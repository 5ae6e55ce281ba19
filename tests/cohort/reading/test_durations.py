import duckdb
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from columns import REFERENCE, cells, read, texts
from helpers import plan, simulate_timed
from riskwright import InputError


def test_each_source_gives_numbers_with_their_unit(tmp_path):
    frame = pd.DataFrame({"stay": pd.to_timedelta([49, 3], unit="h")})
    duckdb.from_df(frame).write_parquet(str(tmp_path / "a.parquet"))
    frame.to_csv(tmp_path / "a.csv")
    for source in (frame, tmp_path / "a.parquet", tmp_path / "a.csv", REFERENCE / "arrow.parquet"):
        assert (cells(source, "stay"), read(source, "stay")[1].unit) == ([49 / 24, 3 / 24], "days")
        assert cells(source, "stay", unit="hours") == [49, 3]


def test_rs_difftime_keeps_its_unit_or_is_converted():
    path = REFERENCE / "visits.RData"
    assert (cells(path, "stay"), read(path, "stay")[1].unit) == ([90, 2880], "minutes")
    assert cells(path, "stay", unit="days") == [0.0625, 2]


def test_clock_times_in_text():
    assert texts(["49:00:00", "0:30:00", "-1:30:00"]).tolist() == [49, 0.5, -1.5]
    with pytest.raises(InputError, match="'12' is not a duration like the others"):
        texts(["49:00:00", "0:30:00", "12"], type="continuous")
    with pytest.raises(InputError, match="these are durations"):
        texts(["49:00:00"], unit="mg")


@pytest.mark.parametrize(("unit", "horizon", "per_day"), [(None, 365, 1), ("hours", 8760, 24)])
def test_a_follow_up_that_is_a_duration(unit, horizon, per_day):
    frame = simulate_timed(200).assign(fu=lambda d: d.end - d.start)
    outcome = {"column": "status", "time": "fu", "horizon": horizon, "unit": unit}
    made = plan(frame, outcome=outcome, predictors=["x0"], models={"m": "cox"})
    assert_array_equal(made.cohort.outcome.time, frame.days * per_day)
    assert made.development.unit == (unit or "days")
