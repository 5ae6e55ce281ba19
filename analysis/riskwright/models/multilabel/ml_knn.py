"""ML-kNN (Zhang and Zhou 2007), averaged exactly over every way to break ties."""

import numpy as np

from riskwright.arrays import Flags, Floats, Integers
from riskwright.errors import FitError
from riskwright.kernels.algebra import distinct_rows
from riskwright.kernels.neighbours import surroundings
from riskwright.models.multilabel.estimators import LabelEstimator
from riskwright.models.scorers.labels import LabelsOfNeighbours, neighbour_chances


class MLkNN(LabelEstimator):
    """ML-kNN: each label's risk, given how many of a patient's nearest neighbours have it.

    Columns are scaled to their range. A training row is left out of its own neighbours. Where
    neighbours tie, the risk is the exact average over every way to break the tie.

    Parameters
    ----------
    neighbours : int, default 10
        How many neighbours are counted. `fit` needs more rows than this.
    smoothing : float, default 1
        What is added to each count, so that no probability is 0.

    References
    ----------
    Zhang ML, Zhou ZH (2007). ML-KNN: a lazy learning approach to multi-label learning. Pattern
    Recognition 40: 2038-2048.
    """

    def __init__(self, neighbours: int = 10, smoothing: float = 1.0) -> None:
        self.neighbours, self.smoothing = neighbours, smoothing

    def _fit(self, x: Floats, table: Flags, groups: Integers) -> None:
        k, s = self.neighbours, self.smoothing
        if len(x) <= k:
            raise FitError(f"it needs more than {k} training rows. Use fewer `neighbours`")
        self.lowest_ = x.min(axis=0)
        self.ranges_ = np.where(np.ptp(x, axis=0) > 0, np.ptp(x, axis=0), np.inf)
        distinct, places = distinct_rows(x)
        self.points_ = (distinct - self.lowest_) / self.ranges_
        # For each distinct row: its patients, and then those with each label.
        self.counts_ = np.column_stack(
            [np.bincount(places, own) for own in (np.ones(len(x)), *table.T)]
        )
        seen = np.zeros((2, table.shape[1], k + 1))
        for rows, inner, ring in surroundings(self.points_, self.counts_, self.points_, k + 1):
            own, in_ring = self.counts_[rows], inner[:, :1] == 0
            for label, patients in ((0, own[:, :1] - own[:, 1:]), (1, own[:, 1:])):
                itself = np.append(1, np.full(table.shape[1], label))
                chances = neighbour_chances(inner - itself * ~in_ring, ring - itself * in_ring, k)
                seen[label] += np.einsum("il,ilc->lc", patients, chances)
        prior = (s + table.sum(axis=0)) / (2 * s + len(x))
        likely = (s + seen) / (s * (k + 1) + seen.sum(axis=2, keepdims=True))
        joint = likely * np.array([1 - prior, prior])[..., None]
        self.posterior_ = joint[1] / joint.sum(axis=0)

    def _risks(self, x: Floats) -> Floats:
        fitted = self.lowest_, self.ranges_, self.points_, self.counts_, self.posterior_
        return LabelsOfNeighbours(*fitted)(x)
