"""Who is at risk at each event, and with what weight.

Every quantity of a Cox model is a sum over the risk set of each event, or over the events at which
each row was at risk. Efron's ties, strata and Fine and Gray's weights change only those two sums,
which take linear time.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from riskwright.arrays import Flags, Floats, Integers
from riskwright.kernels.compiled import compiled
from riskwright.outcomes.censoring import Censoring, KaplanMeierCensoring
from riskwright.outcomes.timeline import COMPETING, Timeline

Ties = Literal["efron", "breslow"]


class Lingering(NamedTuple):
    """The rows that stay at risk after a competing event, with a weight that fades as G does."""

    rows: Integers  # in order of their slots
    slots: Integers  # of each of them: the first after its competing event
    weights: Floats  # by row and curve of censoring: its weight at that slot
    fading: Floats  # by slot and curve: the share of a weight that is left from the slot before


@dataclass(frozen=True, eq=False)
class RiskSets:
    """A slot is a time with events, in one stratum. Slots are in order of stratum, then time."""

    events: Integers  # the rows with an event, in order of slot
    slots: Integers  # of each event
    fractions: Floats  # of each event: how much of its slot's events Efron takes as gone
    died: Flags  # of each row
    last: Integers  # of each row: the last slot at which it is at risk, or -1
    lingering: Lingering | None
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
        first_of_stratum, lingering = np.diff(owners, prepend=-1) != 0, None
        if len(rows := np.flatnonzero(stays)):
            rows = rows[np.argsort(passed[rows], kind="stable")]
            shares, logs = (censoring or KaplanMeierCensoring(timeline)).curves(rows)
            weights = shares * np.exp(logs[ticks[passed[rows]]] - logs[timeline.ticks[rows]])
            fading = np.exp(np.diff(logs[ticks], axis=0, prepend=0).clip(max=0))
            lingering = Lingering(rows, passed[rows], weights, fading * ~first_of_stratum[:, None])
        return cls(
            events,
            slots,
            (np.arange(len(events)) - first[slots]) / tied[slots] * (ties == "efron"),
            died,
            np.where(owner[passed - 1] == stratum, passed - 1, -1),
            lingering,
            first_of_stratum,
            timeline.times[ticks],
            owners,
        )

    def totals(self, scale: Floats, values: Floats | None = None) -> Floats:
        """For each event, the sum over its risk set of `scale`, or of `scale` times `values`."""
        columns = np.ones((len(scale), 1)) if values is None else np.ascontiguousarray(values)
        scale = np.ascontiguousarray(scale)
        sums = _totals(scale, columns, *self._layout)
        if self.lingering:
            sums += _lingering_totals(scale, columns, *self.lingering)[self.slots]
        return sums[:, 0] if values is None else sums

    def exposure(self, by_event: Floats) -> Floats:
        """For each row, the sum of `by_event` over the events at which it was at risk."""
        columns = np.ascontiguousarray(by_event[:, None] if by_event.ndim == 1 else by_event)
        sums = _exposure(columns, *self._layout)
        if self.lingering:
            by_slot = np.zeros((len(self.opens), columns.shape[1]))
            np.add.at(by_slot, self.slots, columns)
            sums[self.lingering.rows] += _lingering_exposure(by_slot, *self.lingering[1:])
        return sums[:, 0] if by_event.ndim == 1 else sums

    def tie_means(self, by_event: Floats) -> Floats:
        """Each event's value replaced by the mean over the events that it is tied with."""
        tied = np.bincount(self.slots)
        sums = np.add.reduceat(by_event, np.cumsum(tied) - tied)
        return np.asarray((sums.T / tied).T[self.slots])

    @property
    def _layout(self) -> tuple[Integers, Floats, Flags, Integers, Flags]:
        return self.slots, self.fractions, self.died, self.last, self.opens


@compiled
def _totals(
    scale: Floats,
    values: Floats,
    slots: Integers,
    fractions: Floats,
    died: Flags,
    last: Integers,
    opens: Flags,
) -> Floats:
    count, width = len(opens), values.shape[1]
    at_risk = np.zeros((count, width))
    tied = np.zeros((count, width))
    for i in range(len(scale)):
        slot, weight = last[i], scale[i]
        if slot >= 0:
            for j in range(width):
                at_risk[slot, j] += weight * values[i, j]
        if died[i]:
            for j in range(width):
                tied[slot, j] += weight * values[i, j]
    for back in range(count - 1, 0, -1):
        if not opens[back]:
            for j in range(width):
                at_risk[back - 1, j] += at_risk[back, j]
    sums = np.empty((len(slots), width))
    for event, slot in enumerate(slots):
        for j in range(width):
            sums[event, j] = at_risk[slot, j] - fractions[event] * tied[slot, j]
    return sums


@compiled
def _exposure(
    values: Floats, slots: Integers, fractions: Floats, died: Flags, last: Integers, opens: Flags
) -> Floats:
    count, width = len(opens), values.shape[1]
    so_far = np.zeros((count, width))
    tied = np.zeros((count, width))
    for event, slot in enumerate(slots):
        for j in range(width):
            so_far[slot, j] += values[event, j]
            tied[slot, j] += fractions[event] * values[event, j]
    for step in range(1, count):
        if not opens[step]:
            for j in range(width):
                so_far[step, j] += so_far[step - 1, j]
    sums = np.zeros((len(last), width))
    for i, slot in enumerate(last):
        if slot >= 0:
            for j in range(width):
                sums[i, j] = so_far[slot, j] - died[i] * tied[slot, j]
    return sums


@compiled
def _lingering_totals(
    scale: Floats, values: Floats, rows: Integers, slots: Integers, weights: Floats, fading: Floats
) -> Floats:
    """For each slot, the weighted sum over the rows that linger there."""
    curves, width = fading.shape[1], values.shape[1]
    held, sums, k = np.zeros((curves, width)), np.zeros((len(fading), width)), 0
    for slot in range(len(fading)):
        first = k
        while k < len(rows) and slots[k] == slot:
            k += 1
        for m in range(curves):
            for j in range(width):
                held[m, j] *= fading[slot, m]
            for joining in range(first, k):
                row, weight = rows[joining], weights[joining, m] * scale[rows[joining]]
                for j in range(width):
                    held[m, j] += weight * values[row, j]
            for j in range(width):
                sums[slot, j] += held[m, j]
    return sums


@compiled
def _lingering_exposure(
    by_slot: Floats, slots: Integers, weights: Floats, fading: Floats
) -> Floats:
    """For each lingering row, the weighted sum over the slots at which it lingers."""
    curves, width = fading.shape[1], by_slot.shape[1]
    ahead, sums, k = np.zeros((curves, width)), np.zeros((len(slots), width)), len(slots)
    for slot in range(len(fading) - 1, -1, -1):
        last = k
        while k > 0 and slots[k - 1] == slot:
            k -= 1
        for m in range(curves):
            for j in range(width):
                ahead[m, j] += by_slot[slot, j]
            for joining in range(k, last):
                for j in range(width):
                    sums[joining, j] += weights[joining, m] * ahead[m, j]
            for j in range(width):
                ahead[m, j] *= fading[slot, m]
    return sums
