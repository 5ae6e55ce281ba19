"""When the events came: each candidate distribution, its fit, and what `watch` needs to know."""

from collections.abc import Iterator
from functools import partial
from typing import Any, cast

import numpy as np

from riskwright.arrays import Floats
from riskwright.models.splitting import seed_for
from riskwright.models.survival.onset import OnsetFit
from riskwright.outcomes import TimeToEvent
from riskwright.results import Curve, Estimate, Result, Results
from riskwright.results.findings.onset import OnsetCensored, OnsetCounted, OnsetMisfit
from riskwright.results.tables.surveillance import FamilyRow, OnsetRow, TimingRow, WidestGap
from riskwright.study.schema import OnsetSpec
from riskwright.validation.calendar import MOST_LOST, share_lost, timing_of
from riskwright.validation.plan import Plan
from riskwright.validation.running.runner import Fits


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
    if (calendar := plan.calendar) is None:
        return
    outcome, limits = cast(TimeToEvent, plan.cohort.outcome), calendar.limits
    found = calendar.onset.fit(outcome, limits) if calendar.onset else []
    yield TimingRow(**timing_of(outcome, limits, lambda: found).stored())
    if (spec := plan.study.spec.onset) is None:
        return
    events = found[0].events
    # Far enough to show 99% of the events, and no one patient's time.
    top = float(f"{np.quantile(events.edges(events.times)[1], 0.99) * 1.05:.2g}")
    grid = np.linspace(0, min(top, float(events.ends.max())), 200)
    yield from _observed(plan, found[0], grid)
    for fit in found:
        yield from _fitted(plan, spec, fit, grid, chosen=fit is found[0])
    if spec.counted == "nearest" and events.resolution and events.times.min() > 0:
        (at_zero,) = len(events.times) * found[0].expected(np.array([events.resolution / 2]))
        if at_zero > 3:
            yield OnsetCounted(expected=at_zero)
    if (lost := share_lost(outcome, limits)) > MOST_LOST:
        yield OnsetCensored(percent=100 * lost, repeats=plan.cohort.units is not None)


def _observed(plan: Plan, chosen: OnsetFit, grid: Floats) -> Iterator[Result]:
    events, curve = chosen.events, partial(Curve, outcome=plan.outcome_name)
    times, step = np.sort(events.times) + events.shift, events.resolution
    width = grid[-1] / np.clip(round(3 * len(times) ** (1 / 3)), 8, 40)
    width = max(round(width / step), 1) * step if step else width
    first = (step / 2 - events.shift) % step if step else 0  # so that edges fall between times
    edges = np.maximum(np.arange(np.ceil(grid[-1] / width - 0.5) + 1) * width - first, 0)
    edges[-1] = np.ceil((grid[-1] + first) / step - 1e-6) * step - first if step else grid[-1]
    density = np.histogram(times, edges)[0] / len(times) / np.diff(edges)
    yield curve(name="onset_histogram", x=edges.tolist(), y=[*density.tolist(), 0.0])
    share = np.searchsorted(times, grid, side="right") / len(times)
    yield curve(name="onset_distribution", x=grid.tolist(), y=share.tolist())
    at, observed, expected = chosen.widest()
    yield OnsetRow(
        chosen=chosen.family.name,
        events=len(times),
        resolution=step,
        truncated=bool(np.isfinite(events.limits).any()),
        quartiles=np.quantile(times, [0.25, 0.5, 0.75]).tolist(),
        widest=WidestGap(float(f"{at + events.shift:.3g}"), observed, expected),
    )


def _fitted(
    plan: Plan, spec: OnsetSpec, fit: OnsetFit, grid: Floats, chosen: bool
) -> Iterator[Result]:
    name, times = fit.family.name, fit.events.times
    key: dict[str, Any] = {"outcome": plan.outcome_name, "term": name}
    row = partial(Estimate, analysis="onset", n=len(times), events=len(times), **key)
    p, replicates = fit.bootstrap(spec.replicates, seed_for(plan.study.spec.seed, "onset", name))
    method = f"parametric bootstrap, {spec.replicates:,} replicates"
    yield FamilyRow(name=name, label=fit.family.label)
    yield row(measure="ks_statistic", estimate=fit.distance, p=p, method=method)
    yield row(measure="aic", estimate=fit.aic, method="maximum likelihood")
    for parameter, value in fit.distribution.parameters.items():
        lower, upper = np.quantile([each[parameter] for each in replicates], [0.025, 0.975])
        yield row(
            measure=parameter,
            estimate=value,
            lower=min(lower, value),
            upper=max(upper, value),
            method=f"percentiles of the {method}",
        )
    expected, middles = fit.expected(grid), (grid[1:] + grid[:-1]) / 2
    yield Curve(
        name="onset_density",
        x=middles.tolist(),
        y=(np.diff(expected) / np.diff(grid)).tolist(),
        **key,
    )
    yield Curve(name="onset_distribution", x=grid.tolist(), y=expected.tolist(), **key)
    # Each point is the mean of a few events, and of their expected times.
    ordered = np.sort(times) + fit.events.shift
    fine = np.append(0, np.geomspace(grid[1] / 1000, 100 * grid[-1], 4000))
    parts = np.array_split(np.arange(len(times)), min(len(times) // 3, 50))
    theory = np.interp((np.arange(len(times)) + 0.5) / len(times), fit.expected(fine), fine)
    x, y = ([float(each[part].mean()) for part in parts] for each in (theory, ordered))
    yield Curve(name="onset_quantiles", x=x, y=y, **key)
    if chosen and p < 0.05:
        yield OnsetMisfit(
            severity="warning" if fit.distance > 0.05 else "note",
            family=fit.family.label,
            distance=fit.distance,
            p=p,
        )
