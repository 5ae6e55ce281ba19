"""Decision curves."""

from collections.abc import Iterator

import numpy as np

from riskwright.render.exhibits import Drawing, batches, exhibit
from riskwright.render.figures.style import GREY, INK, legend_below, line, page, title
from riskwright.render.reader import Reader
from riskwright.render.text import joined


@exhibit()
def decision(reader: Reader) -> Iterator[Drawing]:
    for views in batches([view for view in reader.views if reader.risk_models(view)], 4):
        columns = min(len(views), 2)
        rows = -(-len(views) // columns)
        figure, entries = page(2.7 * rows, 4.8 if columns == 1 else 6.5), {}
        for index, view in enumerate(views):
            axes, highest, reach = figure.add_subplot(rows, columns, index + 1), 0.0, 100.0
            for model, sample in reader.risk_models(view).items():
                if curve := reader.curve("decision", model, sample):
                    (drawn,) = axes.plot(100 * np.array(curve.x), curve.y, **line(reader, model))
                    entries[model] = drawn, reader.label(model)
                    highest, reach = max(highest, *curve.y), min(reach, 100 * curve.x[-1])
            if everyone := reader.curve("treat_all", "", sample):
                (grey,) = axes.plot(
                    100 * np.array(everyone.x), everyone.y, color=GREY, linewidth=0.8
                )
                highest = max(highest, *everyone.y)
            black = axes.axhline(0, color=INK, linewidth=0.7, linestyle=":")
            highest = highest or 0.01
            axes.set(xlim=(0, reach), ylim=(-0.15 * highest, 1.06 * highest))
            axes.set(xlabel="Risk threshold (%)", ylabel="Net benefit")
            if len(views) > 1:
                title(axes, index, len(views), view.title)
        legend_below(figure, [*entries.values(), (grey, "Treat all"), (black, "Treat none")])
        yield Drawing(
            figure,
            f"Decision curves{f' {views[0].phrase}' if len(views) == 1 else ''}. A model is useful "
            "at the thresholds where its net benefit is above both treating all and treating none.",
            f"Net benefit against the risk threshold for {joined(label for _, label in entries.values())}.",
        )
