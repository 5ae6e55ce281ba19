"""The time to an event, which censoring may hide and a competing event may prevent."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from riskwright.arrays import Flags, Floats, Integers
from riskwright.errors import InputError, Undefined
from riskwright.outcomes.base import Outcome, Target, YesOrNo
from riskwright.outcomes.timeline import CENSORED, COMPETING, EVENT, Timeline

# The times at which a risk curve is scored, as shares of the horizon: midpoints of equal parts.
EARLIER = (np.arange(20) + 0.5) / 20


def tidy_times(time: Floats) -> Floats:
    """Times that differ only by rounding error are tied."""
    return np.round(time, 10) + 0.0


@dataclass(frozen=True, eq=False)
class TimeToEvent(Outcome):
    name: str
    time: Floats
    status: Integers  # CENSORED, EVENT or COMPETING
    horizons: tuple[float, ...]  # rising
    competing: bool = False  # whether the study has competing events, even if these rows have none

    @classmethod
    def checked(cls, time: ArrayLike, status: ArrayLike, horizons: ArrayLike) -> TimeToEvent:
        """From a user's arrays."""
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

    def take(self, rows: Integers) -> Self:
        return replace(self, time=self.time[rows], status=self.status[rows])

    def censored_at(self, limit: Floats | float) -> Self:
        """As it was known after that much follow-up."""
        status = np.where(self.time > limit, CENSORED, self.status)
        return replace(self, time=np.minimum(self.time, limit), status=status)

    def at(self, horizon: float) -> AtHorizon:
        return (CompetingAtHorizon if self.competing else AtHorizon)(self.timeline, horizon)

    def targets(self) -> list[Target]:
        return [Target(self.name, self.at(horizon), horizon) for horizon in self.horizons]

    def response(self) -> Floats:
        return np.column_stack([self.time, self.status])

    def strata(self) -> Integers:
        return (self.events & (self.time <= self.horizons[-1])).astype(int)

    def fates(self) -> dict[str, Flags]:
        competing = {"competing": self.status == COMPETING} if self.competing else {}
        return {"events": self.events, **competing, "censored": self.status == CENSORED}


@dataclass(frozen=True, eq=False)
class AtHorizon(YesOrNo):
    """Whether the event came by the horizon, that time included.

    A patient who was censored earlier has no weight. The others have the inverse of their chance
    of staying uncensored until just before their event, or the horizon.
    """

    timeline: Timeline
    horizon: float

    @property
    def time(self) -> Floats:
        return self.timeline.time

    @cached_property
    def status(self) -> Integers:
        """With follow-up ended at the horizon."""
        return self.timeline.status * (self.time <= self.horizon)

    @cached_property
    def events(self) -> Flags:
        return np.asarray(self.status == EVENT)

    @cached_property
    def known(self) -> Flags:
        return np.asarray((self.status != CENSORED) | (self.time >= self.horizon))

    @cached_property
    def _reach(self) -> Integers:
        return np.minimum(self.timeline.ticks, np.searchsorted(self.timeline.times, self.horizon))

    def require_follow_up(self) -> None:
        """It may end early only because events ended it, and not mostly censoring."""
        if self.timeline.times[-1] < self.horizon and self.timeline.uncensored[-1] < 0.5:
            raise Undefined("nobody here was followed to the horizon")

    @cached_property
    def weights(self) -> Floats:
        self.require_follow_up()
        return self.known / self.timeline.uncensored[self._reach]

    def take(self, rows: Integers) -> Self:
        return replace(self, timeline=self.timeline.take(rows))

    def at(self, horizon: float) -> Self:
        return replace(self, horizon=horizon)

    def weigh(self, values: NDArray[Any]) -> Floats:
        return np.asarray(values * self.weights)

    def influence(self, effects: Floats) -> Floats:
        direct = self.weigh(effects)
        return direct + self.timeline.through_censoring(direct, self._reach)


class CompetingAtHorizon(AtHorizon):
    """A patient with a competing event is known not to have had the event."""
