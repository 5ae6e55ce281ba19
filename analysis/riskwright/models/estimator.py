"""What the estimators have in common."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, Self, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from riskwright.arrays import Floats, Integers
from riskwright.errors import FitError
from riskwright.kernels.algebra import LeanMatrix
from riskwright.models.base.stored_form import StoredForm, require_agreement
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.stored.conversion import plain_scorer
from riskwright.models.training import Fitted


class RiskEstimator(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A scikit-learn classifier of two classes, whose `decision_function` is the log odds."""

    def fit(self, X: ArrayLike | LeanMatrix, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit the model.

        Parameters
        ----------
        X : array-like of shape (rows, columns)
            Numbers, with no missing value.
        y : array-like of shape (rows,)
            Two classes. The later in sorted order, such as 1 or True, is the event.
        groups : array-like of shape (rows,), optional
            Rows with the same value, such as one patient's, stay together in any inner split.

        Returns
        -------
        self

        Raises
        ------
        FitError
            If `y` does not have exactly two classes, or the fit has no finite solution.
        """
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
        """The log odds of the event.

        Parameters
        ----------
        X : array-like of shape (rows, columns)
            The same columns as in `fit`.

        Returns
        -------
        array of shape (rows,)
        """
        check_is_fitted(self)
        return self._log_odds(
            validate_data(self, X, dtype=np.float64, reset=False, ensure_min_features=0)
        )

    def risks(self, x: Floats) -> Floats:
        """The risk of the event for each row of the float array `x`, which is not checked."""
        return np.asarray(expit(self._log_odds(x)))

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The probability of each class.

        Parameters
        ----------
        X : array-like of shape (rows, columns)
            The same columns as in `fit`.

        Returns
        -------
        array of shape (rows, 2)
            In the order of `classes_`, so the second column is the risk of the event.
        """
        log_odds = self.decision_function(X)
        return np.column_stack([expit(-log_odds), expit(log_odds)])

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The more probable class. A clinical threshold is seldom 0.5: prefer `predict_proba`.

        Parameters
        ----------
        X : array-like of shape (rows, columns)
            The same columns as in `fit`.

        Returns
        -------
        array of shape (rows,)
            Values from `classes_`.
        """
        positive = self.decision_function(X) > 0
        return np.asarray(self.classes_[positive.astype(int)])

    def as_fitted(self, coding: Coding) -> Fitted:
        """This estimator as a study's model, given the coding that made its columns."""
        return FittedEstimator(coding, self.risks, self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


@dataclass(frozen=True, eq=False)
class FittedEstimator(Fitted):
    """One of riskwright's own learners, which is stored as plain arrays."""

    estimator: RiskEstimator

    def stored_form(self, patients: pd.DataFrame) -> StoredForm:
        scorer, x = plain_scorer(self.estimator), self.coding.matrix(patients)
        require_agreement(scorer(x), self.predict_terms(x))
        return StoredForm(learners=[scorer])
