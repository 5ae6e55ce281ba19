"""The odds ratio or hazard ratio along each predictor that has a spline."""

from collections.abc import Iterator

import numpy as np
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from riskwright.render.exhibits import Drawing, batches, exhibit
from riskwright.render.figures.style import GUIDE, colour, page, panel_grid, title, wrap
from riskwright.render.prose.text import sentence, significant
from riskwright.render.reader import Reader
from riskwright.results.tables.model import EffectRow


@exhibit()
def partial_effects(reader: Reader) -> Iterator[Drawing]:
    for model in reader.featured:
        about = reader.models[model]
        curves = [
            c
            for name in about.knots
            if (c := reader.curve("partial_effect", model, "apparent", term=name))
        ]
        ratio = next((e.measure for e in reader.table(EffectRow, model=model)), "ratio")
        ratio = sentence(ratio.replace("_", " "))
        for batch in batches(curves, 9):
            rows, columns = panel_grid(len(batch), square_four=True)
            figure = page(2.0 * rows, min(2.9 * columns, 6.5))
            for index, curve in enumerate(batch):
                axes = figure.add_subplot(rows, columns, index + 1)
                axes.fill_between(
                    curve.x,
                    *np.array([curve.lower, curve.upper]),
                    color=colour(reader, model),
                    alpha=0.18,
                    linewidth=0,
                )
                axes.plot(curve.x, curve.y, color=colour(reader, model))
                axes.axhline(1, **GUIDE)
                axes.set(
                    yscale="log",
                    xlabel=wrap(reader.variable(curve.term, unit=True), 36),
                    ylabel=(ratio if index % columns == 0 else ""),
                )
                axes.margins(x=0)
                span = np.divide(*axes.get_ylim()[::-1])
                axes.yaxis.set_major_locator(
                    LogLocator(
                        subs=(1,)
                        if span > 300
                        else (1, 2, 5)
                        if span > 6
                        else (1, 1.25, 1.5, 2, 3, 4, 5, 6.5, 8)
                    )
                )
                axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: significant(value)))
                axes.yaxis.set_minor_formatter(NullFormatter())
                title(axes, index, len(batch), "")
            yield Drawing(
                figure,
                f"Adjusted {ratio.lower()}s in {reader.named(model)} against each predictor’s "
                "median, with 95% confidence bands, over the middle 98% of its values."
                + (" Other predictors are at their typical values." if about.interactions else ""),
                "A curve for each predictor that has a spline.",
            )
