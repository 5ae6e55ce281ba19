"""Thresholds that each fit chose on its training rows, and what acting on them would do."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from riskwright.analyses.performance.measures import estimate_row
from riskwright.measures import Interval
from riskwright.measures.base import Measure
from riskwright.measures.fixed import difference_of, with_p
from riskwright.models.procedure import Procedure
from riskwright.results import Estimate, Result, Results
from riskwright.results.tables.performance import CutRuleRow
from riskwright.validation.evaluation.evaluator import Assessment, Evaluation
from riskwright.validation.evaluation.quantities import MeasureSelection, Quantity, Subset
from riskwright.validation.plan import Plan, Sample, cached_by_plan
from riskwright.validation.running.runner import Fits
from riskwright.validation.running.tasks import Need

RECLASSIFIED = {
    "true_positives": "events_reclassified",
    "true_negatives": "non_events_reclassified",
}
Again = tuple[Sample, dict[Procedure, Evaluation], Evaluation | None]


@cached_by_plan
def _evaluations(plan: Plan) -> list[Again]:
    """Each sample again, for everyone; with the reference at its fixed threshold, if it has one."""
    rules, reference, found = len(plan.study.spec.cut_rules), plan.study.spec.reference, []
    for sample in plan.samples if rules else []:
        again, fixed = {}, None
        for each in sample.evaluations:
            subsets = [
                subset for subset in each.subsets if plan.study.spec.diagnostic or not subset.group
            ]
            again[each.procedure] = replace(
                each,
                selection=MeasureSelection(each.selection.scale, [], rules=rules),
                subsets=subsets,
            )
            if (
                reference
                and reference.model == each.procedure.name
                and reference.threshold is not None
            ):
                fixed = replace(
                    each,
                    selection=MeasureSelection("score", [reference.threshold], tuple(RECLASSIFIED)),
                    subsets=subsets,
                )
        found.append((sample, again, fixed))
    return found


def needs(plan: Plan) -> list[Need[Any]]:
    every = (e for _, again, fixed in _evaluations(plan) for e in (*again.values(), fixed) if e)
    return [need for evaluation in every for need in evaluation.needs()]


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
    for rule in plan.study.spec.cut_rules:
        asked = rule in plan.study.spec.choose_threshold
        yield CutRuleRow(name=rule.name, cohort=rule.cohort, asked=asked)
    for sample, again, fixed in _evaluations(plan):
        for subset in next(iter(again.values())).subsets if again else []:
            yield from _in_subset(plan, fits, sample.name, subset, again, fixed)


def _in_subset(
    plan: Plan,
    fits: Fits,
    sample: str,
    subset: Subset,
    again: dict[Procedure, Evaluation],
    fixed: Evaluation | None,
) -> Iterator[Estimate]:
    names, reference = [rule.name for rule in plan.study.spec.cut_rules], plan.study.spec.reference
    own = reference and not subset.group and again.get(plan.procedure(reference.model))
    against = own and (fixed or own).assess(fits, subset)
    for procedure, evaluation in again.items():
        assessment = evaluation.assess(fits, subset)
        key = {"analysis": "chosen_threshold", "model": procedure.name, "sample": sample}
        if not subset.group and not subset.whole:
            yield from _thresholds(key, names, evaluation, fits, subset)
        for quantity, found in assessment.intervals():
            variant = {"variant": names[quantity.rule or 0]}
            yield estimate_row(key | variant, subset, quantity, found, assessment.scored)
        same_rows = own and not (procedure.incomplete or own.procedure.incomplete)
        if own and against and same_rows and (fixed or evaluation is not own):
            key |= {"analysis": "comparison", "term": own.procedure.name}
            yield from _reclassified(key, names, subset, assessment, against)


def _thresholds(
    key: dict[str, Any], names: list[str], evaluation: Evaluation, fits: Fits, subset: Subset
) -> Iterator[Estimate]:
    cuts = np.array(
        [
            made.forecast.cuts[0, subset.column]
            for made in evaluation.predictions(fits)
            if made.forecast.cuts is not None
        ]
    )
    row: dict[str, Any] = key | {"outcome": subset.target.name, "horizon": subset.target.horizon}
    for name, each in zip(names, cuts.T, strict=False):
        how = f"the mean over {len(each)} folds" if len(each) > 1 else "chosen by the final model"
        yield Estimate(measure="threshold", variant=name, estimate=each.mean(), method=how, **row)
        if len(each) > 1:
            yield Estimate(
                measure="threshold_sd",
                variant=name,
                estimate=each.std(ddof=1),
                method="over folds",
                **row,
            )


def _reclassified(
    key: dict[str, str], names: list[str], subset: Subset, one: Assessment, other: Assessment
) -> Iterator[Estimate]:
    """The net number who are now classed rightly, in 100,000 patients."""
    for quantity, ours in one.evidence.items():
        if quantity.measure.name not in RECLASSIFIED:
            continue
        pair: list[Any] = [
            ours,
            *(
                e
                for q, e in other.evidence.items()
                if q.measure == quantity.measure and q.rule in (None, quantity.rule)
            ),
        ]
        named = replace(quantity.measure, name=RECLASSIFIED[quantity.measure.name])
        if reasons := [evidence for evidence in pair if isinstance(evidence, str)]:
            found = Interval(reason=reasons[0])
        else:
            found = per_100_000(quantity.measure, pair[0], pair[1], len(one.scored))
        yield estimate_row(
            key | {"variant": names[quantity.rule or 0]}, subset, Quantity(named), found, one.scored
        )


def per_100_000(count: Measure, ours: Any, theirs: Any, rows: int) -> Interval:
    """The difference in a count, from two models' evidence of one kind."""
    found = with_p((ours - theirs).interval(difference_of(count)))
    scaled: dict[str, Any] = {
        name: getattr(found, name) * 100_000 / rows for name in ("estimate", "se", "lower", "upper")
    }
    return replace(found, **scaled)
