"""Units of time, and times as they are written."""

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
    """The unit that a text names, if it is one of time."""
    stem = (text or "").strip().casefold().removesuffix("s")
    return stem + "s" if stem + "s" in DAYS_IN else _SHORT.get(stem)


def duration(time: float, unit: str | None) -> str:
    """Follows "at" or "by": 5 years, or time 5 where the study names no unit."""
    if unit is None:
        return f"time {time:,.6g}"
    return f"{time:,.6g} {unit.removesuffix('s') if time == 1 else unit}"
