"""The elastic-net paths of linear, logistic and Cox regression."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.special import logit

from riskwright.arrays import Flags, Floats
from riskwright.kernels.cox import Partial, relative_hazards
from riskwright.kernels.elastic_net import Path
from riskwright.kernels.risk_sets import RiskSets

CHUNK = 4096  # rows at a time, so that the working arrays stay in the processor's cache


class GaussianPath(Path):
    def __init__(self, x: Floats, y: Floats, subsets: Floats, l1_ratio: float) -> None:
        self.y, means = y, subsets @ y / subsets.sum(axis=1)
        # glmnet standardises the response, which changes the ridge part alone.
        self.ridge_scale = (subsets @ y**2 / subsets.sum(axis=1) - means**2)[:, None] ** -0.5
        super().__init__(x, subsets, l1_ratio, means)

    def deviances(self) -> tuple[Floats, Floats]:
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
    def __init__(self, x: Floats, y: Floats, subsets: Floats, l1_ratio: float) -> None:
        self.y = y
        super().__init__(x, subsets, l1_ratio, logit(subsets @ y / subsets.sum(axis=1)))

    def deviances(self) -> tuple[Floats, Floats]:
        """Risks of unseen rows are kept within 1e-5 of 0 and 1, as cv.glmnet keeps them."""
        seen, unseen = np.zeros((2, len(self.beta)))
        for rows in self._chunks():
            risks = self._risks(rows)
            loss = -2 * np.log(np.maximum(np.abs(1 - self.y[rows] - risks), 1e-300))
            seen += np.einsum("ij,ij->i", loss, self.subsets[:, rows])
            np.clip(loss, -2 * np.log1p(-1e-5), -2 * np.log(1e-5), out=loss)
            unseen += np.einsum("ij,ij->i", loss, 1 - self.subsets[:, rows])
        return seen, unseen

    def _variances(self) -> Floats:
        risks = self._risks(slice(None))
        return np.maximum(risks * (1 - risks), 1e-9)

    def _chunks(self) -> Iterator[slice]:
        return (slice(start, start + CHUNK) for start in range(0, len(self.y), CHUNK))

    def _risks(self, rows: slice) -> Floats:
        risks: Floats = -self.beta @ self.z[rows].T
        np.exp(np.minimum(risks, 700, out=risks), out=risks)
        risks += 1
        return np.reciprocal(risks, out=risks)

    def _scores(self) -> Floats:
        total = np.zeros_like(self.beta)
        for rows in self._chunks():
            residuals = self._risks(rows)
            residuals -= self.y[rows]
            residuals *= self.subsets[:, rows]
            total -= residuals @ self.z[rows]
        return total

    def _informations(self) -> Floats:
        total = np.zeros((len(self.beta), len(self.working), len(self.working)))
        for rows in self._chunks():
            risks, z = self._risks(rows), self.z[rows][:, self.working]
            roots = np.sqrt(np.maximum(risks * (1 - risks), 1e-9) * self.subsets[:, rows])
            for hessian, root in zip(total, roots, strict=True):
                weighted = z * root[:, None]
                hessian += weighted.T @ weighted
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

    def deviances(self) -> tuple[Floats, Floats]:
        """What the unseen rows add to the partial likelihood (Verweij and van Houwelingen 1993)."""
        own = [partial.log_likelihood for partial in self._partials()]
        whole = [Partial(self.sets[0], relative).log_likelihood for relative in self._relative]
        seen = 2 * (np.array(self.saturated) - own)
        return seen, 2 * (self.saturated[0] - np.array(whole)) - seen

    def _partials(self) -> list[Partial]:
        if self._at is not self.beta:
            self._at, self._relative = self.beta, relative_hazards(self.beta @ self.z.T)
            self._known = list(map(Partial, self.sets, self._relative * self.subsets))
        return self._known

    def _scores(self) -> Floats:
        return np.array([partial.martingale for partial in self._partials()]) @ self.z

    def _informations(self) -> Floats:
        z = self.z.take(self.working, axis=1)
        # A column that no risk set sees vary has no information, and no score.
        floor = 1e-9 * np.eye(z.shape[1])
        return np.array([partial.information(z) + floor for partial in self._partials()])
