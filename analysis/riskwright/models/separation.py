"""Which terms separate events from non-events, by linear programming (Konis 2007)."""

import numpy as np
from scipy.optimize import linprog

from riskwright.arrays import Floats, Integers


def separating_columns(x: Floats, y: Floats) -> list[int]:
    """The columns of `x` that give an infinite coefficient; none if the maximum is finite.

    Columns that separate alone are taken first. If the others separate together, so is the
    sparsest such set.
    """
    alone = separating_alone(x, y)
    rest = np.setdiff1d(np.flatnonzero(np.ptp(x, axis=0)), alone)
    return sorted([*alone.tolist(), *rest[_together(x[:, rest], y)].tolist()])


def separating_alone(x: Floats, y: Floats) -> Integers:
    events, others = x[y == 1], x[y == 0]
    if not len(events) or not len(others):
        return np.arange(x.shape[1])
    apart = (events.min(axis=0) >= others.max(axis=0)) | (events.max(axis=0) <= others.min(axis=0))
    return np.flatnonzero(apart & (np.ptp(x, axis=0) > 0))


def _together(x: Floats, y: Floats) -> list[int]:
    """The direction of least L1 norm that puts no row on the wrong side, and some on the right."""
    scaled = (x - x.mean(axis=0)) / x.std(axis=0)
    signed = np.unique(np.column_stack([np.ones(len(y)), scaled]) * (2 * y - 1)[:, None], axis=0)
    both = np.hstack([signed, -signed])
    cost = np.tile(np.append(0, np.ones(x.shape[1])), 2)
    solution = linprog(cost, -both, np.zeros(len(both)), both.mean(axis=0)[None], [1.0])
    if not solution.success:
        return []
    direction = np.abs(np.subtract(*np.split(solution.x, 2)))[1:]
    return list(np.flatnonzero(direction > 1e-6 * direction.max()))
