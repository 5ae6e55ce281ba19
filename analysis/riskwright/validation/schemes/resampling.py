"""Ways to split a cohort. A scheme makes its splits on demand, in the worker."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from riskwright.arrays import Flags, Integers
from riskwright.models.procedure import FINAL, Procedure
from riskwright.models.splitting import Split, assign_folds, seed_for
from riskwright.results.tables.performance import SampleRow

ALL_EXTRA_FOLDS_BELOW = (
    10_000  # rows; above it one extra fit measures the models' noise well enough
)


class Scheme(ABC):
    sample: ClassVar[str]  # its name in the results
    label: ClassVar[str]
    may_lose_fits: ClassVar[bool] = False

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def split(self, index: int) -> Split: ...

    def row(self) -> SampleRow:
        """Return its row of the results' `samples` table."""
        names = {"name": self.sample, "kind": self.sample, "label": self.label}
        return SampleRow.model_validate(names | self.settings())

    def settings(self) -> dict[str, Any]:
        """Return the fields of that row which say how it split the cohort."""
        return {}

    def suits(self, procedure: Procedure) -> bool:
        return True


@dataclass(frozen=True)
class Apparent(Scheme):
    """The final model: fitted to every row, and scored on them."""

    sample, label = "apparent", "Apparent"
    rows: int

    def __len__(self) -> int:
        return 1

    def split(self, index: int) -> Split:
        return Split(FINAL, np.arange(self.rows), np.arange(self.rows))


@dataclass(frozen=True, eq=False)
class CrossValidation(Scheme):
    """With one repeat, folds of a second partition follow it. They serve the intervals only."""

    sample, label = "cv", "Cross-validated"
    folds: int
    repeats: int
    assignments: Integers  # a row of fold numbers for each partition
    extra_folds: int  # of that second partition
    sites: int | None = None  # their number, if each was kept whole in one fold

    @classmethod
    def of(
        cls, strata: Integers, units: Integers | None, folds: int, repeats: int, seed: int
    ) -> CrossValidation:
        seeds = [seed_for(seed, "cv", str(repeat)) for repeat in range(max(repeats, 2))]
        assignments = np.array(
            [assign_folds(strata, units, folds, s).astype(np.int8) for s in seeds]
        )
        extra_folds = (
            0 if repeats > 1 else min(folds, 5) if len(strata) < ALL_EXTRA_FOLDS_BELOW else 1
        )
        return cls(folds, repeats, assignments, extra_folds)

    def __len__(self) -> int:
        return self.folds * self.repeats + self.extra_folds

    def split(self, index: int) -> Split:
        repeat, fold = divmod(index, self.folds)
        test = self.assignments[repeat] == fold
        name = f"repeat {repeat + 1}, fold {fold + 1}"
        return Split(name, np.flatnonzero(~test), np.flatnonzero(test))

    def settings(self) -> dict[str, Any]:
        return {"folds": self.folds, "repeats": self.repeats, "sites": self.sites}


@dataclass(frozen=True, eq=False)
class Bootstrap(Scheme):
    """Harrell's optimism bootstrap. Patients are drawn, with all their rows."""

    sample, label = "corrected", "Bootstrap-corrected"
    may_lose_fits = True
    replicates: int
    rows: int
    units: Integers | None
    seed: int

    def __len__(self) -> int:
        return self.replicates

    def split(self, index: int) -> Split:
        name = f"replicate {index + 1}"
        patients = self.rows if self.units is None else int(self.units.max()) + 1
        drawn = np.random.default_rng(seed_for(self.seed, name)).integers(patients, size=patients)
        counts = np.bincount(drawn, minlength=patients)
        counts = counts if self.units is None else counts[self.units]
        train = np.flatnonzero(counts)
        return Split(name, train, np.arange(self.rows), counts[train])

    def settings(self) -> dict[str, Any]:
        return {"replicates": self.replicates}

    def suits(self, procedure: Procedure) -> bool:
        # A flexible learner remembers the rows that it is then scored on.
        return not procedure.method.can_overfit


@dataclass(frozen=True, eq=False)
class Holdout(Scheme):
    """One split: a random `share` that is stratified by outcome, or the rows chosen by a column."""

    sample, label = "holdout", "Holdout"
    train: Flags
    test: Flags
    share: float | None = None
    column: str | None = None  # its label
    # Which of the column's rows are held out. Both are None if that could identify a patient.
    values: list[str] | None = None
    start: str | None = None

    def __len__(self) -> int:
        return 1

    def split(self, index: int) -> Split:
        return Split("holdout", np.flatnonzero(self.train), np.flatnonzero(self.test))

    def settings(self) -> dict[str, Any]:
        if self.column is None:
            return {"share": self.share}
        return {"column": self.column, "values": self.values, "start": self.start}


@dataclass(frozen=True, eq=False)
class LeaveSiteOut(Scheme):
    """A patient who was also seen at the held-out site is kept out of training."""

    sample, label = "cluster", "Sites left out"
    sites: Integers  # by row
    names: list[str]
    groups: Integers  # by site: those of one group are left out together
    units: Integers | None
    unsuited: frozenset[str] = frozenset()  # the models that use the site

    def suits(self, procedure: Procedure) -> bool:
        return procedure.name not in self.unsuited

    def __len__(self) -> int:
        return int(self.groups.max()) + 1

    def split(self, index: int) -> Split:
        test = self.groups[self.sites] == index
        seen = test if self.units is None else np.isin(self.units, self.units[test])
        name = (
            f"site {index + 1}" if len(self) == len(self.names) else f"group of sites {index + 1}"
        )
        return Split(name, np.flatnonzero(~seen), np.flatnonzero(test))

    def settings(self) -> dict[str, Any]:
        sites = len(self.names)
        return {"sites": sites, "groups": None if len(self) == sites else len(self)}
