"""Counts at each distinct time of follow-up, and the product-limit estimates that come of them.

At a tied time, events come before censoring: a patient censored on a day got through that day.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from riskwright.arrays import Floats, Integers

CENSORED, EVENT, COMPETING = 0, 1, 2


@dataclass(frozen=True, eq=False)
class Timeline:
    times: Floats  # distinct, and rising
    ticks: Integers  # each row's place among them
    status: Integers

    @classmethod
    def of(cls, time: Floats, status: Integers) -> Timeline:
        times, ticks = np.unique(time, return_inverse=True)
        return cls(times, ticks, status)

    def take(self, rows: Integers) -> Timeline:
        """Return the timeline of these rows, without sorting their times again."""
        ticks = self.ticks[rows]
        used = np.bincount(ticks, minlength=len(self.times)) > 0
        return Timeline(self.times[used], (np.cumsum(used) - 1)[ticks], self.status[rows])

    @cached_property
    def time(self) -> Floats:
        return self.times[self.ticks]

    @cached_property
    def counts(self) -> Integers:
        """A row for each status, and a column for each time."""
        size = len(self.times)
        return np.bincount(self.status * size + self.ticks, minlength=3 * size).reshape(3, size)

    @cached_property
    def at_risk(self) -> Integers:
        return np.cumsum(self.counts.sum(axis=0)[::-1])[::-1]

    @cached_property
    def censorable(self) -> Floats:
        """At each time, the number who could still be censored after its events; at least 1."""
        return np.maximum(self.at_risk - self.counts[EVENT] - self.counts[COMPETING], 1.0)

    @cached_property
    def uncensored(self) -> Floats:
        """G(t-), the reverse Kaplan-Meier estimate just before each time, and after the last."""
        return np.append(1.0, np.cumprod(1 - self.counts[CENSORED] / self.censorable))

    def incidence(self, at: Floats, cause: int = EVENT) -> Floats:
        """The Aalen-Johansen estimate; with no competing events, one less Kaplan-Meier's."""
        steps = self.counts[cause] / self.uncensored[:-1] / len(self.ticks)
        total = np.minimum(np.append(0, np.cumsum(steps)), 1)
        return np.asarray(total[np.searchsorted(self.times, at, side="right")])

    def number_at_risk(self, at: Floats) -> Integers:
        return np.asarray(np.append(self.at_risk, 0)[np.searchsorted(self.times, at)])

    def median_follow_up(self) -> float | None:
        """By the reverse Kaplan-Meier estimate (Schemper and Smith 1996)."""
        half = self.uncensored[1:] <= 0.5 + 1e-12
        return float(self.times[half.argmax()]) if half.any() else None
