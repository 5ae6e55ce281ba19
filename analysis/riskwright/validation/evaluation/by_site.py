"""Internal-external validation: each site is scored by a model that was built without it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import expit, logit

from riskwright.arrays import Floats
from riskwright.cohort.cohort import select
from riskwright.measures.base import Scored
from riskwright.models.finishing import log_odds
from riskwright.models.forecast import Forecast
from riskwright.validation.evaluation.evaluator import (
    Assessment,
    Evaluation,
    curves_of,
    fixed_evidence,
)
from riskwright.validation.evaluation.quantities import Subset
from riskwright.validation.predictions import Predictions, predict_test
from riskwright.validation.running.runner import Fits
from riskwright.validation.running.tasks import Fit, Need
from riskwright.validation.schemes.resampling import LeaveSiteOut

LEVEL_ROWS = 1000  # on which the fits' levels are compared
RANKING_CURVES = ("roc", "precision_recall")


def _level(fit: Fit) -> Floats:
    """Return a fit's mean prediction, by target, of some rows that are the same for every fit."""
    frame = select(fit.cohort.frame, fit.procedure.inputs)
    values = fit.fitted.predict(frame.iloc[:: len(frame) // LEVEL_ROWS + 1])
    return (log_odds(values) if fit.procedure.method.output() == "risk" else values).mean(axis=0)


@dataclass(frozen=True, eq=False)
class BySite(Evaluation):
    """Every measure comes from the patients of all the left-out sites together.

    A site with many events is predicted by a fit that saw fewer, and so gets lower risks. That
    would bias any comparison of patients across sites. So for ranks and for the calibration slope,
    which ignore a model's overall level, the fits are first moved to one level.
    """

    scheme: LeaveSiteOut

    def needs(self) -> list[Need[Any]]:
        extracts = (predict_test, _level) if self.procedure.method.learns else (predict_test,)
        return [Need(self.procedure, self.scheme, extract) for extract in extracts]

    def predictions(self, fits: Fits) -> list[Predictions]:
        return fits.done(self.needs()[0])

    def first_repeat(self, fits: Fits) -> list[Predictions]:
        return self.predictions(fits)

    def forecast(self, fits: Fits) -> Forecast:
        made = self.predictions(fits)
        whole = made[0].blank(len(self.scheme.sites))
        for part in made:
            whole.put(part.rows, part.forecast)
        return whole

    def levelled(self, fits: Fits) -> Forecast:
        """Return the predictions, as if every fit had had the mean level of them all."""
        forecast = self.forecast(fits)
        if not self.procedure.method.learns:
            return forecast
        levels = np.array(fits.done(self.needs()[1]))
        shifts = (levels.mean(axis=0) - levels)[self.scheme.groups[self.scheme.sites]]
        are_risks = self.selection.scale == "risk"
        moved = (logit(forecast.values) if are_risks else forecast.values) + shifts
        if not any(np.ptp(made.values, axis=0).any() for made in self.predictions(fits)):
            flat = np.ptp(moved, axis=0) < 1e-9  # rounding error must not rank anyone
            moved = np.where(flat, moved[0], moved)
        return replace(forecast, values=expit(moved) if are_risks else moved, linear=None)

    def scored_once(self, fits: Fits, subset: Subset) -> Scored[Any]:
        return subset.scored(np.arange(len(subset.members)), self.forecast(fits))

    def assess(self, fits: Fits, subset: Subset) -> Assessment:
        scored = self.scored_once(fits, subset)
        levelled = subset.scored(np.arange(len(subset.members)), self.levelled(fits))
        assessment = Assessment(scored)
        for quantity in (q for q in self.selection.quantities(subset) if not q.measure.variant):
            ignores_level = quantity.ranks or quantity.measure.name == "calibration_slope"
            assessment.evidence[quantity] = fixed_evidence(
                quantity, levelled if ignores_level else scored
            )
        for rows, ranking in ((levelled, True), (scored, False)):
            names = [
                c.name
                for c in self.selection.curves(subset)
                if (c.name in RANKING_CURVES) == ranking
            ]
            assessment.curves += curves_of(replace(self.selection, only=names), subset, rows)
        return assessment
