"""Everything that can be checked before a model is fitted."""

from collections.abc import Iterator

import pandas as pd

from riskwright.cohort import Loaded
from riskwright.cohort.build import (
    DEVELOPMENT,
    Columns,
    load_development,
    load_external,
    study_recipe,
)
from riskwright.cohort.gaps import gap_rules
from riskwright.cohort.sheet import Recipe
from riskwright.errors import InputError, listing, suggest
from riskwright.models.given import GivenMethod
from riskwright.models.neighbours import MOST_ROWS
from riskwright.models.procedure import Procedure
from riskwright.models.watching import rule_problem
from riskwright.pipeline.lineup import Entry, line_up
from riskwright.pipeline.published import Additions
from riskwright.study import Study
from riskwright.study.schema import HoldoutSpec
from riskwright.validation.calendar import make_calendar, timing_columns
from riskwright.validation.choosing import choose_scheme
from riskwright.validation.plan import Origin, Plan

MOST_LEVELS, MOST_SUBGROUPS = 200, 30


def make_plans(study: Study) -> list[Plan]:
    """The study's own outcome first, and then each of its others."""
    others = enumerate(study.spec.other_outcomes)
    return [
        make_plan(study),
        *(make_plan(study.of_other_outcome(i), each.models) for i, each in others),
    ]


def make_plan(study: Study, only: list[str] | None = None) -> Plan:
    spec, where = study.spec, study.document.where
    recipe, added = study_recipe(study), Additions()
    entries = line_up(study, recipe, added)
    recipe = Recipe({**recipe.dictionary, **added.dictionary}, {**recipe.derive, **added.derive})
    _refuse(_naming_problems(study, entries, only or []))
    shown = [
        name for name, e in entries.items() if only is None or {name, e.origin.family} & set(only)
    ]
    inputs = {name: entries[name].inputs for name in shown}
    given = {name for name in shown if isinstance(entries[name].method, GivenMethod)}
    validations = study.validations()
    for validation, key in validations:
        if (
            isinstance(validation, HoldoutSpec)
            and validation.values
            and validation.column == spec.id
        ):
            raise study.document.error(
                key,
                "the report would print these ids. Mark the patients in a column, and use that.",
            )
    columns = Columns(
        predictors={c: k for n in shown if n not in given for c, k in inputs[n].items()},
        given={c: k for n in shown if n in given for c, k in inputs[n].items()},
        drawn=[name for name in added.drawn if any(name in each for each in inputs.values())],
        subgroups={name: ("subgroups", index) for index, name in enumerate(spec.subgroups)},
        design={
            v.column: (*k, "column")
            for v, k in validations
            if isinstance(v, HoldoutSpec) and v.column
        }
        | ({spec.cluster: ("cluster",)} if spec.cluster else {})
        | timing_columns(study),
    )
    development = load_development(study, recipe, columns)
    development.findings.extend(added.findings)
    variables, rules = (
        development.cohort.variables,
        gap_rules(spec.missing, recipe, columns.predictors),
    )
    built: dict[str, Procedure] = {}
    for name, entry in entries.items():
        if name in shown or any(name in entries[other].method.member_names() for other in shown):
            built[name] = Procedure(
                name,
                entry.method,
                {column: variables[column] for column in entry.inputs},
                spec.seed,
                [built[member] for member in entry.method.member_names()],
                [column for column in entry.inputs if rules.get(column) == "knn"],
                spec.choose_threshold,
            )
    procedures, origins = (
        [built[name] for name in shown],
        {name: entries[name].origin for name in built},
    )
    _refuse(
        _model_problems(study, list(built.values()), development, origins),
        _column_problems(study, development, columns),
    )
    externals = [load_external(study, name, recipe, columns, development) for name in spec.external]
    _refuse(
        *(_value_problems(study, loaded, procedures, rules) for loaded in (development, *externals))
    )
    learners = [procedure for procedure in procedures if procedure.method.learns]
    wanted = [
        (v, key)
        for v, key in validations
        if learners or spec.choose_threshold or isinstance(v, HoldoutSpec)
    ]
    schemes = [
        s for v, key in wanted if (s := choose_scheme(v, development, spec.seed, where(key)))
    ]
    for procedure in learners:
        if schemes and not any(scheme.suits(procedure.method) for scheme in schemes):
            raise study.document.error(
                ("validation",),
                "the optimism bootstrap is for regression models. It would flatter "
                f"{procedure.name!r}, "
                "which can remember its training rows. Use cv, or both: `validation: [cv, "
                "bootstrap]`.",
            )
    calendar = make_calendar(study, development)
    plan = Plan(
        study,
        recipe,
        development,
        externals,
        procedures,
        schemes,
        calendar,
        origins,
        set(added.derive),
    )
    _refuse(_comparison_problems(plan))
    if spec.watch and (
        problem := rule_problem(plan.watch_rule, plan.watched.method.output() == "risk")
    ):
        raise study.document.error(("watch", problem[0]), problem[1])
    return plan


def _naming_problems(study: Study, entries: dict[str, Entry], only: list[str]) -> Iterator[str]:
    spec, where = study.spec, study.document.where
    named = {
        "reference": [spec.reference.model] if spec.reference else [],
        "watch": [spec.watch.model] if spec.watch and spec.watch.model else [],
        "importance": [each.model for each in spec.importance],
        "featured": spec.featured,
        "other_outcomes": [name for name in only if name not in spec.models],
    }
    for key, names in named.items():
        for name in (name for name in names if name not in entries):
            yield f"{where((key,))}: there is no model {name!r}. {suggest(name, entries)}"


def _comparison_problems(plan: Plan) -> Iterator[str]:
    spec, where = plan.study.spec, plan.study.document.where
    for index, each in enumerate(spec.importance):
        procedure, place = plan.procedure(each.model), where(("importance", index))
        if not procedure.method.learns or not procedure.variables or plan.folds is None:
            yield (
                f"{place}: this is measured in cross-validation, for a fitted model with "
                "predictors."
            )
        elif each.forward and (procedure.members or plan.origins[each.model].update):
            yield (
                f"{place}: `forward` refits a model, which an ensemble or a published one does not "
                "allow."
            )
        elif [other.model for other in spec.importance].count(each.model) > 1:
            yield f"{place}: {each.model!r} is listed twice. Keep one."
    if spec.reference and (threshold := spec.reference.threshold) is not None:
        are_risks = plan.procedure(spec.reference.model).method.output() == "risk"
        if are_risks and not 0 < threshold < 1:
            yield (
                f"{where(('reference', 'threshold'))}: this is a risk between 0 and 1: 0.1 for 10%."
            )
    if "knn" in spec.missing.values() and len(plan.cohort) > MOST_ROWS:
        yield (
            f"{where(('missing',))}: `knn` takes up to {MOST_ROWS:,} rows, and there are "
            f"{len(plan.cohort):,}. Use `median`."
        )


def _refuse(*problems: Iterator[str]) -> None:
    if found := list(dict.fromkeys(problem for each in problems for problem in each)):
        raise InputError("\n".join(found))


def _model_problems(
    study: Study, procedures: list[Procedure], loaded: Loaded, origins: dict[str, Origin]
) -> Iterator[str]:
    for procedure in procedures:
        method = procedure.method
        if problem := method.problem(procedure.variables) or method.mismatch(loaded.cohort.outcome):
            yield (
                f"{study.document.where(('models', origins[procedure.name].family, problem[0]))}: "
                f"{problem[1]}"
            )


def _column_problems(study: Study, loaded: Loaded, columns: Columns) -> Iterator[str]:
    frame, variables, where = loaded.cohort.frame, loaded.cohort.variables, study.document.where
    for name, key in columns.predictors.items():
        count = len(variables[name].levels or [])
        if variables[name].type == "date":
            yield f"{where(key)}: {name!r} is a date. Derive a number from it, such as an age."
        elif count > MOST_LEVELS or (count > 20 and count > len(frame) / 2):
            yield (
                f"{where(key)}: {name!r} has {count:,} different texts, such as "
                f"{listing(variables[name].levels or [], 2)}. Group them, or leave it out."
            )
        elif name == "intercept":
            yield (
                f"{where(key)}: 'intercept' names the constant term. Derive a copy with another "
                "name."
            )
    for name, key in columns.subgroups.items():
        if frame[name].nunique() > MOST_SUBGROUPS or variables[name].type == "date":
            yield (
                f"{where(key)}: subgroups need a column of up to {MOST_SUBGROUPS} levels, and "
                f"{name!r} is not one. Derive one, as in `older: age >= 65`."
            )
    if cluster := study.spec.cluster:
        if frame[cluster].hasnans:
            yield (
                f"{_first(loaded, frame[cluster].isna(), cluster)}: the cluster is missing. Fill "
                "it in, or exclude such rows."
            )
        elif frame[cluster].nunique() < 2:
            yield f"{where(('cluster',))}: every row is in one cluster. Remove `cluster`."


def _value_problems(
    study: Study, loaded: Loaded, procedures: list[Procedure], rules: dict[str, str | None]
) -> Iterator[str]:
    frame, developing = loaded.cohort.frame, loaded.cohort.name == DEVELOPMENT
    gappy = {name: count for name in rules if (count := frame[name].isna().sum())}
    if unruled := [name for name in gappy if rules[name] is None]:
        first = unruled[0]
        counts = ", ".join(f"{name} {gappy[name]:,}" for name in unruled[:10])
        yield (
            f"{_first(loaded, frame[first].isna(), first)}: a predictor is missing (rows with "
            "gaps: "
            f"{counts}). Add `missing: median` or `missing: complete_case` to "
            f"{study.document.name}{', as its `default`' * bool(study.spec.missing)}."
        )
    for name in (name for name, count in gappy.items() if count == len(frame) and developing):
        yield f"{loaded.file}: {name!r} is missing in every row. Check the column, or leave it out."
    for procedure in (p for p in procedures if isinstance(p.method, GivenMethod)):
        for name in (name for name in procedure.variables if name in frame):
            values = frame[name]
            if values.dtype.kind != "f":
                yield f"{loaded.file}: {name!r} must hold numbers. Check the column."
            elif values.hasnans:
                yield (
                    f"{_first(loaded, values.isna(), name)}: the prediction is missing, and can't "
                    "be "
                    "imputed. Leave such rows out with `missing: complete_case` (`--complete-case` "
                    "for validate)."
                )
            elif (
                procedure.method.output() == "risk" and (wrong := (values < 0) | (values > 1)).any()
            ):
                yield (
                    f"{_first(loaded, wrong, name)}: {values[wrong].sort_index().iloc[0]:g} is not "
                    "a "
                    "risk from 0 to 1. Divide percentages by 100. For points, use `scale: score` "
                    "(`--score` for validate)."
                )


def _first(loaded: Loaded, wrong: pd.Series, column: str) -> str:
    return loaded.place(wrong.index[wrong].min(), column)
