"""The area under one end of the ROC curve, not rescaled (McClish 1989; Dodd and Pepe 2003)."""

import numpy as np

from riskwright.arrays import Flags, Floats
from riskwright.errors import Undefined
from riskwright.measures.base import Scored, Statistic, both_classes, measure, rarer
from riskwright.measures.discrimination.auc import ranking, within_folds

DECLARED = {"scale": "score", "over": "floor", "within_class": True}


@measure("Partial AUC", **DECLARED)
def partial_auc(scored: Scored, floor: float) -> Statistic:
    """Sensitivity, integrated over the specificities from `floor` to 1, and not rescaled.

    Tied predictions form a sloping part of the curve. Higher is better. Source: McClish 1989.
    """
    return _area(scored, 1 - floor, at_top=True)


@measure("Partial AUC", **DECLARED)
def partial_auc_by_sensitivity(scored: Scored, floor: float) -> Statistic:
    """Specificity, integrated over the sensitivities from `floor` to 1, and not rescaled.

    Tied predictions form a sloping part of the curve. Higher is better. Source: Dodd and Pepe 2003.
    """
    return _area(scored, 1 - floor, at_top=False)


def _area(scored: Scored, width: float, at_top: bool) -> Statistic:
    """The curve is walked from one end, up by one class and across by the other. Ties slope."""
    events, non_events = both_classes(scored)
    ranks, way = ranking(scored), slice(None, None, -1 if at_top else 1)
    shares = (ranks.events[way] / events, ranks.non_events[way] / non_events)
    up, across = shares if at_top else shares[::-1]
    starts, heights = np.cumsum(across) - across, np.cumsum(up) - up
    room = (width - starts).clip(0)
    inside = np.divide(np.minimum(room, across), across, out=(room > 0) * 1.0, where=across > 0)
    under = inside * (room - inside * across / 2)  # what a step up at this value adds to the area
    value = float(up @ under)

    def influence() -> Floats:
        if rarer(scored) < 2:
            raise Undefined("its variance needs two events and two non-events")
        pushed = inside * (heights + inside * up / 2 - up @ inside)
        rising: Flags = scored.events == at_top
        totals = (events, non_events) if at_top else (non_events, events)
        return scored.outcome.influence(
            np.where(
                rising,
                (ranks.of_rows(under[way]) - value) / totals[0],
                (ranks.of_rows(pushed[way]) - across @ pushed) / totals[1],
            )
        )

    if scored.folds is None:
        return Statistic(value, influence)
    return Statistic(
        float(within_folds(scored, lambda f: _area(f, width, at_top).value)), influence
    )
