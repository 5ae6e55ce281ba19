"""Filling in missing values that have a known meaning, and finding the rule for the others."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

import pandas as pd

from riskwright.cohort.reading.names import ByName
from riskwright.errors import InputError
from riskwright.study import Variable
from riskwright.study.spelling import TRUTH, all_truths, level_key

if TYPE_CHECKING:
    from riskwright.cohort.reading.sheet import VariableDefinitions

NOT_RECORDED = "Not recorded"


def fill_known_missing(
    column: pd.Series, variable: Variable, name: str, learning: bool
) -> tuple[pd.Series, Variable]:
    """Return the column and its entry, with missing values set to no or to "Not recorded".

    Nothing is estimated from the data, so this can come before variables are derived. The level
    "Not recorded" is added only if `learning`, which is for the development data.
    """
    if variable.type == "binary" and variable.if_missing == "no":
        return column.fillna(0.0), variable
    categories = list(column.cat.categories) if variable.type == "categorical" else None
    if categories is not None and variable.if_missing == "category":
        levels = variable.levels or [level for level in categories if level != NOT_RECORDED]
        if NOT_RECORDED not in levels and not learning:
            return column, variable
        levels = list(dict.fromkeys([*levels, NOT_RECORDED]))
        ordered = column.cat.set_categories(list(dict.fromkeys([*levels, *categories])))
        return ordered.fillna(NOT_RECORDED), variable.with_changes(levels=levels)
    if categories is not None and all_truths(categories):
        no = next((level for level in categories if not TRUTH[level_key(level)]), "No")
        ordered = column.cat.set_categories(list(dict.fromkeys([no, *categories])))
        return ordered.fillna(no), variable
    kind = "a yes-or-no variable" if variable.if_missing == "no" else "a categorical variable"
    raise InputError(
        f"`missing: {{{name}: {variable.if_missing}}}` is for {kind}, and {name!r} is not one. "
        "Choose another rule, or change its `type` in the dictionary."
    )


def missing_rules(
    stated: Mapping[str, str], recipe: VariableDefinitions, names: Iterable[str]
) -> dict[str, str | None]:
    """Return, by variable, the study's rule for the values that are still missing."""
    found = {name: set(by_source(stated, recipe, name).values()) for name in names}
    return {
        name: next(
            rule for rule in ("multiple", "knn", "median", None, "complete_case") if rule in rules
        )
        for name, rules in found.items()
    }


def by_source(
    stated: Mapping[str, str], recipe: VariableDefinitions, name: str
) -> dict[str, str | None]:
    """Return the rule for a variable, or for each of its sources if any has a rule of its own."""
    rules = ByName(
        {n: r for n, r in stated.items() if n != "default" and r not in ("no", "category")}
    )
    inputs = recipe.inputs([name])
    if name in rules or not any(each in rules for each in inputs):
        return {name: rules.get(name, stated.get("default"))}
    ends = (each for each in inputs if each in rules or each not in recipe.derive)
    return {each: rules.get(each, stated.get("default")) for each in ends}
