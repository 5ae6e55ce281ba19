"""Whether a predictor, or its being missing, tells the outcome too well to precede it."""

from collections.abc import Collection, Mapping, Sequence
from math import ceil

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from riskwright.arrays import Flags, Floats, Integers
from riskwright.cohort.cohort import holds_numbers
from riskwright.cohort.endpoints.follow_up_signs import ends_at_events, followed_to_end
from riskwright.outcomes import EventOutcome
from riskwright.results.findings.data import Leak

ALMOST_PERFECT, FEWEST, MOST_ROWS, MOST_LEVELS = 0.98, 10, 20_000, 30
CHANCE = np.log(1e-9)
UNIT_RATIOS = (1, 7, 12, 24, 365.25 / 12, 365.25)
SHOWN = 5  # of the strongest predictors


class Leakage:
    """The evidence that columns give away an outcome. They have the same rows as the outcome."""

    def __init__(self, outcome: EventOutcome, columns: Mapping[str, pd.Series]) -> None:
        self.evidence: dict[str, Leak] = {}  # by column
        self.aucs: dict[str, float] = {}  # of each column alone, in its better direction
        targets = {target.name: target.outcome for target in outcome.targets()}  # the last horizon
        self._samples = [
            (name if len(targets) > 1 else None, *sample)
            for name, each in targets.items()
            if (sample := _sample(each.events, each.known))
        ]
        self._some = _subsample(np.arange(len(outcome)))
        self._times, self._ever = None, None
        if (times := outcome.follow_up) is not None:
            self._times = times[self._some]
            self._ever = _sample(outcome.events, np.ones(len(outcome), dtype=bool))
        durations, flags = {}, {}
        for name, column in columns.items():
            values, is_number = _numbers(column), holds_numbers(column)
            timed = is_number and self._by_time(values[self._some], outcome)
            found = self._by_outcome(name, values, is_number)
            if leak := timed or found:
                self.evidence[name] = leak
            if timed:
                durations[name] = values[self._some]
            elif len(columns) < 1000 and 2 <= pd.Series(values[self._some]).nunique() <= 4:
                flags[name] = values[self._some]
        self.evidence = _other_outcomes(flags, durations, self._times) | self.evidence

    def strongest(self, among: Collection[str]) -> dict[str, float]:
        """The few of these columns that predict best alone, with their AUCs."""
        ranked = sorted((n for n in among if n in self.aucs), key=lambda name: -self.aucs[name])
        return {name: self.aucs[name] for name in ranked[:SHOWN]}

    def _by_outcome(self, name: str, values: Floats, is_number: bool) -> Leak | None:
        found = None
        for of, rows, events in self._samples:
            known = ~np.isnan(own := values[rows])
            found = found or _by_missing(~known, events, of)
            if min(cases := events[known].sum(), known.sum() - cases) < FEWEST:
                continue
            auc = _auc(own[known], events[known], is_number)
            self.aucs[name] = max(auc, self.aucs.get(name, 0))
            if auc >= ALMOST_PERFECT:
                found = found or Leak(sign="auc", label=of, auc=auc)
            found = found or _by_one_value(own[known], events[known], of)
        if self._ever and not found:  # a death in hospital may come after the horizon
            rows, events = self._ever
            known = ~np.isnan(own := values[rows])
            found = _by_one_value(own[known], events[known], None, in_the_end=True)
        return found

    def _by_time(self, values: Floats, outcome: EventOutcome) -> Leak | None:
        if self._times is None:
            followed = any(
                ends_at_events(values, t.outcome.events[self._some]) for t in outcome.targets()
            )
            return Leak(sign="like a time") if followed else None
        values, times = values[known := ~np.isnan(values)], self._times[known]
        if len(np.unique(values)) < 8 or not np.ptp(times):
            return None
        if _is_the_time(values, times):
            return Leak(sign="is the time")
        if values.max() == times.max() and all(
            followed_to_end(own) is not None for own in (values, times)
        ):
            return Leak(sign="same end")
        if _bounded(values, times):
            return Leak(sign="never longer")
        if _bounded(times, values, ratios=(1,)):
            return Leak(sign="never shorter")
        if _accumulates(values, times):
            return Leak(sign="accumulates")
        return None


def _sample(events: Flags, known: Flags) -> tuple[Integers, Flags] | None:
    cases, others = np.flatnonzero(events), np.flatnonzero(known & ~events)
    if min(len(cases), len(others)) < FEWEST:
        return None
    rows = np.concatenate([_subsample(cases), _subsample(others)])
    return rows, events[rows]


def _numbers(column: pd.Series) -> Floats:
    if holds_numbers(column):
        return np.asarray(column.to_numpy(float))
    codes = pd.factorize(column)[0]
    return np.where(codes < 0, np.nan, codes)


def _subsample(rows: Integers) -> Integers:
    return rows[:: ceil(len(rows) / MOST_ROWS)]


def _rank_correlation(a: Floats, b: Floats) -> float:
    return float(np.corrcoef(rankdata(a), rankdata(b))[0, 1]) if np.ptp(a) and np.ptp(b) else 0.0


def _is_the_time(values: Floats, times: Floats) -> bool:
    if len(np.unique(values)) < 20:
        return False
    return bool(np.mean(values == times) > 0.3 or abs(_rank_correlation(values, times)) > 0.95)


def _hardly_ever(seen: float, expected: float, share: float = 0.01) -> bool:
    return expected >= 12 and seen <= share * expected


def _bounded(values: Floats, limits: Floats, ratios: Sequence[float] = UNIT_RATIOS) -> bool:
    """Whether, in some unit, no value is above its own row's limit, as many would be by chance."""
    ordered = np.sort(limits)
    for ratio in {*ratios, *(1 / ratio for ratio in ratios)}:
        scaled = values / ratio * (1 if ratio == 1 else 0.98)  # a month may have been 30 days
        expected = np.searchsorted(ordered, scaled).sum() / len(limits)
        if _hardly_ever(int((scaled > limits).sum()), expected):
            return True
    return False


def _accumulates(values: Floats, times: Floats) -> bool:
    """Return whether the values grow with early follow-up, as a length of stay does.

    A baseline value is less correlated with the time among the earliest events than among all
    patients. A value that accumulates is more so.
    """
    early = times <= np.quantile(times, 0.25)
    own = _rank_correlation(values[early], times[early])
    beyond = own - max(_rank_correlation(values, times), 0)
    return bool(beyond > 0.25 and beyond * np.sqrt(early.sum()) > 4.5)


def _other_outcomes(
    flags: Mapping[str, Floats], durations: Mapping[str, Floats], times: Floats | None
) -> dict[str, Leak]:
    """Return the columns of few values that tell whether one of the durations was cut short."""
    found: dict[tuple[str, float], str] = {}
    limits = [*durations.values(), *([] if times is None else [times])]
    groups = {
        (name, value): values == value
        for name, values in (flags.items() if durations else ())
        for value in np.unique(values[~np.isnan(values)])
    }
    for other, own in list(durations.items())[:20]:
        longer = [limit for limit in limits if not (own > limit).any()]
        ends = (followed_to_end(own), *(own == limit for limit in longer))
        for whole in (each for each in ends if each is not None):
            for key, rows in groups.items():
                seen, expected = (whole & rows).sum(), whole.mean() * (size := rows.sum())
                if _hardly_ever(seen, expected, 0.05) or _hardly_ever(size - seen, size - expected):
                    found.setdefault(key, other)
    return {
        name: Leak(sign="cuts short", duration=other)
        for (name, value), other in reversed(found.items())
        # What ends a duration at 0 was known on the first day, as a history is.
        if not any(np.mean(own[groups[name, value]] <= 0) > 0.9 for own in durations.values())
    }


def _by_missing(missing: Flags, events: Flags, of: str | None) -> Leak | None:
    shares = missing[events].mean(), missing[~events].mean()
    low, high = sorted(shares)
    error = np.sqrt(missing.var() * (1 / events.sum() + 1 / (~events).sum()))
    if high - low < max(0.2, 6 * error) or high * (1 - low) < 10 * low * (1 - high):
        return None
    return Leak(sign="missing", label=of, percent_missing=(100 * shares[0], 100 * shares[1]))


def _by_level(values: Floats, events: Flags) -> tuple[Floats, Integers, bool]:
    """Return the numbers of events and of rows at each value, and whether the values are few."""
    _, codes, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return np.bincount(codes, events), sizes, len(sizes) <= min(MOST_LEVELS, len(values) / 10)


def _auc(values: Floats, events: Flags, ordered: bool) -> float:
    """Return a column's AUC in its better direction. A few values are ordered by their risks."""
    with_event, sizes, few = _by_level(values, events)
    if not few and not ordered:
        return 0.5
    order = np.argsort(with_event / sizes) if few else np.arange(len(sizes))
    yes, no = with_event[order], (sizes - with_event)[order]
    auc = yes @ (np.cumsum(no) - no / 2) / (yes.sum() * no.sum())
    return float(max(auc, 1 - auc))


def _by_one_value(
    values: Floats, events: Flags, of: str | None, in_the_end: bool = False
) -> Leak | None:
    with_event, sizes, few = _by_level(values, events)
    if not len(values) or not few or not 0 < (rate := events.mean()) < 1:
        return None

    def beyond_chance(count: Floats, share: float) -> bool:
        return bool(((count == sizes) & (sizes * np.log(share) < CHANCE)).any())

    if beyond_chance(with_event, rate):
        return Leak(sign="all events in the end" if in_the_end else "all events", label=of)
    if not in_the_end and beyond_chance(sizes - with_event, 1 - rate):
        return Leak(sign="no events", label=of)
    return None
