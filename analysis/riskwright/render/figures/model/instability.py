"""Instability plots: of risks, of calibration and of classification."""

from collections.abc import Iterator

import numpy as np

from riskwright.render.exhibits import Drawing, batches, exhibit
from riskwright.render.figures.style import DASHES, GUIDE, colour, page, title
from riskwright.render.reader import Reader


@exhibit("supplement")
def instability(reader: Reader) -> Iterator[Drawing]:
    models = [m for m in reader.featured if reader.curve("prediction_instability", m, "apparent")]
    for batch in batches(models, 3):
        figure = page(2.15 * len(batch))
        for row, (model, panels) in enumerate(
            zip(batch, figure.subplots(len(batch), 3, squeeze=False), strict=True)
        ):
            risks, calibration, classes = panels
            shade = colour(reader, model)
            own = [
                c
                for c in reader.results.curves
                if c.model == model and c.name.endswith("_instability")
            ]
            for curve in own:
                x, y = 100 * np.array(curve.x), 100 * np.array(curve.y)
                if curve.name == "prediction_instability":
                    top = min(105 * max(curve.upper or curve.y), 100)
                    risks.fill_between(
                        x,
                        *100 * np.array([curve.lower, curve.upper]),
                        color=shade,
                        alpha=0.25,
                        linewidth=0,
                    )
                    risks.plot(x, y, color=shade)
                elif curve.name == "calibration_instability":
                    calibration.plot(
                        x,
                        y,
                        **(
                            {"color": "#b5b5b5", "linewidth": 0.5}
                            if curve.term
                            else {"color": shade, "zorder": 3}
                        ),
                    )
                else:
                    dash = DASHES[len(classes.lines) % len(DASHES)]
                    classes.plot(
                        x,
                        y,
                        color=shade,
                        linestyle=dash,
                        linewidth=1,
                        label=f"{100 * float(curve.term):g}%",
                    )
            for axes in (risks, calibration):
                axes.plot([0, top], [0, top], **GUIDE)
                axes.set(xlim=(0, top), ylim=(0, top))
            risks.set(xlabel="The model’s risk (%)", ylabel="Bootstrap models’ risks (%)")
            calibration.set(xlabel="Predicted risk (%)", ylabel="Observed risk (%)")
            classes.set(
                xlabel="The model’s risk (%)",
                ylabel="Classed otherwise (%)",
                xlim=(0, top),
                ylim=(0, None),
            )
            if classes.lines:
                classes.legend(
                    title="Threshold", fontsize="small", title_fontsize="small", handlelength=2
                )
            for column, (axes, words) in enumerate(
                zip(panels, (reader.label(model), "Calibration", "Classification"), strict=True)
            ):
                title(axes, 3 * row + column, 3, words, 22)
        yield Drawing(
            figure,
            f"Instability of the risks{reader.when}. Left: the range of 95% of the bootstrap "
            f"models’ risks for a {reader.unit}, averaged over {reader.unit}s of like risk. "
            "Middle: the "
            "calibration of 20 bootstrap models (grey) and of the model itself, in the development "
            f"data. Right: the share of bootstrap models that put a {reader.unit} on the other "
            "side of "
            "each threshold.",
            "Prediction, calibration and classification instability plots.",
        )
