"""Cells that are wrong, kept together so that all can be reported at once."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from riskwright.arrays import Integers
from riskwright.cohort.reading.table import RawTable
from riskwright.errors import InputError
from riskwright.results import Finding

MOST_SHOWN = 8


@dataclass(frozen=True, eq=False)
class Fault:
    """The cells of one column that have the same problem, and what to do about it."""

    table: RawTable
    column: str
    rows: Integers
    values: Sequence[Any]  # one a row
    problem: str  # follows the value
    remedy: str

    def __str__(self) -> str:
        value = f"{_shown(self.values[0])} {self.problem}".strip()
        text = f"{self.table.where(int(self.rows[0]), self.column)}: {value}"
        if len(self.rows) <= 1:
            return f"{text}. {self.remedy}"
        return f"{text} ({len(self.rows):,} rows in all). {self.remedy}\n    Also {self.places(1)}."

    def places(self, start: int = 0) -> str:
        shown = [
            f"{self.table.row(int(row))}: {_shown(value)}".removesuffix(": ")
            for row, value in zip(self.rows[start:MOST_SHOWN], self.values[start:], strict=False)
        ]
        if (more := len(self.rows) - MOST_SHOWN) > 0:
            shown.append(f"and {more:,} more")
        return "; ".join(shown)


class Remark(str):
    """A text of riskwright's own that a message shows, unquoted, in place of a cell's value."""


def _shown(value: Any) -> str:
    if isinstance(value, Remark):
        return value
    if isinstance(value, float):
        return "" if np.isnan(value) else f"{value:.10g}"
    return "" if value is None else repr(str(value)[:60])


Problem = Fault | str


class Refusal(InputError):
    """Several problems at once, with the findings that were made before the work stopped."""

    def __init__(
        self,
        problems: Iterable[Problem],
        finding_cells: dict[Finding, Fault | None] | None = None,
        hint: str = "",
    ) -> None:
        self.problems, self.finding_cells = list(dict.fromkeys(problems)), finding_cells or {}
        self.hint = hint
        super().__init__("\n".join(map(str, [*self.problems, *filter(None, [hint])])))


def problems_of(error: InputError) -> list[Problem]:
    return error.problems if isinstance(error, Refusal) else [str(error)]


@contextmanager
def collecting_errors(problems: list[Problem]) -> Iterator[None]:
    """Add an InputError's problems to the list and go on, so that all can be reported at once."""
    try:
        yield
    except InputError as error:
        problems += problems_of(error)


@dataclass(frozen=True)
class Place:
    """A column of a file. Its faults are raised, unless there is a list to gather them in."""

    table: RawTable
    column: str
    gathered: list[Problem] | None = None
    read_as_missing: Counter[str] = field(default_factory=Counter)  # how often each text was

    def __call__(self, row: int) -> str:
        return self.table.where(row, self.column)

    def reject(self, rows: Any, values: Any, problem: str, remedy: str) -> None:
        if not len(rows):
            return
        order = np.argsort(rows)
        values = np.asarray(values, dtype=object)[order].tolist()
        fault = Fault(self.table, self.column, np.asarray(rows)[order], values, problem, remedy)
        if self.gathered is None:
            raise Refusal([fault])
        self.gathered.append(fault)
