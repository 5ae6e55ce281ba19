"""How well predictions rank patients. A higher value always means a higher risk."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from riskwright.arrays import Floats, Integers
from riskwright.errors import Undefined
from riskwright.measures.base import (
    CurveMeasure,
    Scored,
    Statistic,
    add_curve,
    both_classes,
    by_fold,
    measure,
    once,
    rarer,
)
from riskwright.outcomes import AtHorizon, Binary, Sampled


@dataclass(frozen=True)
class Ranking:
    """(Weighted) counts at each distinct prediction, from the lowest up."""

    values: Floats
    events: Floats
    non_events: Floats
    order: Integers
    sorted_ranks: Integers

    def of_rows(self, by_value: Floats) -> Floats:
        spread = np.empty(len(self.order))
        spread[self.order] = by_value[self.sorted_ranks]
        return spread


@once
def ranking(scored: Scored) -> Ranking:
    order = np.argsort(scored.values)
    ordered = scored.values[order]
    new = np.append(True, ordered[1:] != ordered[:-1])
    ranks = np.cumsum(new) - 1
    events, others = (
        np.bincount(ranks, scored.outcome.weigh(rows)[order]).astype(float)
        for rows in (scored.events, ~scored.events)
    )
    return Ranking(ordered[new], events, others, order, ranks)


def at_or_above(counts: Floats) -> Floats:
    return np.cumsum(counts[::-1])[::-1]


def within_folds(scored: Scored, compute: Callable[[Scored], Floats | float]) -> Floats:
    """A mean over folds, weighted by their pairs of an event and a non-event.

    Two fits break each other's ties, and against the outcome: a fold with more events was
    predicted from rows with fewer. So only rows of one fold are compared.
    """
    usable = {}
    for fold in by_fold(scored):
        with suppress(Undefined):
            usable[fold] = float(np.prod(both_classes(fold)))
    if not usable:
        raise Undefined("no fold has both an event and a non-event")
    return np.asarray(np.average([compute(fold) for fold in usable], 0, list(usable.values())))


@measure("AUC", outcome=AtHorizon, scale="score", within_class=True, pooled="logit")
@measure(
    "AUC",
    variance="weighted DeLong",
    outcome=Sampled,
    scale="score",
    within_class=True,
    pooled="logit",
)
@measure("AUC", variance="DeLong", outcome=Binary, scale="score", within_class=True, pooled="logit")
def auc(scored: Scored) -> Statistic:
    """The probability that a patient with the event has a higher prediction than one without.

    A tie counts one half. At a horizon, a non-event is anyone without the event by then, competing
    events included. Higher is better. Source: DeLong et al. 1988; at a horizon, Blanche et al.
    2013.
    """
    events, non_events = both_classes(scored)
    ranks = ranking(scored)
    outranks = (np.cumsum(ranks.non_events) - ranks.non_events / 2) / non_events
    value = float(ranks.events @ outranks / events)

    def influence() -> Floats:
        if rarer(scored) < 2:
            raise Undefined("its variance needs two events and two non-events")
        outranked = (at_or_above(ranks.events) - ranks.events / 2) / events
        sizes = np.array([events, non_events])
        counted = np.bincount(scored.events)[::-1] if scored.outcome.stratified else sizes
        divisors = sizes * np.sqrt(1 - 1 / counted)
        effects: Floats = np.where(
            scored.events,
            (ranks.of_rows(outranks) - value) / divisors[0],
            (ranks.of_rows(outranked) - value) / divisors[1],
        )
        return scored.outcome.influence(effects)

    if scored.folds is not None:
        return Statistic(float(within_folds(scored, lambda fold: auc(fold).value)), influence)
    return Statistic(min(value, 1.0), influence)


@measure("Average precision", scale="score", interval="logit")
def average_precision(scored: Scored) -> Statistic:
    """The mean, over the events, of the precision at that patient's own prediction.

    Tied predictions form one step of the curve. Higher is better. It is defined as in scikit-
    learn's `average_precision_score`.
    """
    events, _ = both_classes(scored)
    ranks = ranking(scored)
    flagged = np.maximum(at_or_above(ranks.events + ranks.non_events), 1e-300)
    precision = at_or_above(ranks.events) / flagged
    value = float(ranks.events @ precision / events)

    def influence() -> Floats:
        as_positive = precision - value + np.cumsum(ranks.events / flagged)
        as_flagged = np.cumsum(ranks.events * precision / flagged)
        effects = scored.events * ranks.of_rows(as_positive) - ranks.of_rows(as_flagged)
        return scored.outcome.influence(effects / events)

    return Statistic(min(value, 1.0), influence)


def roc_curve(scored: Scored, false_positive_rates: Floats) -> Floats:
    if scored.folds is None:
        return np.asarray(np.interp(false_positive_rates, *_roc_points(scored)))
    # A mean along diagonals has the folds' mean area. So has a vertical one, but that credits each
    # fold's top few patients with perfect specificity.
    sums = np.linspace(0, 2, 2001)

    def along_diagonals(fold: Scored) -> Floats:
        rates, sensitivity = _roc_points(fold)
        return np.asarray(np.interp(sums, rates + sensitivity, rates))

    rates = within_folds(scored, along_diagonals)
    return np.asarray(np.interp(false_positive_rates, rates, sums - rates).clip(0, 1))


def _roc_points(scored: Scored) -> tuple[Floats, Floats]:
    (events, non_events), ranks = both_classes(scored), ranking(scored)
    rates = np.append(0, np.cumsum(ranks.non_events[::-1])) / non_events
    return rates, np.append(0, np.cumsum(ranks.events[::-1])) / events


def precision_recall_curve(scored: Scored, recalls: Floats) -> Floats:
    """The precision at the highest threshold that reaches each recall."""
    both_classes(scored)
    ranks = ranking(scored)
    found = np.cumsum(ranks.events[::-1])
    precision = found / np.maximum(np.cumsum((ranks.events + ranks.non_events)[::-1]), 1e-300)
    return np.asarray(precision[np.searchsorted(found, recalls * found[-1] * (1 - 1e-12))])


add_curve(
    CurveMeasure(
        "roc", lambda *_: np.linspace(0, 1, 200), roc_curve, scale="score", within_class=True
    )
)
add_curve(
    CurveMeasure(
        "precision_recall",
        lambda *_: np.linspace(0.005, 1, 200),
        precision_recall_curve,
        scale="score",
    )
)
