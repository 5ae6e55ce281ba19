"""Reading an outcome from a sheet: what any kind needs, and the binary kind."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import permutations

import numpy as np
import pandas as pd

from riskwright.arrays import Flags, Floats, Integers
from riskwright.cohort.endpoints.follow_up_signs import (
    IN_UNITS,
    TIMED,
    ends_at_events,
    median_time_ratio,
    named_as_time,
    share_followed_to_end,
)
from riskwright.cohort.endpoints.status import matching, read_status, uniform
from riskwright.cohort.expressions.values import DAY
from riskwright.cohort.reading.columns import read_column
from riskwright.cohort.reading.faults import Place
from riskwright.cohort.reading.redcap import UNFILLED
from riskwright.cohort.reading.sheet import Sheet
from riskwright.errors import InputError
from riskwright.outcomes import Binary, Labels, Outcome
from riskwright.results import Finding
from riskwright.results.findings.data import PossiblyCensored
from riskwright.results.times import time_unit
from riskwright.study import Variable
from riskwright.study.kind import OutcomeKind
from riskwright.study.outcome import EndpointsSpec

DATED = re.compile(r"date|dt$|start|end|entry|exit|last|contact|seen|enrol|admi|discharge", re.I)


@dataclass
class OutcomeReader[Spec: OutcomeKind](ABC):
    """Reads one kind of outcome from one file."""

    sheet: Sheet
    spec: Spec  # as this file has it
    where: str  # the place of `spec` in the study file, for messages
    study: Spec  # as the development data have it
    unit: str | None = None  # of time
    findings: list[Finding] = field(default_factory=list)
    endpoints: list[int] = field(default_factory=list)  # how often each of a composite's came first
    id: str | None = None

    def missing_outcomes(self) -> Flags:
        """Return whether each row of the file lacks its outcome, and so must be left out."""
        return self._missing_in(self.spec.columns)

    def _missing_in(self, columns: Iterable[str]) -> Flags:
        missing = np.zeros(self.sheet.table.rows, dtype=bool)
        for name in columns:
            missing |= self.sheet.column(name, self.where).isna().to_numpy()
        return missing

    def refuse_partial_endpoints(self, rows: Integers) -> None:  # noqa: B027
        """Raise InputError if leaving out these rows, which lack an outcome, would be a bias."""

    def events(self, rows: Integers) -> Flags | None:
        """Return whether each of these rows had the event, if the outcome is one yes or no."""
        return None

    @abstractmethod
    def read(self, rows: Integers) -> Outcome:
        """Return the outcome of these rows of the file, or raise InputError if it is unusable."""


@dataclass
class UniformReader(OutcomeReader[EndpointsSpec]):
    """A cohort that is known to hold one outcome only. Its file need not say so."""

    having: bool = False

    def missing_outcomes(self) -> Flags:
        return np.zeros(self.sheet.table.rows, dtype=bool)

    def events(self, rows: Integers) -> Flags:
        return np.full(len(rows), self.having)

    def read(self, rows: Integers) -> Binary:
        if self.sheet.offers(self.spec.name):
            column = self.sheet.column(self.spec.name, self.where).iloc[rows].dropna()
            if len(
                odd := column[matching(column, self.spec.parts[0].event or ["1"]) != self.having]
            ):
                raise InputError(
                    f"{self.sheet.table.where(odd.index[0], self.spec.name)}: this patient has "
                    f"{'no' if self.having else 'the'} event, which contradicts the cohort's "
                    "`only`. Exclude the patient, or remove `only`."
                )
        return Binary(self.study.name, self.events(rows))


class LabelsReader(OutcomeReader[EndpointsSpec]):
    def read(self, rows: Integers) -> Labels:
        columns = (read_status(self.sheet, rows, part, self.where) > 0 for part in self.spec.parts)
        if not (table := np.column_stack(list(columns))).any():
            raise InputError(
                f"{self.where}: no patient has any of the labels. Check `event` and the exclusions."
            )
        return Labels(tuple(self.study.labels), table)


class BinaryReader(OutcomeReader[EndpointsSpec]):
    def events(self, rows: Integers) -> Flags:
        return read_status(self.sheet, rows, self.spec.parts[0], self.where) > 0

    def read(self, rows: Integers) -> Binary:
        column, events = self.sheet.column(self.spec.name, self.where).iloc[rows], self.events(rows)
        if events.all() and UNFILLED in self.sheet.read_as_missing.get(self.spec.name, ()):
            raise InputError(
                f"{self.where}: wherever {self.spec.name!r} is not ticked, its form is empty and "
                "marked Incomplete, so “no” can't be told from no answer. If it means no, derive "
                f"the outcome as coalesce({self.spec.name}, 0)."
            )
        if not events.any() or events.all():
            raise uniform(column, self.spec.parts[0], self.where, bool(events.all()))
        self._check_for_censoring(rows, events)
        return Binary(self.study.name, events)

    def _check_for_censoring(self, rows: Integers, events: Flags) -> None:
        """Report a column that looks like follow-up and ends early for patients with no event."""
        for name, time, is_source in self._durations(rows, events):
            if not median_time_ratio(time[rows], events) <= 0.8:
                continue
            with_event, without = (t[t >= 0] for t in (time[rows][events], time[rows][~events]))
            late = np.quantile(with_event, 0.9)
            if (short := np.count_nonzero(without < late)) <= len(without) / 50:
                continue
            problem = (
                f"{short:,} rows with no event have {name} below {float(f'{late:.3g}'):,g}, a "
                "time at which other patients were still having events. If that is their "
                "follow-up, they are censored, and counting them as non-events makes every risk "
                "too low. Give the outcome a `time` and a `horizon`."
            )
            if is_source:
                raise InputError(
                    f"{self.where}: {self.spec.name!r} is derived from {name!r}, and {problem}"
                )
            self.findings.append(
                PossiblyCensored(
                    file=self.sheet.table.name,
                    rows=int(short),
                    duration=name,
                    below=float(f"{late:.3g}"),
                )
            )
            return

    def _durations(self, rows: Integers, events: Flags) -> Iterator[tuple[str, Floats, bool]]:
        """Yield each column that may be a follow-up time, or each difference of two dates.

        It yields the name, the values, and whether the outcome is derived from it.
        """
        sheet, table, dates = self.sheet, self.sheet.table, {}
        for name in sheet.recipe.inputs([self.spec.name])[1:]:
            if (variable := sheet.variables.get(name)) and variable.type == "date":
                dates[name] = sheet.column(name, self.where)
            elif variable and variable.type == "continuous":
                values = sheet.column(name, self.where).to_numpy()
                if (
                    time_unit(variable.unit)
                    or IN_UNITS.search(name)
                    or named_as_time(name, variable, values)
                ):
                    yield name, values, True
        yield from ((name, days, True) for name, days in _between(dates))
        used, dates = {name.casefold() for name in sheet.variables}, {}
        some = slice(None, None, 1 + len(rows) // 5000)
        sketch = table.sketch(rows[some]).items()
        found = {at: own for at, own in sketch if ends_at_events(own, events[some])}
        by_reach = sorted(found, key=lambda at: -share_followed_to_end(found[at], events[some]))
        shaped = [table.columns[at] for at in by_reach]
        for name in dict.fromkeys([*shaped, *table.columns]):
            place, entry = Place(table, name), sheet.recipe.dictionary.get(name, Variable())
            with suppress(InputError):
                if DATED.search(name) and len(dates) < 8:
                    column, variable = read_column(place, entry)
                    if variable.type == "date":
                        dates[name] = column
            with suppress(InputError):
                if name in shaped or (
                    (IN_UNITS.search(name) or TIMED.search(name)) and name.casefold() not in used
                ):
                    column, variable = read_column(place, Variable(type="continuous"))
                    if (
                        name in shaped
                        or IN_UNITS.search(name)
                        or named_as_time(name, variable, column.to_numpy())
                    ):
                        yield name, column.to_numpy(), False
        yield from ((name, days, False) for name, days in _between(dates))


def _between(dates: dict[str, pd.Series]) -> Iterator[tuple[str, Floats]]:
    for first, last in permutations(dates, 2):
        days = ((dates[last] - dates[first]) / DAY).to_numpy(dtype=float)
        if (days < 0).mean() < 0.01:
            yield f"{last} - {first}", days
