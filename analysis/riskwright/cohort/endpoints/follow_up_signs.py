"""Signs that a yes-or-no outcome was censored: a column that looks like follow-up."""

import re

import numpy as np

from riskwright.arrays import Flags, Floats
from riskwright.results.times import time_unit
from riskwright.study import Variable

TIMED = re.compile(
    r"^time|time(_[a-z]+s)?$|follow|lenfol|surv|(^|[\W_])(fup?|tte)($|[\W_])|"
    r"^(aval|days|weeks|months|years)$|^(days|months)_to",
    re.I,
)
# Enough for a warning, but not to leave a column out: it may be `school_years`.
IN_UNITS = re.compile(r"(^|[\W_])(time|days|weeks|months|years)($|[\W_])", re.I)
NOT_FOLLOW_UP = re.compile(
    r"(pro|pt|clot|door|balloon|bypass|clamp|op\w*|life)_?time|times|time_(b|from|since)|prob|pred|risk|"
    r"score|pct|%",
    re.I,
)


def named_as_time(name: str, entry: Variable, values: Floats) -> bool:
    """Whether its name or label is that of a follow-up, and its values could be one.

    A predicted chance of survival has such a name too, and lies between 0 and 1.
    """
    by_name = TIMED.search(name) or re.search("follow|survival|time to", entry.label or "", re.I)
    if not by_name or NOT_FOLLOW_UP.search(name):
        return False
    return bool(time_unit(entry.unit) or IN_UNITS.search(name) or (values > 1).any())


def followed_to_end(times: Floats) -> Flags | None:
    """Return which patients have the longest time, or None unless many share it."""
    known = times[~np.isnan(times)]
    if len(np.unique(known)) < 50 or known.min() < 0 or np.mean(known == known.max()) < 0.05:
        return None
    return np.asarray(times == known.max())


def ends_at_events(times: Floats, events: Flags) -> bool:
    """Whether the values alone show a follow-up, in which events come from the very start.

    Either many patients without the event reach one longest time, and hardly any with it do. Or the
    times of those without it are much longer, and stop short as a study does, where a laboratory
    value would have a long tail.
    """
    own, others = (each[~np.isnan(each)] for each in (times[events], times[~events]))
    if min(len(own), len(others)) < 10 or np.nanmin(times) < 0:
        return False
    early, longest = np.quantile(own, 0.05), np.nanmax(times)
    if (whole := followed_to_end(times)) is not None:
        expected = whole[~events].mean() * len(own)
        return bool(
            early < 0.15 * longest and expected >= 8 and whole[events].sum() <= 0.02 * expected
        )
    is_chance = longest <= 1 or 90 < longest <= 100
    typical = np.median(others)
    shape = early < 0.12 * typical and np.median(own) < 0.6 * typical and longest < 3.5 * typical
    return bool(shape and not is_chance and len(np.unique(others)) >= 50)


def share_followed_to_end(times: Floats, events: Flags) -> float:
    """Return the share of patients without the event who have the longest time.

    It is lower in a column that is the time of another outcome.
    """
    return float(np.mean(times[~events] == np.nanmax(times)))


def median_time_ratio(times: Floats, events: Flags) -> float:
    """Return the median time of patients with the event over that of the others, or NaN."""
    with_event, without = (own[own >= 0] for own in (times[events], times[~events]))
    if not len(with_event) or len(without) < np.count_nonzero(~events) / 2:
        return np.nan
    return float(np.median(with_event) / typical) if (typical := np.median(without)) else np.nan
