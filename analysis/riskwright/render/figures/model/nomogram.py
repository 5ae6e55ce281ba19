"""A regression as a nomogram: scales of points that add up to a risk."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from riskwright.render.exhibits import Drawing, exhibit
from riskwright.render.figures.style import GREY, INK, WIDTH
from riskwright.render.prose.text import significant
from riskwright.render.reader import Reader
from riskwright.results.tables.model import NomogramRow, PointScale

# In inches: a tick's length, a line of text, the gap between labels, and that between scales.
TICK, TEXT_LINE, LABEL_GAP, SCALE_GAP = 0.05, 0.125, 0.06, 0.15
NAME_LETTERS, LABEL_LETTERS = 30, 26  # to a line
ABOVE, BELOW = -1, 1


class Tick(NamedTuple):
    place: float  # from 0 to 100
    label: str

    @property
    def width(self) -> float:
        return _width(self.label, "small")

    @property
    def height(self) -> float:
        return TEXT_LINE * len(self.label.splitlines())


class Scale(NamedTuple):
    name: str
    ticks: list[Tick]
    straight: bool = False  # points are in proportion to a number, so its two ends say it all


class Label(NamedTuple):
    """Where a tick's label is set: centred on the tick, or at the right of a leader line."""

    tick: Tick
    side: int
    distance: float = TICK  # inches from the scale to the label's nearer edge
    leader: bool = False

    @property
    def reach(self) -> float:
        """Inches from the scale to the label's further edge."""
        return self.distance + self.tick.height


@exhibit("supplement")
def nomogram(reader: Reader) -> Iterator[Drawing]:
    for row in (row for row in reader.table(NomogramRow) if row.model in reader.featured):
        predictors = [line for each in row.scales for line in _predictor_scales(reader, each)]
        points = _scale("Points", range(0, 101, 10), [str(n) for n in range(0, 101, 10)])
        several = len(predictors) > len({each.variable for each in row.scales})
        yield Drawing(
            _draw([points, *predictors, *_total_and_risk_scales(reader, row)]),
            f"Nomogram of {reader.named(row.model)}. Read each predictor’s points from the top "
            "line, add them up, and read the risk under the total."
            + (
                " Where a predictor has several lines, use only the one that fits the patient."
                if several
                else ""
            ),
            "A scale of points for each predictor, above scales of total points and risk.",
        )


def _scale(name: str, places: Sequence[float], labels: Sequence[str]) -> Scale:
    """Long words are wrapped and never cut, because their end may be all that differs."""
    ticks = (
        Tick(place, textwrap.fill(label, LABEL_LETTERS))
        for place, label in zip(places, labels, strict=True)
    )
    return Scale(textwrap.fill(name, NAME_LETTERS), sorted(ticks, key=lambda tick: tick.place))


def _predictor_scales(reader: Reader, scale: PointScale) -> Iterator[Scale]:
    """A curve that turns back gets a line for each stretch over which it only rises or falls."""
    name = reader.variable(scale.variable, unit=True) + "".join(
        f" ({reader.variable(other)}: {reader.level(other, value)})"
        for other, value in scale.at.items()
    )
    labels = [reader.level(scale.variable, value) for value in scale.values]
    if reader.variables[scale.variable].type != "continuous":
        yield _scale(name, scale.points, labels)
        return
    slopes = np.diff(scale.points) / np.diff(np.array(scale.values, dtype=float))
    stretches = [len(list(run)) for _, run in groupby(slopes > -1e-9)]
    if len(stretches) < 2:
        straight = np.allclose(slopes, slopes[:1])
        yield _scale(name, scale.points, labels)._replace(straight=straight)
        return
    for first, last in pairwise(np.cumsum([0, *stretches])):
        yield _scale(
            f"{name} ({labels[first]}\u00a0to\u00a0{labels[last]})",
            scale.points[first : last + 1],
            labels[first : last + 1],
        )


def _total_and_risk_scales(reader: Reader, row: NomogramRow) -> Iterator[Scale]:
    step = 10 * math.ceil(row.total / 120)
    end = step * math.ceil(round(row.total / step, 6))
    totals = range(0, end + 1, step)
    yield _scale("Total points", [100 * total / end for total in totals], list(map(str, totals)))
    for risks in (risks for risks in row.risks if risks.values):
        when = f" at {reader.duration(risks.horizon)}" if risks.horizon else ""
        yield _scale(
            f"Risk{when} (%)",
            [100 * points / end for points in risks.points],
            [significant(100 * risk) for risk in risks.values],
        )


def _width(words: str, size: str) -> float:
    """In inches."""
    font = FontProperties(size=size)
    measure = text_to_path.get_text_width_height_descent
    return max((measure(line, font, False)[0] for line in words.splitlines()), default=0) / 72


def _labels(ticks: Sequence[Tick], inches_per_point: float) -> list[Label]:
    """All above the scale if they fit, and else on alternate sides, staggered where need be."""

    def fit(row: Sequence[Tick]) -> bool:
        return all(
            (b.place - a.place) * inches_per_point >= (a.width + b.width) / 2 + LABEL_GAP
            for a, b in pairwise(row)
        )

    if fit(ticks):
        return [Label(tick, ABOVE) for tick in ticks]
    labels = []
    for side, row in ((ABOVE, ticks[::2]), (BELOW, ticks[1::2])):
        if fit(row):
            labels += [Label(tick, side) for tick in row]
        else:
            labels += _staggered(row, side, inches_per_point)
    return labels


def _thinned(ticks: Sequence[Tick], inches_per_point: float) -> list[Label]:
    """Both ends of a straight scale, and as many ticks between as fit with no leader lines."""
    for step in range(1, len(ticks) + 1):
        labels = _labels([*ticks[:-1:step], ticks[-1]], inches_per_point)
        if not any(label.leader for label in labels):
            break
    return labels


def _staggered(ticks: Sequence[Tick], side: int, inches_per_point: float) -> list[Label]:
    """Each label clears those of the ticks that it overhangs, so no leader line crosses one."""
    labels: list[Label] = []
    for tick in reversed(ticks):
        end = tick.place + (tick.width + 2 * LABEL_GAP) / inches_per_point
        distance = max((each.reach for each in labels if each.tick.place < end), default=TICK)
        labels.append(Label(tick, side, distance, leader=True))
    return labels


def _draw(scales: Sequence[Scale]) -> Figure:
    """Across, the axes are in points. Down, they are in inches."""
    ticks = [tick for scale in scales for tick in scale.ticks]
    names = max(_width(scale.name, "medium") for scale in scales) + 0.15
    overhang = max(tick.width / 2 for tick in ticks if tick.place < 25) + LABEL_GAP
    room = WIDTH - names - overhang
    inches_per_point = min(
        (room - tick.width - 2 * LABEL_GAP) / tick.place for tick in ticks if tick.place > 1
    )
    figure = Figure()
    axes = figure.add_axes((names / WIDTH, 0, 1 - names / WIDTH, 1))
    heights, bottom = [], 0.0
    for scale in scales:
        labels = (_thinned if scale.straight else _labels)(scale.ticks, inches_per_point)
        half_name = 0.075 * len(scale.name.splitlines())
        above, below = (
            max([half_name, *(label.reach for label in labels if label.side == side)])
            for side in (ABOVE, BELOW)
        )
        heights.append(y := bottom + SCALE_GAP + above)
        bottom = y + below
        axes.plot([scale.ticks[0].place, scale.ticks[-1].place], [y, y], color=INK, linewidth=0.7)
        for label in labels:
            _draw_label(axes, y, label, inches_per_point)
    axes.set_yticks(heights, [scale.name for scale in scales])
    axes.set(
        xlim=(-overhang / inches_per_point, room / inches_per_point),
        ylim=(bottom + SCALE_GAP, 0),
        xticks=[],
    )
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    figure.set_size_inches(WIDTH, bottom + SCALE_GAP)
    return figure


def _draw_label(axes: Axes, y: float, label: Label, inches_per_point: float) -> None:
    x = label.tick.place
    middle = y + label.side * (label.distance + label.tick.height / 2 + 0.01)
    if label.leader:
        elbow = x + 0.6 * LABEL_GAP / inches_per_point
        axes.plot([x, x, elbow], [y, middle, middle], color=GREY, linewidth=0.5)
        x += LABEL_GAP / inches_per_point
    else:
        axes.plot([x, x], [y, y + label.side * 0.8 * TICK], color=INK, linewidth=0.6)
    across = "left" if label.leader else "center"
    axes.text(x, middle, label.tick.label, ha=across, va="center", size="small", linespacing=1.05)
