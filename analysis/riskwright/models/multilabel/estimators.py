"""scikit-learn estimators of several labels, over any classifier. Each gives their risks."""

import warnings
from abc import abstractmethod
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import linear_sum_assignment
from scipy.special import expit
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.multioutput import ClassifierChain, MultiOutputClassifier
from sklearn.utils.validation import check_is_fitted, has_fit_parameter, validate_data

from riskwright.arrays import Flags, Floats, Integers
from riskwright.errors import FitError
from riskwright.kernels.algebra import Whitened, distinct_rows, whiten_tempered
from riskwright.models.finishing import MIN_SLOPE, recalibration
from riskwright.models.learners.local_glm import LocalGLM
from riskwright.models.regression.logistic import Logistic
from riskwright.models.regression.separation import separating_alone
from riskwright.models.scorers.base import Scorer
from riskwright.models.scorers.labels import (
    ChainOfLabels,
    DistinctRows,
    EachLabel,
    RankedLabels,
    SetsOfLabels,
    TreeOfLabels,
    ranking_margins,
)
from riskwright.models.splitting import can_tune
from riskwright.outcomes import Weighted

Rows = Flags | slice


class LabelEstimator(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A scikit-learn classifier of several yes-or-no labels, of which a patient may have any."""

    def fit(self, X: ArrayLike, Y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit the model.

        Parameters
        ----------
        X : array-like of shape (rows, columns)
            Numbers, with no missing value.
        Y : array-like of shape (rows, labels)
            1 where the patient has the label, and otherwise 0.
        groups : array-like of shape (rows,), optional
            Rows with the same value, such as one patient's, stay together in any inner split.

        Returns
        -------
        self

        Raises
        ------
        FitError
            If `Y` has another shape or other values.
        """
        x, table = validate_data(self, X, dtype=np.float64), np.asarray(Y)
        if table.ndim != 2 or len(table) != len(x) or not np.isin(table, (0, 1)).all():
            raise FitError(
                "Y must have a row for each of X's, and a column of 0s and 1s for each label"
            )
        self.classes_ = np.arange(table.shape[1])
        self._fit(x, table == 1, np.arange(len(x)) if groups is None else np.asarray(groups))
        return self

    @abstractmethod
    def _fit(self, x: Floats, table: Flags, groups: Integers) -> None: ...

    @abstractmethod
    def _risks(self, x: Floats) -> Floats: ...

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The risk of each label. Equal rows get exactly equal risks.

        Parameters
        ----------
        X : array-like of shape (rows, columns)
            The same columns as in `fit`.

        Returns
        -------
        array of shape (rows, labels)
        """
        check_is_fitted(self)
        return DistinctRows(self._risks)(validate_data(self, X, dtype=np.float64, reset=False))

    def predict(self, X: ArrayLike, thresholds: ArrayLike = 0.5) -> NDArray[Any]:
        """The labels whose risk reaches a threshold. A patient may get none.

        Parameters
        ----------
        X : array-like of shape (rows, columns)
            The same columns as in `fit`.
        thresholds : float or array-like of shape (labels,), default 0.5
            One for all the labels, or one for each.

        Returns
        -------
        array of shape (rows, labels)
            1 for a label that is predicted, and otherwise 0.
        """
        return (self.predict_proba(X) >= np.asarray(thresholds)).astype(int)

    def local_importance(self, x: Floats) -> Floats | None:
        """By label and term, the mean size of the patients' own coefficients, if it has those."""
        return None


@dataclass(frozen=True, eq=False)
class Patients:
    """The training rows, with what all questions about them share."""

    x: Floats
    groups: Integers | None

    @cached_property
    def distinct(self) -> tuple[Floats, Integers]:
        return distinct_rows(self.x)

    @cached_property
    def _design(self) -> Whitened:
        return whiten_tempered(self.distinct[0])

    def logistic(self, y: NDArray[Any], rows: Rows, firth: bool) -> Logistic:
        """Patients with equal predictors are fitted as one row."""
        x, places = self.distinct
        events, patients = (np.bincount(places[rows], w, len(x)) * 1.0 for w in (y[rows], None))
        if (seen := patients > 0).all():
            design = self._design
        else:
            design, events, patients = whiten_tempered(x := x[seen]), events[seen], patients[seen]
        if not firth and not len(separating_alone(x, events / patients)):
            with suppress(FitError):  # a rare label separates as a matter of course
                return Logistic().fit_counts(design, events, patients)
        return Logistic(firth=True).fit_counts(design, events, patients)


class OneLabel(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """The base learner on one question. With under 3 patients on a side, everyone gets the rate."""

    __metadata_request__fit: ClassVar = {"groups": True}

    def __init__(self, estimator: Any = None) -> None:
        self.estimator = estimator

    def fit(self, X: Floats, y: NDArray[Any], groups: Integers | None = None) -> Self:
        return self.ask(Patients(X, groups), y)

    def ask(self, patients: Patients, y: NDArray[Any], rows: Rows = slice(None)) -> Self:
        own, groups = y[rows], None if patients.groups is None else patients.groups[rows]
        self.classes_, self.rate_ = np.arange(2), (own.sum() + 0.5) / (len(own) + 1)
        model: Any = Logistic() if self.estimator is None else self.estimator
        self.model_ = None
        if not (0 < own.sum() < len(own) and can_tune(own, groups)):
            return self
        if type(model) is Logistic:
            self.model_ = patients.logistic(y, rows, model.firth)
        else:
            named = {"groups": groups} if has_fit_parameter(model, "groups") else {}
            # Stopping early is one more way to shrink, and validation judges the result.
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                self.model_ = clone(model).fit(patients.x[rows], own.astype(int), **named)
        return self

    def risks(self, x: Floats) -> Floats:
        if self.model_ is None:
            return np.full(len(x), self.rate_)
        if isinstance(self.model_, Logistic):
            return self.model_.risks(x)
        if hasattr(self.model_, "predict_proba"):
            return np.asarray(self.model_.predict_proba(x)[:, 1], dtype=float)
        return expit(self.model_.decision_function(x))

    def predict_proba(self, X: Floats) -> Floats:
        return np.column_stack([1 - (risks := self.risks(X)), risks])

    def predict(self, X: Floats) -> Integers:
        return (self.risks(X) >= 0.5).astype(int)


def _risks_of(members: Iterable[OneLabel]) -> list[Scorer]:
    return [member.risks for member in members]


class _OverABase(LabelEstimator):
    """`estimator` is by default logistic regression, or Firth's where that separates."""

    def __init__(self, estimator: Any = None) -> None:
        self.estimator = estimator

    def _one(self, patients: Patients, y: Flags, rows: Rows = slice(None)) -> OneLabel:
        return OneLabel(self.estimator).ask(patients, y, rows)

    def _routed(self, make: Any, x: Floats, table: Flags, groups: Integers) -> Any:
        with config_context(enable_metadata_routing=True):
            return make(OneLabel(self.estimator)).fit(
                np.asfortranarray(x), table * 1, groups=groups
            )


class BinaryRelevance(_OverABase):
    """Binary relevance: a separate model for each label.

    Parameters
    ----------
    estimator : scikit-learn classifier, optional
        It answers each yes-or-no question. The default is logistic regression, with Firth's
        correction under separation. A question with fewer than 3 patients on either side is not
        fitted, and everyone is given its rate.
    """

    fitting_libraries = ("scikit-learn",)

    def _fit(self, x: Floats, table: Flags, groups: Integers) -> None:
        self.estimators_ = self._routed(MultiOutputClassifier, x, table, groups).estimators_

    def _risks(self, x: Floats) -> Floats:
        return EachLabel(_risks_of(self.estimators_))(x)

    def local_importance(self, x: Floats) -> Floats | None:
        """By label and term, the mean size of the patients' own coefficients.

        None unless `estimator` is a `LocalGLM`. A label that was too rare to fit has zeros.
        """
        if not isinstance(self.estimator, LocalGLM):
            return None
        unfitted = np.zeros((1, x.shape[1]))
        networks = (each.model_ for each in self.estimators_)
        return np.vstack([each.local_importance(x) if each else unfitted for each in networks])


class Chain(_OverABase):
    """A classifier chain: each label's model also sees the risks of the labels before it.

    The chain runs from the commonest label to the rarest.

    Parameters
    ----------
    estimator : scikit-learn classifier, optional
        It answers each yes-or-no question. The default is logistic regression, with Firth's
        correction under separation. A question with fewer than 3 patients on either side is not
        fitted, and everyone is given its rate.

    References
    ----------
    Read J, Pfahringer B, Holmes G, Frank E (2011). Classifier chains for multi-label
    classification. Machine Learning 85: 333-359.
    """

    fitting_libraries = ("scikit-learn",)

    def _fit(self, x: Floats, table: Flags, groups: Integers) -> None:
        order = np.argsort(-table.sum(axis=0), kind="stable").tolist()
        self.chain_ = self._routed(
            lambda base: ClassifierChain(base, order=order, chain_method="predict_proba"),
            x,
            table,
            groups,
        )

    def _risks(self, x: Floats) -> Floats:
        return ChainOfLabels(_risks_of(self.chain_.estimators_), self.chain_.order_)(x)


class LabelPowerset(_OverABase):
    """A label powerset: a model for each set of labels that occurs, against all the others.

    The sets' risks are scaled to add up to 1. A label's risk is the sum over the sets that hold it.

    Parameters
    ----------
    estimator : scikit-learn classifier, optional
        It answers each yes-or-no question. The default is logistic regression, with Firth's
        correction under separation. A question with fewer than 3 patients on either side is not
        fitted, and everyone is given its rate.
    """

    def _fit(self, x: Floats, table: Flags, groups: Integers) -> None:
        self.sets_, codes = distinct_rows(table * 1.0)
        patients = Patients(x, groups)
        self.estimators_ = [self._one(patients, codes == code) for code in range(len(self.sets_))]

    def _risks(self, x: Floats) -> Floats:
        return SetsOfLabels(_risks_of(self.estimators_), self.sets_)(x)


class CalibratedRanking(_OverABase):
    """Calibrated label ranking: a model for each pair of labels, and for each label alone.

    Each label collects the probabilities that it is preferred to the others, less those of an
    artificial label that stands for none. A logistic regression maps that total to a risk.

    Parameters
    ----------
    estimator : scikit-learn classifier, optional
        It answers each yes-or-no question. The default is logistic regression, with Firth's
        correction under separation. A question with fewer than 3 patients on either side is not
        fitted, and everyone is given its rate.

    References
    ----------
    Fürnkranz J, Hüllermeier E, Loza Mencía E, Brinker K (2008). Multilabel classification via
    calibrated label ranking. Machine Learning 73: 133-153.
    """

    def _fit(self, x: Floats, table: Flags, groups: Integers) -> None:
        patients = Patients(x, groups)
        self.alone_ = [self._one(patients, own) for own in table.T]
        self.pairs_ = [self._one(patients, a, a != b) for a, b in combinations(table.T, 2)]
        distinct, places = patients.distinct
        margins = ranking_margins(_risks_of(self.alone_), _risks_of(self.pairs_), distinct)[places]
        self.links_ = np.array([link(*pair) for pair in zip(table.T, margins.T, strict=True)])

    def _risks(self, x: Floats) -> Floats:
        return RankedLabels(_risks_of(self.alone_), _risks_of(self.pairs_), self.links_)(x)


def link(events: Flags, margins: Floats, max_slope: float = np.inf) -> tuple[float, float]:
    """An intercept and a slope. Under 10 events can't tell a slope, so it is all but flat."""
    rarer = min(events.sum(), (~events).sum())
    if not rarer:
        return float(np.log((events.sum() + 0.5) / ((~events).sum() + 0.5))), 0.0
    return recalibration(
        margins,
        Weighted("", events, np.ones(len(events))),
        (MIN_SLOPE, max_slope if rarer >= 10 else MIN_SLOPE),
    )


class Homer(_OverABase):
    """HOMER: a tree of balanced clusters of labels, with a model at each node.

    A node is fitted to the patients who have one of its parent's labels. So a label's risk is the
    product of the risks along its path.

    Parameters
    ----------
    estimator : scikit-learn classifier, optional
        It answers each yes-or-no question. The default is logistic regression, with Firth's
        correction under separation. A question with fewer than 3 patients on either side is not
        fitted, and everyone is given its rate.
    clusters : int, default 3
        The most children that a node has.
    random_state : int, default 0
        The seed of the clustering.

    References
    ----------
    Tsoumakas G, Katakis I, Vlahavas I (2008). Effective and efficient multilabel classification in
    domains with large number of labels. ECML/PKDD Workshop on Mining Multidimensional Data.
    """

    def __init__(self, estimator: Any = None, clusters: int = 3, random_state: int = 0) -> None:
        self.estimator, self.clusters, self.random_state = estimator, clusters, random_state

    def _fit(self, x: Floats, table: Flags, groups: Integers) -> None:
        self.nodes_, waiting = [], [(np.arange(table.shape[1]), np.ones(len(x), dtype=bool))]
        patients = Patients(x, groups)
        while waiting:
            labels, rows = waiting.pop()
            for part in self._split(table[:, labels].T * 1.0):
                inside = np.asarray(table[:, labels[part]].any(axis=1))
                self.nodes_.append((labels[part], self._one(patients, inside, rows)))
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
        labels, members = zip(*self.nodes_, strict=True)
        return TreeOfLabels(_risks_of(members), labels)(x)
