"""An existing prediction that some patients lack, beside the other models in those who have it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from riskwright.analyses.performance.measures import differences, estimate_row
from riskwright.models.procedure import Procedure
from riskwright.results import Result, Results
from riskwright.results.findings.performance import ComparatorMissing
from riskwright.results.names import among_those_with
from riskwright.validation.evaluation.evaluator import Evaluation
from riskwright.validation.plan import Plan, Sample, cached_by_plan
from riskwright.validation.running.runner import Fits
from riskwright.validation.running.tasks import Need

MEASURED = ("calibration_slope", "oe_ratio", "net_benefit")
Restricted = tuple[Sample, frozenset[Procedure], dict[Procedure, Evaluation]]


@cached_by_plan
def _restricted(plan: Plan) -> list[Restricted]:
    """Return each sample's evaluations again, in those who have one such prediction, or two."""
    found: list[Restricted] = []
    for sample in plan.samples:
        pairs = plan.pairs([each.procedure for each in sample.evaluations])
        for lacked in dict.fromkeys(frozenset(p for p in pair if p.incomplete) for pair in pairs):
            if not lacked:
                continue
            have = (
                sample.cohort.frame[[n for p in lacked for n in p.variables]]
                .notna()
                .all(axis="columns")
                .to_numpy()
            )
            subsets = [
                replace(s, members=have) for s in sample.evaluations[0].subsets if not s.group
            ]
            only = (*plan.kind.compared, *MEASURED)
            evaluations = {
                e.procedure: replace(e, subsets=subsets, selection=replace(e.selection, only=only))
                for e in sample.evaluations
                if e.procedure in lacked or not (e.procedure.incomplete or len(lacked) > 1)
            }
            found.append((sample, lacked, evaluations))
    return found


def needs(plan: Plan) -> list[Need[Any]]:
    return [need for *_, each in _restricted(plan) for e in each.values() for need in e.needs()]


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
    for procedure in (p for p in plan.procedures if p.incomplete):
        for cohort in (loaded.cohort for loaded in (plan.development, *plan.externals)):
            if share := cohort.frame.filter(procedure.variables).isna().any(axis="columns").mean():
                yield ComparatorMissing(
                    model=procedure.label, place=plan.place(cohort.name), percent=100 * share
                )
    for sample, lacked, evaluations in _restricted(plan):
        for subset in next(iter(evaluations.values())).subsets:
            assessed = {p: each.assess(fits, subset) for p, each in evaluations.items()}
            for earlier, later in plan.pairs([each.procedure for each in sample.evaluations]):
                name = sample.name_for(later if later.method.learns else earlier)
                if name and lacked == {p for p in (earlier, later) if p.incomplete}:
                    key = {
                        "analysis": "comparators",
                        "model": later.name,
                        "sample": name,
                        "term": earlier.name,
                    }
                    bare = (assessed[p].bare(plan.kind.compared) for p in (later, earlier))
                    yield from differences(key, subset, *bare)
            if len(lacked) > 1:
                continue
            row = {"analysis": "comparators", "variant": among_those_with(next(iter(lacked)).name)}
            for procedure, assessment in assessed.items():
                if name := sample.name_for(procedure):
                    own = row | {"model": procedure.name, "sample": name}
                    for quantity, found in assessment.intervals():
                        yield estimate_row(own, subset, quantity, found, assessment.scored)
