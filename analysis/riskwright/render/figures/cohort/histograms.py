"""The spread of the continuous predictors."""

from collections.abc import Iterator

from riskwright.render.exhibits import Drawing, batches, exhibit
from riskwright.render.figures.style import COLOURS, page, panel_grid, wrap
from riskwright.render.reader import Reader
from riskwright.results.tables.cohort import HistogramRow, VariableRow


@exhibit("supplement", shows="the distributions of the continuous predictors")
def histograms(reader: Reader) -> Iterator[Drawing]:
    drawn = reader.table(HistogramRow)
    continuous = reader.table(VariableRow, described=True, type="continuous")
    left_out = (
        f" Of {len(continuous):,} such variables, {len(drawn)} are shown."
        if len(continuous) > len(drawn)
        else ""
    )
    for found in batches(drawn, 24):
        rows, columns = panel_grid(len(found), 3 if len(found) <= 12 else 4)
        figure = page((1.6 if columns < 4 else 1.3) * rows, min(1.2 + 2 * columns, 6.5))
        for index, each in enumerate(found):
            axes = figure.add_subplot(rows, columns, index + 1)
            axes.stairs(each.counts, each.edges, fill=True, color=COLOURS[0], linewidth=0)
            axes.set_xlabel(
                wrap(reader.variable(each.variable, unit=True), 30 if columns < 4 else 22)
            )
            axes.yaxis.set_major_formatter("{x:,.0f}")
            axes.locator_params("y", nbins=4, integer=True)
        figure.supylabel(reader.units, size="medium")
        yield Drawing(
            figure,
            "Histograms of continuous variables, over the middle 99% of their known "
            f"values.{left_out}",
            "A histogram for each predictor.",
        )
