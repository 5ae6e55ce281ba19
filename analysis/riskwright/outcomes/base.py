"""What splitting, fitting and scoring need from any kind of outcome."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from riskwright.arrays import Flags, Floats, Integers


class YesOrNo(ABC):
    """An event that each patient had, or had not, at one moment. Measures take this.

    Where some patients' answer is unknown, the others are weighted to stand for them.
    """

    @property
    @abstractmethod
    def events(self) -> Flags:
        """The rows that are known to have had the event."""

    @property
    @abstractmethod
    def known(self) -> Flags: ...

    @abstractmethod
    def take(self, rows: Integers) -> Self: ...

    @abstractmethod
    def weigh(self, values: NDArray[Any]) -> Floats:
        """Each row's value times its weight. The weights add up to the number of rows."""

    @abstractmethod
    def influence(self, effects: Floats) -> Floats:
        """From a statistic's derivative in each row's weight, to each row's whole effect on it."""

    def stand(self, values: NDArray[Any]) -> Floats:
        """As `weigh`, for what is known of every row, such as its prediction."""
        return values.astype(float, copy=False)

    def sampling_influence(self, effects: Floats) -> Floats:
        """As `influence`, for the same."""
        return effects

    def effective(self, rows: Flags) -> float:
        """How many equally weighted patients these rows are worth."""
        return float(np.count_nonzero(rows & self.known))

    def as_sample(self) -> YesOrNo:
        """These rows as a sample of the population, and not as a subgroup of one."""
        return self

    @property
    def representative(self) -> bool:
        """Whether the share with the event is the population's."""
        return True

    @cached_property
    def risk(self) -> float:
        """The share that had the event."""
        return min(float(self.weigh(self.events).mean()), 1.0)


@dataclass(frozen=True)
class Target:
    """One thing that a model predicts: a single outcome, at a horizon if it is timed."""

    name: str
    outcome: YesOrNo
    horizon: float | None = None


class Outcome(ABC):
    @property
    @abstractmethod
    def events(self) -> Flags:
        """The rows in which an event was seen."""

    @abstractmethod
    def take(self, rows: Integers) -> Self: ...

    @abstractmethod
    def targets(self) -> list[Target]:
        """Single-outcome views, in the order of a model's columns of predictions."""

    @abstractmethod
    def response(self) -> NDArray[Any]:
        """The `y` that an estimator's `fit` takes."""

    def strata(self) -> Integers:
        """Codes that splits keep in balance."""
        return self.events.astype(int)

    def fates(self) -> dict[str, Flags]:
        """The rows by how they ended, for describing the cohort."""
        return {"events": self.events, "non_events": ~self.events}

    def __len__(self) -> int:
        return len(self.events)
