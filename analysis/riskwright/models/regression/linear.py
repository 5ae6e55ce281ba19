"""A regression with an intercept, slopes and a link: its equation, and how that is stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd

from riskwright.arrays import Floats
from riskwright.kernels.algebra import linear_predictor
from riskwright.models.base.equations import (
    BareEquations,
    Equation,
    FittedRows,
    resting_on_one_cluster,
)
from riskwright.models.base.inference import Inference
from riskwright.models.base.links import IDENTITY, LINKS, LOGIT, Link
from riskwright.models.base.outcomes import events_of
from riskwright.models.base.stored_form import StoredForm
from riskwright.models.estimator import RiskEstimator
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.scorers.base import Pipeline, Scorer
from riskwright.models.stored.loading import StoredModel, loader
from riskwright.models.training import Fitted


def _predictor(coefficients: Floats, link: Link) -> Scorer:
    return Pipeline([partial(linear_predictor, coefficients), link.inverse])


@dataclass(frozen=True, eq=False, kw_only=True)
class FittedLinear(Fitted):
    """A fitted regression: prediction = inverse link (intercept + slopes times terms).

    Make one with `of`. It is reported with its coefficients and any ratios, and is stored as a
    readable YAML equation.

    Attributes
    ----------
    coefficients : array of shape (terms + 1,)
        The intercept, and then a slope for each term.
    link : Link
        One that has been registered with `riskwright.models.base.links.register_link`.
    covariance : array of shape (terms + 1, terms + 1), optional
        Of the coefficients. With it, they are given Wald intervals and tests.
    likelihood_ratio : float, optional
        The χ² against the model with only an intercept. Heuristic shrinkage needs it.
    influence : array of shape (rows, terms + 1), optional
        Each training row's score times the inverse of the information. A final model that has a
        `covariance` needs this too, for cluster-robust intervals.
    """

    coefficients: Floats
    link: Link
    covariance: Floats | None = None
    likelihood_ratio: float | None = None
    influence: Floats | None = None

    @classmethod
    def of(cls, coding: Coding, coefficients: Floats, link: Link = LOGIT, **fields: Any) -> Self:
        """The model with these coefficients. `fields` are any of its other attributes."""
        predict = _predictor(coefficients, link)
        return cls(coding, predict, coefficients=coefficients, link=link, **fields)

    def with_coefficients(self, coefficients: Floats) -> Self:
        """The model after pooling or shrinkage, without what described only the original fit."""
        return replace(
            self,
            predict_terms=_predictor(coefficients, self.link),
            coefficients=coefficients,
            estimator=None,
            covariance=None,
            likelihood_ratio=None,
            influence=None,
        )

    def inference(self, rows: FittedRows) -> Inference | None:
        """What its intervals and tests are computed from, or None if it has none."""
        if self.covariance is None:
            return None
        if not rows.clusterings:
            return Inference(self.coefficients, self.covariance, self.likelihood_ratio)
        if self.influence is None:
            raise TypeError("With clustered rows, a `covariance` needs an `influence` beside it.")
        plain = Inference(self.coefficients, self.covariance)
        return plain.clustered(self.influence, rows.clusterings)

    def equations(self, rows: FittedRows) -> list[Equation]:
        events = events_of(rows.outcome)
        count = None if events is None else int(events.sum())
        equation = Equation(self.coding, self.coefficients, count, len(rows.frame), self.link.ratio)
        if not rows.with_inference or (inference := self.inference(rows)) is None:
            return [equation]
        single: Sequence[int] = ()
        # A profile interval is a floor to the robust one, so that can't be too narrow.
        if rows.clusterings and inference.profiles is None:
            x = self.coding.matrix(rows.frame)
            single = resting_on_one_cluster(self.coding, x, rows.clusterings)
        return [
            replace(
                equation,
                coefficients=inference.coefficients,
                inference=inference,
                single_cluster=single,
            )
        ]

    def bare_equations(self) -> BareEquations | None:
        to_risk = self.postprocessing.to_risk
        gives_log_odds = self.link == LOGIT or (self.link == IDENTITY and to_risk)
        if not gives_log_odds or self.postprocessing.adjust or self.gate:
            return None
        a, b = (to_risk.intercept, to_risk.slope) if to_risk else (0, 1)
        return BareEquations([b * self.coefficients[1:]], [a + b * float(self.coefficients[0])])

    def stored_form(self, patients: pd.DataFrame) -> StoredForm:
        terms = ["intercept", *self.coding.names]
        keys: dict[str, Any] = {} if self.link == LOGIT else {"link": self.link.name}
        keys["coefficients"] = dict(zip(terms, self.coefficients.tolist(), strict=True))
        return StoredForm(keys, f"# {self.link.formula}\n")


class LinearRisk(RiskEstimator):
    """An estimator whose log odds are linear in its columns."""

    coefficients_: Floats  # the intercept first

    @property
    def intercept_(self) -> float:
        """The fitted intercept, on the scale of the log odds."""
        return float(self.coefficients_[0])

    @property
    def coef_(self) -> Floats:
        """The fitted log odds ratio of each column, per unit of that column."""
        return self.coefficients_[1:]

    def _log_odds(self, x: Floats) -> Floats:
        return linear_predictor(self.coefficients_, x)

    def as_fitted(self, coding: Coding) -> Fitted:
        """This estimator as a study's model, given the coding that made its columns."""
        return FittedLinear.of(coding, self.coefficients_, estimator=self)


@loader("equation")
def _load(model: StoredModel) -> Fitted:
    file = model.file
    if file.points is not None or file.own_scale == "score":
        key = "coefficients" if file.points is None else "points"
        weights = model.by_term(key, {"intercept": 0.0, **(file.equation or {})}, "intercept")
        total: Scorer = partial(linear_predictor, weights)
        table = file.risk_by_points
        return model.predicting([partial(_looked_up, total, table) if table else total])
    key = "by_horizon" if file.by_horizon else "coefficients"
    link = LOGIT if file.is_cox else LINKS[file.link]
    return model.predicting(
        [
            _predictor(model.by_term(key, each, "intercept"), link)
            for each in file.by_horizon or [file.coefficients or {}]
        ]
    )


def _looked_up(total: Scorer, table: Mapping[float, float], x: Floats) -> Floats:
    """The risk for a total of points: interpolated within the table, and constant beyond it."""
    points = sorted(table)
    return np.interp(total(x), points, [table[each] for each in points])
