"""Reading a time to event: from durations or dates, of one endpoint or the first of several."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from riskwright.arrays import Flags, Floats, Integers
from riskwright.cohort.endpoints.intervals import refuse_intervals
from riskwright.cohort.endpoints.readers import OutcomeReader
from riskwright.cohort.endpoints.status import matching, read_status, uniform
from riskwright.cohort.expressions.values import DAY, MOMENT, not_dates
from riskwright.cohort.reading.faults import Place
from riskwright.errors import InputError, listing
from riskwright.outcomes import TimeToEvent
from riskwright.outcomes.timed import tidy_times
from riskwright.outcomes.timeline import CENSORED, COMPETING, EVENT
from riskwright.results.findings.data import EventAfterFollowUp
from riskwright.results.times import DAYS_IN, duration, time_unit
from riskwright.study import Variable
from riskwright.study.outcome import Endpoint, FollowUpSpec


@dataclass
class FollowUpReader(OutcomeReader[FollowUpSpec]):
    def __post_init__(self) -> None:
        timed_parts = [part for part in self.spec.sections if part.clock]
        for part in timed_parts:
            if part.time and self.sheet.offers(part.time):  # the file may give it a unit
                self.sheet.column(part.time, self.where)
        if self.sheet.strict:
            self.unit = self.spec.unit or next(filter(None, map(self._own_unit, timed_parts)), None)

    def missing_outcomes(self) -> Flags:
        for name in filter(None, [self.spec.start, *self.spec.columns]):
            self.sheet.column(name, self.where)
        return self._missing_in(part.column for part in self.spec.parts if part.column)

    def refuse_partial_endpoints(self, rows: Integers) -> None:
        """Raise InputError if a row that lacks one endpoint had the event of another.

        Keeping only the events among such rows could be as biased as dropping them all.
        """
        for part in (part for part in self.spec.endpoints if part.column):
            column = self.sheet.column(str(part.column), self.where).iloc[rows]
            happened = column.index[matching(column, [*(part.event or ["1"]), *part.competing])]
            if len(happened):
                raise InputError(
                    f"{self.sheet.table.where(happened[0])}: {part.column!r} happened, and another "
                    "endpoint is blank. If a blank means that it did not happen, derive a column "
                    "with coalesce(that, 0). If it is unknown, exclude such rows yourself."
                )

    def read(self, rows: Integers) -> TimeToEvent:
        times, statuses = self._endpoint_times(rows)
        happened = np.where(statuses == CENSORED, np.inf, times)
        # At a tie, the event comes before a competing event.
        first = np.lexsort((statuses, happened), axis=0)[0]
        status = np.take_along_axis(statuses, first[None], 0)[0]
        ended = np.where(statuses == CENSORED, times, np.inf).min(axis=0)
        time = np.where(status == CENSORED, ended, happened.min(axis=0))
        horizons = tuple(h for h in self.study.horizons if h <= max(self.spec.horizon or [np.inf]))
        outcome = TimeToEvent(self.study.name, time, status, horizons, self.study.has_competing)
        for limit in filter(None, [self.study.censor_at, self.spec.censor_at]):
            outcome = outcome.censored_at(round(limit, 10))
        if self.id and self.sheet.offers(self.id):
            patients = self.sheet.groups(self.id, self.where)[rows]
            refuse_intervals(self.sheet, rows, patients, outcome, self.spec, self.where)
        self._refuse_unusable(rows, outcome, statuses)
        firsts = first[outcome.status != CENSORED]
        self.endpoints = np.bincount(firsts, minlength=len(times)).tolist()
        if late := np.count_nonzero((outcome.status != CENSORED) & (time > ended)):
            self.findings.append(EventAfterFollowUp(file=self.sheet.table.name, events=int(late)))
        return outcome

    def first_events(self) -> Floats:
        """Return the time of each patient's first event of any kind.

        The patients are still being followed, so a blank means no event yet. The time is infinite
        if there was no event, and 0 if the event has no time.
        """
        first = np.full(self.sheet.table.rows, np.inf)
        started = self.sheet.column(str(self.spec.start), self.where).notna()
        for part in self.spec.parts:
            told = self.sheet.column(str(part.column or part.clock), self.where).notna()
            rows = np.flatnonzero(told & started)
            rows = rows[self._status(part, rows, np.ones(len(rows), dtype=bool)) != CENSORED]
            time = self._times(part if part.clock else self.spec, rows)
            first[rows] = np.minimum(first[rows], np.nan_to_num(time))
        return first

    def blank_endpoint_notes(self) -> pd.Series:
        """A note for each row in which an endpoint has a time, but does not say what happened."""
        notes = pd.Series("", range(self.sheet.table.rows), dtype=object)
        for part in (part for part in self.spec.endpoints if part.column and part.clock):
            told, timed = (
                self.sheet.column(str(n), self.where).notna() for n in (part.column, part.clock)
            )
            notes[timed & ~told] += f"{part.clock} is filled in but {part.column} is blank; "
        return notes

    def _endpoint_times(self, rows: Integers) -> tuple[Floats, Integers]:
        """Return times and statuses, with a row for each endpoint and a column for each patient."""
        last = self._times(self.spec, rows) if self.spec.clock else np.full(len(rows), np.nan)
        times, statuses = [], []
        for part in self.spec.parts:
            time = self._times(part, rows) if part.clock else last
            status = self._status(part, rows, ~np.isnan(time))
            time = np.where(np.isnan(time) & (status == CENSORED), last, time)
            self._refuse_rows(
                rows[np.isnan(time)],
                str(part.clock or self.spec.clock),
                "there is an outcome, but no time",
                "A patient with no event needs the end of their follow-up. Fill it in",
            )
            times.append(time)
            statuses.append(status)
        return np.array(times), np.array(statuses)

    def _starts(self, rows: Integers) -> pd.Series:
        name = str(self.spec.start)
        dates = self._typed(name, "date", "`start` must be a column of dates").iloc[rows]
        self._refuse_rows(rows[dates.isna()], name, "follow-up has no start", "Fill it in")
        return dates

    def _status(self, part: Endpoint, rows: Integers, dated: Flags) -> Integers:
        if part.column is None:
            return dated * (COMPETING if part.competing else EVENT)
        return read_status(self.sheet, rows, part, self.where)

    def _times(self, part: Endpoint, rows: Integers) -> Floats:
        name = str(part.clock)
        if part.end:
            advice = "`end` must be a column of dates. A duration is a `time`"
            last, first = self._typed(name, "date", advice).iloc[rows], self._starts(rows)
            if self.unit != "hours":
                last, first = last.dt.normalize(), first.dt.normalize()
            time = ((last - first) / DAY).to_numpy(dtype=float)
        else:
            advice = "`time` must be a column of durations. For dates, give `start` and `end`"
            time = self._typed(name, "continuous", advice).to_numpy(dtype=float)[rows]
        problem = f"is before {self.spec.start}" if part.end else "is a negative time"
        self._refuse_rows(rows[time < 0], name, problem, "Correct it")
        own = self._own_unit(part) or self.spec.unit
        if own and self.unit:
            return tidy_times(time * DAYS_IN[own] / DAYS_IN[self.unit])
        if part.end:
            raise InputError(
                f"{self.where}: to use dates here, give the study's own outcome a `unit`."
            )
        return tidy_times(time)

    def _own_unit(self, part: Endpoint) -> str | None:
        """Return the unit of an endpoint's time. This file's own entry overrides the study's."""
        if part.end:
            return "days"
        name, recipe = str(part.time), self.sheet.recipe
        own = recipe.own.get(name) or recipe.own.get(self.sheet.heading(name)) or Variable()
        stated = [
            None if name in recipe.mapped else own.unit,
            None if self.spec is self.study else self.spec.unit,
            recipe.dictionary.get(name, Variable()).unit,
            self.sheet.variables.get(name, Variable()).unit,
        ]
        if (text := next(filter(None, stated), None)) is None:
            return "days" if self._between_dates(name) else None
        if (unit := time_unit(text)) is None and (self.unit or self.spec.unit):
            raise InputError(
                f"{self.where}: the dictionary gives {name!r} the unit {text!r}, which can't be "
                f"converted. Give one of {', '.join(DAYS_IN)}."
            )
        return unit

    def _between_dates(self, name: str) -> bool:
        expression = self.sheet.recipe.mapped.get(name) or self.sheet.recipe.derive.get(name)
        if expression is None or re.search(r"[*/]|\b(year|month)\s*\(", expression.text, re.I):
            return False
        self.sheet.column(name, self.where)
        kinds = {
            getattr(self.sheet.variables.get(source), "type", None) for source in expression.columns
        }
        return kinds == {"date"}

    def _typed(self, name: str, kind: str, advice: str) -> pd.Series:
        column, found = self.sheet.column(name, self.where), self.sheet.variables[name].type
        if column.isna().all():
            return pd.Series(np.nan, column.index, MOMENT if kind == "date" else float)
        if found != kind and (found, kind) != ("binary", "continuous"):
            if (found, kind) == ("continuous", "date"):
                advice += f". {not_dates(column.to_numpy())}"
            raise InputError(
                f"{self.where}: {name!r} holds {listing(column.dropna()[:2])}. {advice}."
            )
        return column

    def _refuse_rows(self, rows: Integers, column: str, problem: str, remedy: str) -> None:
        values = self.sheet.column(column, self.where).iloc[rows]
        shown = (
            values.astype(str).where(values.notna(), None) if values.dtype.kind == "M" else values
        )
        place = Place(self.sheet.table, self.sheet.heading(column))
        place.reject(rows, shown, problem, f"{remedy}, or exclude such rows.")

    def _refuse_unusable(self, rows: Integers, outcome: TimeToEvent, statuses: Integers) -> None:
        for part, status in zip(self.spec.parts, statuses, strict=True):
            column = self.sheet.column(str(part.column or part.clock), self.where).iloc[rows]
            needed = self.sheet.strict or len(statuses) == 1
            if part.event and needed and not (status == EVENT).any():
                raise uniform(column, part, self.where)
            if part.competing and self.sheet.strict and not (status == COMPETING).any():
                raise InputError(
                    f"{self.where}: no patient has the competing event {listing(part.competing)}. "
                    "Check its spelling, or remove `competing`."
                )
        file, longest = self.sheet.table.name, float(outcome.time.max())
        for horizon in self.spec.horizon or outcome.horizons:
            seen, when = outcome.at(horizon), duration(horizon, self.unit)
            if horizon > longest:
                raise InputError(
                    f"{self.where}: the horizon, {when}, is past the follow-up in {file}, which "
                    f"ends at {duration(longest, self.unit)}. "
                    "Choose an earlier `horizon`, or check the unit."
                )
            if not seen.events.any() or seen.events[seen.known].all():
                raise InputError(
                    f"{self.where}: in {file}, {'every' if seen.events.any() else 'no'} patient "
                    f"who was followed has the event by {when}. "
                    "Check `horizon`, `event` and the unit."
                )
