"""The Brier score, and its parts: Brier = reliability - resolution + uncertainty."""

from collections.abc import Iterator

import numpy as np

from riskwright.arrays import Floats, Integers
from riskwright.errors import Undefined
from riskwright.kernels.compiled import reordered
from riskwright.measures.base import Scored, Statistic, both_classes, mean_of, measure, once
from riskwright.measures.calibration.deciles import deciles
from riskwright.measures.intervals import distance_limits, normal_draws
from riskwright.outcomes import AtHorizon, Binary
from riskwright.outcomes.timed import EARLIER
from riskwright.outcomes.timeline import CENSORED, EVENT


@measure("Brier score", direction=-1, pooled="logit")
@once
def brier(scored: Scored) -> Statistic:
    """The mean squared difference between the outcome (0 or 1) and the risk.

    Lower is better. Source: Brier 1950; with weights for censoring, Graf et al. 1999.
    """
    return mean_of(np.square(scored.events - scored.values), scored.outcome)


@measure("Uncertainty", outcome=Binary, direction=0, bounds=(0.0, 0.25))
@once
def brier_uncertainty(scored: Scored) -> Statistic:
    """The Brier score of giving everyone these rows' own event rate.

    It describes the rows and not the model, so it has no better direction. Source: Murphy 1973.
    """
    return mean_of(np.square(scored.events - scored.outcome.risk), scored.outcome)


@measure("Scaled Brier score", bounds=(-np.inf, 1.0))
def scaled_brier(scored: Scored) -> Statistic:
    """One minus the Brier score over that of giving everyone the observed risk.

    Higher is better. It is also called the index of prediction accuracy (Kattan and Gerds 2018).
    """
    both_classes(scored)
    model, null = brier(scored), brier_uncertainty(scored)
    ratio = model.value / null.value
    return Statistic(1 - ratio, lambda: (ratio * null.influence() - model.influence()) / null.value)


@measure("Integrated Brier score", outcome=AtHorizon, direction=-1)
def integrated_brier(scored: Scored) -> Statistic:
    """The mean of the Brier score from time 0 to the horizon, by the midpoint rule.

    Lower is better. Source: Graf et al. 1999.
    """
    if scored.earlier is None:
        raise Undefined("the model gives no risks before the horizon")
    timeline, horizon, earlier = scored.timed.timeline, scored.timed.horizon, scored.earlier
    scored.timed.require_follow_up()

    def each() -> Iterator[Statistic]:
        for share, risks in zip(EARLIER, earlier.T, strict=True):
            outcome = scored.timed.at(share * horizon)
            yield mean_of(np.square(outcome.events - risks), outcome)

    def influence() -> Floats:
        return np.asarray(sum(one.influence() for one in each())) / len(EARLIER)

    if not scored.timed.censoring.independent:
        return Statistic(float(np.mean([one.value for one in each()])), influence)
    return Statistic(
        _mean_square(
            np.ascontiguousarray(earlier),
            timeline.ticks,
            timeline.status,
            np.searchsorted(timeline.times, EARLIER * horizon, side="left"),
            np.searchsorted(timeline.times, EARLIER * horizon, side="right"),
            1 / np.maximum(timeline.uncensored, 1e-300),
        ),
        influence,
    )


@reordered
def _mean_square(
    risks: Floats,
    ticks: Integers,
    status: Integers,
    before: Integers,
    by: Integers,
    weights: Floats,
) -> float:
    """`before` and `by` count the distinct times before each column's, and up to it."""
    total = 0.0
    for i, tick in enumerate(ticks):
        ended, counted = status[i] != CENSORED, status[i] == EVENT
        for k in range(len(by)):
            known, event = ended | (tick >= before[k]), counted & (tick < by[k])
            total += known * weights[min(tick, before[k])] * (event - risks[i, k]) ** 2
    return total / risks.size


@measure("Reliability", outcome=Binary, variance="simulation", direction=-1)
def brier_reliability(scored: Scored) -> Statistic:
    """The mean squared difference between observed and predicted risk, over deciles of risk.

    Tied risks stay in one decile. Lower is better. Source: Murphy 1973.
    """
    groups, n = deciles(scored), len(scored)
    events = np.bincount(groups.of_row, scored.outcome.weigh(scored.events))
    gaps = events / groups.sizes - groups.predicted

    def distance(gaps: Floats) -> Floats:
        return np.square(gaps) @ groups.sizes / n

    def residuals() -> Floats:
        return scored.events - scored.values - gaps[groups.of_row]

    def influence() -> Floats:
        gap = gaps[groups.of_row]
        return scored.outcome.influence((2 * gap * residuals() + gap**2 - value) / n)

    def limits() -> tuple[float, float]:
        effects = residuals() / groups.sizes[groups.of_row]
        each = (scored.outcome.influence(effects * (groups.of_row == k)) for k in range(len(gaps)))
        observed = [np.square(scored.by_unit(own)).sum() for own in each]
        # A decile with no events has no observed variance, but its gap is still noise.
        expected = groups.predicted * (1 - groups.predicted) / groups.sizes
        errors = normal_draws(np.diag(np.maximum(observed, expected)))
        return distance_limits(value, gaps, errors, distance)

    value = float(distance(gaps))
    return Statistic(value, influence, limits=limits)


@measure("Resolution", outcome=Binary, bounds=(-np.inf, 0.25))
def brier_resolution(scored: Scored) -> Statistic:
    """The uncertainty plus the reliability, minus the Brier score.

    It includes the variation within deciles, so that the three parts add up exactly. Higher is
    better. Source: the generalised resolution of Stephenson et al. 2008.
    """
    return brier_uncertainty(scored) - (brier(scored) - brier_reliability(scored))
