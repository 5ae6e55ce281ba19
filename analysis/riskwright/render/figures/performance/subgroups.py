"""Discrimination and calibration by subgroup."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from riskwright.render.exhibits import Drawing, batches, exhibit
from riskwright.render.figures.interval_rows import (
    draw_interval,
    ratio_axis,
    stripe_rows,
    text_column,
)
from riskwright.render.figures.style import GREY, GUIDE, legend_below, page, point_style, wrap
from riskwright.render.prose.text import joined
from riskwright.render.reader import Reader, View
from riskwright.results import Estimate

Line = tuple[str, str, str]  # the variable, the group's name in the results, and its label


@exhibit()
def subgroups(reader: Reader) -> Iterator[Drawing]:
    for view in reader.featured_views:
        sample = next(iter(view.samples.values()))
        lines = [
            (variable, group, label)
            for variable in reader.study.subgroups
            for group, label in reader.groups(sample, variable).items()
        ]
        row = max(0.3, 0.085 * len(view.samples) + 0.06)
        for batch in batches(lines, max(int(6.8 / row), 1)):
            names = joined(dict.fromkeys(reader.variable(variable) for variable, *_ in batch))
            ideal = " Dotted lines mark perfect calibration." if reader.risk_models(view) else ""
            yield Drawing(
                _draw(reader, view, batch, row),
                f"Performance by subgroup {view.phrase}, with 95% confidence intervals.{ideal} An "
                "arrowhead marks an interval that runs off its axis; what is undefined is "
                "left out.",
                f"Each model’s performance, with intervals, in subgroups of {names}.",
            )


def _draw(reader: Reader, view: View, lines: Sequence[Line], row: float) -> Figure:
    measures = ["auc", *(["calibration_slope", "oe_ratio"] if reader.risk_models(view) else [])]
    figure = page(row * len(lines) + 0.5)
    labels, *panels = figure.subplots(
        1, 1 + len(measures), width_ratios=[1.25] + [3 / len(measures)] * len(measures)
    )
    stripe_rows(
        [labels, *panels], [len(list(rows)) for _, rows in groupby(lines, lambda line: line[0])]
    )
    text_column(labels)
    model, sample = next(iter(view.samples.items()))
    for y, (variable, group, label) in enumerate(lines):
        level = wrap(label, 21, 1)
        name = wrap(reader.variable(variable), 29 - len(level), 1)
        labels.text(0.03, y - 0.02, f"{name}: {level}", va="bottom")
        if size := reader.get("auc", model, sample, group):
            labels.text(
                0.03,
                y + 0.06,
                reader.events_in(size),
                va="top",
                color=GREY,
                fontsize="small",
            )
    offsets = (np.arange(len(view.samples)) - (len(view.samples) - 1) / 2) * 0.085 / row
    for axes, measure in zip(panels, measures, strict=True):
        found = [
            (y + offset, model, estimate)
            for y, (_, group, _) in enumerate(lines)
            for offset, (model, sample) in zip(offsets, view.samples.items(), strict=True)
            if (estimate := reader.defined(measure, model, sample, group=group))
        ]
        measure_axis(axes, measure, [estimate for *_, estimate in found])
        axes.set_xlabel(reader.measures[measure])
        for height, model, estimate in found:
            draw_interval(axes, height, estimate, point_style(reader, model))
    if len(view.samples) > 1:
        legend_below(
            figure,
            [(Line2D([], [], **point_style(reader, m)), reader.label(m)) for m in view.samples],
        )
    return figure


def measure_axis(axes: Axes, measure: str, found: list[Estimate]) -> None:
    if measure == "oe_ratio":
        ratio_axis(axes, found, widest=10)
        return
    ends = [v for e in found for v in (e.estimate, e.lower, e.upper) if math.isfinite(v)]
    if measure == "auc":
        axes.set_xlim(
            max(min(ends, default=0.5) - 0.02, 0), min(max(ends, default=1) + 0.02, 1.005)
        )
    else:
        axes.set_xlim(max(min([0.9, *ends]) - 0.05, -1), min(max([1.1, *ends]) + 0.05, 3))
        axes.axvline(1, **GUIDE)
