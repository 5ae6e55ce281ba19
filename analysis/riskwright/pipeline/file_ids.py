"""The ids in a data file, those of its excluded rows included."""

from collections.abc import Sequence

import pandas as pd

from riskwright.cohort import Loaded
from riskwright.cohort.expressions import Expression
from riskwright.cohort.sheet import Recipe, Sheet
from riskwright.study import Key, Study


def file_ids(study: Study, recipe: Recipe, cohorts: Sequence[Loaded]) -> dict[str, pd.Series]:
    """The id of each row of each file that has ids, by the name of its cohort.

    A cohort keeps only its own rows' ids, so a file from which rows were excluded is read again.
    """
    return {
        each.cohort.name: _read(study, recipe, each) if len(ids) < each.rows else ids
        for each in cohorts
        if (ids := each.cohort.ids) is not None
    }


def _read(study: Study, recipe: Recipe, loaded: Loaded) -> pd.Series:
    name, identifier = loaded.cohort.name, str(study.spec.id)
    key: Key = ("data",)
    if external := study.spec.external.get(name):
        key = ("external", name)
        mapped = {n: Expression(text, "") for n, text in external.derive.items()}
        own = study.dictionary(external.dictionary, (*key, "dictionary"))
        recipe = Recipe(recipe.dictionary, recipe.derive, external.columns, mapped, own)
    source = study.source((external or study.spec).data, key)
    sheet = Sheet(source, recipe, [identifier, *loaded.cohort.variables], strict=not external)
    sheet.problems = []  # the first reading has judged the cells
    try:
        return sheet.identifiers(identifier, study.document.where(("id",)))
    finally:
        sheet.table.close()
