"""Many patients' risks, gathered into narrow bins, for the bootstrap's estimate of optimism."""

import numpy as np

from riskwright.arrays import Integers
from riskwright.kernels.links import logit
from riskwright.measures.base import Scored
from riskwright.outcomes import Binary, Tally

MANY_ROWS = 10_000
BINS = 128  # to a unit of log odds, or to their standard deviation if that is less


def tallied(whole: Scored, counts: Integers) -> tuple[Scored, Scored] | None:
    """The sample with each row so many times, and the whole, in the same bins. None if too few."""
    if type(whole.outcome) is not Binary or whole.cuts is not None or len(whole) < MANY_ROWS:
        return None
    linear = logit(whole.values)
    lowest = linear.min()
    if not (lowest > -30 and linear.max() < 30 and (spread := min(float(linear.std()), 1)) > 1e-6):
        return None
    bins = ((linear - lowest) * (BINS / spread)).astype(int)
    if np.bincount(bins).max() > len(bins) / 100:  # common ties, which no neighbour may join
        bins = np.unique(whole.values, return_inverse=True)[1]
    risks = np.bincount(bins, whole.values) / np.bincount(bins).clip(1)
    cells = 2 * bins + whole.events

    def sample(weights: Integers | None) -> Scored:
        filled = np.flatnonzero(sizes := np.bincount(cells, weights))
        return Scored(Tally.of(filled % 2 == 1, sizes[filled].astype(float)), risks[filled // 2])

    return sample(counts), sample(None)
