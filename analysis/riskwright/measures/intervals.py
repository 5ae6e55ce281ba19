"""95% intervals for a statistic of fixed predictions."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri, stdtr, stdtrit

from riskwright.arrays import Floats
from riskwright.measures.base import Measure, Scored, Statistic

Z = float(ndtri(0.975))
NAN = float("nan")


@dataclass(frozen=True)
class Interval:
    """An estimate with its 95% limits. What is undefined is NaN, and `reason` says why."""

    estimate: float = NAN
    se: float = NAN
    lower: float = NAN
    upper: float = NAN
    p: float = NAN
    method: str = ""
    reason: str = ""
    df: float = NAN  # of the t distribution, where the interval allows for sites


def critical_value(freedom: float) -> float:
    """Return the number of standard errors that a 95% interval reaches."""
    return float(stdtrit(freedom, 0.975)) if np.isfinite(freedom) else Z


def variance_of(statistic: Statistic, scored: Scored) -> float:
    """With sites, it never gives a narrower interval than if their patients were independent."""
    if statistic.variance is not None and scored.independent:
        return statistic.variance
    influence = statistic.influence()
    variance = float(np.square(scored.by_unit(influence)).sum())
    if scored.site_shares is None:
        return variance
    plain = float(np.square(scored.by_patient(influence)).sum())
    return max(variance, plain * (Z / critical_value(scored.freedom)) ** 2)


def limits(
    measure: Measure, value: float, variance: float, statistic: Statistic, freedom: float
) -> Interval:
    """The interval on the measure's own scale, kept within its bounds."""
    found = _normal_limits(measure, value, variance * (critical_value(freedom) / Z) ** 2, statistic)
    if np.isinf(freedom) or np.isnan(found.se):
        return found
    return replace(found, se=float(np.sqrt(variance)), df=freedom)


def _normal_limits(
    measure: Measure, value: float, variance: float, statistic: Statistic
) -> Interval:
    se = float(np.sqrt(variance))
    if measure.interval == "wilson" and (trials := statistic.trials):
        if se > 1e-12 and 1e-12 < value < 1 - 1e-12:
            # The effective number of trials carries any clustering or resampling noise.
            effective = value * (1 - value) / variance
        else:  # nothing shows how alike a patient's rows are, so they count as one
            effective = min(trials(), (statistic.patients or trials)())
        if measure.within_class:  # a heavy stratum that happens to be all right has no variance
            effective = min(effective, trials())
        lower, upper = _wilson(value, effective)
    elif not se > 1e-12 or (measure.interval != "wald" and value in measure.bounds):
        return Interval(value, reason="no interval: the data give no estimate of its error")
    elif measure.interval == "log":
        with np.errstate(over="ignore"):
            lower, upper = value * np.exp(np.array([-Z, Z]) * se / value)
    elif measure.interval == "logit":
        lower, upper = expit(logit(value) + np.array([-Z, Z]) * se / (value * (1 - value)))
    else:
        lower, upper = value - Z * se, value + Z * se
    return Interval(value, se, max(lower, measure.bounds[0]), min(upper, measure.bounds[1]))


def _wilson(share: float, trials: float) -> tuple[float, float]:
    centre = share + Z**2 / (2 * trials)
    reach = Z * np.sqrt(share * (1 - share) / trials + Z**2 / (4 * trials**2))
    scale = 1 + Z**2 / trials
    return min((centre - reach) / scale, share), max((centre + reach) / scale, share)


def two_sided_p(estimate: float, se: float, freedom: float = np.inf) -> float:
    size = -abs(estimate / se)
    return float(2 * (stdtr(freedom, size) if np.isfinite(freedom) else ndtr(size)))


def normal_draws(covariance: Floats, count: int = 400) -> Floats:
    """The same draws at every call, in pairs of opposite sign."""
    values, vectors = np.linalg.eigh(covariance)
    root = (vectors * np.sqrt(np.maximum(values, 0))) @ vectors.T
    half = np.random.default_rng(0).standard_normal((count // 2, len(values))) @ root
    return np.vstack([half, -half])


def distance_limits(
    value: float, gaps: Floats, errors: Floats, distance: Callable[[Floats], Floats]
) -> tuple[float, float]:
    """Limits for a distance from perfect calibration, given simulated errors of its parts.

    Noise alone makes such a distance positive, so a Wald interval would often exclude a true 0.
    The lower limit shrinks the gaps toward 0 for as long as noise could still explain the value.
    """
    shares = np.linspace(0, 1, 6)
    observed = float(distance(gaps))
    simulated = [distance(share * gaps + errors) for share in shares]
    reach = np.maximum.accumulate(np.quantile(simulated, 0.975, axis=1))
    smallest = float(distance(np.interp(observed, reach, shares) * gaps))
    lower = value * smallest / observed if observed > 0 else 0.0
    return lower, value + Z * float(simulated[-1].std())
