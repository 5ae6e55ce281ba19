"""Applies every measure to every subgroup, under each kind of validation."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from riskwright.arrays import Flags, Floats, Integers
from riskwright.cohort import Cohort
from riskwright.errors import Undefined
from riskwright.measures.base import MEASURES, CurveMeasure, Scored, Statistic, class_counts, suited
from riskwright.measures.intervals import Interval
from riskwright.measures.tallies import tallied
from riskwright.models.forecast import Forecast
from riskwright.models.procedure import Procedure
from riskwright.validation.evaluation.quantities import MeasureSelection, Quantity, Subset
from riskwright.validation.evaluation.resampled_intervals import (
    Corrected,
    CrossValidated,
    Evidence,
    Fixed,
)
from riskwright.validation.predictions import PredictExternal, Predictions, predict_test
from riskwright.validation.running.runner import Fits
from riskwright.validation.running.tasks import Fit, Need
from riskwright.validation.schemes.resampling import Apparent, Bootstrap, CrossValidation, Scheme

VARIANCE_REPEATS = 5
COUNTS = {"true_negatives": 0, "false_positives": 0, "true_positives": 1, "false_negatives": 1}
Band = tuple[Floats, Floats] | None


@dataclass(frozen=True, eq=False)
class CurvePoints:
    """A curve on its grid, with the lower and upper edges of its band if it has one."""

    name: str
    x: Floats
    y: Floats
    band: Band


@dataclass
class Assessment:
    """One model in one subset. A quantity that is undefined has the reason in place of evidence."""

    scored: Scored[Any]
    evidence: dict[Quantity, Evidence | str] = field(default_factory=dict)
    curves: list[CurvePoints] = field(default_factory=list)

    def bare(self, names: Collection[str]) -> Assessment:
        """Return only what a comparison with another model needs, for the measures named."""
        evidence = {
            quantity: each if isinstance(each, str) else each.bare()
            for quantity, each in self.evidence.items()
            if quantity.measure.name in names
        }
        return Assessment(replace(self.scored, memo={}), evidence)

    def intervals(self) -> Iterator[tuple[Quantity, Interval]]:
        for quantity, evidence in self.evidence.items():
            if isinstance(evidence, str):
                yield quantity, Interval(reason=evidence)
            else:
                yield quantity, evidence.interval(quantity.measure)


@dataclass(frozen=True, eq=False)
class Evaluation(ABC):
    """One model on one sample."""

    procedure: Procedure
    scheme: Scheme
    selection: MeasureSelection
    subsets: Sequence[Subset]

    @property
    def main_subset(self) -> Subset:
        """Everyone, for the last target: with a timed outcome, the last horizon."""
        return [subset for subset in self.subsets if not subset.group][-1]

    @abstractmethod
    def needs(self) -> list[Need[Any]]: ...

    @abstractmethod
    def predictions(self, fits: Fits) -> list[Predictions]:
        """Return the predictions that its estimates are computed from."""

    @abstractmethod
    def assess(self, fits: Fits, subset: Subset) -> Assessment: ...

    def first_repeat(self, fits: Fits) -> list[Predictions]:
        """Return predictions in which no row appears twice: those of the first repeat."""
        return self.predictions(fits)[:1]

    def scored_once(self, fits: Fits, subset: Subset) -> Scored[Any] | None:
        """One prediction for each row, where the scheme gives that: of the first repeat."""
        return None


@dataclass(frozen=True, eq=False)
class SingleFit(Evaluation):
    """One fit, scored on its split's test rows or on an external cohort."""

    external: Cohort | None = None

    def needs(self) -> list[Need[Any]]:
        extract = predict_test if self.external is None else PredictExternal(self.external)
        return [Need(self.procedure, self.scheme, extract)]

    def predictions(self, fits: Fits) -> list[Predictions]:
        return fits.done(self.needs()[0])

    def scored_once(self, fits: Fits, subset: Subset) -> Scored[Any]:
        (made,) = self.predictions(fits)
        return subset.scored(made.rows, made.forecast)

    def assess(self, fits: Fits, subset: Subset) -> Assessment:
        scored = self.scored_once(fits, subset)
        assessment = Assessment(scored)
        for quantity in self.selection.quantities(subset):
            assessment.evidence[quantity] = fixed_evidence(quantity, scored)
        assessment.curves = curves_of(self.selection, subset, scored)
        return assessment


@dataclass(frozen=True, eq=False)
class OutOfFold(Evaluation):
    """Cross-validation. Each repeat is scored by itself, and the repeats' values are averaged."""

    scheme: CrossValidation

    def needs(self) -> list[Need[Any]]:
        scheme = self.scheme
        first = scheme.folds * scheme.repeats + 1 if self.procedure.method.costly else None
        return [Need(self.procedure, scheme, predict_test, first)]

    def predictions(self, fits: Fits) -> list[Predictions]:
        return fits.done(self.needs()[0])[: self.scheme.folds * self.scheme.repeats]

    def first_repeat(self, fits: Fits) -> list[Predictions]:
        return self.predictions(fits)[: self.scheme.folds]

    def folds(self, repeat: int) -> Integers | None:
        """Each row's fold, unless every fold's model is the same."""
        return self.scheme.assignments[repeat] if self.procedure.method.learns else None

    def partitions(self, fits: Fits) -> Iterator[tuple[Forecast, Flags]]:
        """Each partition's predictions and the rows that it scored. The rest keep the first's."""
        made, folds = fits.done(self.needs()[0]), self.scheme.folds
        rows = self.scheme.assignments.shape[1]
        whole = made[0].blank(rows)
        for start in range(0, len(made), folds):
            whole, scored = whole.map(np.copy), np.zeros(rows, dtype=bool)
            for fold in made[start : start + folds]:
                whole.put(fold.rows, fold.forecast)
                scored[fold.rows] = True
            yield whole, scored

    def scored_once(self, fits: Fits, subset: Subset) -> Scored[Any]:
        return subset.scored(np.arange(len(subset.members)), next(self.partitions(fits))[0])

    def assess(self, fits: Fits, subset: Subset) -> Assessment:
        quantities, repeats = self.selection.quantities(subset), self.scheme.repeats
        flat = not any(
            np.ptp(p.values[:, subset.column], axis=0).any() for p in self.predictions(fits)
        )
        rows, values, kept = np.arange(len(subset.members)), [], []
        for index, (predicted, refitted) in enumerate(self.partitions(fits)):  # noqa: B007
            scored = subset.scored(rows, predicted, self.folds(index))
            if index == 0:
                assessment, grids = Assessment(scored), _grids(self.selection, subset, scored)
                drawn: list[list[tuple[Floats, Band] | None]] = [[] for _ in grids]
            # Fits that each give everyone one risk rank nobody, though their levels differ.
            ranked = scored.with_values(0 * scored.values + scored.values[:1]) if flat else scored
            found = [_attempt(q, ranked if q.ranks else scored) for q in quantities]
            if index < VARIANCE_REPEATS:
                kept.append([_over_all(one, predicted, subset) for one in found])
            if index < repeats:
                values.append([np.nan if isinstance(one, str) else one.value for one in found])
                for each, (curve, grid) in zip(drawn, grids, strict=True):
                    each.append(_points_and_band(curve, grid, scored))
        everyone = assessment.scored
        if predicted.rejected is not None:
            everyone = subset.scored(rows, replace(predicted, rejected=None))
        for quantity, column, attempts in zip(
            quantities, np.array(values).T, zip(*kept, strict=True), strict=True
        ):
            statistics = [None if isinstance(one, str) else one for one in attempts]
            reason = next(
                (one for one in attempts if isinstance(one, str)), "undefined in most repeats"
            )
            assessment.evidence[quantity] = (
                CrossValidated(
                    column, statistics, refitted[subset.members], everyone, self.scheme.folds
                )
                if _mostly_defined(column)
                else reason
            )
        for each, (curve, grid) in zip(drawn, grids, strict=True):
            assessment.curves += _mean_curve(curve, grid, each)
        return assessment


@dataclass(frozen=True, eq=False)
class Optimism:
    """One replicate's performance on its own sample minus that on the cohort, in one subset."""

    quantities: Floats
    curves: dict[str, tuple[Floats, Floats]]  # a grid, and the optimism along it


@dataclass(frozen=True, eq=False)
class OptimismCorrected(Evaluation):
    """The optimism bootstrap. A replicate's worker scores it on its sample and on the cohort."""

    scheme: Bootstrap

    @property
    def apparent(self) -> SingleFit:
        return SingleFit(self.procedure, Apparent(self.scheme.rows), self.selection, self.subsets)

    def needs(self) -> list[Need[Any]]:
        return [Need(self.procedure, self.scheme, self._optimism), *self.apparent.needs()]

    def predictions(self, fits: Fits) -> list[Predictions]:
        return []

    def _optimism(self, fit: Fit) -> list[Optimism]:
        forecast, split, optimisms = predict_test(fit).forecast, fit.split, []
        counts = np.zeros(len(split.test), dtype=int)
        counts[split.train] = split.counts
        for subset in self.subsets:
            whole = subset.scored(split.test, forecast)
            plain = self.selection.scale == "risk" and forecast.rejected is None
            if not (both := plain and tallied(whole, counts[subset.members])):
                both = subset.scored(split.repeated, forecast.take(split.repeated)), whole
            optimisms.append(self._optimism_in(subset, *both))
        return optimisms

    def _optimism_in(self, subset: Subset, own: Scored[Any], whole: Scored[Any]) -> Optimism:
        forms = suited(MEASURES, type(whole.outcome))  # a tally has weighted ones
        quantities = [
            replace(q, measure=forms[q.measure.name]) for q in self.selection.quantities(subset)
        ]
        if not len(own):
            return Optimism(np.full(len(quantities), np.nan), {})
        # A count is compared as a share of its class, whose size the sample has by chance.
        scales = [
            class_counts(whole)[kind] / max(class_counts(own)[kind], 1)
            if (kind := COUNTS.get(q.measure.name)) is not None
            else 1
            for q in quantities
        ]
        ours, theirs = (np.array([q.value(each) for q in quantities]) for each in (own, whole))
        optimisms = Optimism(ours * scales - theirs, {})
        for curve, grid in _grids(self.selection, subset, whole, corrected_only=True):
            a, b = _points(curve, grid, own), _points(curve, grid, whole)
            if a is not None and b is not None:
                optimisms.curves[curve.name] = grid, a - b
        return optimisms

    def assess(self, fits: Fits, subset: Subset) -> Assessment:
        apparent, position = self.apparent.assess(fits, subset), list(self.subsets).index(subset)
        replicates = [found[position] if found else None for found in fits[self.needs()[0]]]
        optimisms = np.full((len(apparent.evidence), len(replicates)), np.nan)
        for index, replicate in enumerate(replicates):
            if replicate:
                optimisms[:, index] = replicate.quantities
        assessment = Assessment(apparent.scored)
        for (quantity, fixed), each in zip(apparent.evidence.items(), optimisms, strict=True):
            if not isinstance(fixed, Fixed):
                assessment.evidence[quantity] = fixed
            elif not _mostly_defined(each):
                assessment.evidence[quantity] = "undefined in most bootstrap replicates"
            else:  # a model that learns nothing has no optimism, only simulation noise
                centre = (
                    0
                    if self.procedure.method.learns or quantity.rule is not None
                    else np.nanmean(each)
                )
                assessment.evidence[quantity] = Corrected(fixed, each - centre)
        declared = {curve.name: curve for curve in self.selection.curves(subset)}
        for points in apparent.curves:
            along = [r.curves[points.name] for r in replicates if r and points.name in r.curves]
            if not declared[points.name].corrected:
                assessment.curves.append(points)
            elif len(along) >= len(replicates) / 2:
                assessment.curves.append(_corrected_curve(points, along, declared[points.name]))
        return assessment


def _corrected_curve(
    points: CurvePoints, optimisms: list[tuple[Floats, Floats]], curve: CurveMeasure
) -> CurvePoints:
    optimism = np.mean([np.interp(points.x, grid, own) for grid, own in optimisms], axis=0)

    def less(y: Floats) -> Floats:
        return np.asarray(np.clip(y - optimism, *curve.bounds))

    return CurvePoints(
        points.name,
        points.x,
        less(points.y),
        points.band and (less(points.band[0]), less(points.band[1])),
    )


def curves_of(
    selection: MeasureSelection, subset: Subset, scored: Scored[Any]
) -> list[CurvePoints]:
    grids = _grids(selection, subset, scored)
    return [
        t
        for curve, grid in grids
        for t in _mean_curve(curve, grid, [_points_and_band(curve, grid, scored)])
    ]


def fixed_evidence(quantity: Quantity, scored: Scored[Any]) -> Fixed | str:
    found = _attempt(quantity, scored)
    return found if isinstance(found, str) else Fixed(found, scored)


def _attempt(quantity: Quantity, scored: Scored[Any]) -> Statistic | str:
    try:
        return quantity.compute(scored) if len(scored) else "no rows"
    except Undefined as reason:
        return str(reason)


def _over_all(found: Statistic | str, forecast: Forecast, subset: Subset) -> Statistic | str:
    """Each partition's gate rejects other rows. Those have no influence."""
    if isinstance(found, str) or forecast.rejected is None:
        return found
    answered = forecast.rejected[subset.members, 0] == 0

    def influence() -> Floats:
        effects = np.zeros(len(answered))
        effects[answered] = found.influence()
        return effects

    return replace(found, influence=influence)


def _mostly_defined(values: Floats) -> bool:
    return bool(np.isnan(values).mean() <= 0.5)


def _grids(
    selection: MeasureSelection, subset: Subset, scored: Scored[Any], corrected_only: bool = False
) -> list[tuple[CurveMeasure, Floats]]:
    grids = []
    for curve in selection.curves(subset):
        if not len(scored) or (corrected_only and not curve.corrected):
            continue
        try:
            grids.append((curve, curve.grid(scored, list(selection.thresholds))))
        except Undefined:
            continue
    return grids


def _points(curve: CurveMeasure, grid: Floats, scored: Scored[Any]) -> Floats | None:
    try:
        return curve.compute(scored, grid)
    except Undefined:
        return None


def _points_and_band(
    curve: CurveMeasure, grid: Floats, scored: Scored[Any]
) -> tuple[Floats, Band] | None:
    y = _points(curve, grid, scored)
    return None if y is None else (y, curve.band(scored, grid) if curve.band else None)


def _mean_curve(
    curve: CurveMeasure, grid: Floats, each: list[tuple[Floats, Band] | None]
) -> list[CurvePoints]:
    found = [one for one in each if one is not None]
    if len(found) < len(each) / 2:
        return []
    bands = [band for _, band in found if band is not None]
    lower, upper = np.mean(bands, axis=0) if bands else (None, None)
    band = None if lower is None or upper is None else (lower, upper)
    return [CurvePoints(curve.name, grid, np.mean([y for y, _ in found], axis=0), band)]
