"""A cohort, and the record of how it was read from its file."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from riskwright.arrays import Integers
from riskwright.cohort.reading.faults import Fault, Problem
from riskwright.cohort.reading.table import RawTable
from riskwright.measures.base import FEWEST_CLUSTERS
from riskwright.outcomes import Outcome
from riskwright.results import Finding
from riskwright.results.tables.cohort import Arm
from riskwright.study import Variable

LONG = 20_000  # rows


def select(frame: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """Return these columns, which must not be modified, because long ones are not copied."""
    if list(frame.columns) == list(columns):
        return frame
    if len(frame) < LONG:
        return frame[list(columns)]
    return pd.DataFrame({name: frame[name] for name in columns}, frame.index, copy=False)


def holds_numbers(column: pd.Series) -> bool:
    """Return whether a column is of floats, or of bytes as a complete yes-or-no one is."""
    return column.dtype.kind in "fi"


@dataclass(frozen=True, eq=False)
class Cohort:
    """The patients of one file, typed, after exclusions. With an id, they are in order of id."""

    name: str
    frame: pd.DataFrame  # its index is each patient's row in the file, from 0
    outcome: Outcome
    variables: dict[str, Variable]
    ids: pd.Series | None = None
    units: Integers | None = None  # a code for each id, where some ids repeat
    sites: Integers | None = None  # a code for each cluster; a patient's rows all have one

    def __len__(self) -> int:
        return len(self.frame)

    def take(self, rows: Integers) -> Cohort:
        ids = None if self.ids is None else self.ids.take(rows)
        units = None if self.units is None else np.unique(self.units[rows], return_inverse=True)[1]
        sites = None if self.sites is None else self.sites[rows]
        frame, outcome = self.frame.take(rows), self.outcome.take(rows)
        return Cohort(self.name, frame, outcome, self.variables, ids, units, sites)

    def in_sites(self, cluster: str | None) -> Cohort:
        """Return the cohort with its `sites`, if it has that column and no value is missing."""
        if cluster not in self.frame or self.frame[cluster].hasnans:
            return self
        sites = pd.factorize(self.frame[cluster], sort=True)[0]
        if self.units is not None:  # a patient who was seen at several counts at the first
            sites = sites[np.unique(self.units, return_index=True)[1]][self.units]
        return replace(self, sites=sites)

    @property
    def clustering_sites(self) -> Integers | None:
        """The `sites`, if they are enough for intervals to allow for them."""
        enough = self.sites is not None and len(np.unique(self.sites)) >= FEWEST_CLUSTERS
        return self.sites if enough else None

    def narrowed(self, columns: Sequence[str]) -> Cohort:
        variables = {c: self.variables[c] for c in columns if c in self.variables}
        return replace(self, frame=select(self.frame, columns), variables=variables)

    def clusterings(self, cluster: str | None) -> list[Integers]:
        """Return codes for each grouping of dependent rows: by cluster, and by patient."""
        by_column = [pd.factorize(self.frame[cluster])[0]] if cluster else []
        by_column = [codes for codes in by_column if codes.max() + 1 >= FEWEST_CLUSTERS]
        return by_column + ([] if self.units is None else [self.units])


@dataclass(frozen=True, eq=False)
class LoadedCohort:
    """A cohort, with the account of how it came from its file. Workers get only the cohort."""

    cohort: Cohort
    table: RawTable
    excluded: list[tuple[str, int]] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    unit: str | None = None  # of time
    endpoints: list[int] = field(default_factory=list)  # how often each of a composite's came first
    filled: dict[str, int] = field(default_factory=dict)  # missing values that were filled
    arm_of: np.ndarray | None = None  # by row of the file
    arms: list[Arm] = field(default_factory=list)  # the flow in each
    unanswered: pd.DataFrame | None = None  # the eligible rows whose test gave no result
    read_as_missing: dict[str, Counter[str]] = field(default_factory=dict)  # by column and text
    problems: list[Problem] = field(default_factory=list)  # which must stop the run
    places: dict[Finding, Fault] = field(default_factory=dict)  # never stored: they name rows
    ids: pd.Series | None = None  # of every row of the file, excluded or not
    strongest: dict[str, float] = field(default_factory=dict)  # predictors, with their AUCs alone

    @property
    def file(self) -> str:
        return self.table.name

    @property
    def sha256(self) -> str:
        return self.table.sha256

    @property
    def rows(self) -> int:
        return self.table.rows

    def place(self, row: int, column: str) -> str:
        return self.table.where(row, column)

    def first_place(self, wrong: pd.Series, column: str) -> str:
        """Return the place in the file of the first of the cohort's rows that are `wrong`."""
        return self.place(wrong.index[wrong].min(), column)

    @property
    def faulty(self) -> set[str]:
        """The columns that have missing values in place of bad cells."""
        return {problem.column for problem in self.problems if isinstance(problem, Fault)}

    def add_finding(self, finding: Finding, fault: Fault) -> None:
        self.findings.append(finding)
        self.places[finding] = fault

    @property
    def finding_cells(self) -> dict[Finding, Fault | None]:
        return {finding: self.places.get(finding) for finding in self.findings}
