"""The linear algebra that the regression kernels share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.linalg.lapack import dpotrf, dtrtri

from riskwright.arrays import Floats, Integers
from riskwright.kernels.outliers import tempering

CHUNK = 4096  # rows at a time, so that the working arrays stay in the processor's cache


def chunks(rows: int, size: int = CHUNK) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, rows, size))


@dataclass(frozen=True, eq=False)
class LeanMatrix:
    """A matrix whose columns each keep their own type, so that an indicator takes a byte a row.

    Indexing gives those rows as floats.
    """

    columns: Sequence[NDArray[Any]]
    rows: int

    def __len__(self) -> int:
        return self.rows

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, len(self.columns)

    def __getitem__(self, rows: slice | Integers) -> Floats:
        count = len(range(self.rows)[rows]) if isinstance(rows, slice) else len(rows)
        block = np.empty((count, len(self.columns)), order="F")
        for index, column in enumerate(self.columns):
            block[:, index] = column[rows]
        return block


Matrix = Floats | LeanMatrix


class NoMaximum(ArithmeticError):
    """The likelihood has no finite maximum that Newton's method could find."""


def inverse_root(information: Floats) -> Floats:
    factor, failed = dpotrf(information)
    if failed or not np.isfinite(factor).all():
        raise NoMaximum
    return np.asarray(dtrtri(factor)[0])


def linear_predictor(coefficients: Floats, x: Floats) -> Floats:
    """Summed a column at a time. BLAS can round equal rows differently, which would break ties."""
    total = np.full(len(x), coefficients[0])
    for column, coefficient in zip(x.T, coefficients[1:], strict=True):
        total += column * coefficient
    return total


def distinct_rows(x: Floats) -> tuple[Floats, Integers]:
    """In an order that does not depend on that of `x`; and each row's place among them."""
    key = np.zeros(len(x))
    for index, column in enumerate(x.T):  # BLAS can round equal rows differently
        key += column * np.sqrt(index + np.pi)
    places, keys = pd.factorize(key, sort=True, use_na_sentinel=False)
    rows = np.empty(len(keys), dtype=int)
    rows[places] = np.arange(len(x))
    same = rows[places]
    if any((column[same] != column).any() for column in x.T):
        _, rows, places = np.unique(x + 0.0, axis=0, return_index=True, return_inverse=True)
    return np.asfortranarray(x[rows]), places.ravel()


def often_repeats(x: Floats) -> bool:
    """Whether a look at the first of many rows finds enough alike to be worth gathering."""
    return len(x) >= CHUNK and len(distinct_rows(x[:1000])[0]) <= 900


@dataclass(frozen=True)
class Whitened:
    """An intercept and uncorrelated columns that span a design, so that fits are well conditioned.

    `back @ b` gives the design's own intercept and coefficients; an aliased column gets zero.
    """

    x: Floats
    back: Floats
    aliased: Integers
    weights: Floats | None = None  # of the rows, under which the columns are uncorrelated


def whiten_tempered(design: Floats) -> Whitened:
    """For a patients' design, where one far value would make all its terms look collinear."""
    return whiten(design, tempering(design))


def whiten(design: Floats, weights: Floats | None = None) -> Whitened:
    n, p = design.shape
    means = design.mean(axis=0) if weights is None else weights @ design / weights.sum()
    x = np.ones((n, p + 1), order="F")
    centred = np.subtract(design, means, out=x[:, 1:])
    gram = centred.T @ centred / n if weights is None else (centred.T * weights) @ centred / n
    varies = np.diag(gram) > (1e-9 * means) ** 2
    varies[~varies] = np.ptp(design[:, ~varies], axis=0) > 0
    basis = np.zeros((p, 0))
    kept = []
    # Gram-Schmidt in the given order, so that the later of two collinear columns is the one named.
    for j in np.flatnonzero(varies):
        overlap = gram[j] @ basis
        left = gram[j, j] - overlap @ overlap
        if left > 1e-11 * gram[j, j]:
            direction = -basis @ overlap
            direction[j] += 1
            basis = np.column_stack([basis, direction / np.sqrt(left)])
            kept.append(j)
    back = np.block([[np.ones((1, 1)), -means[None] @ basis], [np.zeros((p, 1)), basis]])
    for rows in chunks(n):
        x[rows, 1 : len(kept) + 1] = (basis.T @ centred[rows].T).T
    return Whitened(x[:, : len(kept) + 1], back, np.setdiff1d(np.arange(p), kept), weights)
