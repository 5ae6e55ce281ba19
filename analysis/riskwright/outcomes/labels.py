"""Several yes-or-no outcomes at once. A patient with none of them is an ordinary row."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from riskwright.arrays import Flags, Floats, Integers
from riskwright.outcomes.base import EventOutcome, Observations, Target
from riskwright.outcomes.binary import Binary

FEWEST_TO_EVALUATE = 5
TOO_RARE = f"too rare to evaluate: under {FEWEST_TO_EVALUATE} patients have it, or lack it"


@dataclass(frozen=True, eq=False)
class Label(Binary):
    """One of several labels, scored by itself."""

    @cached_property
    def too_rare(self) -> bool:
        return bool(min(self.happened.sum(), (~self.happened).sum()) < FEWEST_TO_EVALUATE)

    @property
    def unmeasurable(self) -> str:
        return TOO_RARE if self.too_rare else ""


@dataclass(frozen=True, eq=False)
class Labels(EventOutcome, Observations):
    """All the labels. A row counts as an event if it has any of them."""

    names: tuple[str, ...]
    table: Flags  # by row and label

    def __len__(self) -> int:
        return len(self.table)

    @property
    def events(self) -> Flags:
        return np.asarray(self.table.any(axis=1))

    def take(self, rows: Integers) -> Self:
        return replace(self, table=self.table[rows])

    def targets(self) -> list[Target]:
        return [
            Target(name, Label(name, own))
            for name, own in zip(self.names, self.table.T, strict=True)
        ]

    def joint_target(self) -> Target[Labels]:
        return Target("", self)

    def required_strata(self) -> Integers:
        """A fold needs only enough patients, whatever their labels."""
        return np.zeros(len(self), dtype=int)

    def response(self) -> Floats:
        return self.table.astype(float)

    def strata(self) -> Integers:
        """Sets of labels, in order of the rarest label first. Dealt in turn, each label is even."""
        rarest_first = self.table[:, np.argsort(self.table.sum(axis=0), kind="stable")]
        return np.unique(np.packbits(rarest_first, axis=1), axis=0, return_inverse=True)[1].ravel()
