"""Lasso, ridge and elastic-net regression: logistic, and Cox's."""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, PositiveFloat, model_validator

from riskwright.arrays import Floats, Integers
from riskwright.kernels.algebra import LeanMatrix, Matrix
from riskwright.kernels.penalised.paths import LogisticPath
from riskwright.models.base.links import LOGIT, Link
from riskwright.models.base.outcomes import may_have_few_events
from riskwright.models.learned import Regression
from riskwright.models.method import Step, method
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.regression.linear import FittedLinear, LinearRisk
from riskwright.models.regression.penalty import Rule, at_penalty, tuned
from riskwright.models.splitting import FEW_EVENTS, repeated_inner_folds
from riskwright.models.training import Fitted, Training
from riskwright.outcomes.base import Outcome
from riskwright.results.tables.model import Description


class PenalisedLogistic(LinearRisk):
    """Logistic regression with a lasso, ridge or elastic-net penalty, as in R's glmnet.

    The penalty applies to standardised columns, and not to the intercept.

    Parameters
    ----------
    l1_ratio : float, default 1
        The lasso's share of the penalty (glmnet's alpha): 1 is the lasso, and 0 is ridge.
    penalty : float, optional
        The size of the penalty (glmnet's lambda). By default, cross-validation chooses it.
    rule : {"min", "1se"}, default "min"
        Whether to choose the best penalty, or the largest within one standard error of the best.
    folds : int, default 10
        The number of folds that choose the penalty.
    random_state : int, default 0
        The seed of the inner folds and of any other random draw.
    measure : {"deviance", "auc"}, default "deviance"
        What the cross-validation optimises.
    repeats : int, default 1
        How often that cross-validation is repeated, if there are fewer than 300 events.

    Attributes
    ----------
    coef_ : array of shape (columns,)
        The coefficients, in the columns' own units.
    penalty_ : float
        The penalty that was used.
    tuning_ : Tuning or None
        The penalties that were tried, with their cross-validated losses.

    References
    ----------
    Friedman J, Hastie T, Tibshirani R (2010). Regularization paths for generalized linear models
    via coordinate descent. Journal of Statistical Software 33(1).
    """

    def __init__(
        self,
        l1_ratio: float = 1.0,
        penalty: float | None = None,
        rule: Rule = "min",
        folds: int = 10,
        random_state: int = 0,
        measure: Literal["deviance", "auc"] = "deviance",
        repeats: int = 1,
    ) -> None:
        self.repeats = repeats
        self.measure = measure
        self.l1_ratio = l1_ratio
        self.penalty = penalty
        self.rule = rule
        self.folds = folds
        self.random_state = random_state

    def _fit(self, x: Matrix, y: Floats, groups: Integers | None) -> None:
        path_of = partial(LogisticPath, x, y, l1_ratio=self.l1_ratio)
        if self.penalty is None:
            folds = repeated_inner_folds(y, groups, self.folds, self.repeats, self.random_state)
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


class PenaltyOptions(Regression):
    family: ClassVar[str]
    penalty: PositiveFloat | None = None
    rule: Rule = "min"
    folds: int = Field(10, ge=3, le=50)
    repeats: int = Field(3, ge=1, le=20)
    l1_ratio: float = Field(0.5, ge=0, le=1)

    @model_validator(mode="after")
    def _options_apply(self) -> Self:
        if "l1_ratio" in self.model_fields_set and self.method != "elastic_net":
            raise ValueError("`l1_ratio` is for `method: elastic_net`. Change one of them.")
        if (
            self.penalty is not None
            and {"rule", "folds", "repeats", "measure"} & self.model_fields_set
        ):
            raise ValueError(
                "`rule`, `folds`, `repeats` and `measure` choose a penalty. Remove them, or "
                "`penalty`."
            )
        return self

    @property
    def mixing(self) -> float:
        """The lasso's share of the penalty."""
        return {"lasso": 1.0, "ridge": 0.0}.get(self.method, self.l1_ratio)

    @property
    def citation(self) -> str:
        return "friedman"

    @property
    def selects(self) -> bool:
        return super().selects or self.mixing > 0

    def with_tuning_fixed(self, fitted: Fitted) -> Self:
        return self.model_copy(update={"penalty": fitted.facts["penalty"]})

    def reported_steps(self, outcome: Outcome) -> list[Step]:
        repeated = self.penalty is None and self.repeats > 1 and may_have_few_events(outcome)
        own: list[Step] = [{"step": "repeat_tuning", "events": FEW_EVENTS, "repeats": self.repeats}]
        return [*(own if repeated else []), *super().reported_steps(outcome)]

    def criterion(self) -> str:
        return "deviance"

    def describe(self) -> Description:
        return Description.of(
            "penalised",
            family=self.family,
            method=self.method,
            l1_ratio=self.mixing,
            penalty=self.penalty,
            rule=self.rule,
            folds=self.folds,
            measure=self.criterion(),
        )


def penalty_facts(penalty: float, slopes: Floats) -> dict[str, float]:
    """What is reported of a penalised fit's tuning."""
    return {"penalty": penalty, "terms_kept": float(np.count_nonzero(slopes))}


@dataclass(frozen=True, eq=False, kw_only=True)
class FittedPenalised(FittedLinear):
    """A penalised logistic regression, with the penalty that it was fitted at."""

    l1_ratio: float
    penalty: float


@method("lasso", "ridge", "elastic_net")
class PenalisedMethod(PenaltyOptions):
    family, takes_lean_matrix = "logistic", True
    measure: Literal["deviance", "auc"] = "deviance"

    @property
    def link(self) -> Link:
        return LOGIT

    def criterion(self) -> str:
        return self.measure

    def learn(self, coding: Coding, x: Floats, training: Training) -> Fitted:
        model = PenalisedLogistic(
            self.mixing,
            self.penalty,
            self.rule,
            self.folds,
            training.seed,
            self.measure,
            self.repeats,
        )
        model.fit(x, training.outcome.response(), training.groups)
        return FittedPenalised.of(
            coding,
            model.coefficients_,
            estimator=model,
            facts=penalty_facts(model.penalty_, model.coef_),
            l1_ratio=self.mixing,
            penalty=model.penalty_,
        )
