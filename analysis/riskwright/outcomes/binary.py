from dataclasses import dataclass, replace
from typing import Self

from riskwright.arrays import Flags, Floats, Integers
from riskwright.outcomes.base import Outcome, Target


@dataclass(frozen=True, eq=False)
class Binary(Outcome):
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
