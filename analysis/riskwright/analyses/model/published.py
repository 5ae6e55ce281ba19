"""The coefficients of published models, as they were published, and how they were updated."""

from collections.abc import Iterator
from dataclasses import replace
from typing import cast

import numpy as np

from riskwright.analyses.performance.update_line import update_line
from riskwright.arrays import Floats
from riskwright.measures.base import Scored
from riskwright.models.finishing import log_odds
from riskwright.models.published import AsPublished, Updated
from riskwright.outcomes.timed import TimeToEvent
from riskwright.results import Estimate, Result, Results
from riskwright.validation.plan import UNFITTED, Plan
from riskwright.validation.running.runner import Fits
from riskwright.validation.running.tasks import Fit, Need


def _old_and_new(fit: Fit) -> tuple[Floats, Floats]:
    """Return the published and the updated linear predictors, at the last horizon."""
    source, frame = cast(Updated, fit.procedure.method).source, fit.cohort.frame
    old = fit.fitted.coding.matrix(frame) @ source.coefficients + (source.intercept or 0)
    forecast = fit.fitted.forecast(frame)
    new = (log_odds(forecast.values) if forecast.linear is None else forecast.linear)[:, -1]
    if forecast.linear is not None and source.scale == "risk":  # its baseline sets its level
        published = replace(source.fitted, coding=fit.fitted.coding).forecast(frame).linear
        old += 0 if published is None else np.median(published[:, -1] - old)
    # A risk that was averaged over missing values, or rounded, lies off the line.
    exact = frame[fit.procedure.inputs].notna().all(axis="columns").to_numpy() & (abs(new) < 20)
    rows = exact if exact.sum() > 1 and np.ptp(old[exact]) else np.isfinite(new)
    centred = old - old[rows].mean()
    slope = centred[rows] @ new[rows] / (centred[rows] @ centred[rows] or 1)
    return old, new[rows].mean() + slope * centred


def needs(plan: Plan) -> list[Need[tuple[Floats, Floats]]]:
    updated = (p for p in plan.procedures if isinstance(p.method, Updated))
    return [Need(procedure, plan.final, _old_and_new) for procedure in updated]


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
    cohort, target = plan.cohort, plan.cohort.outcome.targets()[-1]
    for need in needs(plan):
        ((old, new),), method = fits.done(need), cast(Updated, need.procedure.method)
        key = {
            "analysis": "updating",
            "model": need.procedure.name,
            "sample": "apparent",
            "outcome": target.name,
            "horizon": target.horizon,
        }
        hazards = cast(TimeToEvent, cohort.outcome) if method.link is None else None
        yield from update_line(
            Scored(target.outcome, old, cohort.units, sites=cohort.clustering_sites),
            new,
            method.slope,
            hazards,
            key,
        )
    for procedure in plan.procedures:
        if (
            not isinstance(procedure.method, AsPublished)
            or (source := procedure.method.source).coefficients is None
        ):
            continue
        terms = dict(zip(source.fitted.coding.names, source.coefficients, strict=True))
        if source.intercept is not None:
            terms = {"intercept": source.intercept, **terms}
        for term, value in terms.items():
            yield Estimate(
                analysis="published",
                model=procedure.name,
                outcome=plan.outcome_name,
                sample=UNFITTED,
                measure="coefficient",
                term=term,
                estimate=value,
                method="as published",
            )
