"""The candidate predictors, by group and by the variable sets that hold them."""

from collections.abc import Iterator

from riskwright.render.exhibits import Grid, exhibit
from riskwright.render.reader import Reader, Row
from riskwright.render.text import joined

MOST_VARIABLES, MOST_SETS = 150, 6


@exhibit()
def codebook(reader: Reader) -> Iterator[Grid]:
    used = {name for model in reader.fitted for name in model["predictors"]}
    variables = [v for v in reader.table("variables", described=True) if v["name"] in used]
    sets = reader.table("variable_sets")[:MOST_SETS]
    if len(variables) > MOST_VARIABLES or (
        len(sets) < 2 and not any(v["group"] for v in variables)
    ):
        return
    grid = Grid(
        "The candidate predictors.",
        ["Predictor", "Values", *(s["name"] for s in sets)],
        [2.4, 2.2] + [0.75] * len(sets),
        text_columns=2,
    )
    grid.note = "A dot marks a member of a variable set." * bool(sets)
    for group in dict.fromkeys(variable["group"] for variable in variables):
        grid.heading(group or "Other" * any(v["group"] for v in variables))
        for variable in (variable for variable in variables if variable["group"] == group):
            marks = ("•" * (variable["name"] in each["members"]) for each in sets)
            grid.rows.append([variable["label"], _values(reader, variable), *marks])
    yield grid


def _values(reader: Reader, variable: Row) -> str:
    if variable["type"] == "categorical":
        return joined(
            (reader.level(variable["name"], level) for level in variable["levels"]), "or", most=7
        )
    if variable["type"] == "binary":
        return "No or yes" if variable["yes_no"] else "0 or 1"
    return variable["unit"] or "Number"
