"""Calibration of the mean risk, and of the spread of risks."""

import numpy as np

from riskwright.arrays import Flags, Floats
from riskwright.errors import Undefined
from riskwright.kernels.algebra import NoMaximum
from riskwright.kernels.links import logit
from riskwright.kernels.logistic import LogisticFit, fit_logistic
from riskwright.kernels.outliers import centre_and_spread
from riskwright.measures.base import (
    ANY,
    Scored,
    Statistic,
    both_classes,
    by_fold,
    mean_for_all,
    measure,
    once,
)
from riskwright.measures.observed import observed
from riskwright.outcomes import Binary, Sampled, Transported
from riskwright.outcomes.timed import AtHorizon


def certain_and_wrong(scored: Scored) -> bool:
    """Return whether a risk of exactly 0 had the event, or one of exactly 1 did not."""
    return bool((scored.outcome.known & (scored.values == ~scored.events)).any())


@once
def log_odds_of(scored: Scored) -> tuple[Flags, Floats, Floats]:
    """A risk of exactly 0 or 1 has no log odds, so these are of the other rows."""
    both_classes(scored)
    inside = (scored.values > 0) & (scored.values < 1)
    if not (inside := inside & scored.outcome.known).any():
        raise Undefined("every risk is exactly 0 or 1")
    return inside, logit(scored.values[inside]), scored.events[inside].astype(float)


def standardised(scored: Scored, linear: Floats) -> tuple[Floats, float]:
    """The linear predictor in units of its own spread, and that spread."""
    centre, spread = centre_and_spread(linear)
    if spread < 1e-9 or all(np.ptp(fold.values) == 0 for fold in by_fold(scored)):
        raise Undefined("every risk is the same")
    return (linear - centre) / spread, spread


def row_weights(scored: Scored, rows: Flags | slice = slice(None)) -> Floats | None:
    outcome = scored.outcome
    return (
        outcome.weigh(np.ones(len(scored)))[rows]
        if outcome.reweighted or outcome.censored
        else None
    )


def recalibrate(
    x: Floats,
    y: Floats,
    weights: Floats | None,
    offset: Floats | float = 0.0,
    start: Floats | None = None,
) -> LogisticFit:
    try:
        return fit_logistic(x, y, offset=offset, weights=weights, start=start)
    except NoMaximum:
        raise Undefined("the predictions separate events from non-events") from None


def unweighted_effects(scored: Scored, fit: LogisticFit, x: Floats, y: Floats) -> Floats:
    """Return each row's effect on the coefficients, for each unit of its weight.

    A row with a large weight for censoring draws the fit to itself, and so hides its own effect.
    Its leverage restores that, as in the HC3 variance (MacKinnon and White 1985).
    """
    pulls, residuals = x @ fit.covariance, y - fit.risks
    if scored.outcome.censored and fit.weights is not None:
        leverage = np.einsum("ij,ij->i", pulls, x) * fit.weights * fit.risks * (1 - fit.risks)
        residuals = residuals / (1 - leverage.clip(max=0.9))
    return pulls * residuals[:, None]


def _last_coefficient(
    scored: Scored, fit: LogisticFit, x: Floats, y: Floats, inside: Flags, scale: float = 1.0
) -> Statistic:
    def influence() -> Floats:
        effects = np.zeros(len(inside))
        effects[inside] = unweighted_effects(scored, fit, x, y)[:, -1] / scale
        return scored.outcome.influence(effects)

    variance = float(fit.covariance[-1, -1]) / scale**2 if fit.weights is None else None
    return Statistic(float(fit.coefficients[-1]) / scale, influence, variance)


@measure("Calibration intercept", outcome=AtHorizon, direction=0, bounds=ANY, pooled="plain")
@measure("Calibration intercept", outcome=Sampled, direction=0, bounds=ANY, pooled="plain")
@measure(
    "Calibration intercept",
    variance="Wald",
    outcome=Binary,
    direction=0,
    bounds=ANY,
    pooled="plain",
)
def calibration_intercept(scored: Scored) -> Statistic:
    """The intercept of a logistic regression that has the predicted log odds as its offset.

    The ideal is 0. Above 0, risks are too low. Source: Cox 1958.
    """
    inside, log_odds, y = log_odds_of(scored)
    x = np.ones((len(y), 1))
    fit = recalibrate(x, y, row_weights(scored, inside), log_odds)
    return _last_coefficient(scored, fit, x, y, inside)


@measure("Calibration slope", outcome=AtHorizon, bounds=ANY, limit=1.0, pooled="plain")
@measure("Calibration slope", outcome=Transported, bounds=ANY, limit=1.0, pooled="plain")
@measure("Calibration slope", outcome=Sampled, bounds=ANY, limit=1.0, pooled="plain")
@measure(
    "Calibration slope", variance="Wald", outcome=Binary, bounds=ANY, limit=1.0, pooled="plain"
)
def calibration_slope(scored: Scored) -> Statistic:
    """The slope of a logistic regression of the outcome on the predicted log odds.

    The ideal is 1. Below 1, risks are too extreme. At a horizon, the outcome is the event by then,
    and rows are weighted for censoring. Source: Cox 1958; at a horizon, Blanche et al. 2023.
    """
    inside, log_odds, y = log_odds_of(scored)
    z, spread = standardised(scored, log_odds)
    x = np.array([np.ones(len(y)), z]).T
    plausible = spread < 3 and abs(scored.values.mean() - y.mean()) < 0.1
    start = np.array([log_odds.mean(), spread]) if plausible else None
    fit = recalibrate(x, y, row_weights(scored, inside), start=start)
    return _last_coefficient(scored, fit, x, y, inside, spread)


@measure("Observed/expected", direction=0, bounds=(0.0, np.inf), interval="log", pooled="log")
def oe_ratio(scored: Scored) -> Statistic:
    """The observed risk divided by the mean predicted risk.

    The ideal is 1. Above 1, risks are too low. Source: Van Calster et al. 2016.
    """
    risk, expected = observed(scored.outcome), mean_for_all(scored.values, scored.outcome)
    if expected.value == 0:
        raise Undefined("every risk is 0")
    return risk / expected
