"""The smooth calibration curve, and its distance from the diagonal (Austin and Steyerberg 2019).

The curve is a logistic regression of the outcome on a restricted cubic spline of the log odds.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from riskwright.arrays import Floats
from riskwright.kernels.logistic import LogisticFit, whiten
from riskwright.kernels.splines import place_knots, spline_basis
from riskwright.measures.base import (
    CurveMeasure,
    Scored,
    Statistic,
    Undefined,
    add_curve,
    both_classes,
    measure,
    once,
)
from riskwright.measures.calibration import recalibrate
from riskwright.measures.intervals import Z, distance_limits, normal_draws

FEWEST_EVENTS = 10


@dataclass(frozen=True)
class Smooth:
    risk_range: tuple[float, float]
    knots: Floats
    back: Floats
    fit: LogisticFit
    unit_influence: Callable[[], Floats] | None

    def basis(self, risks: Floats) -> Floats:
        terms = _terms(logit(np.clip(risks, *self.risk_range)), self.knots)
        return np.asarray(terms @ self.back[1:] + self.back[0])

    @cached_property
    def covariance(self) -> Floats:
        if self.unit_influence is None:
            return self.fit.covariance
        influence = self.unit_influence()
        return influence.T @ influence


def _terms(log_odds: Floats, knots: Floats) -> Floats:
    return spline_basis(log_odds, knots) if len(knots) >= 3 else log_odds[:, None]


@once
def smooth(scored: Scored) -> Smooth:
    """3 knots below 100 events, 4 below 1,000, else 5; fewer if that fit fails."""
    rarer = min(both_classes(scored))
    if rarer < FEWEST_EVENTS:
        raise Undefined(f"a smooth curve needs {FEWEST_EVENTS} events and as many non-events")
    inside = scored.values[(scored.values > 0) & (scored.values < 1)]
    if not len(inside):
        raise Undefined("every risk is exactly 0 or 1")
    # A risk of 0 is put half way to the lowest other risk, and likewise at 1.
    risk_range = max(inside.min() / 2, 1e-300), min((1 + inside.max()) / 2, 1 - 1e-16)
    for count in range(3 if rarer < 100 else 4 if rarer < 1000 else 5, 3, -1):
        try:
            return _fit(scored, risk_range, count)
        except Undefined:
            continue
    return _fit(scored, risk_range, 3)


def _fit(scored: Scored, risk_range: tuple[float, float], count: int) -> Smooth:
    log_odds, y = logit(np.clip(scored.values, *risk_range)), scored.outcome.response()
    knots = place_knots(log_odds, count)
    design = whiten(_terms(log_odds, knots))
    diagonal = log_odds @ design.x / len(y)
    plausible = np.abs(diagonal).max() < 6 and abs(scored.values.mean() - y.mean()) < 0.1
    fit = recalibrate(design.x, y, start=diagonal if plausible else None)
    # The closure must not hold `scored`, which holds this fit.
    clustered = Scored(scored.outcome, scored.values, scored.units)
    return Smooth(
        risk_range,
        knots,
        design.back,
        fit,
        None if scored.units is None else lambda: clustered.by_unit(fit.influence(design.x, y)),
    )


@once
def _gaps(scored: Scored) -> Floats:
    return np.sort(np.abs(smooth(scored).fit.risks - scored.values))


@once
def _simulated_gaps(scored: Scored) -> tuple[Floats, Floats]:
    """The signed gaps at 100 evenly spaced ranks of risk, and draws of their errors."""
    curve = smooth(scored)
    risks = np.quantile(scored.values, np.linspace(0.005, 0.995, 100))
    basis = curve.basis(risks)
    linear = basis @ curve.fit.coefficients
    observed = expit(linear)
    return observed - risks, expit(linear + normal_draws(curve.covariance) @ basis.T) - observed


def _distance(scored: Scored, summary: Callable[[Floats], Floats]) -> Statistic:
    """`summary` takes absolute gaps that are sorted along their last axis."""
    value = float(summary(_gaps(scored)))

    def influence() -> Floats:
        raise Undefined("a distance from the diagonal has no standard error")

    def limits() -> tuple[float, float]:
        gaps, errors = _simulated_gaps(scored)
        return distance_limits(value, gaps, errors, lambda g: summary(np.sort(np.abs(g))))

    return Statistic(value, influence, limits=limits)


def _quantile(ordered: Floats, share: float) -> Floats:
    position = share * (ordered.shape[-1] - 1)
    below, above = ordered[..., int(position)], ordered[..., int(np.ceil(position))]
    return np.asarray(below + (above - below) * (position % 1))


@measure("ICI", variance="simulation", direction=-1)
def ici(scored: Scored) -> Statistic:
    """The mean absolute gap between a patient's risk and the smooth curve."""
    return _distance(scored, lambda gaps: gaps.mean(axis=-1))


@measure("E50", variance="simulation", direction=-1)
def e50(scored: Scored) -> Statistic:
    """The median of those gaps."""
    return _distance(scored, lambda gaps: _quantile(gaps, 0.5))


@measure("E90", variance="simulation", direction=-1)
def e90(scored: Scored) -> Statistic:
    """Their 90th percentile."""
    return _distance(scored, lambda gaps: _quantile(gaps, 0.9))


def calibration_curve(scored: Scored, risks: Floats) -> Floats:
    curve = smooth(scored)
    return np.asarray(expit(curve.basis(risks) @ curve.fit.coefficients))


def calibration_band(scored: Scored, risks: Floats) -> tuple[Floats, Floats]:
    curve = smooth(scored)
    basis = curve.basis(risks)
    linear = basis @ curve.fit.coefficients
    reach = Z * np.sqrt(np.einsum("ij,jk,ik->i", basis, curve.covariance, basis))
    return expit(linear - reach), expit(linear + reach)


def _central_risks(scored: Scored, thresholds: list[float]) -> Floats:
    lowest, highest = np.quantile(scored.values, [0.01, 0.99])
    return np.linspace(lowest, highest, 100)


add_curve(CurveMeasure("calibration", _central_risks, calibration_curve, calibration_band))
