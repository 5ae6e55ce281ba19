"""Cut points, the cross-table of the index test, and what its indeterminate results could hide."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any, cast

import numpy as np
import pandas as pd

from riskwright.arrays import Flags
from riskwright.cohort import LoadedCohort
from riskwright.measures.base import MEASURES, Scored, suited
from riskwright.measures.fixed import fixed_interval
from riskwright.models.stored.locks import LockedMethod
from riskwright.outcomes import Binary, Sampled
from riskwright.outcomes.sampled import Surveyed
from riskwright.results import Estimate, Result, Results
from riskwright.results.findings.performance import ManyIndeterminate
from riskwright.results.tables.diagnostic import CrossTableRow, CutPointRow, IndexTestRow, LockFacts
from riskwright.validation.cut_points import PRIMARY, Cut, cuts_of
from riskwright.validation.evaluation.evaluator import Evaluation
from riskwright.validation.plan import Plan, Sample
from riskwright.validation.running.runner import Fits
from riskwright.validation.running.tasks import Fit, Need

MANY_INDETERMINATE = 0.1


def _chosen(fit: Fit) -> list[float]:
    return [] if fit.fitted.cuts is None else fit.fitted.cuts[-1].tolist()


def needs(plan: Plan) -> list[Need[list[float]]]:
    return [Need(procedure, plan.final, _chosen) for procedure in plan.procedures]


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
    spec, index = plan.study.spec, plan.index_test
    for need in needs(plan):
        yield from _cut_points(plan, need, fits)
    if not spec.diagnostic:
        return
    lock = None
    if isinstance(method := index.method, LockedMethod):
        compared = plan.cohort.ids is not None and method.same_ids is not False
        lock = LockFacts(
            hash=method.lock.hash,
            created=method.lock.terms.created,
            named=bool(method.hash),
            goals=bool(method.lock.terms.goals),
            ids_checked=bool(method.lock.patients) and compared,
        )
    gate = len(index.gate.names) if index.gate else None
    yield IndexTestRow(index_test=index.name, lock=lock, gate=gate)
    cut = cuts_of(plan, index).get(PRIMARY)
    if not cut or not isinstance(plan.cohort.outcome, Binary):
        return
    for sample in (sample for sample in plan.samples if cut.name_in(sample)):
        for evaluation in (each for each in sample.evaluations if each.procedure is index):
            if len(patients := _patients(plan, sample, evaluation, fits, cut)):
                yield from _cross_table(plan, sample, cut, patients)


def _cut_points(plan: Plan, need: Need[list[float]], fits: Fits) -> Iterator[CutPointRow]:
    (chosen,), rules = fits.done(need), plan.study.spec.cut_rules
    for role, cut in cuts_of(plan, need.procedure).items():
        yield CutPointRow(
            model=need.procedure.name,
            role=role,
            value=chosen[rules.index(cut.rule)] if cut.rule else cast(float, cut.threshold),
            threshold=cut.threshold,
            variant=cut.variant,
            set_by=cut.set_by(role),
            aim=cut.rule.aim if cut.rule else None,
            cohort=cut.rule.cohort if cut.rule else None,
        )


def _patients(
    plan: Plan, sample: Sample, evaluation: Evaluation, fits: Fits, cut: Cut
) -> pd.DataFrame:
    """A row for each, with their result; in cross-validation, from the first repeat."""
    loaded: LoadedCohort = next(
        each for each in (plan.development, *plan.externals) if each.cohort is sample.cohort
    )
    outcome, parts = cast(Binary, sample.cohort.outcome), []
    for made in evaluation.first_repeat(fits):
        own = made.forecast
        limit: Any = (
            own.cuts[:, 0, plan.study.spec.cut_rules.index(cut.rule)]
            if cut.rule and own.cuts is not None
            else cut.threshold
        )
        result = np.where(own.values[:, 0] >= limit, "positive", "negative")
        part = {
            "event": outcome.events[made.rows],
            "stratum": outcome.codes[made.rows] if isinstance(outcome, Sampled) else 0,
            "arm": loaded.arm_of[sample.cohort.frame.index[made.rows]]
            if loaded.arm_of is not None
            else "",
            "unit": made.rows if sample.cohort.units is None else sample.cohort.units[made.rows],
            "result": result
            if own.rejected is None
            else np.where(own.rejected[:, 0], "rejected", result),
        }
        parts.append(pd.DataFrame(part))
    if parts and (lost := loaded.unanswered) is not None:
        # A holdout takes its share of them, of each outcome.
        share, lost = sum(map(len, parts)) / len(outcome), lost.sort_values(["event", "stratum"])
        lost = lost[np.diff(np.ceil(np.arange(len(lost) + 1) * share)) > 0]
        parts.append(lost.assign(unit=len(outcome) + np.arange(len(lost)), result="unanswered"))
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()


def _cross_table(plan: Plan, sample: Sample, cut: Cut, patients: pd.DataFrame) -> Iterator[Result]:
    key: dict[str, Any] = {
        "model": cut.procedure.name,
        "sample": sample.name_for(cut.procedure) or sample.name,
    }
    counts = patients.groupby(["arm", "result", "event"]).size()
    for (arm, result, event), n in counts.items():
        yield CrossTableRow(**key, arm=arm, result=result, event=bool(event), n=int(n))
    events: Flags = patients.event.to_numpy(bool)
    open_: Flags = patients.result.isin(["rejected", "unanswered"]).to_numpy()
    if not open_.any():
        return
    key |= {
        "analysis": "indeterminate",
        "outcome": plan.outcome_name,
        "n": len(events),
        "events": int(events.sum()),
    }
    yield Estimate(measure="indeterminate", estimate=int(open_.sum()), method="a count", **key)
    outcome = Binary(plan.outcome_name, events)
    if isinstance(sampled := sample.cohort.outcome, Surveyed):
        return  # the worst case would not be weighted
    if isinstance(sampled, Sampled):
        outcome = sampled.design.weigh(outcome.name, events, patients.stratum.to_numpy())
    flags = np.where(open_, ~events, patients.result == "positive") * 1.0
    scored = Scored(
        outcome, flags, None if sample.cohort.units is None else patients.unit.to_numpy()
    )
    for name, among in (("sensitivity", events), ("specificity", ~events)):
        if among.any():
            measure = suited(MEASURES, type(outcome))[name]
            found = fixed_interval(measure, measure.compute(scored, 0.5), scored)
            found = replace(found, method=f"{found.method}; every indeterminate result is wrong")
            yield Estimate(
                measure=name, variant="worst case", threshold=cut.threshold, **key, **asdict(found)
            )
    if open_.mean() > MANY_INDETERMINATE and sample.name not in ("cv", "holdout"):
        yield ManyIndeterminate(
            place=plan.place(sample.name),
            percent=100 * open_.mean(),
            repeats=sample.cohort.units is not None,
        )
