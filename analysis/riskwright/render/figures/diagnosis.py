"""The index test's ROC curves, each arm's flow, and the flow of hypothetical patients."""

import math
from collections.abc import Iterator

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from riskwright.render.diagnosis import OPEN, IndexTest
from riskwright.render.exhibits import Drawing, batches, exhibit
from riskwright.render.figures.cohort.flow import GAP, arrow, box, exclusion_lines
from riskwright.render.figures.performance.discrimination import draw_roc
from riskwright.render.figures.style import (
    COLOURS,
    DASHES,
    GREY,
    GUIDE,
    INK,
    MARKERS,
    WIDTH,
    canvas,
    legend_below,
    line_style,
    page,
    panel_grid,
    title,
    wrap,
)
from riskwright.render.prose.text import counted, fixed, percent, plain, sentence, with_interval
from riskwright.render.reader import Reader
from riskwright.results.tables.cohort import Arm
from riskwright.results.tables.diagnostic import TriageRow


@exhibit()
def test_roc(reader: Reader) -> Iterator[Drawing]:
    if not (test := IndexTest.of(reader)):
        return
    for view in (
        view for view in test.views if reader.curve("roc", test.name, view.samples[test.name])
    ):
        figure, sample = page(3.3, 4.2), view.samples[test.name]
        axes = figure.add_subplot(aspect=1)
        draw_roc(axes, reader, {test.name: sample})
        auc, weighted = with_interval(reader.get("auc", test.name, sample)), test.weighted(view)
        entries = [
            (
                Line2D([], [], **line_style(reader, test.name)),
                f"{'Weighted, ' if weighted else ''}AUC {auc}",
            )
        ]
        if curve := reader.curve("unweighted_roc", test.name, sample):
            (drawn,) = axes.plot(
                [0, *curve.x], [0, *curve.y], color=GREY, linewidth=0.9, linestyle=DASHES[1]
            )
            unweighted = reader.get("auc", test.name, sample, variant="unweighted")
            entries.append((drawn, f"Unweighted, AUC {with_interval(unweighted)}"))
        for (role, cut), marker in zip(test.cuts.items(), MARKERS, strict=False):
            up, across = (
                test.at(measure, test.sample(view, role), role)
                for measure in ("sensitivity", "specificity")
            )
            if up and across and not (up.reason or across.reason):
                x, y = 1 - across.estimate, up.estimate
                axes.plot(
                    [1 - across.upper, 1 - across.lower, math.nan, x, x],
                    [y, y, math.nan, up.lower, up.upper],
                    color=INK,
                    linewidth=0.6,
                )
                open_ = cut.specified is False
                (drawn,) = axes.plot(
                    x,
                    y,
                    marker,
                    color=INK,
                    markersize=4.5,
                    markerfacecolor="white" if open_ else INK,
                )
                entries.append((drawn, sentence(role) + (" (exploratory)" if open_ else "")))
        legend_below(figure, entries)
        points = " Points are its cut points, with 95% intervals." if test.cuts else ""
        yield Drawing(
            figure,
            f"ROC curve of {reader.named(test.name)} {view.phrase}.{points}",
            f"ROC curve with an area of {auc}.",
        )


@exhibit()
def subgroup_roc(reader: Reader) -> Iterator[Drawing]:
    if not (test := IndexTest.of(reader)):
        return
    panels = [
        (view, name, groups)
        for view in test.views
        for name in reader.study.subgroups
        if 1 < len(groups := reader.groups(view.samples[test.name], name)) <= 4
    ]
    for batch in batches(panels, 6):
        rows, columns = panel_grid(len(batch), square_four=True)
        figure = page(2.3 * rows, min(2.4 * columns, WIDTH))
        for index, (view, name, groups) in enumerate(batch):
            axes, sample = figure.add_subplot(rows, columns, index + 1), view.samples[test.name]
            axes.plot([0, 1], [0, 1], **GUIDE)
            for (group, label), colour, dashes in zip(
                groups.items(), COLOURS, DASHES, strict=False
            ):
                curve = reader.curve("roc", test.name, sample, group)
                auc = reader.defined("auc", test.name, sample, group=group)
                if curve and auc:
                    axes.plot(
                        [0, *curve.x],
                        [0, *curve.y],
                        color=colour,
                        linestyle=dashes,
                        linewidth=1,
                        label=f"{wrap(label, 14, 1)} ({plain(auc)})",
                    )
            axes.set(
                xlim=(0, 1),
                ylim=(0, 1),
                xlabel="1 − specificity",
                ylabel=("Sensitivity" if index % columns == 0 else ""),
            )
            if axes.get_legend_handles_labels()[0]:
                axes.legend(
                    loc="lower right", fontsize="small", handlelength=1.6, borderaxespad=0.1
                )
            title(
                axes,
                index,
                len(batch),
                reader.variable(name) + (f", {view.title}" if len(test.views) > 1 else ""),
                28,
            )
        yield Drawing(
            figure,
            f"ROC curves of {reader.named(test.name)} by subgroup, with each AUC in brackets.",
            "ROC curves by subgroup.",
        )


def _sized(figure: Figure, depth: float) -> Figure:
    figure.axes[0].set(xlim=(-0.05, WIDTH - 0.05), ylim=(depth + 0.05, -0.05))
    figure.set_size_inches(WIDTH, depth + 0.1)
    return figure


def _branches(
    axes: Axes, stem: tuple[float, float], boxes: list[list[str]]
) -> tuple[list[float], float]:
    """A row of boxes under one point. Returns their centres, and the row's bottom."""
    pitch, top = (WIDTH - 0.1) / len(boxes), stem[1] + 2.4 * GAP
    width, centres = min(pitch - 0.1, 2.3), [pitch * (i + 0.5) for i in range(len(boxes))]
    axes.plot(
        [stem[0], stem[0], centres[0], centres[-1]],
        [stem[1], *[stem[1] + GAP] * 3],
        color=INK,
        linewidth=0.7,
    )
    for centre in centres:
        arrow(axes, (centre, stem[1] + GAP), (centre, top))
    return centres, max(
        box(axes, centre - width / 2, top, width, lines)
        for centre, lines in zip(centres, boxes, strict=True)
    )


@exhibit()
def arm_flow(reader: Reader) -> Iterator[Drawing]:
    """STARD's diagram, for each arm or else for everyone."""
    if not (test := IndexTest.of(reader)):
        return
    view = next((v for v in test.views if v.key in ("cv", "apparent")), None)
    if not view or not test.counts(view):
        return
    flow, middle = reader.flows[0], (WIDTH - 0.1) / 2
    unit = reader.read_unit(flow)
    for arm in flow.arms or [Arm(arm="", read=flow.read, excluded=flow.excluded)]:
        figure, axes = canvas()
        counts = test.counts(view, arm=arm.arm)
        top = start = box(axes, middle - 1.15, 0, 2.3, [f"{counted(arm.read, unit)} enrolled"])
        if left := sum(step.n for step in arm.excluded):
            lines = [f"{left:,} excluded", *exclusion_lines(arm.excluded, 44)]
            top = box(axes, middle + 0.3, start + GAP, middle - 0.3, lines, faint=True)
            arrow(axes, (middle, (start + GAP + top) / 2), (middle + 0.3, (start + GAP + top) / 2))
        arrow(axes, (middle, start), (middle, top + 1.5 * GAP))
        top = box(axes, middle - 1.15, top + 1.5 * GAP, 2.3, [f"{arm.read - left:,} tested"])
        boxes = []
        for result, name in {
            "positive": "positive",
            "negative": "negative",
            OPEN[0]: "rejected as outliers",
        }.items():
            ill, well = (counts.get((result, event), 0) for event in (True, False))
            if result not in OPEN or test.gate:
                boxes.append(
                    [f"{ill + well:,} {name}", f"With the event: {ill:,}", f"Without it: {well:,}"]
                )
        where = f" in the arm “{arm.arm}”" if arm.arm else ""
        yield Drawing(
            _sized(figure, _branches(axes, (middle, top), boxes)[1]),
            f"Flow of {unit}s{where}, to their results at the primary cut "
            f"point{' in cross-validation' if view.key == 'cv' else ''}.",
            f"Flow diagram: {'; '.join(lines[0] for lines in boxes)}.",
        )


@exhibit()
def triage(reader: Reader) -> Iterator[Drawing]:
    if not (test := IndexTest.of(reader)) or not (spec := reader.study.triage):
        return
    for view in test.views[-1:]:
        for found in reader.table(TriageRow, sample=view.samples[test.name]):
            figure, axes = canvas()
            zones, middle = found.zones, (WIDTH - 0.1) / 2

            def lines(name: str, ill: float, well: float) -> list[str]:
                chance = f" ({fixed(100 * ill / (ill + well), 1)}%)" if ill + well else ""
                return [
                    wrap(name, 26, 1),
                    f"{fixed(ill + well, 0)} patients",
                    f"{fixed(ill, 0)} ill{chance}",
                ]

            everyone, prevalence = spec.patients, found.prevalence
            top = box(
                axes,
                middle - 1.15,
                0,
                2.3,
                lines("Tested", everyone * prevalence, everyone * (1 - prevalence)),
            )
            out, in_ = (test.value(test.cuts[role].value) for role in ("rule out", "rule in"))
            first = {
                "ruled out": f"Ruled out: below {out}",
                "between": "In between",
                "ruled in": f"Ruled in: from {in_}",
            }
            top = _branches(
                axes, (middle, top), [lines(name, *zones[zone]) for zone, name in first.items()]
            )[1]
            if second := [
                lines(zone, *counts) for zone, counts in zones.items() if zone not in first
            ]:
                top = _branches(axes, (middle, top), second)[1]
            exploratory = any(
                test.cuts[role].specified is False for role in ("rule out", "rule in")
            )
            yield Drawing(
                _sized(figure, top),
                f"Expected flow of {everyone:,} hypothetical patients at a prevalence of "
                f"{percent(round(prevalence, 4))}."
                + (
                    " Each second test is an alternative for the middle group."
                    if len(second) > 2
                    else ""
                )
                + (" The cut points are exploratory." if exploratory else ""),
                "Flow diagram through a rule-out and a rule-in cut point.",
            )
