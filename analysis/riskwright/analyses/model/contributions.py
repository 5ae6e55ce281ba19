"""What each term of a wide penalised model contributes, and how its grid was tuned."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from riskwright.models.regression.grid_net import GridNet, GridNetMethod
from riskwright.models.regression.penalised import PenalisedMethod
from riskwright.results import Estimate, Result, Results, Table
from riskwright.validation.plan import Plan
from riskwright.validation.running.runner import Fits
from riskwright.validation.running.tasks import Fit, Need

WIDE = 60  # predictors; the equation of a narrower model can be read as it is


@dataclass(frozen=True)
class _Final:
    sizes: pd.Series  # by predictor
    merits: list[list[float | None]]


def _final(fit: Fit) -> _Final:
    """A term's size is its coefficient times its SD, so that units don't matter."""
    coding, model = fit.fitted.coding, fit.fitted.estimator
    sizes = np.abs(model.coef_) * coding.matrix(fit.cohort.frame).std(axis=0)
    owners = [" × ".join(part.variable for part in term) for term in coding.terms]
    merits = (
        [[None if np.isnan(m) else m for m in row] for row in model.merits_.tolist()]
        if isinstance(model, GridNet)
        else []
    )
    return _Final(pd.Series(sizes).groupby(owners).sum(), merits)


def needs(plan: Plan) -> list[Need[_Final]]:
    return [
        Need(p, plan.final, _final)
        for p in plan.procedures
        if isinstance(p.method, GridNetMethod)
        or (isinstance(p.method, PenalisedMethod) and len(p.variables) > WIDE)
    ]


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
    for need in needs(plan):
        (final,), method = fits.done(need), need.procedure.method
        key: dict[str, Any] = {
            "analysis": "contributions",
            "model": need.procedure.name,
            "outcome": plan.outcome_name,
            "sample": "apparent",
        }
        if isinstance(method, GridNetMethod):
            grid = method.model_dump(include={"penalty", "l1_ratio", "measure"})
            yield Table(
                "tuning_grids", [{"model": need.procedure.name, **grid, "merits": final.merits}]
            )
        sizes = final.sizes[final.sizes > 0]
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
