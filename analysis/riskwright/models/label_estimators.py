"""scikit-learn estimators of several labels, over any classifier. Each gives their risks."""

from abc import abstractmethod
from itertools import combinations
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import linear_sum_assignment
from scipy.special import expit
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.multioutput import ClassifierChain, MultiOutputClassifier
from sklearn.utils.validation import check_is_fitted, has_fit_parameter, validate_data

from riskwright.arrays import Flags, Floats, Integers
from riskwright.errors import FitError
from riskwright.models.finishing import FLATTEST, recalibration
from riskwright.models.logistic import Logistic
from riskwright.models.separation import separating_alone
from riskwright.models.splitting import can_tune
from riskwright.outcomes import Weighted


class LabelEstimator(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    def fit(self, X: ArrayLike, Y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """`Y` has a column of 0s and 1s for each label. Rows of one group share any inner split."""
        x, table = validate_data(self, X, dtype=np.float64), np.asarray(Y)
        if table.ndim != 2 or len(table) != len(x) or not np.isin(table, (0, 1)).all():
            raise FitError("Y must have a row for each of X's, and a column of 0s and 1s a label")
        self.classes_ = np.arange(table.shape[1])
        self._fit(x, table == 1, np.arange(len(x)) if groups is None else np.asarray(groups))
        return self

    @abstractmethod
    def _fit(self, x: Floats, table: Flags, groups: Integers) -> None: ...

    @abstractmethod
    def _risks(self, x: Floats) -> Floats: ...

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Equal rows get equal risks."""
        check_is_fitted(self)
        distinct, places = distinct_rows(validate_data(self, X, dtype=np.float64, reset=False))
        return self._risks(distinct)[places].clip(0, 1)

    def predict(self, X: ArrayLike, thresholds: ArrayLike = 0.5) -> NDArray[Any]:
        """A patient may get no label."""
        return (self.predict_proba(X) >= np.asarray(thresholds)).astype(int)


def distinct_rows(x: Floats) -> tuple[Floats, Integers]:
    """In an order that does not depend on that of `x`; and each row's place among them."""
    rows = np.ascontiguousarray(x + 0.0).view(f"V{8 * x.shape[1]}").ravel()
    _, first, places = np.unique(rows, return_index=True, return_inverse=True)
    return x[first], places


class OneLabel(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """The base learner on one question. With under 3 patients on a side, everyone gets the rate."""

    __metadata_request__fit: ClassVar = {"groups": True}

    def __init__(self, estimator: Any = None) -> None:
        self.estimator = estimator

    def fit(self, X: Floats, y: NDArray[Any], groups: Integers | None = None) -> Self:
        self.classes_, self.rate_, self.model_ = np.arange(2), (y.sum() + 0.5) / (len(y) + 1), None
        if 0 < y.sum() < len(y) and can_tune(y, groups):
            model: Any = Logistic() if self.estimator is None else clone(self.estimator)
            if isinstance(model, Logistic) and len(separating_alone(X, y * 1.0)):
                model = Logistic(firth=True)
            named = {"groups": groups} if has_fit_parameter(model, "groups") else {}
            try:
                self.model_ = model.fit(X, y.astype(int), **named)
            except FitError:  # a rare label separates as a matter of course
                if not isinstance(model, Logistic):
                    raise
                self.model_ = Logistic(firth=True).fit(X, y.astype(int))
        return self

    def risks(self, x: Floats) -> Floats:
        if self.model_ is None:
            return np.full(len(x), self.rate_)
        if hasattr(self.model_, "predict_proba"):
            return np.asarray(self.model_.predict_proba(x)[:, 1], dtype=float)
        return expit(self.model_.decision_function(x))

    def predict_proba(self, X: Floats) -> Floats:
        return np.column_stack([1 - (risks := self.risks(X)), risks])

    def predict(self, X: Floats) -> Integers:
        return (self.risks(X) >= 0.5).astype(int)


class _OverABase(LabelEstimator):
    """`estimator` is by default logistic regression, or Firth's where that separates."""

    def __init__(self, estimator: Any = None) -> None:
        self.estimator = estimator

    def _one(
        self, x: Floats, y: Flags, groups: Integers, rows: Flags | slice = slice(None)
    ) -> OneLabel:
        return OneLabel(self.estimator).fit(x[rows], y[rows], groups[rows])

    def _routed(self, make: Any, x: Floats, table: Flags, groups: Integers) -> Any:
        with config_context(enable_metadata_routing=True):
            return make(OneLabel(self.estimator)).fit(x, table * 1, groups=groups)


class BinaryRelevance(_OverABase):
    """A model for each label, by scikit-learn's MultiOutputClassifier."""

    def _fit(self, x: Floats, table: Flags, groups: Integers) -> None:
        self.estimators_ = self._routed(MultiOutputClassifier, x, table, groups).estimators_

    def _risks(self, x: Floats) -> Floats:
        return np.column_stack([each.risks(x) for each in self.estimators_])


class Chain(_OverABase):
    """scikit-learn's ClassifierChain, from the commonest label down. Risks are passed along it."""

    def _fit(self, x: Floats, table: Flags, groups: Integers) -> None:
        order = np.argsort(-table.sum(axis=0), kind="stable").tolist()
        self.chain_ = self._routed(
            lambda base: ClassifierChain(base, order=order, chain_method="predict_proba"),
            x,
            table,
            groups,
        )

    def _risks(self, x: Floats) -> Floats:
        return np.asarray(self.chain_.predict_proba(x))


class LabelPowerset(_OverABase):
    """Each set of labels against the rest. A label's risk is the share of the sets that hold it."""

    def _fit(self, x: Floats, table: Flags, groups: Integers) -> None:
        self.sets_, codes = distinct_rows(table * 1.0)
        self.estimators_ = [self._one(x, codes == code, groups) for code in range(len(self.sets_))]

    def _risks(self, x: Floats) -> Floats:
        chances = np.column_stack([each.risks(x) for each in self.estimators_]).clip(1e-300)
        return np.asarray(chances / chances.sum(axis=1, keepdims=True) @ self.sets_)


class CalibratedRanking(_OverABase):
    """A model for each pair of labels, one of which is artificial (Fürnkranz et al. 2008).

    A label's soft votes less the artificial one's are mapped to a risk by logistic regression.
    """

    def _fit(self, x: Floats, table: Flags, groups: Integers) -> None:
        self.alone_ = [self._one(x, own, groups) for own in table.T]
        self.pairs_ = [self._one(x, a, groups, a != b) for a, b in combinations(table.T, 2)]
        distinct, places = distinct_rows(x)
        margins = self._margins(distinct)[places]
        self.links_ = np.array([link(*pair) for pair in zip(table.T, margins.T, strict=True)])

    def _margins(self, x: Floats) -> Floats:
        votes = np.column_stack([each.risks(x) for each in self.alone_])
        artificial = (1 - votes).sum(axis=1, keepdims=True)
        for (a, b), model in zip(combinations(range(votes.shape[1]), 2), self.pairs_, strict=True):
            votes[:, a] += (preferred := model.risks(x))
            votes[:, b] += 1 - preferred
        return np.asarray(votes - artificial)

    def _risks(self, x: Floats) -> Floats:
        return expit(self.links_[:, 0] + self.links_[:, 1] * self._margins(x))


def link(events: Flags, margins: Floats, steepest: float = np.inf) -> tuple[float, float]:
    """An intercept and a slope. Under 10 events can't tell a slope, so it is all but flat."""
    rarer = min(events.sum(), (~events).sum())
    if not rarer:
        return float(np.log((events.sum() + 0.5) / ((~events).sum() + 0.5))), 0.0
    return recalibration(
        margins,
        Weighted("", events, np.ones(len(events))),
        (FLATTEST, steepest if rarer >= 10 else FLATTEST),
    )


class Homer(_OverABase):
    """A tree of balanced clusters of labels (Tsoumakas et al. 2008).

    A node is fitted to its parent's patients, so a label's risk is the product down its path.
    """

    def __init__(self, estimator: Any = None, clusters: int = 3, random_state: int = 0) -> None:
        self.estimator, self.clusters, self.random_state = estimator, clusters, random_state

    def _fit(self, x: Floats, table: Flags, groups: Integers) -> None:
        self.nodes_, waiting = [], [(np.arange(table.shape[1]), np.ones(len(x), dtype=bool))]
        while waiting:
            labels, rows = waiting.pop()
            for part in self._split(table[:, labels].T * 1.0):
                inside = np.asarray(table[:, labels[part]].any(axis=1))
                self.nodes_.append((labels[part], self._one(x, inside, groups, rows)))
                if len(part) > 1:
                    waiting.append((labels[part], inside))

    def _split(self, points: Floats) -> list[Integers]:
        """k-means, with sizes that differ by one at most."""
        seats = np.arange(len(points)) % self.clusters
        owners = np.random.default_rng(self.random_state).permutation(seats)
        for _ in range(10 if len(points) > self.clusters else 0):
            centres = np.array([points[owners == k].mean(axis=0) for k in range(self.clusters)])
            costs = np.square(centres).sum(axis=1) - 2 * points @ centres.T
            owners = seats[linear_sum_assignment(costs[:, seats])[1]]
        return [np.flatnonzero(owners == k) for k in np.unique(owners)]

    def _risks(self, x: Floats) -> Floats:
        risks = np.ones((len(x), len(self.classes_)))
        for labels, model in self.nodes_:
            risks[:, labels] *= model.risks(x)[:, None]
        return risks
