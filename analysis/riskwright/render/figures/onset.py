"""The times of the events, beside the distributions that were fitted to them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.lines import Line2D

from riskwright.render.exhibits import Drawing, exhibit
from riskwright.render.figures.style import COLOURS, DASHES, GUIDE, INK, legend_below, page, title
from riskwright.render.reader import Reader
from riskwright.results.tables.surveillance import FamilyRow, OnsetRow, ReplayRow


@exhibit()
def onset(reader: Reader) -> Iterator[Drawing]:
    for about in reader.table(OnsetRow):
        curves = {
            (c.name.removeprefix("onset_"), c.term): c
            for c in reader.results.curves
            if c.name.startswith("onset_")
        }
        labels = {row.name: row.label for row in reader.table(FamilyRow)}
        figure, chosen = page(4.7), about.chosen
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
            entries.append(
                (Line2D([], [], **look), labels[name] + (" (chosen)" if name == chosen else ""))
            )
        observed, fitted = curves["distribution", ""], curves["distribution", chosen]
        end = max(observed.x[-1], bars.x[-1])
        histogram.set(
            xlim=(0, end), ylim=(0, 1.3 * max(bars.y)), xlabel=reader.time_axis, ylabel="Density"
        )
        cumulative.step(
            observed.x, observed.y, where="post", color=INK, linewidth=0.9, label="Observed"
        )
        cumulative.plot(fitted.x, fitted.y, color=COLOURS[0], label="Fitted")
        at, *ends = about.widest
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
            f"When the {about.events:,} events came. (A) Their histogram, with each fitted "
            f"distribution. (B) The observed and the chosen distribution function; D is the widest "
            "gap between them. (C) Observed against fitted quantiles; each point is the mean of "
            f"several events.{truncated if about.truncated else ''}",
            "Histogram, distribution function and Q-Q plot of event times. The chosen "
            f"distribution is {labels[chosen]}.",
        )


@exhibit()
def replay_figure(reader: Reader) -> Iterator[Drawing]:
    if not reader.table(ReplayRow) or not reader.study.watch:
        return
    dates = [e.variant for e in reader.results.select(measure="list_size") if not e.withheld]
    if not dates:
        return
    found = [
        {row.measure: row for row in reader.results.select(analysis="replay", variant=d)}
        for d in dates
    ]
    figure = page(0.3 * len(dates) + 0.9)
    events, others = figure.subplots(1, 2, sharey=True)
    parts = [
        (events, "Caught on the list", COLOURS[0], [f["events_caught"].estimate for f in found]),
        (
            events,
            "Missed after removal",
            COLOURS[1],
            [f["events_missed_after_removal"].estimate for f in found],
        ),
        (
            events,
            "Never flagged, or off the list",
            "#c4c4c4",
            [f["events_never_flagged"].estimate for f in found],
        ),
        (others, "On the list", COLOURS[5], [f["list_size"].estimate for f in found]),
        (
            others,
            "",
            "#c4c4c4",
            [(f["specificity"].n or 0) - f["list_size"].estimate for f in found],
        ),
    ]
    starts, entries = {events: np.zeros(len(dates)), others: np.zeros(len(dates))}, []
    for axes, label, shade, counts in parts:
        bars = axes.barh(dates, counts, 0.7, starts[axes], color=shade)
        starts[axes] = starts[axes] + counts
        widest = max(
            (f["specificity"].n if axes is others else f["flagged"].events) or 1 for f in found
        )
        shown = [f"{count:,.0f}" if count > 0.06 * widest else "" for count in counts]
        axes.bar_label(
            bars, shown, label_type="center", color="white" if shade in COLOURS[:2] else INK
        )
        entries += [(bars, label)] if label else []
    events.invert_yaxis()
    for index, (axes, words) in enumerate(
        ((events, "Events so far"), (others, f"{reader.units} with no event so far"))
    ):
        title(axes, index, 2, words)
        axes.set_xlabel(reader.units)
    legend_below(figure, entries)
    yield Drawing(
        figure,
        "The at-risk list on each date, and the events that it caught and missed.",
        "Stacked bars of the counts in the table of the replay.",
    )
