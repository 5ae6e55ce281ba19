"""Cox regression with a lasso, ridge or elastic-net penalty."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from riskwright.arrays import Floats
from riskwright.kernels.penalised.paths import CoxPath
from riskwright.kernels.survival.risk_sets import Ties
from riskwright.models.method import method
from riskwright.models.regression.penalised import PenaltyOptions, penalty_facts
from riskwright.models.regression.penalty import Rule, at_penalty, tuned
from riskwright.models.splitting import can_tune, repeated_inner_folds
from riskwright.models.survival.hazard_estimator import (
    Cause,
    FittedLinearHazards,
    HazardEstimator,
    HazardRegression,
    Linear,
)
from riskwright.outcomes import TimeToEvent
from riskwright.results.tables.model import Description


class PenalisedCox(HazardEstimator):
    """Cox regression with a lasso, ridge or elastic-net penalty, as in R's glmnet.

    The penalty applies to standardised columns. With competing events, each cause has a model and
    a penalty of its own, and the attributes are those of the event of interest.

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
    ties : {"efron", "breslow"}, default "efron"
        How the partial likelihood treats events at the same time.
    random_state : int, default 0
        The seed of the inner folds and of any other random draw.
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
    Simon N, Friedman J, Hastie T, Tibshirani R (2011). Regularization paths for Cox's proportional
    hazards model via coordinate descent. Journal of Statistical Software 39(5).
    """

    def __init__(
        self,
        l1_ratio: float = 1.0,
        penalty: float | None = None,
        rule: Rule = "min",
        folds: int = 10,
        ties: Ties = "efron",
        random_state: int = 0,
        repeats: int = 1,
    ) -> None:
        self.repeats = repeats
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
            folds = repeated_inner_folds(
                cause.strata_for_folds, cause.groups, self.folds, self.repeats, self.random_state
            )
            found = tuned(path_of, folds, self.rule)
        if not cause.competing:
            self.penalty_, self.tuning_ = found.penalty, found.tuning
        return Linear.of(x, found.coefficients[1:], penalty=found.penalty)


@dataclass(frozen=True, eq=False)
class FittedPenalisedCox(FittedLinearHazards):
    estimator: PenalisedCox


@method("lasso", "ridge", "elastic_net", outcome=TimeToEvent)
class PenalisedCoxMethod(PenaltyOptions, HazardRegression):
    family = "cox"
    fitted_class = FittedPenalisedCox

    def describe(self) -> Description:
        return Description.of("with_ties", super().describe(), ties=self.ties)

    def estimator(self, seed: int) -> PenalisedCox:
        return PenalisedCox(
            self.mixing, self.penalty, self.rule, self.folds, self.ties, seed, self.repeats
        )

    def facts(self, model: PenalisedCox) -> dict[str, float]:
        return penalty_facts(model.penalty_, model.coef_)
