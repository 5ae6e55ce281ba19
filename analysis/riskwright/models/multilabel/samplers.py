"""Resampling for rare labels (Charte and others 2015, 2019). Each gives rows, and their labels."""

from collections.abc import Callable
from math import ceil

import numpy as np

from riskwright.arrays import Flags, Integers
from riskwright.measures.imbalance import imbalance_ratios, minority, scumble

Drawn = tuple[Integers, Flags]
Generator = np.random.Generator


def _evenly(total: int, room: Integers) -> Integers:
    """Up to `total` in all, as evenly as each one's room allows."""
    given = np.zeros(len(room), dtype=int)
    for done, index in enumerate(np.argsort(room, kind="stable")):
        given[index] = min(room[index], (total - given.sum()) // (len(room) - done))
    return given


def _label_sets(table: Flags) -> list[Integers]:
    codes = np.unique(np.packbits(table, axis=1), axis=0, return_inverse=True)[1].ravel()
    return np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])


def _lp_ros(table: Flags, budget: int, rng: Generator) -> Integers:
    """Copy rows of the rarer sets of labels, up to the mean size of a set."""
    sets = _label_sets(table)
    room = (len(table) // len(sets) - np.array(list(map(len, sets)))).clip(0)
    copies = (rng.choice(rows, n) for rows, n in zip(sets, _evenly(budget, room), strict=True))
    return np.concatenate([np.arange(len(table)), *copies])


def _lp_rus(table: Flags, budget: int, rng: Generator) -> Integers:
    """Drop rows of the commoner sets, down to that size."""
    sets = _label_sets(table)
    room = (np.array(list(map(len, sets))) - ceil(len(table) / len(sets))).clip(0)
    return np.concatenate(
        [rng.permutation(rows)[n:] for rows, n in zip(sets, _evenly(budget, room), strict=True)]
    )


def _ml_ros(table: Flags, budget: int, rng: Generator) -> Integers:
    """Copy a row of each minority label in turn, until its ratio is down to the first MeanIR."""
    counts, limit, copies = table.sum(axis=0), np.nanmean(imbalance_ratios(table)), list[int]()
    bags = {label: np.flatnonzero(table[:, label]) for label in np.flatnonzero(minority(table))}
    while bags and len(copies) < budget:
        for label in list(bags)[: budget - len(copies)]:
            copies.append(bags[label][rng.integers(len(bags[label]))])
            counts += table[copies[-1]]
            if counts.max() <= limit * counts[label]:
                del bags[label]
    return np.append(np.arange(len(table)), np.array(copies, dtype=int))


def _ml_rus(table: Flags, budget: int, rng: Generator) -> Integers:
    """Drop rows that have only majority labels, but make no label one of the minority."""
    counts, kept = table.sum(axis=0), np.ones(len(table), dtype=bool)
    floor = counts.max() / np.nanmean(imbalance_ratios(table))
    for row in rng.permutation(
        np.flatnonzero(table.any(axis=1) & ~table[:, minority(table)].any(axis=1))
    ):
        if budget and counts[table[row]].min() - 1 >= floor:
            kept[row], budget = False, budget - 1
            counts -= table[row]
    return np.flatnonzero(kept)


def _remedial(table: Flags) -> Drawn:
    """Split each row above the mean SCUMBLE into its minority labels and its others."""
    mixed, rare = scumble(table), minority(table)
    split = np.flatnonzero(
        (mixed > mixed.mean()) & table[:, rare].any(axis=1) & table[:, ~rare].any(axis=1)
    )
    labels = np.vstack([table, table[split] & rare])
    labels[split] &= ~rare
    return np.append(np.arange(len(table)), split), labels


RANDOM: dict[str, Callable[[Flags, int, Generator], Integers]] = {
    "lp_ros": _lp_ros,
    "lp_rus": _lp_rus,
    "ml_ros": _ml_ros,
    "ml_rus": _ml_rus,
}
SAMPLERS = {
    "none": "",
    "lp_ros": "LP-ROS",
    "lp_rus": "LP-RUS",
    "ml_ros": "ML-ROS",
    "ml_rus": "ML-RUS",
    "remedial": "REMEDIAL",
}


def resample(name: str, table: Flags, share: float = 0.25, seed: int = 0) -> Drawn:
    """The random ones add or drop up to `share` of the rows."""
    if name == "none" or not table.any():
        return np.arange(len(table)), table
    if name == "remedial":
        return _remedial(table)
    rows = np.sort(RANDOM[name](table, int(share * len(table)), np.random.default_rng(seed)))
    return rows, table[rows]
