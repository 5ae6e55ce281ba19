"""Whether the cohorts have enough events. No fit is needed to tell.

Events are counted by patient: one who has the event in several records counts once.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple, cast

import numpy as np

from riskwright.arrays import Flags
from riskwright.models.learned import Regression
from riskwright.outcomes import EventOutcome, Outcome
from riskwright.results import Finding
from riskwright.results.findings.sizes import FewEvents, FewEventsPerTerm, Limiting, ThinFollowUp
from riskwright.results.headcount import patients_among
from riskwright.results.tables.cohort import DEVELOPMENT
from riskwright.validation.patients import patients_by_outcome
from riskwright.validation.plan import Plan, training_of
from riskwright.validation.schemes.resampling import Holdout

FEW_EVENTS = 100  # the usual floor for a validation sample
EVENTS_PER_TERM = 10
THIN = 0.1  # of the patients with no event, the share that should be followed to the horizon


class LimitingCount(NamedTuple):
    """A number of patients that limits how many terms a regression can estimate."""

    patients: int
    of: Limiting
    horizon: float | None = None


def rarer_outcomes(plan: Plan) -> list[LimitingCount]:
    """Return the number of patients with the rarer outcome at each horizon."""
    return [
        LimitingCount(
            min(patients_by_outcome(target.outcome, plan.cohort.units)),
            "the rarer outcome",
            target.horizon,
        )
        for target in plan.cohort.outcome.targets()
    ]


def few_events_per_term(
    plan: Plan, limiting_counts: Callable[[Plan, Regression], list[LimitingCount]]
) -> Iterator[Finding]:
    """Yield a finding for each unpenalised regression that has too many terms for its events."""
    for procedure in plan.procedures:
        method = procedure.method
        if not (isinstance(method, Regression) and method.unpenalised):
            continue
        terms = len(method.code(training_of(procedure, plan.cohort)).terms)
        terms = min(terms, method.screen.top) if method.screen else terms
        for count, of, horizon in limiting_counts(plan, method):
            if count < EVENTS_PER_TERM * terms:
                yield FewEventsPerTerm(
                    severity="note" if of == "competing events" else "warning",
                    model=procedure.label,
                    terms=terms,
                    count=count,
                    of=of,
                    horizon=plan.horizon(horizon),
                    repeats=plan.cohort.units is not None,
                )


def few_events(plan: Plan) -> Iterator[Finding]:
    """Yield a finding for each set of patients that is too small to judge a model on."""
    for name, cohort in plan.evaluation_cohorts.items():
        for target in cohort.outcome.targets():
            events, others = patients_by_outcome(target.outcome, cohort.units)
            place, horizon = plan.place(name), plan.horizon(target.horizon)
            if min(events, others) < FEW_EVENTS:
                yield FewEvents(
                    place=place,
                    count=min(events, others),
                    of_events=events <= others,
                    fewest=FEW_EVENTS,
                    horizon=horizon,
                    repeats=cohort.units is not None,
                )
            free = patients_among(~target.outcome.events, cohort.units)
            if horizon and 0 < others < THIN * free:
                yield ThinFollowUp(place=place, followed=others, event_free=free, horizon=horizon)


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
                "events, or non-events, so nothing about it could be shown. Leave that set of "
                "patients out of the study, or lower `min_cell` if your rules allow it."
            )


def few_patients_to_show(plan: Plan) -> Iterator[str]:
    """Under `min_cell`, a message for each cohort whose many records are of too few patients."""
    least = plan.study.spec.min_cell or 0
    for name, cohort in plan.evaluation_cohorts.items() if least else ():
        place = {DEVELOPMENT: "the cohort", "holdout": "the holdout set"}.get(name, name)
        sides = (rows for events in _events_shown(cohort.outcome) for rows in (events, ~events))
        if any(patients_among(rows, cohort.units) < least <= rows.sum() for rows in sides):
            yield (
                f"{plan.study.document.where(('min_cell',))}: {place} has fewer than {least} "
                "patients with the event, or without it, so nothing about it could be shown. "
                "Leave that set of patients out of the study, or lower `min_cell` if your rules "
                "allow it."
            )


def _events_shown(outcome: Outcome) -> list[Flags]:
    """Return the events that the report counts: in all of follow-up, and by each horizon."""
    by_horizon = (target.outcome.events for target in outcome.targets() if target.horizon)
    return [cast(EventOutcome, outcome).events, *by_horizon]
