"""The smooth calibration curve, and its distance from the diagonal (Austin and Steyerberg 2019).

The curve is a regression of the outcome on a restricted cubic spline of the linear predictor:
logistic, and at a horizon weighted for censoring. The distances also have published variants, from
Cox's or Fine and Gray's regression (Austin et al. 2020, 2022), which assume proportional hazards.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from operator import attrgetter

import numpy as np

from riskwright.arrays import Floats
from riskwright.errors import Undefined
from riskwright.kernels.algebra import Whitened, whiten
from riskwright.kernels.links import cloglog, expit, inverse_cloglog, logit
from riskwright.kernels.splines import place_knots, spline_basis
from riskwright.measures.base import (
    CurveMeasure,
    Scored,
    Statistic,
    add_curve,
    both_classes,
    measure,
    once,
    rarer,
    sorted_predictions,
)
from riskwright.measures.calibration.hazard import COX, secondary_model
from riskwright.measures.calibration.logistic import (
    recalibrate,
    row_weights,
    unweighted_effects,
)
from riskwright.measures.intervals import Z, critical_value, distance_limits, normal_draws
from riskwright.outcomes import AtHorizon

FEWEST_EVENTS = 10
Link = Callable[[Floats], Floats]


@dataclass(frozen=True)
class _Spline:
    """From risks to the terms of the regression."""

    link: Link
    risk_range: tuple[float, float]
    knots: Floats

    @classmethod
    def of(cls, risks: Floats, link: Link, count: int) -> _Spline:
        inside = risks[(risks > 0) & (risks < 1)]
        if not len(inside):
            raise Undefined("every risk is exactly 0 or 1")
        # A risk of 0 is put half way to the lowest other risk, and likewise at 1.
        lowest, highest = float(inside.min()), float(inside.max())
        risk_range = max(lowest / 2, 1e-300), min((1 + highest) / 2, 1 - 1e-16)
        return cls(link, risk_range, place_knots(link(np.clip(risks, *risk_range)), count))

    def terms(self, risks: Floats) -> Floats:
        linear = self.link(np.clip(risks, *self.risk_range))
        return spline_basis(linear, self.knots) if len(self.knots) >= 3 else linear[:, None]

    def design(self, risks: Floats) -> tuple[Whitened, Floats]:
        """Also the coefficients of the diagonal."""
        terms = self.terms(risks)
        design = whiten(terms)
        return design, terms[:, 0] @ design.x / len(risks)


@dataclass(frozen=True)
class Smooth:
    spline: _Spline
    inverse: Link
    back: Floats
    coefficients: Floats
    find_covariance: Callable[[], Floats]  # it must not hold the `Scored` that holds this

    def basis(self, risks: Floats) -> Floats:
        return np.asarray(self.spline.terms(risks) @ self.back[1:] + self.back[0])

    def __call__(self, risks: Floats) -> Floats:
        return self.inverse(self.basis(risks) @ self.coefficients)

    @cached_property
    def covariance(self) -> Floats:
        return self.find_covariance()


def _enough(scored: Scored) -> Scored:
    """Return a copy of the sample for a curve to hold, or raise if it has too few events."""
    both_classes(scored)
    if rarer(scored) < FEWEST_EVENTS:
        raise Undefined(f"a smooth curve needs {FEWEST_EVENTS} events and as many non-events")
    return replace(scored, memo={})


@once
def smooth(scored: Scored) -> Smooth:
    """3 knots below 100 events, 4 below 1,000, else 5; fewer if that fit fails."""
    most = 5 if rarer(scored) >= 1000 else 4 if rarer(scored) >= 100 else 3
    scored = _enough(scored)
    for count in range(most, 3, -1):
        with suppress(Undefined):
            return _logistic(scored, count)
    return _logistic(scored, 3)


def _logistic(scored: Scored, count: int) -> Smooth:
    spline, y = _Spline.of(sorted_predictions(scored), logit, count), scored.events.astype(float)
    design, diagonal = spline.design(scored.values)
    plausible = np.abs(diagonal).max() < 6 and abs(scored.values.mean() - y.mean()) < 0.1
    fit = recalibrate(design.x, y, row_weights(scored), start=diagonal if plausible else None)

    def covariance() -> Floats:
        if scored.independent and fit.weights is None:
            return fit.covariance
        effects = unweighted_effects(scored, fit, design.x, y)
        return _sandwich(scored, np.column_stack(list(map(scored.outcome.influence, effects.T))))

    return Smooth(spline, expit, design.back, fit.coefficients, covariance)


@once
def hazard_smooth(scored: Scored) -> Smooth:
    """3 knots. The intercept is the log of the baseline cumulative hazard at the horizon."""
    scored = _enough(scored)
    outcome, spline = scored.timed, _Spline.of(scored.values, cloglog, 3)
    design, diagonal = spline.design(scored.values)
    fit = secondary_model(
        outcome, design.x[:, 1:], diagonal[1:] if np.abs(diagonal[1:]).sum() < 2 else None
    )

    def covariance() -> Floats:
        slopes = fit.influence()
        return _sandwich(scored, np.column_stack([fit.baseline_influence(slopes), slopes]))

    coefficients = np.append(np.log(fit.partial.jumps.sum()), fit.coefficients)
    return Smooth(spline, inverse_cloglog, design.back, coefficients, covariance)


def _sandwich(scored: Scored, influence: Floats) -> Floats:
    by_unit = scored.by_unit(influence)
    return by_unit.T @ by_unit * (critical_value(scored.freedom) / Z) ** 2


def _simulated_differences(scored: Scored, curve: Smooth) -> tuple[Floats, Floats]:
    """Return observed minus predicted risk at 100 quantiles of risk, and draws of its errors."""
    risks = np.quantile(sorted_predictions(scored), np.linspace(0.005, 0.995, 100))
    basis = curve.basis(risks)
    linear = basis @ curve.coefficients
    observed, errors = curve.inverse(linear), normal_draws(curve.covariance) @ basis.T
    return observed - risks, curve.inverse(linear + errors) - observed


def _distance(
    scored: Scored, share: float | None, fit: Callable[[Scored], Smooth] = smooth
) -> Statistic:
    """Return this quantile of the distances from the diagonal, or with None their mean."""
    curve, memo = fit(scored), scored.memo
    if (_distance, fit) not in memo:
        risks = sorted_predictions(scored)
        memo[_distance, fit] = np.sort(np.abs(curve(risks) - risks))

    def summary(gaps: Floats) -> Floats:
        own = np.abs(gaps)
        return own.mean(axis=-1) if share is None else _quantile(np.sort(own), share)

    ordered = memo[_distance, fit]
    value = float(ordered.mean() if share is None else _quantile(ordered, share))

    def influence() -> Floats:
        raise Undefined("a distance from the diagonal has no standard error")

    def limits() -> tuple[float, float]:
        if (_simulated_differences, fit) not in memo:
            memo[_simulated_differences, fit] = _simulated_differences(scored, curve)
        gaps, errors = memo[_simulated_differences, fit]
        return distance_limits(value, gaps, errors, summary)

    return Statistic(value, influence, limits=limits)


def _quantile(ordered: Floats, share: float) -> Floats:
    position = share * (ordered.shape[-1] - 1)
    below, above = ordered[..., int(position)], ordered[..., int(np.ceil(position))]
    return np.asarray(below + (above - below) * (position % 1))


@measure("ICI", variance="simulation", direction=-1)
def ici(scored: Scored) -> Statistic:
    """The mean absolute difference between a patient's risk and the smooth curve.

    Lower is better. Source: Austin and Steyerberg 2019.
    """
    return _distance(scored, None)


@measure("E50", variance="simulation", direction=-1)
def e50(scored: Scored) -> Statistic:
    """The median absolute difference between a patient's risk and the smooth curve.

    Lower is better. Source: Austin and Steyerberg 2019.
    """
    return _distance(scored, 0.5)


@measure("E90", variance="simulation", direction=-1)
def e90(scored: Scored) -> Statistic:
    """The 90th percentile of the absolute difference between a patient's risk and the smooth curve.

    Lower is better. Source: Austin and Steyerberg 2019.
    """
    return _distance(scored, 0.9)


def _hazard_distance(share: float | None, scored: Scored) -> Statistic:
    """A distance from the curve of a Cox model, or with competing events a Fine-Gray model.

    Lower is better. Source: Austin et al. 2020, 2022.
    """
    return _distance(scored, share, hazard_smooth)


for _name, _share in (("ici", None), ("e50", 0.5), ("e90", 0.9)):
    measure(
        _name.upper(),
        f"hazard_{_name}",
        variant=(_name, COX),
        outcome=AtHorizon,
        only_if=attrgetter("censoring.independent"),
        variance="simulation",
        direction=-1,
    )(partial(_hazard_distance, _share))


def calibration_curve(scored: Scored, risks: Floats) -> Floats:
    return smooth(scored)(risks)


def calibration_band(scored: Scored, risks: Floats) -> tuple[Floats, Floats]:
    curve = smooth(scored)
    basis = curve.basis(risks)
    linear = basis @ curve.coefficients
    reach = Z * np.sqrt(np.einsum("ij,jk,ik->i", basis, curve.covariance, basis))
    return curve.inverse(linear - reach), curve.inverse(linear + reach)


def _central_risks(scored: Scored, thresholds: list[float]) -> Floats:
    lowest, highest = np.quantile(sorted_predictions(scored), [0.01, 0.99])
    return np.linspace(lowest, highest, 100)


add_curve(CurveMeasure("calibration", _central_risks, calibration_curve, calibration_band))
