"""Whether the cohorts have enough events. No fit is needed to tell.

Events are counted by patient: one who has the event in several records counts once.
"""

from collections.abc import Callable, Iterator
from typing import cast

import numpy as np

from riskwright.arrays import Flags
from riskwright.models.learned import Regression
from riskwright.outcomes import EventOutcome, Outcome
from riskwright.results import Finding
from riskwright.results.headcount import patients_among
from riskwright.validation.patients import by_patient, patients_by_outcome
from riskwright.validation.plan import Plan, training_of
from riskwright.validation.schemes.resampling import Holdout

FEW_EVENTS = 100  # the usual floor for a validation sample
EVENTS_PER_TERM = 10
THIN = 0.1  # of the patients with no event, the share that should be followed to the horizon


def rarer_outcomes(plan: Plan) -> dict[str, int]:
    """Return the number of patients with the rarer outcome at each horizon, by its description."""
    units = plan.cohort.units
    rarer = "of the rarer outcome" if units is None else "the rarer outcome"
    return {
        rarer + plan.at(target.horizon): min(patients_by_outcome(target.outcome, units))
        for target in plan.cohort.outcome.targets()
    }


def few_events_per_term(
    plan: Plan, limiting_counts: Callable[[Plan, Regression], dict[str, int]]
) -> Iterator[Finding]:
    """Yield a finding for each unpenalised regression that has too many terms for its events."""
    units = plan.cohort.units
    for procedure in plan.procedures:
        method = procedure.method
        if not (isinstance(method, Regression) and method.unpenalised):
            continue
        terms = len(method.code(training_of(procedure, plan.cohort)).terms)
        terms = min(terms, method.screen.top) if method.screen else terms
        for kind, count in limiting_counts(plan, method).items():
            if count < EVENTS_PER_TERM * terms:
                message = (
                    f"{procedure.title} has {terms} terms for {count:,} "
                    f"{by_patient(kind, units)}, or {count / terms:.1f} a term. Expect "
                    "overfitting; fewer terms or a penalty may predict better."
                )
                serious = kind != "competing events"
                yield Finding("few_events_per_term", "warning" if serious else "note", message)


def few_events(plan: Plan) -> Iterator[Finding]:
    """Yield a finding for each set of patients that is too small to judge a model on."""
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


def few_events_to_show(plan: Plan) -> Iterator[str]:
    """Under `min_cell`, yield a message for each cohort whose own events could not be shown."""
    if not (least := plan.study.spec.min_cell):
        return
    parts = [(each.file, each.cohort.outcome) for each in (plan.development, *plan.externals)]
    for scheme in (scheme for scheme in plan.schemes if isinstance(scheme, Holdout)):
        for name, rows in (("the holdout set", scheme.test), ("the training set", scheme.train)):
            parts.append((name, plan.cohort.outcome.take(np.flatnonzero(rows))))
    for name, outcome in parts:
        if any(0 < n < least for own in _events_shown(outcome) for n in (own.sum(), (~own).sum())):
            yield (
                f"{plan.study.document.where(('min_cell',))}: {name} has fewer than {least} "
                "events, or non-events, so nothing about it could be shown. Leave it out."
            )


def few_patients_to_show(plan: Plan) -> Iterator[str]:
    """Under `min_cell`, a message for each cohort whose many records are of too few patients."""
    least = plan.study.spec.min_cell or 0
    for place, cohort in plan.judged_cohorts.items() if least else ():
        sides = (rows for events in _events_shown(cohort.outcome) for rows in (events, ~events))
        if any(patients_among(rows, cohort.units) < least <= rows.sum() for rows in sides):
            yield (
                f"{plan.study.document.where(('min_cell',))}: {place} has fewer than {least} "
                "patients with the event, or without it, so nothing about it could be shown. "
                "Leave it out."
            )


def _events_shown(outcome: Outcome) -> list[Flags]:
    """Return the events that the report counts: in all of follow-up, and by each horizon."""
    by_horizon = (target.outcome.events for target in outcome.targets() if target.horizon)
    return [cast(EventOutcome, outcome).events, *by_horizon]
