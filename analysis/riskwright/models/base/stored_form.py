"""What a fitted model gives to be saved."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from riskwright.arrays import Floats
from riskwright.models.scorers.base import Scorer


class NotStorable(Exception):
    """The model could not be loaded again safely and with the same predictions."""


@dataclass(frozen=True, eq=False)
class StoredForm:
    """The part of a stored model that depends on its family. The coding is saved for it."""

    keys: dict[str, Any] = field(default_factory=dict)  # of `ModelFile`, with plain values
    comment: str = ""  # lines for the top of the YAML file, which explain its equation
    learners: Sequence[Scorer] = ()  # what is saved as arrays beside that file


def require_agreement(stored: Floats, fitted: Floats) -> None:
    """Raise NotStorable unless a stored form predicts what the fitted model predicts."""
    # XGBoost works in single precision, and its logarithm's last digit depends on the machine.
    if stored.size != fitted.size or not np.allclose(
        stored.ravel(), fitted.ravel(), rtol=1e-6, atol=1e-6
    ):
        raise NotStorable
