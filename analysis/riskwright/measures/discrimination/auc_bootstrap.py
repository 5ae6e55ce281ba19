"""The AUC's percentile bootstrap interval, for a journal that asks for one."""

import numpy as np

from riskwright.measures.base import Scored
from riskwright.measures.discrimination.auc import auc, ranking
from riskwright.measures.intervals import Interval

CELLS = 1_000_000  # replicates times events, at a time


def bootstrap_auc(scored: Scored, replicates: int, seed: int) -> Interval:
    """Events and non-events are drawn apart, as pROC draws them.

    Non-events that lie between the same two events are alike, so only their number is drawn.
    """
    value, ranks, rng = auc(scored).value, ranking(scored), np.random.default_rng(seed)
    with_event = ranks.events > 0
    runs = np.cumsum(with_event | np.append(False, with_event[:-1]))
    sizes, events = np.bincount(runs, ranks.non_events), np.repeat(runs, ranks.events.astype(int))
    others, found = int(sizes.sum()), list[float]()
    while left := min(replicates - len(found), max(CELLS // len(events), 1)):
        drawn = rng.multinomial(others, sizes / others, left)
        outranked = np.cumsum(drawn, axis=1) - drawn / 2
        places = events[rng.integers(len(events), size=(left, len(events)))]
        found += list(np.take_along_axis(outranked, places, axis=1).mean(axis=1) / others)
    lower, upper = np.quantile(found, [0.025, 0.975])
    method = f"percentiles of {replicates:,} stratified bootstrap replicates"
    return Interval(value, float(np.std(found, ddof=1)), lower, upper, method=method)
