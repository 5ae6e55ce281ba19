"""From a study's files to its cohorts."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from riskwright.arrays import Flags
from riskwright.cohort import refusals
from riskwright.cohort.cohort import Cohort, Loaded
from riskwright.cohort.expressions import Expression
from riskwright.cohort.follow_up import FollowUpReader
from riskwright.cohort.names import ByName
from riskwright.cohort.readers import BinaryReader, OutcomeReader
from riskwright.cohort.sheet import Recipe, Sheet
from riskwright.cohort.values import Refused
from riskwright.errors import InputError
from riskwright.results import Finding
from riskwright.study import Key, Study, Variable
from riskwright.study.outcome import OutcomeSpec
from riskwright.study.schema import Exclusion

DEVELOPMENT = "development"


@dataclass(frozen=True)
class Columns:
    """The columns that a run uses, each with the key of the study that names it."""

    predictors: Mapping[str, Key]  # of fitted models: every file must have them
    given: Mapping[str, Key] = field(default_factory=dict)  # existing predictions
    subgroups: Mapping[str, Key] = field(default_factory=dict)
    design: Mapping[str, Key] = field(default_factory=dict)  # used in development only

    @property
    def all(self) -> dict[str, Key]:
        return {**self.design, **self.subgroups, **self.given, **self.predictors}


@dataclass(frozen=True)
class _Source:
    name: str
    data: Any
    recipe: Recipe
    outcome: OutcomeSpec
    outcome_key: Key
    exclusions: list[tuple[Expression, str]]
    unit: str | None = None  # of time, as the development data settled it


def study_recipe(study: Study) -> Recipe:
    dictionary = study.dictionary(study.spec.dictionary, ("dictionary",))
    if (cluster := study.spec.cluster) is not None:
        entry = ByName(dictionary).get(cluster, Variable())
        dictionary[cluster] = entry.but(type=entry.type or "categorical")
    return Recipe(dictionary, _expressions(study, study.spec.derive, ("derive",)))


def load_development(study: Study, recipe: Recipe, columns: Columns) -> Loaded:
    spec = study.spec
    refusals.refuse_leaks(study, recipe, {**columns.predictors, **columns.given}, columns.subgroups)
    data, exclusions = study.source(spec.data, ("data",)), _exclusions(study, spec.exclude, ())
    source = _Source(DEVELOPMENT, data, recipe, spec.outcome, ("outcome",), exclusions)
    return _load(study, source, columns)


def load_external(
    study: Study, name: str, recipe: Recipe, columns: Columns, development: Loaded
) -> Loaded:
    """Predictors must have the type and levels that they had in development."""
    spec, key = study.spec.external[name], ("external", name)
    held = {n: development.cohort.variables[n] for n in recipe.inputs(columns.predictors)}
    mapping = Recipe(
        {**recipe.dictionary, **held},
        recipe.derive,
        spec.columns,
        _expressions(study, spec.derive, (*key, "derive")),
        study.dictionary(spec.dictionary, (*key, "dictionary")),
    )
    source = _Source(
        name,
        study.source(spec.data, key),
        mapping,
        spec.outcome or study.spec.outcome,
        (*key, "outcome") if spec.outcome else key,
        _exclusions(study, study.spec.exclude, ())
        if spec.exclude is None
        else _exclusions(study, spec.exclude, key),
        development.unit,
    )
    conditions = [column for rule, _ in source.exclusions for column in rule.columns]
    refusals.refuse_unknown_mappings(study, name, mapping, [*development.columns, *conditions])
    try:
        loaded = _load(study, source, replace(columns, design={}))
    except InputError as error:
        raise InputError(
            f"{error}\nIf this file differs from the development data, give it its own `columns`, "
            f"`derive`, `outcome` or `exclude` at {study.document.where(key)}."
        ) from None
    if spec.same_ids:
        refusals.refuse_overlap(
            study.document.where((*key, "same_ids")), development.cohort, loaded.cohort
        )
    if loaded.sha256 == development.sha256:
        message = f"The external cohort {name} is the development data, so it validates nothing."
        loaded.findings.append(Finding("not_external", "warning", message))
    return loaded


def _load(study: Study, source: _Source, columns: Columns) -> Loaded:
    spec, where, developing = study.spec, study.document.where, source.name == DEVELOPMENT
    conditions = [name for expression, _ in source.exclusions for name in expression.columns]
    named = [*source.outcome.columns, *filter(None, [source.outcome.start, spec.id])]
    wanted = [*columns.all, *named, *conditions]
    sheet = Sheet(source.data, source.recipe, wanted, strict=developing)
    kind: type[OutcomeReader] = FollowUpReader if spec.outcome.timed else BinaryReader
    reader = kind(sheet, source.outcome, where(source.outcome_key), spec.outcome, source.unit)
    gaps = reader.gaps()
    frame = pd.DataFrame(
        {
            name: sheet.column(name, where(key))
            for name, key in columns.all.items()
            if developing or name in columns.predictors or sheet.offers(name)
        },
        index=pd.RangeIndex(len(gaps)),
    )
    flow = _Flow(np.ones(len(frame), dtype=bool))
    for expression, reason in source.exclusions:
        flow.exclude_when(sheet, expression, reason)
    reader.refuse_half_known(np.flatnonzero(gaps & flow.kept))
    flow.exclude_missing_outcomes(gaps, sheet.table.name)
    if spec.missing == "complete_case":
        needed = frame.filter([*columns.predictors, *columns.given])
        flow.exclude(needed.isna().any(axis="columns").to_numpy(), "A predictor is missing")
    rows = np.flatnonzero(flow.kept)
    if not len(rows):
        steps = "; ".join(f"{reason}: {count:,}" for reason, count in flow.steps)
        raise InputError(f"{sheet.table.name}: every row is excluded ({steps}). Check these rules.")
    sheet.check(rows)
    refusals.refuse_two_spellings(study, sheet, columns.predictors)
    key: Key = ("dictionary",) if developing else ("external", source.name, "dictionary")
    entries = source.recipe.dictionary if developing else source.recipe.own
    flow.findings += refusals.unused_entries(sheet, entries, where(key))
    frame = frame.iloc[rows]
    outcome = reader.read(rows)
    cohort = Cohort(source.name, frame, outcome, _settled(sheet, frame))
    if spec.id and (developing or sheet.offers(spec.id)):
        cohort = _by_id(cohort, sheet.identifiers(spec.id, where(("id",))).iloc[rows], sheet)
    table = sheet.table
    return Loaded(
        cohort,
        table.name,
        table.sha256,
        table.rows,
        table.columns,
        table.where,
        flow.steps,
        flow.findings + reader.findings,
        reader.unit,
        reader.endpoints,
    )


@dataclass
class _Flow:
    kept: Flags
    steps: list[tuple[str, int]] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    def exclude(self, rows: Flags, reason: str) -> None:
        self.steps.append((reason, int((rows & self.kept).sum())))
        self.kept &= ~rows

    def exclude_when(self, sheet: Sheet, expression: Expression, reason: str) -> None:
        try:
            holds = sheet.evaluate(expression, self.kept).truth()
        except Refused as refusal:
            raise InputError(f"{expression.where}: {refusal}.") from None
        self.exclude(holds == 1, reason)
        if unknown := int((np.isnan(holds) & self.kept).sum()):
            message = (
                f"In {sheet.table.name}, a missing value left the exclusion “{reason}” undecided "
                f"for {unknown:,} of the rows. They were kept."
            )
            self.findings.append(Finding("exclusion_undecided", "note", message))

    def exclude_missing_outcomes(self, gaps: Flags, file: str) -> None:
        if count := int((gaps & self.kept).sum()):
            share = count / self.kept.sum()
            message = (
                f"In {file}, the outcome is missing for {count:,} of the rows ({share:.1%}). They "
                "were excluded, which biases the results if their risks differ from the others’."
            )
            self.findings.append(
                Finding("outcome_missing", "warning" if share > 0.05 else "note", message)
            )
            self.exclude(gaps, "The outcome is missing")


def _settled(sheet: Sheet, frame: pd.DataFrame) -> dict[str, Variable]:
    """The dictionary, with the levels that the cohort turned out to have."""
    variables = dict(sheet.variables)
    for name, variable in variables.items():
        if variable.type == "categorical" and name in frame:
            present = frame[name].cat.remove_unused_categories()
            variables[name] = variable.but(levels=list(present.cat.categories))
        elif variable.type == "categorical":
            variables[name] = variable.but(levels=list(sheet.column(name, "").cat.categories))
    return variables


def _by_id(cohort: Cohort, ids: pd.Series, sheet: Sheet) -> Cohort:
    """Order rows by id and then by content, so that the file's own order can't matter."""
    if ids.hasnans:
        row = ids.index[ids.isna()][0]
        raise InputError(f"{sheet.table.where(row)}: the id is missing. Give every row one.")
    units, distinct = pd.factorize(ids, sort=True)
    repeats = len(distinct) < len(ids)
    hashed = repeats and len(cohort.frame.columns)
    content = pd.util.hash_pandas_object(cohort.frame, index=False).to_numpy() if hashed else units
    fates = cohort.outcome.response().reshape(len(ids), -1).T
    order = np.lexsort((content, *fates, units))
    return replace(
        cohort,
        frame=cohort.frame.iloc[order],
        outcome=cohort.outcome.take(order),
        ids=ids.iloc[order],
        units=units[order] if repeats else None,
    )


def _expressions(study: Study, texts: Mapping[str, str], key: Key) -> dict[str, Expression]:
    return {n: Expression(text, study.document.where((*key, n))) for n, text in texts.items()}


def _exclusions(study: Study, rules: list[Exclusion], key: Key) -> list[tuple[Expression, str]]:
    return [
        (Expression(rule.when, study.document.where((*key, "exclude", index))), rule.reason)
        for index, rule in enumerate(rules)
    ]
