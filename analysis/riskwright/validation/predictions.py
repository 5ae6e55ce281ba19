"""Predictions, and the extracts that bring them back from the workers."""

from dataclasses import dataclass, replace

import numpy as np

from riskwright.arrays import Floats, Integers
from riskwright.cohort import Cohort
from riskwright.cohort.cohort import select
from riskwright.errors import FitError
from riskwright.models.forecast import Forecast
from riskwright.validation.tasks import Fit


@dataclass(frozen=True, eq=False)
class Predictions:
    split: str
    rows: Integers
    forecast: Forecast
    unseen: dict[str, int]  # by predictor, the rows with a level that this fit's training lacked

    @property
    def values(self) -> Floats:
        return self.forecast.values


def predict_test(fit: Fit) -> Predictions:
    return _predict(fit, fit.cohort, fit.split.test)


@dataclass(frozen=True)
class PredictExternal:
    cohort: Cohort

    def __call__(self, fit: Fit) -> Predictions:
        coding, name = fit.fitted.coding, fit.procedure.name
        if strange := int((coding.stratum(self.cohort.frame) < 0).sum()):
            raise FitError(
                f"Model {name!r} has no baseline for {strange:,} patients of {self.cohort.name}, "
                "whose "
                f"{' and '.join(coding.strata.names)} no development patient shares. Merge "
                "strata, or exclude them.",
                name,
            )
        return _predict(fit, self.cohort, np.arange(len(self.cohort)))


def _predict(fit: Fit, cohort: Cohort, rows: Integers) -> Predictions:
    frame = select(cohort.frame, fit.procedure.inputs)
    frame = frame if len(rows) == len(frame) else frame.take(rows)
    forecast = fit.fitted.forecast(frame)
    if not np.isfinite(forecast.values).all():
        name = fit.procedure.name
        raise FitError(
            f"Model {name!r} gave missing or infinite predictions. Check its settings.", name
        )
    if (cuts := fit.fitted.cuts) is not None:
        forecast = replace(forecast, cuts=np.broadcast_to(cuts, (len(rows), *cuts.shape)))
    if gate := fit.fitted.gate:
        forecast = replace(forecast, rejected=gate.rejects(frame)[:, None] * 1.0)
    return Predictions(fit.split.name, rows, forecast, fit.fitted.unseen(frame))
