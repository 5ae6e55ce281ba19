"""The linear algebra that the regression kernels share."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from riskwright.arrays import Floats, Integers


class NoMaximum(ArithmeticError):
    """The likelihood has no finite maximum that Newton's method could find."""


def inverse_root(information: Floats) -> Floats:
    factor, failed = dpotrf(information)
    if failed or not np.isfinite(factor).all():
        raise NoMaximum
    return np.asarray(dtrtri(factor)[0])


@dataclass(frozen=True)
class Whitened:
    """An intercept and uncorrelated columns that span a design, so that fits are well conditioned.

    `back @ b` gives the design's own intercept and coefficients; an aliased column gets zero.
    """

    x: Floats
    back: Floats
    aliased: Integers


def whiten(design: Floats) -> Whitened:
    n, p = design.shape
    means = design.mean(axis=0)
    centred = design - means
    gram = centred.T @ centred / n
    varies = np.ptp(design, axis=0) > 0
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
    x = np.ones((n, len(kept) + 1), order="F")
    np.matmul(centred, basis, out=x[:, 1:])
    return Whitened(x, back, np.setdiff1d(np.arange(p), kept))
