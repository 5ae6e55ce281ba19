"""Decision curves."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from riskwright.render.exhibits import Drawing, batches, exhibit
from riskwright.render.figures.style import (
    GREY,
    INK,
    legend_below,
    line_style,
    page,
    panel_grid,
    title,
)
from riskwright.render.prose.text import joined
from riskwright.render.reader import Reader
from riskwright.results.tables.diagnostic import IndexTestRow
from riskwright.results.tables.performance import CutRuleRow


def draw_decision(axes: Axes, reader: Reader, samples: dict[str, str]) -> list[tuple[Line2D, str]]:
    """Returns the legend's entries for the two strategies that use no model."""
    curves = [curve for m, s in samples.items() if (curve := reader.curve("decision", m, s))]
    for curve in curves:
        axes.plot(100 * np.array(curve.x), curve.y, **line_style(reader, curve.model))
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
def by_threshold(reader: Reader) -> Iterator[Drawing]:
    view = reader.featured_views[0]
    if (
        not reader.table(CutRuleRow, asked=True)
        or reader.table(IndexTestRow)
        or not (samples := reader.risk_models(view))
    ):
        return
    figure, entries = page(2.3), []
    found, cleared, precision = figure.subplots(1, 3, sharex=True)
    for model, sample in samples.items():
        names = ("true_positives", "true_negatives", "false_positives")
        if len(curves := [c for n in names if (c := reader.curve(n, model, sample))]) < 3:
            continue
        x, (tp, tn, fp) = 100 * np.array(curves[0].x), (1e5 * np.array(c.y) for c in curves)
        found.plot(x, tp, **line_style(reader, model))
        cleared.plot(x, tn, **line_style(reader, model))
        enough = (tp + fp) / 1e5 * reader.size_of(view).n >= 20
        (drawn,) = precision.plot(
            x[enough], 100 * tp[enough] / (tp + fp)[enough], **line_style(reader, model)
        )
        entries.append((drawn, reader.label(model)))
    panels = {
        "Events found": "Per 100,000",
        "Non-events cleared": "Per 100,000",
        "Positive predictive value": "%",
    }
    for index, (axes, (words, unit)) in enumerate(zip(figure.axes, panels.items(), strict=True)):
        axes.set(xlabel="Risk threshold (%)", ylabel=unit, xlim=(0, None), ylim=(0, None))
        axes.yaxis.set_major_formatter("{x:,.0f}")
        title(axes, index, 3, words)
    if entries:
        legend_below(figure, entries)
        yield Drawing(
            figure,
            f"What each threshold would do, {view.phrase}. (A) True positives and (B) true "
            f"negatives in 100,000 {reader.unit}s. (C) The share of positives who have the event, "
            "where there are at least 20; the false discovery rate is the rest.",
            "True positives, true negatives and predictive value against the risk threshold.",
        )


@exhibit()
def decision(reader: Reader) -> Iterator[Drawing]:
    for views in batches([view for view in reader.featured_views if reader.risk_models(view)], 4):
        rows, columns = panel_grid(len(views), 2)
        figure = page(2.7 * rows, 4.8 if columns == 1 else 6.5)
        for index, view in enumerate(views):
            axes = figure.add_subplot(rows, columns, index + 1)
            defaults = draw_decision(axes, reader, reader.risk_models(view))
            if len(views) > 1:
                title(axes, index, len(views), view.title)
        models = dict.fromkeys(model for view in views for model in reader.risk_models(view))
        entries = [
            (Line2D([], [], **line_style(reader, model)), reader.label_in_table(model))
            for model in models
        ]
        legend_below(figure, [*entries, *defaults])
        yield Drawing(
            figure,
            f"Decision curves{f' {views[0].phrase}' if len(views) == 1 else reader.when}. A model "
            "is useful at the thresholds where its net benefit is above both treating all and "
            "treating none.",
            f"Net benefit against the risk threshold for {joined(label for _, label in entries)}.",
        )


@exhibit("supplement")
def earlier_decision(reader: Reader) -> Iterator[Drawing]:
    for each in reader.earlier:
        yield from decision(each)
