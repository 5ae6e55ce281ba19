"""A whole kind of outcome in one file, outside the package. Importing it registers it."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from riskwright.cohort.endpoints.readers import OutcomeReader
from riskwright.errors import InputError
from riskwright.measures.base import Statistic, mean_of, measure
from riskwright.models.learned import Regression
from riskwright.models.method import method
from riskwright.models.training import Fitted
from riskwright.outcomes import Observations, Outcome, Target
from riskwright.render.kinds.base import OutcomeReport
from riskwright.study.kind import OutcomeKind, outcome_kind


@dataclass(frozen=True, eq=False)
class Continuous(Outcome, Observations):
    name: str
    values: np.ndarray

    def __len__(self):
        return len(self.values)

    def take(self, rows):
        return replace(self, values=self.values[rows])

    def targets(self):
        return [Target(self.name, self)]

    def response(self):
        return self.values

    def strata(self):
        return np.searchsorted(np.quantile(self.values, [0.25, 0.5, 0.75]), self.values)

    def file_columns(self, rows):
        return {"observed": self.values[rows]}


class ContinuousReader(OutcomeReader):
    def read(self, rows):
        column = self.sheet.column(self.spec.name, self.where)
        if self.sheet.variables[self.spec.name].type != "continuous":
            raise InputError(f"{self.where}: {self.spec.name!r} must hold numbers.")
        return Continuous(self.study.name, column.to_numpy(float)[rows])


@outcome_kind
class ContinuousKind(OutcomeKind):
    kind = "continuous"
    outcome_type, reader = Continuous, ContinuousReader
    lead_measure, compared = "r2", ("r2", "rmse")
    analyses = (
        "cohort.description",
        "model.final_models",  # with a `GeneralisedLinear`, add "model.regression" for coefficients
        "performance.measures",
        "performance.folds",
        "performance.sites",
        "performance.fairness",
        "cohort.case_mix",
        "findings",
        "anonymity",
    )

    type: Literal["continuous"]
    column: str

    @property
    def name(self):
        return self.column

    @property
    def columns(self):
        return [self.column]


def squared_error(outcome, predicted):
    return mean_of(np.square(outcome.values - predicted), outcome)


@measure("RMSE", outcome=Continuous, scale="value", direction=-1, bounds=(0, np.inf), pooled="log")
def rmse(scored):
    error = squared_error(scored.outcome, scored.values)
    root = error.value**0.5
    return Statistic(root, lambda: error.influence() / (2 * root))


@measure("R²", outcome=Continuous, scale="value", bounds=(-np.inf, 1))
def r2(scored):
    outcome = scored.outcome
    left = squared_error(outcome, scored.values) / squared_error(outcome, outcome.values.mean())
    return Statistic(1 - left.value, lambda: -left.influence())


@method("least_squares", outcome=Continuous)
class LeastSquares(Regression):
    def describe(self):
        return "a linear regression"

    def own_scale(self):
        return "value"

    def learn(self, coding, x, training):
        design = np.column_stack([np.ones(len(x)), x])
        beta = np.linalg.lstsq(design, training.outcome.response())[0]
        return Fitted(coding, lambda terms: beta[0] + terms @ beta[1:])


class ContinuousReport(OutcomeReport, kind="continuous"):
    def main_measures(self, view):
        return {"R²": "r2", "RMSE": "rmse"}
