"""The equations that make up a final regression model, pooled over any imputations."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from riskwright.models.base.equations import Equation, FittedRows
from riskwright.models.base.inference import Inference
from riskwright.results.names import COMPETING_EVENT
from riskwright.validation.running.tasks import Fit


@dataclass(frozen=True)
class Equations:
    """Takes a final fit's equations. Their standard errors allow for the column `cluster`."""

    cluster: str | None

    def __call__(self, fit: Fit) -> list[Equation]:
        cohort, fitted = fit.cohort, fit.fitted
        # Terms that were screened on these rows have no valid intervals.
        valid = not fit.procedure.method.can_overfit
        rows = FittedRows(cohort.frame, cohort.outcome, cohort.clusterings(self.cluster), valid)
        if not fitted.parts:
            return fitted.equations(rows)
        found = [_pooled(each) for each in zip(*map(self, fit.parts()), strict=False)]
        if "shrinkage" not in fitted.facts:
            return found
        shrunk, *_ = fitted.equations(replace(rows, with_inference=False))
        return [shrunk, *(equation for equation in found if equation.variant == COMPETING_EVENT)]


def _pooled(each: Sequence[Equation]) -> Equation:
    if len(each) == 1:
        return each[0]
    first, inferences = each[0], [equation.inference for equation in each if equation.inference]
    left = first.sample_size - len(first.coefficients)
    return replace(
        first,
        coefficients=np.mean([equation.coefficients for equation in each], axis=0),
        inference=Inference.pooled(inferences, left) if len(inferences) == len(each) else None,
    )
