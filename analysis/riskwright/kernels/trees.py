"""Dropping rows down decision trees, which are arrays with an entry for each node."""

import numpy as np

from riskwright.arrays import Floats, Integers
from riskwright.kernels.compiled import compiled

BLOCK = 256  # rows that go down one tree before the next, so that both stay in the cache


def check_trees(
    roots: Integers, children: Integers, terms: Integers, thresholds: Floats, values: Floats
) -> None:
    """Raise ValueError unless every path leads on to a leaf. Compiled code checks no index."""
    size, indices = len(values), (roots, children, terms)
    shapes = [each.shape for each in (*indices, thresholds, values)]
    if shapes != [(len(roots),), (size, 2), *[(size,)] * 3] or any(
        each.dtype.kind != "i" for each in indices
    ):
        raise ValueError("the arrays of its trees do not match")
    inner = np.flatnonzero(children[:, 0] >= 0)
    onward = (children[inner] > inner[:, None]) & (children[inner] < size)
    if not (onward.all() and (terms >= 0).all() and ((roots >= 0) & (roots < size)).all()):
        raise ValueError("a branch of one of its trees leads nowhere")


@compiled
def sum_of_leaves(
    x: Floats,
    roots: Integers,
    children: Integers,
    terms: Integers,
    thresholds: Floats,
    values: Floats,
    total: Floats,
) -> None:
    """Add to `total` each row's leaf of each tree, in the trees' order."""
    if len(terms) and terms.max() >= max(x.shape[1], 1):
        raise ValueError("a tree splits on a term that the model lacks")
    for first in range(0, len(x), BLOCK):
        for root in roots:
            for row in range(first, min(first + BLOCK, len(x))):
                node = root
                while children[node, 0] >= 0:
                    node = children[node, int(x[row, terms[node]] > thresholds[node])]
                total[row] += values[node]
