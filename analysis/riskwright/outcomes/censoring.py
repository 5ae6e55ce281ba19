"""Inverse-probability-of-censoring weights, and their effect on a standard error.

G is a patient's probability of remaining uncensored. Every measure of a timed outcome takes its
weights from the outcome's `censoring`. The form that lets G depend on the patient needs a Cox
model, and so is in kernels/survival/covariate_censoring.py.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np

from riskwright.arrays import Floats, Integers
from riskwright.errors import Undefined
from riskwright.outcomes.timeline import CENSORED, Timeline

if TYPE_CHECKING:
    from riskwright.outcomes.timed import AtHorizon


@dataclass(frozen=True, eq=False)
class Censoring(ABC):
    """A model of censoring in some rows. It is estimated when its weights are first asked for."""

    independent: ClassVar[bool] = False  # whether every patient has the same G

    timeline: Timeline
    covariates: Floats | None = None  # by row and variable

    def take(self, rows: Integers) -> Self:
        """Return the same model, to be estimated afresh from these rows alone."""
        covariates = None if self.covariates is None else self.covariates[rows]
        return type(self)(self.timeline.take(rows), covariates)

    @abstractmethod
    def weights(self, outcome: AtHorizon) -> Floats:
        """Return each row's weight: 1 / G just before its event or the horizon, if earlier.

        A row that was censored before the horizon has a weight of 0.
        """

    def influence(self, outcome: AtHorizon, effects: Floats) -> Floats:
        """Return each row's influence on a statistic by way of the estimate of G.

        `effects` is the derivative of the statistic in the log of each row's weight. A form that
        does not override this has its weights taken as fixed, so that the result is 0.
        """
        return np.zeros(len(effects))

    @property
    def curve(self) -> Floats:
        """The G that all patients share: just before each distinct time, and after the last.

        Uno's C and Fine and Gray's risk sets take linear time only because there is such a curve.
        Where there is none, they are undefined.
        """
        raise Undefined("it needs censoring that is the same for every patient")


class KaplanMeierCensoring(Censoring):
    """Censoring that is unrelated to the patient. G is the reverse Kaplan-Meier estimate."""

    independent = True

    @property
    def curve(self) -> Floats:
        return self.timeline.uncensored

    def weights(self, outcome: AtHorizon) -> Floats:
        outcome.require_follow_up()
        return outcome.known / self.curve[outcome.reach]

    def influence(self, outcome: AtHorizon, effects: Floats) -> Floats:
        line = self.timeline
        lost, exposed = line.counts[CENSORED], line.censorable
        later = np.cumsum(np.bincount(outcome.reach, effects, len(line.times) + 1)[::-1])[::-1][1:]
        jump = later / np.maximum(exposed - lost, 1)
        drift = np.append(0, np.cumsum(jump * lost / exposed))
        censored = line.status == CENSORED
        return np.asarray(censored * jump[line.ticks] - drift[line.ticks + censored])
