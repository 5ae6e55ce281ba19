"""The inner problem of a proximal Newton step, where more columns are in play than there are rows.

With a ridge part, each coefficient is a function of the change in the rows' fitted values. So
Newton's method can work on those (Li, Sun and Toh 2018), with a matrix of rows by rows.
"""

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from riskwright.arrays import Flags, Floats
from riskwright.kernels.algebra import NoMaximum


class WideSteps:
    """For one set of rows. `columns` are standardised on them, one to a row, with no intercept."""

    def __init__(self, columns: Floats) -> None:
        self.columns = columns
        self._active = np.zeros(len(columns), dtype=bool)
        self._gram = np.zeros((columns.shape[1],) * 2)

    def step(
        self, roots: Floats, gradient: Floats, start: Floats, l1: float, l2: float, tolerance: float
    ) -> Floats:
        """Minimise g'd + |roots * (Z d)|^2 / 2 and the penalties of start + d. Returns start + d.

        The first entry is the intercept, which is projected out.
        """
        z, unit = self.columns, roots / np.linalg.norm(roots)
        means = z @ unit**2
        pull = means * gradient[0] - gradient[1:]

        def forward(slopes: Floats) -> Floats:
            return roots * (slopes @ z - slopes @ means)

        def backward(change: Floats) -> Floats:
            return z @ (weighted := roots * change) - means * weighted.sum()

        def slopes_at(pulls: Floats) -> Floats:
            return (pulls - pulls.clip(-l1, l1)) / l2

        def height(change: Floats, slopes: Floats) -> float:
            return float(change @ (change / 2 + before) + l2 * slopes @ slopes / 2)

        before, change = forward(start[1:]), np.zeros(len(roots))
        for _ in range(200):
            slopes = slopes_at(pull)
            gap = forward(slopes) - before - change
            if np.linalg.norm(gap) * np.linalg.norm(roots) < tolerance:
                level = start[0] - gradient[0] / (roots @ roots) - means @ (slopes - start[1:])
                return np.append(level, slopes)
            direction = l2 * cho_solve(
                self._factor(slopes != 0, roots, unit, l2), gap, check_finite=False
            )
            moved, size, now = backward(direction), 1.0, height(change, slopes)
            while size > 1e-9 and (
                height(change + size * direction, slopes_at(pull - size * moved))
                > now - 1e-4 * size * (gap @ direction) + 1e-15 * abs(now)
            ):
                size /= 2
            change, pull = change + size * direction, pull - size * moved
        raise NoMaximum

    def _factor(self, active: Flags, roots: Floats, unit: Floats, l2: float) -> tuple[Floats, bool]:
        """Of l2 + RR', with R the active columns. Few come or go between steps."""
        if np.count_nonzero(active != self._active) > np.count_nonzero(active):
            self._active, self._gram = np.zeros_like(active), np.zeros_like(self._gram)
        for sign, which in ((np.add, active > self._active), (np.subtract, active < self._active)):
            if len(part := self.columns[which]):
                sign(self._gram, part.T @ part, out=self._gram)
        self._active = active
        system = self._gram * roots
        system *= roots[:, None]
        half = system @ unit
        half -= unit * (unit @ half) / 2
        system -= np.column_stack([half, unit]) @ np.vstack([unit, half])
        system.flat[:: len(unit) + 1] += l2
        return cho_factor(system.T, lower=True, overwrite_a=True, check_finite=False)
