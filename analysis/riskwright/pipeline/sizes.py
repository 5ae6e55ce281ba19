"""Whether the cohorts have enough events, and few enough gaps. No fit is needed to tell."""

from collections.abc import Iterator

import numpy as np

from riskwright.cohort.build import INCOMPLETE
from riskwright.cohort.cohort import FEWEST_CLUSTERS
from riskwright.models.learned import Regression
from riskwright.outcomes import TimeToEvent
from riskwright.pipeline.designs import training_of
from riskwright.results import Finding
from riskwright.validation.plan import Plan
from riskwright.validation.schemes import Holdout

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


def _events_per_term(plan: Plan) -> Iterator[Finding]:
    outcome = plan.cohort.outcome
    for procedure in plan.procedures:
        method = procedure.method
        if not (isinstance(method, Regression) and method.unpenalised):
            continue
        terms = len(method.code(training_of(procedure, plan.cohort)).terms)
        terms = min(terms, method.screen.top) if method.screen else terms
        if isinstance(outcome, TimeToEvent) and method.method in ("cox", "fine_gray"):
            fates = outcome.fates()
            counts = {"events": fates["events"].sum()}
            if "competing" in fates and method.method == "cox":
                counts["competing events"] = fates["competing"].sum()
        else:
            counts = {
                f"of the rarer outcome{plan.at(t.horizon)}": min(
                    t.outcome.events.sum(), (t.outcome.known & ~t.outcome.events).sum()
                )
                for t in outcome.targets()
            }
        for kind, count in counts.items():
            if count < EVENTS_PER_TERM * terms:
                message = (
                    f"{procedure.title} has {terms} terms for {count:,} {kind}, or "
                    f"{count / terms:.1f} a term. Expect overfitting; fewer terms or a penalty may "
                    "predict better."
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
    places = {"the cohort": plan.cohort.outcome}
    for holdout in (scheme for scheme in plan.schemes if isinstance(scheme, Holdout)):
        places["the holdout set"] = plan.cohort.outcome.take(np.flatnonzero(holdout.test))
    for loaded in (each for each in plan.externals if not plan.confirms(each.cohort.name)):
        name = loaded.cohort.name
        places[plan.study.spec.external[name].label or name] = loaded.cohort.outcome
    for place, outcome in places.items():
        for target in outcome.targets():
            events, when = int(target.outcome.events.sum()), plan.at(target.horizon)
            others = int(target.outcome.known.sum()) - events
            if min(events, others) < FEW_EVENTS:
                non_events = "known non-events" if when else "non-events"
                kind = "events" if events <= others else non_events
                message = (
                    f"The number of {kind} in {place} is only {min(events, others)}{when}. "
                    f"With fewer than {FEW_EVENTS}, estimates of performance are imprecise, "
                    "calibration above all."
                )
                yield Finding("few_events", "warning", message)
            if when and 0 < others < THIN * (len(outcome) - events):
                message = (
                    f"In {place}, only {others:,} of the {len(outcome) - events:,} patients with "
                    f"no event were still followed{when}. Estimates there rest on them, and on "
                    "censoring being unrelated to risk."
                )
                yield Finding("thin_follow_up", "warning", message)
