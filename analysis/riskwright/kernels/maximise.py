"""Many small maximisations at once, by Newton's method on numerical derivatives."""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from riskwright.arrays import Floats, Integers

Heights = Callable[[Floats, Integers], Floats]  # at a row of parameters for each of these problems
NUDGE = 1e-4


def maximise(height: Heights, starts: Floats, tolerance: float) -> tuple[Floats, Floats]:
    """Each problem's best parameters and its height there. It ends once it gains < `tolerance`."""
    best, going = starts.copy(), np.arange(len(starts))
    heights = height(best, going)
    for _ in range(200):
        step, before = _newton_steps(height, best[going], going, heights[going]), heights[going]
        trying = np.arange(len(going))
        for _ in range(15):
            problems = going[trying]
            found = height(best[problems] + step[trying], problems)
            better = found > heights[problems]
            best[problems[better]] += step[trying[better]]
            heights[problems[better]] = found[better]
            step /= 3
            if not len(trying := trying[~better & (np.abs(step[trying]).max(axis=1) > 1e-7)]):
                break
        if not len(going := going[heights[going] > before + tolerance]):
            break
    return best, heights


def _newton_steps(height: Heights, at: Floats, problems: Integers, centre: Floats) -> Floats:
    size = at.shape[1]
    nudges = NUDGE * np.eye(size)
    up, down = (np.array([height(at + side * n, problems) for n in nudges]).T for side in (1, -1))
    bends = up + down - 2 * centre[:, None]
    hessian = bends[:, :, None] * np.eye(size)
    for j, k in combinations(range(size), 2):
        both = sum(height(at + side * (nudges[j] + nudges[k]), problems) for side in (1, -1))
        hessian[:, j, k] = hessian[:, k, j] = (both - 2 * centre - bends[:, j] - bends[:, k]) / 2
    # Taking curvatures as negative turns a saddle's step uphill.
    values, vectors = np.linalg.eigh(hessian / NUDGE**2)
    slopes = np.einsum("pij,pi->pj", vectors, (up - down) / (2 * NUDGE))
    along = np.clip(slopes / np.maximum(np.abs(values), 1e-9), -2, 2)
    return np.asarray(np.einsum("pij,pj->pi", vectors, along))
