"""Everything that can be checked before a model is fitted."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from riskwright.cohort import Loaded
from riskwright.cohort.build import (
    DEVELOPMENT,
    Columns,
    load_development,
    load_external,
    study_recipe,
)
from riskwright.errors import InputError, listing
from riskwright.models import METHODS
from riskwright.models.procedure import Method, Procedure
from riskwright.models.watching import rule_problem
from riskwright.outcomes import Binary, TimeToEvent
from riskwright.study import Key, Study
from riskwright.study.schema import HoldoutSpec
from riskwright.validation.calendar import make_calendar, timing_columns
from riskwright.validation.choosing import choose_scheme
from riskwright.validation.plan import Plan

MOST_LEVELS, MOST_SUBGROUPS = 200, 30


def make_plan(study: Study) -> Plan:
    spec, where = study.spec, study.document.where
    methods = {name: _method(study, name, given) for name, given in spec.models.items()}
    inputs = {name: _inputs(study, name, method) for name, method in methods.items()}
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
        predictors={c: k for n in methods if methods[n].learns for c, k in inputs[n].items()},
        given={c: k for n in methods if not methods[n].learns for c, k in inputs[n].items()},
        subgroups={name: ("subgroups", index) for index, name in enumerate(spec.subgroups)},
        design={
            v.column: (*k, "column")
            for v, k in validations
            if isinstance(v, HoldoutSpec) and v.column
        }
        | ({spec.cluster: ("cluster",)} if spec.cluster else {})
        | timing_columns(study),
    )
    recipe = study_recipe(study)
    development = load_development(study, recipe, columns)
    variables = development.cohort.variables
    procedures = [
        Procedure(name, method, {column: variables[column] for column in inputs[name]}, spec.seed)
        for name, method in methods.items()
    ]
    _refuse(
        _model_problems(study, procedures, development),
        _column_problems(study, development, columns),
    )
    externals = [load_external(study, name, recipe, columns, development) for name in spec.external]
    _refuse(*(_value_problems(study, loaded, procedures) for loaded in (development, *externals)))
    learners = [procedure for procedure in procedures if procedure.method.learns]
    wanted = [(v, key) for v, key in validations if learners or isinstance(v, HoldoutSpec)]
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
    plan = Plan(study, recipe, development, externals, procedures, schemes, calendar)
    if spec.watch and (
        problem := rule_problem(plan.watch_rule, plan.watched.method.output() == "risk")
    ):
        raise study.document.error(("watch", problem[0]), problem[1])
    return plan


def _method(study: Study, name: str, given: Any) -> Method:
    if not name.strip():
        raise study.document.error(("models", name), "give the model a name.")
    if hasattr(given, "fit"):
        given = {"estimator": given}
    if isinstance(given, dict) and "estimator" in given:
        given = {"method": "classifier", **given}
    kind = TimeToEvent if study.spec.outcome.timed else Binary
    asked = given.get("method") if isinstance(given, dict) else None
    if isinstance(asked, str) and asked in METHODS and kind not in METHODS[asked]:
        raise study.document.error(
            ("models", name, "method"),
            f"`{asked}` needs the time to the event. Give `outcome` a `time` and a `horizon`.",
        )
    suited = {method: forms[kind] for method, forms in METHODS.items() if kind in forms}
    return study.by_method(suited, given, ("models", name))


def _inputs(study: Study, name: str, method: Method) -> dict[str, Key]:
    """The model's columns, each with the key that names it."""
    spec, own = study.spec, method.columns()
    key: Key = ("models", name, "predictors" if method.learns else "column")
    if own is None:
        if spec.predictors is None:
            raise study.document.error(
                ("models", name), "this model has no predictors. List them under `predictors`."
            )
        own, key = spec.predictors, ("predictors",)
    inputs: dict[str, Key] = {}
    for index, entry in enumerate(own):
        if method.learns and entry in spec.variable_sets:
            members = enumerate(spec.variable_sets[entry])
            inputs |= {member: ("variable_sets", entry, i) for i, member in members}
        else:
            inputs[entry] = (*key, index)
    for option, columns in method.extra_columns().items():
        inputs |= dict.fromkeys(columns, ("models", name, option))
    return inputs


def _refuse(*problems: Iterator[str]) -> None:
    if found := list(dict.fromkeys(problem for each in problems for problem in each)):
        raise InputError("\n".join(found))


def _model_problems(study: Study, procedures: list[Procedure], loaded: Loaded) -> Iterator[str]:
    for procedure in procedures:
        method = procedure.method
        if problem := method.problem(procedure.variables) or method.mismatch(loaded.cohort.outcome):
            yield f"{study.document.where(('models', procedure.name, problem[0]))}: {problem[1]}"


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


def _value_problems(study: Study, loaded: Loaded, procedures: list[Procedure]) -> Iterator[str]:
    frame, developing = loaded.cohort.frame, loaded.cohort.name == DEVELOPMENT
    predictors = dict.fromkeys(name for p in procedures if p.method.learns for name in p.variables)
    gappy = {name: count for name in predictors if (count := frame[name].isna().sum())}
    if gappy and study.spec.missing is None:
        first = next(iter(gappy))
        counts = ", ".join(f"{name} {count:,}" for name, count in list(gappy.items())[:10])
        yield (
            f"{_first(loaded, frame[first].isna(), first)}: a predictor is missing (rows with "
            "gaps: "
            f"{counts}). Add `missing: median` or `missing: complete_case` to "
            f"{study.document.name}."
        )
    for name in (name for name, count in gappy.items() if count == len(frame) and developing):
        yield f"{loaded.file}: {name!r} is missing in every row. Check the column, or leave it out."
    for procedure in (procedure for procedure in procedures if not procedure.method.learns):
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
