"""Finds the columns that identify patients, and refuses a study that would print them."""

from collections.abc import Iterator, Mapping, Sequence
from math import ceil

import numpy as np
import pandas as pd

from riskwright.cohort import Cohort, LoadedCohort
from riskwright.cohort.build import Columns
from riskwright.cohort.checks import heuristics
from riskwright.cohort.cohort import holds_numbers
from riskwright.cohort.expressions.expression import Expression
from riskwright.cohort.reading.sheet import VariableDefinitions
from riskwright.cohort.targets import variables_of
from riskwright.results.headcount import patients_among
from riskwright.study import Key, Study
from riskwright.study.schema import ClusterSpec, HoldoutSpec
from riskwright.study.spelling import level_key
from riskwright.validation.identifiers import FEW_PATIENTS, Identifiers, ids_in, singles_out

SAMPLED_ROWS = 1000  # rows, in which a copy of the id shows
MANY_LEVELS = 20
THE_ID, MARKED = "is the id", "is marked as an `identifier`"
HOLDS_IDS = "holds patients' ids"
SINGLES = f"puts most patients alone or in groups of under {FEW_PATIENTS}"


def find_identifiers(
    study: Study, recipe: VariableDefinitions, cohorts: Sequence[LoadedCohort]
) -> Identifiers:
    """Return what could name a patient, from what the study declares and the columns hold.

    `cohorts` has the development data first.
    """
    variables = cohorts[0].cohort.variables
    ids = [loaded.ids for loaded in cohorts if loaded.ids is not None]
    columns = _declared(study, recipe, cohorts)
    for loaded in cohorts:
        columns = dict.fromkeys(map(level_key, _copies(loaded, ids)), HOLDS_IDS) | columns
    dates = {level_key(n) for n, v in variables.items() if v.type == "date"} & columns.keys()
    ruled = _identifying_in_rules(study, recipe, cohorts[0].cohort, columns.keys() - dates)
    sparse = list(_nearly_unique(study, cohorts[0]))
    values = {level_key(n): set(map(level_key, variables[n].levels or [])) for n in sparse}
    return Identifiers(recipe, dict.fromkeys(values, SINGLES) | columns, ruled, dates, values, ids)


def identifier_problems(
    study: Study, columns: Columns, identifiers: Identifiers, development: Cohort
) -> Iterator[str]:
    """Yield a message for each use of a column that would list single patients or their ids."""
    spec, where = study.spec, study.document.where
    listed: dict[str, Key] = {**columns.predictors, **columns.given, **columns.subgroups}
    listed |= {name: ("describe", index) for index, name in enumerate(spec.describe)}
    listed |= {spec.arms: ("arms",)} if spec.arms else {}
    for key, sampling in (
        (("sampling",), spec.sampling),
        *((("external", name, "sampling"), each.sampling) for name, each in spec.external.items()),
    ):
        listed |= {sampling.stratum: key} if sampling and sampling.stratum else {}
    for name, population in spec.transport.items():
        listed |= dict.fromkeys(variables_of(population), ("transport", name))
    for name, place in listed.items():
        if identifiers.hides(name):
            yield (
                f"{where(place)}: {name!r} {identifiers.columns[level_key(name)]}, so the results "
                "would identify patients. Remove it, or derive broader groups from it."
            )
    for validation, place in study.validations():
        if (
            isinstance(validation, ClusterSpec)
            and spec.cluster
            and _are_patients(development, development.frame[spec.cluster])
        ):
            yield (
                f"{where(place)}: the clusters of {spec.cluster!r} are single patients, or "
                "nearly, so each is too small to be scored and reported as a site. Use "
                "`validation: cv`. You can keep the key `cluster`, which still gives "
                "cluster-robust standard errors."
            )


def _are_patients(cohort: Cohort, groups: pd.Series) -> bool:
    patients = patients_among(np.ones(len(cohort), dtype=bool), cohort.units)
    return groups.nunique() >= patients or singles_out(groups, cohort.units)


def _declared(
    study: Study, recipe: VariableDefinitions, cohorts: Sequence[LoadedCohort]
) -> dict[str, str]:
    """Return the id and the columns marked `identifier`, under every name, with the reason."""
    spec = study.spec
    dictionaries = [recipe.dictionary, *(loaded.cohort.variables for loaded in cohorts)]
    dictionaries += [
        study.dictionary(each.dictionary, ("external", name, "dictionary"))
        for name, each in spec.external.items()
    ]
    entries = [pair for dictionary in dictionaries for pair in dictionary.items()]
    found = {level_key(name): MARKED for name, entry in entries if entry.identifier}
    ids = filter(None, [spec.id, *(each.id for each in spec.external.values())])
    found |= dict.fromkeys(map(level_key, ids), THE_ID)
    aliases = [(name, entry.column) for name, entry in entries if entry.column]
    aliases += [pair for each in spec.external.values() for pair in each.columns.items()]
    for first, second in (map(level_key, pair) for pair in aliases):
        if reason := found.get(first) or found.get(second):
            found = {first: reason, second: reason} | found
    return found


def _groupings(loaded: LoadedCohort) -> Mapping[str, pd.Series]:
    frame, variables = loaded.cohort.frame, loaded.cohort.variables
    return {n: frame[n] for n, v in variables.items() if v.type == "categorical" and n in frame}


def _copies(loaded: LoadedCohort, ids: Sequence[pd.Series]) -> Iterator[str]:
    """Yield the columns that repeat the id or its digits, or that have an id as a level."""
    cohort = loaded.cohort
    if cohort.ids is None:
        return
    texts = {n: [*(v.levels or []), *v.labels.values()] for n, v in cohort.variables.items()}
    if named := ids_in((text for own in texts.values() for text in own), ids):
        yield from (name for name, own in texts.items() if named.intersection(own))
    step = ceil(len(cohort) / SAMPLED_ROWS)
    own = cohort.ids.iloc[::step]
    digits = own.str.replace(r"\D", "", regex=True).replace("", pd.NA).astype(object)
    numbers = np.array([np.nan if pd.isna(each) else float(each) for each in digits])
    for name, column in cohort.frame.iloc[::step].items():
        if holds_numbers(column):
            same = column.to_numpy() == numbers
        else:
            same = column.astype(str).str.casefold().to_numpy() == own.str.casefold().to_numpy()
        if same.sum() > max(column.count() / 2, 2) and own[same].nunique() > 2:
            yield str(name)


def _nearly_unique(study: Study, loaded: LoadedCohort) -> Iterator[str]:
    """Yield the columns whose groups are single patients, or nearly."""
    spec, cohort = study.spec, loaded.cohort
    held_out = [v.column for v, _ in study.validations() if isinstance(v, HoldoutSpec) and v.values]
    groupings = dict(_groupings(loaded))
    groupings |= {n: cohort.frame[n] for n in (*spec.subgroups, *held_out) if n}
    if spec.arms and loaded.arm_of is not None:
        groupings[spec.arms] = pd.Series(loaded.arm_of[cohort.frame.index])
    yield from (name for name, groups in groupings.items() if singles_out(groups, cohort.units))
    # Of a column that only a rule reads, the cohort keeps the levels and not the rows.
    patients = patients_among(np.ones(len(cohort), dtype=bool), cohort.units)
    for name, variable in cohort.variables.items():
        count = len(variable.levels or [])
        if name not in cohort.frame and count >= max(MANY_LEVELS, patients / FEW_PATIENTS):
            yield name


def _identifying_in_rules(
    study: Study, recipe: VariableDefinitions, cohort: Cohort, identifiers: set[str]
) -> set[str]:
    """Return the identifiers, the id's sources, and all that is derived from any of them."""
    spec = study.spec
    derived = [*recipe.derive.items()]
    derived += [
        (name, Expression(text, ""))
        for each in spec.external.values()
        for name, text in each.derive.items()
    ]
    sources = [(level_key(name), set(map(level_key, e.columns))) for name, e in derived]
    found = identifiers.union(*(own for name, own in sources if name == level_key(spec.id or "")))
    found |= {
        level_key(name)
        for name, variable in cohort.variables.items()
        if variable.type == "continuous"
        and name not in cohort.frame
        and heuristics.ID.search(name)
        and not heuristics.SITE.search(name)
    }
    while more := {name for name, own in sources if own & found} - found:
        found |= more
    return found
