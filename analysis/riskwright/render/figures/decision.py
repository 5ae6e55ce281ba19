"""Decision curves."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from riskwright.render.exhibits import Drawing, batches, exhibit
from riskwright.render.figures.style import GREY, INK, legend_below, line, page, title
from riskwright.render.reader import Reader
from riskwright.render.text import joined


def draw_decision(axes: Axes, reader: Reader, samples: dict[str, str]) -> list[tuple[Line2D, str]]:
    """Returns the legend's entries for the two strategies that use no model."""
    curves = [curve for m, s in samples.items() if (curve := reader.curve("decision", m, s))]
    for curve in curves:
        axes.plot(100 * np.array(curve.x), curve.y, **line(reader, curve.model))
    entries = [(axes.axhline(0, color=INK, linewidth=0.7, linestyle=":"), "Treat none")]
    if everyone := reader.curve("treat_all", "", next(iter(samples.values()))):
        (grey,) = axes.plot(100 * np.array(everyone.x), everyone.y, color=GREY, linewidth=0.8)
        curves.append(everyone)
        entries.insert(0, (grey, "Treat all"))
    highest = max([0.001, *(y for curve in curves for y in curve.y)])
    axes.set_xlim(0, 100 * min((curve.x[-1] for curve in curves), default=1))
    axes.set_ylim(-0.15 * highest, 1.06 * highest)
    axes.set(xlabel="Risk threshold (%)", ylabel="Net benefit")
    return entries


@exhibit()
def decision(reader: Reader) -> Iterator[Drawing]:
    for views in batches([view for view in reader.views if reader.risk_models(view)], 4):
        columns = min(len(views), 2)
        rows = -(-len(views) // columns)
        figure = page(2.7 * rows, 4.8 if columns == 1 else 6.5)
        for index, view in enumerate(views):
            axes = figure.add_subplot(rows, columns, index + 1)
            defaults = draw_decision(axes, reader, reader.risk_models(view))
            if len(views) > 1:
                title(axes, index, len(views), view.title)
        models = dict.fromkeys(model for view in views for model in reader.risk_models(view))
        entries = [(Line2D([], [], **line(reader, model)), reader.label(model)) for model in models]
        legend_below(figure, [*entries, *defaults])
        yield Drawing(
            figure,
            f"Decision curves{f' {views[0].phrase}' if len(views) == 1 else reader.when}. A model "
            "is useful "
            "at the thresholds where its net benefit is above both treating all and treating none.",
            f"Net benefit against the risk threshold for {joined(label for _, label in entries)}.",
        )
