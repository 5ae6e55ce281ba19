"""Splits of rows. A split knows nothing of models."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np
import pandas as pd

from riskwright.arrays import Floats, Integers
from riskwright.errors import FitError
from riskwright.outcomes import Outcome, TimeToEvent

MOST_COPIES = 4  # of the average row, where copies stand for weights
FEW_EVENTS = 300  # or non-events. Below this, a result depends much on how the rows were split
ONE_FOLD_FROM = 2000  # events; with this many, one inner fold tells as much as is needed


@dataclass(frozen=True, eq=False)
class Split:
    name: str
    train: Integers
    test: Integers
    counts: Integers | None = None  # how often each training row is repeated
    followed: Floats | None = None  # by row of the cohort: how much follow-up training may know of

    def as_known(self, outcome: Outcome) -> Outcome:
        if self.followed is None:
            return outcome
        return cast(TimeToEvent, outcome).censored_at(self.followed)

    @cached_property
    def repeated(self) -> Integers:
        return self.train if self.counts is None else np.repeat(self.train, self.counts)


def seed_for(seed: int, *names: str) -> int:
    """A seed of its own for each thing named, so that adding a model changes no other."""
    words = [seed, *(zlib.crc32(name.encode()) for name in names)]
    return int(np.random.SeedSequence(words).generate_state(1)[0] >> 1)


def deal(strata: Integers, groups: Integers | None, seed: int) -> Integers:
    """Each row's place in a queue of groups: by stratum, and at random within strata.

    Rows of one group share a place. A group's stratum is the highest of its rows'.
    """
    codes = np.arange(len(strata)) if groups is None else np.unique(groups, return_inverse=True)[1]
    of_group = np.zeros(codes.max() + 1, dtype=int)
    np.maximum.at(of_group, codes, strata)
    shuffled = np.random.default_rng(seed).permutation(len(of_group))
    places = np.empty_like(shuffled)
    places[shuffled[np.argsort(of_group[shuffled], kind="stable")]] = np.arange(len(shuffled))
    return places[codes]


def assign_folds(strata: Integers, groups: Integers | None, folds: int, seed: int) -> Integers:
    """Each row's fold: stratified, with the rows of a group together."""
    return deal(strata, groups, seed) % folds


def rarest_stratum(strata: Integers, groups: Integers | None) -> int:
    """How many groups have a row in the rarest stratum."""
    groups = np.arange(len(strata)) if groups is None else groups
    return min(len(pd.unique(groups[strata == stratum])) for stratum in pd.unique(strata))


def can_tune(y: Floats | Integers, groups: Integers | None) -> bool:
    """Whether every class has the 3 patients that inner cross-validation needs."""
    return rarest_stratum(y.astype(int), groups) >= 3


def inner_folds(y: Floats | Integers, groups: Integers | None, folds: int, seed: int) -> Integers:
    """Folds for tuning: fewer than asked for where there are fewer events."""
    if not can_tune(y, groups):
        raise FitError(
            "tuning needs at least 3 events and 3 non-events among the training patients. Give "
            "the setting (such as `penalty` or `trees`) a value yourself, so that it is not tuned"
        )
    strata = y.astype(int)
    return assign_folds(strata, groups, min(folds, rarest_stratum(strata, groups)), seed)


def repeated_inner_folds(
    y: Floats | Integers, groups: Integers | None, folds: int, repeats: int, seed: int
) -> Integers:
    """A row of `inner_folds` for each repeat. Where events are not few, there is one alone."""
    count = repeats if rarest_stratum(y.astype(int), groups) < FEW_EVENTS else 1
    return np.array([inner_folds(y, groups, folds, seed + repeat) for repeat in range(count)])


def inner_splits(
    y: Integers, groups: Integers | None, count: int, seed: int
) -> list[tuple[Integers, Integers]]:
    """Training and test rows of each inner fold; of one alone, where events are plentiful."""
    folds = inner_folds(y, groups, count, seed)
    plentiful = rarest_stratum(y, groups) >= ONE_FOLD_FROM
    return [_split_at(folds, 0)] if plentiful else fold_splits(folds)


def fold_splits(folds: Integers) -> list[tuple[Integers, Integers]]:
    """Training and test rows of each fold."""
    return [_split_at(folds, fold) for fold in np.unique(folds).tolist()]


def _split_at(folds: Integers, fold: int) -> tuple[Integers, Integers]:
    return np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)


def in_proportion(weights: Floats, seed: int) -> Integers:
    """Rows repeated as often as their weight, which is rounded up or down at random."""
    rng = np.random.default_rng(seed)
    order = rng.permutation(len(weights))
    counts = np.diff(np.floor(np.cumsum(weights[order]) + rng.random()), prepend=0)
    return np.sort(np.repeat(order, counts.astype(int)))
