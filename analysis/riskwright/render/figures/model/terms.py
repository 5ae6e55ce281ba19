"""A regression drawn: its splines' partial effects, and its nomogram."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from riskwright.render.exhibits import Drawing, batches, exhibit
from riskwright.render.figures.style import GUIDE, INK, colour, page, shape, title, wrap
from riskwright.render.prose.text import sentence, significant
from riskwright.render.reader import Reader
from riskwright.results.tables.model import EffectRow, NomogramRow, PointScale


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
            rows, columns = shape(len(batch), square_four=True)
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


@exhibit("supplement")
def nomogram(reader: Reader) -> Iterator[Drawing]:
    for row in [row for row in reader.table(NomogramRow) if row.model in reader.featured][:3]:
        total = row.total
        lines: list[tuple[str, Sequence[float], Sequence[str]]] = [
            ("Points", range(0, 101, 10), [str(n) for n in range(0, 101, 10)])
        ]
        lines += [
            (
                _name(reader, each),
                each.points,
                [reader.level(each.variable, v) for v in each.values],
            )
            for each in row.scales
        ]
        steps = np.arange(0, total + 1, 10 * np.ceil(total / 120))
        lines.append(("Total points", list(100 * steps / total), [f"{step:g}" for step in steps]))
        for risks in row.risks:
            when = f" at {reader.duration(risks.horizon)}" if risks.horizon else ""
            lines.append(
                (
                    f"Risk{when} (%)",
                    [100 * points / total for points in risks.points],
                    [significant(100 * r) for r in risks.values],
                )
            )
        figure = page(0.37 * len(lines) + 0.2)
        axes = figure.add_subplot()
        for y, (_, places, labels) in enumerate(lines):
            _scale(axes, y, places, labels)
        # A label is centred on its tick, so one near an end needs room.
        ticks = [
            (x, 0.6 * len(word)) for _, *scale in lines for x, word in zip(*scale, strict=True)
        ]
        left, right = min(x - half for x, half in ticks), max(x + half for x, half in ticks)
        axes.set(
            xlim=(min(left - 1, -4), max(right, 104)), ylim=(len(lines) - 0.4, -0.7), xticks=[]
        )
        axes.set_yticks(range(len(lines)), [wrap(name, 28) for name, *_ in lines])
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        yield Drawing(
            figure,
            f"Nomogram of {reader.named(row.model)}. Read each predictor’s points from the top "
            "line, add them up, and read the risk under the total. A scale that turns back goes on "
            "under its line.",
            "A scale of points for each predictor, above scales of total points and risk.",
        )


def _name(reader: Reader, scale: PointScale) -> str:
    at = (
        f" ({reader.variable(name)}: {reader.level(name, value)})"
        for name, value in scale.at.items()
    )
    return reader.variable(scale.variable, unit=True) + "".join(at)


def _scale(axes: Axes, y: int, places: Sequence[float], labels: Sequence[str]) -> None:
    """A label goes on the other side if it would collide, or if its curve has turned back."""
    if not len(places):
        return
    axes.plot([min(places), max(places)], [y, y], color=INK, linewidth=0.7)
    taken: dict[int, list[tuple[float, float]]] = {-1: [], 1: []}
    turns = np.sign(np.diff(places, append=np.nan))
    for index, (place, label) in enumerate(zip(places, labels, strict=True)):
        label = wrap(label, 22, 1)
        half = 0.62 * len(label) + 0.5
        if len(places) > 5 and turns[max(index - 1, 0)] != turns[0]:
            sides = [1, -1]
        else:
            sides = [-1, 1] if len(places) < 9 or not label[0].isdigit() else [-1]
        for side in sides:
            if all(abs(place - other) > half + own for other, own in taken[side]):
                taken[side].append((place, half))
                axes.plot([place, place], [y, y + 0.11 * side], color=INK, linewidth=0.6)
                axes.text(
                    place,
                    y + 0.14 * side,
                    label,
                    ha="center",
                    va="top" if side > 0 else "bottom",
                    fontsize="small",
                )
                break
