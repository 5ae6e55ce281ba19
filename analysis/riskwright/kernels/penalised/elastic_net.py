"""The elastic-net path, on glmnet's scale.

Minimises  mean negative log likelihood + penalty * ((1 - a) / 2 * |b|_2^2 + a * |b|_1),  with b
the coefficients of columns standardised on the rows fitted (divisor n) and a = `l1_ratio`.

Several subsets of the rows (the whole, and the inner folds) are solved together, so that they
share each pass over the data. Each takes proximal Newton steps on a small Hessian, which is kept
for as long as it converges quickly. Convergence is judged on the exact gradient.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

import numpy as np

from riskwright.arrays import Flags, Floats, Integers
from riskwright.kernels.algebra import Matrix, NoMaximum, chunks
from riskwright.kernels.penalised.quadratic import proximal_steps
from riskwright.kernels.penalised.tall_products import Packed
from riskwright.kernels.penalised.wide import WideSteps

FINEST, FINEST_IN_SINGLE = 1e-13, 3e-7  # the least gradients that rounding lets a fit reach
CYCLING = 20  # steps, after which even short ones must lower the objective
WIDE = 0.7  # working columns to a row, from which a step is found in the space of the rows


class Path(ABC):
    """Warm-started fits. `subsets` has a row of 0s and 1s for each fit: the rows that it sees."""

    ridge_scale: Floats | float = 1.0

    def __init__(
        self,
        x: Matrix,
        subsets: Floats,
        l1_ratio: float,
        intercepts: Floats | None,
        single: bool = False,
    ) -> None:
        """`intercepts` are those of the models with no terms, where the likelihood has any.

        With `single`, the path is followed in single precision, and only finished in double.
        """
        self.x, self.l1_ratio, self.sizes = x, l1_ratio, subsets.sum(axis=1, dtype=float)
        self.subsets: Any = subsets.astype(bool if single else float, copy=False)
        self._wide: dict[int, WideSteps] = {}
        self.centre, self.scale = _centres_and_scales(x)
        self.packed = Packed(x, self.centre, self.scale) if single else None
        self.z = np.empty((0 if single else len(x), x.shape[1] + 1))
        moments = np.zeros((2, len(subsets), self.z.shape[1]))
        for rows in chunks(len(x)):
            z = self._standardised(rows)
            if not single:
                self.z[rows] = z
            seen = self.subsets[:, rows].astype(float)
            moments += [seen @ z, seen @ z**2]
        means, variance = moments / self.sizes[:, None]
        variance -= means**2
        self.finest = FINEST_IN_SINGLE if single else FINEST
        self.constant = variance < 1e-12
        # Standardising within a subset is the same as scaling its penalties.
        self.spread = np.sqrt(np.where(self.constant, 0, variance))
        self.constant[:, 0] = intercepts is None
        self.beta = np.zeros_like(means)
        self.beta[:, 0] = 0 if intercepts is None else intercepts
        self.working: Integers = np.zeros(1, dtype=int)
        self.hessians = self._hessians()
        self._pull = np.abs(self._scores()[0, 1:]).max(initial=1e-10) / len(x)

    @abstractmethod
    def deviances(self, first: int | None = None) -> tuple[Floats, Floats]:
        """Each fit's total deviance on the rows that it saw, and on the others.

        Those after the `first` may be left out.
        """

    @abstractmethod
    def _scores(self) -> Floats:
        """The gradient of each fit's log likelihood."""

    @abstractmethod
    def _informations(self) -> Floats:
        """Each fit's information, in the working columns."""

    def ranks(self, fit: int, rows: Integers) -> Floats:
        """Something that rises with that fit's predictions of these rows."""
        return self.z[rows] @ self.beta[fit]

    def _standardised(self, rows: slice) -> Floats:
        x = self.x[rows]
        z = np.ones((len(x), x.shape[1] + 1), order="F")
        np.divide(x - self.centre, self.scale, out=z[:, 1:])
        return z

    def _variances(self) -> Floats | None:
        """Each fit's weight for each row, where its information is a weighted sum of squares."""
        return None

    def penalise_as_given(self) -> None:
        """Put the penalty on the coefficients of the columns as they came, not standardised."""
        self.spread = np.where(self.constant, 0, np.append(0, 1 / self.scale))

    def restart(self, l1_ratio: float, beta: Floats) -> None:
        self.l1_ratio, self.beta, self.working = l1_ratio, beta, np.zeros(1, dtype=int)
        self.hessians = self._hessians()

    def grid(self, count: int = 100) -> Floats:
        """glmnet's 100 penalties, from the smallest that leaves every term out; more go on down."""
        span = 1e-4 if len(self.x) >= len(self.centre) else 1e-2
        return np.asarray(self._pull / max(self.l1_ratio, 1e-3) * span ** (np.arange(count) / 99))

    def follow(self, penalties: Floats, tolerance: float = 1e-6) -> Iterator[int]:
        """Solve at each penalty in turn, and yield its index."""
        before = self.beta
        for index, penalty in enumerate(penalties):
            last = self.beta
            ahead = 2 * last - before
            if index > 2:
                self.beta = np.where(ahead * last > 0, ahead, 0.0)
            self.solve(penalty, tolerance)
            before = last
            yield index

    def solve(self, penalty: float, tolerance: float) -> None:
        l1 = penalty * self.l1_ratio * self.spread
        l2 = penalty * (1 - self.l1_ratio) * self.ridge_scale * self.spread**2
        # A small penalty is a flat objective: the gradient must be smaller still.
        tolerance = max(min(tolerance, tolerance * penalty * 1e3), self.finest)
        previous = np.full(len(self.beta), np.inf)
        for turn in range(500):
            gradient = np.where(
                self.constant, 0, l2 * self.beta - self._scores() / self.sizes[:, None]
            )
            violation = np.where(
                self.beta == 0,
                np.maximum(np.abs(gradient) - l1, 0),
                np.abs(gradient + l1 * np.sign(self.beta)),
            )
            worst = violation.max(axis=1)
            if worst.max() < tolerance:
                return
            trusted = 0.1 if turn < CYCLING else 1e-3
            grown = self._admit(violation, np.abs(gradient) > 0.8 * l1, tolerance)
            wide = self.l1_ratio < 1 and len(self.working) > WIDE * self.sizes.min()
            if wide and (variances := self._variances()) is not None:
                moved = self._wide_steps(
                    variances, gradient - l2 * self.beta, penalty, tolerance / 2
                )
                self._go_toward(moved, l1, l2, trusted)
                previous = np.maximum(worst, tolerance)
                continue
            if (
                grown
                or len(self.hessians[0]) != len(self.working)
                or ((worst > 0.2 * previous) & (worst > tolerance)).any()
            ):
                self.hessians = self._hessians()
            g, b, lasso, ridge = (
                a.take(self.working, axis=1) for a in (gradient, self.beta, l1, l2)
            )
            moved = self.beta.copy()
            moved[:, self.working] = proximal_steps(
                self.hessians, g, b, lasso, ridge, tolerance / 10
            )
            self._go_toward(moved, l1, l2, trusted)
            previous = np.maximum(worst, tolerance)
        raise NoMaximum

    def _go_toward(self, target: Floats, l1: Floats, l2: Floats, trusted: float) -> None:
        """Halve each fit's step until it lowers the objective, or is short enough to trust."""

        def losses() -> Floats:
            penalties = (l1 * np.abs(self.beta) + l2 * self.beta**2 / 2).sum(axis=1)
            return np.asarray(self.deviances()[0] / 2 / self.sizes + penalties)

        if not np.isfinite(target).all():
            raise NoMaximum
        start, step = self.beta, target - self.beta
        before = losses() if np.abs(step).max() > trusted else None
        self.beta = target
        while (
            before is not None
            and (rose := (np.abs(step).max(axis=1) > trusted) & ~(losses() <= before + 1e-6)).any()
        ):
            step[rose] /= 2
            self.beta = start + step

    def finish(self, start: Floats, penalty: float) -> Floats:
        """Solve the first subset alone, tightly, from a row of `beta` that the path passed.

        Returns the intercept and coefficients on the columns' own scale.
        """
        self.beta, self.subsets, self.sizes = start[None], self.subsets[:1], self.sizes[:1]
        self.spread, self.constant = self.spread[:1], self.constant[:1]
        self.ridge_scale = np.ravel(self.ridge_scale)[0]
        self.hessians, self.finest = self.hessians[:1], FINEST
        self.solve(penalty, 1e-10)
        return self.coefficients()

    def coefficients(self) -> Floats:
        # A column's twin is left with rounding error, and is not a term of the model.
        slopes = np.where(np.abs(self.beta[0, 1:]) < 1e-13, 0, self.beta[0, 1:]) / self.scale
        return np.append(self.beta[0, 0] - slopes @ self.centre, slopes)

    def _wide_steps(
        self, variances: Floats, gradients: Floats, penalty: float, tolerance: float
    ) -> Floats:
        moved, ridges = np.zeros_like(self.beta), np.resize(self.ridge_scale, len(self.beta))
        for k, rows in enumerate(self.subsets > 0):
            scale = np.append(1, np.where(self.constant[k], np.inf, self.spread[k])[1:])
            if k not in self._wide:
                self._wide[k] = WideSteps(np.ascontiguousarray((self.z[rows, 1:] / scale[1:]).T))
            standardised = self._wide[k].step(
                np.sqrt(variances[k, rows] / self.sizes[k]),
                gradients[k] / scale,
                self.beta[k] * np.append(1, self.spread[k, 1:]),
                penalty * self.l1_ratio,
                penalty * (1 - self.l1_ratio) * ridges[k],
                tolerance,
            )
            moved[k] = standardised / scale
        return moved

    def _admit(self, violation: Floats, near: Flags, tolerance: float) -> bool:
        """Widen the working set if a column outside it wants in; take the near ones with it."""
        outside = np.ones(self.beta.shape[1], dtype=bool)
        outside[self.working] = False
        if not (violation[:, outside] >= tolerance).any():
            return False
        self.working = np.flatnonzero(~outside | near.any(axis=0))
        return True

    def _hessians(self) -> Floats:
        total = self._informations() / self.sizes[:, None, None]
        for hessian, constant in zip(total, self.constant[:, self.working], strict=True):
            hessian[constant] = hessian[:, constant] = 0
        return np.asarray(total)


def _centres_and_scales(x: Matrix) -> tuple[Floats, Floats]:
    """A constant column's scale is infinite."""
    first, varies = x[:1][0], np.zeros(x.shape[1], dtype=bool)
    centres = sum(x[rows].sum(axis=0) for rows in chunks(len(x))) / len(x)
    squares = np.zeros(x.shape[1])
    for block in (x[rows] for rows in chunks(len(x))):
        varies |= (block != first).any(axis=0)
        squares += np.square(block - centres).sum(axis=0)
    return np.asarray(centres), np.where(varies, np.sqrt(squares / len(x)), np.inf)
