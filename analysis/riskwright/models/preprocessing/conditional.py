"""What a new patient's missing values might be, given their other predictors and no outcome."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from riskwright.arrays import Floats, Integers

RIDGE = 1e-3  # on the correlations
# The draws are a lattice (Korobov 1959), and not random. Stored models depend on these two numbers.
DRAWS, GENERATOR = 31, 12
QUANTILES = 21
MOST_CELLS = 4_000_000  # in the arrays of one part of the rows


@dataclass(frozen=True, eq=False)
class NormalScores:
    """Takes a number to a scale on which it is normal, and back, by some of its quantiles."""

    reach: float  # the scores of the quantiles run evenly from -reach to reach
    quantiles: Floats

    @classmethod
    def learn(cls, values: Floats, patients: int) -> NormalScores:
        """The quantiles are rounded and stop short of the extremes, since they are published."""
        reach = round(float(-ndtri(np.clip(5 / patients, 0.005, 0.2))), 2)
        quantiles: Any = np.quantile(values, ndtr(np.linspace(-reach, reach, QUANTILES)))
        return cls(reach, np.round(quantiles, 2 - int(np.floor(np.log10(np.ptp(quantiles) or 1)))))

    @property
    def _scores(self) -> Floats:
        return np.linspace(-self.reach, self.reach, len(self.quantiles))

    def forward(self, values: Floats) -> Floats:
        """A value that many patients share takes their mean score."""
        distinct, ties = np.unique(self.quantiles, return_inverse=True)
        density = np.exp(-(self._scores**2) / 2)
        scores = np.bincount(ties, density * self._scores) / np.bincount(ties, density)
        return np.where(np.isnan(values), np.nan, np.interp(values, distinct, scores))

    def back(self, scores: Floats) -> Floats:
        return np.asarray(np.interp(scores, self._scores, self.quantiles))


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

    @cached_property
    def _spreads(self) -> Floats:
        return np.sqrt(np.diag(self.covariance))

    @cached_property
    def _precision(self) -> Floats:
        scale = np.where(self._spreads > 0, self._spreads, 1)
        return np.linalg.inv(self.covariance / np.outer(scale, scale) + RIDGE * np.eye(len(scale)))

    def _given(self, x: Floats) -> Iterator[tuple[Integers, Integers, Floats, Floats]]:
        """Yield some rows, their missing columns, and those columns' means and covariances.

        The last two are in standard deviations. The rows of one part lack equally many columns.
        """
        missing = np.isnan(x)
        counts = missing.sum(axis=1)
        for count in np.unique(counts[counts > 0]):
            alike = np.flatnonzero(counts == count)
            cells = len(alike) * count * max(count, DRAWS, x.shape[1])
            for rows in np.array_split(alike, min(cells // MOST_CELLS + 1, len(alike))):
                lacking = np.nonzero(missing[rows])[1].reshape(-1, count)
                patterns, places = np.unique(lacking, axis=0, return_inverse=True)
                covariance = np.linalg.inv(
                    self._precision[patterns[:, :, None], patterns[:, None]]
                )[places.ravel()]
                z = np.nan_to_num(
                    (x[rows] - self.means) / np.where(self._spreads > 0, self._spreads, 1)
                )
                # Not by BLAS, so that equal rows stay equal.
                pulls = (self._precision[lacking] * z[:, None]).sum(axis=2)
                yield rows, lacking, -(covariance * pulls[:, None]).sum(axis=2), covariance

    def fill(self, x: Floats) -> Floats:
        """Return `x` with the mean of each missing value."""
        filled = x.copy()
        for rows, lacking, means, _ in self._given(x):
            filled[rows[:, None], lacking] = self.means[lacking] + self._spreads[lacking] * means
        return filled

    def draws(self, x: Floats, categories: Integers) -> Floats:
        """Return `DRAWS` completions of each row, by row, draw and column.

        `categories` has, for each indicator, a code of its variable, and -1 for any other column.
        Missing columns are drawn one by one, each given those before it.
        """
        drawn = np.repeat(x[:, None], DRAWS, axis=1)
        normal = ndtri((np.arange(DRAWS) + 0.5) / DRAWS)
        normal /= normal.std()
        for rows, lacking, centres, covariance in self._given(x):
            roots, spreads = np.linalg.cholesky(covariance), self._spreads[lacking]
            means = np.repeat(centres[:, None], DRAWS, axis=1)
            left = np.ones((len(rows), DRAWS), dtype=bool)  # no earlier level has been drawn
            for step, columns in enumerate(lacking.T):
                places = (np.arange(DRAWS) * pow(GENERATOR, step, DRAWS) + step) % DRAWS
                root, spread = roots[:, step, step, None], spreads[:, step, None]
                mean = self.means[columns, None] + spread * means[:, :, step]
                if step:
                    left |= (categories[columns] != categories[lacking[:, step - 1]])[:, None]
                present = left & ((places + 0.5) / DRAWS < mean)
                left &= ~present
                value = np.where(
                    categories[columns, None] < 0, mean + spread * root * normal[places], present
                )
                surprise = (value - mean) / np.maximum(spread * root, 1e-12) * (spread > 0)
                means += surprise[:, :, None] * roots[:, None, :, step]
                drawn[rows, :, columns] = value
        return drawn
