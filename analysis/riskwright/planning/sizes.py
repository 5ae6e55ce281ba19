"""Whether the cohorts have enough events, and few enough gaps. No fit is needed to tell.

Events are counted by patient: one who has the event in several records counts once.
"""

from collections.abc import Iterator

from riskwright.cohort.build import INCOMPLETE
from riskwright.cohort.cohort import FEWEST_CLUSTERS
from riskwright.models.learned import Regression
from riskwright.outcomes import TimeToEvent
from riskwright.planning.designs import training_of
from riskwright.results import Finding
from riskwright.results.headcount import patients_among
from riskwright.validation.patients import by_patient, patients_by_outcome
from riskwright.validation.plan import Plan

FEW_EVENTS = 100  # the usual floor for a validation sample
EVENTS_PER_TERM = 10
FEW_CLUSTERS = 30
MUCH_MISSING = 0.1
THIN = 0.1


def size_findings(plan: Plan) -> Iterator[Finding]:
    if not plan.study.spec.outcome.labels:
        yield from _events_per_term(plan)
        yield from _events(plan)
    yield from _gaps(plan)
    cluster = plan.study.spec.cluster
    count = plan.cohort.frame[cluster].nunique() if cluster else FEW_CLUSTERS
    if count < FEW_CLUSTERS and any(p.method.unpenalised for p in plan.procedures):
        message = (
            f"Cluster-robust errors rest on only {count} clusters, and may be too small even with "
            "the t distribution that was used."
        )
        if count < FEWEST_CLUSTERS:
            message = (
                f"{count} clusters are too few for robust errors, so the intervals of ratios take "
                "them as fixed."
            )
        yield Finding("few_clusters", "warning" if count < 10 else "note", message)


def few_patients_problems(plan: Plan) -> Iterator[str]:
    """Under `min_cell`, a message for each cohort whose many records are of too few patients."""
    least = plan.study.spec.min_cell or 0
    for place, cohort in plan.judged_cohorts.items() if least else ():
        timed = (t.outcome.events for t in cohort.outcome.targets() if t.horizon)
        sides = (rows for events in (cohort.outcome.events, *timed) for rows in (events, ~events))
        if any(patients_among(rows, cohort.units) < least <= rows.sum() for rows in sides):
            yield (
                f"{plan.study.document.where(('min_cell',))}: {place} has fewer than {least} "
                "patients with the event, or without it, so nothing about it could be shown. "
                "Leave it out."
            )


def _events_per_term(plan: Plan) -> Iterator[Finding]:
    outcome, units = plan.cohort.outcome, plan.cohort.units
    rarer = "of the rarer outcome" if units is None else "the rarer outcome"
    for procedure in plan.procedures:
        method = procedure.method
        if not (isinstance(method, Regression) and method.unpenalised):
            continue
        terms = len(method.code(training_of(procedure, plan.cohort)).terms)
        terms = min(terms, method.screen.top) if method.screen else terms
        if isinstance(outcome, TimeToEvent) and method.method in ("cox", "fine_gray"):
            fates = outcome.fates()
            counts = {"events": patients_among(fates["events"], units)}
            if "competing" in fates and method.method == "cox":
                counts["competing events"] = patients_among(fates["competing"], units)
        else:
            counts = {
                rarer + plan.at(t.horizon): min(patients_by_outcome(t.outcome, units))
                for t in outcome.targets()
            }
        for kind, count in counts.items():
            if count < EVENTS_PER_TERM * terms:
                message = (
                    f"{procedure.title} has {terms} terms for {count:,} "
                    f"{by_patient(kind, units)}, or {count / terms:.1f} a term. Expect "
                    "overfitting; fewer terms or a penalty may predict better."
                )
                serious = kind != "competing events"
                yield Finding("few_events_per_term", "warning" if serious else "note", message)


def _gaps(plan: Plan) -> Iterator[Finding]:
    imputed = plan.recipe.inputs(plan.gap_rules)
    for loaded in (plan.development, *plan.externals):
        cohort, external = loaded.cohort, plan.study.spec.external.get(loaded.cohort.name)
        name = external.label or cohort.name if external else "the cohort"
        dropped = sum(n for reason, n in loaded.excluded if reason == INCOMPLETE)
        if (share := dropped / (dropped + len(cohort))) > MUCH_MISSING:
            message = (
                f"Complete-case analysis left out {share:.0%} of the eligible rows of {name}. The "
                "results may not hold for patients with gaps."
            )
            yield Finding("many_incomplete", "warning", message)
        shown = [n for n in imputed if n in cohort.frame and n not in plan.borrowed]
        gappy = [
            f"{plan.cohort.variables[n].label or n} ({share:.0%})"
            for n, share in cohort.frame[shown].isna().mean().items()
            if share > MUCH_MISSING
        ]
        if gappy:
            rules = set(plan.gap_rules.values())
            more = ", and more" if len(gappy) > 6 else ""
            message = f"Much is missing in {name}: {', '.join(gappy[:6])}{more}. "
            if "multiple" in rules and not rules & {"median", "knn"}:
                message += "Imputation assumes that the other variables explain the gaps."
                yield Finding("much_imputed", "note", message)
            else:
                message += (
                    "Filling gaps with one value weakens these predictors and narrows their "
                    "intervals."
                )
                yield Finding("much_imputed", "warning", message)


def _events(plan: Plan) -> Iterator[Finding]:
    for place, cohort in plan.judged_cohorts.items():
        for target in cohort.outcome.targets():
            events, others = patients_by_outcome(target.outcome, cohort.units)
            when, free = (
                plan.at(target.horizon),
                patients_among(~target.outcome.events, cohort.units),
            )
            if min(events, others) < FEW_EVENTS:
                non_events = "known non-events" if when else "non-events"
                kind = by_patient("events" if events <= others else non_events, cohort.units)
                message = (
                    f"The number of {kind} in {place} is only {min(events, others)}{when}. "
                    f"With fewer than {FEW_EVENTS}, estimates of performance are imprecise, "
                    "calibration above all."
                )
                yield Finding("few_events", "warning", message)
            if when and 0 < others < THIN * free:
                message = (
                    f"In {place}, only {others:,} of the {free:,} patients with "
                    f"no event were still followed{when}. Estimates there rest on them, and on "
                    "censoring being unrelated to risk."
                )
                yield Finding("thin_follow_up", "warning", message)
