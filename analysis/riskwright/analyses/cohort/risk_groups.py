"""The observed risk over time: in each cohort, and in groups of each model's predictions."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any, cast

import numpy as np

from riskwright.arrays import Floats, Integers
from riskwright.measures.base import Scored
from riskwright.measures.calibration.deciles import quantile_groups
from riskwright.measures.observed import observed_interval
from riskwright.models.procedure import Procedure
from riskwright.outcomes import AtHorizon, TimeToEvent
from riskwright.outcomes.timeline import COMPETING
from riskwright.results import Curve, Estimate, Result, Results
from riskwright.results.tables.cohort import AtRiskRow
from riskwright.validation.plan import Plan
from riskwright.validation.running.runner import Fits

POINTS = 101


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
    if plan.calendar is None:
        return
    for loaded in (plan.development, *plan.externals):
        cohort = loaded.cohort
        last = cast(AtHorizon, cohort.outcome.targets()[-1].outcome)
        key: dict[str, Any] = {
            "outcome": plan.outcome_name,
            "sample": "" if cohort is plan.cohort else cohort.name,
        }
        yield from _curve(key, last, cohort.units, cohort.clustering_sites)
        if cast(TimeToEvent, cohort.outcome).competing:
            grid = np.linspace(0, last.horizon, POINTS)
            y = last.incidence(grid, COMPETING).tolist()
            yield Curve(
                name="competing_incidence", x=grid.tolist(), y=y, horizon=last.horizon, **key
            )
    for sample in plan.samples:
        for evaluation in sample.evaluations:
            name = sample.name_for(evaluation.procedure)
            if name and (scored := evaluation.scored_once(fits, evaluation.main_subset)):
                yield from _groups(plan, evaluation.procedure, name, scored)


def _groups(plan: Plan, procedure: Procedure, sample: str, scored: Scored) -> Iterator[Result]:
    are_risks = procedure.method.output() == "risk"
    cuts = sorted(plan.study.spec.risk_groups if are_risks else procedure.method.own_thresholds())
    groups = (
        np.searchsorted(cuts, scored.values, side="right")
        if cuts
        else quantile_groups(scored.values, 4)
    )
    for number, group in enumerate(np.unique(groups), start=1):
        rows = np.flatnonzero(groups == group)
        own = scored.take(rows)
        outcome, units, sites = own.timed, own.units, own.sites
        key = {
            "model": procedure.name,
            "outcome": plan.outcome_name,
            "sample": sample,
            "term": f"risk group={number}",
        }
        edges = [None, *cuts, None]
        bounds = (edges[group], edges[group + 1]) if cuts else None
        yield from _curve(key, outcome, units, sites, bounds)
        row: dict[str, Any] = {"analysis": "risk_groups", "horizon": outcome.horizon, **key}
        row |= {"n": len(rows), "events": int(outcome.events.sum())}
        yield Estimate(
            measure="observed_risk", **row, **asdict(observed_interval(outcome, units, sites))
        )
        if are_risks:
            yield Estimate(
                measure="predicted_risk",
                estimate=float(scored.values[rows].mean()),
                method="a mean",
                **row,
            )


def _curve(
    key: dict[str, Any],
    outcome: AtHorizon,
    units: Integers | None,
    sites: Integers | None,
    bounds: tuple[float | None, float | None] | None = None,
) -> Iterator[Result]:
    """It ends where follow-up does. Numbers at risk are at round times."""
    timeline, horizon = outcome.timeline, outcome.horizon
    grid: Floats = np.linspace(0, horizon, POINTS)
    grid = grid[grid <= timeline.times[-1]]
    found = [observed_interval(outcome.at(time), units, sites) for time in grid]
    y, lower, upper = ([getattr(f, side) for f in found] for side in ("estimate", "lower", "upper"))
    yield Curve(
        name="incidence", x=grid.tolist(), y=y, lower=lower, upper=upper, horizon=horizon, **key
    )
    ticks = _round_times(horizon)
    at_risk = timeline.number_at_risk(ticks).tolist()
    yield AtRiskRow(**key, bounds=bounds, times=ticks.tolist(), at_risk=at_risk)


def _round_times(horizon: float) -> Floats:
    """At most six round steps, and then the horizon."""
    calendar = [30, 60, 90, 180, 365] if 150 <= horizon <= 2200 and horizon % 100 else []
    calendar += [3, 6, 12, 24] if horizon <= 144 and horizon % 6 == 0 else []
    decimal = np.outer(10.0 ** np.arange(-6, 9), [1, 2, 5]).ravel()
    step = next((s for s in (*calendar, *decimal) if horizon / s <= 6), horizon)
    return np.round(np.append(np.arange(0, horizon - 0.55 * step, step), horizon), 10)
