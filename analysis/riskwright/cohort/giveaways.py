"""Whether a predictor, or its being missing, tells the outcome too well to precede it."""

from math import ceil

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from riskwright.arrays import Flags, Floats, Integers
from riskwright.cohort.cohort import holds_numbers
from riskwright.outcomes import Outcome, TimeToEvent

ALMOST_PERFECT, FEWEST, MOST_ROWS, MOST_LEVELS = 0.98, 10, 20_000, 30
CHANCE = np.log(1e-9)


class Giveaways:
    def __init__(self, outcome: Outcome) -> None:
        targets = {target.name: target.outcome for target in outcome.targets()}  # the last horizon
        self._samples = []
        for name, each in targets.items():
            events, others = np.flatnonzero(each.events), np.flatnonzero(each.known & ~each.events)
            if min(len(events), len(others)) >= FEWEST:
                rows = np.concatenate([_thinned(events), _thinned(others)])
                self._samples.append((name if len(targets) > 1 else "", rows, each.events[rows]))
        self._times = outcome.time if isinstance(outcome, TimeToEvent) else None

    def of(self, column: pd.Series) -> str | None:
        """The evidence, as a phrase that follows the predictor's name."""
        is_number = holds_numbers(column)
        values = column.to_numpy(float) if is_number else pd.factorize(column)[0].astype(float)
        values = values if is_number else np.where(values < 0, np.nan, values)
        if is_number and self._times is not None and _is_the_time(values, self._times):
            return "follows the time to the event almost exactly"
        for label, rows, events in self._samples:
            own, of = values[rows], f" of {label}" if label else ""
            known = ~np.isnan(own)
            found = _by_gaps(~known, events) or _by_values(own[known], events[known], is_number)
            if found:
                return found.replace("{of}", of)
        return None


def _thinned(rows: Integers) -> Integers:
    return rows[:: ceil(len(rows) / MOST_ROWS)]


def _is_the_time(values: Floats, times: Floats) -> bool:
    rows = _thinned(np.arange(len(values)))
    rows = rows[~np.isnan(values[rows])]
    values, times = values[rows], times[rows]
    if len(np.unique(values)) < 20 or not np.ptp(times):
        return False
    same = np.mean(values == times) > 0.3
    return bool(same or abs(np.corrcoef(rankdata(values), rankdata(times))[0, 1]) > 0.95)


def _by_gaps(gaps: Flags, events: Flags) -> str | None:
    shares = gaps[events].mean(), gaps[~events].mean()
    low, high = sorted(shares)
    error = np.sqrt(gaps.var() * (1 / events.sum() + 1 / (~events).sum()))
    if high - low < max(0.2, 6 * error) or high * (1 - low) < 10 * low * (1 - high):
        return None
    return (
        f"is missing in {shares[0]:.0%} of the patients with the event{{of}}, and in "
        f"{shares[1]:.0%} of the others"
    )


def _by_values(values: Floats, events: Flags, ordered: bool) -> str | None:
    if min(cases := events.sum(), len(events) - cases) < FEWEST:
        return None
    _, codes, sizes = np.unique(values, return_inverse=True, return_counts=True)
    with_event = np.bincount(codes, events)
    few = len(sizes) <= min(MOST_LEVELS, len(values) / 10)
    orders: list[Integers] = [np.arange(len(sizes))] if ordered else []
    if few:
        orders.append(np.argsort(with_event / sizes))
    for order in orders:
        yes, no = with_event[order], (sizes - with_event)[order]
        auc = yes @ (np.cumsum(no) - no / 2) / (yes.sum() * no.sum())
        if max(auc, 1 - auc) >= ALMOST_PERFECT:
            return f"alone predicts the outcome{{of}} with an AUC of {max(auc, 1 - auc):.2f}"
    if few:
        for count, rate, who in (
            (with_event, events.mean(), "every"),
            (sizes - with_event, 1 - events.mean(), "no"),
        ):
            if ((count == sizes) & (sizes * np.log(rate) < CHANCE)).any():
                return f"has a value at which {who} patient has the event{{of}}, far beyond chance"
    return None
