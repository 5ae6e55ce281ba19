"""How far each subgroup's performance differs from the first's."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from riskwright.results import Estimate, Result, Results
from riskwright.results.names import GAP
from riskwright.validation.plan import Plan
from riskwright.validation.running.runner import Fits


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
    levels, compared = defaultdict(list), plan.kind.compared_in_subgroups or plan.kind.compared
    for e in so_far.select(analysis="performance", variant="", split=""):
        if e.group and e.measure in compared and not e.group.endswith(f"={GAP}"):
            key = e.model, e.sample, e.outcome, e.horizon, e.measure, e.threshold
            levels[plan.grouping(e.group), key].append(e)
    for first, *others in levels.values():
        yield from (_against(first, other) for other in others)


def apart(first: Estimate, second: Estimate) -> tuple[float, float, float]:
    """The second less the first, with limits recovered from theirs (Zou and Donner 2008)."""
    gap = second.estimate - first.estimate
    below = math.hypot(second.estimate - second.lower, first.upper - first.estimate)
    above = math.hypot(second.upper - second.estimate, first.estimate - first.lower)
    return gap, gap - below, gap + above


def _against(first: Estimate, other: Estimate) -> Estimate:
    gap, lower, upper = apart(first, other)
    missing = (
        "undefined in one of the groups" if math.isnan(gap) else "no interval: a group has none"
    )
    return replace(
        other,
        analysis="fairness",
        measure=f"{other.measure}_gap",
        term=first.group,
        estimate=gap,
        se=math.nan,
        lower=lower,
        upper=upper,
        method="from the two groups’ own intervals",
        reason=missing if math.isnan(lower + upper) else "",
    )
