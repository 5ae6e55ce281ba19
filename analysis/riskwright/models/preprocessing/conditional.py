"""Filling a new patient's missing values from their other predictors, with no outcome."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from riskwright.arrays import Floats

RIDGE = 1e-3  # on the correlations


@dataclass(frozen=True, eq=False)
class Conditional:
    """Linear regression on the known columns, of numbers and of levels' indicators.

    It holds means and covariances only, so it can be published with the equation.
    """

    means: Floats
    covariance: Floats

    @classmethod
    def learn(cls, completed: Sequence[Floats]) -> Conditional:
        means = np.mean([x.mean(axis=0) for x in completed], axis=0)
        covariance = np.mean([(x - means).T @ (x - means) / len(x) for x in completed], axis=0)
        return cls(means, covariance)

    def fill(self, x: Floats) -> Floats:
        missing = np.isnan(x)
        if not len(rows := np.flatnonzero(missing.any(axis=1))):
            return x
        spreads = np.sqrt(np.diag(self.covariance))
        scale = np.where(spreads > 0, spreads, 1)
        precision = np.linalg.inv(
            self.covariance / np.outer(scale, scale) + RIDGE * np.eye(len(scale))
        )
        z, filled = np.nan_to_num((x[rows] - self.means) / scale), x.copy()
        patterns = np.unique(np.packbits(missing[rows], axis=1), axis=0, return_inverse=True)[1]
        for own in np.split(
            np.argsort(patterns, kind="stable"), np.cumsum(np.bincount(patterns))[:-1]
        ):
            lacking, known = (
                np.flatnonzero(missing[rows[own[0]]]),
                np.flatnonzero(~missing[rows[own[0]]]),
            )
            inverse = np.linalg.inv(precision[np.ix_(lacking, lacking)])
            slopes = -precision[np.ix_(known, lacking)] @ inverse
            # Not by BLAS, so that equal rows stay equal.
            found = (z[np.ix_(own, known)][:, :, None] * slopes).sum(axis=1)
            filled[np.ix_(rows[own], lacking)] = self.means[lacking] + spreads[lacking] * found
        return filled
