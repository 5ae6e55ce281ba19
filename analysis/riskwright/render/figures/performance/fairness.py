"""Calibration and decision curves within subgroups."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from riskwright.render.exhibits import Drawing, batches, exhibit
from riskwright.render.figures.style import COLOURS, DASHES, GUIDE, page, title, wrap
from riskwright.render.reader import Reader

MOST_LEVELS = 6


@exhibit("supplement")
def subgroup_curves(reader: Reader) -> Iterator[Drawing]:
    if not reader.results.select(analysis="fairness") or not (lead := reader.leading_risks):
        return
    view, model, sample = lead
    variables = [
        v for v in reader.study.subgroups if 1 < len(reader.groups(sample, v)) <= MOST_LEVELS
    ]
    for batch in batches(variables, 3):
        figure = page(2.4 * len(batch), 5.6)
        for row, (variable, panels) in enumerate(
            zip(batch, figure.subplots(len(batch), 2, squeeze=False), strict=True)
        ):
            _draw(reader, model, sample, variable, *panels)
            for column, (axes, words) in enumerate(
                zip(panels, ("calibration", "net benefit"), strict=True)
            ):
                title(axes, 2 * row + column, 2, f"{reader.variable(variable)}: {words}", 32)
        yield Drawing(
            figure,
            f"Calibration and net benefit of {reader.named(model)} within subgroups, "
            f"{view.phrase}. Thin lines are for treating everyone in that group.",
            "Calibration and decision curves for each subgroup.",
        )


def _draw(
    reader: Reader, model: str, sample: str, variable: str, calibration: Axes, decision: Axes
) -> None:
    top, highest, entries = 1.0, 0.001, []
    for index, (group, label) in enumerate(reader.groups(sample, variable).items()):
        look: dict[str, Any] = {"color": COLOURS[index], "linestyle": DASHES[index % len(DASHES)]}
        if curve := reader.curve("calibration", model, sample, group):
            x = 100 * np.array(curve.x)
            calibration.plot(x, 100 * np.array(curve.y), **look)
            if curve.lower:
                calibration.fill_between(
                    x,
                    *100 * np.array([curve.lower, curve.upper]),
                    color=COLOURS[index],
                    alpha=0.12,
                    linewidth=0,
                )
            top = max(top, min(110 * max(*curve.x, *curve.y), 100))
        for name, own, width in (("decision", model, 1.3), ("treat_all", "", 0.5)):
            if curve := reader.curve(name, own, sample, group):
                decision.plot(100 * np.array(curve.x), curve.y, linewidth=width, **look)
                highest = max(highest, *curve.y)
        if any(reader.curve(name, model, sample, group) for name in ("calibration", "decision")):
            entries.append(Line2D([], [], label=wrap(label, 24, 1), **look))
    if entries:
        calibration.legend(handles=entries, fontsize="small", loc="upper left")
    calibration.plot([0, top], [0, top], **GUIDE)
    calibration.set(
        xlim=(0, top), ylim=(0, top), xlabel="Predicted risk (%)", ylabel="Observed risk (%)"
    )
    decision.axhline(0, **GUIDE)
    decision.set(
        xlim=(0, None),
        ylim=(-0.15 * highest, 1.06 * highest),
        xlabel="Risk threshold (%)",
        ylabel="Net benefit",
    )
