"""The times of the events, beside the distributions that were fitted to them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.lines import Line2D

from riskwright.render.exhibits import Drawing, exhibit
from riskwright.render.figures.style import COLOURS, DASHES, GUIDE, INK, legend_below, page, title
from riskwright.render.reader import Reader


@exhibit()
def onset(reader: Reader) -> Iterator[Drawing]:
    for about in reader.table("onset"):
        curves = {
            (c.name.removeprefix("onset_"), c.term): c
            for c in reader.results.curves
            if c.name.startswith("onset_")
        }
        labels = {row["name"]: row["label"] for row in reader.table("families")}
        figure, chosen = page(4.7), about["chosen"]
        panels = figure.subplot_mosaic("AA;BC", height_ratios=[1, 1.1])
        histogram, cumulative, quantiles = panels.values()
        bars, entries = curves["histogram", ""], []
        histogram.stairs(bars.y[:-1], bars.x, fill=True, color="#d9d9d9", linewidth=0)
        for index, name in enumerate(labels):
            look: dict[str, Any] = {
                "color": COLOURS[index % len(COLOURS)],
                "linewidth": 1.8 if name == chosen else 0.9,
            }
            look["linestyle"] = "-" if name == chosen else DASHES[1 + index % 3]
            density = curves["density", name]
            histogram.plot(density.x, density.y, zorder=3 if name == chosen else 2, **look)
            entries.append((Line2D([], [], **look), labels[name] + " (chosen)" * (name == chosen)))
        observed, fitted = curves["distribution", ""], curves["distribution", chosen]
        end = observed.x[-1]
        histogram.set(
            xlim=(0, end), ylim=(0, 1.3 * max(bars.y)), xlabel=reader.time_axis, ylabel="Density"
        )
        cumulative.step(
            observed.x, observed.y, where="post", color=INK, linewidth=0.9, label="Observed"
        )
        cumulative.plot(fitted.x, fitted.y, color=COLOURS[0], label="Fitted")
        at, *ends = about["widest"]
        cumulative.plot(
            [at, at],
            ends,
            color=COLOURS[1],
            linewidth=1.6,
            marker="_",
            markersize=5,
            solid_capstyle="butt",
            clip_on=False,
        )
        late = at > 0.7 * end
        cumulative.annotate(
            f"D = {abs(ends[0] - ends[1]):.3f}",
            (min(at, end), min(ends)),
            (-4 if late else 6, -14 if min(ends) > 0.12 else 2),
            textcoords="offset points",
            ha="right" if late else "left",
            color=COLOURS[1],
            weight="bold",
        )
        cumulative.set(
            xlim=(0, end), ylim=(0, 1.01), xlabel=reader.time_axis, ylabel="Share of the events"
        )
        cumulative.legend(loc="lower right", handlelength=1.5)
        points = curves["quantiles", chosen]
        top = 1.04 * float(np.max([points.x, points.y]))
        quantiles.axline((0, 0), slope=1, **GUIDE)
        quantiles.plot(points.x, points.y, "o", color=COLOURS[0], markersize=2.6)
        quantiles.set(
            xlim=(0, top), ylim=(0, top), xlabel="Fitted quantile", ylabel="Observed quantile"
        )
        for index, words in enumerate(("Times of the events", "Distribution function", "Q–Q plot")):
            title((histogram, cumulative, quantiles)[index], index, 3, words)
        legend_below(figure, entries)
        truncated = " Fitted curves are those expected within the patients’ possible follow-up."
        yield Drawing(
            figure,
            f"When the {about['events']:,} events came. (A) Their histogram, with each fitted "
            f"distribution. (B) The observed and the chosen distribution function; D is the widest "
            "gap between them. (C) Observed against fitted quantiles; each point is the mean of "
            f"several events.{truncated * about['truncated']}",
            "Histogram, distribution function and Q-Q plot of event times. The chosen "
            f"distribution is {labels[chosen]}.",
        )
