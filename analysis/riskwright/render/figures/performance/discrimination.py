"""ROC and precision-recall curves."""

import math
from collections.abc import Iterator
from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from riskwright.render.exhibits import Drawing, batches, exhibit
from riskwright.render.figures.style import COLOURS, GUIDE, legend_below, line_style, page, title
from riskwright.render.prose.text import joined, plain
from riskwright.render.reader import Reader, View
from riskwright.results import Estimate
from riskwright.results.tables.diagnostic import IndexTestRow

ROC: dict[str, Any] = {"color": COLOURS[0]}
PRECISION: dict[str, Any] = {"color": COLOURS[1], "linewidth": 0.9}


def draw_roc(axes: Axes, reader: Reader, samples: dict[str, str]) -> None:
    axes.plot([0, 1], [0, 1], **GUIDE)
    for model, sample in samples.items():
        if curve := reader.curve("roc", model, sample):
            axes.plot([0, *curve.x], [0, *curve.y], clip_on=False, **line_style(reader, model))
    axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="1 − specificity", ylabel="Sensitivity")


def _event_rate(reader: Reader, view: View) -> Estimate | None:
    apart = view.key in reader.study.external or view.key == "holdout"
    return reader.defined("event_rate", "", view.key if apart else "")


@exhibit("supplement")
def every_curve(reader: Reader) -> Iterator[Drawing]:
    """Where the main figure leaves models out. A rescaled score has no curves of its own."""
    view = reader.views[0]
    models = [
        name
        for name, sample in view.samples.items()
        if reader.curve("roc", name, sample)
        and not reader.models[name].baseline
        and reader.models[name].origin.update not in ("intercept", "recalibrate")
    ]
    for batch in batches(models, 25) if set(models) - set(reader.featured) else []:
        columns = 4 if len(batch) <= 16 else 5
        rows = math.ceil(len(batch) / columns)
        figure = page(6.3 / columns * rows + 0.2 * rows)
        for index, model in enumerate(batch):
            axes, sample = figure.add_subplot(rows, columns, index + 1), view.samples[model]
            axes.plot([0, 1], [0, 1], **GUIDE)
            if rate := _event_rate(reader, view):
                axes.axhline(rate.estimate, **GUIDE)
            if curve := reader.curve("roc", model, sample):
                axes.plot([0, *curve.x], [0, *curve.y], **ROC)
            if curve := reader.curve("precision_recall", model, sample):
                axes.plot(curve.x, curve.y, **PRECISION)
            axes.set(xlim=(0, 1), ylim=(0, 1), xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
            axes.label_outer()
            auc = reader.defined("auc", model, sample)
            title(axes, 0, 1, reader.label(model), 19)
            axes.text(0.98, 0.3, f"AUC {plain(auc)}" if auc else "", ha="right", size="small")
        legend_below(
            figure,
            [
                (Line2D([], [], **ROC), "Sensitivity against 1 − specificity"),
                (Line2D([], [], **PRECISION), "Precision against sensitivity"),
            ],
        )
        yield Drawing(
            figure,
            f"ROC and precision–recall curves of each model {view.phrase}. Dotted lines show a "
            "prediction that carries no information.",
            f"Small ROC and precision-recall curves of {len(batch)} models.",
        )


@exhibit()
def discrimination(reader: Reader) -> Iterator[Drawing]:
    for view in reader.featured_views:
        aucs = [
            auc for model, s in view.samples.items() if (auc := reader.defined("auc", model, s))
        ]
        alone = reader.table(IndexTestRow) and len(reader.models) == 1  # it has a figure of its own
        if not aucs or alone:
            continue
        figure = page(3.05)
        roc, precision = figure.subplots(1, 2)
        draw_roc(roc, reader, view.samples)
        if rate := _event_rate(reader, view):
            precision.axhline(rate.estimate, **GUIDE)
        for model, sample in view.samples.items():
            if curve := reader.curve("precision_recall", model, sample):
                precision.plot(curve.x, curve.y, clip_on=False, **line_style(reader, model))
        precision.set(xlim=(0, 1), ylim=(0, 1), xlabel="Sensitivity (recall)")
        precision.set_ylabel("Positive predictive value (precision)")
        title(precision, 1, 2, "Precision–recall")
        both = any(reader.curve("precision_recall", *pair) for pair in view.samples.items())
        if not both:
            precision.remove()
        title(roc, 0, 1 + both, "ROC")
        entries = [
            (
                Line2D([], [], **line_style(reader, auc.model)),
                f"{reader.label(auc.model)} (AUC {plain(auc)})",
            )
            for auc in aucs
        ]
        legend_below(figure, entries)
        yield Drawing(
            figure,
            f"Discrimination {view.phrase}. {'(A) ' if both else ''}Receiver operating "
            "characteristic (ROC) "
            f"curves{'; a fitted model’s is the mean of its folds’' if view.key == 'cv' else ''}. "
            f"{'(B) Precision–recall curves. ' if both else ''}Dotted lines show a prediction "
            "that carries no information.",
            f"ROC and precision-recall curves of {joined(label for _, label in entries)}.",
        )
