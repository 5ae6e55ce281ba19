"""What the estimators have in common."""

from abc import abstractmethod
from typing import Any, Self, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from riskwright.arrays import Floats, Integers
from riskwright.errors import FitError
from riskwright.kernels.algebra import LeanMatrix, linear_predictor


class RiskEstimator(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A scikit-learn classifier of two classes, whose `decision_function` is the log odds."""

    def fit(self, X: ArrayLike | LeanMatrix, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Rows that share one of `groups` stay together in any inner split."""
        if isinstance(X, LeanMatrix):
            x, labels, self.n_features_in_ = cast(Any, X), np.asarray(y), X.shape[1]
        else:
            x, labels = validate_data(self, X, y, dtype=np.float64, ensure_min_features=0)
            check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) != 2:
            raise FitError(
                f"Only binary classification is supported: y has {len(self.classes_)} class(es)"
            )
        self._fit(x, codes.astype(float), None if groups is None else np.asarray(groups))
        return self

    @abstractmethod
    def _fit(self, x: Floats, y: Floats, groups: Integers | None) -> None: ...

    @abstractmethod
    def _log_odds(self, x: Floats) -> Floats: ...

    def decision_function(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return self._log_odds(
            validate_data(self, X, dtype=np.float64, reset=False, ensure_min_features=0)
        )

    def risks(self, x: Floats) -> Floats:
        return np.asarray(expit(self._log_odds(x)))

    def predict_proba(self, X: ArrayLike) -> Floats:
        log_odds = self.decision_function(X)
        return np.column_stack([expit(-log_odds), expit(log_odds)])

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        positive = self.decision_function(X) > 0
        return np.asarray(self.classes_[positive.astype(int)])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class LinearRisk(RiskEstimator):
    coefficients_: Floats  # the intercept first

    @property
    def intercept_(self) -> float:
        return float(self.coefficients_[0])

    @property
    def coef_(self) -> Floats:
        return self.coefficients_[1:]

    def _log_odds(self, x: Floats) -> Floats:
        return linear_predictor(self.coefficients_, x)


class Equation(LinearRisk):
    """Its coefficients are set, and not fitted."""

    def _fit(self, x: Floats, y: Floats, groups: Integers | None) -> None:
        raise FitError("this equation can't be refitted. Run its study again")
