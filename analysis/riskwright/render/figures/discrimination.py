"""ROC and precision-recall curves."""

from collections.abc import Iterator

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from riskwright.render.exhibits import Drawing, exhibit
from riskwright.render.figures.style import GUIDE, legend_below, line, page, title
from riskwright.render.reader import Reader
from riskwright.render.text import joined, plain


def draw_roc(axes: Axes, reader: Reader, samples: dict[str, str]) -> None:
    axes.plot([0, 1], [0, 1], **GUIDE)
    for model, sample in samples.items():
        if curve := reader.curve("roc", model, sample):
            axes.plot([0, *curve.x], [0, *curve.y], clip_on=False, **line(reader, model))
    axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="1 − specificity", ylabel="Sensitivity")


@exhibit()
def discrimination(reader: Reader) -> Iterator[Drawing]:
    for view in reader.views:
        aucs = [
            auc for model, s in view.samples.items() if (auc := reader.defined("auc", model, s))
        ]
        if not aucs:
            continue
        figure = page(3.05)
        roc, precision = figure.subplots(1, 2)
        draw_roc(roc, reader, view.samples)
        if rate := reader.defined(
            "event_rate",
            "",
            view.key if view.key in reader.study["external"] or view.key == "holdout" else "",
        ):
            precision.axhline(rate.estimate, **GUIDE)
        for model, sample in view.samples.items():
            if curve := reader.curve("precision_recall", model, sample):
                precision.plot(curve.x, curve.y, clip_on=False, **line(reader, model))
        precision.set(xlim=(0, 1), ylim=(0, 1), xlabel="Sensitivity (recall)")
        precision.set_ylabel("Positive predictive value (precision)")
        title(roc, 0, 2, "ROC")
        title(precision, 1, 2, "Precision–recall")
        entries = [
            (
                Line2D([], [], **line(reader, auc.model)),
                f"{reader.label(auc.model)} (AUC {plain(auc)})",
            )
            for auc in aucs
        ]
        legend_below(figure, entries)
        yield Drawing(
            figure,
            f"Discrimination {view.phrase}. (A) Receiver operating characteristic (ROC) curves. "
            "(B) Precision–recall curves. Dotted lines show a prediction that carries no "
            "information.",
            f"ROC and precision-recall curves of {joined(label for _, label in entries)}.",
        )
