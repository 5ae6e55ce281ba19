"""Standard errors, intervals and tests for the coefficients of a final logistic model."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from riskwright.arrays import Floats, Integers
from riskwright.kernels.algebra import NoMaximum, whiten_tempered
from riskwright.kernels.logistic import (
    LogisticFit,
    firth_covariance,
    fit_logistic,
    log_likelihood,
)
from riskwright.measures.intervals import Interval, Z
from riskwright.models.base.inference import Inference
from riskwright.outcomes.base import YesOrNo


def infer(
    x: Floats, y: Floats, coefficients: Floats, firth: bool, clusterings: Sequence[Integers]
) -> Inference:
    """Refit a logistic regression from its `coefficients`, and give their inference.

    statsmodels fits it by maximum likelihood. With `firth`, our kernel does, and the intervals are
    from the profile likelihood. There may be up to two `clusterings` of the rows.
    """
    design, profiles, ratio = whiten_tempered(x), None, None
    start = np.linalg.solve(design.back, coefficients)
    beta, covariance = (_firth if firth else _maximum_likelihood)(design.x, y, start)
    if firth:
        profiles = [_profile(design.x, y, beta, weights, covariance) for weights in design.back]
    elif not clusterings:
        null = log_likelihood(y, np.full(len(y), special.logit(y.mean())))
        ratio = 2 * (log_likelihood(y, design.x @ beta) - null)
    inference = Inference(
        design.back @ beta,
        design.back @ covariance @ design.back.T,
        ratio,
        profiles,
        library=None if firth else "statsmodels",
    )
    if not clusterings:
        return inference
    influence = fit_logistic(design.x, y, start=beta, firth=firth).influence(design.x, y)
    return inference.clustered(influence @ design.back.T, clusterings)


def _maximum_likelihood(x: Floats, y: Floats, start: Floats) -> tuple[Floats, Floats]:
    from statsmodels.discrete.discrete_model import Logit  # a second to import

    with np.errstate(over="ignore"):
        fit = Logit(y, x, hasconst=True, check_rank=False).fit(start, disp=False)
        return fit.params, fit.cov_params()


def _firth(x: Floats, y: Floats, start: Floats) -> tuple[Floats, Floats]:
    fit = fit_logistic(x, y, start=start, firth=True)
    return fit.coefficients, firth_covariance(x, fit)


def infer_weighted(
    x: Floats, outcome: YesOrNo, coefficients: Floats, clusterings: Sequence[Integers]
) -> Inference:
    """The sandwich allows for any censoring weights being estimated (Blanche et al. 2023)."""
    design, y = whiten_tempered(x), outcome.events.astype(float)
    start = np.linalg.solve(design.back, coefficients)
    fit = fit_logistic(design.x, y, weights=outcome.weigh(np.ones(len(y))), start=start)
    effects = (design.x @ fit.covariance @ design.back.T) * (y - fit.risks)[:, None]
    influence = np.column_stack([outcome.influence(column) for column in effects.T])
    inference = Inference(
        design.back @ fit.coefficients, influence.T @ influence, method="sandwich"
    )
    return inference.clustered(influence, clusterings)


def _profile(x: Floats, y: Floats, beta: Floats, weights: Floats, covariance: Floats) -> Interval:
    """The profile-likelihood interval and test of `weights @ beta` (Heinze and Schemper 2002)."""
    value, se = float(weights @ beta), float(np.sqrt(weights @ covariance @ weights))
    # Rotate, so that the quantity is a multiple of the first coefficient and can be held.
    rotation = np.linalg.qr(weights[:, None], mode="complete")[0]
    x, beta, unit = x @ rotation, beta @ rotation, float(weights @ rotation[:, 0])
    trend = rotation.T @ covariance @ weights / se**2

    top = fit_logistic(x, y, start=beta, firth=True).log_likelihood(y)

    def drop(start: Floats) -> tuple[float, LogisticFit]:
        fit = fit_logistic(x, y, start=start, firth=True, hold=0, tolerance=1e-6)
        return float(np.sqrt(2 * max(top - fit.log_likelihood(y), 0))), fit

    def limit(side: int) -> float:
        """Newton's method on the root of the deviance, which is nearly a straight line."""
        start = beta + trend * side * Z * se
        for _ in range(50):
            root, fit = drop(start)
            at = float(fit.coefficients[0] * unit)
            step = (root - Z) * root * unit / fit.score[0]
            if abs(step) < 1e-4 * se:
                return float(at + step)
            gone = abs(at - value)
            start = fit.coefficients + trend * side * np.clip(side * step, -gone / 2, gone)
        raise NoMaximum

    try:
        p = 2 * float(special.ndtr(-drop(beta - trend * value)[0]))
        return Interval(value, se, limit(-1), limit(1), p, "profile penalised likelihood")
    except NoMaximum:
        return Interval(value, se, reason="no interval: the profile likelihood did not converge")
