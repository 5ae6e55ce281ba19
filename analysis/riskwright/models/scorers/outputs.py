"""The last steps of a model. Their numbers are stored in its YAML file, and not as arrays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from riskwright.arrays import Floats
from riskwright.models.scorers.base import Scorer


@dataclass(frozen=True, eq=False)
class EachHorizon:
    """A column for each horizon. A risk is raised to that of any earlier one; a score is not."""

    each: Sequence[Callable[[Floats], Floats]]
    risks: bool

    def __call__(self, x: Floats) -> Floats:
        values = np.column_stack([predict(x) for predict in self.each])
        return np.maximum.accumulate(values, axis=1) if self.risks else values


@dataclass(frozen=True, eq=False)
class Recalibrated:
    """A risk from a logistic regression on a learner's margin: its log odds, or its score."""

    margin: Scorer
    intercept: float
    slope: float

    def __call__(self, x: Floats) -> Floats:
        return expit(self.intercept + self.slope * self.margin(x))


def padded_log_odds(risks: Floats, padding: float) -> Floats:
    """The padding keeps the log odds of a vote of 0 finite."""
    return logit((risks + padding) / (1 + 2 * padding))
