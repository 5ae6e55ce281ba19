"""An elastic net for wide tables: tuned over a grid by repeated cross-validation, and averaged."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self, cast

import numpy as np
from pydantic import AfterValidator, Field, PositiveFloat, model_validator
from scipy.stats import rankdata

from riskwright.arrays import Flags, Floats, Integers
from riskwright.errors import FitError
from riskwright.kernels.algebra import NoMaximum
from riskwright.kernels.penalised.paths import GaussianPath, LogisticPath
from riskwright.measures.base import Output
from riskwright.models.base.links import IDENTITY, LOGIT, Link
from riskwright.models.learned import Regression
from riskwright.models.method import Step, method
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.regression.linear import FittedLinear
from riskwright.models.regression.penalised import penalty_facts
from riskwright.models.splitting import inner_folds, seed_for
from riskwright.models.training import Fitted, Training
from riskwright.outcomes import Outcome
from riskwright.outcomes.base import EventOutcome
from riskwright.results.tables.model import Description
from riskwright.study.document import OneOrMore

Falling = AfterValidator(lambda values: sorted(set(values), reverse=True))


@dataclass(frozen=True, eq=False)
class OneFit:
    rows: Integers
    columns: Integers
    coefficients: Floats  # by mixing share and penalty; the intercept, and then those columns'


@dataclass(frozen=True, eq=False, kw_only=True)
class FittedGridNet(FittedLinear):
    """An elastic net at the best point of its grid."""

    l1_ratio: float
    penalty: float
    grid_scores: Floats  # by mixing share and penalty; higher is better
    example: OneFit  # one inner fit at the chosen settings, for R to repeat


@method("grid_net")
class GridNetMethod(Regression):
    costly = True
    screens_itself = True
    family: Literal["logistic", "linear"] = "logistic"
    penalty: Annotated[OneOrMore[PositiveFloat], Falling] = Field(
        [3, 1, 0.3, 0.1, 0.03, 0.01], min_length=1, max_length=30
    )
    l1_ratio: Annotated[OneOrMore[Annotated[float, Field(ge=0, le=1)]], Falling] = Field(
        [0.5, 0.1, 0.01], min_length=1, max_length=12
    )
    folds: int = Field(5, ge=2, le=20)
    repeats: int = Field(10, ge=1, le=1000)
    measure: Literal["auc", "deviance"] = "deviance"
    average: bool = True

    @model_validator(mode="before")
    @classmethod
    def _a_score_is_tuned_to_rank(cls, given: Any) -> Any:
        return {"measure": "auc"} | given if given.get("family") == "linear" else given

    @property
    def can_overfit(self) -> bool:
        return True

    @property
    def link(self) -> Link:
        return IDENTITY if self.family == "linear" else LOGIT

    @property
    def selects(self) -> bool:
        return super().selects or max(self.l1_ratio) > 0

    def own_scale(self) -> Output:
        return self.link.scale

    def with_tuning_fixed(self, fitted: Fitted) -> Self:
        chosen = {name: [fitted.facts[name]] for name in ("penalty", "l1_ratio")}
        return self.model_copy(update=chosen)

    def describe(self) -> Description:
        return Description.of("grid_net", family=self.family)

    def reported_steps(self, outcome: Outcome) -> list[Step]:
        grid = self.model_dump(include={"measure", "folds", "repeats"})
        steps = [{"step": "penalty_grid", "pairs": len(self.penalty) * len(self.l1_ratio), **grid}]
        if self.average:
            steps.append({"step": "average", "fits": self.folds * self.repeats})
        return [*steps, *super().reported_steps(outcome)]

    def learn(self, coding: Coding, x: Floats, training: Training) -> Fitted:
        x, events, clear = (
            np.ascontiguousarray(x),
            cast(EventOutcome, training.outcome).events,
            self.screening_rows(training),
        )
        shape = (len(self.l1_ratio), len(self.penalty))
        sums, unseen = np.zeros((*shape, x.shape[1] + 1)), np.zeros((*shape, len(x)))
        scores, first = [], None
        for train in self._training_sets(training):
            one = self._fit(x, events, train, clear)
            linear = (
                one.coefficients[..., :1] + one.coefficients[..., 1:] @ x[~train][:, one.columns].T
            )
            sums[..., np.append(0, one.columns + 1)] += one.coefficients
            unseen[..., ~train] += linear / self.repeats
            scores.append(self._score(linear, events[~train]))
            first = first or one
        if np.isnan(mean := np.mean(scores, axis=0)).all():
            raise FitError(
                "the fit did not converge at any of the penalties. Give larger values of `penalty`"
            )
        # Of equals, the strongest penalty.
        best = np.unravel_index(np.nanargmax(mean.T), shape[::-1])[::-1]
        l1_ratio, penalty = self.l1_ratio[best[0]], self.penalty[best[1]]
        coefficients = sums[best] / len(scores)
        if not self.average or first is None:
            first = self._fit(x, events, np.ones(len(x), dtype=bool), clear)
            coefficients = np.zeros(x.shape[1] + 1)
            coefficients[np.append(0, first.columns + 1)] = first.coefficients[best]
        facts = {"penalty": penalty, "l1_ratio": l1_ratio}
        return FittedGridNet.of(
            coding,
            coefficients,
            self.link,
            facts=facts | penalty_facts(penalty, coefficients[1:]),
            held_out=self.link.inverse(unseen[best])[:, None],
            l1_ratio=l1_ratio,
            penalty=penalty,
            grid_scores=mean,
            example=OneFit(first.rows, first.columns, first.coefficients[best]),
        )

    def _training_sets(self, training: Training) -> Iterator[Flags]:
        for repeat in range(self.repeats):
            seed = seed_for(training.split_seed, "grid", str(repeat))
            folds = inner_folds(training.outcome.strata(), training.groups, self.folds, seed)
            yield from (folds != fold for fold in range(folds.max() + 1))

    def _fit(self, x: Floats, events: Flags, rows: Flags, clear: Flags) -> OneFit:
        """A fit that does not converge is NaN, and so are those at weaker penalties."""
        columns = (
            self.screen.strongest(x, events, rows & clear) if self.screen else np.arange(x.shape[1])
        )
        own, y = x.take(columns, axis=1)[rows] if self.screen else x[rows], events[rows] * 1.0
        path = (GaussianPath if self.family == "linear" else LogisticPath)(
            own, y, np.ones((1, len(y))), 1
        )
        found = np.full((len(self.l1_ratio), len(self.penalty), len(columns) + 1), np.nan)
        start = path.beta
        for i, share in enumerate(self.l1_ratio):
            path.restart(share, start)
            try:
                for j, penalty in enumerate(self.penalty):
                    path.solve(penalty, 1e-7)
                    found[i, j] = path.coefficients()
            except NoMaximum:
                continue
        return OneFit(np.flatnonzero(rows), columns, found)

    def _score(self, linear: Floats, events: Flags) -> Floats:
        """The AUC, or minus the deviance, at every point of the grid. Higher is better."""
        if self.measure == "auc" and 0 < (count := events.sum()) < len(events):
            ranks = rankdata(linear, axis=-1)[..., events].sum(axis=-1)
            return np.asarray((ranks - count * (count + 1) / 2) / (count * (len(events) - count)))
        if self.measure == "auc":
            return np.where(np.isnan(linear[..., 0]), np.nan, 0.5)
        if self.family == "linear":
            return -np.square(linear - events).mean(axis=-1)
        return -2 * np.logaddexp(0, np.where(events, -linear, linear)).mean(axis=-1)
