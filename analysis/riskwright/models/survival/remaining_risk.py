"""What is left of a patient's risk after some time with no event, and who stays under watch."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from riskwright.arrays import Flags, Floats, Integers
from riskwright.models.forecast import Forecast
from riskwright.models.survival.hazards import FittedHazards
from riskwright.models.survival.onset import Distribution
from riskwright.models.training import Fitted
from riskwright.outcomes import TimeToEvent
from riskwright.outcomes.timeline import COMPETING
from riskwright.study.schema import WatchSpec

SHARES = np.linspace(0, 1, 200) ** 2  # of the horizon: closer where events come fastest


@dataclass(frozen=True)
class Timing:
    """When events come: by a fitted distribution, or else by the cohort's cumulative incidence."""

    horizon: float
    incidence: list[float]  # just before each of `SHARES` of the horizon
    competing: list[float]  # the same of competing events, among those without the event
    onset: Distribution | None = None
    longest: float | None = None  # the follow-up past which that distribution says nothing

    @classmethod
    def of(cls, outcome: TimeToEvent, onset: Distribution | None, longest: float) -> Timing:
        seen = outcome.at(horizon := outcome.horizons[-1])
        before = np.append(np.nextafter(SHARES[:-1] * horizon, -np.inf), horizon)
        incidence = seen.incidence(before)
        competing = seen.incidence(before, COMPETING) / max(1 - incidence[-1], 1e-12)
        limit = longest if np.isfinite(longest) else None
        return cls(horizon, incidence.tolist(), competing.tolist(), onset, limit)

    @classmethod
    def read(cls, stored: dict[str, Any]) -> Timing:
        return cls(**{**stored, "onset": stored["onset"] and Distribution(**stored["onset"])})

    def stored(self) -> dict[str, Any]:
        return asdict(self)

    def _passed(self, elapsed: Floats) -> Floats:
        if self.onset is not None:
            return np.minimum(self.onset.mass(elapsed) / self.onset.mass(self.longest or np.inf), 1)
        return np.interp(elapsed, SHARES * self.horizon, self.incidence) / self.incidence[-1]

    def after(self, elapsed: Floats) -> Floats:
        """Three rows, for `Outlook.urgency`: the share of all events that is still to come, that
        of the events by the horizon, and the share of other patients with no competing event.
        """
        passed, by_horizon = self._passed(elapsed), self._passed(np.array([self.horizon]))
        alive = 1 - np.interp(elapsed, SHARES * self.horizon, self.competing)
        return np.array([1 - passed, np.maximum(1 - passed / by_horizon, 0), alive])


@dataclass(frozen=True, eq=False)
class Outlook:
    """Some patients' predictions. A hazard model also has its own word on what is left of each."""

    values: Floats
    are_risks: bool
    steps: Floats | None = None
    left: Floats | None = None  # by patient: at the start, and after each step
    competing_known: bool = False  # whether `left` already allows for competing events

    @classmethod
    def of(cls, fitted: Fitted, frame: pd.DataFrame, are_risks: bool) -> Outlook:
        values = fitted.predict(frame)[:, -1]
        if not isinstance(fitted, FittedHazards):
            return cls(values, are_risks)
        hazards = fitted.hazards
        if len(hazards.steps) <= len(hazards.horizons):
            return cls(values, are_risks)
        coding = fitted.coding
        left = coding.averaged(
            lambda own: Forecast(hazards.remaining(*coding.in_strata(own))), frame
        ).values
        steps = np.append(0, np.maximum(hazards.steps, 1e-9))
        return cls(values, True, steps, left, len(hazards.causes) > 1)

    def urgency(self, rows: Integers, elapsed: Floats, after: Floats) -> Floats:
        """The chance of the event by the horizon, given none so far. A score has no such thing,
        and takes the share of events that is still to come.
        """
        if not self.are_risks:
            return after[0]
        if self.steps is None or self.left is None:
            ahead, event_free = self.values[rows] * after[1], 1 - self.values[rows]
        else:
            place = np.interp(elapsed, self.steps, np.arange(len(self.steps)))
            step = np.minimum(place.astype(int), len(self.steps) - 2)
            start, end = self.left[rows, step], self.left[rows, step + 1]
            ahead = start + (place - step) * (end - start)
            event_free = 1 - ahead
        return ahead / np.maximum(
            ahead + event_free * (1 if self.competing_known else after[2]), 1e-300
        )


def staying(rule: WatchSpec, values: Floats, to_come: Floats, urgency: Floats) -> Flags:
    """Which flagged patients stay under watch. If urgencies tie, the higher prediction stays."""
    stays = (to_come >= (rule.share_to_come or 0)) & (urgency >= (rule.cut_off or 0))
    if rule.capacity and np.count_nonzero(stays) > rule.capacity:
        stays &= urgency >= np.partition(urgency[stays], -rule.capacity)[-rule.capacity]
        rows = np.flatnonzero(stays)
        stays[rows[np.lexsort((-values[rows], -urgency[rows]))[rule.capacity :]]] = False
    return stays


def rule_problem(rule: WatchSpec, are_risks: bool) -> tuple[str, str] | None:
    """If a setting of the rule is wrong: its name, and a message that says why."""
    if rule.threshold is None and not (rule.cut_off or rule.capacity):
        return (
            "threshold",
            "nothing says who is on the list. Give a threshold, a cut-off or a capacity.",
        )
    if are_risks and rule.threshold is not None and not 0 < rule.threshold < 1:
        return "threshold", "this must be a risk between 0 and 1. Write 0.1 for 10%."
    if rule.cut_off and not are_risks:
        return "cut_off", "a score has no remaining risk. Use the share to come, or a capacity."
    return None
