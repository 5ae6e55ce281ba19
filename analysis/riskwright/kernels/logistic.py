"""Logistic regression by Newton's method: maximum likelihood, or Firth's penalised likelihood."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri
from scipy.special import expit

from riskwright.arrays import Floats, Integers

TOLERANCE = 1e-9


class NoMaximum(ArithmeticError):
    """The likelihood has no finite maximum that Newton's method could find."""


@dataclass(frozen=True)
class LogisticFit:
    coefficients: Floats
    covariance: Floats  # the inverse of Fisher's information
    risks: Floats
    score: Floats  # the gradient of the (penalised) log likelihood
    leverage: Floats | float  # zero unless Firth's penalty is on
    penalty: float

    def influence(self, x: Floats, y: Floats) -> Floats:
        """Each row's first-order effect on the coefficients."""
        residuals = y - self.risks + self.leverage * (0.5 - self.risks)
        return (x @ self.covariance) * residuals[:, None]


def log_likelihood(y: Floats, linear: Floats) -> float:
    return float(y @ linear - np.logaddexp(0, linear).sum())


def fit_logistic(
    x: Floats,
    y: Floats,
    *,
    offset: Floats | float = 0.0,
    start: Floats | None = None,
    firth: bool = False,
    hold: int | None = None,
) -> LogisticFit:
    """Fit `y` on the columns of `x`, which should be of similar scale and include any intercept.

    Coefficient `hold` stays at its starting value, for a profile likelihood. Convergence is
    judged by the size of the step, which never shrinks under separation, although the deviance
    settles. So a returned fit is a finite maximum.
    """
    beta = np.zeros(x.shape[1]) if start is None else start.astype(float)
    fit = _evaluate(x, y, offset, beta, firth)
    for _ in range(200 if firth else 30):
        step = _newton_step(x, fit, firth, hold)
        size = np.abs(step).max()
        if size < TOLERANCE:
            return fit
        if size > 0.5:
            step = _damp(x, y, offset, fit, step * min(1, 10 / size), firth)
        fit = _evaluate(x, y, offset, fit.coefficients + step, firth)
    raise NoMaximum


def _evaluate(
    x: Floats, y: Floats, offset: Floats | float, beta: Floats, firth: bool
) -> LogisticFit:
    risks = expit(x @ beta + offset)
    weighted = x * np.sqrt(risks * (1 - risks))[:, None]
    root = _inverse_root(weighted.T @ weighted)
    if not firth:
        return LogisticFit(beta, root @ root.T, risks, (y - risks) @ x, 0.0, 0.0)
    whitened = weighted @ root
    leverage = np.einsum("ij,ij->i", whitened, whitened)
    score = (y - risks + leverage * (0.5 - risks)) @ x
    penalty = -float(np.log(np.diag(root)).sum())
    return LogisticFit(beta, root @ root.T, risks, score, leverage, penalty)


def _inverse_root(information: Floats) -> Floats:
    factor, failed = dpotrf(information)
    if failed or not np.isfinite(factor).all():
        raise NoMaximum
    return np.asarray(dtrtri(factor)[0])


def firth_covariance(x: Floats, fit: LogisticFit) -> Floats:
    """The inverse information of the data augmented by their leverages, as R's logistf has it."""
    weights = fit.risks * (1 - fit.risks) * (1 + fit.leverage)
    root = _inverse_root((x.T * weights) @ x)
    return root @ root.T


def _newton_step(x: Floats, fit: LogisticFit, firth: bool, hold: int | None) -> Floats:
    # Fisher's information alone overshoots where a leverage is near 1.
    inverse = firth_covariance(x, fit) if firth else fit.covariance
    step = inverse @ fit.score
    if hold is not None:
        step -= inverse[:, hold] * step[hold] / inverse[hold, hold]
    return step


def _damp(
    x: Floats, y: Floats, offset: Floats | float, fit: LogisticFit, step: Floats, firth: bool
) -> Floats:
    """Halve a long step until it raises the likelihood."""
    before = log_likelihood(y, x @ fit.coefficients + offset) + fit.penalty
    for _ in range(20):
        beta = fit.coefficients + step
        try:
            penalty = _evaluate(x, y, offset, beta, firth).penalty if firth else 0.0
        except NoMaximum:
            penalty = -np.inf
        if log_likelihood(y, x @ beta + offset) + penalty >= before - 1e-9:
            break
        step = step / 2
    return step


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
