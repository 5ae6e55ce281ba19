"""Models of several labels. Each gives a column of risks for each label.

Their `members` give the risk of one yes-or-no question each.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.special import expit, gammaln

from riskwright.arrays import Floats, Integers
from riskwright.kernels.algebra import distinct_rows
from riskwright.kernels.neighbours import surroundings
from riskwright.models.scorers.base import Scorer, scorer


@scorer("label risks", patient_data=None)
class DistinctRows:
    """Scores equal rows once, which keeps them tied, and keeps risks from 0 to 1."""

    risks: Scorer

    def __call__(self, x: Floats) -> Floats:
        distinct, places = distinct_rows(x)
        return self.risks(distinct)[places].clip(0, 1)


@scorer("binary relevance", patient_data=None)
class EachLabel:
    members: Sequence[Scorer]

    def __call__(self, x: Floats) -> Floats:
        return np.column_stack([member(x) for member in self.members])


@scorer("classifier chain", patient_data=None)
class ChainOfLabels:
    """Each member is given the terms, and then the risks from the members before it."""

    members: Sequence[Scorer]
    labels: Integers  # each member's

    def __call__(self, x: Floats) -> Floats:
        known = x
        for member in self.members:
            known = np.column_stack([known, member(known)])
        return known[:, x.shape[1] + np.argsort(self.labels)]


@scorer("label powerset", patient_data="each set of labels that a training patient had")
class SetsOfLabels:
    members: Sequence[Scorer]
    sets: Floats  # for each member, 1 at the labels of its set

    def __call__(self, x: Floats) -> Floats:
        chances = EachLabel(self.members)(x).clip(1e-300)
        return chances / chances.sum(axis=1, keepdims=True) @ self.sets


def ranking_margins(alone: Sequence[Scorer], pairs: Sequence[Scorer], x: Floats) -> Floats:
    """Each label's soft votes, less those of the artificial label that stands for none."""
    votes = EachLabel(alone)(x)
    artificial = (1 - votes).sum(axis=1, keepdims=True)
    for (a, b), member in zip(combinations(range(len(alone)), 2), pairs, strict=True):
        votes[:, a] += (preferred := member(x))
        votes[:, b] += 1 - preferred
    return votes - artificial


@scorer("label ranking", patient_data=None)
class RankedLabels:
    alone: Sequence[Scorer]
    pairs: Sequence[Scorer]
    links: Floats  # by label, an intercept and a slope

    def __call__(self, x: Floats) -> Floats:
        margins = ranking_margins(self.alone, self.pairs, x)
        return expit(self.links[:, 0] + self.links[:, 1] * margins)


@scorer("homer", patient_data=None)
class TreeOfLabels:
    """A label's risk is the product over the nodes that hold it."""

    members: Sequence[Scorer]
    labels: Sequence[Integers]  # each member's

    def __call__(self, x: Floats) -> Floats:
        risks = np.ones((len(x), max(map(max, self.labels)) + 1))
        for labels, member in zip(self.labels, self.members, strict=True):
            risks[:, labels] *= member(x)[:, None]
        return risks


@scorer("ml knn", patient_data="the training patients' rows, with their labels")
class LabelsOfNeighbours:
    lowest: Floats
    ranges: Floats
    points: Floats  # the distinct training rows, scaled by those
    counts: Floats  # for each: its patients, and then those with each label
    posterior: Floats  # the risk, by label and by the number of neighbours who have it

    def __call__(self, x: Floats) -> Floats:
        k = self.posterior.shape[1] - 1
        parts = surroundings(self.points, self.counts, (x - self.lowest) / self.ranges, k)
        return np.vstack(
            [(neighbour_chances(a, b, k) * self.posterior).sum(axis=2) for _, a, b in parts]
        )


def neighbour_chances(nearer: Floats, tied: Floats, k: int) -> Floats:
    """By row and label, the chance of 0 to k neighbours with it. The tied are drawn by lot."""

    def log_choose(n: Floats, r: Floats) -> Floats:
        valid = (r >= 0) & (r <= n)
        top, part = (np.where(valid, each, 0).astype(int) for each in (n, r))
        return np.where(valid, factorials[top] - factorials[part] - factorials[top - part], -np.inf)

    factorials = gammaln(np.arange(tied.max() + 2) + 1)
    size, having, drawn = tied[:, :1, None], tied[:, 1:, None], k - nearer[:, :1, None]
    taken = np.arange(k + 1) - nearer[:, 1:, None]
    return np.exp(
        log_choose(having, taken)
        + log_choose(size - having, drawn - taken)
        - log_choose(size, drawn)
    )
