"""Each regression model in full: enough to compute a risk by hand."""

from collections.abc import Iterator

from riskwright.render.exhibits import Grid, exhibit
from riskwright.render.reader import Reader, Row
from riskwright.render.text import NONE, counted, joined, p_value, significant

DIGITS = 6


@exhibit()
def equations(reader: Reader) -> Iterator[Grid]:
    for model in (model for model in reader.models.values() if model["regression"]):
        name = model["name"]
        terms = [{"name": "intercept", "parts": []}, *model["terms"]]
        found = [reader.get("coefficient", name, "apparent", term=term["name"]) for term in terms]
        inferred = not reader.get("penalty", name, "apparent")
        header = ["Term", "Coefficient", *["Standard error", "P"] * inferred]
        grid = Grid(
            f"The full equation of {model['label']}.", header, [3.2, 1, 1, 0.7][: len(header)]
        )
        for term, row in zip(terms, found, strict=True):
            if row and (row.estimate or inferred or not term["parts"]):
                label = " × ".join(_part(reader, part) for part in term["parts"]) or "Intercept"
                errors = (
                    [significant(row.se, 3) if row.se > 0 else NONE, p_value(row.p)]
                    if inferred
                    else []
                )
                grid.rows.append([label, significant(row.estimate, DIGITS), *errors])
        grid.note = " ".join(_notes(reader, model, dropped=len(terms) - len(grid.rows)))
        yield grid


def _part(reader: Reader, part: Row) -> str:
    name, unit = part["variable"], reader.variables[part["variable"]]["unit"]
    if part["level"] is not None:
        return f"{reader.variable(name)}: {reader.level(name, part['level'])}"
    if part["bend"]:
        return f"{reader.variable(name)}, spline term {part['bend']}"
    return reader.variable(name) + (f" ({unit})" if unit else "")


def _notes(reader: Reader, model: Row, dropped: int) -> Iterator[str]:
    if penalty := reader.get("penalty", model["name"], "apparent"):
        yield f"The penalty was {significant(penalty.estimate, 3)}. Penalised coefficients have no standard errors."
    if dropped:
        yield f"The penalty set {counted(dropped, 'other term')} to zero."
    references = [
        f"{reader.variable(name)}: {reader.level(name, levels[0])}"
        for name in model["predictors"]
        if (levels := reader.variables[name]["levels"])
    ]
    if references:
        yield f"Reference levels, which add nothing, are {'; '.join(references)}."
    for name, knots in model["knots"].items():
        yield f"The knots of {reader.variable(name)} are {joined(significant(knot, 10) for knot in knots)}."
