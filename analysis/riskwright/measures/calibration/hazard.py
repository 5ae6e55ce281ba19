"""Published variants of the calibration slope and intercept at a horizon.

They are on the complementary log-log scale, and are kept so that other analyses can be reproduced.
"""

from weakref import WeakKeyDictionary

import numpy as np

from riskwright.arrays import Flags, Floats
from riskwright.errors import Undefined
from riskwright.kernels.algebra import NoMaximum, inverse_root
from riskwright.kernels.links import cloglog, inverse_cloglog
from riskwright.kernels.survival.cox import CoxFit, fit_cox
from riskwright.kernels.survival.risk_sets import RiskSets
from riskwright.measures.base import ANY, Scored, Statistic, both_classes, measure, once
from riskwright.measures.calibration.logistic import standardised
from riskwright.measures.observed import observed
from riskwright.outcomes import AtHorizon, CompetingAtHorizon

COX, PSEUDO_VALUES = "Cox model", "pseudo-values"  # their `variant`
PSEUDO = "sandwich, on pseudo-values"
_RISK_SETS: WeakKeyDictionary[AtHorizon, RiskSets] = WeakKeyDictionary()


@once
def log_hazards(scored: Scored) -> Floats:
    """The log of the cumulative hazard that each risk implies."""
    return cloglog(scored.values) if scored.linear is None else scored.linear


@once
def _inside(scored: Scored) -> Flags:
    """A risk of exactly 0 or 1 has no log hazard, so the slope is that of the other rows."""
    both_classes(scored)
    inside = np.isfinite(log_hazards(scored))
    if not (inside & scored.events).any():
        raise Undefined("every event had a risk of exactly 1")
    return inside


def secondary_model(outcome: AtHorizon, x: Floats, start: Floats | None = None) -> CoxFit:
    """Cox's model of follow-up to the horizon; with competing events, Fine and Gray's."""
    if (sets := _RISK_SETS.get(outcome)) is None:
        sets = RiskSets.of(
            outcome.timeline, outcome.events, subdistribution=True, censoring=outcome.censoring
        )
        _RISK_SETS[outcome] = sets
    try:
        return fit_cox(x, sets, start)
    except NoMaximum:
        raise Undefined("the predictions order the events perfectly") from None


@measure(
    "Calibration slope",
    variant=("calibration_slope", COX),
    variance="Wald",
    outcome=AtHorizon,
    only_if=lambda outcome: not isinstance(outcome, CompetingAtHorizon),
    bounds=ANY,
    limit=1.0,
)
def cox_slope(scored: Scored) -> Statistic:
    """The coefficient of log(-log(1 - risk)) in a Cox model of follow-up to the horizon.

    Tied times are handled by Efron's method. The ideal is 1. Below 1, risks are too extreme.
    It assumes proportional hazards. Source: McLernon et al. 2023.
    """
    inside = _inside(scored)
    z, spread = standardised(scored, log_hazards(scored)[inside])
    outcome = scored.timed if inside.all() else scored.timed.take(np.flatnonzero(inside))
    fit = secondary_model(outcome, z[:, None], np.array([spread]) if spread < 2 else None)

    def influence() -> Floats:
        effects = np.zeros(len(inside))
        effects[inside] = fit.influence()[:, 0] / spread
        return effects

    variance = float(fit.covariance[0, 0]) / spread**2
    return Statistic(float(fit.coefficients[0]) / spread, influence, variance)


@once
def pseudo_values(scored: Scored) -> Floats:
    """Each patient's part in the cumulative incidence, by the infinitesimal jackknife."""
    risk = observed(scored.outcome)
    return risk.value + len(scored) * risk.influence()


def _on_pseudo_values(scored: Scored, x: Floats, scale: float = 1.0) -> Statistic:
    """Least squares through the link, with the log hazard as offset (Gerds et al. 2014).

    The statistic is the last coefficient.
    """
    inside = _inside(scored)
    y, offset = pseudo_values(scored)[inside], log_hazards(scored)[inside]

    def misfit(beta: Floats) -> float:
        return float(np.square(y - inverse_cloglog(offset + x @ beta)).sum())

    beta = np.zeros(x.shape[1])
    for _ in range(100):
        hazard = np.exp(np.minimum(offset + x @ beta, 300))
        residuals, rate = y + np.expm1(-hazard), hazard * np.exp(-hazard)
        try:
            root = inverse_root((x.T * rate**2) @ x)
        except NoMaximum:
            break
        bread, score = root @ root.T, (rate * residuals) @ x
        step = bread @ score
        if np.abs(step).max() < 1e-10:
            effects = np.zeros(len(inside))
            effects[inside] = rate * residuals * (x @ bread[-1]) / scale
            return Statistic(float(beta[-1]) / scale, effects.copy)
        # Residuals are large, so Gauss-Newton steps crawl. Newton's do not, where they go downhill.
        curvature = (x.T * (rate * (rate - residuals * (1 - hazard)))) @ x
        if np.linalg.eigvalsh(curvature)[0] > 0:
            step = np.linalg.solve(curvature, score)
        step /= max(np.abs(step).max(), 1)
        while np.abs(step).max() > 1e-3 and misfit(beta + step) > residuals @ residuals:
            step /= 2
        beta = beta + step
    raise Undefined("the regression on pseudo-values did not converge")


@measure(
    "Calibration intercept",
    variant=("calibration_intercept", PSEUDO_VALUES),
    variance=PSEUDO,
    outcome=AtHorizon,
    direction=0,
    bounds=ANY,
)
def pseudo_intercept(scored: Scored) -> Statistic:
    """The intercept of a regression of pseudo-values that has log(-log(1 - risk)) as its offset.

    The ideal is 0. Above 0, risks are too low. Source: van Geloven et al. 2022.
    """
    return _on_pseudo_values(scored, np.ones((np.count_nonzero(_inside(scored)), 1)))


@measure(
    "Calibration slope",
    variant=("calibration_slope", PSEUDO_VALUES),
    variance=PSEUDO,
    outcome=CompetingAtHorizon,
    bounds=ANY,
    limit=1.0,
)
def pseudo_slope(scored: Scored) -> Statistic:
    """The slope of a regression of pseudo-values on log(-log(1 - risk)), through that link.

    It does not assume proportional subdistribution hazards. The ideal is 1. Below 1, risks are too
    extreme. Source: van Geloven et al. 2022.
    """
    z, spread = standardised(scored, log_hazards(scored)[_inside(scored)])
    beyond_one = _on_pseudo_values(scored, np.column_stack([np.ones(len(z)), z]), spread)
    return Statistic(1 + beyond_one.value, beyond_one.influence)
