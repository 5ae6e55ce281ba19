"""Intervals and tests from coefficients and their covariance, with clusters and imputations."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import special

from riskwright.arrays import Floats, Integers
from riskwright.measures.intervals import Interval


@dataclass(frozen=True, eq=False)
class Inference:
    """A regression's coefficients, with all that their intervals and tests are computed from."""

    coefficients: Floats  # any intercept first
    covariance: Floats
    likelihood_ratio: float | None = None  # the χ² against a model with no predictors
    profiles: list[Interval] | None = None  # profile-likelihood intervals, of a Firth regression
    robust: Floats | None = None  # the cluster-robust covariance
    clusters: int = 0
    method: str = "Wald"  # of `covariance`
    imputed: Sequence[Inference] = ()  # those that it pools
    rows_left: float = np.inf  # the residual degrees of freedom of each imputation's fit
    library: str | None = None  # the library that gave these coefficients, if one did
    freedoms: Floats | None = None  # each coefficient's degrees of freedom, where they are few

    @classmethod
    def pooled(cls, each: Sequence[Inference], rows_left: float) -> Inference:
        """By Rubin's rules, from each imputation's robust covariance if it has one."""
        plain = [
            replace(one, covariance=one.sampling_covariance, robust=None, profiles=None)
            for one in each
        ]
        beta, total = rubin([one.coefficients for one in plain], [one.covariance for one in plain])
        robust = each[0].robust is not None
        method = f"Rubin’s rules over {len(each)} imputations"
        method += ", cluster-robust" if robust else ""
        return cls(
            beta,
            total,
            method=method,
            imputed=plain,
            rows_left=each[0].clusters - 1 if robust else rows_left,
            clusters=each[0].clusters,
            freedoms=each[0].freedoms,
            library=next((one.library for one in each if one.library), None),
        )

    def clustered(
        self, influence: Floats, clusterings: Sequence[Integers], adjust: bool = True
    ) -> Inference:
        """The same with a cluster-robust covariance, or unchanged if there are no clusters.

        `influence` has each row's first-order effect on each coefficient. `adjust` multiplies the
        covariance by G / (G - 1) for G clusters.
        """
        if not clusterings:
            return self
        robust = sandwich(influence, clusterings, adjust)
        return replace(self, robust=robust, clusters=fewest_clusters(clusterings))

    @property
    def sampling_covariance(self) -> Floats:
        return self.covariance if self.robust is None else self.robust

    def joint(self, columns: Integers, single: bool = False) -> Interval:
        """Wald's χ² that these coefficients are all 0. With clusters, P is Hotelling's."""
        beta, count = self.coefficients[columns], len(columns)
        covariance = self.sampling_covariance[np.ix_(columns, columns)]
        scale = np.sqrt(np.diag(covariance).clip(1e-300))
        if (
            single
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
        """The degrees of freedom of a pooled contrast (Barnard and Rubin 1999)."""
        if not self.imputed or not (total := weights @ self.covariance @ weights):
            return np.inf
        within = np.mean([weights @ one.covariance @ weights for one in self.imputed])
        lost = max(float(1 - within / total), 0)
        observed = _observed_freedom(self.rows_left, lost)
        return float(1 / (lost**2 / (len(self.imputed) - 1) + 1 / observed))

    def contrast(self, weights: Floats) -> Interval:
        """The estimate, 95% interval and test of a weighted sum of the coefficients."""
        df = self._degrees_of_freedom(weights)
        if self.freedoms is not None:
            df = float(self.freedoms[weights != 0].min(initial=df))
        plain = self._wald(weights, self.covariance, df, self.method)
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


def rubin(estimates: Sequence[Floats], covariances: Sequence[Floats]) -> tuple[Floats, Floats]:
    """Pool the fits to several imputations by Rubin's rules: the estimate and its covariance."""
    mean, m = np.mean(estimates, axis=0), len(estimates)
    deviations = np.array(estimates) - mean
    return mean, np.mean(covariances, axis=0) + (1 + 1 / m) * deviations.T @ deviations / max(
        m - 1, 1
    )
