"""Calibration among the highest risks, and two models' risks for the same patients."""

from collections.abc import Iterator

import numpy as np
from matplotlib.colors import LogNorm
from matplotlib.ticker import FuncFormatter, NullLocator

from riskwright.render.exhibits import Drawing, batches, exhibit
from riskwright.render.figures.style import (
    GUIDE,
    line_style,
    page,
    panel_grid,
    point_style,
    title,
    wrap,
)
from riskwright.render.prose.text import joined
from riskwright.render.reader import Reader
from riskwright.results.tables.performance import AgreementRow


@exhibit()
def top_calibration(reader: Reader) -> Iterator[Drawing]:
    for view in reader.featured_views:
        points = {}
        for model in view.samples:
            rows = reader.results.select(
                analysis="top_calibration", model=model, sample=view.row_by_row
            )
            shown = any(not np.isnan(row.estimate) for row in rows)
            if shown and not reader.models[model].baseline:
                pairs = zip(rows[::2], rows[1::2], strict=True)
                points[model] = (
                    100 * np.array([[p.estimate, o.estimate, o.lower, o.upper] for o, p in pairs]).T
                )
        for models in batches(list(points), 6):
            lines, columns = panel_grid(len(models), square_four=True)
            figure = page(2.15 * lines, min(2.5 * columns, 6.5))
            top = min(1.05 * max(np.nanmax(each) for each in points.values()), 100)
            for index, model in enumerate(models):
                axes = figure.add_subplot(lines, columns, index + 1)
                x, y, lower, upper = points[model]
                axes.axline((0, 0), slope=1, **GUIDE)
                axes.vlines(
                    x, lower, upper, color=line_style(reader, model)["color"], linewidth=0.7
                )
                axes.plot(x, y, **point_style(reader, model))
                axes.set(
                    xlim=(0, top),
                    ylim=(0, top),
                    xlabel="Predicted risk (%)",
                    ylabel=("Observed risk (%)" if index % columns == 0 else ""),
                )
                title(axes, index, len(models), reader.label(model), 24)
            yield Drawing(
                figure,
                f"Calibration in the top two deciles of risk, {reader.row_by_row_phrase(view)}. "
                "Points are groups of equal size, with 95% intervals.",
                "Observed against predicted risk among the highest risks of "
                f"{reader.named(*models)}.",
            )


@exhibit()
def agreement(reader: Reader) -> Iterator[Drawing]:
    view = reader.views[0]
    rows = [
        row
        for row in reader.table(AgreementRow, sample=view.row_by_row)
        if row.model in reader.featured
    ]
    for batch in batches([row for row in rows if not reader.models[row.model].baseline], 6):
        lines, columns = panel_grid(len(batch), square_four=True)
        figure = page(2.15 * lines, min(2.5 * columns + 0.6, 6.5))
        most = max(int(np.max(row.counts)) for row in batch)
        for index, row in enumerate(batch):
            axes = figure.add_subplot(lines, columns, index + 1)
            edges = 100 * np.array(row.edges)
            cells = axes.pcolormesh(
                edges,
                edges,
                np.array(row.counts).T,
                cmap="Blues",
                norm=LogNorm(0.3, max(most, 2)),
                rasterized=True,
            )
            axes.plot(edges[[0, -1]], edges[[0, -1]], **GUIDE)
            axes.set(
                xscale="log",
                yscale="log",
                xlabel=wrap(f"{reader.label(row.term)} (%)", 28),
                ylabel=("Risk (%)" if index % columns == 0 else ""),
            )
            for axis in (axes.xaxis, axes.yaxis):
                ticks = (
                    [0.01, 0.1, 1, 10, 100]
                    if edges[-1] / edges[0] > 100
                    else [0.2, 0.5, 1, 2, 5, 10, 20, 50, 100]
                )
                axis.set_ticks([tick for tick in ticks if edges[0] <= tick <= edges[-1]])
                axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
                axis.set_minor_locator(NullLocator())
            title(axes, index, len(batch), reader.label(row.model), 22)
        bar = figure.colorbar(
            cells,
            ax=figure.axes,
            label=reader.units,
            format="{x:,.0f}",
            shrink=0.8 / lines,
            aspect=14,
        )
        bar.ax.set_ylim(1, max(most, 2))
        bar.minorticks_off()
        yield Drawing(
            figure,
            f"Each {reader.unit}’s risk from two models, {reader.row_by_row_phrase(view)}. Both "
            "axes are logarithmic, and lower risks are drawn at their edges; on the dotted line "
            "the models agree.",
            f"Densities of the risks of {joined(reader.label(row.model) for row in batch)} "
            "against another model’s.",
        )
