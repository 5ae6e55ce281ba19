from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from riskwright.arrays import Integers
from riskwright.outcomes import Outcome
from riskwright.results import Finding
from riskwright.study import Variable


@dataclass(frozen=True, eq=False)
class Cohort:
    """The patients of one file, typed, after exclusions. With an id, they are in order of id."""

    name: str
    frame: pd.DataFrame  # its index is each patient's row in the file, from 0
    outcome: Outcome
    variables: dict[str, Variable]
    ids: pd.Series | None = None
    units: Integers | None = None  # a code for each id, where some ids repeat

    def __len__(self) -> int:
        return len(self.frame)

    def clusterings(self, cluster: str | None) -> list[Integers]:
        """The ways in which rows are not independent: by a cluster column, and by patient."""
        by_column = [pd.factorize(self.frame[cluster])[0]] if cluster else []
        return by_column + ([] if self.units is None else [self.units])


@dataclass(frozen=True, eq=False)
class Loaded:
    """A cohort, with the account of how it came from its file. Workers get only the cohort."""

    cohort: Cohort
    file: str
    sha256: str
    rows: int
    columns: list[str]
    place: Callable[[int, str], str]  # of a row and column in the file
    excluded: list[tuple[str, int]] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    unit: str | None = None  # of time
    endpoints: list[int] = field(default_factory=list)  # how often each of a composite's came first
    filled: dict[str, int] = field(default_factory=dict)  # gaps that meant no, or a category
    arm_of: np.ndarray | None = None  # by row of the file
    arms: list[dict[str, Any]] = field(default_factory=list)  # the flow in each
    unanswered: pd.DataFrame | None = None  # the eligible rows whose test gave no result
