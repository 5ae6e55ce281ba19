"""The time to an event, which censoring may hide and a competing event may prevent."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from riskwright.arrays import Flags, Floats, Integers
from riskwright.errors import InputError, Undefined
from riskwright.outcomes.base import EventOutcome, Target, YesOrNo
from riskwright.outcomes.censoring import Censoring, CensoringModel, KaplanMeierCensoring
from riskwright.outcomes.timeline import CENSORED, COMPETING, EVENT, Timeline

# The times at which a risk curve is scored, as shares of the horizon: midpoints of equal parts.
EARLIER = (np.arange(20) + 0.5) / 20


def tidy_times(time: Floats) -> Floats:
    """Times that differ only by rounding error are tied."""
    return np.round(time, 10) + 0.0


@dataclass(frozen=True, eq=False)
class TimeToEvent(EventOutcome):
    """Each patient's follow-up and how it ended, with the model that weights for censoring."""

    name: str
    time: Floats
    status: Integers  # CENSORED, EVENT or COMPETING
    horizons: tuple[float, ...]  # rising
    competing: bool = False  # whether the study has competing events, even if these rows have none
    censoring_model: CensoringModel | None = None  # None if censoring is independent of the patient

    @classmethod
    def checked(cls, time: ArrayLike, status: ArrayLike, horizons: ArrayLike) -> TimeToEvent:
        """Return the outcome in a user's arrays, or raise InputError if they are not one."""
        times, codes = tidy_times(np.asarray(time, dtype=float)), np.asarray(status)
        ends = np.unique(tidy_times(np.asarray(horizons, dtype=float)))
        if not np.isin(codes, (CENSORED, EVENT, COMPETING)).all():
            raise InputError("The status must be 0 (censored), 1 (event) or 2 (competing event).")
        if not (np.isfinite(times) & (times >= 0)).all():
            raise InputError("Some times are missing, infinite or negative. Leave those rows out.")
        if not len(ends) or not (ends[0] > 0 and ends[-1] <= times.max()):
            raise InputError(
                f"A horizon must be above 0 and within follow-up, which ends at {times.max():g}."
            )
        competing = bool((codes == COMPETING).any())
        return cls("outcome", times, codes.astype(int), tuple(ends.tolist()), competing)

    @property
    def events(self) -> Flags:
        return np.asarray(self.status == EVENT)

    @cached_property
    def timeline(self) -> Timeline:
        return Timeline.of(self.time, self.status)

    @cached_property
    def censoring(self) -> Censoring:
        if self.censoring_model is None:
            return KaplanMeierCensoring(self.timeline)
        return self.censoring_model.estimate(self.timeline, self.horizons[-1])

    @property
    def follow_up(self) -> Floats:
        return self.time

    def take(self, rows: Integers) -> Self:
        model = self.censoring_model and self.censoring_model.take(rows)
        return replace(self, time=self.time[rows], status=self.status[rows], censoring_model=model)

    def censored_at(self, limit: Floats | float) -> Self:
        """Return the outcome as it was known after `limit` of follow-up."""
        status = np.where(self.time > limit, CENSORED, self.status)
        return replace(self, time=np.minimum(self.time, limit), status=status)

    def at(self, horizon: float) -> AtHorizon:
        return (CompetingAtHorizon if self.competing else AtHorizon)(self.censoring, horizon)

    def targets(self) -> list[Target]:
        return [Target(self.name, self.at(horizon), horizon) for horizon in self.horizons]

    def response(self) -> Floats:
        return np.column_stack([self.time, self.status])

    def strata(self) -> Integers:
        return (self.events & (self.time <= self.horizons[-1])).astype(int)

    def status_groups(self) -> dict[str, Flags]:
        competing = {"competing": self.status == COMPETING} if self.competing else {}
        return {"events": self.events, **competing, "censored": self.status == CENSORED}

    def follow_up_summary(self) -> dict[str, Any]:
        return {
            **{
                status: int(rows.sum())
                for status, rows in self.status_groups().items()
                if status != "events"
            },
            "horizon": self.horizons[-1],
            "median": self.timeline.median_follow_up(),
            "time_at_risk": float(self.time.sum()),
            "at_risk": self.timeline.number_at_risk(np.array(self.horizons)).tolist(),
        }


@dataclass(frozen=True, eq=False)
class AtHorizon(YesOrNo):
    """Whether the event came by the horizon, that time included.

    A patient who was censored earlier has no weight. The others have the inverse of their chance
    of staying uncensored until just before their event, or the horizon.
    """

    censoring: Censoring
    horizon: float
    censored = True

    @property
    def timeline(self) -> Timeline:
        return self.censoring.timeline

    @property
    def time(self) -> Floats:
        return self.timeline.time

    @cached_property
    def status(self) -> Integers:
        """Each row's status, with follow-up ended at the horizon."""
        return self.timeline.status * (self.time <= self.horizon)

    @cached_property
    def events(self) -> Flags:
        return np.asarray(self.status == EVENT)

    @cached_property
    def known(self) -> Flags:
        return np.asarray((self.status != CENSORED) | (self.time >= self.horizon))

    @cached_property
    def reach(self) -> Integers:
        """For each row, the number of distinct times before its own, or before the horizon."""
        return np.minimum(self.timeline.ticks, np.searchsorted(self.timeline.times, self.horizon))

    def require_follow_up(self) -> None:
        """Raise Undefined if follow-up ends before the horizon, mostly through censoring."""
        if self.timeline.times[-1] < self.horizon and self.timeline.uncensored[-1] < 0.5:
            raise Undefined("nobody here was followed to the horizon")

    @cached_property
    def weights(self) -> Floats:
        return self.censoring.weights(self)

    def incidence(self, times: Floats, cause: int = EVENT) -> Floats:
        """Return the cumulative incidence of a cause by each of these times, up to the horizon."""
        line = self.timeline
        if self.censoring.independent:
            return line.incidence(times, cause)
        steps = np.bincount(line.ticks, self.weigh(self.status == cause)) / len(self)
        return np.append(0, np.cumsum(steps))[np.searchsorted(line.times, times, side="right")]

    def take(self, rows: Integers) -> Self:
        return replace(self, censoring=self.censoring.take(rows))

    def at(self, horizon: float) -> Self:
        return replace(self, horizon=horizon)

    def weigh(self, values: NDArray[Any]) -> Floats:
        return np.asarray(values * self.weights)

    def influence(self, effects: Floats) -> Floats:
        direct = self.weigh(effects)
        return direct + self.censoring.influence(self, direct)

    def file_columns(self, rows: Integers) -> dict[str, Any]:
        timed = {"time": self.time[rows], "status": self.timeline.status[rows]}
        return timed | {"horizon": self.horizon} | super().file_columns(rows)


class CompetingAtHorizon(AtHorizon):
    """A patient with a competing event is known not to have had the event."""
