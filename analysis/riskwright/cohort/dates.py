"""Dates as people write them. Day and month are never guessed."""

import re

import pandas as pd

from riskwright.cohort.texts import Texts
from riskwright.errors import InputError

DATE = re.compile(
    r"(\d{1,4}[-/. ]+(\d{1,2}|[a-z]{3,9})[-/., ]+\d{1,4}|\d\d?[a-z]{3}\d{2,4}"
    r"|[a-z]{3,9}\.? \d\d?(st|nd|rd|th)?,? \d{4}|\d\d?(st|nd|rd|th) [a-z]{3,9},? \d{4})([ t:,].*)?"
)
CLOCK = r"[ t:,]+(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))? ?([ap]m)? ?(?:z|utc|[+-]\d\d(?::?\d\d)?)?$"
ZONE = r" ?(Z|[+-]\d\d:?\d\d)$"
PLAIN = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%Y %b %d")
REMEDY = 'Give the column a `format` in the dictionary, such as "%d/%m/%Y".'


def read_dates(texts: Texts, form: str | None) -> pd.Series:
    """A time zone is dropped, so that a date stays the one on the local calendar."""
    given = pd.Series(texts.texts, dtype=object)
    keys = given.fillna("").str.casefold()
    best, other = _readings(keys)
    if form:
        local = given.str.replace(ZONE, "", regex=True) if "%z" in form else given
        try:
            stated = pd.to_datetime(local, format=form.replace("%z", "").strip(), errors="coerce")
        except ValueError as error:
            raise InputError(
                f"{texts.place(0)}: the dictionary's `format` is wrong: {error}"
            ) from error
        if "%y" in form:  # 55 is 1955, as a date in a study is not decades ahead
            stated = stated.mask(stated.dt.year > 2035, stated - pd.DateOffset(years=100))
        best = other = stated.fillna(best.where(keys.str.match(r"\d{4}-")))
    unread = given.notna() & best.isna()
    short = unread & keys.str.match(r"\d\d?(\W+\d\d?\W+|\W*[a-z]{3}\W*)\d\d(\D|$)") & (not form)
    texts.reject(keys[short], "has a year of two digits", REMEDY.replace("%Y", "%y"))
    serial = unread & keys.str.fullmatch(r"\d{5}(\.\d+)?")
    texts.reject(
        keys[serial],
        "is a spreadsheet's number for a date",
        "Format the column as dates there, and save it again.",
    )
    texts.reject(
        keys[unread & ~short & ~serial],
        "is not a date like the others",
        f"{REMEDY} Or list it under `missing`.",
    )
    if other.count() == best.count():
        texts.reject(
            keys[best.notna() & (other != best)], "could be day first or month first", REMEDY
        )
    return pd.Series(best.to_numpy()[texts.codes])


def _readings(keys: pd.Series) -> list[pd.Series]:
    """Day first and month first; the one that reads more comes first."""
    clock = keys.str.extract(CLOCK)
    hours, minutes, seconds = (clock[part].astype(float).fillna(0) for part in range(3))
    hours = hours.mask(clock[3].notna(), hours % 12 + 12 * (clock[3] == "pm"))
    time = pd.to_timedelta(3600 * hours + 60 * minutes + seconds, unit="s")
    days = keys.str.replace(CLOCK, "", regex=True)
    words = (
        days.str.replace(r"(?<=\d)(st|nd|rd|th)\b", "", regex=True)
        .str.replace(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", regex=True)
        .str.replace(r"\bsept\b", "sep", regex=True)
        .str.findall(r"\d+|[^\W\d]+")
        .str.join(" ")
    )

    def read(form: str, rows: pd.Series) -> pd.Series:
        return pd.to_datetime(words.where(rows), format=form, errors="coerce")

    found = pd.Series(pd.NaT, keys.index, "datetime64[ns]")
    for form in PLAIN:
        found = found.fillna(read(form, found.isna()))
    dotted = days.str.fullmatch(r"\d+\. ?\d+\. ?\d+")  # nobody writes these month first
    found = found.fillna(read("%d %m %Y", dotted))
    both = [
        found.fillna(read(form, found.isna() & ~dotted)) + time for form in ("%d %m %Y", "%m %d %Y")
    ]
    return sorted(both, key=lambda reading: -reading.count())
