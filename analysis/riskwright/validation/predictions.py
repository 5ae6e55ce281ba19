"""Predictions, and the extracts that bring them back from the workers."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from riskwright.arrays import Floats, Integers
from riskwright.cohort import Cohort
from riskwright.cohort.cohort import select
from riskwright.errors import FitError
from riskwright.models.forecast import Forecast
from riskwright.results.headcount import row_noun
from riskwright.validation.running.tasks import Fit


@dataclass(frozen=True, eq=False)
class Predictions:
    split: str
    marks: NDArray[np.uint8]  # a bit for each row of the cohort
    made: Forecast
    cuts: Floats | None
    unseen: dict[str, int]  # by predictor, the rows with a level that this fit's training lacked

    @property
    def rows(self) -> Integers:
        return np.flatnonzero(np.unpackbits(self.marks).view(bool))

    @property
    def values(self) -> Floats:
        return self.made.values

    @property
    def forecast(self) -> Forecast:
        if (cuts := self.cuts) is None:
            return self.made
        return replace(self.made, cuts=np.broadcast_to(cuts, (len(self.values), *cuts.shape)))

    def blank(self, rows: int) -> Forecast:
        """Room for the like forecast of so many rows."""
        return self.forecast.map(lambda array: np.empty((rows, *array.shape[1:])))


def predict_test(fit: Fit) -> Predictions:
    made = _predict(fit, fit.cohort, fit.split.test)
    fit.tested[:] = [made.values]
    return made


@dataclass(frozen=True)
class PredictExternal:
    cohort: Cohort

    def __call__(self, fit: Fit) -> Predictions:
        coding, name = fit.fitted.coding, fit.procedure.name
        if strange := int((coding.stratum(self.cohort.frame) < 0).sum()):
            noun = row_noun(self.cohort.units)
            raise FitError(
                f"Model {name!r} has no baseline for {strange:,} {noun}s of {self.cohort.name}, "
                f"whose {' and '.join(coding.strata.names)} no development patient shares. Merge "
                "strata, or exclude them.",
                name,
            )
        return _predict(fit, self.cohort, np.arange(len(self.cohort)))


def _predict(fit: Fit, cohort: Cohort, rows: Integers) -> Predictions:
    frame = select(cohort.frame, fit.procedure.inputs)
    frame = frame if len(rows) == len(frame) else frame.take(rows)
    forecast = fit.fitted.forecast(frame)
    lacking = np.isnan(forecast.values).any(axis=1) & fit.procedure.incomplete
    if not np.isfinite(forecast.values[~lacking]).all():
        name = fit.procedure.name
        raise FitError(
            f"Model {name!r} gave missing or infinite predictions. Check its settings.", name
        )
    if (gate := fit.fitted.gate) or fit.procedure.incomplete:
        rejected = lacking | (gate.rejects(frame) if gate else False)
        forecast = replace(
            forecast, rejected=np.tile(rejected[:, None] * 1.0, forecast.values.shape[1])
        )
    marks = np.zeros(len(cohort), dtype=bool)
    marks[rows] = True
    return Predictions(
        fit.split.name, np.packbits(marks), forecast, fit.fitted.cuts, fit.fitted.unseen(frame)
    )
