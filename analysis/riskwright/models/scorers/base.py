"""What a scorer is, the register of them, and those that join others."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, dataclass_transform

import numpy as np
from scipy.special import expit

from riskwright.arrays import Floats

type Scorer = Callable[[Floats], Floats]  # from a row a patient, to a value or a row a patient

SCORERS: dict[str, type[Any]] = {}
PATIENT_DATA: dict[type[Any], str | None] = {}


@dataclass_transform(frozen_default=True, eq_default=False)
def scorer[S](kind: str, *, patient_data: str | None) -> Callable[[type[S]], type[S]]:
    """Make a frozen dataclass, whose fields are arrays, numbers, text and other scorers.

    Stored models use `kind` and the fields' names, so a released one's meaning never changes.
    `patient_data` says, for a message, what its own fields keep of single training patients. None
    vouches that they keep nothing, so that a lock may hold it.
    """

    def register(fields: type[S]) -> type[S]:
        SCORERS[kind] = dataclass(frozen=True, eq=False)(fields)
        PATIENT_DATA[fields] = patient_data
        return fields

    return register


@scorer("pipeline", patient_data=None)
class Pipeline:
    """Each step is given the output of the one before."""

    steps: Sequence[Scorer]

    def __call__(self, x: Floats) -> Floats:
        for step in self.steps:
            x = step(x)
        return x


@scorer("inverse logit", patient_data=None)
class InverseLogit:
    """From log odds to risks."""

    def __call__(self, x: Floats) -> Floats:
        return expit(x)


@scorer("constant", patient_data=None)
class Constant:
    value: float

    def __call__(self, x: Floats) -> Floats:
        return np.full(len(x), self.value)
