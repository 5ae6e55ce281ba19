"""The scales of a nomogram, for a regression with one linear predictor."""

from collections.abc import Iterator
from math import ceil, floor
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from riskwright.analyses.model.effects import Setting, terms_of, typical
from riskwright.arrays import Floats
from riskwright.cohort import Cohort
from riskwright.kernels.links import cloglog
from riskwright.models.base.equations import BareEquations
from riskwright.results import Result, Results
from riskwright.results.tables.model import NomogramRow, PointScale, RiskScale
from riskwright.validation.plan import Plan
from riskwright.validation.running.runner import Fits
from riskwright.validation.running.tasks import Fit, Need

MOST_SCALES, MOST_LEVELS = 20, 8
RISKS = np.array([0.001, 0.005, 0.01, 0.02, 0.05, *np.arange(1, 10) / 10, 0.95, 0.99])


def needs(plan: Plan) -> list[Need[NomogramRow | None]]:
    chosen = (
        p
        for p in plan.learners
        if p.method.regression and p.variables and not plan.origins[p.name].update
    )
    return [Need(procedure, plan.final, _nomogram) for procedure in chosen]


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
    yield from (row for need in needs(plan) for row in fits.done(need) if row)


def _nomogram(fit: Fit) -> NomogramRow | None:
    model = fit.fitted.bare_equations()
    coding = fit.fitted.coding
    cohort = fit.cohort
    paired = [name for pair in coding.interactions for name in pair]
    if (
        not model
        or not model.single
        or len(set(paired)) < len(paired)
        or np.count_nonzero(model.slopes[0]) > 100
    ):
        return None
    beta, scales, lowest = model.slopes[0], list[dict[str, Any]](), model.offsets[0]
    partners = dict(
        sorted(pair, key=lambda name: cohort.variables[name].type != "continuous")
        for pair in coding.interactions
    )
    for name in (name for name in coding.predictors if name not in partners.values()):
        columns = sorted({*coding.columns_of(name), *coding.columns_of(partners.get(name, name))})
        continuous = cohort.variables[name].type == "continuous"
        values = _ticks(cohort, name) if continuous else typical(coding, cohort, name)
        own: list[dict[str, Any]] = []
        if len(coding.levels.get(name, [])) > MOST_LEVELS:
            return None
        for at in (
            [{partners[name]: v} for v in typical(coding, cohort, partners[name])]
            if name in partners
            else [{}]
        ):
            x = terms_of(coding, pd.DataFrame(coding.fill | at | {name: values}))
            own.append(
                {
                    "variable": name,
                    "at": at,
                    "values": values,
                    "points": x[:, columns] @ beta[columns],
                }
            )
        least = min(np.min(each["points"]) for each in own)
        lowest += least
        scales += [each | {"points": each["points"] - least} for each in own if beta[columns].any()]
    if not 0 < len(scales) <= MOST_SCALES:
        return None
    tops = [each["points"].max() for each in scales]
    if not (unit := max(tops) / 100):
        return None
    total = sum(pd.Series(tops).groupby([each["variable"] for each in scales]).max()) / unit
    return NomogramRow(
        model=fit.procedure.name,
        scales=[
            PointScale(**each | {"points": (each["points"] / unit).tolist()}) for each in scales
        ],
        total=total,
        risks=[
            _risks(horizon, (linear - lowest) / unit, total) for horizon, linear in _levels(model)
        ],
    )


def _levels(model: BareEquations) -> Iterator[tuple[float | None, Floats]]:
    """The linear predictor that gives each of the round risks."""
    if model.baseline is None:
        yield next(iter(model.horizons), None), logit(RISKS)
        return
    for horizon in model.horizons:
        baseline = model.baseline[0, 0, np.searchsorted(model.times, horizon)]
        if baseline > 0:
            yield horizon, cloglog(RISKS) - np.log(baseline)


def _risks(horizon: float | None, points: Floats, total: float) -> RiskScale:
    shown = (points >= 0) & (points <= total)
    return RiskScale(horizon=horizon, values=RISKS[shown].tolist(), points=points[shown].tolist())


def _ticks(cohort: Cohort, name: str) -> list[Setting]:
    """Round values that span the middle 98%."""
    low, high = cohort.frame[name].quantile([0.01, 0.99])
    span = high - low or 1
    steps = 10 ** np.floor(np.log10(span / 10)) * np.array([1, 2, 5, 10])
    step = max(steps[span / steps <= 10][0], float((cohort.frame[name].dropna() % 1 == 0).all()))
    ticks = np.array(
        [float(f"{n * step:.12g}") for n in range(floor(low / step), ceil(high / step) + 1)]
    )
    # A cap, which many patients sit at, ends the scale.
    most = cohort.frame[name].max()
    return list((np.minimum(ticks, most) if high == most and most % 1 == 0 else ticks).tolist())
