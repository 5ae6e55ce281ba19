"""Lasso, ridge and elastic-net regression: logistic, and Cox's."""

from functools import partial
from typing import ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, PositiveFloat, model_validator

from riskwright.arrays import Floats, Integers
from riskwright.kernels.algebra import LeanMatrix, Matrix
from riskwright.kernels.penalised.paths import CoxPath, LogisticPath
from riskwright.kernels.risk_sets import Ties
from riskwright.models.estimator import LinearRisk
from riskwright.models.learned import Regression
from riskwright.models.method import method
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.regression.penalty import Rule, at_penalty, tuned
from riskwright.models.splitting import can_tune, inner_folds
from riskwright.models.survival.hazard_estimator import (
    Cause,
    HazardEstimator,
    HazardRegression,
    Linear,
)
from riskwright.models.training import Fitted, Training
from riskwright.outcomes import TimeToEvent


class PenalisedLogistic(LinearRisk):
    """`l1_ratio` is glmnet's alpha, and `penalty` its lambda.

    With no `penalty`, inner cross-validation of the `measure` chooses one: the best ("min"), or
    the largest within a standard error of the best ("1se").
    """

    def __init__(
        self,
        l1_ratio: float = 1.0,
        penalty: float | None = None,
        rule: Rule = "min",
        folds: int = 10,
        random_state: int = 0,
        measure: Literal["deviance", "auc"] = "deviance",
    ) -> None:
        self.measure = measure
        self.l1_ratio = l1_ratio
        self.penalty = penalty
        self.rule = rule
        self.folds = folds
        self.random_state = random_state

    def _fit(self, x: Matrix, y: Floats, groups: Integers | None) -> None:
        path_of = partial(LogisticPath, x, y, l1_ratio=self.l1_ratio)
        if self.penalty is None:
            folds = inner_folds(y, groups, self.folds, self.random_state)
            found = tuned(path_of, folds, self.rule, y == 1 if self.measure == "auc" else None)
        else:
            found = at_penalty(path_of, len(y), self.penalty)
        self.penalty_, self.tuning_ = found.penalty, found.tuning
        self.coefficients_ = found.coefficients


class L1Logistic(LinearRisk):
    """Minimises `C` times the summed log loss, plus the sum of the slopes' sizes.

    This is the lasso as scikit-learn scales it: the terms are not standardised.
    """

    def __init__(self, C: float = 1.0) -> None:
        self.C = C

    def fit(
        self,
        X: ArrayLike | LeanMatrix,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        sample_weight: Floats | None = None,
    ) -> Self:
        self._weights = sample_weight
        super().fit(X, y, groups)
        del self._weights
        return self

    def _fit(self, x: Floats, y: Floats, groups: Integers | None) -> None:
        weights = np.ones(len(y)) if self._weights is None else self._weights
        path = LogisticPath(x, y, weights[None], l1_ratio=1.0)
        path.penalise_as_given()
        found = at_penalty(lambda _: path, len(y), 1 / float(self.C * weights.sum()))
        self.coefficients_ = found.coefficients


class PenalisedCox(HazardEstimator):
    """As `PenalisedLogistic`. With competing events, each cause has a penalty of its own."""

    def __init__(
        self,
        l1_ratio: float = 1.0,
        penalty: float | None = None,
        rule: Rule = "min",
        folds: int = 10,
        ties: Ties = "efron",
        random_state: int = 0,
    ) -> None:
        self.l1_ratio = l1_ratio
        self.penalty = penalty
        self.rule = rule
        self.folds = folds
        self.ties = ties
        self.random_state = random_state

    def _fit(self, x: Floats, cause: Cause) -> Linear:
        path_of = partial(CoxPath, x, cause.sets_among, l1_ratio=self.l1_ratio)
        if self.penalty is not None:
            found = at_penalty(path_of, len(x), self.penalty)
        elif cause.competing and not can_tune(cause.strata_for_folds, cause.groups):
            return Linear.of(x, np.zeros(x.shape[1]))
        else:
            folds = inner_folds(cause.strata_for_folds, cause.groups, self.folds, self.random_state)
            found = tuned(path_of, folds, self.rule)
        if not cause.competing:
            self.penalty_, self.tuning_ = found.penalty, found.tuning
        return Linear.of(x, found.coefficients[1:], penalty=found.penalty)


class _Penalised(Regression):
    kind: ClassVar[str]
    penalty: PositiveFloat | None = None
    rule: Rule = "min"
    folds: int = Field(10, ge=3, le=50)
    l1_ratio: float = Field(0.5, ge=0, le=1)

    @model_validator(mode="after")
    def _options_apply(self) -> Self:
        if "l1_ratio" in self.model_fields_set and self.method != "elastic_net":
            raise ValueError("`l1_ratio` is for `method: elastic_net`. Change one of them.")
        if self.penalty is not None and {"rule", "folds", "measure"} & self.model_fields_set:
            raise ValueError(
                "`rule`, `folds` and `measure` choose a penalty. Remove them, or `penalty`."
            )
        return self

    @property
    def mixing(self) -> float:
        return {"lasso": 1.0, "ridge": 0.0}.get(self.method, self.l1_ratio)

    def settled(self, fitted: Fitted) -> Self:
        return self.model_copy(update={"penalty": fitted.facts["penalty"]})

    def criterion(self) -> str:
        return "deviance"

    def describe(self) -> str:
        kind = {"lasso": "a lasso", "ridge": "a ridge"}.get(self.method, "an elastic-net")
        share = f" (lasso share {self.mixing:g})" if self.method == "elastic_net" else ""
        opening = f"{self.kind} with {kind} penalty{share} on standardised terms"
        if self.penalty is not None:
            return f"{opening}, fixed at {self.penalty:g} on glmnet’s scale"
        rule = "minimum" if self.rule == "min" else "one-standard-error"
        return (
            f"{opening}, chosen by {self.folds}-fold cross-validation of the {self.criterion()} "
            f"within the training rows (the {rule} rule)"
        )


@method("lasso", "ridge", "elastic_net")
class PenalisedMethod(_Penalised):
    kind, piecemeal = "a logistic regression", True
    measure: Literal["deviance", "auc"] = "deviance"

    def criterion(self) -> str:
        return "AUC" if self.measure == "auc" else "deviance"

    def learn(self, coding: Coding, x: Floats, training: Training) -> Fitted:
        model = PenalisedLogistic(
            self.mixing, self.penalty, self.rule, self.folds, training.seed, self.measure
        )
        model.fit(x, training.outcome.response(), training.groups)
        return Fitted(coding, model.risks, model, _facts(model))


@method("lasso", "ridge", "elastic_net", outcome=TimeToEvent)
class PenalisedCoxMethod(_Penalised, HazardRegression):
    kind = "a Cox regression"

    def describe(self) -> str:
        return super().describe() + self.details()

    def estimator(self, seed: int) -> PenalisedCox:
        return PenalisedCox(self.mixing, self.penalty, self.rule, self.folds, self.ties, seed)

    def facts(self, model: PenalisedCox) -> dict[str, float]:
        return _facts(model)


def _facts(model: PenalisedLogistic | PenalisedCox) -> dict[str, float]:
    return {"penalty": model.penalty_, "terms_kept": float(np.count_nonzero(model.coef_))}
