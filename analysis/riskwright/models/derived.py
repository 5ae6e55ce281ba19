"""Models that are built on the fits of others: ensembles, and a model's top variables."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.optimize import minimize
from scipy.special import expit, logit

from riskwright.arrays import Floats
from riskwright.measures.base import Scale
from riskwright.models.base.stored_form import StoredForm
from riskwright.models.method import Method, method
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.stored.loading import StoredModel, loader
from riskwright.models.training import Fitted, Training
from riskwright.outcomes import Target, TimeToEvent
from riskwright.results.tables.model import Description
from riskwright.study.schema import CutRule, Names

Kind = Literal["vote", "mean", "super_learner"]


def _log_odds(risks: Floats) -> Floats:
    return logit(np.clip(risks, 1e-6, 1 - 1e-6))


@dataclass(frozen=True, eq=False)
class Combination:
    kind: Kind
    numbers: Floats  # by target: each member's threshold, or an intercept and their weights

    def __call__(self, members: Floats) -> Floats:
        """From predictions by row, target and member."""
        if self.kind == "vote":
            return np.where(np.isnan(members), np.nan, members >= self.numbers).mean(axis=-1)
        if self.kind == "mean":
            return members.mean(axis=-1)
        return expit(self.numbers[:, 0] + (_log_odds(members) * self.numbers[:, 1:]).sum(axis=-1))


@dataclass(frozen=True, eq=False, kw_only=True)
class FittedEnsemble(Fitted):
    members: dict[str, Fitted]
    combination: Combination

    def predict(self, frame: pd.DataFrame) -> Floats:
        values = self.combination(
            np.stack([m.predict(frame) for m in self.members.values()], axis=-1)
        )
        return values if self.combination.kind == "vote" else np.maximum.accumulate(values, axis=1)

    def unseen(self, frame: pd.DataFrame) -> dict[str, int]:
        return {
            name: n for member in self.members.values() for name, n in member.unseen(frame).items()
        }

    def member_models(self) -> Mapping[str, Fitted]:
        return self.members

    def libraries(self) -> set[str]:
        return {name for member in self.members.values() for name in member.libraries()}

    def stored_form(self, patients: pd.DataFrame) -> StoredForm:
        kind, numbers = self.combination.kind, self.combination.numbers.tolist()
        return StoredForm({"ensemble": kind, "members": list(self.members), "combination": numbers})


@loader("ensemble")
def _load(model: StoredModel) -> Fitted:
    assert model.file.ensemble
    combination = Combination(model.file.ensemble, np.array(model.file.combination))
    return FittedEnsemble(
        model.coding, combination, members=model.members(), combination=combination
    )


@method("vote", "mean", "super_learner")
@method("vote", "mean", "super_learner", outcome=TimeToEvent)
class EnsembleMethod(Method):
    """Whatever it learns of its members comes from their inner out-of-fold predictions."""

    costly = True
    method: Kind
    members: Names = Field(min_length=2)

    def member_names(self) -> list[str]:
        return self.members

    @property
    def weighs_members(self) -> bool:
        return self.method == "super_learner"

    def columns(self) -> list[str]:
        return []

    def output(self) -> Scale:
        return "score" if self.method == "vote" else "risk"

    def own_thresholds(self) -> list[float]:
        """A majority."""
        count = len(self.members)
        return [(count // 2 + 1) / count] if self.method == "vote" else []

    def describe(self) -> Description:
        return Description.of(self.method, members=len(self.members))

    def fit(self, training: Training) -> Fitted:
        members, targets = training.members, training.outcome.targets()
        held_out = np.stack([member.held_out for member in members], axis=-1)
        if self.method == "vote":
            numbers = np.hstack([member.cuts([CutRule(best="f1")]) for member in members])
        elif self.method == "super_learner":
            numbers = np.array(
                [_weights(target, held_out[:, i]) for i, target in enumerate(targets)]
            )
        else:
            numbers = np.zeros((len(targets), 0))
        combination = Combination(self.method, numbers)
        fill = {
            name: value
            for member in members
            for name, value in {
                **member.fitted.postprocessing.fill,
                **member.fitted.coding.fill,
            }.items()
        }
        return FittedEnsemble(
            Coding(list(training.variables), fill=fill),
            combination,
            held_out=combination(held_out),
            members={member.name: member.fitted for member in members},
            combination=combination,
        )


def _weights(target: Target, risks: Floats) -> Floats:
    """Maximum likelihood, with a faint ridge that splits twins' weight and keeps it finite."""
    weights = target.outcome.weigh(np.ones(len(risks)))
    rows = (weights > 0) & ~np.isnan(risks).any(axis=1)
    x, y, weights = _log_odds(risks[rows]), target.outcome.events[rows], weights[rows]
    centre, count = x.mean(axis=0), x.shape[1]
    z = np.column_stack([np.ones(len(x)), x - centre])

    def loss(beta: Floats) -> tuple[float, Floats]:
        linear, ridge = z @ beta, np.append(0, beta[1:]) * 0.01
        value = weights @ (np.logaddexp(0, linear) - y * linear) + ridge @ beta / 2
        return value, (weights * (expit(linear) - y)) @ z + ridge

    start = np.append(centre.mean(), np.full(count, 1 / count))
    bounds = [(None, None)] + [(0, None)] * count
    beta = minimize(
        loss,
        start,
        jac=True,
        method="L-BFGS-B",
        bounds=bounds,
        options={"ftol": 1e-14, "gtol": 1e-8},
    ).x
    return np.append(beta[0] - beta[1:] @ centre, beta[1:])


class TopVariables(Method):
    """Its one member again, as that was tuned, on the variables that it ranks highest."""

    costly = True
    size: int

    def describe(self) -> Description:
        return Description.of("top_variables", size=self.size)

    def fit(self, training: Training) -> Fitted:
        (whole,) = training.members
        kept = [*whole.ranking[: self.size], *whole.fitted.coding.strata.names]
        variables = {name: each for name, each in training.variables.items() if name in kept}
        fewer = replace(training, variables=variables, members=(), final=False)
        return whole.refit(fewer)
