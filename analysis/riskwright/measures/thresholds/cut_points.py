"""Choosing a threshold. It is one of the predictions: the highest of equally good ones."""

import numpy as np

from riskwright.measures.base import Scored, both_classes
from riskwright.measures.discrimination.auc import at_or_above, ranking


def best_cut(scored: Scored, best: str) -> tuple[float, float]:
    """The threshold with the highest `f1` or `youden` index, and that value."""
    events, non_events = both_classes(scored)
    ranks = ranking(scored)
    found, false = at_or_above(ranks.events), at_or_above(ranks.non_events)
    merit = (
        2 * found / (found + false + events)
        if best == "f1"
        else found / events - false / non_events
    )
    index = np.flatnonzero(merit >= merit.max() - 1e-12)[-1]
    return float(ranks.values[index]), float(merit[index])


def cut_for_specificity(scored: Scored, specificity: float) -> float:
    """The lowest prediction that would do as a threshold; or else, just above them all."""
    both_classes(scored)
    ranks = ranking(scored)
    false = at_or_above(ranks.non_events)
    enough = ranks.values[false <= (1 - specificity + 1e-12) * false[0]]
    return float(enough[0] if len(enough) else np.nextafter(ranks.values[-1], np.inf))


def cut_for_sensitivity(scored: Scored, sensitivity: float) -> float:
    both_classes(scored)
    ranks = ranking(scored)
    found = at_or_above(ranks.events)
    return float(ranks.values[np.flatnonzero(found >= sensitivity * found[0] * (1 - 1e-12))[-1]])
