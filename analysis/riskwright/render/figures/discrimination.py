"""ROC and precision-recall curves."""

from collections.abc import Iterator

from riskwright.render.exhibits import Drawing, exhibit
from riskwright.render.figures.style import GREY, legend_below, line, page, title
from riskwright.render.reader import Reader
from riskwright.render.text import joined, number


@exhibit()
def discrimination(reader: Reader) -> Iterator[Drawing]:
    for view in reader.views:
        figure, entries = page(3.1), []
        roc, precision = figure.subplots(1, 2)
        for model, sample in view.samples.items():
            auc = reader.defined("auc", model, sample)
            first, second = (
                reader.curve(name, model, sample) for name in ("roc", "precision_recall")
            )
            if auc and first and second and auc.n:
                (drawn,) = roc.plot(
                    [0, *first.x], [0, *first.y], clip_on=False, **line(reader, model)
                )
                precision.plot(second.x, second.y, clip_on=False, **line(reader, model))
                entries.append(
                    (drawn, f"{reader.label(model)} (AUC {number('auc', auc.estimate)})")
                )
                rate = (auc.events or 0) / auc.n
        if not entries:
            continue
        roc.plot([0, 1], [0, 1], color=GREY, linewidth=0.7, linestyle=":")
        precision.axhline(rate, color=GREY, linewidth=0.7, linestyle=":")
        roc.set(xlabel="1 − specificity", ylabel="Sensitivity")
        precision.set(xlabel="Sensitivity (recall)", ylabel="Positive predictive value (precision)")
        for index, (axes, name) in enumerate(((roc, "ROC"), (precision, "Precision–recall"))):
            axes.set(xlim=(0, 1), ylim=(0, 1), box_aspect=1)
            title(axes, index, 2, name)
        legend_below(figure, entries)
        yield Drawing(
            figure,
            f"Discrimination {view.phrase}. (A) Receiver operating characteristic (ROC) curves. "
            "(B) Precision–recall curves. Dotted lines show a prediction that carries no information.",
            f"ROC and precision-recall curves of {joined(label for _, label in entries)}.",
        )
