"""What should temper trust in a model's risks: poor discrimination or calibration, and the like."""

from collections.abc import Iterator
from math import log

from riskwright.measures.calibration.logistic import certain_and_wrong
from riskwright.measures.intervals import Z, critical_value
from riskwright.models.procedure import Procedure
from riskwright.results import Estimate, Finding, Results
from riskwright.results.findings.model import EmptyModel, HazardsNotProportional
from riskwright.results.findings.performance import (
    AucBelowHalf,
    CertainAndWrong,
    Evaluated,
    IdleThreshold,
    ManyWithoutDiscrimination,
    Miscalibrated,
    NoDiscrimination,
    NotEvaluated,
    NotValidated,
    SubgroupMiscalibrated,
    SuspiciousAuc,
)
from riskwright.results.tables.model import ModelRow
from riskwright.results.tables.performance import SampleRow
from riskwright.validation.plan import UNFITTED, Plan
from riskwright.validation.running.runner import Fits

WIDER = 2.2414 / Z  # a 97.5% interval over a 95% one


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Finding]:
    judged = (p for p in plan.procedures if not p.method.baseline)
    found = [(p, finding) for p in judged for finding in _model(plan, p, fits, so_far)]
    if len(weak := {p.label: p for p, f in found if f.code == "no_discrimination"}) > 2:
        found = [(p, f) for p, f in found if f.code != "no_discrimination"]
        yield ManyWithoutDiscrimination(models=list(weak))
    yield from (finding for _, finding in found)


def _model(plan: Plan, procedure: Procedure, fits: Fits, so_far: Results) -> Iterator[Finding]:
    mine = Results(records=so_far.select(model=procedure.name, group="", variant="", split=""))
    if procedure.method.unpenalised:
        yield from _proportionality(plan, procedure, so_far)
    if any(kept.estimate == 0 for kept in mine.select(measure="terms_kept")):
        yield EmptyModel(model=procedure.label, by_penalty=not procedure.method.unpenalised)
    if procedure.method.output() == "score" and not procedure.method.learns:
        yield from _idle_thresholds(procedure, mine)
    validated = [auc for auc in mine.select(measure="auc") if auc.sample != "apparent"]
    if not validated and procedure.method.learns:
        yield NotValidated(model=procedure.label)
    samples = {row.name: row for row in so_far.rows(SampleRow)}
    kinds = (auc.sample for auc in validated if samples[auc.sample].kind in ("cv", "corrected"))
    internal = list(dict.fromkeys(kinds))
    for auc in (auc for auc in validated if auc.sample not in internal[1:]):
        sample = None if auc.sample == UNFITTED else samples[auc.sample].label
        of = Evaluated(model=procedure.label, sample=sample, horizon=plan.horizon(auc.horizon))
        key = {"sample": auc.sample, "horizon": auc.horizon}
        yield from _discrimination(of, procedure, auc)
        if far := {e.measure: e.estimate for e in mine.select(**key) if is_miscalibrated(e)}:
            yield Miscalibrated(
                of=of, calibration_slope=far.get("calibration_slope"), oe_ratio=far.get("oe_ratio")
            )
        for slope in mine.select(measure="calibration_slope", **key):
            if _certain_and_wrong(plan, procedure, fits, slope):
                yield CertainAndWrong(of=of)
        yield from _in_subgroups(
            plan, of, so_far.select(model=procedure.name, variant="", split="", **key)
        )
    for loaded in (each for each in plan.externals if not plan.has_one_outcome(each.cohort.name)):
        if loaded.cohort.name not in {auc.sample for auc in validated}:
            yield NotEvaluated(model=procedure.label, file=loaded.file)


def _certain_and_wrong(plan: Plan, procedure: Procedure, fits: Fits, slope: Estimate) -> bool:
    name = "apparent" if slope.sample in ("corrected", UNFITTED) else slope.sample
    return any(
        certain_and_wrong(scored)
        for sample in plan.samples
        for evaluation in sample.evaluations
        if sample.name == name and evaluation.procedure is procedure
        for subset in evaluation.subsets
        if not subset.group and subset.target.horizon == slope.horizon
        if (scored := evaluation.scored_once(fits, subset))
    )


def _idle_thresholds(procedure: Procedure, mine: Results) -> Iterator[Finding]:
    rates = mine.select(measure="positive_rate", sample="validation", analysis="performance")
    for cut, rate in {e.threshold: e.estimate for e in rates if e.estimate in (0, 1)}.items():
        yield IdleThreshold(model=procedure.label, threshold=cut or 0, everyone=bool(rate))


def _proportionality(plan: Plan, procedure: Procedure, so_far: Results) -> Iterator[Finding]:
    tests = so_far.select(model=procedure.name, measure="ph_chi2", variant="")
    if tests and tests[-1].p < 0.05:
        variables = plan.cohort.variables
        (model,) = so_far.rows(ModelRow, name=procedure.name)
        drifting = [
            " × ".join(
                (variables[n].label or n) if n in variables else n for n in model.blocks[t.term]
            )
            for t in tests[:-1]
            if t.p < 0.05
        ]
        yield HazardsNotProportional(
            severity="warning" if tests[-1].p < 0.01 else "note",
            model=procedure.label,
            predictors=drifting,
        )


def _discrimination(of: Evaluated, procedure: Procedure, auc: Estimate) -> Iterator[Finding]:
    if auc.estimate < 0.5 - 1e-9 and not (procedure.method.learns and auc.upper >= 0.5):
        yield AucBelowHalf(of=of)
    elif auc.lower <= 0.5 or abs(auc.estimate - 0.5) <= 1e-9:
        yield NoDiscrimination(of=of)
    elif auc.estimate > 0.98:
        yield SuspiciousAuc(of=of)


def _in_subgroups(plan: Plan, of: Evaluated, rows: list[Estimate]) -> Iterator[Finding]:
    """A stricter test than for everyone, since there may be many subgroups."""
    ratios = [row for row in rows if row.measure == "oe_ratio" and row.estimate > 0]
    overall = next((row.estimate for row in ratios if not row.group), 1.0)
    far = {
        _subgroup(plan, row.group): row.estimate
        for row in ratios
        if min(abs(log(row.estimate)), abs(log(row.estimate / overall)))
        > max(0.2, 3 * _widening(row) * row.se / row.estimate)
    }
    if far:
        yield SubgroupMiscalibrated(of=of, oe_ratios=far)


def _subgroup(plan: Plan, group: str) -> str:
    """A subgroup by its labels, as in "Sex: Female"."""
    variable = plan.cohort.variables[name := plan.grouping(group)]
    level = group.removeprefix(f"{name}=")
    return f"{variable.label or name}: {variable.labels.get(level, level)}"


def _widening(found: Estimate) -> float:
    """How much further than the normal distribution Student's t reaches, over few sites."""
    return critical_value(found.df) / Z


def is_miscalibrated(found: Estimate) -> bool:
    """Only what is both beyond chance and more than a tenth from 1.

    Two measures are judged, so each is held to a 97.5% interval.
    """
    reach = found.upper - found.estimate if found.estimate < 1 else found.estimate - found.lower
    judged, gap = found.measure in ("calibration_slope", "oe_ratio"), abs(found.estimate - 1)
    return judged and gap > 0.1 and gap > WIDER * reach
