"""A target population's means, and the cohort's own values of the same terms."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from riskwright.arrays import Floats
from riskwright.cohort.cohort import Cohort
from riskwright.cohort.endpoints.status import matching
from riskwright.cohort.reading.sheet import Sheet, VariableDefinitions
from riskwright.errors import listing, suggest
from riskwright.kernels.balancing import balancing_weights
from riskwright.study import Study
from riskwright.study.schema import TransportSpec

Term = tuple[str, str | None]  # a variable, and a level of it


@dataclass(frozen=True, eq=False)
class Population:
    name: str
    terms: list[Term]
    means: Floats
    values: Floats  # by row of the cohort; NaN where missing
    rows: int | None  # of its file


def variables_of(spec: TransportSpec) -> list[str]:
    return list(
        dict.fromkeys([*spec.variables, *(key.partition("=")[0].strip() for key in spec.means)])
    )


def load_population(
    study: Study, name: str, recipe: VariableDefinitions, cohort: Cohort
) -> Population:
    spec, key, error = study.spec.transport[name], ("transport", name), study.document.error
    held, rows = {n: cohort.variables[n] for n in recipe.inputs(variables_of(spec))}, None
    for variable in variables_of(spec):
        if held[variable].type == "date" or len(held[variable].levels or []) > 30:
            raise error(
                key,
                f"{variable!r} has too many values to balance. Derive a number or groups from it.",
            )
    outcomes = [target.name for target in cohort.outcome.targets()]
    for rated in spec.rates:
        if outcomes.count(rated) != 1:
            problem = "A rate needs a study with one horizon."
            if rated not in outcomes:
                problem = suggest(rated, outcomes)
            raise error(
                (*key, "rates", rated), f"{rated!r} is not a single outcome here. {problem}"
            )
    if spec.means:
        terms = [_term(study, (*key, "means", text), cohort) for text in spec.means]
        means = np.array(list(spec.means.values()))
    else:
        sheet = Sheet(
            study.source(spec.data, (*key, "data")),
            VariableDefinitions({**recipe.dictionary, **held}, recipe.derive),
            spec.variables,
            strict=False,
        )
        frame, rows = sheet.checked(spec.variables, study.document.where(key)), sheet.table.rows
        terms = [(v, level or None) for v in spec.variables for level in held[v].levels or [""]]
        means = pd.DataFrame(_values(frame, terms)).mean().to_numpy()
    values = _values(cohort.frame, terms)
    ranges = pd.DataFrame(values).agg(["min", "max"]).T.to_numpy()
    for (variable, level), mean, (low, high) in zip(terms, means, ranges, strict=True):
        if not low <= mean <= high:
            term = variable if level is None else f"{variable}={level}"
            raise error(
                key,
                f"the target's mean of {term} is {mean:g}, and the cohort's values run from "
                f"{low:g} to {high:g}. Weighting can only reach a mean within that range. Check "
                "the units, and give shares as 0.3 and not as 30.",
            )
    if balancing_weights(values, means) is None:
        raise error(
            key, "no weights give the cohort all these means at once. Balance fewer variables."
        )
    return Population(name, terms, means, values, rows)


def _term(study: Study, key: tuple[str, ...], cohort: Cohort) -> Term:
    name, _, level = (part.strip() for part in key[-1].partition("="))
    if (levels := cohort.variables[name].levels) is None and not level:
        return name, None
    found = [own for own in levels or [] if matching(pd.Series([own]), [level])[0]]
    if not found:
        example = (
            f"as in `{name}={levels[-1]}: 0.3`. It has {listing(levels)}"
            if levels
            else f"as `{name}`, with no level"
        )
        raise study.document.error(key, f"give this {example}.")
    return name, found[0]


def _values(frame: pd.DataFrame, terms: list[Term]) -> Floats:
    columns = [
        frame[name] if level is None else (frame[name] == level).where(frame[name].notna())
        for name, level in terms
    ]
    return np.column_stack([column.to_numpy(dtype=float) for column in columns])
