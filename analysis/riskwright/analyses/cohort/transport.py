"""The rates and the performance to expect in a population with another mix of patients."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any, cast

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from riskwright.analyses.performance.measures import estimate_row
from riskwright.arrays import Floats, Integers
from riskwright.cohort.targets import Population
from riskwright.errors import Undefined
from riskwright.kernels.balancing import balancing_weights
from riskwright.kernels.survival.covariate_censoring import CovariateCensoring, Covariates
from riskwright.measures import Interval
from riskwright.measures.base import Scored
from riskwright.measures.fixed import fixed_interval
from riskwright.measures.observed import observed_interval
from riskwright.models.finishing import log_odds
from riskwright.outcomes import AtHorizon, Target, Transported
from riskwright.results import Estimate, Result, Results
from riskwright.results.findings.performance import PoorOverlap
from riskwright.results.tables.cohort import Balance, PopulationRow
from riskwright.validation.evaluation.evaluator import Evaluation
from riskwright.validation.evaluation.quantities import MeasureSelection, Subset
from riskwright.validation.plan import Plan
from riskwright.validation.running.runner import Fits

MEASURED = (
    "auc",
    "brier",
    "oe_ratio",
    "calibration_slope",
    "sensitivity",
    "specificity",
    "ppv",
    "npv",
    "net_benefit",
)
THIN, FEWEST = 0.25, 5


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
    cohort = plan.cohort
    for population in plan.populations:
        key: dict[str, Any] = {"analysis": "transport", "variant": f"in {population.name}"}
        if (weights := balancing_weights(population.values, population.means)) is None:
            continue  # planning refuses this
        yield from _balance(plan, population, weights, key)
        for target in cohort.outcome.targets():
            outcome = _weighted(target, np.arange(len(cohort)), weights, population.values)
            rate = observed_interval(outcome, cohort.units, cohort.clustering_sites)
            size: dict[str, Any] = {"n": len(cohort), "events": int(outcome.events.sum())}
            yield Estimate(
                outcome=target.name,
                measure="event_rate",
                horizon=target.horizon,
                **key,
                **size,
                **asdict(rate),
            )
        for sample in (sample for sample in plan.samples if sample.cohort is cohort):
            for evaluation in sample.evaluations:
                name = sample.name_for(evaluation.procedure)
                if name and (
                    name != "apparent" or all(s.sample == "corrected" for s in plan.schemes)
                ):
                    yield from _performance(
                        plan, population, evaluation, fits, key | {"sample": name}
                    )


def _balance(
    plan: Plan, population: Population, weights: Floats, key: dict[str, Any]
) -> Iterator[Result]:
    rows, size = [], float(weights.sum() ** 2 / (weights @ weights))
    for (variable, level), target, values in zip(
        population.terms, population.means, population.values.T, strict=True
    ):
        known = ~np.isnan(values)
        before = values[known].mean()
        after = np.average(values[known], weights=weights[known])
        spread = values[known].std() or 1
        rows.append(
            Balance(
                variable=variable,
                level=level,
                before=before,
                after=after,
                target=target,
                difference=(before - target) / spread,
                remaining=(after - target) / spread,
            )
        )
        term = variable if level is None else f"{variable}={level}"
        yield Estimate(
            measure="standardised_difference",
            term=term,
            estimate=rows[-1].difference,
            method="before weighting",
            **key,
        )
    label = plan.study.spec.transport[population.name].label or population.name
    yield Estimate(
        measure="effective_sample_size",
        estimate=float(size),
        method="Kish’s",
        n=len(weights),
        **key,
    )
    yield PopulationRow(
        variant=key["variant"],
        label=label,
        rows=population.rows,
        balance=rows,
        size=size,
        heaviest=float(weights.max()),
    )
    if size < THIN * len(weights):
        yield PoorOverlap(
            population=label,
            rows=len(weights),
            repeats=plan.cohort.units is not None,
            effective_size=size,
        )


def _weighted(target: Target, rows: Integers, weights: Floats, x: Floats) -> Transported:
    """Censoring may depend on what was balanced, as it does wherever the sicker leave sooner."""
    outcome = target.outcome.take(rows)
    followed: Floats | float = 1.0
    if target.horizon is not None:
        timed = cast(AtHorizon, outcome)
        if isinstance(own := timed.censoring, CovariateCensoring):
            x = np.column_stack([x, own.fit.scores])
        covariates = Covariates(
            tuple((str(i), None) for i in range(x.shape[1])), tuple(x.T), rows=rows
        )
        followed = replace(
            timed, censoring=covariates.estimate(timed.timeline, timed.horizon)
        ).weights
    return Transported(target.name, outcome.events, weights * followed, weights)


def _require_enough(outcome: Transported) -> None:
    if min(map(outcome.effective, (outcome.events, ~outcome.events))) < FEWEST:
        raise Undefined(
            f"once weighted, the events or the non-events are worth fewer than {FEWEST}"
        )


def _shift(risks: Floats, weights: Floats, rate: float) -> float:
    """What to add to the log odds, for the weighted mean risk to be `rate`."""
    linear = log_odds(risks)
    return float(brentq(lambda a: np.average(expit(linear + a), weights=weights) - rate, -99, 99))


def _performance(
    plan: Plan, population: Population, evaluation: Evaluation, fits: Fits, key: dict[str, Any]
) -> Iterator[Estimate]:
    """From the first repeat. The weights and the fits are taken as fixed."""
    procedure, made = evaluation.procedure, evaluation.first_repeat(fits)
    crossed = len(made) > 1
    if not made:
        return
    answered = np.concatenate(
        [
            np.ones(len(m.rows), bool)
            if m.forecast.rejected is None
            else m.forecast.rejected[:, 0] == 0
            for m in made
        ]
    )
    rows, values = (
        np.concatenate([getattr(each, name) for each in made])[answered]
        for name in ("rows", "values")
    )
    folds = np.repeat(np.arange(len(made)), [len(each.rows) for each in made])[answered]
    weights, units = balancing_weights(population.values[rows], population.means), plan.cohort.units
    selection = MeasureSelection(procedure.method.output(), plan.thresholds_of(procedure), MEASURED)
    if weights is not None:
        size = weights.sum() ** 2 / (weights @ weights)
        yield Estimate(
            model=procedure.name,
            measure="effective_rows_scored",
            estimate=float(size),
            method="Kish’s",
            n=len(rows),
            **key,
        )
    for column, target in enumerate(plan.cohort.outcome.targets()):
        mix, fault = (
            (np.ones(len(rows)), "these rows can’t be weighted to it")
            if weights is None
            else (weights, "")
        )
        try:
            outcome = _weighted(target, rows, mix, population.values)
            _require_enough(outcome)
        except Undefined as reason:
            events = target.outcome.events[rows]
            outcome, fault = Transported(target.name, events, mix, mix), fault or str(reason)
        scored = Scored(
            outcome,
            values[:, column],
            None if units is None else units[rows],
            folds if crossed else None,
            sites=None
            if plan.cohort.clustering_sites is None
            else plan.cohort.clustering_sites[rows],
        )
        subset = Subset(column, Target(target.name, outcome, target.horizon), "", answered, None)
        rate = plan.study.spec.transport[population.name].rates.get(target.name)
        if rate and weights is not None and procedure.method.output() == "risk":
            yield Estimate(
                model=procedure.name,
                outcome=target.name,
                measure="intercept_shift",
                horizon=target.horizon,
                estimate=_shift(values[:, column], weights, rate),
                method=f"to a rate of {rate:g}, taken as exact",
                **key,
            )
        for quantity in selection.quantities(subset):
            try:
                if fault:
                    raise Undefined(fault)
                found = fixed_interval(quantity.measure, quantity.compute(scored), scored)
            except Undefined as reason:
                found = Interval(reason=str(reason))
            yield estimate_row(key | {"model": procedure.name}, subset, quantity, found, scored)
