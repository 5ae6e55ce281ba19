"""The at-risk list: its settings, and how it would have stood on past dates."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any, cast

import numpy as np

from riskwright.arrays import Flags, Floats, Integers
from riskwright.measures.observed import observed_interval
from riskwright.models.survival.onset import OnsetFit
from riskwright.models.survival.remaining_risk import Outlook, Timing, staying
from riskwright.outcomes import Binary, TimeToEvent
from riskwright.outcomes.timeline import CENSORED
from riskwright.results import Attachment, Estimate, Result, Results
from riskwright.results.tables.surveillance import ReplayRow, WatchRow
from riskwright.study.schema import WatchSpec
from riskwright.validation.calendar import Calendar, day_of, timing_of
from riskwright.validation.plan import Plan
from riskwright.validation.running.runner import Fits
from riskwright.validation.running.tasks import Fit, Need

PRIVATE_DEFINITIONS = "private/watch.json"
Scoring = tuple[Integers, Outlook, Timing]


@dataclass(frozen=True)
class _AsKnown:
    """A fold's predictions, and when its training rows' events came."""

    calendar: Calendar

    def __call__(self, fit: Fit) -> Scoring:
        split, onset = fit.split, self.calendar.onset
        known = cast(TimeToEvent, split.as_known(fit.cohort.outcome)).take(split.train)
        limits = np.minimum(self.calendar.limits, cast(Floats, split.followed))[split.train]

        def fits() -> list[OnsetFit]:
            usable = onset is not None and not onset.event_times(known, limits).problem
            return onset.fit(known, limits) if onset and usable else []

        outlook = Outlook.of(
            fit.fitted, fit.cohort.frame.take(split.test), fit.procedure.method.output() == "risk"
        )
        return split.test, outlook, timing_of(known, limits, fits)


def needs(plan: Plan) -> list[Need[Scoring]]:
    calendar = plan.calendar
    if calendar is None or calendar.replay is None:
        return []
    return [Need(plan.watched, calendar.replay, _AsKnown(calendar))]


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
    if plan.calendar is None:
        return
    yield from _settings(plan)
    for need in needs(plan):
        yield from _replay(plan, plan.calendar, fits.done(need))


def _settings(plan: Plan) -> Iterator[Result]:
    """All that `watch` needs to read a file of current patients."""
    outcome = plan.study.spec.outcome
    given = [name for p in plan.procedures if not p.method.learns for name in p.variables]
    names = [*outcome.all_columns, *given]
    rule, definitions = plan.watch_rule.model_dump(mode="json"), plan.definitions(names)
    if plan.identifiers.are_behind(names):
        yield Attachment(PRIVATE_DEFINITIONS, json.dumps(definitions).encode())
        definitions = {}
    yield WatchRow(rule=rule, **definitions)


class _List:
    """The list as it stood each morning."""

    def __init__(self, plan: Plan, calendar: Calendar, scorings: list[Scoring]) -> None:
        whole = cast(TimeToEvent, plan.cohort.outcome)
        self.outcome, days = whole.censored_at(whole.horizons[-1]), cast(float, calendar.days)
        self.rule: WatchSpec = plan.watch_rule
        self.days, self.outlooks = days, [outlook for _, outlook, _ in scorings]
        self.starts = cast(Floats, calendar.starts)
        # A censored patient stays: on the day, nobody knew that they would not be seen again.
        ends = self.starts + np.floor(self.outcome.time * days + 1e-6)
        self.ends = np.where(self.outcome.status == CENSORED, np.inf, ends)
        self.values = np.empty(len(whole))
        self.fits = np.empty(len(whole), dtype=int)
        self.places = np.empty(len(whole), dtype=int)
        for index, (rows, outlook, _) in enumerate(scorings):
            self.values[rows] = outlook.values
            self.fits[rows] = index
            self.places[rows] = np.arange(len(rows))
        elapsed = np.arange(np.floor(whole.horizons[-1] * days + 1e-6) + 1) / days
        self.after = np.stack([timing.after(elapsed) for *_, timing in scorings], axis=1)
        self.flagged = self.values >= (
            -np.inf if self.rule.threshold is None else self.rule.threshold
        )

    def on(self, day: float, rows: Integers) -> Integers:
        """Those who are on it, of these flagged rows."""
        elapsed = (day - self.starts[rows]).astype(int)
        active = (elapsed >= 0) & (elapsed < self.after.shape[2]) & (self.ends[rows] >= day)
        rows, elapsed = rows[active], elapsed[active]
        after = self.after[:, self.fits[rows], elapsed]
        urgency = np.empty(len(rows))
        for index, outlook in enumerate(self.outlooks):
            own = self.fits[rows] == index
            urgency[own] = outlook.urgency(
                self.places[rows[own]], elapsed[own] / self.days, after[:, own]
            )
        return rows[staying(self.rule, self.values[rows], after[0], urgency)]

    def caught(self) -> Flags:
        """The patients who were on it on the day of their event."""
        caught, flagged = np.zeros(len(self.values), dtype=bool), np.flatnonzero(self.flagged)
        events = flagged[self.outcome.events[flagged]]
        for day in np.unique(self.ends[events]):
            rivals = flagged if self.rule.capacity else events[self.ends[events] == day]
            listed = self.on(day, rivals)
            caught[listed[self.ends[listed] == day]] = True
        return caught & self.outcome.events


def _replay(plan: Plan, calendar: Calendar, scorings: list[Scoring]) -> Iterator[Result]:
    watched = _List(plan, calendar, scorings)
    units = plan.cohort.units
    dates = plan.watch_rule.dates
    caught, flagged = watched.caught(), watched.flagged
    families = sorted({timing.onset.family if timing.onset else "" for *_, timing in scorings})
    yield ReplayRow(
        families=families,
        own_curves=scorings[0][1].left is not None,
        built_on=int((watched.starts <= day_of(dates[0])).sum()),
    )
    for when in dates:
        day = float(day_of(when))
        entered, over = watched.starts <= day, watched.ends <= day
        events, free = over & watched.outcome.events, entered & ~over
        listed = np.zeros(len(free), dtype=bool)
        listed[watched.on(day, np.flatnonzero(flagged & free))] = True
        row = partial(
            Estimate,
            analysis="replay",
            model=plan.watched.name,
            outcome=plan.outcome_name,
            sample="replay",
            variant=when.isoformat(),
            horizon=watched.outcome.horizons[-1],
            threshold=watched.rule.threshold,
            n=int(entered.sum()),
            events=int(events.sum()),
        )
        counts = {
            "flagged": entered & flagged,
            "list_size": listed,
            "events_caught": events & caught,
            "events_missed_after_removal": events & flagged & ~caught,
            "events_never_flagged": events & ~flagged,
        }
        for name, rows in counts.items():
            yield row(measure=name, estimate=float(rows.sum()), method="a count")
        for name, right, among in (("sensitivity", caught, events), ("specificity", ~listed, free)):
            found = observed_interval(
                Binary(name, right[among]),
                *(
                    None if own is None else own[among]
                    for own in (units, plan.cohort.clustering_sites)
                ),
            )
            behind: dict[str, Any] = {"n": int(among.sum()), "events": 0} if among is free else {}
            yield row(measure=name, **asdict(found), **behind)
