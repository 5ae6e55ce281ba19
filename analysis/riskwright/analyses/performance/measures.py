"""How well each model predicts: every measure, in every sample and subgroup, and in pairs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from riskwright.analyses.performance.prediction_file import prediction_tables
from riskwright.cohort.cohort import LONG
from riskwright.measures import MEASURES, Interval
from riskwright.measures.base import Scored, suited
from riskwright.measures.calibration.deciles import deciles
from riskwright.measures.fixed import difference_of, fixed_interval, with_p
from riskwright.measures.observed import observed_interval
from riskwright.models.procedure import Procedure
from riskwright.results import Attachment, Curve, Estimate, Result, Results
from riskwright.results.tables.performance import MeasureRow
from riskwright.validation.evaluation.evaluator import Assessment, CurvePoints
from riskwright.validation.evaluation.quantities import MeasureSelection, Quantity, Subset
from riskwright.validation.plan import Plan, Sample
from riskwright.validation.running.runner import Fits
from riskwright.validation.running.tasks import Need


def needs(plan: Plan) -> list[Need[Any]]:
    return [need for sample in plan.samples for each in sample.evaluations for need in each.needs()]


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
    measures = suited(MEASURES, type(plan.cohort.outcome.targets()[0].outcome))
    if joint := plan.cohort.outcome.joint_target():
        measures |= suited(MEASURES, type(joint.outcome))
    yield from (
        MeasureRow(name=m.name, label=m.label, direction=m.direction)
        for m in measures.values()
        if not m.variant
    )
    cuts = [
        t for p in plan.procedures if p.method.output() == "risk" for t in plan.thresholds_of(p)
    ]
    parts = [
        _Part(
            sample,
            subset,
            pairs,
            plan.kind.compared,
            not plan.has_one_outcome(sample.name),
            plan.thresholds,
            cuts,
            bool(plan.study.spec.min_cell),
        )
        for sample in plan.samples
        if sample.evaluations
        for pairs in [plan.complete_pairs([each.procedure for each in sample.evaluations])]
        for subset in sample.evaluations[0].subsets
    ]
    own = Fits({need: fits[need] for need in needs(plan)})
    # A long cohort's predictions are too many to copy.
    long = any(len(sample.cohort) >= 5 * LONG for sample in plan.samples)
    for found in (map if long else fits.workers.map)(partial(_measured, own), parts):
        yield from found
    yield Attachment("private/predictions.csv", partial(prediction_tables, plan, fits))


@dataclass(frozen=True, eq=False)
class _Part:
    """What a worker needs of the plan, to measure every model in one subset."""

    sample: Sample
    subset: Subset
    pairs: list[tuple[Procedure, Procedure]]
    compared: Sequence[str]  # the measures on which the pairs are compared
    treats_all: bool
    thresholds: Sequence[float]
    cuts: list[float]  # of all the models
    min_cell: bool


def _measured(fits: Fits, part: _Part) -> list[Result]:
    return list(_in_subset(fits, part))


def _in_subset(fits: Fits, part: _Part) -> Iterator[Result]:
    sample, subset = part.sample, part.subset
    compared, references = {}, {}
    for evaluation in sample.evaluations:
        # Its subgroups' sizes could be subtracted from the other models'.
        if evaluation.procedure.incomplete and subset.group and part.min_cell:
            continue
        procedure, assessment = evaluation.procedure, evaluation.assess(fits, subset)
        if procedure.incomplete:  # it would be drawn beside the net benefit of other patients
            assessment.curves = [curve for curve in assessment.curves if curve.name != "decision"]
        if not len(assessment.scored):
            if procedure.incomplete:
                continue
            return
        if name := sample.name_for(procedure):
            yield from _rows({"model": procedure.name, "sample": name}, subset, assessment)
        assessment = assessment.bare(part.compared if len(sample.evaluations) > 1 else ())
        compared[procedure] = assessment
        if (
            name
            and not procedure.incomplete
            and procedure.method.output() == "risk"
            and not subset.whole
            and part.treats_all
            and _reaches(assessment.scored)
        ):
            references[name] = assessment.scored
    for name, scored in references.items():
        yield from _treat_all(part, name, scored)
    for earlier, later in part.pairs:
        if name := sample.name_for(later if later.method.learns else earlier):
            key = {
                "analysis": "comparison",
                "model": later.name,
                "sample": name,
                "term": earlier.name,
            }
            yield from differences(key, subset, compared[later], compared[earlier])


def _rows(key: dict[str, str], subset: Subset, assessment: Assessment) -> Iterator[Result]:
    for quantity, found in assessment.intervals():
        if quantity.measure.over != "decile" or not isinstance(assessment.evidence[quantity], str):
            yield estimate_row(key, subset, quantity, found, assessment.scored)
    yield from (curve_row(key, subset, points) for points in assessment.curves)


def _reaches(scored: Scored) -> bool:
    """Whether the risk is known: follow-up gets to any horizon, and sampling did not set it."""
    return scored.outcome.representative and not observed_interval(scored.outcome).reason


def differences(
    key: dict[str, str], subset: Subset, one: Assessment, other: Assessment
) -> Iterator[Estimate]:
    for quantity in (quantity for quantity in one.evidence if quantity in other.evidence):
        pair: list[Any] = [one.evidence[quantity], other.evidence[quantity]]
        measure = difference_of(quantity.measure)
        reasons = [evidence for evidence in pair if isinstance(evidence, str)]
        found = (
            Interval(reason=reasons[0])
            if reasons
            else with_p((pair[0] - pair[1]).interval(measure))
        )
        yield estimate_row(key, subset, Quantity(measure, quantity.argument), found, one.scored)


def _treat_all(part: _Part, sample: str, scored: Scored) -> Iterator[Result]:
    """What a model's net benefit must beat."""
    subset = part.subset
    everyone = scored.with_values(np.ones(len(scored)))
    selection, key = (
        MeasureSelection("risk", part.thresholds, ("net_benefit", "decision")),
        {"sample": sample},
    )
    for quantity in selection.quantities(subset):
        found = fixed_interval(
            quantity.measure, quantity.measure.compute(everyone, quantity.argument), everyone
        )
        yield estimate_row(key | {"variant": "treat all"}, subset, quantity, found, everyone)
    for curve in selection.curves(subset):
        grid = curve.grid(everyone, part.cuts)
        yield curve_row(
            key, subset, CurvePoints("treat_all", grid, curve.compute(everyone, grid), None)
        )


def estimate_row(
    key: dict[str, str], subset: Subset, quantity: Quantity, found: Interval, scored: Scored[Any]
) -> Estimate:
    """Return the row of estimates.csv for one interval. `key` names its model and sample."""
    measure = quantity.measure
    fields: dict[str, Any] = {"analysis": "performance", **key, **vars(found)}
    fields["measure"] = measure.name
    if measure.variant:
        fields["measure"], fields["variant"] = measure.variant
    if measure.over in ("decile", "sensitivity", "floor"):
        fields["term"] = f"{measure.over}={quantity.argument:g}"
    size, events = len(scored), scored.outcome.event_count()
    if measure.over == "decile":
        rows = deciles(scored).of_row == (quantity.argument or 0) - 1
        size, events = int(rows.sum()), scored.outcome.event_count(rows)
    return Estimate(
        outcome=subset.target.name,
        group=subset.group,
        horizon=subset.target.horizon,
        threshold=quantity.argument if measure.over == "threshold" else None,
        n=size,
        events=events,
        **fields,
    )


def curve_row(key: dict[str, str], subset: Subset, points: CurvePoints) -> Curve:
    lower, upper = (side.tolist() for side in points.band) if points.band else (None, None)
    return Curve(
        name=points.name,
        model=key.get("model", ""),
        outcome=subset.target.name,
        sample=key["sample"],
        group=subset.group,
        horizon=subset.target.horizon,
        x=points.x.tolist(),
        y=points.y.tolist(),
        lower=lower,
        upper=upper,
    )
