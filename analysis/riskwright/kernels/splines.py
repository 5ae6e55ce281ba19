"""Restricted cubic splines, as in Harrell's Regression Modeling Strategies, section 2.4."""

import numpy as np

from riskwright.arrays import Floats


def place_knots(x: Floats, count: int) -> Floats:
    """Harrell's quantiles. Ties can leave fewer than `count` knots.

    With fewer than 100 values, the outer knots are the fifth smallest and fifth largest.
    """
    outer = 0.1 if count == 3 else 0.05 if count < 7 else 0.025
    knots = np.quantile(x, np.linspace(outer, 1 - outer, count))
    if 10 <= len(x) < 100:
        knots[[0, -1]] = np.sort(x)[[4, -5]]
    return np.unique(knots)


def spline_basis(x: Floats, knots: Floats) -> Floats:
    """x, then one cubic term for each knot but the last two, over the squared span of the knots."""
    *inner, before_last, last = knots
    basis = np.empty((len(x), len(knots) - 1), order="F")
    basis[:, 0] = x
    # Past the last knot the cubes cancel to a line, which rounding would lose far out.
    past, x = np.maximum(x - last, 0), np.minimum(x, last)

    def cube(knot: float) -> Floats:
        beyond: Floats = np.maximum(x - knot, 0)
        return beyond * beyond * beyond

    tail = cube(before_last) / (last - before_last)
    for j, knot in enumerate(inner, start=1):
        bend = (3 * past * (before_last - knot) - tail) * (last - knot)
        basis[:, j] = (cube(knot) + bend) / (last - knots[0]) ** 2
    return basis
