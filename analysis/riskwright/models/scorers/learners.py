"""Learners of one outcome. Each gives a value for each row."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.special import erf, expit

from riskwright.arrays import Floats, Integers
from riskwright.kernels.algebra import chunks, distinct_rows, linear_predictor
from riskwright.kernels.neighbours import surroundings
from riskwright.kernels.trees import check_trees, sum_of_leaves
from riskwright.models.scorers.base import scorer

CELLS = 2_000_000  # of a kernel matrix that are held at a time


@scorer("linear", patient_data=None)
class LinearPredictor:
    coefficients: Floats  # the intercept first

    def __call__(self, x: Floats) -> Floats:
        return linear_predictor(self.coefficients, x)


@scorer("trees", patient_data=None)
class TreeSum:
    """(`start` + the sum of each tree's leaf) / `divisor`.

    A patient goes left at a node if their term is at most its threshold. To agree exactly with the
    library that grew the trees, terms are rounded to `precision` and sums to that of `values`.
    """

    roots: Integers  # the other arrays have an entry for each node
    children: Integers  # the left and the right one, or -1 at a leaf
    terms: Integers
    thresholds: Floats
    values: Floats
    start: float
    divisor: float
    precision: int  # bits

    def __post_init__(self) -> None:
        check_trees(self.roots, self.children, self.terms, self.thresholds, self.values)

    def __call__(self, x: Floats) -> Floats:
        rounded = np.ascontiguousarray(x, f"float{self.precision}")
        total = np.full(len(x), self.start, self.values.dtype)
        sum_of_leaves(
            rounded, self.roots, self.children, self.terms, self.thresholds, self.values, total
        )
        return total.astype(float) / self.divisor


@scorer("vote of neighbours", patient_data="the training patients' rows, with their outcomes")
class NeighbourVote:
    """The share of events among the nearest patients.

    Those who tie for the last places share them, so the order of the file does not matter.
    """

    points: Floats  # the distinct training rows
    counts: Floats  # for each, its patients and its events
    neighbours: int

    def __call__(self, x: Floats) -> Floats:
        distinct, places = distinct_rows(x)
        events = np.empty(len(distinct))
        for rows, nearer, tied in surroundings(self.points, self.counts, distinct, self.neighbours):
            events[rows] = nearer[:, 1] + tied[:, 1] * (self.neighbours - nearer[:, 0]) / tied[:, 0]
        return events[places] / self.neighbours


def radial_kernel(a: Floats, b: Floats, gamma: float) -> Floats:
    """exp(-gamma * the squared distance), for each row of `a` and each of `b`."""
    squares = a @ (-2 * b.T)
    squares += np.square(a).sum(axis=1)[:, None]
    squares += np.square(b).sum(axis=1)
    squares *= -gamma
    return np.exp(np.minimum(squares, 0, out=squares), out=squares)


@scorer(
    "support vectors", patient_data="the rows of its support vectors, which are training patients"
)
class SupportVectors:
    """The margin of a support vector machine with a radial kernel. It is not a log odds."""

    points: Floats
    weights: Floats
    intercept: float
    gamma: float

    def __call__(self, x: Floats) -> Floats:
        distinct, places = distinct_rows(x)
        margins = np.empty(len(distinct))
        for rows in chunks(len(distinct), max(CELLS // len(self.points), 1)):
            margins[rows] = radial_kernel(distinct[rows], self.points, self.gamma) @ self.weights
        return self.intercept + margins[places]


@scorer("gaussian process", patient_data="the training patients' rows, with their outcomes")
class GaussianProcess:
    """The risk under Laplace's approximation (Rasmussen and Williams 2006, algorithm 3.2).

    The kernel is `constant` + `amplitude` * a radial one. The inverse logit is averaged over the
    normal log odds as a sum of five error functions (Williams and Barber 1998).
    """

    points: Floats
    residuals: Floats
    root_weights: Floats
    constant: float
    amplitude: float
    gamma: float
    erf_slopes: Floats
    erf_weights: Floats

    def _kernel(self, x: Floats) -> Floats:
        return self.constant + self.amplitude * radial_kernel(x, self.points, self.gamma)

    @cached_property
    def _factor(self) -> Floats:
        """It is not stored, as its size is the square of the cohort's."""
        system = self._kernel(self.points) * self.root_weights * self.root_weights[:, None]
        system[np.diag_indices_from(system)] += 1
        return cholesky(system, lower=True, overwrite_a=True)

    def __call__(self, x: Floats) -> Floats:
        distinct, places = distinct_rows(x)
        risks, slopes = np.empty(len(distinct)), self.erf_slopes[:, None]
        for rows in chunks(len(distinct), max(CELLS // len(self.points), 1)):
            kernel = self._kernel(distinct[rows])
            known = solve_triangular(self._factor, (kernel * self.root_weights).T, lower=True)
            variance = self.constant + self.amplitude - np.square(known).sum(axis=0)
            each = erf(slopes * (kernel @ self.residuals) / np.sqrt(1 + 2 * variance * slopes**2))
            risks[rows] = self.erf_weights @ (each + 1) / 2
        return risks[places]


@scorer("perceptron", patient_data=None)
class Perceptron:
    """The risk, from layers of rectified linear units."""

    weights: Sequence[Floats]
    intercepts: Sequence[Floats]

    def __call__(self, x: Floats) -> Floats:
        x, places = distinct_rows(x)
        for layer, (own, intercepts) in enumerate(zip(self.weights, self.intercepts, strict=True)):
            x = (np.maximum(x, 0) if layer else x) @ own + intercepts
        return expit(x[places, 0])


def local_network(parts: Sequence[Floats], z: Floats) -> tuple[Floats, Floats, Floats]:
    """LocalGLMnet's hidden layer, its coefficients by row, label and term, and its log odds."""
    w, a, v, b, intercepts = parts
    hidden = np.tanh(z @ w + a)
    local = (hidden @ v + b).reshape(len(z), len(intercepts), z.shape[1])
    return hidden, local, intercepts + np.einsum("ilk,ik->il", local, z)


@scorer("local glm", patient_data=None)
class LocalNetwork:
    """LocalGLMnet's log odds: a column for each label, or a vector where there is one outcome."""

    centres: Floats
    scales: Floats
    parts: Sequence[Floats]
    labelled: bool

    def __call__(self, x: Floats) -> Floats:
        distinct, places = distinct_rows(x)
        z = (distinct - self.centres) / self.scales
        linear = np.vstack([local_network(self.parts, z[rows])[2] for rows in chunks(len(z), 2048)])
        return linear[places] if self.labelled else linear[places, 0]
