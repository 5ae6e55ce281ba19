"""How far the results rest on the imputation, and on the sample that was drawn."""

from collections.abc import Iterator

from riskwright.render.exhibits import Grid, exhibit
from riskwright.render.prose.text import percent, plain
from riskwright.render.reader import Reader
from riskwright.render.tables.performance.measures import INTERVALS
from riskwright.results.names import variant_of


@exhibit("supplement")
def complete_cases(reader: Reader) -> Iterator[Grid]:
    grid = Grid(
        f"Multiple imputation beside complete cases{reader.when}.",
        ["", "Imputed", "Complete cases"],
        [2, 1.4, 1.4],
        note=INTERVALS,
    )
    for model in reader.featured:
        rows = [
            e
            for e in reader.results.select(analysis="complete_cases", model=model)
            if e.horizon in (None, reader.horizon)
        ]
        sample = next((e.sample for e in rows if not e.term), None)
        for index, e in enumerate(e for e in rows if e.term or e.sample == sample):
            size = f" ({e.n:,} complete rows)" if e.n else ""
            grid.heading(reader.label(model) + size if not index else "")
            step = variant_of(*e.variants[1:])
            imputed = reader.get(e.measure, model, e.sample, term=e.term, variant=step)
            name, _, level = (
                e.term.partition("=") if e.term not in reader.variables else (e.term, "", "")
            )
            parts = [reader.variable(name), level and reader.level(name, level), step]
            label = (
                f"{e.measure.split('_')[0].capitalize()} ratio: {', '.join(filter(None, parts))}"
                if e.term
                else f"{reader.measures[e.measure]}, {reader.samples[e.sample].label.lower()}"
            )
            grid.rows.append([label, grid.cell(imputed), grid.cell(e)])
    if grid.rows:
        yield grid


@exhibit("supplement")
def instability_table(reader: Reader) -> Iterator[Grid]:
    grid = Grid(
        "Instability over bootstrap models.",
        ["Model", "Mean absolute change in risk, points", "Classed otherwise, %"],
        [1.4, 1.6, 2.2],
    )
    for model in reader.featured:
        if error := reader.get("mean_absolute_prediction_error", model, "apparent"):
            each = reader.results.select(measure="classification_instability", model=model)
            shares = "; ".join(f"{plain(e)} at {percent(e.threshold or 0)}" for e in each)
            grid.rows.append([reader.label(model), plain(error), shares])
    if grid.rows:
        yield grid
