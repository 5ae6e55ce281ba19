"""Logistic regression by Newton's method: maximum likelihood, or Firth's penalised likelihood."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from riskwright.arrays import Floats
from riskwright.kernels.algebra import CHUNK, NoMaximum, chunks, inverse_root
from riskwright.kernels.indicators import CodedMatrix
from riskwright.kernels.links import expit, softplus
from riskwright.kernels.outliers import FarRows

NEAR = 0.02  # after a smaller step, the information has hardly changed
MANY_ROWS, THINNING = 20_000, 8


@dataclass(frozen=True)
class LogisticFit:
    x: Floats | CodedMatrix
    coefficients: Floats
    linear: Floats
    risks: Floats
    score: Floats  # the gradient of the (penalised) log likelihood
    weights: Floats | None
    leverage: Floats | float = 0.0  # unless Firth's penalty is on
    penalty: float = 0.0
    precision: Floats | None = None  # of each coefficient's normal prior, if they have one

    @cached_property
    def covariance_root(self) -> Floats:
        """A matrix that gives the covariance when it is multiplied by its own transpose."""
        variances = _weigh(self.risks * (1 - self.risks), self.weights)
        return _information_root(self.x, variances, self.precision)

    @cached_property
    def covariance(self) -> Floats:
        """The inverse of Fisher's information, with any prior's added to it."""
        return self.covariance_root @ self.covariance_root.T

    def log_likelihood(self, y: Floats) -> float:
        """The (penalised) log likelihood."""
        return log_likelihood(y, self.linear, self.weights) + self.penalty

    def influence(self, x: Floats, y: Floats) -> Floats:
        """Each row's first-order effect on the coefficients."""
        residuals = _weigh(y - self.risks, self.weights) + self.leverage * (0.5 - self.risks)
        return (x @ self.covariance) * residuals[:, None]


def _weigh(values: Floats, weights: Floats | None) -> Floats:
    return values if weights is None else values * weights


def log_likelihood(y: Floats, linear: Floats, weights: Floats | None = None) -> float:
    return float(_weigh(y * linear - softplus(linear), weights).sum())


def fit_logistic(
    x: Floats | CodedMatrix,
    y: Floats,
    *,
    offset: Floats | float = 0.0,
    weights: Floats | None = None,
    start: Floats | None = None,
    near: LogisticFit | None = None,
    firth: bool = False,
    precision: Floats | None = None,
    hold: int | None = None,
    tolerance: float = 1e-9,
) -> LogisticFit:
    """Fit `y` on the columns of `x`, which should be of similar scale and include any intercept.

    `near` is a fit to nearly the same rows, whose coefficients and curvature it starts from.
    With `precision`, each coefficient has a normal prior about 0, and the fit is their mode.
    Coefficient `hold` stays at its starting value, for a profile likelihood. Convergence is
    judged by the size of the step, which never shrinks under separation, although the deviance
    settles. So a returned fit is a finite maximum.
    """
    evaluate = partial(_evaluate, x, y, offset, weights, firth, precision)
    start = near.coefficients if near else start
    fit = evaluate(np.zeros(x.shape[1]) if start is None else start.astype(float))
    inverse = firth_covariance(x, fit) if firth else (near or fit).covariance
    # A prior keeps every coefficient finite, however far a row lies.
    far = FarRows.of(x) if precision is None and isinstance(x, np.ndarray) else FarRows(np.empty(0))
    long_steps, small = 0, len(x) * x.shape[1] < MANY_ROWS
    # A far row's log odds rise by about 1 a step, until it no longer counts.
    for turn in range(300 if firth else 120 if far else 60):
        step = inverse @ fit.score
        if hold is not None:
            step -= inverse[:, hold] * step[hold] / inverse[hold, hold]
        size = far.size(step, fit.coefficients)
        if size < tolerance:
            if far and not firth and fit.covariance.trace() > 1e7:  # only far rows told of a term
                break
            return fit
        long_steps += np.abs(step).max() > NEAR
        if long_steps > 30 and not firth and precision is None:
            break
        before = fit
        if firth or size > 0.5:
            fit = _climb(evaluate, y, fit, step * min(1, 10 / size))
        else:
            fit = evaluate(fit.coefficients + step)
        if not firth and (size > (10 if near else 1) * NEAR or turn >= 12 or small):
            inverse = fit.covariance
        elif firth and size > 0.1:
            inverse = firth_covariance(x, fit)
        else:  # Curvature is costly, and Firth's penalty has its own: learn it from the step.
            inverse = _bfgs(
                inverse, fit.coefficients - before.coefficients, before.score - fit.score
            )
    raise NoMaximum


def first_guess(x: Floats, y: Floats, weights: Floats | None) -> Floats:
    """For whitened columns: the fit to a few of many rows, or else a start like glm's.

    From the mean risk, Newton's first step would overshoot a small group at high risk. A start
    that gave a far row the wrong outcome for certain would be worse than none.
    """
    start = _guess(x, y, weights)
    return start if np.abs(FarRows.of(x).rows @ start).max(initial=0) < 10 else 0 * start


def _guess(x: Floats, y: Floats, weights: Floats | None) -> Floats:
    if len(y) >= MANY_ROWS:
        few = np.asfortranarray(x[::THINNING]), y[::THINNING]
        own = None if weights is None else weights[::THINNING]
        with suppress(NoMaximum):
            start = first_guess(*few, own)
            return fit_logistic(*few, weights=own, start=start, tolerance=NEAR).coefficients
    return np.asarray((np.log(3) + 4 / 3) * (2 * y - 1) @ x / len(y))


def _evaluate(
    x: Floats | CodedMatrix,
    y: Floats,
    offset: Floats | float,
    weights: Floats | None,
    firth: bool,
    precision: Floats | None,
    beta: Floats,
) -> LogisticFit:
    linear = x.dot(beta) + offset
    risks = expit(linear)
    residuals = _weigh(y - risks, weights)
    if not firth or isinstance(x, CodedMatrix):
        score = x.sums(residuals) if isinstance(x, CodedMatrix) else np.dot(residuals, x)
        if precision is None:
            return LogisticFit(x, beta, linear, risks, score, weights)
        score, penalty = score - precision * beta, -float(precision @ beta**2) / 2
        return LogisticFit(x, beta, linear, risks, score, weights, 0.0, penalty, precision)
    variances = _weigh(risks * (1 - risks), weights)
    root = _information_root(x, variances)
    whitened = x @ root
    if np.ptp(np.log10(np.diag(root))) > 2:  # a far row has cost digits: a second pass regains them
        finer = _information_root(whitened, variances)
        root, whitened = root @ finer, whitened @ finer
    leverage = np.einsum("ij,ij->i", whitened, whitened) * variances
    score = (residuals + leverage * (0.5 - risks)) @ x
    penalty = -float(np.log(np.diag(root)).sum())
    return LogisticFit(x, beta, linear, risks, score, weights, leverage, penalty)


def _information_root(
    x: Floats | CodedMatrix, variances: Floats, precision: Floats | None = None
) -> Floats:
    total = np.diag(np.zeros(x.shape[1]) if precision is None else precision)
    if isinstance(x, CodedMatrix):
        return inverse_root(total + x.gram(variances))
    roots = np.sqrt(variances)[:, None]
    for rows in chunks(len(x), 16 * CHUNK):
        weighted = x[rows] * roots[rows]
        total += weighted.T @ weighted
    return inverse_root(total)


def firth_covariance(x: Floats | CodedMatrix, fit: LogisticFit) -> Floats:
    """The inverse information of the data augmented by their leverages, as R's logistf has it."""
    counts = (1 if fit.weights is None else fit.weights) + fit.leverage
    root = _information_root(x, fit.risks * (1 - fit.risks) * counts)
    return root @ root.T


def _climb(
    evaluate: Callable[[Floats], LogisticFit], y: Floats, fit: LogisticFit, step: Floats
) -> LogisticFit:
    """Halve a step until it does not lower the likelihood."""
    floor = fit.log_likelihood(y) - 1e-12 * len(y)
    for halvings in range(30):
        with suppress(NoMaximum):
            moved = evaluate(fit.coefficients + step / 2**halvings)
            # Asking for the covariance raises if the information is singular.
            if moved.log_likelihood(y) >= floor and (moved.penalty or moved.covariance.size):
                return moved
    raise NoMaximum


def _bfgs(inverse: Floats, step: Floats, drop: Floats) -> Floats:
    """Update an inverse Hessian with the drop in the score over a step."""
    if (curvature := float(step @ drop)) <= 0:
        return inverse
    projection = np.eye(len(step)) - np.outer(step, drop) / curvature
    return np.asarray(projection @ inverse @ projection.T + np.outer(step, step) / curvature)
