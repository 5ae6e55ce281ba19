"""The inner problem of a proximal Newton step, where more columns are in play than there are rows.

With a ridge part, each coefficient is a function of the change in the rows' fitted values. So
Newton's method can work on those (Li, Sun and Toh 2018), with a matrix of rows by rows. A step
need not be exact, as the next starts from the exact gradient: it is found in single precision,
unless the ridge is too slight for that.
"""

from contextlib import suppress

import numpy as np
from scipy.linalg import get_blas_funcs, get_lapack_funcs
from scipy.optimize import brentq

from riskwright.arrays import Flags, Floats
from riskwright.kernels.algebra import NoMaximum

SLIGHT = 5e-7  # a ridge below this share of the information's trace is lost in single precision


class WideSteps:
    """For one set of rows. `columns` are standardised on them, one to a row, with no intercept."""

    def __init__(self, columns: Floats) -> None:
        self._exact = columns
        self._work_in(np.float32)

    def _work_in(self, precision: type) -> None:
        self.columns: Floats = np.ascontiguousarray(self._exact, precision)
        self._active = np.zeros(len(self.columns), dtype=bool)
        self._gram: Floats = np.zeros((self.columns.shape[1],) * 2, precision, order="F")

    def step(
        self, roots: Floats, gradient: Floats, start: Floats, l1: float, l2: float, tolerance: float
    ) -> Floats:
        """Minimise g'd + |roots * (Z d)|^2 / 2 and the penalties of start + d. Returns start + d.

        The first entry is the intercept, which is projected out.
        """
        if self.columns.itemsize == 4:
            if l2 >= SLIGHT * (roots @ roots) * len(self.columns):
                with suppress(NoMaximum):
                    return self._step(roots, gradient, start, l1, l2, tolerance)
            self._work_in(np.float64)
        return self._step(roots, gradient, start, l1, l2, tolerance)

    def _step(
        self, roots: Floats, gradient: Floats, start: Floats, l1: float, l2: float, tolerance: float
    ) -> Floats:
        total, before = roots @ roots, start[1:]
        z, unit = self.columns, roots / np.sqrt(total)
        means = (z @ (unit**2).astype(z.dtype)).astype(float)
        pull = means * gradient[0] - gradient[1:]

        def forward(moves: Floats) -> Floats:
            fitted = roots * (moves.astype(z.dtype) @ z)
            return np.asarray(fitted - unit * (unit @ fitted))

        def backward(change: Floats) -> Floats:
            return np.asarray(z @ (roots * change).astype(z.dtype), dtype=float)

        def slopes_at(pulls: Floats) -> Floats:
            return (pulls - pulls.clip(-l1, l1)) / l2

        def rise(size: float, moved: Floats, length: float, fall: float) -> float:
            """The dual's slope, that far along a step."""
            return float((slopes - slopes_at(pull - size * moved)) @ moved + size * length - fall)

        change: Floats = np.zeros(len(roots))
        if (kept := before != 0).any():  # a first guess: no term comes, goes or changes sign
            gap = forward(kept * ((pull - l1 * np.sign(before)) / l2 - before))
            change = self._solve(kept, roots, l2, gap)
            pull = pull - backward(change)
        rounding = 100 * np.finfo(z.dtype).eps
        for _ in range(200):
            slopes = slopes_at(pull)
            gap = forward(slopes - before) - change
            if np.linalg.norm(gap) < tolerance / np.sqrt(total) + rounding * np.linalg.norm(change):
                level = start[0] - gradient[0] / total - means @ (slopes - before)
                return np.append(level, slopes)
            direction = self._solve(slopes != 0, roots, l2, gap)
            along = backward(direction), float(direction @ direction), float(gap @ direction)
            size = 1.0
            if rise(1, *along) > 0.1 * along[2] > 0:
                size = brentq(rise, 0, 1, along, rtol=0.01)
            change, pull = change + size * direction, pull - size * along[0]
        raise NoMaximum

    def _solve(self, active: Flags, roots: Floats, l2: float, gap: Floats) -> Floats:
        """Newton's step for this gap, at right angles to the intercept's column."""
        self._admit(active)
        system = self._gram.copy(order="F")
        system.flat[:: len(roots) + 1] += l2 / roots**2
        (solve,) = get_lapack_funcs(["posv"], [system])
        sides = np.array([gap / roots, np.ones(len(roots))], system.dtype).T
        _, found, failed = solve(system, sides, lower=True, overwrite_a=True, overwrite_b=True)
        if failed:
            raise NoMaximum
        free, level = found.T.astype(float)
        return np.asarray(l2 * (free - level * free.sum() / level.sum()) / roots)

    def _admit(self, active: Flags) -> None:
        """Keeps the lower half of RR', with R the active columns. Few come or go between steps."""
        if np.count_nonzero(active != self._active) > np.count_nonzero(active):
            self._active, self._gram = np.zeros_like(active), np.zeros_like(self._gram)
        (add,) = get_blas_funcs(["syrk"], [self._gram])
        for sign, which in ((1, active > self._active), (-1, active < self._active)):
            if len(part := self.columns[which]):
                self._gram = add(sign, part.T, 1, self._gram, lower=True, overwrite_c=True)
        self._active = active
