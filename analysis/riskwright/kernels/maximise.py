"""Many small maximisations at once, by Newton's method on numerical derivatives."""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from riskwright.arrays import Floats, Integers

# Its value at a row of parameters for each of the problems that the second argument lists.
Objective = Callable[[Floats, Integers], Floats]
NUDGE, TOGETHER = 1e-4, 150


def maximise(objective: Objective, starts: Floats, tolerance: float) -> tuple[Floats, Floats]:
    """Return each problem's best parameters, and the value of the objective there.

    A problem is finished once a step gains less than `tolerance`.
    """
    best, going = starts.copy(), np.arange(len(starts))
    values = objective(best, going)
    for _ in range(200):
        step, before = _newton_steps(objective, best[going], going, values[going]), values[going]
        trying = np.arange(len(going))
        for _ in range(15):
            problems = going[trying]
            found = objective(best[problems] + step[trying], problems)
            better = found > values[problems]
            best[problems[better]] += step[trying[better]]
            values[problems[better]] = found[better]
            step /= 3
            if not len(trying := trying[~better & (np.abs(step[trying]).max(axis=1) > 1e-7)]):
                break
        if not len(going := going[values[going] > before + tolerance]):
            break
    return best, values


def _newton_steps(objective: Objective, at: Floats, problems: Integers, centre: Floats) -> Floats:
    size = at.shape[1]
    nudges = NUDGE * np.eye(size)
    pairs = list(combinations(range(size), 2))
    moves = np.array([*nudges, *(nudges[j] + nudges[k] for j, k in pairs)])
    # A few problems are tried at all their nudged points at once, as a call is most of the cost.
    points = at + np.concatenate([moves, -moves])[:, None]
    batches = np.array_split(points, min(len(points), 1 + points[..., 0].size // TOGETHER))
    found = (objective(each.reshape(-1, size), np.tile(problems, len(each))) for each in batches)
    up, down = np.concatenate(list(found)).reshape(2, len(moves), len(at)).swapaxes(1, 2)
    both = up + down - 2 * centre[:, None]
    bends, up, down = both[:, :size], up[:, :size], down[:, :size]
    hessian = bends[:, :, None] * np.eye(size)
    for index, (j, k) in enumerate(pairs, start=size):
        hessian[:, j, k] = hessian[:, k, j] = (both[:, index] - bends[:, j] - bends[:, k]) / 2
    # Taking curvatures as negative turns a saddle's step uphill.
    values, vectors = np.linalg.eigh(hessian / NUDGE**2)
    slopes = np.einsum("pij,pi->pj", vectors, (up - down) / (2 * NUDGE))
    along = np.clip(slopes / np.maximum(np.abs(values), 1e-9), -2, 2)
    return np.asarray(np.einsum("pij,pj->pi", vectors, along))
