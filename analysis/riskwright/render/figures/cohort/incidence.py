"""Observed risk over time, above the numbers at risk."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.gridspec import SubplotSpec
from matplotlib.ticker import MaxNLocator

from riskwright.render.exhibits import Drawing, batches, exhibit
from riskwright.render.figures.style import (
    COLOURS,
    DASHES,
    GREY,
    INK,
    page,
    panel_grid,
    title,
    wrap,
)
from riskwright.render.prose.text import joined, percent, significant
from riskwright.render.reader import Reader
from riskwright.results import Curve
from riskwright.results.headcount import RECORD
from riskwright.results.tables.cohort import AtRiskRow

# From low risk to high, darkening toward both ends.
SHADES = ("#0b5394", "#3d9bd1", "#4d9b7a", "#8a8a2b", "#e08a1e", "#c8481b", "#7d1128")
SHADES_BY_COUNT = {
    1: [0],
    2: [0, 5],
    3: [0, 4, 6],
    4: [0, 1, 4, 6],
    5: [0, 1, 2, 4, 6],
    6: [0, 1, 2, 4, 5, 6],
}
LINE = 0.15  # inches


@dataclass(frozen=True)
class _Line:
    label: str
    colour: str
    curve: Curve
    counts: AtRiskRow
    predicted: float | None = None
    competing: Curve | None = None


def _estimator(reader: Reader) -> str:
    return (
        "Aalen–Johansen cumulative incidence"
        if reader.competing
        else "One minus the Kaplan–Meier estimate"
    )


@exhibit()
def incidence(reader: Reader) -> Iterator[Drawing]:
    lines = []
    for index, counts in enumerate(reader.table(AtRiskRow, model="")):
        curves = {
            c.name: c for c in reader.results.curves if (c.model, c.sample) == ("", counts.sample)
        }
        label = reader.cohort(counts.sample or "development") if reader.externals else "All"
        lines.append(
            _Line(
                label,
                COLOURS[index % len(COLOURS)],
                curves["incidence"],
                counts,
                None,
                curves.get("competing_incidence"),
            )
        )
    for batch in batches(lines, 4):
        figure = page(2.7 + LINE * len(batch), 4.8)
        _panel(figure, figure.add_gridspec()[0], reader, batch, _axis_top(batch), "")
        yield Drawing(
            figure,
            f"Observed risk of the event over time. {_estimator(reader)}, with its pointwise 95% "
            f"band.{' Dotted lines are competing events.' if reader.competing else ''}",
            "Risk over time, rising to "
            f"{joined(percent(round(line.curve.y[-1], 2)) for line in batch)}.",
        )


@exhibit()
def risk_groups(reader: Reader) -> Iterator[Drawing]:
    for view in reader.featured_views:
        # The bootstrap gives no prediction of its own for a patient.
        samples = {m: "apparent" if s == "corrected" else s for m, s in view.samples.items()}
        panels = {m: lines for m, s in samples.items() if (lines := _groups(reader, m, s))}
        phrase = reader.all_views[-1].where if view.key == "corrected" else view.where
        top = _axis_top([line for lines in panels.values() for line in lines]) if panels else 0
        for models in batches(list(panels), 4):
            rows, columns = panel_grid(len(models), 2)
            most = max(len(panels[m]) for m in models)
            figure = page(rows * (2.45 + LINE * most), 4.8 if columns == 1 else 6.5)
            grid = figure.add_gridspec(rows, columns, wspace=0.07, hspace=0.07)
            for index, model in enumerate(models):
                heading = (f"{chr(ord('A') + index)}  " if len(models) > 1 else "") + reader.label(
                    model
                )
                _panel(figure, grid[index], reader, panels[model], top, heading, most)
            diamonds = (
                " A diamond marks a group’s mean predicted risk."
                if reader.risk_models(view)
                else ""
            )
            quarters = any(line.counts.bounds is None for m in models for line in panels[m])
            ties = "; tied predictions stay together" if quarters else ""
            yield Drawing(
                figure,
                f"Observed risk by risk group, {phrase}. {_estimator(reader)}, with its pointwise "
                f"95% band. Groups are {'quarters' if quarters else 'ranges'} of the "
                f"prediction{view.when}{ties}.{diamonds}",
                f"Observed risk over time in the risk groups of {reader.named(*models)}.",
            )


def _groups(reader: Reader, model: str, sample: str) -> list[_Line]:
    rows, lines = reader.table(AtRiskRow, model=model, sample=sample), []
    for index, counts in enumerate(rows):
        curve = reader.curve("incidence", model, sample, term=counts.term)
        predicted = reader.get("predicted_risk", model, sample, term=counts.term)
        shade = SHADES[SHADES_BY_COUNT.get(len(rows), range(7))[index % 7]]
        if curve:
            label = _label(counts.bounds, index, len(rows), reader.models[model].scale == "risk")
            lines.append(
                _Line(label, shade, curve, counts, predicted.estimate if predicted else None)
            )
    return lines


def _label(bounds: Sequence[float | None] | None, index: int, count: int, risks: bool) -> str:
    if bounds is None:
        return (
            {0: "Lowest", count - 1: "Highest"}.get(index, ["Second", "Third"][(index - 1) % 2])
            if count > 1
            else "All"
        )
    low, high = (None if b is None else percent(b) if risks else significant(b, 6) for b in bounds)
    if low is None:
        return f"<{high}"
    return f"≥{low}" if high is None else f"{low.rstrip('%')} to <{high}"


def _axis_top(lines: Sequence[_Line]) -> float:
    ends = [max(line.curve.y[-1], line.predicted or 0) for line in lines]
    ends += [min((line.curve.upper or [0])[-1], 1.3 * max(ends)) for line in lines]
    return min(
        105 * max(0.01, *ends, *(line.competing.y[-1] for line in lines if line.competing)), 100
    )


def _panel(
    figure: Figure,
    place: SubplotSpec,
    reader: Reader,
    lines: Sequence[_Line],
    top: float,
    heading: str,
    rows: int = 0,
) -> None:
    rows = rows or len(lines)
    halves = place.subgridspec(2, 1, height_ratios=[1.75, LINE * rows])
    main, below = figure.add_subplot(halves[0]), figure.add_subplot(halves[1])
    longest = max((line.counts.times for line in lines), key=lambda times: times[-1])
    end = max(line.curve.horizon or 0 for line in lines)
    for index, line in enumerate(lines):
        curve = line.curve
        y, lower, upper = 100 * np.array([curve.y, curve.lower, curve.upper])
        main.fill_between(
            curve.x, lower, upper, step="post", color=line.colour, alpha=0.14, linewidth=0
        )
        main.step(
            curve.x,
            y,
            where="post",
            color=line.colour,
            linewidth=1.1,
            linestyle=DASHES[index % 4 if line.counts.model == "" else 0],
        )
        if line.competing:
            main.step(
                line.competing.x,
                100 * np.array(line.competing.y),
                where="post",
                color=line.colour,
                linewidth=1,
                linestyle=":",
            )
        if line.predicted is not None:
            look: dict[str, Any] = {
                "markersize": 4,
                "markerfacecolor": "white",
                "markeredgecolor": line.colour,
            }
            main.plot(end, 100 * line.predicted, "D", clip_on=False, zorder=3, **look)
        for time, count in zip(line.counts.times, line.counts.at_risk, strict=True):
            below.text(time, index, f"{count:,}", ha="center", va="center", fontsize="small")
    main.set(xlim=(0, end), ylim=(0, top), xlabel=reader.time_axis, ylabel="Observed risk (%)")
    main.set_xticks(longest, [f"{time:g}" for time in longest])
    main.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    title(main, 0, 1, heading.replace("  ", "\u00a0\u00a0"))
    below.set(xlim=(0, end), ylim=(rows - 0.5, -0.5), xticks=[])
    below.set_yticks(
        range(len(lines)),
        [wrap(line.label, 16, 1) for line in lines],
        fontsize="small",
        weight="bold",
    )
    for label, line in zip(below.get_yticklabels(), lines, strict=True):
        label.set_color(line.colour if len(lines) > 1 else INK)
    below.tick_params(left=False, pad=15)
    below.spines[:].set_visible(False)
    below.annotate(
        "Records at risk" if reader.unit == RECORD else "Number at risk",
        (0, 1),
        (-22, 3),
        "axes fraction",
        "offset points",
        ha="left",
        color=GREY,
        fontsize="small",
        annotation_clip=False,
    ).set_in_layout(False)
