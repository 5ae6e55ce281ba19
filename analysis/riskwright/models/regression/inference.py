"""Standard errors, intervals and tests for the coefficients of a final logistic model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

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
from riskwright.models.regression.unpenalised import rubin
from riskwright.outcomes import AtHorizon


@dataclass(frozen=True, eq=False)
class Inference:
    coefficients: Floats  # any intercept first
    covariance: Floats
    likelihood_ratio: float | None = None
    profiles: list[Interval] | None = None  # Firth's
    robust: Floats | None = None
    clusters: int = 0
    method: str = "Wald"  # of `covariance`
    imputed: Sequence[Inference] = ()  # those that it pools
    rows_left: float = np.inf  # the degrees of freedom of each

    @classmethod
    def pooled(cls, each: Sequence[Inference], rows_left: float) -> Inference:
        """By Rubin's rules, from each imputation's robust covariance if it has one."""
        plain = [
            replace(one, covariance=one.sampling_covariance, robust=None, profiles=None)
            for one in each
        ]
        beta, total = rubin([one.coefficients for one in plain], [one.covariance for one in plain])
        robust = each[0].robust is not None
        method = f"Rubin’s rules over {len(each)} imputations" + ", cluster-robust" * robust
        return cls(
            beta,
            total,
            method=method,
            imputed=plain,
            rows_left=each[0].clusters - 1 if robust else rows_left,
            clusters=each[0].clusters,
        )

    @property
    def sampling_covariance(self) -> Floats:
        return self.covariance if self.robust is None else self.robust

    def joint(self, columns: Integers, lone: bool = False) -> Interval:
        """Wald's χ² that these coefficients are all 0. With clusters, P is Hotelling's."""
        beta, count = self.coefficients[columns], len(columns)
        covariance = self.sampling_covariance[np.ix_(columns, columns)]
        scale = np.sqrt(np.diag(covariance).clip(1e-300))
        if (
            lone
            or 0 < self.clusters <= count
            or np.linalg.eigvalsh(covariance / np.outer(scale, scale))[0] < 1e-12
        ):
            return Interval(reason="too few clusters for this test")
        chi2 = float(beta @ np.linalg.solve(covariance, beta))
        if not (self.clusters or self.imputed):
            return Interval(chi2, p=special.chdtrc(count, chi2), method=self.method)
        df: float = self.clusters - count
        hotelling = df / (self.clusters - 1) if self.clusters else 1
        if self.imputed:
            chi2, df = self._over_imputations(columns)
        method = self.method if self.imputed else "cluster-robust"
        p = special.fdtrc(count, df, hotelling * chi2 / count)
        return Interval(chi2, p=p, method=f"{method}; F on {count} and {df:.3g} degrees of freedom")

    def _over_imputations(self, columns: Integers) -> tuple[float, float]:
        """The D1 of Li, Raghunathan and Rubin (1991), as a χ², and its denominator's freedom."""
        block, count, beta = np.ix_(columns, columns), len(columns), self.coefficients[columns]
        within = np.linalg.pinv(np.mean([one.covariance[block] for one in self.imputed], axis=0))
        rise = max(float(np.trace(within @ self.covariance[block])) / count - 1, 1e-12)
        t = count * (len(self.imputed) - 1)
        if t > 4 and count > 1:
            df = 4 + (t - 4) * (1 + (1 - 2 / t) / rise) ** 2
        else:
            df = t * (1 + 1 / count) * (1 + 1 / rise) ** 2 / 2
        observed = _observed_freedom(self.rows_left - count + 1, rise / (1 + rise))
        return float(beta @ within @ beta) / (1 + rise), 1 / (1 / df + 1 / observed)

    def _degrees_of_freedom(self, weights: Floats) -> float:
        """Barnard and Rubin's (1999)."""
        if not self.imputed or not (total := weights @ self.covariance @ weights):
            return np.inf
        within = np.mean([weights @ one.covariance @ weights for one in self.imputed])
        lost = max(float(1 - within / total), 0)
        observed = _observed_freedom(self.rows_left, lost)
        return float(1 / (lost**2 / (len(self.imputed) - 1) + 1 / observed))

    def contrast(self, weights: Floats) -> Interval:
        """A weighted sum of the coefficients."""
        plain = self._wald(weights, self.covariance, self._degrees_of_freedom(weights), self.method)
        if self.profiles and np.count_nonzero(weights) == 1 and (times := float(weights.sum())) > 0:
            one = self.profiles[int(weights.argmax())]
            scaled: dict[str, Any] = {
                k: times * getattr(one, k) for k in ("estimate", "se", "lower", "upper")
            }
            plain = replace(one, **scaled)
        if self.robust is None:
            return plain
        method = f"cluster-robust, t with {self.clusters - 1} degrees of freedom"
        robust = self._wald(weights, self.robust, self.clusters - 1, method)
        if self.profiles is None:
            return robust
        if plain.reason:
            return plain
        # Separated rows have small residuals of one sign, so the sandwich alone collapses.
        lower = np.fmin(plain.lower, robust.lower)
        se, upper, p = np.fmax(
            [plain.se, plain.upper, plain.p], [robust.se, robust.upper, robust.p]
        )
        return Interval(
            plain.estimate, se, lower, upper, p, f"the wider of {plain.method} and {method}"
        )

    def _wald(self, weights: Floats, covariance: Floats, df: float, method: str) -> Interval:
        value, variance = float(weights @ self.coefficients), float(weights @ covariance @ weights)
        if not variance > 1e-12 * float(weights @ self.covariance @ weights):
            return Interval(value, reason="no interval: the clusters give no standard error")
        se = variance**0.5
        reach, p = special.stdtrit(df, 0.975) * se, 2 * special.stdtr(df, -abs(value / se))
        return Interval(value, se, value - reach, value + reach, p, method)


def _observed_freedom(complete: float, lost: float) -> float:
    left = max(complete, 1)
    return (1 - 2 / (left + 3)) * left * (1 - lost)


def infer(
    x: Floats, y: Floats, coefficients: Floats, firth: bool, clusterings: Sequence[Integers]
) -> Inference:
    """Starts from the fit's `coefficients`. Allows for up to two clusterings of the rows."""
    design, profiles, ratio = whiten_tempered(x), None, None
    start = np.linalg.solve(design.back, coefficients)
    beta, covariance = (_firth if firth else _maximum_likelihood)(design.x, y, start)
    if firth:
        profiles = [_profile(design.x, y, beta, weights, covariance) for weights in design.back]
    elif not clusterings:
        null = log_likelihood(y, np.full(len(y), special.logit(y.mean())))
        ratio = 2 * (log_likelihood(y, design.x @ beta) - null)
    inference = Inference(
        design.back @ beta, design.back @ covariance @ design.back.T, ratio, profiles
    )
    if not clusterings:
        return inference
    influence = fit_logistic(design.x, y, start=beta, firth=firth).influence(design.x, y)
    return _clustered(inference, influence @ design.back.T, clusterings)


def _maximum_likelihood(x: Floats, y: Floats, start: Floats) -> tuple[Floats, Floats]:
    from statsmodels.discrete.discrete_model import Logit  # a second to import

    with np.errstate(over="ignore"):
        fit = Logit(y, x, hasconst=True, check_rank=False).fit(start, disp=False)
        return fit.params, fit.cov_params()


def _firth(x: Floats, y: Floats, start: Floats) -> tuple[Floats, Floats]:
    fit = fit_logistic(x, y, start=start, firth=True)
    return fit.coefficients, firth_covariance(x, fit)


def infer_weighted(
    x: Floats, outcome: AtHorizon, coefficients: Floats, clusterings: Sequence[Integers]
) -> Inference:
    """The sandwich allows for the censoring weights being estimated (Blanche et al. 2023)."""
    design, y = whiten_tempered(x), outcome.events.astype(float)
    start = np.linalg.solve(design.back, coefficients)
    fit = fit_logistic(design.x, y, weights=outcome.weights, start=start)
    effects = (design.x @ fit.covariance @ design.back.T) * (y - fit.risks)[:, None]
    influence = np.column_stack([outcome.influence(column) for column in effects.T])
    inference = Inference(
        design.back @ fit.coefficients, influence.T @ influence, method="sandwich"
    )
    return _clustered(inference, influence, clusterings) if clusterings else inference


def _clustered(
    inference: Inference, influence: Floats, clusterings: Sequence[Integers]
) -> Inference:
    robust = sandwich(influence, clusterings)
    return replace(inference, robust=robust, clusters=fewest_clusters(clusterings))


def fewest_clusters(clusterings: Sequence[Integers]) -> int:
    return min(len(np.unique(clusters)) for clusters in clusterings)


def sandwich(influence: Floats, clusterings: Sequence[Integers], adjust: bool = True) -> Floats:
    """As R's sandwich::vcovCL. Of two clusterings, what they share is counted once."""

    def one_way(clusters: Integers) -> Floats:
        codes = np.unique(clusters, return_inverse=True)[1]
        sums = np.column_stack([np.bincount(codes, column) for column in influence.T])
        return np.asarray(sums.T @ sums * len(sums) / (len(sums) - adjust))

    if len(clusterings) == 1:
        return one_way(clusterings[0])
    first, second = clusterings
    return one_way(first) + one_way(second) - one_way(first * (second.max() + 1) + second)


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
