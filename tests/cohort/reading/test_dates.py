import os
import subprocess
import sys
from datetime import datetime, timedelta

import duckdb
import pandas as pd
import pytest

from columns import REFERENCE, cells, read, texts
from helpers import plan, simulate_timed
from riskwright import InputError

VISITS = REFERENCE / "visits.RData"


@pytest.mark.parametrize(
    "cell",
    ["9999-12-31", "31/12/9999", "31DEC9999", "0001-01-01", "1899-12-30", "2999-12-31 23:59:59"],
)
def test_a_placeholder_is_refused_until_the_dictionary_settles_it(cell):
    with pytest.raises(InputError, match="is not a real date"):
        texts(["2020-01-31", cell])
    assert texts(["2020-01-31", cell], recode={cell: "2021-06-30"})[1] == datetime(2021, 6, 30)


def test_a_birth_on_the_first_day_of_1900_is_real_among_its_like():
    assert texts(["1900-01-01", "1903-05-06"])[0] == datetime(1900, 1, 1)


@pytest.mark.parametrize(("name", "said"), [("open", "not a real date"), ("never", "'inf' is not")])
def test_rs_impossible_dates_are_refused(name, said):
    with pytest.raises(InputError, match=said):
        read(VISITS, name)


@pytest.mark.parametrize("cell", ["today", "now", "2020-01-31 25:00", "2020-02-30"])
def test_what_is_no_date_is_refused(cell):
    with pytest.raises(InputError, match="is not a date like the others"):
        texts(["2020-01-31", "2020-03-31", "2020-04-30", cell])


@pytest.mark.parametrize("entry", [{}, {"format": "%d/%m/%Y"}])
def test_dates_that_a_spreadsheet_half_converted_are_refused(entry):
    with pytest.raises(InputError, match="'2020-03-04' may have its day and month swapped"):
        texts(["25/04/2020", "2020-03-04", "2020-05-05"], **entry)
    assert texts(["25/04/2020", "2020-03-04", "2020-05-15"], **entry)[1] == datetime(2020, 3, 4)


def test_rs_local_times_need_their_zone():
    with pytest.raises(InputError, match="timezone: Europe/London"):
        read(VISITS, "start")
    start, end = (read(VISITS, name, timezone="Europe/London")[0] for name in ("start", "end"))
    assert (end - start).tolist() == [timedelta(183), timedelta(182)]


def test_local_midnights_that_were_written_in_utc_need_their_zone():
    days = pd.date_range("2020-01-01", periods=12, freq="MS")
    written = days.tz_localize("Europe/London").tz_convert("UTC").strftime("%Y-%m-%dT%H:%M:%SZ")
    with pytest.raises(InputError, match="time zone"):
        texts(written)
    assert texts(written, timezone="Europe/London").tolist() == list(days)


def test_parquets_own_zone_is_used_and_never_the_machines(tmp_path):
    assert cells(REFERENCE / "arrow.parquet", "start") == [
        datetime(2020, 6, 1),
        datetime(2020, 1, 15),
    ]
    duckdb.sql("select timestamptz '2020-05-31 23:00:00+00' as x").write_parquet(
        path := str(tmp_path / "a.parquet")
    )
    with pytest.raises(InputError, match="time zone"):
        read(tmp_path / "a.parquet")
    code = (
        "from riskwright.cohort.reading.database import connect;"
        f"print(connect().read_parquet({path!r}).project('x::varchar').fetchall())"
    )
    said = subprocess.check_output(
        [sys.executable, "-c", code], env=os.environ | {"TZ": "Asia/Tokyo"}
    )
    assert b"2020-05-31 23:00:00+00" in said


def test_an_unknown_zone_is_refused():
    with pytest.raises(ValueError, match="Did you mean 'Europe/London'"):
        texts(["2020-01-31"], timezone="Europe/Londn")


@pytest.mark.parametrize(
    "keys",
    [
        {"derive": {"z": "year(serial)"}},
        {"derive": {"z": "serial - start"}},
        {"derive": {"z": "serial > '2019-01-01'"}},
        {
            "derive": {"z": "x0"},
            "outcome": {"column": "status", "start": "serial", "end": "end", "horizon": 9},
        },
    ],
)
def test_a_spreadsheets_serial_numbers_are_named_as_the_cause(keys):
    frame = simulate_timed(60).assign(serial=lambda d: (d.start - datetime(1899, 12, 30)).dt.days)
    with pytest.raises(InputError, match="spreadsheet's serial numbers"):
        plan(frame, **{"outcome": "status", "predictors": ["z"]} | keys)


@pytest.mark.parametrize("cell", ["2199-12-31", "2200-01-01", "1970-01-01", "2109-05-17"])
def test_a_date_far_from_all_the_others_is_refused(cell):
    with pytest.raises(InputError, match=f"'{cell}' is not a real date, or lies far"):
        texts([*pd.date_range("2019-12-01", periods=40).astype(str), cell])


def test_midnights_in_a_zone_with_no_summer_time_need_it_too():
    written = [f"2020-01-{day}T15:00:00Z" for day in range(10, 20)]
    with pytest.raises(InputError, match="time zone"):
        texts(written)
    assert texts(written, timezone="Asia/Tokyo")[0] == datetime(2020, 1, 11)
