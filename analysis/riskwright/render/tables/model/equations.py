"""Each regression model in full: enough to compute a risk by hand."""

import math
from collections.abc import Iterator
from itertools import groupby

from riskwright.render.exhibits import Grid, exhibit
from riskwright.render.prose.names import phrase
from riskwright.render.prose.text import aligned, counted, joined, p_value, sentence, significant
from riskwright.render.reader import Reader
from riskwright.results import Estimate
from riskwright.results.tables.model import BaselineRow, ModelRow

DIGITS, MOST_TERMS = 5, 150


@exhibit()
def equations(reader: Reader) -> Iterator[Grid]:
    for model in (model for model in reader.models.values() if model.regression):
        plain = not reader.earlier and not reader.table(BaselineRow, model=model.name)
        if model.baseline or (model.origin.update and plain and not model.knots):
            continue  # the table of published models has it all
        yield from equations_of(reader, model)


def equations_of(reader: Reader, model: ModelRow) -> Iterator[Grid]:
    rows = reader.results.select(measure="coefficient", model=model.name)
    for (part, _), found in groupby(rows, lambda row: (row.variant, row.horizon)):
        terms = list(found)
        if part != "univariable" and sum(row.estimate != 0 for row in terms) <= MOST_TERMS:
            yield _equation(reader, model, terms)


def _equation(reader: Reader, model: ModelRow, found: list[Estimate]) -> Grid:
    name, first = model.name, found[0]
    parts = {term.name: term.parts for term in model.terms}
    inferred = any(not math.isnan(row.se) for row in found)
    kept = [row for row in found if row.estimate or inferred or row.term == "intercept"]
    columns = {"Term": [reader.term(parts.get(row.term, [])) or "Intercept" for row in kept]}
    for baseline in reader.table(BaselineRow, model=name):
        columns["Centre"] = [significant(baseline.centres[row.term], 10) for row in kept]
    columns["Coefficient"] = aligned([row.estimate for row in kept], DIGITS)
    if inferred:
        columns["Standard error"] = aligned([row.se for row in kept], 2)
        columns["P"] = [p_value(row.p) for row in kept]
    which = f", for the {first.variant}" if first.variant else ""
    which += f" at {reader.duration(first.horizon)}" if first.horizon else ""
    widths = {"Term": 3.0, "Centre": 0.7, "P": 0.7}
    return Grid(
        f"The full equation of {reader.named(name)}{which}.",
        list(columns),
        [widths.get(column, 1.1) for column in columns],
        list(zip(*columns.values(), strict=True)) or [["No terms", *[""] * (len(columns) - 1)]],
        " ".join(_notes(reader, model, first, inferred, dropped=len(found) - len(kept))),
    )


def _notes(
    reader: Reader, model: ModelRow, first: Estimate, inferred: bool, dropped: int
) -> Iterator[str]:
    if not first.variant and (penalty := reader.get("penalty", model.name, "apparent")):
        yield f"The penalty was {significant(penalty.estimate, 3)}."
    if not first.variant and (factor := reader.get("shrinkage", model.name, "apparent")):
        yield (
            f"Coefficients were shrunk by a factor of {significant(factor.estimate, 3)}, and have "
            "no standard errors."
        )
    elif not inferred:
        yield f"{sentence(first.reason)}."
    if dropped:
        yield f"The penalty set {counted(dropped, 'other term')} to zero."
    references = [
        f"{reader.level(name, levels[0])} ({reader.variable(name)})"
        for name in model.predictors
        if (levels := reader.variables[name].levels)
    ]
    if references:
        yield f"Reference levels, which add nothing: {joined(references)}."
    for name, knots in model.knots.items():
        yield (
            f"The knots of {phrase(reader.variable(name))} are "
            f"{joined(significant(knot, 6) for knot in knots)}."
        )
