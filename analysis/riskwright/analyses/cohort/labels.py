"""How several labels occur together, what the samplers do to that, and what drives each label."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, cast

import numpy as np

from riskwright.arrays import Floats
from riskwright.measures.imbalance import imbalance_ratios, summary
from riskwright.models.importance import some_rows
from riskwright.models.multilabel.methods import FittedLabels, LabelMethod
from riskwright.models.multilabel.samplers import SAMPLERS, resample
from riskwright.outcomes import Label, Labels
from riskwright.outcomes.labels import FEWEST_TO_EVALUATE
from riskwright.results import Estimate, Finding, Result, Results
from riskwright.results.findings.labels import (
    LabelsFlattened,
    LabelsOfFewPatients,
    LabelsTooRare,
    LabelsWithFewEvents,
    RareLabel,
)
from riskwright.results.findings.performance import (
    ManyWithoutDiscrimination,
    NotValidated,
    SuspiciousLabels,
)
from riskwright.results.tables.cohort import LabelSet, LabelSetsRow, SamplerRow
from riskwright.validation.patients import patients_by_outcome
from riskwright.validation.plan import Plan
from riskwright.validation.running.runner import Fits
from riskwright.validation.running.tasks import Fit, Need

MOST_SETS, FEW_EVENTS = 30, 100


def _local_sizes(fit: Fit) -> dict[str, Floats]:
    """For each predictor and label, the mean size of the patients' own coefficients."""
    coding = fit.fitted.coding
    rows = some_rows(len(fit.cohort), fit.procedure.seed)[:: max(len(fit.cohort) // 5000, 1)]
    if (sizes := fit.fitted.local_importance(coding.matrix(fit.cohort.frame.take(rows)))) is None:
        return {}
    return {name: sizes[:, coding.columns_of(name)].sum(axis=1) for name in coding.predictors}


def _flattened(fit: Fit) -> list[int]:
    """The labels whose recalibration left next to nothing of the model."""
    links = cast(FittedLabels, fit.fitted).links
    return [] if links is None else np.flatnonzero(links[:, 1] < 0.02).tolist()


def needs(plan: Plan) -> list[Need[Any]]:
    return [*_maps(plan), *_recalibrated(plan)]


def _recalibrated(plan: Plan) -> list[Need[list[int]]]:
    return [
        Need(p, plan.final, _flattened)
        for p in plan.procedures
        if isinstance(p.method, LabelMethod)
    ]


def _maps(plan: Plan) -> list[Need[dict[str, Floats]]]:
    return [
        Need(procedure, plan.final, _local_sizes)
        for procedure in plan.procedures
        if procedure.method.has_local_coefficients
    ]


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
    outcome = plan.cohort.outcome
    for need in _maps(plan):
        for name, sizes in fits.done(need)[0].items():
            for target, size in zip(outcome.targets(), sizes, strict=True):
                key: dict[str, Any] = {
                    "analysis": "importance",
                    "model": need.procedure.name,
                    "outcome": target.name,
                    "sample": "apparent",
                }
                yield Estimate(
                    measure="local_importance",
                    term=name,
                    estimate=size,
                    method="the mean |coefficient|, per SD",
                    **key,
                )
    if isinstance(outcome, Labels):
        yield from _imbalance(plan, outcome)
        yield from _cautions(plan, so_far)
        flat = {need.procedure.label: fits.done(need)[0] for need in _recalibrated(plan)}
        if labels := sorted({index for own in flat.values() for index in own}):
            names = (
                plan.cohort.variables[n].label or n for n in map(outcome.names.__getitem__, labels)
            )
            yield LabelsFlattened(
                labels=list(names), models=[name for name, own in flat.items() if own]
            )


def _imbalance(plan: Plan, outcome: Labels) -> Iterator[Result]:
    table, key = outcome.table, dict[str, Any](analysis="description", n=len(outcome))
    for name, count, ratio in zip(
        outcome.names, table.sum(axis=0), imbalance_ratios(table), strict=True
    ):
        yield Estimate(
            outcome=name,
            measure="label_ir",
            estimate=ratio,
            reason="" if count else "no events",
            events=int(count),
            **key,
        )
    methods = (p.method for p in plan.procedures if isinstance(p.method, LabelMethod))
    for sampler, share in dict.fromkeys(
        [("none", 0.25), *((m.resample[0], m.share) for m in methods if m.resample != ["none"])]
    ):
        labels = resample(sampler, table, share, plan.study.spec.seed)[1]
        variant, label = "" if sampler == "none" else str(sampler), SAMPLERS[sampler]
        if share != 0.25:
            variant, label = f"{variant}, {share:g}", f"{label}, {share:.0%}"
        yield SamplerRow(variant=variant, label=label)
        for measure, value in summary(labels).items():
            yield Estimate(
                analysis="description",
                n=len(labels),
                variant=variant,
                measure=measure,
                estimate=value,
            )
    sets = Counter(tuple(np.flatnonzero(row).tolist()) for row in table[outcome.events])
    commonest = sorted(sets.items(), key=lambda each: (-each[1], each[0]))[:MOST_SETS]
    together = (table.T * 1.0 @ table).astype(int).tolist()
    listed = [LabelSet(list(own), n) for own, n in commonest]
    yield LabelSetsRow(sets=listed, distinct=len(sets), together=together)


def _cautions(plan: Plan, so_far: Results) -> Iterator[Finding]:
    for name, cohort in plan.evaluation_cohorts.items():
        rare, repeated, few, place = [], [], [], plan.place(name)
        for target in cohort.outcome.targets():
            label = cast(Label, target.outcome)
            having, lacking = patients_by_outcome(label, cohort.units)
            counted = RareLabel(
                label=plan.cohort.variables[target.name].label or target.name,
                patients=min(having, lacking),
                lacking=lacking < having,
            )
            if label.too_rare:
                rare.append(counted)
            elif counted.patients < FEWEST_TO_EVALUATE:
                repeated.append(counted)
            elif counted.patients < FEW_EVENTS:
                few.append(counted)
        if rare:
            yield LabelsTooRare(place=place, labels=rare)
        if repeated:
            yield LabelsOfFewPatients(place=place, labels=repeated, fewest=FEWEST_TO_EVALUATE)
        if few:
            repeats = cohort.units is not None
            yield LabelsWithFewEvents(place=place, labels=few, fewest=FEW_EVENTS, repeats=repeats)
    validated = [
        row
        for row in so_far.select(measure="macro_auc", group="", variant="")
        if row.sample != "apparent" and plan.procedure(row.model).variables
    ]
    if not validated and plan.learners:
        yield NotValidated()
    if weak := {row.model for row in validated if not row.lower > 0.5}:
        yield ManyWithoutDiscrimination(
            models=[plan.procedure(name).label for name in sorted(weak)], macro=True
        )
    if leaking := {
        row.outcome
        for row in so_far.select(measure="auc", group="", variant="")
        if row.sample != "apparent" and row.estimate > 0.98
    }:
        yield SuspiciousLabels(labels=sorted(leaking))
