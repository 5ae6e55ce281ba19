"""Durations such as 49:00:00 and "3 days", as numbers in one unit."""

import re
from collections import Counter

from riskwright.arrays import Floats
from riskwright.cohort.reading.texts import Texts
from riskwright.errors import InputError
from riskwright.results.times import DAYS_IN, time_unit

SECONDS_IN = {"seconds": 1.0, "minutes": 60.0} | {u: 86_400 * n for u, n in DAYS_IN.items()}
SHORT = dict.fromkeys(("s", "sec", "secs", "second"), "seconds")
SHORT |= dict.fromkeys(("min", "mins", "minute"), "minutes")
CLOCK = r"(?P<sign>[+-]?)(?P<hours>\d+):(?P<minutes>[0-5]\d):(?P<seconds>[0-5]\d(?:\.\d+)?)"
COUNT = r"(?P<count>-?\d+(?:\.\d+)?(?:e[+-]?\d+)?) (?P<unit>second|minute|hour|day|week)s?"
DURATION = re.compile(rf"(?=.)(?:{COUNT},? ?)?(?:{CLOCK})?")


def are_durations(texts: Texts) -> bool:
    """Return whether most of a column's distinct texts are durations."""
    return 2 * sum(bool(DURATION.fullmatch(key)) for key in texts.keys) > len(texts.keys)


def read_durations(texts: Texts, unit: str | None) -> tuple[Floats, str]:
    """The numbers, and their unit: the one that is asked for, or else the one that is written."""
    parts = {key: found for key in texts.keys if (found := DURATION.fullmatch(key))}
    written = Counter(f"{found['unit'] or 'hour'}s" for found in parts.values())
    unit = unit or max(written, key=SECONDS_IN.__getitem__)
    name = time_unit(unit) or SHORT.get(unit.casefold(), unit.casefold())
    if name not in SECONDS_IN:
        raise InputError(
            f"{texts.place(0)}: these are durations, and the dictionary gives them the unit "
            f"{unit!r}. Choose from {', '.join(SECONDS_IN)}."
        )

    def convert(key: str) -> float:
        found, own = parts[key], SECONDS_IN[name]
        clock = sum(float(found[p] or 0) * SECONDS_IN[p] for p in ("hours", "minutes", "seconds"))
        count, counted = float(found["count"] or 0), SECONDS_IN[f"{found['unit'] or 'hour'}s"]
        if counted == own and not clock:
            return count
        return (count * counted + (-clock if found["sign"] == "-" else clock)) / own

    texts = texts.reject(
        set(texts.keys) - parts.keys(),
        "is not a duration like the others, so its unit is unknown",
        "Write it like the others, or list it under `missing` in the dictionary.",
    )
    return texts.map(convert), unit
