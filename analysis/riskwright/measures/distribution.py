"""The distribution of predictions among events and non-events, as shares in equal bins."""

from functools import partial

import numpy as np

from riskwright.arrays import Floats
from riskwright.errors import Undefined
from riskwright.measures.base import CurveMeasure, Scored, add_curve, both_classes


def _bin_centres(scored: Scored, thresholds: list[float]) -> Floats:
    lowest, highest = np.quantile(scored.values, [0.001, 0.999])
    if highest - lowest < 1e-12:
        raise Undefined("every prediction is the same")
    edges: Floats = np.linspace(lowest, highest, 41)
    return (edges[1:] + edges[:-1]) / 2


def histogram(scored: Scored, centres: Floats, *, events: bool) -> Floats:
    """The outer bins take the tails."""
    both_classes(scored)
    bins = np.searchsorted((centres[1:] + centres[:-1]) / 2, scored.values)
    counts = np.bincount(bins, scored.outcome.weigh(scored.events == events), len(centres))
    return np.asarray(counts / counts.sum())


for _name, _events in (("events", True), ("non_events", False)):
    _shares = partial(histogram, events=_events)
    add_curve(
        CurveMeasure(
            f"{_name}_histogram",
            _bin_centres,
            _shares,
            scale="score",
            corrected=False,
            within_class=True,
        )
    )
