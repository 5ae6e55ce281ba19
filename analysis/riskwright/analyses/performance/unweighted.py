"""Where strata are weighted to a population, the same measures on the patients as they came."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, cast

from riskwright.analyses.performance.measures import curve_row, estimate_row
from riskwright.outcomes import Binary, Sampled
from riskwright.results import Result, Results
from riskwright.validation.evaluation.evaluator import Evaluation
from riskwright.validation.plan import Plan, Sample, cached_by_plan
from riskwright.validation.running.runner import Fits
from riskwright.validation.running.tasks import Need

SHOWN = (
    "auc",
    "partial_auc",
    "partial_auc_by_sensitivity",
    "sensitivity",
    "specificity",
    "roc",
    "positive_likelihood_ratio",
    "negative_likelihood_ratio",
    "true_positives",
    "true_negatives",
    "false_positives",
    "false_negatives",
)


@cached_by_plan
def _evaluations(plan: Plan) -> list[tuple[Sample, Evaluation]]:
    found, rules = [], len(plan.study.spec.cut_rules)
    for sample in (s for s in plan.samples if s.cohort.outcome.stratified):
        plain = Binary(plan.outcome_name, cast(Sampled, sample.cohort.outcome).events)
        for each in sample.evaluations:
            subsets = [
                replace(subset, target=replace(subset.target, outcome=plain))
                for subset in each.subsets
            ]
            selection = replace(each.selection, only=SHOWN)
            if sample.name_for(each.procedure):
                found.append((sample, replace(each, selection=selection, subsets=subsets)))
            if rules:
                chosen = replace(selection, rules=rules)
                found.append((sample, replace(each, selection=chosen, subsets=subsets)))
    return found


def needs(plan: Plan) -> list[Need[Any]]:
    return [need for _, evaluation in _evaluations(plan) for need in evaluation.needs()]


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
    for sample, evaluation in _evaluations(plan):
        name = sample.name if evaluation.selection.rules else sample.name_for(evaluation.procedure)
        key = {"model": evaluation.procedure.name, "sample": str(name)}
        for subset in evaluation.subsets:
            assessment = evaluation.assess(fits, subset)
            for quantity, found in assessment.intervals():
                rule = (
                    ""
                    if quantity.rule is None
                    else f"{plan.study.spec.cut_rules[quantity.rule].name}; "
                )
                yield estimate_row(
                    key | {"variant": f"{rule}unweighted"},
                    subset,
                    quantity,
                    found,
                    assessment.scored,
                )
            for points in [] if subset.group else assessment.curves:
                yield replace(curve_row(key, subset, points), name="unweighted_roc")
