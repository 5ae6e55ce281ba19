"""Lasso, ridge and elastic-net logistic regression, with glmnet's conventions."""

from collections.abc import Mapping
from typing import Literal, Self

import numpy as np
from pydantic import Field, PositiveFloat, model_validator
from scipy.special import xlogy

from riskwright.arrays import Floats, Integers
from riskwright.errors import FitError
from riskwright.kernels.logistic import NoMaximum
from riskwright.models.coding import Coding
from riskwright.models.estimator import LinearRisk, inner_folds
from riskwright.models.procedure import Fitted, Learned, Regression, Training, method
from riskwright.study import Variable

Rule = Literal["min", "1se"]


class PenalisedLogistic(LinearRisk):
    """`l1_ratio` is glmnet's alpha, and `penalty` its lambda.

    With no `penalty`, inner cross-validation of the deviance chooses one: the best ("min"), or
    the largest within a standard error of the best ("1se").
    """

    def __init__(
        self,
        l1_ratio: float = 1.0,
        penalty: float | None = None,
        rule: Rule = "min",
        folds: int = 10,
        random_state: int = 0,
    ) -> None:
        self.l1_ratio = l1_ratio
        self.penalty = penalty
        self.rule = rule
        self.folds = folds
        self.random_state = random_state

    def _fit(self, x: Floats, y: Floats, groups: Integers | None) -> None:
        try:
            if self.penalty is None:
                self._tune(x, y, inner_folds(y, groups, self.folds, self.random_state))
            else:
                self._fix(x, y, self.penalty)
        except NoMaximum:
            raise FitError("the penalised fit did not converge. Give a larger `penalty`") from None

    def _fix(self, x: Floats, y: Floats, penalty: float) -> None:
        from riskwright.kernels.elastic_net import Path, penalty_grid  # numba is slow to import

        grid = penalty_grid(x, y, self.l1_ratio, 300)[::5]
        path = Path(x, y, np.ones((1, len(y))), self.l1_ratio)
        for _ in path.follow(grid[grid > penalty], tolerance=1e-4):
            pass
        self.penalty_, self.coefficients_ = penalty, path.finish(path.beta[0], penalty)

    def _tune(self, x: Floats, y: Floats, folds: Integers) -> None:
        from riskwright.kernels.elastic_net import Path, penalty_grid

        grid, sizes = penalty_grid(x, y, self.l1_ratio, 200), np.bincount(folds)
        subsets = (folds != np.arange(-1, len(sizes))[:, None]).astype(float)
        path = Path(x, y, subsets, self.l1_ratio)
        null = -2 * float(xlogy([y.sum(), (1 - y).sum()], [y.mean(), 1 - y.mean()]).sum())
        starts, explained, means, errors = [], [], [], []
        for _ in path.follow(grid):
            seen, unseen = path.deviances()
            starts.append(path.beta[0].copy())
            explained.append(1 - seen[0] / null)
            means.append(unseen.sum() / len(y))
            spread = np.average((unseen[1:] / sizes - means[-1]) ** 2, weights=sizes)
            errors.append(np.sqrt(spread / (len(sizes) - 1)))
            if _far_enough(explained, means, errors):
                break
        chosen = best = int(np.argmin(means))
        if self.rule == "1se":
            chosen = int(np.argmax(np.array(means) <= means[best] + errors[best]))
        self.folds_, self.penalties_ = folds, grid[: len(means)]
        self.deviances_, self.deviance_errors_ = np.array(means), np.array(errors)
        self.penalty_ = float(grid[chosen])
        self.coefficients_ = path.finish(starts[chosen], self.penalty_)


def _far_enough(explained: list[float], means: list[float], errors: list[float]) -> bool:
    """Stop once the fit no longer changes, or the best penalty is clearly behind.

    Unlike glmnet, go past the 100th penalty while it is still the best: on large cohorts its
    smallest ridge penalty is too strong.
    """
    best, last = int(np.argmin(means)), len(means) - 1
    if last < 5:
        return False
    settled = explained[-1] - explained[-2] < min(1e-5, 1e-3 * explained[-1])
    passed = last - best >= 10 and means[-1] > means[best] + 2 * errors[best]
    return explained[-1] > 0.999 or settled or passed or (last >= 99 and best < last)


@method("lasso", "ridge", "elastic_net")
class PenalisedMethod(Regression):
    penalty: PositiveFloat | None = None
    rule: Rule = "min"
    folds: int = Field(10, ge=3, le=50)
    l1_ratio: float = Field(0.5, ge=0, le=1)

    @model_validator(mode="after")
    def _options_apply(self) -> Self:
        if "l1_ratio" in self.model_fields_set and self.method != "elastic_net":
            raise ValueError("`l1_ratio` is for `method: elastic_net`. Change one of them.")
        if self.penalty is not None and {"rule", "folds"} & self.model_fields_set:
            raise ValueError("`rule` and `folds` choose a penalty. Remove them, or `penalty`.")
        return self

    @property
    def mixing(self) -> float:
        return {"lasso": 1.0, "ridge": 0.0}.get(self.method, self.l1_ratio)

    def problem(self, variables: Mapping[str, Variable]) -> tuple[str, str] | None:
        return Learned.problem(self, variables) or super().problem(variables)

    def describe(self) -> str:
        kind = {"lasso": "a lasso", "ridge": "a ridge"}.get(self.method, "an elastic-net")
        share = f" (lasso share {self.mixing:g})" if self.method == "elastic_net" else ""
        opening = f"a logistic regression with {kind} penalty{share} on standardised terms"
        if self.penalty is not None:
            return f"{opening}, fixed at {self.penalty:g} on glmnet’s scale"
        rule = "minimum" if self.rule == "min" else "one-standard-error"
        return (
            f"{opening}, chosen by {self.folds}-fold cross-validation of the deviance within the "
            f"training rows (the {rule} rule)"
        )

    def learn(self, coding: Coding, x: Floats, training: Training) -> Fitted:
        model = PenalisedLogistic(self.mixing, self.penalty, self.rule, self.folds, training.seed)
        model.fit(x, training.outcome.response(), training.groups)
        facts = {"penalty": model.penalty_, "terms_kept": float(np.count_nonzero(model.coef_))}
        return Fitted(coding, model.risks, model, facts)
