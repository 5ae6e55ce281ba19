"""Which terms separate events from non-events, by linear programming (Konis 2007)."""

import numpy as np
from scipy.optimize import linprog

from riskwright.arrays import Floats, Integers
from riskwright.errors import FitError, listing
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.preprocessing.magnitudes import NoConvergence


def separating_columns(x: Floats, y: Floats) -> list[int]:
    """The columns of `x` that give an infinite coefficient; none if the maximum is finite.

    Columns that separate alone are taken first. If the others separate together, so is the
    sparsest such set.
    """
    alone = separating_alone(x, y)
    rest = np.setdiff1d(np.flatnonzero(np.ptp(x, axis=0)), alone)
    return sorted([*alone.tolist(), *rest[_together(x[:, rest], y)].tolist()])


def separating_alone(x: Floats, y: Floats) -> Integers:
    """`y` is between 0 and 1 where a row stands for patients of both kinds."""
    if not (y > 0).any() or not (y < 1).any():
        return np.arange(x.shape[1])
    ends = [
        (part.min(axis=1), part.max(axis=1))
        for part in (x.T.compress(r, axis=1) for r in (y > 0, y < 1))
    ]
    (low, high), (others_low, others_high) = ends
    varies = np.maximum(high, others_high) > np.minimum(low, others_low)
    return np.flatnonzero(((low >= others_high) | (high <= others_low)) & varies)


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


def separation_error(coding: Coding, found: list[int]) -> FitError:
    """The error for the terms at these positions."""
    predictors = dict.fromkeys(part.variable for index in found for part in coding.terms[index])
    terms = [coding.names[index] for index in found]
    detail = "" if terms == list(predictors) else f" (terms {listing(terms)})"
    return NoConvergence(
        f"separation by {listing(predictors)}{detail}: some values have only events, or none, so "
        "an odds ratio would be 0 or infinite. Use the method `firth`, or merge levels. If the "
        "predictor is known only after the outcome, remove it"
    )
