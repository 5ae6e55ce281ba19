"""Several labels: how they go together, what drives each, and each one's curves."""

from collections.abc import Iterator

import numpy as np
from matplotlib import colormaps
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon, Wedge

from riskwright.arrays import Floats
from riskwright.render.exhibits import Drawing, batches, exhibit
from riskwright.render.figures.performance.calibration import draw_calibration, highest_risk
from riskwright.render.figures.performance.decision import draw_decision
from riskwright.render.figures.style import (
    COLOURS,
    FAINT,
    GREY,
    GUIDE,
    INK,
    legend_below,
    line_style,
    page,
    panel_grid,
    title,
    wrap,
)
from riskwright.render.prose.text import counted, fixed
from riskwright.render.reader import Reader
from riskwright.results.tables.cohort import LabelSetsRow

MOST_SETS, MOST_PREDICTORS = 24, 25


@exhibit()
def upset(reader: Reader) -> Iterator[Drawing]:
    if not reader.table(LabelSetsRow):
        return
    (found,) = reader.table(LabelSetsRow)
    sets, totals = found.sets[:MOST_SETS], np.diag(found.together)
    if not sets:  # `min_cell` withheld them all
        return
    order, depth = np.argsort(-totals, kind="stable"), 0.17 * len(totals)
    figure, places = page(1.9 + depth), np.argsort(order)
    (corner, bars), (sizes, dots) = figure.subplots(
        2, 2, width_ratios=[1, 4.5], height_ratios=[1.5, depth], sharex="col"
    )
    corner.set_axis_off()
    bars.bar_label(
        bars.bar(range(len(sets)), [n for _, n in sets], color=COLOURS[0], log=True),
        fmt="{:,.0f}",
        size="x-small",
        rotation=90,
        padding=2,
    )
    bars.set(ylabel=reader.units, ylim=(0.7, 6 * sets[0][1]))
    bars.yaxis.set_major_formatter("{x:,.0f}")
    bars.minorticks_off()
    bars.tick_params(bottom=False)
    dots.scatter(*np.meshgrid(range(len(sets)), range(len(totals))), color=FAINT, s=22)
    for column, (members, _) in enumerate(sets):
        dots.plot(
            [column] * len(members), places[members], "o-", color=INK, markersize=4.7, linewidth=1
        )
    dots.set(xticks=[], ylim=(len(totals) - 0.5, -0.5), xlim=(-0.7, len(sets) - 0.3))
    dots.set_yticks(range(len(totals)), [wrap(reader.targets[i].outcome, 26, 1) for i in order])
    dots.tick_params(length=0)
    sizes.set(ylim=dots.get_ylim(), xlim=(2.2 * totals.max(), 0), xticks=[], yticks=[])
    sizes.bar_label(
        sizes.barh(range(len(totals)), totals[order], color=GREY),
        fmt="{:,.0f}",
        size="x-small",
        padding=2,
    )
    for axes in (dots, sizes):
        axes.spines[:].set_visible(False)
    shown = (
        f"The {len(sets)} commonest of {found.distinct:,} sets"
        if len(sets) < found.distinct
        else "The sets"
    )
    yield Drawing(
        figure,
        f"{shown} of labels. Each upper bar, on a log scale, counts the {reader.unit}s with "
        "exactly the labels that are marked under it. The bars at the left are each label’s total.",
        "UpSet plot of the combinations of labels.",
    )


def _arc(start: float, end: float) -> Floats:
    return np.exp(1j * np.radians(np.linspace(start, end, 20)))


def _bend(start: complex, end: complex) -> Floats:
    t = np.linspace(0, 1, 30)
    return np.asarray((1 - t) ** 2 * start + t**2 * end)


@exhibit()
def chord(reader: Reader) -> Iterator[Drawing]:
    if not reader.table(LabelSetsRow):
        return
    counts = np.array(reader.table(LabelSetsRow)[0].together, dtype=float)
    np.fill_diagonal(counts, 0)
    if not counts.any():
        return
    widths, used = np.sqrt(counts), np.flatnonzero(counts.any(axis=1))
    # Each label has room for its name, however little it shares.
    gap = min(9.0, 150 / len(used))
    widths *= (360 - gap * len(used)) / widths.sum()
    starts = np.zeros_like(widths)
    before = (np.cumsum(widths[used]) - widths[used].ravel()).reshape(len(used), -1)
    starts[used] = before + gap * np.arange(len(used))[:, None]
    figure = page(4.6)
    axes = figure.add_axes((0, 0, 1, 1), aspect=1)
    tints = colormaps["tab10" if len(counts) <= 10 else "tab20"]
    for i in used:
        first, last = starts[i, 0], starts[i, 0] + widths[i].sum()
        axes.add_patch(
            Wedge((0, 0), 1.07, first, last, width=0.06, color=tints(i % 20), linewidth=0)
        )
        middle = (first + last) / 2
        spot, left = 1.1 * _arc(middle, middle)[0], 90 < middle < 270
        words = wrap(reader.targets[i].outcome, 17)
        axes.text(
            spot.real,
            spot.imag,
            words,
            rotation=middle + 180 * left,
            rotation_mode="anchor",
            ha="right" if left else "left",
            va="center",
            size="small",
        )
    for i, j in sorted(
        zip(*np.nonzero(np.triu(counts)), strict=True), key=lambda pair: -counts[pair]
    ):
        a, b = (_arc(starts[p, q], starts[p, q] + widths[p, q]) for p, q in ((i, j), (j, i)))
        outline = np.concatenate([a, _bend(a[-1], b[0]), b, _bend(b[-1], a[0])])
        tint = tints((i if counts[i].sum() < counts[j].sum() else j) % 20)
        axes.add_patch(
            Polygon(
                np.column_stack([outline.real, outline.imag]),
                facecolor=tint,
                alpha=0.5,
                edgecolor="white",
                linewidth=0.3,
            )
        )
    axes.set(xlim=(-1.8, 1.8), ylim=(-1.8, 1.8))
    axes.set_axis_off()
    figure.set_layout_engine("none")
    one, other = (
        reader.targets[i].outcome for i in np.unravel_index(counts.argmax(), counts.shape)
    )
    yield Drawing(
        figure,
        "Labels that occur together. A ribbon’s width is the square root of the number of "
        f"{reader.unit}s with both labels, so that rare pairs show. The widest joins “{one}” and "
        f"“{other}”, in {counted(int(counts.max()), reader.unit)}.",
        "Chord diagram of pairs of labels.",
    )


@exhibit()
def importance_map(reader: Reader) -> Iterator[Drawing]:
    families = {model.origin.family: model for model in reversed(reader.models.values())}
    for model in reversed(families.values()):
        if not (rows := reader.results.select(measure="local_importance", model=model.name)):
            continue
        labels = [one.outcome for one in reader.targets]
        sizes = np.reshape([row.estimate for row in rows], (-1, len(labels)))
        names = [row.term for row in rows[:: len(labels)]]
        top = np.argsort(-sizes.sum(axis=1), kind="stable")[:MOST_PREDICTORS]
        figure = page(1.2 + 0.2 * len(top), min(2.4 + 0.5 * len(labels), 6.5))
        axes = figure.add_subplot()
        axes.imshow(sizes[top], cmap="Blues", aspect="auto", vmin=0)
        for (row, column), size in np.ndenumerate(sizes[top] if len(labels) <= 14 else []):
            axes.text(
                column,
                row,
                fixed(size, 2),
                ha="center",
                va="center",
                size="small",
                color="white" if size > 0.6 * sizes.max() else GREY if size < 0.005 else INK,
            )
        axes.set_yticks(range(len(top)), [wrap(reader.variable(names[i]), 28, 1) for i in top])
        axes.set_xticks(
            range(len(labels)),
            [wrap(label, 24, 1) for label in labels],
            rotation=35,
            ha="right",
            rotation_mode="anchor",
        )
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0)
        yield Drawing(
            figure,
            f"Importance of the {'leading ' if len(top) < len(names) else ''}predictors in "
            f"{reader.named(model.name)}: the mean size of the patients’ own "
            "coefficients, as the change in the log odds for one standard deviation.",
            "Heat map of predictors by labels.",
        )


def _panels(reader: Reader, kind: str) -> Iterator[Drawing]:
    for view in reader.featured_views:
        for batch in batches(reader.targets, 12):
            rows, columns = panel_grid(len(batch), 4 if len(batch) > 6 else 3)
            figure, defaults = page(1.75 * rows, min(2.2 * columns, 6.5)), []
            for index, one in enumerate(batch):
                axes = figure.add_subplot(rows, columns, index + 1)
                if not any(one.defined("auc", *pair) for pair in view.samples.items()):
                    axes.text(
                        0.5, 0.5, "Too rare\nto evaluate", ha="center", va="center", color=GREY
                    )
                    axes.set(xticks=[], yticks=[])
                elif kind == "decision":
                    defaults = draw_decision(axes, one, view.samples)
                else:
                    for model, sample in view.samples.items():
                        top = highest_risk(one, view.samples)
                        draw_calibration(axes, one, model, sample, top, len(view.samples) == 1)
                axes.set(xlabel="", ylabel="")
                axes.tick_params(labelsize="small")
                title(axes, 0, 1, one.outcome, 19)
            figure.supylabel(
                "Net benefit" if kind == "decision" else "Observed risk (%)", size="medium"
            )
            legend_below(
                figure,
                [
                    *(
                        (Line2D([], [], **line_style(reader, m)), reader.label(m))
                        for m in view.samples
                    ),
                    *(
                        defaults
                        if kind == "decision"
                        else [(Line2D([], [], **GUIDE), "Perfect calibration")]
                    ),
                ],
            )
            what = (
                "Net benefit against the risk threshold (%)"
                if kind == "decision"
                else "Observed against predicted risk (%)"
            )
            how = (
                " Lines are smooth curves"
                + (" and points are deciles of risk" if len(view.samples) == 1 else "")
                + ", with 95% intervals."
                if kind != "decision"
                else ""
            )
            yield Drawing(
                figure,
                f"{what} for each label, {view.phrase}.{how}",
                f"{what}, in a panel for each label.",
            )


@exhibit()
def label_calibration(reader: Reader) -> Iterator[Drawing]:
    return _panels(reader, "calibration")


@exhibit()
def label_decision(reader: Reader) -> Iterator[Drawing]:
    return _panels(reader, "decision")
