"""Measures of the two-by-two table. A patient is positive at or above the threshold.

Under censoring, the cells hold weighted numbers of patients (Blanche et al. 2013).
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from riskwright.arrays import Floats
from riskwright.errors import Undefined
from riskwright.measures.base import Scored, Statistic, class_counts, mean_for_all, measure, once
from riskwright.measures.discrimination.auc import ranking
from riskwright.measures.thresholds.cut_points import cut_for_sensitivity
from riskwright.outcomes import Sampled
from riskwright.results.headcount import patients_among

# Weights of the cells, in this order: true negatives, false negatives, false and true positives.
EVENTS, NON_EVENTS, EVERYONE = (0, 1, 0, 1), (1, 0, 1, 0), (1, 1, 1, 1)
TN, FN, FP, TP = (1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1)
POSITIVES, NEGATIVES = (0, 0, 1, 1), (1, 1, 0, 0)
NO_POSITIVES = "nobody with a known outcome is at or above the threshold"

PROPORTION = {"variance": "Wilson", "scale": "score", "interval": "wilson", "over": "threshold"}
RATIO = {
    "scale": "score",
    "bounds": (0.0, np.inf),
    "interval": "log",
    "over": "threshold",
    "within_class": True,
}
# Wilson's interval counts patients, and a stated prevalence is not a count (Mercaldo et al. 2007).
WEIGHTED = {"outcome": Sampled, "scale": "score", "interval": "logit", "over": "threshold"}


@once
def _cumulative(scored: Scored) -> Floats:
    ranks = ranking(scored)
    counts = np.zeros((2, len(ranks.values) + 1))
    np.cumsum([ranks.non_events, ranks.events], axis=1, out=counts[:, 1:])
    return counts


def cell_counts(scored: Scored, thresholds: Floats) -> Floats:
    """The four cells (rows) at each threshold (columns)."""
    counts = _cumulative(scored)
    below = counts[:, np.searchsorted(ranking(scored).values, thresholds)]
    return np.vstack([below, counts[:, -1:] - below])


def cell_ratio(
    scored: Scored, threshold: float, top: Sequence[float], bottom: Sequence[float], empty: str
) -> Statistic:
    """One weighted sum of the cells over another. `empty` is the reason if the second is 0."""
    if (cell_counts, threshold) not in scored.memo:
        scored.memo[cell_counts, threshold] = cell_counts(scored, np.array([threshold]))[:, 0]
    counts = scored.memo[cell_counts, threshold]
    total = float(counts @ bottom)
    if total == 0:
        raise Undefined(empty)
    value = float(counts @ top) / total

    def of_rows(by_cell: Floats) -> Floats:
        positive = (scored.values >= threshold).view(np.uint8)
        return by_cell.take(positive + positive + scored.events)

    def influence() -> Floats:
        return scored.outcome.influence(of_rows((np.array(top) - value * np.array(bottom)) / total))

    return Statistic(
        value,
        influence,
        trials=lambda: scored.outcome.effective(of_rows(np.array(bottom)) > 0),
        patients=lambda: patients_among(of_rows(np.array(bottom)) > 0, scored.units),
    )


@measure("Positive", direction=0, **PROPORTION)
def positive_rate(scored: Scored, threshold: float) -> Statistic:
    """The share of all patients who are positive.

    A prediction equal to the threshold is positive. It has no better direction.
    """
    share = mean_for_all(scored.values >= threshold, scored.outcome)
    return replace(share, patients=lambda: patients_among(np.ones(len(scored), bool), scored.units))


@measure("Sensitivity", within_class=True, **PROPORTION)
def sensitivity(scored: Scored, threshold: float) -> Statistic:
    """The share of the patients with the event who are positive.

    A prediction equal to the threshold is positive. Higher is better.
    """
    return cell_ratio(scored, threshold, TP, EVENTS, "no events")


@measure("Specificity", within_class=True, **PROPORTION)
def specificity(scored: Scored, threshold: float) -> Statistic:
    """The share of the patients without the event who are negative.

    A prediction equal to the threshold is positive. Higher is better.
    """
    return cell_ratio(scored, threshold, TN, NON_EVENTS, "no non-events")


@measure("PPV", **WEIGHTED)
@measure("PPV", **PROPORTION)
def ppv(scored: Scored, threshold: float) -> Statistic:
    """The positive predictive value: the share of the positives who have the event.

    A prediction equal to the threshold is positive. Higher is better.
    """
    return cell_ratio(scored, threshold, TP, POSITIVES, NO_POSITIVES)


@measure("NPV", **WEIGHTED)
@measure("NPV", **PROPORTION)
def npv(scored: Scored, threshold: float) -> Statistic:
    """The negative predictive value: the share of the negatives who do not have the event.

    A prediction equal to the threshold is positive. Higher is better.
    """
    return cell_ratio(
        scored, threshold, TN, NEGATIVES, "nobody with a known outcome is below the threshold"
    )


@measure("FDR", direction=-1, **WEIGHTED)
@measure("FDR", direction=-1, **PROPORTION)
def false_discovery_rate(scored: Scored, threshold: float) -> Statistic:
    """The share of the positives who do not have the event: one minus the PPV.

    A prediction equal to the threshold is positive. Lower is better.
    """
    return cell_ratio(scored, threshold, FP, POSITIVES, NO_POSITIVES)


def _count(cell: Sequence[int], scored: Scored, threshold: float) -> Statistic:
    """The number of patients in one cell of the two-by-two table, weighted for censoring.

    A prediction equal to the threshold is positive.
    """
    share = cell_ratio(scored, threshold, cell, EVERYONE, "no rows")
    n = int(class_counts(scored).sum())
    return Statistic(round(n * share.value, 6), lambda: n * share.influence())


for _name, _cell in (
    ("true_positives", TP),
    ("true_negatives", TN),
    ("false_positives", FP),
    ("false_negatives", FN),
):
    _declared = {"scale": "score", "direction": 0, "bounds": (0.0, np.inf), "over": "threshold"}
    measure(_name.replace("_", " ").capitalize(), _name, **_declared)(partial(_count, _cell))


@measure("Precision", scale="score", interval="logit", over="sensitivity")
def precision_at_sensitivity(scored: Scored, wanted: float) -> Statistic:
    """The PPV at the highest threshold that reaches the `wanted` sensitivity in these rows.

    A prediction equal to the threshold is positive. Higher is better. Its standard error allows for
    the threshold having been found in the same rows.
    """
    threshold = cut_for_sensitivity(scored, wanted)
    precision, reached = ppv(scored, threshold), sensitivity(scored, threshold)

    def influence() -> Floats:
        reach = min(2 * np.sqrt(wanted * (1 - wanted) / scored.events.sum()), wanted / 2)
        ends = [cut_for_sensitivity(scored, min(wanted + side * reach, 1)) for side in (-1, 1)]
        rise, run = (
            np.diff([each(scored, end).value for end in ends])[0] for each in (ppv, sensitivity)
        )
        return precision.influence() - (rise / run if run else 0) * reached.influence()

    return Statistic(precision.value, influence)


@measure("Accuracy", **PROPORTION)
def accuracy(scored: Scored, threshold: float) -> Statistic:
    """The share of all patients who are true positives or true negatives.

    A prediction equal to the threshold is positive. Higher is better.
    """
    return cell_ratio(scored, threshold, (1, 0, 0, 1), EVERYONE, "no rows")


@measure("F1", scale="score", interval="logit", over="threshold")
def f1(scored: Scored, threshold: float) -> Statistic:
    """The harmonic mean of sensitivity and PPV: 2 TP / (2 TP + FP + FN).

    A prediction equal to the threshold is positive. Higher is better.
    """
    return cell_ratio(scored, threshold, (0, 0, 0, 2), (0, 1, 1, 2), "no events and no positives")


def _likelihood_ratio(
    scored: Scored, threshold: float, events: Sequence[int], non_events: Sequence[int], empty: str
) -> Statistic:
    top = cell_ratio(scored, threshold, events, EVENTS, "no events")
    bottom = cell_ratio(scored, threshold, non_events, NON_EVENTS, "no non-events")
    if bottom.value == 0:
        raise Undefined(empty)
    return top / bottom


@measure("LR+", **RATIO)
def positive_likelihood_ratio(scored: Scored, threshold: float) -> Statistic:
    """Sensitivity divided by one minus specificity.

    A prediction equal to the threshold is positive. Higher is better. Its interval is on the log
    scale (Simel et al. 1991).
    """
    return _likelihood_ratio(scored, threshold, TP, FP, "no false positives")


@measure("LR−", direction=-1, **RATIO)
def negative_likelihood_ratio(scored: Scored, threshold: float) -> Statistic:
    """One minus sensitivity, divided by specificity.

    A prediction equal to the threshold is positive. Lower is better. Its interval is on the log
    scale (Simel et al. 1991).
    """
    return _likelihood_ratio(scored, threshold, FN, TN, "no true negatives")
