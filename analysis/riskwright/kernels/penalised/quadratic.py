"""The inner problem of a proximal Newton step: a quadratic with an L1 penalty."""

import numpy as np

from riskwright.arrays import Floats
from riskwright.kernels.compiled import compiled


def proximal_steps(
    hessians: Floats, gradients: Floats, starts: Floats, l1: Floats, l2: Floats, tolerance: float
) -> Floats:
    """For each row of `starts`, minimise g'd + d'(H + diag(l2))d / 2 + l1'|start + d| over d.

    Returns start + d. Coordinate descent finds the non-zero terms. It crawls where they are
    correlated, as a spline's are, so a direct solve on those terms finishes the job.
    """
    beta, gradients = starts.copy(), gradients.copy()
    for hessian, gradient, b, lasso, ridge in zip(hessians, gradients, beta, l1, l2, strict=True):
        for _ in range(50):
            if _descend(hessian, gradient, b, lasso, ridge, tolerance):
                break
            _solve_active(hessian, gradient, b, lasso, ridge)
    return beta


@compiled
def _descend(
    hessian: Floats, gradient: Floats, beta: Floats, l1: Floats, l2: Floats, tolerance: float
) -> bool:
    for _ in range(30):
        largest = 0.0
        for j in range(len(beta)):
            if hessian[j, j] == 0:
                continue
            curvature = hessian[j, j] + l2[j]
            pull = beta[j] * curvature - gradient[j]
            shrunk = pull - min(max(pull, -l1[j]), l1[j])
            change = shrunk / curvature - beta[j]
            if change != 0:
                beta[j] = shrunk / curvature
                for k in range(len(beta)):
                    gradient[k] += hessian[j, k] * change
                gradient[j] += l2[j] * change
                largest = max(largest, abs(change) * curvature)
        if largest < tolerance:
            return True
    return False


def _solve_active(hessian: Floats, gradient: Floats, beta: Floats, l1: Floats, l2: Floats) -> None:
    """Move toward the optimum for the present signs, as far as the first change of sign."""
    active = np.flatnonzero(((beta != 0) | (l1 == 0)) & (np.diag(hessian) > 0))
    b, rows = beta[active], hessian[active]
    # The small ridge keeps exactly collinear terms solvable.
    system = rows[:, active] + np.diag(l2[active] + 1e-12)
    step = -np.linalg.solve(system, gradient[active] + l1[active] * np.sign(b))
    crossing = np.flatnonzero((b * (b + step) < 0) & (l1[active] > 0))
    if len(crossing):
        first = crossing[np.argmin(-b[crossing] / step[crossing])]
        step *= -b[first] / step[first]
        step[first] = -b[first]
    beta[active] += step
    gradient += step @ rows
    gradient[active] += l2[active] * step
