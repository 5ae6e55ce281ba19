"""ML-kNN (Zhang and Zhou 2007), averaged exactly over every way to break ties."""

from collections.abc import Iterator

import numpy as np
from scipy.special import gammaln

from riskwright.arrays import Flags, Floats, Integers
from riskwright.errors import FitError
from riskwright.kernels.algebra import chunks, distinct_rows
from riskwright.models.label_estimators import LabelEstimator

CELLS, TIED = 500_000, 1e-9


class MLkNN(LabelEstimator):
    """Terms are scaled to their range. A training row is left out of its own neighbours."""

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
        for rows, inner, ring in self._surroundings(self.points_, k + 1):
            own, in_ring = self.counts_[rows], inner[:, :1] == 0
            for label, patients in ((0, own[:, :1] - own[:, 1:]), (1, own[:, 1:])):
                itself = np.append(1, np.full(table.shape[1], label))
                chances = _chances(inner - itself * ~in_ring, ring - itself * in_ring, k)
                seen[label] += np.einsum("il,ilc->lc", patients, chances)
        prior = (s + table.sum(axis=0)) / (2 * s + len(x))
        likely = (s + seen) / (s * (k + 1) + seen.sum(axis=2, keepdims=True))
        joint = likely * np.array([1 - prior, prior])[..., None]
        self.posterior_ = joint[1] / joint.sum(axis=0)

    def _risks(self, x: Floats) -> Floats:
        parts = self._surroundings((x - self.lowest_) / self.ranges_, self.neighbours)
        return np.vstack(
            [
                (_chances(inner, ring, self.neighbours) * self.posterior_).sum(axis=2)
                for _, inner, ring in parts
            ]
        )

    def _surroundings(self, points: Floats, k: int) -> Iterator[tuple[slice, Floats, Floats]]:
        """The counts of the patients who are nearer than the kth, and of those tied with them."""
        # Squared distances, less the point's own squared length, in one product.
        others = np.vstack([-2 * self.points_.T, np.square(self.points_).sum(axis=1)])
        size, points = len(self.points_), np.column_stack([points, np.ones(len(points))])
        width = min(size, 16 * k)
        for rows in chunks(len(points), max(CELLS // size, 1)):
            distances = points[rows] @ others
            # The kth least of some groups' nearest is at least the kth distance, and quick to find.
            least = (
                distances[:, : size - size % width].reshape(len(distances), -1, width).min(axis=1)
            )
            bound = np.sort(least, axis=1)[:, min(k, width) - 1, None]
            owner, near = np.divmod(np.flatnonzero(distances <= bound + TIED), size)
            own = distances[owner, near]
            order = np.lexsort((own, owner))
            own, counts = own[order], self.counts_[near[order]]
            starts = np.searchsorted(owner, np.arange(len(bound)))
            running = np.cumsum(counts[:, 0])
            radius = own[np.searchsorted(running, running[starts] - counts[starts, 0] + k)][owner]
            inner, within = (
                np.add.reduceat(counts * (own < radius + side * TIED)[:, None], starts)
                for side in (-1, 1)
            )
            yield rows, inner, within - inner


def _chances(inner: Floats, ring: Floats, k: int) -> Floats:
    """By row and label, the chance of 0 to k neighbours with it. The ring is drawn from by lot."""

    def log_choose(n: Floats, r: Floats) -> Floats:
        valid = (r >= 0) & (r <= n)
        top, part = (np.where(valid, each, 0).astype(int) for each in (n, r))
        return np.where(valid, factorials[top] - factorials[part] - factorials[top - part], -np.inf)

    factorials = gammaln(np.arange(ring.max() + 2) + 1)
    size, having, drawn = ring[:, :1, None], ring[:, 1:, None], k - inner[:, :1, None]
    taken = np.arange(k + 1) - inner[:, 1:, None]
    return np.exp(
        log_choose(having, taken)
        + log_choose(size - having, drawn - taken)
        - log_choose(size, drawn)
    )
