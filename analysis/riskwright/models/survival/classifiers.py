"""The methods for a binary outcome that also serve a timed one, by a fit at each horizon."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from riskwright.arrays import Floats
from riskwright.errors import FitError
from riskwright.models.base.equations import Equation, FittedRows, resting_on_one_cluster
from riskwright.models.learners.catalogue import LEARNERS
from riskwright.models.learners.classifier import ClassifierMethod
from riskwright.models.learners.searched import SearchedMethod
from riskwright.models.method import method
from riskwright.models.regression.inference import infer_weighted
from riskwright.models.regression.logistic import FittedLogistic, LogisticMethod
from riskwright.models.survival.by_horizon import ByHorizon, FittedByHorizon
from riskwright.models.training import Fitted, Training
from riskwright.outcomes import Outcome, TimeToEvent


@dataclass(frozen=True, eq=False, kw_only=True)
class FittedLogisticByHorizon(FittedByHorizon):
    fits: Sequence[FittedLogistic]

    def equations(self, rows: FittedRows) -> list[Equation]:
        """Only maximum likelihood has intervals, because Firth's sandwich estimate can collapse."""
        equations, outcome = super().equations(rows), cast(TimeToEvent, rows.outcome)
        x = self.coding.matrix(rows.frame)
        single = resting_on_one_cluster(self.coding, x, rows.clusterings)
        for index, (fit, horizon) in enumerate(zip(self.fits, self.horizons, strict=True)):
            if rows.with_inference and not fit.firth:
                found = infer_weighted(x, outcome.at(horizon), fit.coefficients, rows.clusterings)
                equations[index] = replace(equations[index], inference=found, single_cluster=single)
        return equations


@method("logistic", "firth", outcome=TimeToEvent)
class TimedLogisticMethod(ByHorizon, LogisticMethod):
    fitted_class = FittedLogisticByHorizon

    def mismatch(self, outcome: Outcome) -> tuple[str, str] | None:
        for option, given in (("select", self.select), ("shrink", self.shrink)):
            if given:
                return (
                    option,
                    "with a timed outcome, this is for `cox` or `fine_gray`. Use one of those "
                    "methods, or remove this option.",
                )
        return None

    def separation(self, training: Training) -> Iterator[FitError]:
        """It depends on the horizon, so only the fit finds it."""
        return iter(())

    def quick_refitter(self, training: Training) -> Callable[[Floats], Fitted | None] | None:
        """Each sample has censoring weights of its own, so there is no quick way."""
        return None

    def pooled_and_shrunk(
        self, fits: Sequence[Fitted], xs: Sequence[Floats], training: Training, factor: float
    ) -> Fitted:
        models = cast(Sequence[FittedLogisticByHorizon], fits)
        pooled = [
            each[0].with_coefficients(np.mean([fit.coefficients for fit in each], axis=0))
            for each in zip(*(model.fits for model in models), strict=True)
        ]
        return self.joined(pooled, models[0].horizons)


@method(*LEARNERS, outcome=TimeToEvent)
class TimedSearchedMethod(ByHorizon, SearchedMethod):
    pass


@method("classifier", outcome=TimeToEvent)
class TimedClassifierMethod(ByHorizon, ClassifierMethod):
    pass
