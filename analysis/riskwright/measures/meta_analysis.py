"""Random-effects meta-analysis: REML, with Hartung and Knapp's interval."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import stdtrit

from riskwright.arrays import Floats


@dataclass(frozen=True)
class Pooled:
    mean: float
    se: float
    tau: float  # the standard deviation between sites
    i2: float
    count: int

    def limits(self, new_site: bool = False) -> Floats:
        """Of the mean; or the prediction interval, for the value at a new site."""
        reach = stdtrit(self.count - 1, 0.975) * np.hypot(self.se, self.tau * new_site)
        return np.array([self.mean - reach, self.mean + reach])


def pool(values: Floats, variances: Floats) -> Pooled:
    def deviance(tau: float) -> float:
        weights = 1 / (variances + tau**2)
        gaps = values - np.average(values, weights=weights)
        return float(weights @ gaps**2 - np.log(weights).sum() + np.log(weights.sum()))

    # The likelihood can have two maxima, one of them at 0.
    grid = np.linspace(0, 1, 101) ** 2 * (np.ptp(values) or 1)
    best = int(np.argmin([deviance(tau) for tau in grid]))
    around = grid[max(best - 1, 0)], grid[min(best + 1, 100)]
    tau = minimize_scalar(deviance, bounds=around, options={"xatol": 1e-10 * grid[-1]}).x
    tau = float(tau) if deviance(tau) < deviance(0) - 1e-12 else 0.0
    weights, k = 1 / (variances + tau**2), len(values)
    mean = float(np.average(values, weights=weights))
    se = np.sqrt(weights @ (values - mean) ** 2 / (k - 1) / weights.sum())
    return Pooled(mean, float(se), tau, between_share(tau, 1 / variances), k)


def between_share(tau: float, precisions: Floats) -> float:
    """Return I², the share of the variation that is between sites (Higgins and Thompson 2002)."""
    total = precisions.sum()
    typical = (len(precisions) - 1) * total / (total**2 - precisions @ precisions)
    return float(tau**2 / (tau**2 + typical))
