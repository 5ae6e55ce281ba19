"""The scales of a nomogram, for a regression with one linear predictor."""

from collections.abc import Callable, Iterator
from itertools import chain
from math import ceil, floor

import numpy as np
import pandas as pd
from scipy.special import logit

from riskwright.analyses.model.effects import Setting, terms_of, typical
from riskwright.arrays import Floats
from riskwright.cohort import Cohort
from riskwright.kernels.links import cloglog
from riskwright.models.base.equations import BareEquations
from riskwright.models.preprocessing.coding import Coding
from riskwright.results import Result, Results
from riskwright.results.tables.model import NomogramRow, PointScale, RiskScale
from riskwright.validation.plan import Plan
from riskwright.validation.running.runner import Fits
from riskwright.validation.running.tasks import Fit, Need

Link = Callable[[Floats], Floats]
MOST_SCALES, MOST_LEVELS, FEWEST_RISKS = 20, 40, 4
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
    """None if the model is not a sum of points, or has more scales or levels than a page holds."""
    model, coding = fit.fitted.bare_equations(), fit.fitted.coding
    paired = [name for pair in coding.interactions for name in pair]
    if not model or not model.single or len(set(paired)) < len(paired):
        return None
    slopes = model.slopes[0]
    used = {part.variable for index in np.flatnonzero(slopes) for part in coding.terms[index]}
    if len(used) > MOST_SCALES + len(coding.interactions) or any(
        len(coding.levels.get(name, [])) > MOST_LEVELS for name in used
    ):
        return None
    # For each predictor, its scales in units of the linear predictor.
    predictors = list(_predictor_scales(coding, fit.cohort, slopes))
    if not 0 < sum(map(len, predictors)) <= MOST_SCALES:
        return None
    lowest = [min(min(scale.points) for scale in own) for own in predictors]
    spans = np.subtract([max(max(scale.points) for scale in own) for own in predictors], lowest)
    if not (one_point := spans.max() / 100):
        return None
    total, at_no_points = spans.sum() / one_point, model.offsets[0] + sum(lowest)
    return NomogramRow(
        model=fit.procedure.name,
        scales=[
            PointScale(
                variable=scale.variable,
                at=scale.at,
                values=scale.values,
                points=(np.subtract(scale.points, least) / one_point).tolist(),
            )
            for own, least in zip(predictors, lowest, strict=True)
            for scale in own
        ],
        total=total,
        risks=[
            _risk_scale(horizon, link, at_no_points + shift, one_point, total)
            for horizon, link, shift in _links(model)
        ],
    )


def _predictor_scales(coding: Coding, cohort: Cohort, slopes: Floats) -> Iterator[list[PointScale]]:
    """Of two predictors that interact, one has a scale at each typical value of the other."""
    partners = dict(
        sorted(pair, key=lambda name: cohort.variables[name].type != "continuous")
        for pair in coding.interactions
    )
    for name in (name for name in coding.predictors if name not in partners.values()):
        partner = partners.get(name)
        columns = sorted({*coding.columns_of(name), *coding.columns_of(partner or name)})
        if not slopes[columns].any():
            continue
        continuous = cohort.variables[name].type == "continuous"
        values = _ticks(cohort, name) if continuous else typical(coding, cohort, name)
        scales = []
        for at in [{partner: v} for v in typical(coding, cohort, partner)] if partner else [{}]:
            x = terms_of(coding, pd.DataFrame(coding.fill | at | {name: values}))
            points = (x[:, columns] @ slopes[columns]).tolist()
            scales.append(PointScale(variable=name, at=at, values=values, points=points))
        yield scales


def _links(model: BareEquations) -> Iterator[tuple[float | None, Link, float]]:
    """For each horizon, the link and the shift for which link(risk) = linear predictor + shift."""
    if model.baseline is None:
        yield next(iter(model.horizons), None), logit, 0.0
        return
    for horizon in model.horizons:
        baseline = model.baseline[0, 0, np.searchsorted(model.times, horizon)]
        if baseline > 0:
            yield horizon, cloglog, np.log(baseline)


def _risk_scale(
    horizon: float | None, link: Link, at_no_points: float, one_point: float, total: float
) -> RiskScale:
    """Round risks within the model's range, in finer steps if that holds too few to read by."""
    finer = (np.arange(1, parts) / parts for parts in (20, 50, 100, 200, 500, 1000, 2000, 10_000))
    for risks in chain([RISKS], finer):
        points = (link(risks) - at_no_points) / one_point
        shown = (points >= 0) & (points <= total)
        if shown.sum() >= FEWEST_RISKS:
            break
    return RiskScale(horizon=horizon, values=risks[shown].tolist(), points=points[shown].tolist())


def _ticks(cohort: Cohort, name: str) -> list[Setting]:
    """Round values that span the middle 98%, or every value if that middle is a single one."""
    low, high = cohort.frame[name].quantile([0.01, 0.99])
    if low == high:
        low, high = cohort.frame[name].quantile([0, 1])
    span = high - low or 1
    steps = 10 ** np.floor(np.log10(span / 10)) * np.array([1, 2, 5, 10])
    step = max(steps[span / steps <= 10][0], float((cohort.frame[name].dropna() % 1 == 0).all()))
    ticks = np.array(
        [float(f"{n * step:.12g}") for n in range(floor(low / step), ceil(high / step) + 1)]
    )
    # A cap, which many patients sit at, ends the scale.
    most = cohort.frame[name].max()
    capped = high == most and most % 1 == 0
    return list(np.unique(np.minimum(ticks, most) if capped else ticks).tolist())
