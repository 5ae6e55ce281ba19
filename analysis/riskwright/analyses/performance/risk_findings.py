"""What should temper trust in a model's risks: poor discrimination or calibration, and the like."""

from collections.abc import Iterator
from math import log

from riskwright.models.procedure import Procedure
from riskwright.results import Estimate, Finding, Results
from riskwright.results.names import block_variables
from riskwright.validation.plan import Plan
from riskwright.validation.running.runner import Fits


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Finding]:
    judged = (p for p in plan.procedures if p.method.method != "no_skill")
    found = [(p, finding) for p in judged for finding in _model(plan, p, so_far)]
    if len(weak := {p.label: p for p, f in found if f.code == "no_discrimination"}) > 2:
        found = [(p, f) for p, f in found if f.code != "no_discrimination"]
        message = (
            f"{len(weak)} models were not shown to beat chance, as an interval of their AUC "
            f"includes 0.5: {'; '.join(weak)}."
        )
        yield Finding("no_discrimination", "warning", message)
    yield from (finding for _, finding in found)


def _model(plan: Plan, procedure: Procedure, so_far: Results) -> Iterator[Finding]:
    label = procedure.title
    mine = Results(records=so_far.select(model=procedure.name, group="", variant="", split=""))
    if procedure.method.unpenalised:
        yield from _proportionality(plan, procedure, so_far)
    if any(kept.estimate == 0 for kept in mine.select(measure="terms_kept")):
        message = (
            f"{'Selection' if procedure.method.unpenalised else 'The penalty'} removed every term "
            f"of the “{procedure.label}” model: it gives everyone the same risk."
        )
        yield Finding("empty_model", "warning", message)
    if procedure.method.output() == "score" and not procedure.method.learns:
        yield from _idle_thresholds(procedure, mine)
    validated = [auc for auc in mine.select(measure="auc") if auc.sample != "apparent"]
    if not validated and procedure.method.learns:
        message = f"{label} was not validated. Its apparent performance flatters it."
        yield Finding("not_validated", "warning", message)
    samples = {row["name"]: row for row in so_far.tables["samples"]}
    kinds = (auc.sample for auc in validated if samples[auc.sample]["kind"] in ("cv", "corrected"))
    internal = list(dict.fromkeys(kinds))
    for auc in (auc for auc in validated if auc.sample not in internal[1:]):
        where = samples[auc.sample]["label"] if auc.sample != "validation" else ""
        where = (where + plan.at(auc.horizon)).strip()
        subject = f"{label} ({where})" if where else label
        key = {"sample": auc.sample, "horizon": auc.horizon}
        yield from _discrimination(subject, procedure, auc)
        if faults := list(filter(None, map(_miscalibration, mine.select(**key)))):
            yield Finding(
                "miscalibrated",
                "warning",
                f"{subject} gives risks that are {' and '.join(faults)}.",
            )
        for slope in mine.select(measure="calibration_slope", **key):
            if slope.reason.startswith("a risk of exactly"):
                yield Finding(
                    "miscalibrated",
                    "warning",
                    f"{subject} has no calibration slope: {slope.reason}.",
                )
        yield from _in_subgroups(
            subject, so_far.select(model=procedure.name, variant="", split="", **key)
        )
    for loaded in (each for each in plan.externals if not plan.confirms(each.cohort.name)):
        if loaded.cohort.name not in {auc.sample for auc in validated}:
            message = (
                f"{loaded.file} lacks the column of the “{procedure.label}” model, which was not "
                "evaluated there."
            )
            yield Finding("not_evaluated", "note", message)


def _idle_thresholds(procedure: Procedure, mine: Results) -> Iterator[Finding]:
    rates = mine.select(measure="positive_rate", sample="validation", analysis="performance")
    for cut, rate in {e.threshold: e.estimate for e in rates if e.estimate in (0, 1)}.items():
        message = (
            f"{procedure.title} calls {'everyone' if rate else 'nobody'} positive at its threshold "
            f"of {cut:g}. Check that the threshold is on this score’s scale."
        )
        yield Finding("idle_threshold", "warning", message)


def _proportionality(plan: Plan, procedure: Procedure, so_far: Results) -> Iterator[Finding]:
    tests = so_far.select(model=procedure.name, measure="ph_chi2", variant="")
    if tests and tests[-1].p < 0.05:
        variables = plan.cohort.variables
        (model,) = (row for row in so_far.tables["models"] if row["name"] == procedure.name)
        drifting = [
            " × ".join(
                (variables[n].label or n) if n in variables else n
                for n in block_variables(model, t.term)
            )
            for t in tests[:-1]
            if t.p < 0.05
        ]
        message = (
            f"In the “{procedure.label}” model, hazard ratios change over "
            f"time{', most clearly for ' if drifting else ''}{', '.join(drifting[:6])}. Each is an "
            "average over follow-up; judge the risks by their calibration at the horizon."
        )
        yield Finding(
            "hazards_not_proportional", "warning" if tests[-1].p < 0.01 else "note", message
        )


def _discrimination(label: str, procedure: Procedure, auc: Estimate) -> Iterator[Finding]:
    if auc.estimate < 0.5 - 1e-9 and not (procedure.method.learns and auc.upper >= 0.5):
        message = (
            f"{label} has an AUC below 0.5: its higher values go with fewer events. Check which "
            "outcome is the event, and which way the predictions run. They were not reversed."
        )
        yield Finding("auc_below_half", "warning", message)
    elif auc.lower <= 0.5 or abs(auc.estimate - 0.5) <= 1e-9:
        message = f"{label} was not shown to beat chance: the interval of its AUC includes 0.5."
        yield Finding("no_discrimination", "warning", message)
    elif auc.estimate > 0.98:
        message = (
            f"{label} has an AUC above 0.98. Check that no predictor is known only after the "
            "outcome."
        )
        yield Finding("suspicious_auc", "warning", message)


def _in_subgroups(subject: str, rows: list[Estimate]) -> Iterator[Finding]:
    """A stricter test than for everyone, since there may be many subgroups."""
    ratios = [row for row in rows if row.measure == "oe_ratio" and row.estimate > 0]
    overall = next((row.estimate for row in ratios if not row.group), 1.0)
    far = [
        f"{row.group} ({row.estimate:.2f})"
        for row in ratios
        if min(abs(log(row.estimate)), abs(log(row.estimate / overall)))
        > max(0.2, 3 * row.se / row.estimate)
    ]
    if far:
        message = f"{subject} is miscalibrated in subgroups. Observed/expected: {', '.join(far)}."
        yield Finding("subgroup_miscalibrated", "warning", message)


def _miscalibration(found: Estimate) -> str | None:
    """Only what is both beyond chance and more than a tenth from 1."""
    faults = {
        "calibration_slope": ("too extreme", "too close to the average", "calibration slope"),
        "oe_ratio": ("too high overall", "too low overall", "observed/expected"),
    }
    if found.measure not in faults or not (found.upper < 1 or found.lower > 1):
        return None
    below, above, name = faults[found.measure]
    below = "unrelated to the outcome, or reversed" if found.estimate < 0 else below
    fault = f"{below if found.estimate < 1 else above} ({name} {found.estimate:.2f})"
    return fault if abs(found.estimate - 1) > 0.1 else None
