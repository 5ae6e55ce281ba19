"""When patients entered the study, how long they could have been seen, and what was known when."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from typing import cast

import numpy as np
import pandas as pd

from riskwright.arrays import Floats, Integers
from riskwright.cohort import LoadedCohort
from riskwright.cohort.expressions.values import DAY, EPOCH, MOMENT
from riskwright.errors import InputError
from riskwright.kernels.survival.time_distributions import FAMILIES, Family
from riskwright.models.splitting import Split, assign_folds, rarest_stratum, seed_for
from riskwright.models.survival.onset import EventTimes, OnsetFit, family_named, resolution_of
from riskwright.models.survival.remaining_risk import Timing
from riskwright.outcomes import TimeToEvent
from riskwright.outcomes.timed import tidy_times
from riskwright.outcomes.timeline import CENSORED
from riskwright.results.headcount import patients_among
from riskwright.results.times import DAYS_IN, duration, time_unit
from riskwright.study import Key, Study
from riskwright.study.outcome import FollowUpSpec
from riskwright.validation.schemes.resampling import Scheme

FOLLOW_UP: Key = ("onset", "follow_up")
MOST_LOST = 0.1  # of patients; with more, the events that were seen come too early
REPLAY_FOLDS = 5


def day_of(when: date | pd.Series) -> Floats:
    """Whole days since 1970."""
    return np.floor((np.asarray(when, dtype=MOMENT) - EPOCH) / DAY)


def timing_columns(study: Study) -> dict[str, Key]:
    spec = study.spec
    columns = dict(spec.outcome.design_columns)
    if spec.onset and (given := spec.onset.follow_up) and not re.fullmatch(r"[\d.e+\-/]+", given):
        columns[given] = FOLLOW_UP
    return columns


@dataclass(frozen=True, eq=False)
class Onset:
    """How the study fits the distribution of its events' times."""

    families: list[Family]
    choose: str
    resolution: float | None
    day: float | None  # in the study's unit
    counted: str

    def event_times(self, outcome: TimeToEvent, limits: Floats) -> EventTimes:
        times = outcome.time[outcome.events]
        step = resolution_of(times, self.day) if self.resolution is None else self.resolution
        return EventTimes(times, limits[outcome.events], step, self.counted)

    def fit(self, outcome: TimeToEvent, limits: Floats) -> list[OnsetFit]:
        """Return a fit of each family, with the chosen one first."""
        events = self.event_times(outcome, limits)
        fits = [OnsetFit.of(events, family) for family in self.families]
        return sorted(fits, key=lambda fit: fit.aic if self.choose == "aic" else fit.distance)


def share_lost(outcome: TimeToEvent, limits: Floats) -> float:
    """Return the share of patients who were censored early, while events were still occurring."""
    latest = np.minimum(limits, np.quantile(outcome.time[outcome.events], 0.95))
    return float(((outcome.status == CENSORED) & (outcome.time < 0.9 * latest)).mean())


def timing_of(outcome: TimeToEvent, limits: Floats, fits: Callable[[], list[OnsetFit]]) -> Timing:
    """Return when events occur, by the best-fitting distribution.

    The cumulative incidence is used instead if no distribution was fitted, or if so many patients
    were lost that the fit would be biased.
    """
    found = fits() if share_lost(outcome, limits) <= MOST_LOST else []
    longest = max(float(limits.max()), outcome.horizons[-1])
    return Timing.of(outcome, found[0].distribution if found else None, longest)


@dataclass(frozen=True, eq=False)
class Replay(Scheme):
    """What was known on one date. Patients who had entered by then are scored out of fold."""

    sample, label = "replay", "Replay"
    folds: Integers  # -1 for a patient who entered later
    followed: Floats

    def __len__(self) -> int:
        return REPLAY_FOLDS + bool((self.folds < 0).any())

    def split(self, index: int) -> Split:
        test = self.folds == (index if index < REPLAY_FOLDS else -1)
        train = np.flatnonzero(~test & (self.folds >= 0))
        return Split(
            f"replay, fold {index + 1}", train, np.flatnonzero(test), followed=self.followed
        )

    def describe(self) -> str:
        return "the replay of the at-risk list"


@dataclass(frozen=True, eq=False)
class Calendar:
    limits: Floats  # each patient's possible follow-up; inf where that is unknown
    starts: Floats | None  # in days since 1970
    days: float | None  # in one unit of time
    onset: Onset | None = None
    replay: Replay | None = None

    def since_start(self, day: Floats) -> Floats:
        return tidy_times((day - cast(Floats, self.starts)) / cast(float, self.days))


def make_calendar(study: Study, spec: FollowUpSpec, loaded: LoadedCohort) -> Calendar:
    """Return the calendar of a development cohort whose outcome, `spec`, has a time."""
    outcome = cast(TimeToEvent, loaded.cohort.outcome)
    calendar = Calendar(
        np.full(len(outcome), spec.censor_at or np.inf),
        _starts(study, spec.start, loaded),
        DAYS_IN.get(loaded.unit or ""),
    )
    limits = np.minimum(calendar.limits, _stated_limits(study, loaded, calendar, outcome))
    if calendar.starts is not None and calendar.days:
        # Nobody was seen after the last date in the data.
        last = np.ceil((calendar.starts + outcome.time * calendar.days).max() - 1e-6)
        limits = np.minimum(limits, calendar.since_start(last))
        if (outcome.status[outcome.time == outcome.time.max()] == CENSORED).any():
            limits = np.minimum(limits, outcome.time.max())
    calendar = replace(calendar, limits=np.maximum(limits, outcome.time * outcome.events))
    calendar = replace(calendar, onset=_onset(study, calendar, outcome))
    return replace(calendar, replay=_replay(study, loaded, calendar, outcome))


def _starts(study: Study, name: str | None, loaded: LoadedCohort) -> Floats | None:
    if name is None:
        return None
    column = loaded.cohort.frame[name]
    if column.dtype.kind != "M":
        raise study.document.error(("outcome", "start"), f"{name!r} must be a column of dates.")
    if column.hasnans:
        place = loaded.place(column.index[column.isna()].min(), name)
        raise InputError(f"{place}: follow-up has no start. Fill it in, or exclude such rows.")
    if loaded.unit is None:
        raise study.document.error(
            ("outcome",), "with a `start` date, times need a `unit`. Add it."
        )
    return day_of(column)


def _stated_limits(
    study: Study, loaded: LoadedCohort, calendar: Calendar, outcome: TimeToEvent
) -> Floats:
    """Return each patient's possible follow-up, from a number, a date, or a column of either."""
    if study.spec.onset is None or (given := study.spec.onset.follow_up) is None:
        return np.full(len(outcome), np.inf)
    cohort = loaded.cohort
    try:
        if FOLLOW_UP in timing_columns(study).values():
            stated = cohort.frame[given]
        else:
            one = (
                pd.Timestamp(date.fromisoformat(given))
                if re.search(r"\d[-/]", given)
                else float(given)
            )
            stated = pd.Series(one, cohort.frame.index)
        limits = stated if stated.dtype.kind == "M" else stated.to_numpy(dtype=float)
    except ValueError:
        raise study.document.error(
            FOLLOW_UP, "give a duration, a date as 2020-01-31, or a column of either."
        ) from None
    if stated.dtype.kind == "M":
        if calendar.starts is None:
            raise study.document.error(FOLLOW_UP, "a date needs the outcome's `start`. Add that.")
        limits = calendar.since_start(day_of(stated))
    elif (
        given in cohort.variables
        and (own := time_unit(cohort.variables[given].unit))
        and calendar.days
    ):
        limits = limits * DAYS_IN[own] / calendar.days
    # A last date runs to the end of that day.
    slack = 0.999 / calendar.days if calendar.days and stated.dtype.kind == "M" else 0
    wrong = outcome.events & ~(outcome.time <= tidy_times(limits) + slack)
    if wrong.any():
        raise study.document.error(
            FOLLOW_UP,
            f"at {loaded.place(cohort.frame.index[wrong].min(), '')} the possible follow-up is "
            f"missing, or ends before the event ({wrong.sum():,} such rows). Correct it, or check "
            "its unit.",
        )
    return np.asarray(np.fmax(tidy_times(limits), outcome.time))


def _onset(study: Study, calendar: Calendar, outcome: TimeToEvent) -> Onset | None:
    if (spec := study.spec.onset) is None:
        return None
    try:
        families = list(dict.fromkeys(map(family_named, spec.families or FAMILIES)))
    except InputError as error:
        raise study.document.error(("onset", "families"), str(error)) from None
    onset = Onset(
        families, spec.choose, spec.resolution, calendar.days and 1 / calendar.days, spec.counted
    )
    events = onset.event_times(outcome, calendar.limits)
    if problem := events.problem:
        raise study.document.error(("onset",), f"{problem}. Remove `onset`.")
    if events.edges(events.times)[1].min() <= 0 < events.resolution:
        raise study.document.error(
            ("onset", "counted"),
            "times that are counted in this way are never 0, but some events have a time of 0. "
            "Choose another value of `counted`.",
        )
    off_grid = np.abs(events.record(events.times + events.shift) - events.times).max()
    if events.resolution and off_grid > 0.1 * events.resolution:
        raise study.document.error(
            ("onset", "resolution"),
            "the times of the events are not multiples of this resolution. Correct it, or leave "
            "it out.",
        )
    return onset


def _replay(
    study: Study, loaded: LoadedCohort, calendar: Calendar, outcome: TimeToEvent
) -> Replay | None:
    if study.spec.watch is None or not (dates := study.spec.watch.dates):
        return None
    key = ("watch", "dates")
    if calendar.starts is None:
        raise study.document.error(
            key,
            "to replay the at-risk list on past dates, the study needs each patient's `start` "
            "date. Add it under `outcome`.",
        )
    last = (calendar.starts + outcome.time * cast(float, calendar.days)).max()
    if day_of(dates[-1]) > last + 31:
        ended = np.datetime64(int(last), "D")
        raise study.document.error(
            key, f"{dates[-1]} is past the data, which end on {ended}. Choose an earlier date."
        )
    followed, units = calendar.since_start(day_of(dates[0])), loaded.cohort.units
    rows = np.flatnonzero(followed >= 0)
    known, groups = outcome.censored_at(followed).take(rows), None if units is None else units[rows]
    reached = patients_among(known.time >= outcome.horizons[-1], groups)
    events = patients_among(known.strata() > 0, groups)
    if min(reached, events) < 10 or rarest_stratum(known.strata(), groups) < REPLAY_FOLDS:
        raise study.document.error(
            key,
            f"the model is built from what was known on {dates[0]}. By then {events:,} patients "
            f"had had the event and {reached:,} had reached "
            f"{duration(outcome.horizons[-1], loaded.unit)}; 10 of each are needed. Choose a later "
            "first date.",
        )
    folds = np.full(len(outcome), -1)
    folds[rows] = assign_folds(
        known.strata(), groups, REPLAY_FOLDS, seed_for(study.spec.seed, "replay")
    )
    return Replay(folds, np.maximum(followed, 0))
