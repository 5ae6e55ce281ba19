"""Ways to split a cohort. A scheme makes its splits on demand, in the worker."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from riskwright.arrays import Flags, Integers
from riskwright.models.method import Method
from riskwright.models.procedure import FINAL
from riskwright.models.splitting import Split, assign_folds, seed_for

FULL_PROBE_BELOW = 10_000  # rows; above it one extra fit measures the models' noise well enough


class Scheme(ABC):
    sample: ClassVar[str]  # its name in the results
    label: ClassVar[str]
    may_lose_fits: ClassVar[bool] = False

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def split(self, index: int) -> Split: ...

    @abstractmethod
    def describe(self) -> str:
        """A noun phrase, for the report's Methods."""

    def suits(self, method: Method) -> bool:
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

    def describe(self) -> str:
        return "scoring the rows that the model was fitted to"


@dataclass(frozen=True, eq=False)
class CrossValidation(Scheme):
    """With one repeat, folds of a second partition follow it. They serve the intervals only."""

    sample, label = "cv", "Cross-validated"
    folds: int
    repeats: int
    assignments: Integers  # a row of fold numbers for each partition
    probes: int

    @classmethod
    def of(
        cls, strata: Integers, units: Integers | None, folds: int, repeats: int, seed: int
    ) -> CrossValidation:
        seeds = [seed_for(seed, "cv", str(repeat)) for repeat in range(max(repeats, 2))]
        assignments = np.array(
            [assign_folds(strata, units, folds, s).astype(np.int8) for s in seeds]
        )
        probes = 0 if repeats > 1 else min(folds, 5) if len(strata) < FULL_PROBE_BELOW else 1
        return cls(folds, repeats, assignments, probes)

    def __len__(self) -> int:
        return self.folds * self.repeats + self.probes

    def split(self, index: int) -> Split:
        repeat, fold = divmod(index, self.folds)
        test = self.assignments[repeat] == fold
        name = f"repeat {repeat + 1}, fold {fold + 1}"
        return Split(name, np.flatnonzero(~test), np.flatnonzero(test))

    def describe(self) -> str:
        repeated = {1: "", 2: ", repeated twice"}.get(
            self.repeats, f", repeated {self.repeats} times"
        )
        return f"stratified {self.folds}-fold cross-validation{repeated}"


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

    def describe(self) -> str:
        return f"the optimism bootstrap with {self.replicates:,} replicates"

    def suits(self, method: Method) -> bool:
        # A flexible learner remembers the rows that it is then scored on.
        return not method.remembers


@dataclass(frozen=True, eq=False)
class Holdout(Scheme):
    sample, label = "holdout", "Holdout"
    train: Flags
    test: Flags
    rule: str

    def __len__(self) -> int:
        return 1

    def split(self, index: int) -> Split:
        return Split("holdout", np.flatnonzero(self.train), np.flatnonzero(self.test))

    def describe(self) -> str:
        return f"holding out {self.rule}"


@dataclass(frozen=True, eq=False)
class LeaveSiteOut(Scheme):
    """A patient who was also seen at the held-out site is kept out of training."""

    sample, label = "cluster", "Sites left out"
    sites: Integers  # by row
    names: list[str]
    groups: Integers  # by site: those of one group are left out together
    units: Integers | None

    def __len__(self) -> int:
        return int(self.groups.max()) + 1

    def split(self, index: int) -> Split:
        test = self.groups[self.sites] == index
        seen = test if self.units is None else np.isin(self.units, self.units[test])
        name = (
            f"site {index + 1}" if len(self) == len(self.names) else f"group of sites {index + 1}"
        )
        return Split(name, np.flatnonzero(~seen), np.flatnonzero(test))

    def describe(self) -> str:
        how = "each" if len(self) == len(self.names) else f"{len(self)} groups"
        return f"leaving out {how} of the {len(self.names):,} sites in turn"
