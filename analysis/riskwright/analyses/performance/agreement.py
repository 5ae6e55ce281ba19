"""Each model beside the reference, patient by patient; and calibration among the highest risks."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np

from riskwright.arrays import Floats
from riskwright.measures.base import Scored
from riskwright.measures.calibration.deciles import quantile_groups
from riskwright.measures.observed import observed_interval
from riskwright.results import Estimate, Result, Results
from riskwright.results.headcount import row_noun
from riskwright.results.tables.performance import AgreementRow
from riskwright.validation.plan import Plan
from riskwright.validation.running.runner import Fits

TOP, BINS = 0.2, 40


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
    if (reference := plan.study.spec.reference) is None:
        return
    for sample in plan.samples:
        found = {}
        for each in (each for each in sample.evaluations if each.selection.scale == "risk"):
            subset = each.main_subset
            if each.procedure.incomplete:
                continue
            if scored := each.scored_once(fits, subset):
                key: dict[str, Any] = {
                    "model": each.procedure.name,
                    "sample": sample.name,
                    "outcome": subset.target.name,
                    "horizon": subset.target.horizon,
                }
                found[each.procedure.name] = key, scored
                yield from _highest(key, scored)
        # A score has no risks to compare: the first model that has stands in.
        anchor = reference.model if reference.model in found else next(iter(found), "")
        for key, scored in (pair for name, pair in found.items() if name != anchor):
            yield from _differences(
                key | {"term": anchor},
                scored.values,
                found[anchor][1].values,
                row_noun(scored.units),
            )


def _highest(key: dict[str, Any], scored: Scored) -> Iterator[Estimate]:
    """The top fifth, in up to ten groups of about 20 events or more."""
    top = np.flatnonzero(scored.values >= np.quantile(scored.values, 1 - TOP))
    groups = quantile_groups(
        scored.values[top], int(np.clip(scored.events[top].sum() // 20, 2, 10))
    )
    for group in range(groups.max() + 1):
        rows = top[groups == group]
        row: dict[str, Any] = key | {
            "analysis": "top_calibration",
            "term": f"top group={group + 1}",
            "n": len(rows),
            "events": int(scored.events[rows].sum()),
        }
        own = scored.take(rows)
        observed = observed_interval(own.outcome, own.units, own.sites)
        yield Estimate(measure="observed_risk", **row, **asdict(observed))
        yield Estimate(
            measure="predicted_risk", estimate=scored.values[rows].mean(), method="a mean", **row
        )


def _differences(key: dict[str, Any], risks: Floats, others: Floats, noun: str) -> Iterator[Result]:
    gaps = risks - others
    summaries = {
        "mean_absolute_risk_difference": np.abs(gaps).mean(),
        "risk_difference_low": np.quantile(gaps, 0.025),
        "risk_difference_high": np.quantile(gaps, 0.975),
        "share_over_1_point_apart": (np.abs(gaps) > 0.01).mean(),
        "share_over_5_points_apart": (np.abs(gaps) > 0.05).mean(),
    }
    for name, value in summaries.items():
        yield Estimate(
            analysis="agreement",
            measure=name,
            estimate=value,
            method=f"of these {noun}s",
            n=len(gaps),
            **key,
        )
    low, high = (
        float(f"{end:.1g}")
        for end in np.quantile(np.clip([risks, others], 1e-4, 1), [0.001, 0.9999])
    )
    # A few risks near 0 would squash all the others into a corner. They go in the lowest bin.
    low = max(low, float(f"{np.median([risks, others]) / 30:.1g}"))
    edges = np.geomspace(low * 0.8, min(high * 1.5, 1), BINS + 1)
    counts = np.histogram2d(
        others.clip(edges[0], edges[-1]), risks.clip(edges[0], edges[-1]), bins=edges
    )[0]
    yield AgreementRow(**key, edges=edges.tolist(), counts=counts.astype(int).tolist())
