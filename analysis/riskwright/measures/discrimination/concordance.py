"""The C statistic: how often the patient with the earlier event has the higher prediction.

A pair is comparable if one has the event, and the other is still at risk after it, is censored at
that very time, or has had a competing event (Wolbers et al. 2009). A tied prediction counts half.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from riskwright.arrays import Floats, Integers
from riskwright.errors import Undefined
from riskwright.kernels.survival.concordance import pairs_with_later
from riskwright.measures.base import Scored, Statistic, by_fold, measure, once
from riskwright.outcomes import AtHorizon
from riskwright.outcomes.timeline import COMPETING, EVENT, Timeline

PERIODS = 8
DECLARED = {"variance": "infinitesimal jackknife", "outcome": AtHorizon, "scale": "score"}


@dataclass(frozen=True)
class _Pairs:
    concordant: float
    comparable: float
    by_row: Callable[[], Floats]  # the same two sums, over the pairs that each row is in


@once
def _ranks(scored: Scored) -> Integers:
    """Risks can round to 1, and so tie, where their linear predictors do not."""
    ordering = scored.values if scored.linear is None else scored.linear
    return np.unique(ordering, return_inverse=True)[1]


def _places(timeline: Timeline) -> Integers:
    return np.asarray(2 * timeline.ticks + (timeline.status != EVENT))


@once
def _with_later(scored: Scored) -> Floats:
    """Each event's concordant and comparable pairs with the rows that outlast it."""
    timeline, ones = scored.timed.timeline, np.ones(len(scored))
    asks = timeline.status == EVENT
    return np.array(pairs_with_later(_ranks(scored), _places(timeline), asks, ones))


def _pairs(scored: Scored, weighted: bool, limited: bool) -> _Pairs:
    if (key := (_pairs, weighted, limited)) not in scored.memo:
        each_own = weighted and not scored.timed.censoring.independent
        scored.memo[key] = (
            _by_period(scored) if each_own else _count_pairs(scored, weighted, limited)
        )
    return scored.memo[key]


def _count_pairs(scored: Scored, weighted: bool, limited: bool) -> _Pairs:
    timeline, ranks = scored.timed.timeline, _ranks(scored)
    leads = scored.events if limited else timeline.status == EVENT
    weight = 1 / timeline.uncensored[timeline.ticks] if weighted else np.ones(len(scored))
    # For the leader and for the other: the weight of a pair is their product.
    kinds = [(_places(timeline), leads * weight**2, np.ones(len(scored)))]
    led = kinds[0][1] * _with_later(scored)
    if (competing := timeline.status == COMPETING).any():
        kinds.append((len(timeline.times) - timeline.ticks, leads * weight, competing * weight))
        at, lead, other = kinds[1]
        led += lead * np.array(pairs_with_later(ranks, at, leads, other))

    def by_row() -> Floats:
        flipped = ranks.max() - ranks
        return led + sum(
            other * np.array(pairs_with_later(flipped, at.max() - at, other > 0, lead))
            for at, lead, other in kinds
        )

    return _Pairs(float(led[0].sum()), float(led[1].sum()), by_row)


def _by_period(scored: Scored) -> _Pairs:
    """Uno's pairs, where each patient has a curve of censoring of their own.

    Follow-up is cut into a few periods. A pair whose event is in one period counts if the other
    patient's outcome is known at its end, and is weighted by the inverse of its chance of that.
    """
    outcome, ranks = scored.timed, _ranks(scored)
    # A competing event comes last, since that patient never has the event.
    places = _places(outcome.timeline)
    places = np.where(outcome.timeline.status == COMPETING, places.max() + 1, places)
    times = np.sort(outcome.time[outcome.events])
    ends = np.unique(
        times[np.arange(1, PERIODS + 1) * len(times) // PERIODS - 1] if len(times) else []
    )
    periods = []
    for start, end in zip([-np.inf, *ends], ends, strict=False):
        seen = outcome.at(end)
        leads = seen.events & (seen.time > start)
        periods.append(
            (seen, leads, leads * np.array(pairs_with_later(ranks, places, leads, seen.weights)))
        )
    concordant, comparable = sum((led @ seen.weights for seen, _, led in periods), np.zeros(2))

    def by_row() -> Floats:
        total, flipped = np.zeros((2, len(ranks))), (ranks.max() - ranks, places.max() - places)
        for seen, leads, led in periods:
            both = led + np.array(pairs_with_later(*flipped, seen.known, seen.weigh(leads)))
            total += [seen.influence(each) for each in both]
        return total

    return _Pairs(float(concordant), float(comparable), by_row)


def _concordance(scored: Scored, weighted: bool, limited: bool = True) -> Statistic:
    """As for the AUC, only rows of one fold are compared."""
    scored.timed.require_follow_up()
    folds = [_pairs(fold, weighted, limited) for fold in by_fold(scored)]
    if not (comparable := sum(fold.comparable for fold in folds)):
        raise Undefined("no comparable pairs" if scored.events.any() else "no events")
    value = min(sum(fold.concordant for fold in folds) / comparable, 1.0)

    def influence() -> Floats:
        pooled = folds[0] if scored.folds is None else _pairs(scored, weighted, limited)
        agreeing, every = pooled.by_row()
        share = pooled.concordant / pooled.comparable
        return np.asarray((agreeing - share * every) / pooled.comparable)

    return Statistic(value, influence)


@measure("Harrell’s C", pooled="logit", **DECLARED)
def harrell_c(scored: Scored) -> Statistic:
    """The share of comparable pairs that are concordant, over the events up to the horizon.

    The top of this file says which pairs are comparable. A tied prediction counts one half. Higher
    is better. Source: Harrell et al. 1982.
    """
    return _concordance(scored, weighted=False)


@measure("C, all follow-up", **DECLARED)
def harrell_c_all_times(scored: Scored) -> Statistic:
    """Harrell's C over every event in follow-up, including those after the horizon.

    A tied prediction counts one half. Higher is better. Source: Harrell et al. 1982.
    """
    if (scored.events == (scored.timed.timeline.status == EVENT)).all():
        return harrell_c(scored)
    return _concordance(scored, weighted=False, limited=False)


@measure("Uno’s C", pooled="logit", **DECLARED)
def uno_c(scored: Scored) -> Statistic:
    """The C statistic with each pair weighted by the inverse of its chance of being seen.

    A tied prediction counts one half. Higher is better. Under independent censoring the variance
    takes the weights as fixed, as R's survival does. Source: Uno et al. 2011; with competing
    events, Wolbers et al. 2014; with censoring that depends on the patient, Gerds et al. 2013.
    """
    return _concordance(scored, weighted=True)
