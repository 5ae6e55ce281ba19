"""An event that happened or did not, with equal weights or with fixed ones."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from numpy.typing import NDArray

from riskwright.arrays import Flags, Floats, Integers
from riskwright.outcomes.base import EventOutcome, Target, YesOrNo


@dataclass(frozen=True, eq=False)
class Binary(EventOutcome, YesOrNo):
    """An event that happened, or did not, to every patient."""

    name: str
    happened: Flags

    @property
    def events(self) -> Flags:
        return self.happened

    def take(self, rows: Integers) -> Self:
        return replace(self, happened=self.happened[rows])

    def targets(self) -> list[Target]:
        return [Target(self.name, self)]

    def response(self) -> Floats:
        return self.happened.astype(float)


@dataclass(frozen=True, eq=False)
class Weighted(Binary):
    """Rows that stand for more or fewer patients, by weights that are taken as fixed."""

    weights: Floats

    @cached_property
    def _relative(self) -> Floats:
        return self.weights / self.weights.mean()

    def take(self, rows: Integers) -> Self:
        return replace(self, happened=self.happened[rows], weights=self.weights[rows])

    def weigh(self, values: NDArray[Any]) -> Floats:
        return values * self._relative

    def influence(self, effects: Floats) -> Floats:
        return self.weigh(effects)
