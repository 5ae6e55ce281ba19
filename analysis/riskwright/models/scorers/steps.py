"""The steps that prepare terms for a learner. Each gives a row for each row."""

import numpy as np

from riskwright.arrays import Floats
from riskwright.kernels.neighbours import fill_from_nearest
from riskwright.models.scorers.base import scorer


@scorer("standardise", patient_data=None)
class Standardise:
    centres: Floats
    scales: Floats

    def __call__(self, x: Floats) -> Floats:
        return (x - self.centres) / self.scales


@scorer("quantiles", patient_data="training patients' own values, for the step `quantile`")
class Quantiles:
    """Each value's place among the training values, from 0 to 1.

    A value that many patients had takes the middle of their places, unless it is the lowest or
    the highest.
    """

    quantiles: Floats  # by probability and term
    probabilities: Floats

    def __call__(self, x: Floats) -> Floats:
        places = np.empty(x.shape)
        for index, (values, own) in enumerate(zip(x.T, self.quantiles.T, strict=True)):
            last = np.interp(values, own, self.probabilities)
            first = np.interp(-values, -own[::-1], self.probabilities[::-1])
            places[:, index] = (first + last) / 2
        return np.select(
            [np.isnan(x), x == self.quantiles[0], x == self.quantiles[-1]], [np.nan, 0, 1], places
        )


@scorer("fill with constants", patient_data=None)
class FillWithConstants:
    values: Floats

    def __call__(self, x: Floats) -> Floats:
        return np.where(np.isnan(x), self.values, x)


@scorer(
    "fill from neighbours",
    patient_data="training patients' rows, from which it fills missing values",
)
class FillFromNeighbours:
    donors: Floats
    neighbours: int

    def __call__(self, x: Floats) -> Floats:
        return fill_from_nearest(self.donors, x, self.neighbours)


@scorer("unit length", patient_data=None)
class UnitLength:
    """A row of zeros is left as it is."""

    def __call__(self, x: Floats) -> Floats:
        lengths = np.linalg.norm(x, axis=1, keepdims=True)
        return x / np.where(lengths < 10 * np.finfo(float).eps, 1, lengths)


@scorer("principal components", patient_data=None)
class PrincipalComponents:
    centres: Floats
    loadings: Floats  # by term and component

    def __call__(self, x: Floats) -> Floats:
        return x @ self.loadings - self.centres @ self.loadings
