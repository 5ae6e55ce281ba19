"""Which of an evaluation's estimates R computes in the same way as we do."""

from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np

from riskwright.results import Estimate
from riskwright.validation.evaluation.evaluator import Evaluation, OutOfFold, SingleFit
from riskwright.validation.evaluation.quantities import Subset
from riskwright.validation.evaluation.resampled_intervals import CrossValidated
from riskwright.validation.running.runner import Fits


def _everyone(evaluation: Evaluation, column: int) -> Subset:
    return next(c for c in evaluation.subsets if c.column == column and not (c.group or c.whole))


def has_plain_errors(evaluation: Evaluation, fits: Fits, column: int) -> bool:
    """Whether the standard errors of this target are the textbook ones, which R gives too.

    Ours are wider where predictions come from several fits, or rows share a patient or a site.
    """
    if not isinstance(evaluation, SingleFit):
        return False
    return evaluation.scored_once(fits, _everyone(evaluation, column)).independent


def comparable(
    rows: Iterable[Estimate],
    names: Collection[str],
    evaluation: Evaluation,
    fits: Fits,
    column: int,
) -> list[Estimate]:
    """The estimates of the named measures that are defined in every repeat.

    Our mean leaves out a repeat in which a measure is undefined, and R's does not.
    """
    found = [row for row in rows if row.measure in names and np.isfinite(row.estimate)]
    if not (found and isinstance(evaluation, OutOfFold) and evaluation.scheme.repeats > 1):
        return found
    fewer = replace(evaluation, selection=replace(evaluation.selection, only=tuple(names)))
    partly_defined = {
        (quantity.measure.name, quantity.argument if quantity.measure.over == "threshold" else None)
        for quantity, each in fewer.assess(fits, _everyone(evaluation, column)).evidence.items()
        if isinstance(each, CrossValidated) and np.isnan(each.values).any()
    }
    return [row for row in found if (row.measure, row.threshold) not in partly_defined]
