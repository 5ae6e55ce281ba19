"""Standard errors, intervals and tests for the coefficients of a final logistic model."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import special

from riskwright.arrays import Floats, Integers
from riskwright.kernels.logistic import (
    LogisticFit,
    NoMaximum,
    firth_covariance,
    fit_logistic,
    log_likelihood,
    whiten,
)
from riskwright.measures.intervals import Interval, Z


@dataclass(frozen=True, eq=False)
class Inference:
    coefficients: Floats  # the intercept first
    covariance: Floats
    method: str
    clusters: int | None = None
    likelihood_ratio: float | None = None
    profiles: list[Interval] | None = None

    def contrast(self, weights: Floats) -> Interval:
        """A weighted sum of the coefficients."""
        if self.profiles and np.count_nonzero(weights) == 1 and (times := float(weights.sum())) > 0:
            one = self.profiles[int(weights.argmax())]
            scaled: dict[str, Any] = {
                k: times * getattr(one, k) for k in ("estimate", "se", "lower", "upper")
            }
            return replace(one, **scaled)
        value = float(weights @ self.coefficients)
        se = float(np.sqrt(max(float(weights @ self.covariance @ weights), 0)))
        if not se > 0:
            return Interval(value, reason="no interval: the clusters give no standard error")
        df = np.inf if self.clusters is None else self.clusters - 1
        reach = special.stdtrit(df, 0.975) * se
        p = 2 * float(special.stdtr(df, -abs(value / se)))
        return Interval(value, se, value - reach, value + reach, p, self.method)


def infer(
    x: Floats, y: Floats, coefficients: Floats, firth: bool, clusters: Integers | None
) -> Inference:
    """Starts from the fit's `coefficients`. Allows for `clusters` as R's sandwich::vcovCL does."""
    design = whiten(x)
    start = np.linalg.solve(design.back, coefficients)
    beta, covariance, ratio = (_firth if firth else _maximum_likelihood)(
        design.x, y, start, clusters
    )
    inference = Inference(design.back @ beta, design.back @ covariance @ design.back.T, "Wald")
    if clusters is not None:
        count = len(np.unique(clusters))
        method = f"cluster-robust, t with {count - 1} degrees of freedom"
        adjusted = inference.covariance * count / (count - 1)
        return Inference(inference.coefficients, adjusted, method, count)
    if firth:
        profiles = [_profile(design.x, y, beta, weights, covariance) for weights in design.back]
        return replace(inference, profiles=profiles)
    return replace(inference, likelihood_ratio=ratio)


def _maximum_likelihood(
    x: Floats, y: Floats, start: Floats, clusters: Integers | None
) -> tuple[Floats, Floats, float | None]:
    from statsmodels.discrete.discrete_model import Logit  # a second to import

    robust = {"cov_type": "cluster", "cov_kwds": {"groups": clusters, "use_correction": False}}
    with np.errstate(over="ignore"):
        fit = Logit(y, x).fit(start, disp=False, **({} if clusters is None else robust))
    null = log_likelihood(y, np.full(len(y), special.logit(y.mean())))
    return fit.params, fit.cov_params(), 2 * (log_likelihood(y, x @ fit.params) - null)


def _firth(
    x: Floats, y: Floats, start: Floats, clusters: Integers | None
) -> tuple[Floats, Floats, float | None]:
    fit = fit_logistic(x, y, start=start, firth=True)
    if clusters is None:
        return fit.coefficients, firth_covariance(x, fit), None
    sums: Any = np.column_stack([np.bincount(clusters, column) for column in fit.influence(x, y).T])
    return fit.coefficients, sums.T @ sums, None


def _profile(x: Floats, y: Floats, beta: Floats, weights: Floats, covariance: Floats) -> Interval:
    """The profile-likelihood interval and test of `weights @ beta` (Heinze and Schemper 2002)."""
    value, se = float(weights @ beta), float(np.sqrt(weights @ covariance @ weights))
    # Rotate, so that the quantity is a multiple of the first coefficient and can be held.
    rotation = np.linalg.qr(weights[:, None], mode="complete")[0]
    x, beta, unit = x @ rotation, beta @ rotation, float(weights @ rotation[:, 0])
    trend = rotation.T @ covariance @ weights / se**2

    top = fit_logistic(x, y, start=beta, firth=True).height(y)

    def drop(start: Floats) -> tuple[float, LogisticFit]:
        fit = fit_logistic(x, y, start=start, firth=True, hold=0, tolerance=1e-6)
        return float(np.sqrt(2 * max(top - fit.height(y), 0))), fit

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
