"""From a study's files to its cohorts."""

import zlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd

from riskwright.arrays import Flags, Integers
from riskwright.cohort.checks import quality, refusals
from riskwright.cohort.checks.repeats import DeclaredColumns, find_repeats
from riskwright.cohort.cohort import Cohort, LoadedCohort
from riskwright.cohort.endpoints.readers import (
    OutcomeReader,
    UniformReader,
)
from riskwright.cohort.exclusions import Flow, Rule
from riskwright.cohort.expressions.expression import Expression
from riskwright.cohort.missing_values import by_source, missing_rules
from riskwright.cohort.ordering import in_order_of_id
from riskwright.cohort.reading.faults import Fault, Problem, Refusal, collecting_errors, problems_of
from riskwright.cohort.reading.names import ByName
from riskwright.cohort.reading.sheet import Sheet, VariableDefinitions
from riskwright.cohort.sampling import design_of, strata_of, weights_of
from riskwright.errors import InputError
from riskwright.outcomes import EventOutcome, Outcome
from riskwright.outcomes.sampled import Surveyed
from riskwright.results import Finding
from riskwright.results.findings.data import Draft, EventsJoined
from riskwright.results.tables.cohort import DEVELOPMENT, Arm, Excluded
from riskwright.study import Key, Study, Variable
from riskwright.study.kind import OutcomeKind
from riskwright.study.schema import Exclusion, SamplingSpec
from riskwright.study.spelling import level_key, tidy

INCOMPLETE = "A predictor is missing"  # its line in the flow diagram
MOST_ARMS = 8


@dataclass(frozen=True)
class Columns:
    """The columns that a run uses, each with the key of the study that names it."""

    predictors: Mapping[str, Key]  # of fitted models: every file must have them
    given: Mapping[str, Key] = field(default_factory=dict)  # existing predictions
    subgroups: Mapping[str, Key] = field(default_factory=dict)
    design: Mapping[str, Key] = field(default_factory=dict)  # used in development only
    drawn: Collection[str] = ()  # yes or no at random, for want of data
    optional: Mapping[str, Key] = field(default_factory=dict)  # described, or sources of others
    inspected: Collection[str] = ()  # the predictors that models learn from

    @property
    def all(self) -> dict[str, Key]:
        return {**self.design, **self.subgroups, **self.given, **self.predictors, **self.optional}


@dataclass(frozen=True)
class _Source:
    name: str
    data: Any
    recipe: VariableDefinitions
    outcome: OutcomeKind
    outcome_key: Key
    exclusions: list[Rule]
    unit: str | None = None  # of time, as the development data settled it
    sampling: SamplingSpec | None = None
    only: str | None = None
    id: str | None = None
    independent_rows: bool = False
    weights: str | None = None

    @property
    def key(self) -> Key:
        return () if self.name == DEVELOPMENT else ("external", self.name)


def study_recipe(study: Study) -> VariableDefinitions:
    dictionary = dict(
        study.dictionary(study.spec.dictionary, ("dictionary",))
        if study.entries is None
        else study.entries
    )
    if (cluster := study.spec.cluster) is not None:
        entry = ByName(dictionary).get(cluster, Variable())
        dictionary[cluster] = entry.with_changes(type=entry.type or "categorical")
    for name, rule in study.spec.missing.items():
        if rule in ("no", "category"):
            known = next((key for key in dictionary if level_key(key) == level_key(name)), name)
            entry = dictionary.get(known, Variable())
            kind = entry.type or ("categorical" if rule == "category" else None)
            dictionary[known] = entry.with_changes(if_missing=rule, type=kind)
    return VariableDefinitions(dictionary, _expressions(study, study.spec.derive, ("derive",)))


def load_development(study: Study, recipe: VariableDefinitions, columns: Columns) -> LoadedCohort:
    spec = study.spec
    refusals.refuse_leaks(study, recipe, {**columns.predictors, **columns.given}, columns.subgroups)
    data, exclusions = study.source(spec.data, ("data",)), _exclusions(study, spec.exclude, ())
    source = _Source(
        DEVELOPMENT,
        data,
        recipe,
        spec.outcome,
        ("outcome",),
        exclusions,
        sampling=spec.sampling,
        id=spec.id,
        independent_rows=spec.independent_rows,
        weights=spec.weights,
    )
    return _load(study, source, columns)


def load_external(
    study: Study,
    name: str,
    recipe: VariableDefinitions,
    columns: Columns,
    development: LoadedCohort,
) -> LoadedCohort:
    """Return an external cohort, whose predictors must have their development types and levels."""
    spec, key = study.spec.external[name], ("external", name)
    held = {n: development.cohort.variables[n] for n in recipe.inputs(columns.predictors)}
    outcomes = {
        n: v
        for n, v in development.cohort.variables.items()
        if v.labels and n in study.spec.outcome.columns and not spec.outcome
    }
    mapping = VariableDefinitions(
        {**recipe.dictionary, **held, **outcomes},
        recipe.derive,
        spec.columns,
        _expressions(study, spec.derive, (*key, "derive")),
        study.dictionary(spec.dictionary, (*key, "dictionary")),
    )
    data = study.source(spec.data, key)
    if spec.exclude is None:
        exclusions = _exclusions(study, study.spec.exclude, ())
    else:
        exclusions = _exclusions(study, spec.exclude, key)
    source = _Source(
        name,
        data,
        mapping,
        spec.outcome or study.spec.outcome,
        (*key, "outcome") if spec.outcome else key,
        exclusions,
        development.unit,
        spec.sampling,
        spec.only,
        spec.id or study.spec.id,
        spec.independent_rows or study.spec.independent_rows,
        spec.weights,
    )
    conditions = [column for rule in source.exclusions for column in rule.columns]
    refusals.refuse_unknown_mappings(
        study,
        name,
        mapping,
        [*development.table.columns, *development.cohort.variables, *conditions],
    )
    refusals.refuse_other_units(study, name, mapping, held)
    where = study.document.where(key)
    hint = (
        "If this file differs from the development data, give it its own `columns`, `derive`, "
        f"`outcome` or `exclude` at {where}."
    )
    try:
        loaded = _load(study, source, replace(columns, design={}))
    except InputError as error:
        raise Refusal(problems_of(error), hint=hint) from None
    own = [n for n in held if n not in recipe.derive]
    stated = [
        n
        for n in own
        if any(mapping.own.get(h, Variable()).unit for h in (n, mapping.columns.get(n, n)))
    ]
    with collecting_errors(loaded.problems):
        quality.check_external(development, loaded, own, stated, where, spec.same_ids)
    return loaded


def _load(study: Study, source: _Source, columns: Columns) -> LoadedCohort:
    """Return one file's cohort, with any bad cells listed in its `problems`.

    If a problem makes it impossible to go on, all that were found so far are raised together.
    """
    conditions = [name for rule in source.exclusions for name in rule.columns]
    stratum = source.sampling.stratum if source.sampling else None
    named = [*source.outcome.all_columns, *filter(None, [source.id, stratum, source.weights])]
    developing = source.name == DEVELOPMENT
    sheet = Sheet(source.data, source.recipe, [*columns.all, *named, *conditions], developing)
    if not (developing or isinstance(source.data, Path)):
        sheet.table.name += f" of {source.name}"
    sheet.problems = problems = list[Problem]()
    with collecting_errors(problems):
        loaded = _assemble(study, source, columns, sheet, problems)
        quality.check_values(loaded, sheet, source.outcome.columns)
        if developing:
            quality.check_predictors(loaded, sheet, columns.inspected, study.spec)
        if developing and study.spec.draft:
            loaded.findings.append(Draft())
        _check_independent_rows(study, source, loaded, sheet)
        loaded = quality.check_copies(loaded, sheet, source.id)
        sheet.table.close()
        return loaded
    raise Refusal(problems)


def _assemble(
    study: Study, source: _Source, columns: Columns, sheet: Sheet, problems: list[Problem]
) -> LoadedCohort:
    spec, where, developing = study.spec, study.document.where, sheet.strict
    read = []
    wanted = {
        n: key
        for n, key in columns.all.items()
        if developing or n in columns.predictors or sheet.offers(n)
    }
    for name, key in wanted.items():
        with collecting_errors(problems):
            sheet.column(name, where(key))
            read.append(name)
    reader = _reader(study, source, sheet)
    missing, flow = reader.missing_outcomes(), Flow(np.ones(sheet.table.rows, dtype=bool))
    for rule in source.exclusions:
        flow.apply(rule, sheet, columns.predictors)
    with collecting_errors(problems):
        reader.refuse_partial_endpoints(np.flatnonzero(missing & flow.kept))
    flow.exclude_missing_outcomes(missing, sheet.table.name)
    if "complete_case" in spec.missing.values():
        # Beside a model with predictors, an existing prediction is compared in those who have it.
        given = (n for n in columns.given if n in spec.missing or not columns.predictors)
        used = [name for name in (*columns.predictors, *given) if name in read]
        flow.exclude(_incomplete(sheet, spec.missing, used), INCOMPLETE)
    rows: Integers = np.flatnonzero(flow.kept)
    if not len(rows):
        steps = "; ".join(f"{reason}: {count:,}" for reason, count in flow.steps)
        raise InputError(f"{sheet.table.name}: every row is excluded ({steps}). Check these rules.")
    sheet.check(rows)
    with collecting_errors(problems):
        flow.findings += _check_names(study, source, columns, sheet)
    outcome, rows = _outcome(reader, rows, problems)
    if len(read) < len(wanted):
        raise Refusal([])
    frame = sheet.frame(read, rows)
    place = where(("sampling",) if developing else ("external", source.name, "sampling"))
    if sampling := source.sampling:
        events = cast(EventOutcome, outcome).events
        strata = strata_of(sampling, sheet, rows, events, place)
        outcome = design_of(sampling).weigh(spec.outcome.name, events, strata)
    if source.weights:
        weights = weights_of(source.weights, sheet, rows, where((*source.key, "weights")))
        outcome = Surveyed.of(spec.outcome.name, cast(EventOutcome, outcome).events, weights)
    arm = developing and (spec.arms or (sampling and sampling.stratum))
    arm_of = _arms(sheet, arm, where(("arms",)), named=bool(spec.arms)) if arm else None
    unanswered = None
    lost = np.flatnonzero(flow.unanswered() & ~missing)
    if len(lost) and (seen := reader.events(np.append(rows, lost))) is not None:
        events = seen[len(rows) :]
        if sampling:
            strata = strata_of(sampling, sheet, lost, events, place, whole=False)
        else:
            strata = np.zeros_like(lost)
        unanswered = pd.DataFrame(
            {"event": events, "stratum": strata, "arm": "" if arm_of is None else arm_of[lost]}
        )
    cohort, ids = Cohort(source.name, frame, outcome, _with_observed_levels(sheet, frame)), None
    if source.id and (developing or source.id != spec.id or sheet.offers(source.id)):
        with collecting_errors(problems):
            ids = sheet.identifiers(source.id, where((*source.key, "id")))
            cohort = in_order_of_id(cohort, ids.iloc[rows], sheet)
    for name in columns.drawn:  # after sorting, so that the file's order can't matter
        rng = np.random.default_rng([spec.seed, zlib.crc32(name.encode())])
        draws = rng.integers(2, size=len(rows)).astype(np.int8)
        cohort = replace(cohort, frame=cohort.frame.assign(**{name: draws}))
    return LoadedCohort(
        cohort,
        sheet.table,
        flow.steps,
        flow.findings + reader.findings,
        reader.unit,
        reader.endpoints,
        {name: int(missing[rows].sum()) for name, missing in sheet.filled.items()},
        arm_of,
        [] if arm_of is None else _flows_by_arm(flow, arm_of),
        unanswered,
        sheet.read_as_missing,
        problems,
        ids=ids,
    )


def _check_independent_rows(
    study: Study, source: _Source, loaded: LoadedCohort, sheet: Sheet
) -> None:
    """Refuse rows that would be taken for independent patients, and are not."""
    cohort, table, where = loaded.cohort, sheet.table, study.document.where
    if table.joined_from:
        loaded.findings.append(EventsJoined(file=table.name))
    named = source.id if source.id and sheet.offers(source.id) else None
    if source.independent_rows or (named and cohort.ids is None):
        return
    rows = cohort.frame.index if cohort.ids is None else cohort.ids.drop_duplicates().index

    def headings(*names: str | None) -> list[str]:
        return list(map(sheet.heading, source.recipe.inputs(filter(None, names))))

    first = islice(source.recipe.dictionary.items(), 1)
    known = DeclaredColumns(
        headings(named),
        headings(study.spec.cluster),
        headings(*cohort.frame, *source.outcome.columns),
        next((name for name, entry in first if entry.identifier), None),
    )
    if repeats := find_repeats(table, np.sort(rows), known):
        loaded.problems.append(repeats.message(table, where(source.key), named))


def _reader(study: Study, source: _Source, sheet: Sheet) -> OutcomeReader[Any]:
    outcome, where = study.spec.outcome, study.document.where(source.outcome_key)
    reader = type(outcome).reader
    if source.only:
        reader = partial(UniformReader, having=source.only == "events")
    return reader(sheet, source.outcome, where, outcome, source.unit, id=source.id)


def _outcome(
    reader: OutcomeReader[Any], rows: Integers, problems: list[Problem]
) -> tuple[Outcome, Integers]:
    """Return the outcome and its rows. Rows with a bad outcome are dropped, so checks can go on."""
    columns = set(map(reader.sheet.heading, reader.spec.all_columns))
    while True:
        if bad := [p.rows for p in problems if isinstance(p, Fault) and p.column in columns]:
            rows = np.setdiff1d(rows, np.concatenate(bad))
        if not len(rows):
            raise Refusal([])
        try:
            return reader.read(rows), rows
        except Refusal as refusal:
            problems += refusal.problems


def _check_names(study: Study, source: _Source, columns: Columns, sheet: Sheet) -> list[Finding]:
    where = study.document.where
    for name in study.spec.missing:
        if sheet.strict and name != "default":
            sheet.require(name, where(("missing", name)))
    for name in source.outcome.columns:
        if name in sheet.filled:
            raise study.document.error(
                ("missing", name), "a missing outcome can't be filled in. Remove this rule."
            )
    refusals.refuse_two_spellings(study, sheet, columns.predictors)
    key: Key = ("dictionary",) if sheet.strict else ("external", source.name, "dictionary")
    entries = source.recipe.dictionary if sheet.strict else source.recipe.own
    return list(refusals.unused_entries(sheet, entries, where(key)))


def _arms(sheet: Sheet, name: str, where: str, named: bool) -> np.ndarray | None:
    """Return each row's arm, or None.

    `named` is true if the study names its `arms`. Otherwise `name` is the sampling stratum, which
    is used only if it has few levels and no missing values.
    """
    column, labels = sheet.column(name, where), sheet.variables[name].labels
    if column.nunique() > MOST_ARMS or column.hasnans:
        if named:
            raise InputError(
                f"{where}: every row needs one of up to {MOST_ARMS} arms, but {name!r} has "
                "missing values or more arms than that. Check the column."
            )
        return None
    return np.array([labels.get(own := tidy(str(level)), own) for level in column], dtype=object)


def _flows_by_arm(flow: Flow, arm_of: np.ndarray) -> list[Arm]:
    return [
        Arm(
            arm=arm,
            read=int((arm_of == arm).sum()),
            excluded=[Excluded(reason=why, n=n) for why, n in flow.among(arm_of == arm) if n],
        )
        for arm in sorted(set(arm_of))
    ]


def _incomplete(sheet: Sheet, stated: Mapping[str, str], names: list[str]) -> Flags:
    missing = np.zeros(sheet.table.rows, dtype=bool)
    for name, rule in missing_rules(stated, sheet.recipe, names).items():
        for column, own in (by_source(stated, sheet.recipe, name) | {name: rule}).items():
            if own == "complete_case" and column in sheet.variables:
                missing |= sheet.column(column, "").isna().to_numpy()
    return missing


def _with_observed_levels(sheet: Sheet, frame: pd.DataFrame) -> dict[str, Variable]:
    """Return the dictionary, with the levels that occur in the cohort."""
    variables = dict(sheet.variables)
    for name, variable in variables.items():
        if variable.type == "categorical" and name in frame:
            present = frame[name].cat.remove_unused_categories()
            variables[name] = variable.with_changes(levels=list(present.cat.categories))
        elif variable.type == "categorical":
            variables[name] = variable.with_changes(
                levels=list(sheet.column(name, "").cat.categories)
            )
    return variables


def _expressions(study: Study, texts: Mapping[str, str], key: Key) -> dict[str, Expression]:
    return {n: Expression(text, study.document.where((*key, n))) for n, text in texts.items()}


def _exclusions(study: Study, rules: list[Exclusion], key: Key) -> list[Rule]:
    return [
        Rule.of(rule, study.document.where((*key, "exclude", index)))
        for index, rule in enumerate(rules)
    ]
