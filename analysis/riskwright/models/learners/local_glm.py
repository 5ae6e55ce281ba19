"""LocalGLMnet (Richman and Wüthrich 2023): a network gives each patient their own coefficients."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import expit

from riskwright.arrays import Flags, Floats, Integers
from riskwright.kernels.algebra import distinct_rows
from riskwright.models.estimator import FittedEstimator, RiskEstimator
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.scorers.learners import LocalNetwork, local_network
from riskwright.models.splitting import assign_folds
from riskwright.models.training import Fitted
from riskwright.outcomes import Labels

Loss = Literal["plain", "weighted", "focal"]
BATCH, RATE, CHECK, PATIENCE = 256, 0.01, 25, 8
SCALES = np.linspace(0.1, 1, 10)


@dataclass(frozen=True)
class Network:
    """log odds = intercept + sum of beta(z) * z, with beta(z) = V tanh(Wz + a) + b."""

    terms: int
    labels: int
    units: int

    def parts(self, flat: Floats) -> list[Floats]:
        """Views of W, a, V, b and the intercepts."""
        wide = self.labels * self.terms
        shapes = [
            (self.terms, self.units),
            (self.units,),
            (self.units, wide),
            (wide,),
            (self.labels,),
        ]
        ends = np.cumsum([np.prod(shape) for shape in shapes])
        return [
            part.reshape(shape)
            for part, shape in zip(np.split(flat, ends[:-1]), shapes, strict=True)
        ]

    @property
    def size(self) -> int:
        return (
            (self.terms + 1) * self.units
            + (self.units + 1) * self.labels * self.terms
            + self.labels
        )


def losses(linear: Floats, yes: Floats, no: Floats, focal: bool) -> tuple[Floats, Floats]:
    """And their slopes in the log odds, for these weights of events and of non-events."""
    p, if_yes, if_no = expit(linear), np.logaddexp(0, -linear), np.logaddexp(0, linear)
    if not focal:
        return yes * if_yes + no * if_no, no * p - yes * (1 - p)
    yes, no = yes * (1 - p) ** 2, no * p**2
    slopes = no * (p + 2 * (1 - p) * if_no) - yes * (1 - p + 2 * p * if_yes)
    return yes * if_yes + no * if_no, slopes


def _best_shift(linear: Floats, yes: Floats, no: Floats, focal: bool) -> float:
    def loss(shift: float) -> float:
        return float(losses(linear + shift, yes, no, focal)[0].sum())

    return float(minimize_scalar(loss, bounds=(-3, 3), options={"xatol": 1e-3}).x)


class LocalGLMBase:
    """The elastic-net `penalty` is on each patient's coefficients of standardised terms.

    By default it is each label's own: twice the standard error of a useless term's gradient.
    Adam runs for as many steps as did best on a held-out fifth of the training rows. A rare label
    overfits sooner, so those rows also set how far each label's coefficients are scaled down.
    """

    def __init__(
        self,
        units: int = 16,
        penalty: float | None = None,
        l1_ratio: float = 0.9,
        loss: Loss = "plain",
        most_steps: int = 3000,
        random_state: int = 0,
    ) -> None:
        self.units, self.penalty, self.l1_ratio, self.loss = units, penalty, l1_ratio, loss
        self.most_steps, self.random_state = most_steps, random_state

    def _train(self, x: Floats, table: Flags, groups: Integers | None) -> None:
        self.centres_ = x.mean(axis=0)
        self.scales_ = np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), np.inf)
        self.shape_ = (x.shape[1], table.shape[1], self.units)
        z = (x - self.centres_) / self.scales_
        rates = (table.sum(axis=0) + 0.5) / (len(x) + 1)
        weights = (
            0.5 / np.array([rates, 1 - rates])
            if self.loss == "weighted"
            else np.ones((2, len(rates)))
        )
        yes, no = table * weights[0], ~table * weights[1]
        held = assign_folds(Labels((), table).strata(), groups, 5, self.random_state) == 0
        network, best, self.steps_ = Network(*self.shape_), np.inf, 0
        test_z, test_yes, test_no, _ = _pooled(z[held], yes[held], no[held])
        focal = self.loss == "focal"

        def test_losses(linear: Floats) -> Floats:
            return losses(linear, test_yes, test_no, focal)[0].sum(axis=0)

        for step, parts in self._descend(z[~held], yes[~held], no[~held], self.most_steps):
            linear = local_network(parts, test_z)[2]
            if step == 0:
                null, flat = linear, test_losses(linear)
            # A label that has got worse will be scaled down, so it must not stop the others.
            if (loss := np.minimum(test_losses(linear), flat).sum()) < best:
                best, self.steps_, gains = loss, step, linear - null
            elif step >= self.steps_ + PATIENCE * CHECK:
                break
        tried = [test_losses(null + scale * gains) for scale in SCALES]
        *_, (_, self.parts_) = self._descend(z, yes, no, self.steps_)
        for part in self.parts_[2:4]:
            part *= np.repeat(SCALES[np.argmin(tried, axis=0)], network.terms)
        x, yes, no, _ = _pooled(x, yes, no)
        for label, own in enumerate(zip(self._linear(x).T, yes.T, no.T, strict=True)):
            self.parts_[4][label] += _best_shift(*own, focal)

    def _descend(
        self, z: Floats, yes: Floats, no: Floats, steps: int
    ) -> Iterator[tuple[int, list[Floats]]]:
        """Yields a running mean of the parameters, which smooths Adam's jitter."""
        network, focal = Network(*self.shape_), self.loss == "focal"
        rng = np.random.default_rng(self.random_state)
        flat, gradient, first, second = np.zeros((4, network.size))
        parts, slopes = network.parts(flat), network.parts(gradient)
        parts[0][:] = rng.normal(size=parts[0].shape) / np.sqrt(network.terms)
        grid = np.linspace(-15, 15, 3001)[:, None]
        at_grid = losses(grid, yes.sum(axis=0) + 0.5, no.sum(axis=0) + 0.5, focal)[0]
        parts[4][:] = grid[at_grid.argmin(axis=0), 0]
        noise = 2 * np.sqrt(np.square(losses(parts[4], yes, no, focal)[1]).mean(axis=0) / len(z))
        by_label = noise if self.penalty is None else np.full(network.labels, self.penalty)
        penalties = by_label[:, None]
        z, yes, no, sizes = _pooled(z, yes, no)
        chances, mean = np.cumsum(sizes) / sizes.sum(), flat.copy()
        yield 0, network.parts(mean)
        for step in range(1, steps + 1):
            rows = np.searchsorted(
                chances, (np.arange(BATCH) + rng.random(BATCH)) / BATCH * chances[-1]
            )
            hidden, local, linear = local_network(parts, own := z[rows])
            residuals = losses(linear, yes[rows], no[rows], focal)[1] / sizes[rows, None]
            pull = residuals[..., None] * own[:, None]
            pull += penalties * (self.l1_ratio * np.sign(local) + 2 * (1 - self.l1_ratio) * local)
            pull = pull.reshape(BATCH, -1)
            back = pull @ parts[2].T * (1 - hidden**2)
            slopes[0][:], slopes[1][:] = own.T @ back, back.sum(axis=0)
            slopes[2][:], slopes[3][:] = hidden.T @ pull, pull.sum(axis=0)
            slopes[4][:] = residuals.sum(axis=0)
            first += 0.1 * (gradient - first)
            second += 0.001 * (gradient**2 - second)
            rate = RATE / np.sqrt(1 + step / 100)
            flat -= rate * first / (1 - 0.9**step) / (np.sqrt(second / (1 - 0.999**step)) + 1e-8)
            mean += (flat - mean) * max(8 / (step + 7), 0.01)
            if step % CHECK == 0 or step == steps:
                yield step, network.parts(mean)

    def _linear(self, x: Floats) -> Floats:
        return LocalNetwork(self.centres_, self.scales_, self.parts_, labelled=True)(x)

    def local_coefficients(self, x: Floats) -> Floats:
        """Each patient's own coefficients.

        Parameters
        ----------
        x : array-like of shape (rows, columns)
            The same columns as in `fit`.

        Returns
        -------
        array of shape (rows, labels, columns)
            The log odds per standard deviation of the column. One outcome counts as one label.
        """
        return local_network(self.parts_, (np.asarray(x, float) - self.centres_) / self.scales_)[1]

    def local_importance(self, x: Floats) -> Floats:
        """The mean size of `local_coefficients` over the rows of `x`, by label and term."""
        return np.abs(self.local_coefficients(x)).mean(axis=0)


def _pooled(z: Floats, yes: Floats, no: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Patients with equal predictors as one row: their sums of weights, and their number."""
    distinct, places = distinct_rows(z)
    yes, no = (
        np.column_stack([np.bincount(places, own).astype(float) for own in each.T])
        for each in (yes, no)
    )
    return distinct, yes, no, np.bincount(places).astype(float)


class LocalGLM(LocalGLMBase, RiskEstimator):
    """LocalGLMnet for one binary outcome.

    A network gives each patient their own coefficients of the standardised columns. It is trained
    for as many steps as did best on a held-out fifth of the rows.

    Parameters
    ----------
    units : int, default 16
        The size of the hidden layer.
    penalty : float, optional
        The elastic-net penalty on each patient's coefficients. By default it is twice the standard
        error of the gradient of a column that has no effect.
    l1_ratio : float, default 0.9
        The lasso's share of that penalty.
    loss : {"plain", "weighted", "focal"}, default "plain"
        The form of the log loss. Only "plain" gives risks that need no recalibration.
    most_steps : int, default 3000
        The most steps of gradient descent.
    random_state : int, default 0
        The seed of the inner folds and of any other random draw.

    References
    ----------
    Richman R, Wüthrich MV (2023). LocalGLMnet: interpretable deep learning for tabular data.
    Scandinavian Actuarial Journal 2023(1): 71-95.
    """

    def _fit(self, x: Floats, y: Floats, groups: Integers | None) -> None:
        self._train(x, y[:, None] == 1, groups)

    def _log_odds(self, x: Floats) -> Floats:
        return self._linear(x)[:, 0]

    def as_fitted(self, coding: Coding) -> Fitted:
        """This estimator as a study's model, given the coding that made its columns."""
        return FittedLocalGLM(coding, self.risks, self)


@dataclass(frozen=True, eq=False)
class FittedLocalGLM(FittedEstimator):
    estimator: LocalGLM

    def local_importance(self, x: Floats) -> Floats:
        return self.estimator.local_importance(x)
