"""What each term of a wide penalised model contributes, and how its grid was tuned."""

from collections.abc import Iterator
from typing import Any, cast

import numpy as np
import pandas as pd

from riskwright.models.regression.grid_net import FittedGridNet, GridNetMethod
from riskwright.models.regression.linear import FittedLinear
from riskwright.models.regression.penalised import PenalisedMethod
from riskwright.results import Estimate, Result, Results
from riskwright.results.tables.model import TuningGridRow
from riskwright.validation.plan import Plan
from riskwright.validation.running.runner import Fits
from riskwright.validation.running.tasks import Fit, Need

WIDE = 60  # predictors; the equation of a narrower model can be read as it is


def _sizes(fit: Fit) -> pd.Series:
    """A term's size is its coefficient times its SD, so that units don't matter."""
    coding, slopes = fit.fitted.coding, cast(FittedLinear, fit.fitted).coefficients[1:]
    sizes = np.abs(slopes) * coding.matrix(fit.cohort.frame).std(axis=0)
    owners = [" × ".join(part.variable for part in term) for term in coding.terms]
    return pd.Series(sizes).groupby(owners).sum()


def _grid_scores(fit: Fit) -> list[list[float | None]]:
    scores = cast(FittedGridNet, fit.fitted).grid_scores.tolist()
    return [[None if np.isnan(score) else score for score in row] for row in scores]


def _sized(plan: Plan) -> list[Need[pd.Series]]:
    return [
        Need(p, plan.final, _sizes)
        for p in plan.procedures
        if isinstance(p.method, GridNetMethod)
        or (isinstance(p.method, PenalisedMethod) and len(p.variables) > WIDE)
    ]


def needs(plan: Plan) -> list[Need[Any]]:
    grids = (p for p in plan.procedures if isinstance(p.method, GridNetMethod))
    return [*_sized(plan), *(Need(p, plan.final, _grid_scores) for p in grids)]


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
    for need in _sized(plan):
        (sizes,), method = fits.done(need), need.procedure.method
        key: dict[str, Any] = {
            "analysis": "contributions",
            "model": need.procedure.name,
            "outcome": plan.outcome_name,
            "sample": "apparent",
        }
        if isinstance(method, GridNetMethod):
            (scores,) = fits.done(Need(need.procedure, plan.final, _grid_scores))
            grid = method.model_dump(include={"penalty", "l1_ratio", "measure"})
            yield TuningGridRow(model=need.procedure.name, scores=scores, **grid)
        sizes = sizes[sizes > 0]
        groups = {name: each.group for name, each in plan.cohort.variables.items()}
        families = sizes.groupby(lambda name, groups=groups: groups.get(name) or "Other").sum()
        kinds = {"": sizes, "family_": families} if any(groups.values()) else {"": sizes}
        for kind, each in kinds.items():
            shares = each.sort_values(ascending=False, kind="stable") / each.sum()
            for measure, values in (
                ("contribution", shares),
                ("cumulative_contribution", shares.cumsum()),
            ):
                for term, value in values.items():
                    yield Estimate(
                        measure=kind + measure,
                        term=term,
                        estimate=value,
                        method="a share of the sum of |coefficient| × SD",
                        **key,
                    )
