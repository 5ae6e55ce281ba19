"""Who was studied: the flow of patients, their characteristics, and what is missing."""

from collections.abc import Collection, Iterator
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from riskwright.arrays import Flags
from riskwright.cohort import Cohort, LoadedCohort
from riskwright.measures import Interval
from riskwright.measures.observed import observed_interval
from riskwright.results import Estimate, Result, Results
from riskwright.results.headcount import patients_among
from riskwright.results.tables.cohort import (
    CharacteristicRow,
    Excluded,
    Filled,
    FlowRow,
    FollowUp,
    HistogramRow,
    OutcomeRow,
    ReadAsMissingRow,
    Size,
    VariableRow,
    VariableSetRow,
)
from riskwright.results.tables.performance import SampleRow
from riskwright.study import Variable
from riskwright.validation.plan import UNFITTED, Plan
from riskwright.validation.running.runner import Fits
from riskwright.validation.schemes.resampling import Holdout

MOST_DESCRIBED = 100  # predictors; so many are signals, not characteristics
MOST_HISTOGRAMS, MOST_LEVELS = 48, 12


def results(plan: Plan, fits: Fits, so_far: Results) -> Iterator[Result]:
    yield from (VariableSetRow(name=n, members=m) for n, m in plan.variable_sets.items())
    yield OutcomeRow(
        label=plan.outcome_label,
        unit=plan.development.unit,
        leaks_checked=plan.kind.leakage(plan.cohort.outcome, {}) is not None,
        **plan.kind.stored_facts(),
    )
    yield from _variables(plan)
    yield from _samples(plan)
    yield from _histograms(plan)
    for loaded in (plan.development, *plan.externals):
        cohort = loaded.cohort
        for finding, fault in loaded.finding_cells.items():
            if not (fault and plan.identifiers.hides(fault.column)):  # it would quote an id
                yield finding
        yield _flow(plan, loaded)
        yield from (
            ReadAsMissingRow(cohort=cohort.name, variable=name, text=text, n=n)
            for name, counts in loaded.read_as_missing.items()
            for text, n in sorted(counts.items())
            if n and text != "nan" and not plan.identifiers.touches(name)
        )

        if cohort.outcome.event_flags is not None:
            yield from _event_rates(plan, cohort)
        columns = {"all": np.ones(len(cohort), dtype=bool)}
        if loaded is plan.development:
            columns |= cohort.outcome.status_groups()
        for name, rows in columns.items():
            yield from _characteristics(plan, cohort, name, rows)


def _described(plan: Plan) -> list[str]:
    spec = plan.study.spec
    terms = [name for procedure in plan.procedures for name in procedure.variables]
    # A published model's terms are described by the study's own columns that they come from.
    made_from = plan.recipe.inputs(name for name in terms if name in plan.borrowed)
    adjusting = [name for p in plan.learners for name in p.method.further_inputs()]
    used: Collection[str] = [
        n
        for n in (*terms, *adjusting, *made_from)
        if n not in plan.borrowed and n in plan.cohort.frame
    ]
    if len(plan.study.matched) > MOST_DESCRIBED:
        used = [name for name in used if name not in plan.study.matched or name in adjusting]
    used = dict.fromkeys([*used, *spec.describe])
    grouped = [name for name, variable in plan.recipe.dictionary.items() if variable.group]
    first = [name for name in (*grouped, *(spec.predictors or [])) if name in used]
    return list(dict.fromkeys([*first, *used, *spec.subgroups]))


def _variables(plan: Plan) -> Iterator[VariableRow]:
    described = dict.fromkeys(_described(plan))
    sources = [
        n
        for n in plan.recipe.inputs([*described, *plan.study.spec.outcome.columns])
        if n in plan.cohort.variables
    ]
    shown = {
        *described,
        *plan.borrowed,
        *(name for name in sources if len(plan.cohort.variables[name].levels or []) <= MOST_LEVELS),
        *plan.missing_rules,
        *(v for p in plan.populations for v, _ in p.terms),
    }
    for name in dict.fromkeys([*described, *plan.cohort.variables]):
        variable, derived = plan.cohort.variables[name], plan.recipe.derive.get(name)
        if plan.identifiers.touches(name):
            variable = variable.with_changes(recode={}, range=None, missing=[])
            if name not in described:
                variable = variable.with_changes(levels=None, labels={})
        yield VariableRow(
            name=name,
            label=variable.label or name,
            type=variable.type,
            unit=variable.unit,
            # An undeclared 0/1 column may as well be two sexes.
            yes_no=bool(derived or variable.labels)
            or plan.recipe.dictionary.get(name, Variable()).type == "binary",
            # Other columns' levels may be patients or sites.
            levels=variable.levels if name in shown else None,
            labels=variable.labels if name in shown else {},
            derived=plan.identifiers.shareable(derived.text) if derived else None,
            described=name in described,
            borrowed=name in plan.borrowed,
            group=variable.group,
            coded=name in described or name in sources,
            recode=variable.recode,
            range=variable.range,
            missing=variable.missing,
            filled=variable.if_missing
            and Filled(variable.if_missing, plan.development.filled.get(name, 0)),
        )


def _samples(plan: Plan) -> Iterator[SampleRow]:
    yield from (scheme.row() for scheme in (*plan.schemes, plan.final))
    yield SampleRow(name=UNFITTED, kind="validation", label="As given")
    for name, external in plan.study.spec.external.items():
        label = external.label or name
        yield SampleRow(
            name=name, kind="confirmation" if external.only else "external", label=label
        )


def _size(cohort: Cohort, rows: Flags) -> Size:
    n, patients = int(rows.sum()), patients_among(rows, cohort.units)
    size = Size(n=n, patients=patients, repeats=patients < n)
    if (flags := cohort.outcome.event_flags) is not None:
        size.events = int((flags & rows).sum())
        if cohort.units is not None:
            size.patients_with_event = patients_among(flags & rows, cohort.units)
            size.patients_with_non_event = patients_among(~flags & rows, cohort.units)
    return size


def _flow(plan: Plan, loaded: LoadedCohort) -> FlowRow:
    cohort, ended = loaded.cohort, loaded.cohort.outcome.follow_up_summary()
    predictors = cohort.frame.filter({*_described(plan), *plan.study.matched})
    flow = FlowRow(
        cohort=cohort.name,
        read=loaded.rows,
        excluded=[Excluded(reason=reason, n=count) for reason, count in loaded.excluded],
        incomplete=int(predictors.isna().any(axis="columns").sum()),
        follow_up=FollowUp(endpoints=loaded.endpoints, **ended) if ended else None,
        **dict(_size(cohort, np.ones(len(cohort), dtype=bool))),
    )
    if (ids := loaded.ids) is not None and ids.nunique() < ids.count():
        flow.ids_repeat, flow.patients_read = True, None if ids.hasnans else int(ids.nunique())
    if loaded is plan.development:
        flow.arms = loaded.arms
        if cluster := plan.study.spec.cluster:
            flow.clusters = int(cohort.frame[cluster].nunique())
        for holdout in (scheme for scheme in plan.schemes if isinstance(scheme, Holdout)):
            flow.training, flow.holdout = _size(cohort, holdout.train), _size(cohort, holdout.test)
    return flow


def _event_rates(plan: Plan, cohort: Cohort) -> Iterator[Estimate]:
    samples = {"" if cohort is plan.cohort else cohort.name: np.arange(len(cohort))}
    if cohort is plan.cohort:
        samples |= {
            s.sample: np.flatnonzero(s.test) for s in plan.schemes if isinstance(s, Holdout)
        }
    for sample, rows in samples.items():
        own = cohort if len(rows) == len(cohort) else cohort.narrowed([]).take(rows)
        for target in own.outcome.targets():
            rate = observed_interval(target.outcome, own.units, own.clustering_sites)
            if stated := target.outcome.stated_risk:
                rate = Interval(stated, method="as stated")
            yield Estimate(
                analysis="description",
                outcome=target.name,
                sample=sample,
                measure="event_rate",
                horizon=target.horizon,
                n=len(rows),
                events=int(target.outcome.events.sum()),
                **asdict(rate),
            )


def _characteristics(
    plan: Plan, cohort: Cohort, column: str, rows: Flags
) -> Iterator[CharacteristicRow]:
    for name in _described(plan):
        if name not in cohort.frame:
            continue
        values, variable = cohort.frame[name][rows], cohort.variables[name]
        yield CharacteristicRow(
            cohort=cohort.name,
            column=column,
            variable=name,
            n=len(values),
            missing=int(values.isna().sum()),
            **_summary(values.dropna(), variable.type),
        )


def _histograms(plan: Plan) -> Iterator[HistogramRow]:
    """Of the middle 99%, so that no one patient's value shows."""
    cohort = plan.cohort
    names = [n for n in _described(plan) if n in cohort.frame]
    for name in [n for n in names if cohort.variables[n].type == "continuous"][:MOST_HISTOGRAMS]:
        values = cohort.frame[name].dropna().to_numpy(dtype=float)
        if len(values) and (span := np.ptp(ends := np.quantile(values, [0.005, 0.995]))):
            width = float(f"{span / 20:.0e}")
            if whole := (values % 1 == 0).all():
                width = max(width, 1)
            first, last = np.floor(ends / width)
            edges = np.arange(first, last + 2) * width - 0.5 * whole
            counts = np.diff(np.searchsorted(np.sort(values), edges - 1e-9 * width))
            yield HistogramRow(variable=name, edges=edges.tolist(), counts=counts.tolist())


def _summary(values: pd.Series, kind: str | None) -> dict[str, Any]:
    if kind == "categorical":
        return {
            "counts": {level: int(n) for level, n in values.value_counts(sort=False).items() if n}
        }
    if kind == "binary":
        return {"counts": {"1": int(values.sum())}}
    return {"quartiles": values.quantile([0.25, 0.5, 0.75]).tolist() if len(values) else None}
