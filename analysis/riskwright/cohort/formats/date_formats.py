"""What the display formats of SPSS, Stata and SAS say that a column's numbers count.

pyreadstat knows only the commonest of them, and drops the whole days of a duration.
"""

import re

import numpy as np
import pandas as pd

from riskwright.cohort.formats.time_texts import SECONDS_IN_DAY, date_texts, duration_texts
from riskwright.study import Variable

SPSS_DATE = re.compile(r"[AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR")
SPSS_DURATIONS = {"TIME": "hours", "DTIME": "days", "MTIME": "minutes"}
SAS_DAYS = re.compile(
    r"DATE|DAY|DOWNAME|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|JULDAY|JULIAN|MONNAME|MONTH"
    r"|MONYY|QTRR?|(WEEK|WORD)DAT[EX]|WEEKDAY|(YY)?WEEK[UVW]|YEAR|YYMON|YYQZ|([BE]|IS)8601DA"
    r"|NLDATE\w*|[A-Z]{3}DF(DD|DE|DN|DWN|MN|MY|WDX|WKX)|MINGUO|NENGO|PDJUL[GI]|H(EB)?DATE|JDATE\w+"
)
SAS_SECONDS = re.compile(
    r"DATETIME|DATEAMPM|MDYAMPM|DT(DATE|MONYY|WKDATX|WEEKV|YEAR|YYQC)|([BE]|IS)8601(D[NTXZ]|LX)"
    r"|NLDATM\w*|[A-Z]{3}DFDT"
)
SAS_DURATION = re.compile(r"TIME|HHMM|HOUR|MMSS")
SAS_CLOCK = re.compile(r"TOD|TIMEAMPM|([BE]|IS)8601(T[MXZ]|LZ)|NLTIME|NLTIMAP")
STATA = re.compile(r"%-?(?:t([cCdwmqh])|d)(.*)")
STATA_CLOCK = re.compile(r"(HH|Hh|hH|hh|MM|mm|SS|ss|\.s+|[ap]\.?m\.?|[AP]\.?M\.?|[:._])+")
MONTHS_IN = {"m": 1, "q": 3, "h": 6}
SAS_ORIGIN = STATA_ORIGIN = "1960-01-01"

Written = tuple[pd.Series, Variable]


def format_name(written: str) -> str:
    """A format of SAS or SPSS without its width, as DATE for date9."""
    return written.upper().rstrip(".0123456789")


def from_spss(numbers: pd.Series, form: str) -> Written | None:
    """The column as text, and what it is; or None if its format is a plain number's."""
    if SPSS_DATE.fullmatch(name := format_name(form)):
        return _dates(numbers, "1582-10-14")
    return _durations(numbers, SPSS_DURATIONS[name]) if name in SPSS_DURATIONS else None


def from_sas(numbers: pd.Series, form: str) -> Written | None:
    """Return a SAS column of dates or times as text, or None if it holds plain numbers."""
    if SAS_DAYS.fullmatch(name := format_name(form)):
        return _dates(np.floor(numbers) * SECONDS_IN_DAY, SAS_ORIGIN)
    if SAS_SECONDS.fullmatch(name):
        return _dates(numbers, SAS_ORIGIN)
    if SAS_DURATION.fullmatch(name):
        return _durations(numbers, "minutes" if name == "MMSS" else "hours")
    return _shown_as_time(numbers) if SAS_CLOCK.fullmatch(name) else None


def from_stata(numbers: pd.Series, form: str) -> Written | None:
    """Return a Stata column of dates or times as text, or None if it holds plain numbers.

    A week, month, quarter or half year becomes its first day.
    """
    if not (found := STATA.fullmatch(form)):
        return None
    step, details = found[1] or "d", found[2]
    if step in "cC":
        clock = STATA_CLOCK.fullmatch(details)
        return _shown_as_time(numbers / 1000) if clock else _dates(numbers / 1000, STATA_ORIGIN)
    days = whole = np.floor(numbers)
    if step == "w":  # every year has 52, and the last is longer
        days = _days_to_month(12 * (whole // 52)) + 7 * (whole % 52)
    elif step in MONTHS_IN:
        days = _days_to_month(whole * MONTHS_IN[step])
    return _dates(days * SECONDS_IN_DAY, STATA_ORIGIN)


def _days_to_month(months: pd.Series) -> pd.Series:
    count = months.fillna(0).clip(-1e6, 1e6).to_numpy().astype("timedelta64[M]")
    days = (np.datetime64(STATA_ORIGIN, "M") + count) - np.datetime64(STATA_ORIGIN)
    return pd.Series(days.astype(float), months.index).where(months.notna())


def _shown_as_time(seconds: pd.Series) -> Written:
    """Return durations, or else dates, since a time format is also used to hide a date's day."""
    if seconds.abs().max() > 366 * SECONDS_IN_DAY:
        return _dates(seconds, SAS_ORIGIN)
    return _durations(seconds, "hours")


def _dates(seconds: pd.Series, origin: str) -> Written:
    return date_texts(seconds, origin), Variable(type="date")


def _durations(seconds: pd.Series, unit: str) -> Written:
    return duration_texts(seconds, "seconds"), Variable(type="continuous", unit=unit)
