"""Units of time, and times as they are written."""

import re

DAYS_IN = {"hours": 1 / 24, "days": 1.0, "weeks": 7.0, "months": 365.25 / 12, "years": 365.25}
_SHORT = {
    "h": "hours",
    "hr": "hours",
    "d": "days",
    "wk": "weeks",
    "mo": "months",
    "y": "years",
    "yr": "years",
}


def time_unit(text: str | None) -> str | None:
    """The unit of time that a text names, as in "days since surgery", if it names just one."""
    stems = (word.removesuffix("s") for word in re.findall(r"[a-z]+", (text or "").casefold()))
    named = {stem + "s" if stem + "s" in DAYS_IN else _SHORT.get(stem) for stem in stems} - {None}
    return named.pop() if len(named) == 1 and "/" not in (text or "") else None


def duration(time: float, unit: str | None) -> str:
    """Follows "at" or "by": 5 years, or time 5 where the study names no unit."""
    if unit is None:
        return f"time {time:,.6g}"
    return f"{time:,.6g} {unit.removesuffix('s') if time == 1 else unit}"
