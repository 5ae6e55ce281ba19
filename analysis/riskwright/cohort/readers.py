"""Reading an outcome from a sheet: what any kind needs, and the binary kind."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, field

import numpy as np

from riskwright.arrays import Flags, Integers
from riskwright.cohort.columns import read_column
from riskwright.cohort.outcome import read_status, uniform
from riskwright.cohort.sheet import Sheet
from riskwright.errors import InputError
from riskwright.outcomes import Binary, Outcome
from riskwright.results import Finding
from riskwright.results.times import time_unit
from riskwright.study import Variable
from riskwright.study.outcome import OutcomeSpec

FOLLOW_UP = re.compile(
    r"time$|follow|lenfol|surv|(^|[\W_])(time|fu|fup|tte|days|weeks|months|years)($|[\W_])", re.I
)


@dataclass
class OutcomeReader(ABC):
    sheet: Sheet
    spec: OutcomeSpec  # of this file
    where: str
    study: OutcomeSpec
    unit: str | None = None
    findings: list[Finding] = field(default_factory=list)
    endpoints: list[int] = field(default_factory=list)

    def gaps(self) -> Flags:
        """The rows with no outcome."""
        gaps = np.zeros(self.sheet.table.rows, dtype=bool)
        for name in filter(None, (part.column for part in self.spec.parts)):
            gaps |= self.sheet.column(name, self.where).isna().to_numpy()
        return gaps

    @abstractmethod
    def read(self, rows: Integers) -> Outcome: ...


class BinaryReader(OutcomeReader):
    def read(self, rows: Integers) -> Binary:
        column = self.sheet.column(self.spec.name, self.where).iloc[rows]
        events = read_status(column, self.spec, self.where, self.sheet.table.where) > 0
        if not events.any() or events.all():
            raise uniform(column, self.spec, self.where, bool(events.all()))
        self._look_for_censoring(rows, events)
        return Binary(self.study.name, events)

    def _look_for_censoring(self, rows: Integers, events: Flags) -> None:
        """A column that looks like follow-up, and that ends early for patients with no event."""
        table, recipe = self.sheet.table, self.sheet.recipe
        sources = {name.casefold() for name in recipe.inputs([self.spec.name])[1:]}
        used = {name.casefold() for name in self.sheet.variables} - sources
        for name in table.columns:
            in_time = (
                time_unit(recipe.dictionary.get(name, Variable()).unit)
                and name.casefold() in sources
            )
            if name.casefold() in used or not (in_time or FOLLOW_UP.search(name)):
                continue
            try:
                time = read_column(table, name, Variable(type="continuous"))[0].to_numpy()
            except InputError:
                continue
            with_event, without = (t[t >= 0] for t in (time[rows][events], time[rows][~events]))
            if not len(with_event) or not len(without):
                continue
            late = np.quantile(with_event, 0.9)
            short = np.count_nonzero(without < late)
            if short <= len(without) / 50 or np.median(with_event) > 0.8 * np.median(without):
                continue
            problem = (
                f"{short:,} patients with no event have {name} below {late:.3g}, when others were "
                "still having events. If that is their follow-up, they are censored, and counting "
                "them as non-events makes every risk too low. Give the outcome a time and a "
                "horizon."
            )
            if name.casefold() in sources:
                raise InputError(
                    f"{self.where}: {self.spec.name!r} is derived from {name!r}, and {problem}"
                )
            self.findings.append(
                Finding("possibly_censored", "warning", f"In {table.name}, {problem}")
            )
            return
