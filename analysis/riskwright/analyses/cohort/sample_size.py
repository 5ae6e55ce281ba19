"""The sizes that Riley's criteria ask for, beside those that the study has.

The criteria are for independent patients, so each patient counts as one of their records.
"""

from collections.abc import Iterator
from typing import Any, cast

import numpy as np

from riskwright.errors import InputError, Undefined
from riskwright.measures import sample_size
from riskwright.measures.base import Scored
from riskwright.measures.discrimination.auc import auc
from riskwright.models.learned import Regression
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.procedure import Procedure
from riskwright.models.training import Training
from riskwright.outcomes import EventOutcome
from riskwright.results import Estimate, Result, Results
from riskwright.results.findings.performance import TooSmallToDevelop, TooSmallToValidate
from riskwright.results.headcount import patients_among
from riskwright.results.tables.cohort import SampleSizeRow
from riskwright.validation.patients import one_row_each, patient_shares
from riskwright.validation.plan import Plan
from riskwright.validation.running.runner import Fits

MOST_ROWS = 50_000


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
    if plan.cohort.outcome.stratified:
        return  # the criteria are for a cohort; `goals` sizes such a study
    yield from _development(plan)
    yield from _validation(plan, fits)


def _parameters(plan: Plan, procedure: Procedure) -> int:
    """Every candidate counts, whether or not it is kept."""
    cohort, method = plan.cohort, procedure.method
    frame = cohort.frame[list(procedure.variables)][:: 1 + len(cohort) // MOST_ROWS]
    if not isinstance(method, Regression):
        return len(Coding.learn(frame, procedure.variables, {}, [], complete=frame.columns).terms)
    return len(
        method.code(
            Training(frame, cohort.outcome, procedure.variables, None, 0, False, frame.columns)
        ).terms
    )


def _development(plan: Plan) -> Iterator[Result]:
    outcome = cast(EventOutcome, plan.cohort.outcome)
    units, expected = plan.cohort.units, plan.study.spec.sample_size
    n = patients_among(np.ones(len(outcome), dtype=bool), units)
    target = outcome.targets()[-1]
    timed = target.horizon is not None
    shares = patient_shares(units, len(outcome))
    events = float(shares @ outcome.events)
    risk = float(shares @ target.outcome.weigh(target.outcome.events))
    built = [
        p
        for p in plan.learners
        if p.variables and not p.members and plan.origins[p.name].update in ("", "refit")
    ]
    if not built or max(risk, target.outcome.risk) >= 1:
        return
    r2 = expected.r2 or (
        sample_size.r2_from_auc(expected.auc, events, timed)
        if expected.auc
        else sample_size.MODEST * sample_size.greatest_r2(events, timed)
    )
    stated, short = bool(expected.r2 or expected.auc), {}
    yield SampleSizeRow(r2=r2, stated=stated, auc=expected.auc)
    for procedure in built:
        if not (count := _parameters(plan, procedure)):
            continue
        key: dict[str, Any] = {
            "analysis": "sample_size",
            "model": procedure.name,
            "outcome": target.name,
            "sample": "apparent",
        }
        try:
            sizes = sample_size.for_development(count, r2, events, risk, timed, expected.shrinkage)
        except InputError as error:
            raise plan.study.document.error(("sample_size",), str(error)) from None
        yield Estimate(measure="candidate_parameters", estimate=count, **key)
        for term, size in (sizes | {"": max(sizes.values())}).items():
            yield Estimate(
                measure="patients_to_develop",
                term=term,
                estimate=size,
                method=f"for a Cox–Snell R² of {r2:.3g}",
                **key,
            )
        if n < max(sizes.values()):
            short[procedure.label] = max(sizes.values())
    if short:
        label = max(short, key=short.__getitem__)
        yield TooSmallToDevelop(
            severity="warning" if stated else "note",
            model=label,
            needed=short[label],
            patients=n,
            other_models=len(short) - 1,
            stated=stated,
        )


def _validation(plan: Plan, fits: Fits) -> Iterator[Result]:
    """For the cohorts of new patients; and, from resampling, for a later validation."""
    threshold = next(iter(plan.study.spec.thresholds), None)
    for sample in (s for s in plan.samples if not plan.has_one_outcome(s.name)):
        needed = []
        for each in (e for e in sample.evaluations if e.selection.scale == "risk"):
            subset = each.main_subset
            if (
                not (name := sample.name_for(each.procedure))
                or (scored := each.scored_once(fits, subset)) is None
            ):
                continue
            try:
                sizes, how = _sizes(scored, subset.target.horizon, threshold, plan.study.spec.seed)
            except Undefined:
                continue
            patients = patients_among(np.ones(len(scored), dtype=bool), scored.units)
            key: dict[str, Any] = {
                "analysis": "sample_size",
                "model": each.procedure.name,
                "outcome": subset.target.name,
                "sample": name,
            }
            for term, size in (sizes | {"": max(sizes.values())}).items():
                yield Estimate(
                    measure="patients_to_validate",
                    term=term,
                    estimate=size,
                    method=how,
                    n=patients,
                    **key,
                )
            if name not in ("apparent", "cv", "cluster"):
                needed.append((max(sizes.values()), patients))
        if needed and min(needed)[0] > min(needed)[1]:
            fewest, had = min(needed)
            yield TooSmallToValidate(place=plan.place(sample.name), needed=fewest, patients=had)


def _sizes(
    scored: Scored, horizon: float | None, threshold: float | None, seed: int
) -> tuple[dict[str, int], str]:
    if scored.outcome.stratified:
        raise Undefined("cases and controls were sampled apart")
    if horizon is not None:
        rows = np.arange(len(scored)) if scored.units is None else one_row_each(scored.units, seed)
        rows = rows[:: 1 + len(rows) // MOST_ROWS]
        thinned = Scored(scored.outcome.take(rows), scored.values[rows])
        return sample_size.by_scaling(thinned, threshold), "by scaling these rows’ own errors"
    weights = patient_shares(scored.units, len(scored))
    sizes = sample_size.for_validation(scored.values, weights, auc(scored).value, threshold)
    return sizes, "if these risks are calibrated"
