"""Internal-external validation: each site is scored by a model that was built without it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit, logit

from riskwright.arrays import Integers
from riskwright.errors import Undefined
from riskwright.measures import Interval
from riskwright.measures.base import Measure, Scored, Statistic
from riskwright.measures.intervals import variance_of
from riskwright.measures.meta_analysis import Pooled, pool
from riskwright.models.forecast import Forecast
from riskwright.validation.evaluation.evaluator import (
    Assessment,
    Evaluation,
    curves_of,
    fixed_evidence,
)
from riskwright.validation.evaluation.quantities import Subset
from riskwright.validation.evaluation.resampled_intervals import Fixed
from riskwright.validation.predictions import Predictions, predict_test
from riskwright.validation.running.runner import Fits
from riskwright.validation.running.tasks import Need
from riskwright.validation.schemes.resampling import LeaveSiteOut

FEWEST_SITES = 3
# A transformation, its slope and its inverse.
LINKS: dict[str, tuple[Callable[[Any], Any], ...]] = {
    "logit": (logit, lambda x: 1 / (x * (1 - x)), expit),
    "log": (np.log, lambda x: 1 / x, np.exp),
    "plain": (np.asarray, np.ones_like, np.asarray),
}


@dataclass(frozen=True, eq=False)
class OverSites:
    each: Sequence[Fixed | None]  # by site; None where it is undefined

    def bare(self) -> OverSites:
        return self

    def __sub__(self, other: OverSites) -> OverSites:
        return OverSites([a and b and a - b for a, b in zip(self.each, other.each, strict=True)])

    def pooled(self, measure: Measure) -> tuple[Pooled, Callable[[Any], Any]]:
        """Return the meta-analysis, and the inverse of the link that it was made on."""
        link, slope, back = LINKS[measure.pooled or "plain"]
        pairs = np.array([_with_variance(one.statistic, one.scored) for one in self.each if one])
        values, variances = pairs.reshape(-1, 2).T
        with np.errstate(all="ignore"):
            values, variances = link(values), variances * slope(values) ** 2
        usable = np.isfinite(values) & np.isfinite(variances) & (variances > 1e-20)
        if usable.sum() < FEWEST_SITES:
            raise Undefined(f"it has an estimate and an error at fewer than {FEWEST_SITES} sites")
        return pool(values[usable], variances[usable]), back

    def interval(self, measure: Measure) -> Interval:
        try:
            found, back = self.pooled(measure)
        except Undefined as reason:
            same = {round(one.statistic.value, 12) for one in self.each if one}
            if len(same) == 1:
                return Interval(same.pop(), reason=f"no interval: {reason}")
            return Interval(reason=str(reason))
        scale, value = measure.pooled or "plain", float(back(found.mean))
        method = f"REML over {found.count} sites" + (
            "" if scale == "plain" else f", of the {scale}"
        )
        lower, upper = np.clip(back(found.limits()), *measure.bounds)
        return Interval(
            value,
            found.se / float(LINKS[scale][1](value)),
            lower,
            upper,
            p=found.p if measure.name.endswith("_difference") else np.nan,
            method=f"{method}; Hartung–Knapp",
        )


def _with_variance(statistic: Statistic, scored: Scored[Any]) -> tuple[float, float]:
    try:
        return statistic.value, variance_of(statistic, scored)
    except Undefined:
        return statistic.value, np.nan


@dataclass(frozen=True, eq=False)
class BySite(Evaluation):
    """Discrimination and calibration are measured within sites, and pooled. What is a sum over
    patients, as net benefit is, comes from all the rows. No rank is compared across sites.
    """

    scheme: LeaveSiteOut

    def needs(self) -> list[Need[Any]]:
        return [Need(self.procedure, self.scheme, predict_test)]

    def predictions(self, fits: Fits) -> list[Predictions]:
        return fits.done(self.needs()[0])

    def first_repeat(self, fits: Fits) -> list[Predictions]:
        return self.predictions(fits)

    def _forecast(self, fits: Fits) -> Forecast:
        made = self.predictions(fits)
        whole = made[0].blank(len(self.scheme.sites))
        for part in made:
            whole.put(part.rows, part.forecast)
        return whole

    def scored_once(self, fits: Fits, subset: Subset) -> Scored[Any]:
        return subset.scored(np.arange(len(subset.members)), self._forecast(fits))

    def assess(self, fits: Fits, subset: Subset) -> Assessment:
        forecast, sites = self._forecast(fits), self.scheme.sites
        everyone = subset.scored(np.arange(len(sites)), forecast, sites)
        members: list[Integers] = np.split(
            np.argsort(sites, kind="stable"), np.cumsum(np.bincount(sites))[:-1]
        )
        within = [subset.scored(rows, forecast.take(rows)) for rows in members]
        assessment = Assessment(everyone, sites=within)
        for quantity in self.selection.quantities(subset):
            if quantity.measure.pooled:
                each = (fixed_evidence(quantity, scored) for scored in within)
                assessment.evidence[quantity] = OverSites(
                    [None if isinstance(one, str) else one for one in each]
                )
            elif not quantity.ranks:
                assessment.evidence[quantity] = fixed_evidence(quantity, everyone)
        assessment.curves = [
            t for t in curves_of(self.selection, subset, everyone) if t.name != "precision_recall"
        ]
        return assessment
