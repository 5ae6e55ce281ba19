"""The elastic-net paths of linear, logistic and Cox regression."""

from collections.abc import Callable
from math import log, log1p

import numpy as np
from scipy.special import logit

from riskwright.arrays import Flags, Floats, Integers
from riskwright.kernels.algebra import CHUNK, Matrix, chunks
from riskwright.kernels.penalised import tall_products
from riskwright.kernels.penalised.elastic_net import FINEST, Path
from riskwright.kernels.survival.cox import ORDINARY, Partial, hazards_in_order
from riskwright.kernels.survival.risk_sets import RiskSets

MANY_ROWS = 20_000
CLOSE = 0.3  # the distance between two fits' standardised coefficients


class GaussianPath(Path):
    def __init__(self, x: Floats, y: Floats, subsets: Floats, l1_ratio: float) -> None:
        self.y, means = y, subsets @ y / subsets.sum(axis=1)
        # glmnet standardises the response, which changes the ridge part alone.
        self.ridge_scale = (subsets @ y**2 / subsets.sum(axis=1) - means**2)[:, None] ** -0.5
        super().__init__(x, subsets, l1_ratio, means)

    def deviances(self, first: int | None = None) -> tuple[Floats, Floats]:
        squares = np.square(self.y - self.beta @ self.z.T)
        return (squares * self.subsets).sum(axis=1), (squares * (1 - self.subsets)).sum(axis=1)

    def _scores(self) -> Floats:
        return ((self.y - self.beta @ self.z.T) * self.subsets) @ self.z

    def _informations(self) -> Floats:
        z = self.z.take(self.working, axis=1)
        return np.array([(own := z[rows > 0]).T @ own for rows in self.subsets])

    def _variances(self) -> Floats:
        return self.subsets


class LogisticPath(Path):
    """A lasso's `subsets` may hold weights, in place of 0s and 1s."""

    _known_risks: Floats = np.empty((0, 0))
    _known_scores: Floats

    def __init__(self, x: Matrix, y: Floats, subsets: Floats, l1_ratio: float) -> None:
        single = len(x) >= max(MANY_ROWS, 10 * x.shape[1]) and np.array_equal(subsets, subsets > 0)
        self.y = y.astype(np.float32) if single else y
        self._at: Floats | None = None
        shares = np.array([y @ subset / subset.sum() for subset in subsets])
        super().__init__(x, subsets, l1_ratio, logit(shares), single)

    def deviances(self, first: int | None = None) -> tuple[Floats, Floats]:
        """Risks of unseen rows are kept within 1e-5 of 0 and 1, as cv.glmnet keeps them."""
        risks, subsets = self._risks()[:first], self.subsets[:first]
        seen, unseen = np.zeros((2, len(risks)))
        for rows in chunks(len(self.y)):
            chances = np.abs(1 - self.y[rows] - risks[:, rows])
            loss = -2 * np.log(np.maximum(chances, np.finfo(chances.dtype).tiny))
            seen += (loss * subsets[:, rows]).sum(axis=1)
            np.clip(loss, -2 * log1p(-1e-5), -2 * log(1e-5), out=loss)
            unseen += (loss * (subsets[:, rows] == 0)).sum(axis=1)
        return seen, unseen

    def ranks(self, fit: int, rows: Integers) -> Floats:
        return self._risks()[fit, rows]

    def _variances(self) -> Floats:
        return np.maximum(self._risks() * (1 - self._risks()), 1e-9)

    def _risks(self) -> Floats:
        self._scores()
        return self._known_risks

    def _scores(self) -> Floats:
        """One pass over the rows gives the risks too."""
        if self._at is self.beta:
            return self._known_scores
        packed = None if self.finest == FINEST else self.packed
        minus = -self.beta.astype(np.float32 if packed else float)
        risks, total = self._known_risks, np.zeros_like(self.beta)
        if len(risks) != len(minus) or risks.dtype != minus.dtype:
            risks = np.empty((len(minus), len(self.y)), minus.dtype)
        with np.errstate(over="ignore"):
            for rows in chunks(len(self.y), CHUNK if minus.shape[1] < 48 else CHUNK // 2):
                if packed:
                    own = np.empty(risks[:, rows].shape, np.float32)
                    tall_products.times(z := packed.columns(rows), minus, own)
                else:
                    z = self._standardised(rows) if self.packed else self.z[rows]
                    own = minus @ z.T
                np.exp(own, out=own)
                own += 1
                risks[:, rows] = np.reciprocal(own, out=own)
                np.subtract(self.y[rows], own, out=own)
                own *= self.subsets[:, rows]
                if packed:
                    tall_products.add_transposed(z, own, total)
                else:
                    total += own @ z
        self._at, self._known_risks, self._known_scores = self.beta, risks, total
        return total

    def _informations(self) -> Floats:
        """Fits that are close to the whole's take its information, less the rows that they lack."""
        risks, width = self._risks(), len(self.working)
        close = bool(self.packed) and self.sizes[0] == len(self.y)
        close = close and np.linalg.norm(self.beta - self.beta[0], axis=1).max() < CLOSE
        total = np.zeros((len(self.beta), width, width))
        for rows in chunks(len(self.y)):
            z = (self.packed.columns(rows) if self.packed else self.z[rows].T)[self.working]
            subsets = self.subsets[:, rows]
            own = risks[: 1 if close else None, rows]
            roots = np.sqrt(np.maximum(own * (1 - own), 1e-9) * subsets[: len(own)])
            for hessian, root in zip(total, roots, strict=False):
                weighted = z * root
                hessian += weighted @ weighted.T
            if close:
                for hessian, subset in zip(total[1:], subsets[1:], strict=True):
                    lacked = weighted.compress(subset == 0, axis=1)
                    hessian -= lacked @ lacked.T
        if close:
            total[1:] += total[0]
        return total


class CoxPath(Path):
    """`sets_of` gives the risk sets of some rows' events. The first subset is every row."""

    def __init__(
        self, x: Floats, sets_of: Callable[[Flags], RiskSets], subsets: Floats, l1_ratio: float
    ) -> None:
        self.sets = [sets_of(subset > 0) for subset in subsets]
        self.saturated = [
            -np.log(np.bincount(sets.slots)[sets.slots] * (1 - sets.fractions)).sum()
            for sets in self.sets
        ]
        self._at: Floats | None = None
        super().__init__(x, subsets, l1_ratio, None)

    def deviances(self, first: int | None = None) -> tuple[Floats, Floats]:
        """What the unseen rows add to the partial likelihood (Verweij and van Houwelingen 1993)."""
        own = [partial.log_likelihood for partial in self._partials()]
        whole = [Partial(self.sets[0], relative).log_likelihood for relative in self._relative]
        seen = 2 * (np.array(self.saturated) - own)
        return seen, 2 * (self.saturated[0] - np.array(whole)) - seen

    def _partials(self) -> list[Partial]:
        if self._at is not self.beta:
            linear = self.beta @ self.z.T
            if np.abs(linear).max() > ORDINARY:  # a far value has moved its column's mean
                linear -= np.median(linear, axis=1, keepdims=True)
            self._at, self._relative = self.beta, np.array(list(map(hazards_in_order, linear)))
            own = self._relative * self.subsets  # of the first fit alone, once it is being finished
            self._known = list(map(Partial, self.sets, own, strict=False))
        return self._known

    def _scores(self) -> Floats:
        return np.array([partial.martingale for partial in self._partials()]) @ self.z

    def _informations(self) -> Floats:
        z = self.z.take(self.working, axis=1)
        # A column that no risk set sees vary has no information, and no score.
        floor = 1e-9 * np.eye(z.shape[1])
        return np.array([partial.information(z) + floor for partial in self._partials()])
