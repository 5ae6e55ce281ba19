"""What splitting, fitting and scoring need from any kind of outcome."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Self

from numpy.typing import NDArray

from riskwright.arrays import Flags, Integers


@dataclass(frozen=True)
class Target:
    """One thing that a model predicts: a single outcome, at a horizon if it is timed."""

    name: str
    outcome: "Outcome"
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

    def __len__(self) -> int:
        return len(self.events)
