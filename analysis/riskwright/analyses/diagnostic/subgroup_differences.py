"""Whether the index test's accuracy differs between subgroups, allowing for how many are tested."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np
from scipy.special import chdtrc

from riskwright.analyses.performance.fairness import apart
from riskwright.arrays import Floats
from riskwright.measures.thresholds.goals import effective_trials
from riskwright.results import Estimate, Result, Results
from riskwright.results.names import GAP
from riskwright.validation.cut_points import PRIMARY, cuts_of
from riskwright.validation.plan import Plan
from riskwright.validation.running.runner import Fits


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
    if not plan.study.spec.diagnostic or not (cut := cuts_of(plan, plan.index_test).get(PRIMARY)):
        return
    last = plan.cohort.outcome.targets()[-1].horizon
    for sample in (
        s for s in plan.samples if s.name != "apparent" or not cut.procedure.method.learns
    ):
        key = {
            "model": cut.procedure.name,
            "sample": sample.name_for(cut.procedure),
            "variant": "",
            "split": "",
        }
        tests = []
        for rows in (
            *(cut.rows(so_far, sample, m) for m in ("sensitivity", "specificity")),
            so_far.select(measure="auc", **key),
        ):
            usable = [
                r
                for r in rows
                if r.group
                and r.horizon == last
                and not math.isnan(r.lower)
                and not r.group.endswith(f"={GAP}")
            ]
            for variable, levels in groupby(usable, lambda row: plan.grouping(row.group)):
                if len(each := list(levels)) > 1:
                    tests.append(_compared(variable, each))
        adjusted = _holm(np.array([test.p for test in tests]))
        for test, p in zip(tests, adjusted, strict=True):
            yield test
            yield replace(
                test,
                variant="Holm",
                p=p,
                method=f"{test.method}; P adjusted for {len(tests)} tests",
            )


def _holm(p: Floats) -> Floats:
    """Holm's adjusted P values. statsmodels' function collects all garbage, which is slow."""
    order = np.argsort(p)
    adjusted = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.asarray(np.minimum(adjusted, 1)[np.argsort(order)])


def _compared(variable: str, levels: list[Estimate]) -> Estimate:
    """The highest less the lowest of several levels; of two, the second less the first."""
    values = np.array([level.estimate for level in levels])
    if levels[0].measure == "auc":
        weights, scale, name = np.array([level.se**-2 for level in levels]), 1.0, "Wald"
    else:
        weights = np.array(
            [effective_trials(each.estimate, each.lower, each.upper) for each in levels]
        )
        pooled = np.average(values, weights=weights)
        scale, name = pooled * (1 - pooled), "Pearson’s"
    spread = weights @ (values - np.average(values, weights=weights)) ** 2
    first, second = (
        levels if len(levels) == 2 else (levels[values.argmin()], levels[values.argmax()])
    )
    gap, lower, upper = apart(first, second)
    return replace(
        first,
        analysis="subgroup_differences",
        group="",
        variant="",
        measure=f"{first.measure}_between_groups",
        term=variable,
        estimate=gap,
        se=math.nan,
        lower=lower if len(levels) == 2 else math.nan,
        upper=upper if len(levels) == 2 else math.nan,
        p=chdtrc(len(levels) - 1, spread / scale) if scale > 1e-12 else 1.0,
        method=f"{name} test of {len(levels)} groups"
        + ("; Newcombe’s interval" if len(levels) == 2 else ""),
        n=sum(level.n or 0 for level in levels),
        events=sum(level.events or 0 for level in levels),
    )
