"""Net benefit and the decision curve (Vickers and Elkin 2006)."""

from functools import partial

import numpy as np

from riskwright.arrays import Floats, Integers
from riskwright.kernels.compiled import compiled
from riskwright.measures.base import (
    CurveMeasure,
    Scored,
    Statistic,
    add_curve,
    mean_for_all,
    mean_of,
    measure,
)
from riskwright.measures.observed import observed_among
from riskwright.measures.thresholds.classification import EVERYONE, cell_counts, cell_ratio
from riskwright.outcomes import AtHorizon, Binary, Label, Sampled, Transported
from riskwright.outcomes.timeline import CENSORED, EVENT

BOUNDS = (-np.inf, 1.0)


@measure("Net benefit", bounds=BOUNDS, over="threshold")
def net_benefit(scored: Scored, threshold: float) -> Statistic:
    """True positives minus false positives times the odds of the threshold, per patient.

    Both come from the risk that is observed among the positives. A prediction equal to the
    threshold is positive. Higher is better. Source: Vickers and Elkin 2006; with censoring, Vickers
    et al. 2008.
    """
    positive, n = scored.values >= threshold, len(scored)
    if not (share := float(positive.mean())):
        return Statistic(0.0, lambda: np.zeros(n))
    risk = observed_among(scored, positive)
    gain = (risk.value - threshold) / (1 - threshold)
    return Statistic(
        share * gain,
        lambda: gain * (positive - share) / n + share * risk.influence() / (1 - threshold),
    )


@measure("Net benefit", "net_benefit", outcome=AtHorizon, bounds=BOUNDS, over="threshold")
def timed_net_benefit(scored: Scored, threshold: float) -> Statistic:
    """Net benefit at a horizon. Where each patient has their own weight, only events need one.

    Higher is better. Source: Vickers et al. 2008.
    """
    if scored.timed.censoring.independent:
        return net_benefit(scored, threshold)
    positive = scored.values >= threshold
    treated, found = (
        mean_for_all(positive, scored.outcome),
        mean_of((scored.events & positive) * 1.0, scored.outcome),
    )
    return Statistic(
        (found.value - threshold * treated.value) / (1 - threshold),
        lambda: (found.influence() - threshold * treated.influence()) / (1 - threshold),
    )


@measure("Net benefit", "net_benefit", outcome=Transported, bounds=BOUNDS, over="threshold")
@measure("Net benefit", "net_benefit", outcome=Sampled, bounds=BOUNDS, over="threshold")
def weighted_net_benefit(scored: Scored, threshold: float) -> Statistic:
    """Net benefit from the weighted two-by-two table, for rows weighted to another population."""
    return cell_ratio(
        scored, threshold, (0, 0, -threshold / (1 - threshold), 1), EVERYONE, "no rows"
    )


def decision_curve(scored: Scored, thresholds: Floats) -> Floats:
    *_, false_positives, true_positives = cell_counts(scored, thresholds) / len(scored)
    return np.asarray(true_positives - false_positives * thresholds / (1 - thresholds))


def timed_decision_curve(scored: Scored, thresholds: Floats) -> Floats:
    """Where the positives' follow-up ends before the horizon, their last estimate stands."""
    outcome = scored.timed
    outcome.require_follow_up()
    passed = np.searchsorted(thresholds, scored.values, side="right")
    positives = np.cumsum(np.bincount(passed, minlength=len(thresholds) + 1)[::-1])[-2::-1]
    if not outcome.censoring.independent:
        found = cell_counts(scored, thresholds)[-1]
        return np.asarray((found - thresholds * positives) / len(scored) / (1 - thresholds))
    early = np.flatnonzero(outcome.time <= outcome.horizon)
    early = early[
        np.argsort(2 * outcome.timeline.ticks[early] + (outcome.status[early] == CENSORED))
    ]
    risks = _nested_incidence(passed[early], outcome.status[early], positives.astype(float))
    return np.asarray(positives / len(scored) * (risks - thresholds) / (1 - thresholds))


@compiled
def _nested_incidence(passed: Integers, status: Integers, at_risk: Floats) -> Floats:
    """Aalen-Johansen estimates in nested groups, from rows in order of time.

    A row is in its first `passed` groups. Taking tied rows one at a time changes nothing.
    """
    risks, event_free = np.zeros(len(at_risk)), np.ones(len(at_risk))
    for i in range(len(passed)):
        ended, counted = status[i] != CENSORED, status[i] == EVENT
        for k in range(passed[i]):
            share = event_free[k] / at_risk[k]
            risks[k] += counted * share
            event_free[k] -= ended * share
            at_risk[k] -= 1
    return risks


def _plausible_thresholds(scored: Scored, thresholds: list[float], most: float = np.inf) -> Floats:
    """Return a grid up to three times the event rate, and past the study's own thresholds."""
    reach = min(max(3 * scored.outcome.risk, 1.25 * max(thresholds, default=0)), most)
    top = next((top for top in (0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6) if top >= reach), 0.99)
    return np.linspace(0, top, 100 if top == 0.99 else 101)[1:]


def _share_of_patients(cell: int, scored: Scored, thresholds: Floats) -> Floats:
    return np.asarray(cell_counts(scored, thresholds)[cell] / len(scored))


def _label_thresholds(scored: Scored, thresholds: list[float]) -> Floats:
    """Labels share the study's thresholds, so a rare label's grid stops at ten times its rate."""
    return _plausible_thresholds(scored, thresholds, 10 * scored.outcome.risk)


for _name, _cell in (("true_negatives", 0), ("false_positives", 2), ("true_positives", 3)):
    _share = partial(_share_of_patients, _cell)
    add_curve(CurveMeasure(_name, _plausible_thresholds, _share))
    add_curve(CurveMeasure(_name, _label_thresholds, _share, outcome=Label))
_DECISION = partial(CurveMeasure, "decision", bounds=BOUNDS)
add_curve(_DECISION(_plausible_thresholds, decision_curve, outcome=Binary))
add_curve(_DECISION(_label_thresholds, decision_curve, outcome=Label))
add_curve(_DECISION(_plausible_thresholds, timed_decision_curve, outcome=AtHorizon))
