"""What splitting, fitting and scoring need from any kind of outcome.

An `Outcome` is what a model is fitted to. It has one `Target` for each column of the model's
predictions. A target holds the `Observations` that those predictions are scored against.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from riskwright.arrays import Flags, Floats, Integers


class Rows(ABC):
    """Something that has one entry for each row of a cohort."""

    stratified = False  # whether the rows were sampled in strata of fixed sizes

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def take(self, rows: Integers) -> Self:
        """Return the same for the rows at these positions, which may repeat."""

    @property
    def event_flags(self) -> Flags | None:
        """Whether each row was seen to have the event, or None if there is no such thing."""
        return None

    def event_count(self, rows: Flags | slice = slice(None)) -> int | None:
        """Return the number of events in these rows, or None if there is no such thing."""
        flags = self.event_flags
        return None if flags is None else int(np.count_nonzero(flags[rows]))


class RowsWithEvents(Rows):
    """Rows in each of which an event was seen, or was not."""

    @property
    @abstractmethod
    def events(self) -> Flags:
        """Whether each row is known to have had the event."""

    @property
    def event_flags(self) -> Flags:
        return self.events

    def __len__(self) -> int:
        return len(self.events)


class Observations(Rows):
    """What was observed in each row, and the weight that the row has in a measure.

    Measures are registered by subclasses of this. By default every row is known and has a weight
    of 1. Where some rows are unknown, as under censoring, the others are weighted to replace them.
    """

    censored = False  # whether some rows may be unknown, and the others weighted for them
    reweighted = False  # whether the weights move the rows to another population

    @property
    def known(self) -> Flags:
        """Whether each row's outcome was observed."""
        return np.ones(len(self), dtype=bool)

    def weigh(self, values: NDArray[Any]) -> Floats:
        """Return each row's value times its weight. The weights add up to the number of rows."""
        return values.astype(float, copy=False)

    def influence(self, effects: Floats) -> Floats:
        """Return each row's influence on a statistic whose rows were weighted by `weigh`.

        `effects` is the derivative of the statistic in each row's weight. The result also allows
        for the weights having been estimated. Its squares add up to the statistic's variance.
        """
        return effects

    def weigh_all(self, values: NDArray[Any]) -> Floats:
        """Return each row's value times its sampling weight, with no weight for censoring.

        This is for values that are known in every row, such as predictions.
        """
        return values.astype(float, copy=False)

    def sampling_influence(self, effects: Floats) -> Floats:
        """Return each row's influence on a statistic whose rows were weighted by `weigh_all`."""
        return effects

    def effective(self, rows: Flags) -> float:
        """Return the effective sample size of these rows: their worth in equally weighted ones."""
        return float(np.count_nonzero(rows & self.known))

    def as_sample(self) -> Observations:
        """Return these rows weighted as a whole sample of the population, not as a subgroup."""
        return self

    def within(self, variable: str) -> Observations:
        """Return these observations as they are to be scored in the subgroups of `variable`."""
        return self

    @property
    def representative(self) -> bool:
        """Whether the outcome has the distribution that it has in the population."""
        return True

    @property
    def unmeasurable(self) -> str:
        """The reason why no measure is defined on these rows, or an empty string."""
        return ""

    def file_columns(self, rows: Integers) -> dict[str, Any]:
        """Return, by heading, what the file of predictions shows of these rows' outcome."""
        return {}


class YesOrNo(Observations, RowsWithEvents):
    """An event that each patient had, or had not, at one moment."""

    @cached_property
    def risk(self) -> float:
        """The weighted share of the rows that had the event."""
        return min(float(self.weigh(self.events).mean()), 1.0)

    @property
    def stated_risk(self) -> float | None:
        """The prevalence, if the study states it and the rows don't estimate it."""
        return None

    def file_columns(self, rows: Integers) -> dict[str, Any]:
        """The event is left empty where censoring hides it."""
        return {"event": pd.arrays.IntegerArray(self.events[rows].astype(int), ~self.known[rows])}


@dataclass(frozen=True)
class Target[Seen: Observations = YesOrNo]:
    """One thing that a model predicts: a single outcome, at a horizon if it is timed."""

    name: str
    outcome: Seen
    horizon: float | None = None


class Outcome(Rows):
    """A cohort's outcome. Methods of fitting are registered by subclasses of this."""

    @abstractmethod
    def targets(self) -> list[Target[Any]]:
        """Return a target for each column of a model's predictions, in their order."""

    def joint_target(self) -> Target[Any] | None:
        """Return the target that is scored on all the columns at once, if there is one."""
        return None

    @abstractmethod
    def response(self) -> NDArray[Any]:
        """Return the `y` that an estimator's `fit` takes."""

    @abstractmethod
    def strata(self) -> Integers:
        """Return a code from 0 for each row. Splits keep the codes in balance.

        Rows that all have one code are taken to have one outcome, and no model is fitted to them.
        """

    @property
    def within_class_weights(self) -> Floats | None:
        """The `fitting_weights`, scaled so that events and non-events keep their numbers."""
        return None

    @property
    def fitting_weights(self) -> Floats | None:
        """The rows' weights in a fit, with a mean of 1, if the way they were sampled needs any."""
        return None

    def required_strata(self) -> Integers:
        """Return a code for each row, such that every fold needs a patient with each code."""
        return np.zeros(len(self), dtype=int)

    def main_column(self) -> NDArray[Any]:
        """Return one value a row, by which the same patient is recognised in two files."""
        return self.response()

    def status_groups(self) -> dict[str, Flags]:
        """Return, by name, the groups of rows that the table of characteristics shows apart."""
        return {}

    def follow_up_summary(self) -> dict[str, Any]:
        """Return how follow-up ended, for the flow of patients, if there was any."""
        return {}


class EventOutcome(Outcome, RowsWithEvents):
    """An outcome that is an event: yes or no, with a time, or any of several labels."""

    @abstractmethod
    def targets(self) -> list[Target]: ...

    @property
    def follow_up(self) -> Floats | None:
        """Each row's time to its event or censoring, or None if the outcome has no time."""
        return None

    def strata(self) -> Integers:
        return self.events.astype(int)

    def required_strata(self) -> Integers:
        return self.strata()

    def main_column(self) -> Flags:
        return self.events

    def status_groups(self) -> dict[str, Flags]:
        return {"events": self.events, "non_events": ~self.events}
