"""Any scikit-learn classifier, from Python."""

from typing import Annotated, Any

import pandas as pd
from pydantic import AfterValidator
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from riskwright.arrays import Floats
from riskwright.errors import FitError
from riskwright.measures.base import Scale
from riskwright.models.base.stored_form import StoredForm
from riskwright.models.estimator import RiskEstimator
from riskwright.models.learned import Learned
from riskwright.models.method import method
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.scorers import base as scorers
from riskwright.models.scorers.own_classifier import OwnClassifier
from riskwright.models.splitting import fold_splits, in_proportion, inner_folds
from riskwright.models.training import Fitted, Training
from riskwright.results.tables.model import Description


def is_a_classifier(estimator: Any) -> Any:
    if not isinstance(estimator, BaseEstimator) or not is_classifier(estimator):
        raise ValueError("this must be a scikit-learn classifier, passed from Python.")
    return estimator


def described(estimator: Any) -> Description:
    return Description.of("classifier", call=" ".join(repr(estimator).split()))


def seeded(estimator: Any, seed: int) -> Any:
    """A copy, with every random state that was left open set."""
    unset = [
        k for k, v in estimator.get_params().items() if k.endswith("random_state") and v is None
    ]
    return clone(estimator).set_params(**dict.fromkeys(unset, seed))


class FittedClassifier(Fitted):
    """A user's classifier, which is stored whole."""

    def stored_form(self, patients: pd.DataFrame) -> StoredForm:
        return StoredForm(learners=[scorers.Pipeline([self.predict_terms])])


@method("classifier")
class ClassifierMethod(Learned):
    """It gets the coded terms as a data frame. Without `predict_proba` its output is a score."""

    takes_weights = True
    estimator: Annotated[Any, AfterValidator(is_a_classifier)]

    @property
    def own_classifier(self) -> bool:
        return True

    def own_scale(self) -> Scale:
        return "risk" if hasattr(self.estimator, "predict_proba") else "score"

    def describe(self) -> Description:
        return described(self.estimator)

    def learn(self, coding: Coding, x: Floats, training: Training) -> Fitted:
        model = seeded(self.estimator, training.seed)
        y, groups = training.outcome.response(), training.groups
        named: dict[str, Any] = {}
        if training.weights is not None:
            tunes_itself = "cv" in model.get_params(deep=False)
            if has_fit_parameter(model, "sample_weight") and not tunes_itself:
                named["sample_weight"] = training.weights
            else:
                rows = in_proportion(training.weights, training.seed)
                x, y, groups = x[rows], y[rows], rows if groups is None else groups[rows]
        last = model[-1] if isinstance(model, Pipeline) else model
        if groups is not None and "cv" in last.get_params(deep=False):
            # Its own folds would put one patient on both sides.
            count = last.cv if isinstance(last.cv, int) else getattr(last.cv, "n_splits", 5)
            last.cv = fold_splits(inner_folds(y, groups, count, training.seed))
        if ours := isinstance(model, RiskEstimator):
            named["groups"] = groups
        try:
            model.fit(pd.DataFrame(x, columns=coding.names), y.astype(int), **named)
        except ValueError as error:
            raise FitError(f"{type(model).__name__} refused the data: {error}") from error
        if ours:
            return model.as_fitted(coding)
        return FittedClassifier(coding, OwnClassifier(model, coding.names), model)
