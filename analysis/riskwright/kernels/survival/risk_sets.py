"""Who is at risk at each event, and with what weight.

Every quantity of a Cox model is a sum over the risk set of each event, or over the events at which
each row was at risk. Efron's ties, strata and Fine and Gray's weights change only those two sums,
which take linear time.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from riskwright.arrays import Flags, Floats, Integers
from riskwright.kernels.compiled import compiled
from riskwright.outcomes.censoring import Censoring, KaplanMeierCensoring
from riskwright.outcomes.timeline import COMPETING, Timeline

Ties = Literal["efron", "breslow"]


@dataclass(frozen=True, eq=False)
class RiskSets:
    """A slot is a time with events, in one stratum. Slots are in order of stratum, then time."""

    events: Integers  # the rows with an event, in order of slot
    slots: Integers  # of each event
    fractions: Floats  # of each event: how much of its slot's events Efron takes as gone
    died: Flags  # of each row
    last: Integers  # of each row: the last slot at which it is at risk, or -1
    lingers: Integers  # of each row: the first slot after its competing event, or -1
    carried: Floats  # of each row: 1 / G just before its time
    uncensored: Floats  # of each slot: G just before it
    opens: Flags  # of each slot: whether it is its stratum's first
    times: Floats  # of each slot
    strata: Integers  # of each slot

    @classmethod
    def of(
        cls,
        timeline: Timeline,
        died: Flags,
        ties: Ties = "efron",
        strata: Integers | None = None,
        subdistribution: bool = False,
        censoring: Censoring | None = None,
    ) -> RiskSets:
        """With `subdistribution`, a competing event leaves a row at risk, with a fading weight.

        That weight comes from `censoring`, which by default is Kaplan and Meier's.
        """
        size = len(timeline.times)
        stratum = np.zeros(len(died), dtype=int) if strata is None else strata
        keys = stratum * size + timeline.ticks
        events = np.flatnonzero(died)
        events = np.sort(keys[events] * len(died) + events) % len(died)
        opens = np.diff(keys[events], prepend=-1) != 0
        first, slots = np.flatnonzero(opens), np.cumsum(opens) - 1
        distinct, tied = keys[events[first]], np.bincount(slots)
        owners, ticks = np.divmod(distinct, size)
        if strata is None:
            passed = np.cumsum(np.bincount(distinct, minlength=size))[keys]
        else:
            passed = np.searchsorted(distinct, keys, side="right")
        owner = np.append(owners, -1)
        stays = subdistribution & (timeline.status == COMPETING) & (owner[passed] == stratum)
        censoring = censoring or KaplanMeierCensoring(timeline)
        uncensored = censoring.curve if stays.any() else np.ones(size)
        return cls(
            events,
            slots,
            (np.arange(len(events)) - first[slots]) / tied[slots] * (ties == "efron"),
            died,
            np.where(owner[passed - 1] == stratum, passed - 1, -1),
            np.where(stays, passed, -1),
            1 / uncensored[timeline.ticks],
            uncensored[ticks],
            np.diff(owners, prepend=-1) != 0,
            timeline.times[ticks],
            owners,
        )

    def totals(self, scale: Floats, values: Floats | None = None) -> Floats:
        """For each event, the sum over its risk set of `scale`, or of `scale` times `values`."""
        columns = np.ones((len(scale), 1)) if values is None else np.ascontiguousarray(values)
        sums = _totals(np.ascontiguousarray(scale), columns, *self._layout)
        return sums[:, 0] if values is None else sums

    def exposure(self, by_event: Floats) -> Floats:
        """For each row, the sum of `by_event` over the events at which it was at risk."""
        columns = np.ascontiguousarray(by_event[:, None] if by_event.ndim == 1 else by_event)
        sums = _exposure(columns, *self._layout)
        return sums[:, 0] if by_event.ndim == 1 else sums

    def tie_means(self, by_event: Floats) -> Floats:
        """Each event's value replaced by the mean over the events that it is tied with."""
        tied = np.bincount(self.slots)
        sums = np.add.reduceat(by_event, np.cumsum(tied) - tied)
        return np.asarray((sums.T / tied).T[self.slots])

    @property
    def _layout(self) -> tuple[Integers, Floats, Flags, Integers, Integers, Floats, Floats, Flags]:
        rows = self.died, self.last, self.lingers, self.carried
        return self.slots, self.fractions, *rows, self.uncensored, self.opens


@compiled
def _totals(
    scale: Floats,
    values: Floats,
    slots: Integers,
    fractions: Floats,
    died: Flags,
    last: Integers,
    lingers: Integers,
    carried: Floats,
    uncensored: Floats,
    opens: Flags,
) -> Floats:
    count, width = len(opens), values.shape[1]
    at_risk = np.zeros((count, width))
    tied = np.zeros((count, width))
    gone = np.zeros((count, width))
    for i in range(len(scale)):
        slot, after, weight = last[i], lingers[i], scale[i]
        if slot >= 0:
            for j in range(width):
                at_risk[slot, j] += weight * values[i, j]
        if died[i]:
            for j in range(width):
                tied[slot, j] += weight * values[i, j]
        if after >= 0:
            for j in range(width):
                gone[after, j] += weight * carried[i] * values[i, j]
    for step in range(1, count):
        back = count - step
        for j in range(width):
            if not opens[back]:
                at_risk[back - 1, j] += at_risk[back, j]
            if not opens[step]:
                gone[step, j] += gone[step - 1, j]
    sums = np.empty((len(slots), width))
    for event, slot in enumerate(slots):
        for j in range(width):
            sums[event, j] = (
                at_risk[slot, j]
                - fractions[event] * tied[slot, j]
                + uncensored[slot] * gone[slot, j]
            )
    return sums


@compiled
def _exposure(
    values: Floats,
    slots: Integers,
    fractions: Floats,
    died: Flags,
    last: Integers,
    lingers: Integers,
    carried: Floats,
    uncensored: Floats,
    opens: Flags,
) -> Floats:
    count, width = len(opens), values.shape[1]
    so_far = np.zeros((count, width))
    tied = np.zeros((count, width))
    ahead = np.zeros((count, width))
    for event, slot in enumerate(slots):
        for j in range(width):
            so_far[slot, j] += values[event, j]
            tied[slot, j] += fractions[event] * values[event, j]
            ahead[slot, j] += uncensored[slot] * values[event, j]
    for step in range(1, count):
        back = count - step
        for j in range(width):
            if not opens[step]:
                so_far[step, j] += so_far[step - 1, j]
            if not opens[back]:
                ahead[back - 1, j] += ahead[back, j]
    sums = np.zeros((len(last), width))
    for i in range(len(last)):
        slot, after = last[i], lingers[i]
        if slot >= 0:
            for j in range(width):
                sums[i, j] = so_far[slot, j] - died[i] * tied[slot, j]
        if after >= 0:
            for j in range(width):
                sums[i, j] += carried[i] * ahead[after, j]
    return sums
