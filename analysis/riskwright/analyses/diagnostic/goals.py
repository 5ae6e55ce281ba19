"""Sensitivity and specificity against their goals. Both must pass, so neither P is adjusted."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from riskwright.measures.thresholds.goals import (
    PLENTY,
    effective_trials,
    exact_test,
    normal_test,
    trials_needed,
)
from riskwright.results import Estimate, Result, Results
from riskwright.results.headcount import patients_among
from riskwright.results.tables.diagnostic import GoalRow
from riskwright.study.schema import GoalsSpec
from riskwright.validation.cut_points import PRIMARY, cuts_of
from riskwright.validation.plan import Plan, Sample
from riskwright.validation.running.runner import Fits
from riskwright.validation.schemes.resampling import Holdout


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
    if not (goals := plan.study.spec.goals):
        return
    for procedure in plan.procedures:
        if not (cut := cuts_of(plan, procedure).get(PRIMARY)):
            continue
        for sample in plan.samples:
            if not cut.is_tested_in(sample) or plan.has_one_outcome(sample.name):
                continue
            for measure, goal in goals.each.items():
                for row in (row for row in cut.rows(so_far, sample, measure) if not row.group):
                    patients = _patients(sample, row)
                    found = replace(row, analysis="goals", variant="")
                    yield from _tested(found, goal, goals, patients)


def _patients(sample: Sample, row: Estimate) -> int | None:
    """Where ids repeat, how many patients this sensitivity or specificity rests on."""
    if (units := sample.cohort.units) is None:
        return None
    outcome = next(t.outcome for t in sample.cohort.outcome.targets() if t.horizon == row.horizon)
    if isinstance(scheme := sample.evaluations[0].scheme, Holdout):
        outcome, units = outcome.take(np.flatnonzero(scheme.test)), units[scheme.test]
    return patients_among(outcome.events == (row.measure == "sensitivity"), units)


def _tested(
    found: Estimate, goal: float, goals: GoalsSpec, patients: int | None
) -> Iterator[Result]:
    row = replace(found, measure=f"{found.measure}_goal", upper=math.nan)
    judged = partial(
        GoalRow,
        model=row.model,
        sample=row.sample,
        measure=found.measure,
        goal=goal,
        threshold=row.threshold,
        horizon=row.horizon,
    )
    if math.isnan(found.lower):
        yield row
        yield judged(met=False)
        return
    share, trials = found.estimate, effective_trials(found.estimate, found.lower, found.upper)
    size = (
        (found.events or 0)
        if found.measure == "sensitivity"
        else (found.n or 0) - (found.events or 0)
    )
    if patients and share in (0, 1):  # with no errors, nothing shows how alike a patient's rows are
        trials = min(trials, patients)
    plain = math.isclose(trials, size, rel_tol=1e-7)
    bounds = {
        "normal": normal_test(share, found.se, goal, goals.alpha),
        "exact": exact_test(share, size if plain else trials, goal, goals.alpha),
    }
    names = {
        "normal": "normal approximation",
        "exact": "Clopper–Pearson" if plain else "Korn–Graubard",
    }
    deciding: Literal["normal", "exact"] = (
        "normal" if min(share, 1 - share) * trials >= PLENTY - 1e-6 else "exact"
    )
    for variant, kind in (("", deciding), ("normal", "normal"), ("exact", "exact")):
        yield replace(
            row,
            variant=variant,
            lower=bounds[kind].lower,
            p=bounds[kind].p,
            method=f"{names[kind]}; one-sided, at {goals.alpha:g}, against {goal:g}",
            reason="no bound: the estimate has no variance"
            if math.isnan(bounds[kind].lower)
            else "",
        )
    met = bool(bounds[deciding].p < goals.alpha)
    yield judged(met=met, decided_by=deciding, exact=names["exact"])
    expected = dict[str, float](goals.expected.items()).get(found.measure, share)
    power = goals.power ** (1 / len(goals.each))
    # Unequal weights would recur in a new study. Resampling noise would not.
    inflation = size / trials if patients is None else max(patients / trials, 1)
    inflation = 1 if row.sample in ("cv", "corrected") else inflation
    needed = trials_needed(min(expected, 1 - 1e-9), goal, goals.alpha, power) * inflation
    yield Estimate(
        **{
            name: getattr(row, name)
            for name in ("analysis", "model", "outcome", "sample", "horizon", "threshold")
        },
        measure="events_needed" if found.measure == "sensitivity" else "non_events_needed",
        estimate=math.nan if math.isnan(needed) else math.ceil(needed - 1e-4),
        method=f"exact test, with a power of {power:.3f} if the truth is {expected:.4g}",
        reason="the value assumed is not far enough above the goal" if math.isnan(needed) else "",
    )
