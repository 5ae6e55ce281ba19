"""Refusing mistakes in a study's names that would otherwise change its results unnoticed."""

from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches

from riskwright.cohort.reading.names import ByName
from riskwright.cohort.reading.sheet import Sheet, VariableDefinitions
from riskwright.errors import InputError, suggest
from riskwright.results import Finding
from riskwright.results.findings.data import UnusedEntries
from riskwright.study import Key, Study, Variable
from riskwright.study.dictionary import unit_key
from riskwright.study.spelling import level_key


def refuse_leaks(
    study: Study,
    recipe: VariableDefinitions,
    inputs: Mapping[str, Key],
    subgroups: Mapping[str, Key],
) -> None:
    spec = study.spec
    derived = (
        recipe.derive[name].columns for name in spec.outcome.columns if name in recipe.derive
    )
    # A predictor may share a source with an outcome of several, as a baseline value does.
    sources = [columns[0] for columns in derived if len(columns) == 1]
    outcome = set(map(level_key, [*spec.outcome.columns, *sources]))
    for name, key in inputs.items():
        if outcome & set(map(level_key, recipe.inputs([name]))):
            raise study.document.error(
                key, f"{name!r} is the outcome, or is made from it. Remove it from the predictors."
            )
    for name, key in {**inputs, **subgroups, **dict.fromkeys(spec.describe, ("describe",))}.items():
        if recipe.dictionary.get(name, Variable()).identifier:
            raise study.document.error(
                key,
                f"the dictionary marks {name!r} as an `identifier`, so it can't be a predictor or "
                "a subgroup, or be described. Remove it from this list.",
            )
    if spec.id and (use := ByName({**inputs, **subgroups}).get(spec.id)):
        raise study.document.error(
            use,
            f"{spec.id!r} is the id, so it can't be a predictor or a subgroup. Remove it from "
            "this list.",
        )


def refuse_two_spellings(study: Study, sheet: Sheet, predictors: Mapping[str, Key]) -> None:
    seen: dict[str, str] = {}
    for name, key in predictors.items():
        first = seen.setdefault(level_key(name), name)
        if first != name and not {first, name} <= set(sheet.table.columns):
            raise study.document.error(
                key, f"{name!r} and {first!r} are one column. Use one spelling."
            )


def unused_entries(sheet: Sheet, entries: Mapping[str, object], where: str) -> Iterator[Finding]:
    """Yield a finding for entries that name no column. Raise if one looks like a misspelling."""
    fields = set(sheet.table.fields) if sheet.table.joined_from else set()
    unused = [
        name
        for name in entries
        if not sheet.offers(name) and name not in sheet.recipe.derive and name not in fields
    ]
    undescribed = {level_key(name): name for name in sheet.variables if name not in entries}
    for name in unused:
        if near := get_close_matches(level_key(name), undescribed, n=1, cutoff=0.8):
            raise InputError(
                f"{where}: {sheet.table.name} has no column {name!r}. Did you mean "
                f"{undescribed[near[0]]!r}? If not, give that column an entry of its own in the "
                "dictionary."
            )
    if unused:
        yield UnusedEntries(file=sheet.table.name, names=unused)


def refuse_unknown_mappings(
    study: Study, name: str, mapping: VariableDefinitions, known: Iterable[str]
) -> None:
    spec = study.spec.external[name]
    helpers = [column for each in mapping.mapped.values() for column in each.columns]
    outcome = spec.outcome.all_columns if spec.outcome else []
    valid = ByName(dict.fromkeys([*known, *mapping.derive, *helpers, *outcome], True))
    for section, entries in (("columns", spec.columns), ("derive", spec.derive)):
        for variable in entries:
            if variable not in valid:
                raise study.document.error(
                    ("external", name, section, variable),
                    f"the study has no variable {variable!r}. {suggest(variable, valid)}",
                )


def refuse_other_units(
    study: Study, name: str, mapping: VariableDefinitions, held: Mapping[str, Variable]
) -> None:
    for variable, ours in held.items():
        own = mapping.own.get(variable) or mapping.own.get(mapping.columns.get(variable, ""))
        if not (own and own.unit and ours.unit) or variable in mapping.mapped:
            continue
        if unit_key(own.unit) != unit_key(ours.unit):
            raise study.document.error(
                ("external", name, "dictionary"),
                f"{variable!r} is in {own.unit} here, and in {ours.unit} in the study. Convert it "
                f"in this cohort's `derive`, as in `{variable}: {variable} * 10`.",
            )
