"""Dates as people write them. Day and month are never guessed."""

import re

import numpy as np
import pandas as pd

from riskwright.cohort.expressions.values import MOMENT
from riskwright.cohort.reading.texts import Texts
from riskwright.errors import InputError
from riskwright.study import Variable

DATE = re.compile(
    r"(\d{1,4}[-/. ]+(\d{1,2}|[a-z]{3,9})[-/., ]+\d{1,4}|\d\d?[a-z]{3}\d{2,4}"
    r"|[a-z]{3,9}\.? \d\d?(st|nd|rd|th)?,? \d{4}|\d\d?(st|nd|rd|th) [a-z]{3,9},? \d{4})([ t:,].*)?"
)
CLOCK = (
    r"[ t:,]+([01]?\d|2[0-4]):([0-5]\d)(?::([0-6]\d(?:\.\d+)?))? ?([ap]m)? ?"
    r"(z|utc|[+-]\d\d(?::?\d\d)?)?$"
)
ZONE = r" ?(Z|[+-]\d\d:?\d\d)$"
PLAIN = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%Y %b %d")
REMEDY = 'Give the column a `format` in the dictionary, such as "%d/%m/%Y".'
EARLIEST, LATEST = 1760, 2250  # wide, as anonymised records are shifted by centuries


def read_dates(texts: Texts, variable: Variable, in_utc: bool = False) -> pd.Series:
    """Each row's date and time on the local clock.

    A time with an offset is moved to the variable's `timezone`, and without one stays as written.
    `in_utc` says that the file itself moved the local times to UTC.
    """
    given = pd.Series(texts.texts, dtype=object)
    keys = given.fillna("").str.casefold().astype(object)
    clock = keys.str.extract(CLOCK)
    best, other = _readings(keys, clock)
    year_first = keys.str.match(r"\d{4}-")
    _refuse_swapped(texts, keys, best, year_first)
    if form := variable.format:
        best = other = _as_stated(texts, given, form).fillna(best.where(year_first))
    placeholder = _placeholders(keys, best)
    texts.reject(
        keys[placeholder],
        "is not a real date, or lies far from all the others. Databases use such dates for “none” "
        "or “still open”",
        "In the dictionary, list it under `missing`, or `recode` it to the date that it stands "
        "for.",
    )
    best, other = best.mask(placeholder), other.mask(placeholder)
    _refuse_unread(texts, keys, given.notna() & best.isna() & ~placeholder, bool(form))
    if other.count() == best.count():
        texts.reject(
            keys[best.notna() & (other != best)], "could be day first or month first", REMEDY
        )
    local = _on_local_clock(texts, best, clock[4], variable.timezone, in_utc)
    return pd.Series(local.to_numpy(MOMENT)[texts.codes])


def _parse(texts: pd.Series, form: str) -> pd.Series:
    """pandas would take "now" and "today" for dates, whatever the format."""
    texts = texts.where(texts.str.contains(r"\d", na=False))
    dates = pd.to_datetime(texts, format=form, errors="coerce")
    return dates.where(dates.dt.year.between(EARLIEST, LATEST)).astype(MOMENT)


def _as_stated(texts: Texts, given: pd.Series, form: str) -> pd.Series:
    if not re.search("%[YyGcx]|ISO8601", form):
        raise InputError(f"{texts.place(0)}: the dictionary's `format` has no year. {REMEDY}")
    local = given.fillna("").str.replace(ZONE, "", regex=True) if "%z" in form else given.fillna("")
    try:
        stated = _parse(local, form.replace("%z", "").replace("%Z", "UTC").strip())
    except (ValueError, re.PatternError) as error:
        raise InputError(
            f"{texts.place(0)}: the dictionary's `format` is wrong: {error}. {REMEDY}"
        ) from None
    if "%y" in form:  # 55 is 1955, as a date in a study is not decades ahead
        return stated.mask(stated.dt.year > 2035, stated - pd.DateOffset(years=100))
    return stated


def _readings(keys: pd.Series, clock: pd.DataFrame) -> list[pd.Series]:
    """Return the dates read day first and month first. The more complete reading is first."""
    hours, minutes, seconds = (clock[part].astype(float).fillna(0) for part in range(3))
    hours = hours.mask(clock[3].notna(), hours % 12 + 12 * (clock[3] == "pm"))
    time = (1e6 * (3600 * hours + 60 * minutes + seconds)).round().to_numpy().astype("m8[us]")
    days = keys.str.replace(CLOCK, "", regex=True)
    words = (
        days.str.replace(r"(?<=\d)(st|nd|rd|th)\b", "", regex=True)
        .str.replace(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", regex=True)
        .str.replace(r"\bsept\b", "sep", regex=True)
        .str.findall(r"\d+|[^\W\d]+")
        .str.join(" ")
    )

    def read(found: pd.Series, form: str, among: pd.Series | bool = True) -> pd.Series:
        rows = found.isna() & among & (words != "")
        return found.fillna(_parse(words[rows], form)) if rows.any() else found

    found = pd.Series(pd.NaT, keys.index, MOMENT)
    for form in PLAIN:
        found = read(found, form)
    dotted = days.str.fullmatch(r"\d+\. ?\d+\. ?\d+")  # nobody writes these month first
    found = read(found, "%d %m %Y", dotted)
    both = [read(found, form, ~dotted) + time for form in ("%d %m %Y", "%m %d %Y")]
    return sorted(both, key=lambda reading: -reading.count())


def _refuse_swapped(texts: Texts, keys: pd.Series, dates: pd.Series, year_first: pd.Series) -> None:
    """Refuse dates whose day and month a spreadsheet may have swapped.

    A spreadsheet that expects the other order converts 03/04/2020, but not 25/04/2020.
    """
    left = keys.str.extract(r"^(\d\d?)[-/](\d\d?)[-/]\d{2,4}\b").dropna().astype(int).max(axis=1)
    converted = dates[year_first].dropna()
    if not (left > 12).any() or (converted.dt.day > 12).mean() > 0.05:
        return
    if (left > 12).all() or len(converted) >= 10:
        texts.reject(
            keys[
                converted.index[(converted.dt.day != converted.dt.month) & (converted.dt.day <= 12)]
            ],
            "may have its day and month swapped. In this column, only days up to 12 are stored as "
            f"dates, and the others are text, such as {keys[left.idxmax()]!r}. A spreadsheet does "
            "that when it expects day and month in the other order",
            "Export the original file again, or import it with this column as text.",
        )


def _placeholders(keys: pd.Series, dates: pd.Series) -> pd.Series:
    """Return which dates are placeholders: in impossible years, or far from all the others."""
    years = keys.str.replace(CLOCK, "", regex=True).str.extract(r"(?<!\d)(\d{4})(?:\D|1231$|$)")[0]
    written = keys.str.fullmatch(DATE) | keys.str.fullmatch(r"\d{4}1231")
    far = written & years.notna() & ~years.astype(float).between(EARLIEST, LATEST) & dates.isna()
    years, day = dates.dt.year, 100 * dates.dt.month + dates.dt.day
    new_year = day.isin([101, 1230, 1231])
    others = np.sort(years[~new_year].dropna())
    # The years that must part it from any other: few for a calendar's end, many for a slip.
    limit = pd.Series(np.where(new_year, 20, 60) if len(others) >= 20 else np.inf, dates.index)
    limit[new_year & ~years.between(1901, 2098)] = 5
    near = np.searchsorted(others, years + limit, "right") - np.searchsorted(others, years - limit)
    far |= years.notna() & np.isfinite(limit) & (near <= ~new_year)
    return far


def _refuse_unread(texts: Texts, keys: pd.Series, unread: pd.Series, has_format: bool) -> None:
    if not unread.any():
        return
    short = (
        unread & keys.str.match(r"\d\d?(\W+\d\d?\W+|\W*[a-z]{3}\W*)\d\d(\D|$)") & (not has_format)
    )
    texts.reject(keys[short], "has a year of two digits", REMEDY.replace("%Y", "%y"))
    serial = unread & keys.str.fullmatch(r"\d{5}([.,]\d+)?")
    texts.reject(
        keys[serial],
        "is a spreadsheet's serial number for a date",
        "Format the column as dates in the spreadsheet, and save it again.",
    )
    texts.reject(
        keys[unread & ~short & ~serial],
        "is not a date like the others",
        f"{REMEDY} Or list it under `missing`.",
    )


def _on_local_clock(
    texts: Texts, written: pd.Series, offsets: pd.Series, zone: str | None, in_utc: bool
) -> pd.Series:
    if not len(offsets := offsets[written.notna()].dropna()):
        return written
    parts = offsets.str.extract(r"([+-])(\d\d):?(\d\d)?")
    minutes = 60 * parts[1].astype(float).fillna(0) + parts[2].astype(float).fillna(0)
    ahead = minutes.mask(parts[0] == "-", -minutes).to_numpy().astype("m8[m]")
    utc, name = written[offsets.index] - ahead, texts.place.column
    remedy = f"Give it in the dictionary, as in `{name}: {{timezone: Europe/London}}`."
    if zone:
        try:
            local = utc.dt.tz_localize("UTC").dt.tz_convert(zone).dt.tz_localize(None)
        except KeyError, ValueError:
            raise InputError(
                f"{texts.place(0)}: the time zone {zone!r} is unknown. {remedy}"
            ) from None
        return written.mask(written.index.isin(local.index), local)
    # Local midnights, written in UTC, fall at one hour, or at one in winter and another in summer.
    hours = ((utc - utc.dt.normalize()) / np.timedelta64(1, "h")).unique()
    midnights = len(hours) <= 2 and np.ptp(hours) in (0, 1, 23) and len(utc) > 5
    midnights = midnights and not (4 * hours % 1).any() and list(hours) != [12]
    if hours.any() and (in_utc or (midnights and not minutes.any())):
        first = texts.texts[utc.index[0]]
        raise InputError(
            f"{texts.place.table.name}, column {name!r}: times such as {first!r} are in UTC, and "
            "the file does not say in which time zone they were recorded. The day depends on it. "
            f"{remedy}"
        )
    return written
