"""Each regression model in full: enough to compute a risk by hand."""

from collections.abc import Iterator

from riskwright.render.exhibits import Grid, exhibit
from riskwright.render.reader import Reader, Row
from riskwright.render.text import aligned, counted, joined, p_value, significant

DIGITS = 5


@exhibit()
def equations(reader: Reader) -> Iterator[Grid]:
    for model in (model for model in reader.models.values() if model["regression"]):
        name = model["name"]
        parts = {term["name"]: term["parts"] for term in model["terms"]}
        inferred = not reader.get("penalty", name, "apparent")
        found = reader.results.select(measure="coefficient", model=name)
        kept = [row for row in found if row.estimate or inferred or row.term == "intercept"]
        labels = (" × ".join(_part(reader, p) for p in parts.get(row.term, [])) for row in kept)
        columns = {
            "Term": [label or "Intercept" for label in labels],
            "Coefficient": aligned([row.estimate for row in kept], DIGITS),
        }
        if inferred:
            columns["Standard error"] = aligned([row.se for row in kept], 2)
            columns["P"] = [p_value(row.p) for row in kept]
        yield Grid(
            f"The full equation of {reader.named(name)}.",
            list(columns),
            [3.0, 1.1, 1.1, 0.7][: len(columns)],
            list(zip(*columns.values(), strict=True)),
            " ".join(_notes(reader, model, dropped=len(found) - len(kept))),
        )


def _part(reader: Reader, part: Row) -> str:
    name, unit = part["variable"], reader.variables[part["variable"]]["unit"]
    if part["level"] is not None:
        return f"{reader.variable(name)}: {reader.level(name, part['level'])}"
    if part["bend"]:
        return f"{reader.variable(name)}, spline term {part['bend']}"
    return reader.variable(name) + (f" ({unit})" if unit else "")


def _notes(reader: Reader, model: Row, dropped: int) -> Iterator[str]:
    if penalty := reader.get("penalty", model["name"], "apparent"):
        yield (
            f"The penalty was {significant(penalty.estimate, 3)}. Penalised coefficients have no "
            "standard errors."
        )
    if dropped:
        yield f"The penalty set {counted(dropped, 'other term')} to zero."
    references = [
        f"{reader.level(name, levels[0])} ({reader.variable(name)})"
        for name in model["predictors"]
        if (levels := reader.variables[name]["levels"])
    ]
    if references:
        yield f"Reference levels, which add nothing: {joined(references)}."
    for name, knots in model["knots"].items():
        yield (
            f"The knots of {reader.variable(name)} are "
            f"{joined(significant(knot, 6) for knot in knots)}."
        )
