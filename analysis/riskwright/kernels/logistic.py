"""Logistic regression by Newton's method: maximum likelihood, or Firth's penalised likelihood."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import expit

from riskwright.arrays import Floats
from riskwright.kernels.algebra import NoMaximum, inverse_root


@dataclass(frozen=True)
class LogisticFit:
    coefficients: Floats
    covariance: Floats  # the inverse of Fisher's information
    linear: Floats
    risks: Floats
    score: Floats  # the gradient of the (penalised) log likelihood
    leverage: Floats | float  # zero unless Firth's penalty is on
    penalty: float
    weights: Floats | None

    def height(self, y: Floats) -> float:
        """The (penalised) log likelihood."""
        return log_likelihood(y, self.linear, self.weights) + self.penalty

    def influence(self, x: Floats, y: Floats) -> Floats:
        """Each row's first-order effect on the coefficients."""
        residuals = _weigh(y - self.risks, self.weights) + self.leverage * (0.5 - self.risks)
        return (x @ self.covariance) * residuals[:, None]


def _weigh(values: Floats, weights: Floats | None) -> Floats:
    return values if weights is None else values * weights


def log_likelihood(y: Floats, linear: Floats, weights: Floats | None = None) -> float:
    return float(_weigh(y * linear - np.logaddexp(0, linear), weights).sum())


def fit_logistic(
    x: Floats,
    y: Floats,
    *,
    offset: Floats | float = 0.0,
    weights: Floats | None = None,
    start: Floats | None = None,
    firth: bool = False,
    hold: int | None = None,
    tolerance: float = 1e-9,
) -> LogisticFit:
    """Fit `y` on the columns of `x`, which should be of similar scale and include any intercept.

    Coefficient `hold` stays at its starting value, for a profile likelihood. Convergence is
    judged by the size of the step, which never shrinks under separation, although the deviance
    settles. So a returned fit is a finite maximum.
    """
    evaluate = partial(_evaluate, x, y, offset, weights, firth)
    fit = evaluate(np.zeros(x.shape[1]) if start is None else start.astype(float))
    inverse = firth_covariance(x, fit) if firth else fit.covariance
    for _ in range(300 if firth else 30):
        step = inverse @ fit.score
        if hold is not None:
            step -= inverse[:, hold] * step[hold] / inverse[hold, hold]
        size = np.abs(step).max()
        if size < tolerance:
            return fit
        before = fit
        if firth or size > 0.5:
            fit = _climb(evaluate, y, fit, step * min(1, 10 / size))
        else:
            fit = evaluate(fit.coefficients + step)
        if not firth:
            inverse = fit.covariance
        elif size > 0.1:
            inverse = firth_covariance(x, fit)
        else:  # The penalty's own curvature is costly, and large where a leverage is: learn it.
            inverse = _bfgs(
                inverse, fit.coefficients - before.coefficients, before.score - fit.score
            )
    raise NoMaximum


def _evaluate(
    x: Floats, y: Floats, offset: Floats | float, weights: Floats | None, firth: bool, beta: Floats
) -> LogisticFit:
    linear = x @ beta + offset
    risks = expit(linear)
    weighted = x * np.sqrt(_weigh(risks * (1 - risks), weights))[:, None]
    root = inverse_root(weighted.T @ weighted)
    residuals = _weigh(y - risks, weights)
    if not firth:
        return LogisticFit(beta, root @ root.T, linear, risks, residuals @ x, 0.0, 0.0, weights)
    whitened = weighted @ root
    leverage = np.einsum("ij,ij->i", whitened, whitened)
    score = (residuals + leverage * (0.5 - risks)) @ x
    penalty = -float(np.log(np.diag(root)).sum())
    return LogisticFit(beta, root @ root.T, linear, risks, score, leverage, penalty, weights)


def firth_covariance(x: Floats, fit: LogisticFit) -> Floats:
    """The inverse information of the data augmented by their leverages, as R's logistf has it."""
    weights = (
        fit.risks * (1 - fit.risks) * ((1 if fit.weights is None else fit.weights) + fit.leverage)
    )
    root = inverse_root((x.T * weights) @ x)
    return root @ root.T


def _climb(
    evaluate: Callable[[Floats], LogisticFit], y: Floats, fit: LogisticFit, step: Floats
) -> LogisticFit:
    """Halve a step until it does not lower the likelihood."""
    floor = fit.height(y) - 1e-12 * len(y)
    for halvings in range(30):
        with suppress(NoMaximum):
            if (moved := evaluate(fit.coefficients + step / 2**halvings)).height(y) >= floor:
                return moved
    raise NoMaximum


def _bfgs(inverse: Floats, step: Floats, drop: Floats) -> Floats:
    """Update an inverse Hessian with the drop in the score over a step."""
    if (curvature := float(step @ drop)) <= 0:
        return inverse
    projection = np.eye(len(step)) - np.outer(step, drop) / curvature
    return np.asarray(projection @ inverse @ projection.T + np.outer(step, step) / curvature)
