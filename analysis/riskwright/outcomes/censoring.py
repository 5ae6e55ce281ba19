"""Inverse-probability-of-censoring weights, and their effect on a standard error.

G is a patient's probability of remaining uncensored. Every measure of a timed outcome takes its
weights from the outcome's `censoring`. The form that lets G depend on the patient needs a Cox
model, and so is in kernels/survival/covariate_censoring.py.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Protocol, Self

import numpy as np

from riskwright.arrays import Floats, Integers
from riskwright.outcomes.timeline import CENSORED, Timeline

if TYPE_CHECKING:
    from riskwright.outcomes.timed import AtHorizon


@dataclass(frozen=True, eq=False)
class Censoring(ABC):
    """A model of censoring in some rows. It is estimated when its weights are first asked for."""

    independent: ClassVar[bool] = False  # whether every patient has the same G

    timeline: Timeline

    def take(self, rows: Integers) -> Self:
        """Return the same model, with its curve to be estimated afresh from these rows alone."""
        return type(self)(self.timeline.take(rows))

    @abstractmethod
    def weights(self, outcome: AtHorizon) -> Floats:
        """Return each row's weight: 1 / G just before its event or the horizon, if earlier.

        A row that was censored before the horizon has a weight of 0.
        """

    @abstractmethod
    def influence(self, outcome: AtHorizon, effects: Floats) -> Floats:
        """Return each row's influence on a statistic by way of the estimate of G.

        `effects` is the derivative of the statistic in the log of each row's weight.
        """

    @abstractmethod
    def curves(self, rows: Integers) -> tuple[Floats, Floats]:
        """Return these rows' G as a mixture of a few curves, which keeps Fine and Gray's fit fast.

        The first array has each row's share of each curve. The second has the log of each curve
        (a column), just before each distinct time and after the last.
        """


class CensoringModel(Protocol):
    """A way to estimate censoring from some rows of a cohort."""

    def take(self, rows: Integers) -> Self: ...

    def estimate(self, timeline: Timeline, horizon: float) -> Censoring: ...


class KaplanMeierCensoring(Censoring):
    """Censoring that is unrelated to the patient. G is the reverse Kaplan-Meier estimate."""

    independent = True

    def curves(self, rows: Integers) -> tuple[Floats, Floats]:
        return np.ones((len(rows), 1)), np.log(self.timeline.uncensored.clip(1e-300))[:, None]

    def weights(self, outcome: AtHorizon) -> Floats:
        outcome.require_follow_up()
        return outcome.known / self.timeline.uncensored[outcome.reach]

    def influence(self, outcome: AtHorizon, effects: Floats) -> Floats:
        line = self.timeline
        lost, exposed = line.counts[CENSORED], line.censorable
        later = np.cumsum(np.bincount(outcome.reach, effects, len(line.times) + 1)[::-1])[::-1][1:]
        jump = later / np.maximum(exposed - lost, 1)
        drift = np.append(0, np.cumsum(jump * lost / exposed))
        censored = line.status == CENSORED
        return np.asarray(censored * jump[line.ticks] - drift[line.ticks + censored])
