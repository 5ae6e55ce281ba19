"""Performance where a predictor, or an existing prediction, is missing in some patients."""

from collections.abc import Iterator

from riskwright.render.exhibits import Grid, exhibit
from riskwright.render.reader import Reader
from riskwright.render.tables.performance.measures import INTERVALS
from riskwright.results.names import COMPLETE_CASES, IMPUTED, among_those_with

MEASURES = ("auc", "brier", "calibration_slope", "oe_ratio")
ANSWERS = {"": "As used in practice", IMPUTED: "Multiply imputed", COMPLETE_CASES: "Complete cases"}


def _grid(reader: Reader, caption: str, first: str, note: str) -> Grid:
    header = [first, *(reader.measures.get(measure, measure) for measure in MEASURES)]
    return Grid(caption, header, [1.15] + [1] * len(MEASURES), note=f"{INTERVALS} {note}")


@exhibit()
def imputed_validation(reader: Reader) -> Iterator[Grid]:
    grid = _grid(
        reader,
        f"Performance{reader.when} where predictors were missing.",
        "Missing values",
        "As used in practice, the model applies its own rule to a missing value; the other "
        "tables give these results. Multiply imputed results judge the model as if every "
        "predictor had been measured. Complete cases may be unlike the other patients.",
    )
    rows = reader.results.select(analysis="missing_values", measure="auc", variant=IMPUTED)
    for model, sample in dict.fromkeys(
        (e.model, e.sample) for e in rows if e.model in reader.featured
    ):
        where = f", in {reader.samples[sample].label}" if sample != "validation" else ""
        grid.heading(reader.label(model) + where)
        for variant, label in ANSWERS.items():
            cells = (grid.cell(reader.get(m, model, sample, variant=variant)) for m in MEASURES)
            grid.rows.append([label, *cells])
    if grid.rows:
        yield grid


@exhibit()
def comparator_table(reader: Reader) -> Iterator[Grid]:
    for name in (name for name, model in reader.models.items() if model.incomplete):
        variant = among_those_with(name)
        grid = _grid(
            reader,
            f"Performance{reader.when} in the {reader.unit}s who have a prediction from "
            f"{reader.named(name)}.",
            "Model",
            f"Any fitted model was developed on all {reader.unit}s, with that prediction or "
            "without.",
        )
        for view in (view for view in reader.views if name in view.samples):
            grid.heading(view.title)
            for model, sample in view.samples.items():
                if any(found := [reader.get(m, model, sample, variant=variant) for m in MEASURES]):
                    grid.rows.append([reader.label(model), *map(grid.cell, found)])
        if grid.rows:
            yield grid
