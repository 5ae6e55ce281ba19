"""The counts are worked by hand from each package's origin: 1960, or 14 October 1582."""

from datetime import datetime

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from columns import cells, read
from riskwright import InputError

DAY, APRIL, MOMENT = datetime(2020, 4, 15), datetime(2020, 4, 1), datetime(2020, 4, 15, 6, 30)
DAYS = 60 * 365 + 15 + 31 + 29 + 31 + 14  # since 1960, with 15 leap days before 2020
SECONDS, SPSS = DAYS * 86_400 + 23_400, (DAY - datetime(1582, 10, 14)).total_seconds()
WRITERS = {"sav": pyreadstat.write_sav, "dta": pyreadstat.write_dta, "xpt": pyreadstat.write_xport}


def saved(folder, suffix, form, values, **more):
    frame, path = pd.DataFrame({"x": values, "other": 1.0}), folder / f"a.{suffix}"
    WRITERS[suffix](frame, str(path), variable_format={"x": form}, **more)
    return path


@pytest.mark.parametrize(
    ("suffix", "forms", "count", "expected"),
    [
        ("dta", "%td %tdDD/NN/CCYY %-tdMonth_dd,_CCYY %d %dM_d,_CY", DAYS, DAY),
        ("dta", "%tc %tcDD/NN/CCYY_HH:MM %tC %tcHH:MM", SECONDS * 1000, MOMENT),
        ("dta", "%tm %tmCCYY-NN", 60 * 12 + 3, APRIL),
        ("dta", "%tq", 60 * 4 + 1, APRIL),
        ("dta", "%th", 60 * 2 + 1, datetime(2020, 7, 1)),
        ("dta", "%tw", 60 * 52 + 15, DAY),
        (
            "xpt",
            "DATE9. DDMMYYS10. MONYY7. WORDDATE. YYQ6. E8601DA10. EURDFDD10. NLDATE.",
            DAYS,
            DAY,
        ),
        ("xpt", "DATETIME20. DTDATE9. E8601DT19. NLDATM. TOD8.", SECONDS, MOMENT),
        ("sav", "DATE11 EDATE10 ADATE10 SDATE10 JDATE7 MOYR8 QYR8 WKYR10", SPSS, DAY),
        ("sav", "DATETIME20", SPSS + 23_400, MOMENT),
    ],
)
def test_every_date_format_is_a_date(tmp_path, suffix, forms, count, expected):
    for form in forms.split():
        assert cells(saved(tmp_path, suffix, form, [float(count), np.nan])) == [expected, None], (
            form
        )


@pytest.mark.parametrize(
    ("suffix", "form", "count", "expected", "unit"),
    [
        ("sav", "TIME8", 176_400, 49, "hours"),
        ("sav", "DTIME11", 216_000, 2.5, "days"),
        ("xpt", "TIME8.", 176_400, 49, "hours"),
        ("xpt", "HHMM5.", 5400, 1.5, "hours"),
        ("xpt", "MMSS5.", 90, 1.5, "minutes"),
        ("dta", "%tcHH:MM:SS", 176_400_000, 49, "hours"),
    ],
)
def test_a_duration_is_a_number_with_its_unit(tmp_path, suffix, form, count, expected, unit):
    path = saved(tmp_path, suffix, form, [float(count), np.nan])
    assert (cells(path), read(path)[1].unit) == ([expected, None], unit)
    assert cells(path, unit="min")[0] == count / (60_000 if suffix == "dta" else 60)


def test_a_code_for_a_missing_date_blanks_its_own_cell_only(tmp_path):
    lettered = saved(tmp_path, "dta", "%td", [float(DAYS), "a"], missing_user_values={"x": ["a"]})
    declared = saved(tmp_path, "sav", "DATE11", [SPSS, -9.0], missing_ranges={"x": [-9]})
    assert cells(lettered) == cells(declared) == [DAY, None]


def test_the_last_day_of_the_calendar_is_never_silently_missing(tmp_path):
    path = saved(tmp_path, "dta", "%td", [float(DAYS), 2_936_549.0])
    with pytest.raises(InputError, match="'9999-12-31' is not a real date"):
        read(path)
    assert cells(path, missing="9999-12-31") == [DAY, None]
