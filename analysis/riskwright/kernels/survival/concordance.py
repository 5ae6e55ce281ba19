"""Concordant and comparable pairs, in n log n time by a Fenwick tree over the ranks."""

import numpy as np

from riskwright.arrays import Flags, Floats, Integers
from riskwright.kernels.compiled import compiled


def pairs_with_later(
    ranks: Integers, places: Integers, asks: Flags, weights: Floats
) -> tuple[Floats, Floats]:
    """For each row that `asks`: the weight of the rows at a later place that rank below it, a tie
    counting half, and the weight of all of them. Ranks and places are whole numbers from 0.
    """
    return _sweep(ranks, places, asks, weights.astype(float))


@compiled
def _sweep(
    ranks: Integers, places: Integers, asks: Flags, weights: Floats
) -> tuple[Floats, Floats]:
    count, size = len(ranks), ranks.max() + 1
    # Linked lists of the rows at each place spare a sort.
    first, following = np.full(places.max() + 1, -1), np.empty(count, np.int64)
    for i in range(count):
        following[i], first[places[i]] = first[places[i]], i
    tree, at_rank, total = np.zeros(size + 1), np.zeros(size), 0.0
    below, later = np.zeros(count), np.zeros(count)
    for place in range(len(first) - 1, -1, -1):
        i = first[place]
        while i >= 0:
            if asks[i]:
                below[i], later[i], node = at_rank[ranks[i]] / 2, total, ranks[i]
                while node > 0:
                    below[i] += tree[node]
                    node &= node - 1
            i = following[i]
        i = first[place]
        while i >= 0:
            if weights[i] != 0:
                total += weights[i]
                at_rank[ranks[i]] += weights[i]
                node = ranks[i] + 1
                while node <= size:
                    tree[node] += weights[i]
                    node += node & -node
            i = following[i]
    return below, later
