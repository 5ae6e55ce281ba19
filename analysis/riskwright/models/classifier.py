"""Any scikit-learn classifier, from Python."""

from functools import partial
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import AfterValidator
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.pipeline import Pipeline

from riskwright.arrays import Floats
from riskwright.errors import FitError
from riskwright.measures.base import Scale
from riskwright.models.coding import Coding
from riskwright.models.estimator import RiskEstimator, inner_folds
from riskwright.models.procedure import Fitted, Learned, Training, method


def _is_classifier(estimator: Any) -> Any:
    if not isinstance(estimator, BaseEstimator) or not is_classifier(estimator):
        raise ValueError("this must be a scikit-learn classifier, passed from Python.")
    return estimator


def predict_classifier(estimator: Any, names: list[str], x: Floats) -> Floats:
    terms = pd.DataFrame(x, columns=names)
    if hasattr(estimator, "predict_proba"):
        return np.asarray(estimator.predict_proba(terms)[:, 1], dtype=float)
    return np.asarray(estimator.decision_function(terms), dtype=float)


@method("classifier")
class ClassifierMethod(Learned):
    """It gets the coded terms as a data frame. Without `predict_proba` its output is a score."""

    estimator: Annotated[Any, AfterValidator(_is_classifier)]

    def output(self) -> Scale:
        return "risk" if hasattr(self.estimator, "predict_proba") else "score"

    def describe(self) -> str:
        return f"the scikit-learn classifier {' '.join(repr(self.estimator).split())}"

    def learn(self, coding: Coding, x: Floats, training: Training) -> Fitted:
        model, y = clone(self.estimator), training.outcome.response()
        unseeded = [
            k for k, v in model.get_params().items() if k.endswith("random_state") and v is None
        ]
        model.set_params(**dict.fromkeys(unseeded, training.seed))
        last = model[-1] if isinstance(model, Pipeline) else model
        if training.groups is not None and "cv" in last.get_params(deep=False):
            # Its own folds would put one patient on both sides.
            count = last.cv if isinstance(last.cv, int) else getattr(last.cv, "n_splits", 5)
            folds = inner_folds(y, training.groups, count, training.seed)
            last.cv = [
                (np.flatnonzero(folds != k), np.flatnonzero(folds == k)) for k in np.unique(folds)
            ]
        grouped = {"groups": training.groups} if isinstance(model, RiskEstimator) else {}
        try:
            model.fit(pd.DataFrame(x, columns=coding.names), y.astype(int), **grouped)
        except ValueError as error:
            raise FitError(f"{type(model).__name__} refused the data: {error}") from error
        return Fitted(coding, partial(predict_classifier, model, coding.names), model)
