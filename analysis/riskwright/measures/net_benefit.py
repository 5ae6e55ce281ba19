"""Net benefit and the decision curve (Vickers and Elkin 2006)."""

import numpy as np

from riskwright.arrays import Floats
from riskwright.measures.base import CurveMeasure, Scored, Statistic, add_curve, measure
from riskwright.measures.classification import EVERYONE, cell_counts, cell_ratio


@measure("Net benefit", bounds=(-np.inf, 1.0), over="threshold")
def net_benefit(scored: Scored, threshold: float) -> Statistic:
    """True positives less false positives times the odds of the threshold, per patient."""
    odds = threshold / (1 - threshold)
    return cell_ratio(scored, threshold, (0, 0, -odds, 1), EVERYONE, "no rows")


def decision_curve(scored: Scored, thresholds: Floats) -> Floats:
    *_, false_positives, true_positives = cell_counts(scored, thresholds) / len(scored)
    return np.asarray(true_positives - false_positives * thresholds / (1 - thresholds))


def _plausible_thresholds(scored: Scored, thresholds: list[float]) -> Floats:
    """Up to three times the event rate, and past the study's own thresholds."""
    reach = max(3 * float(scored.events.mean()), 1.25 * max(thresholds, default=0))
    top = next((top for top in (0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6) if top >= reach), 0.99)
    return np.linspace(0, top, 100 if top == 0.99 else 101)[1:]


add_curve(CurveMeasure("decision", _plausible_thresholds, decision_curve, bounds=(-np.inf, 1.0)))
