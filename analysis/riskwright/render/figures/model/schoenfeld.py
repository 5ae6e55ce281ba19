"""Hazard ratios over time, from scaled Schoenfeld residuals."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes

from riskwright.render.exhibits import Drawing, batches, exhibit
from riskwright.render.figures.style import GREY, GUIDE, colour, page, panel_grid, title
from riskwright.render.prose.text import p_value
from riskwright.render.reader import Reader
from riskwright.results.tables.model import Term


@exhibit("supplement")
def schoenfeld(reader: Reader) -> Iterator[Drawing]:
    for name, model in reader.models.items():
        terms = [
            t for t in model.terms if reader.curve("schoenfeld", name, "apparent", term=t.name)
        ]
        for batch in batches(terms, 12):
            rows, columns = panel_grid(len(batch))
            figure = page(1.85 * rows + 0.1, min(2.6 * columns + 0.4, 6.5))
            for index, term in enumerate(batch):
                axes = figure.add_subplot(rows, columns, index + 1)
                _draw(axes, reader, name, term)
                axes.set_ylabel("Log hazard ratio" if index % columns == 0 else "")
                axes.set_xlabel(reader.time_axis if index >= len(batch) - columns else "")
                title(axes, index, len(batch), reader.term(term.parts), 24)
            yield Drawing(
                figure,
                f"Proportional hazards in {reader.named(name)}. The line is a smooth curve through "
                "the scaled Schoenfeld residuals, with its pointwise 95% band; points are their "
                "means in groups of events. If hazards are proportional it stays near the dashed "
                "line, the model’s coefficient. Time is on the Kaplan–Meier scale, and may stop "
                "short of the last few events. P is for the whole predictor.",
                f"Log hazard ratios over time for {len(batch)} terms.",
            )


def _draw(axes: Axes, reader: Reader, model: str, term: Term) -> None:
    curve, means = (
        reader.curve(n, model, "apparent", term=term.name)
        for n in ("schoenfeld", "schoenfeld_means")
    )
    constant = reader.get("coefficient", model, "apparent", term=term.name)
    if not (curve and means and constant and curve.lower and curve.upper):
        return
    places = np.linspace(0, 1, len(curve.x))
    axes.axhline(0, **GUIDE)
    axes.axhline(constant.estimate, color=GREY, linewidth=0.8, linestyle="--")
    axes.fill_between(
        places, curve.lower, curve.upper, color=colour(reader, model), alpha=0.16, linewidth=0
    )
    axes.plot(places, curve.y, color=colour(reader, model))
    axes.plot(means.x, means.y, "o", color=GREY, markersize=2.2)
    ticks = sorted(
        {float(f"{time:.2g}") for time in np.interp([0.05, 0.35, 0.65, 0.93], places, curve.x)}
    )
    ticks = [tick for tick in ticks if curve.x[0] <= tick <= curve.x[-1]]
    axes.set_xticks(np.interp(ticks, curve.x, places), [f"{tick:g}" for tick in ticks])
    axes.set_xlim(0, 1.02)
    axes.margins(y=0.18)
    variables = [part.variable for part in term.parts]
    blocks = reader.models[model].blocks.items()
    owner = next((name for name, own in blocks if own == variables), ":".join(variables))
    if test := reader.defined("ph_chi2", model, "apparent", term=owner):
        shown = p_value(test.p)
        words = f"P {shown[0]} {shown[1:]}" if shown[0] in "<>" else f"P = {shown}"
        axes.text(
            0.98, 0.98, words, transform=axes.transAxes, ha="right", va="top", fontsize="small"
        )
