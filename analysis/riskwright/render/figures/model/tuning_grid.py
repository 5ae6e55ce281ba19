"""An elastic net's performance over its grid of penalties and lasso shares."""

from collections.abc import Iterator

import numpy as np
from matplotlib.patches import Rectangle

from riskwright.render.exhibits import Drawing, exhibit
from riskwright.render.figures.style import page
from riskwright.render.prose.text import fixed, significant
from riskwright.render.reader import Reader
from riskwright.results.tables.model import TuningGridRow


@exhibit()
def tuning_grid(reader: Reader) -> Iterator[Drawing]:
    for grid in (
        grid for grid in reader.table(TuningGridRow) if len(grid.penalty) * len(grid.l1_ratio) > 1
    ):
        scores, by_auc = np.array(grid.scores, dtype=float), grid.measure == "auc"
        figure = page(0.9 + 0.32 * len(scores), min(1.4 + 0.6 * scores.shape[1], 6.5))
        axes = figure.add_subplot()
        image = axes.imshow(scores, cmap="Blues", aspect="auto", vmin=np.nanquantile(scores, 0.2))
        low, high = image.get_clim()
        for (row, column), score in np.ndenumerate(scores if scores.shape[1] <= 12 else []):
            shade = "white" if score > low + 0.6 * (high - low) else "black"
            axes.text(
                column,
                row,
                fixed(abs(score), 3),
                ha="center",
                va="center",
                color=shade,
                size="small",
            )
        chosen = [
            getattr(grid, name).index(found.estimate) - 0.5
            for name in ("penalty", "l1_ratio")
            if (found := reader.get(name, grid.model, "apparent"))
        ]
        axes.add_patch(
            Rectangle(
                (chosen[0], chosen[1]),
                1,
                1,
                fill=False,
                edgecolor="#D55E00",
                linewidth=1.8,
                clip_on=False,
            )
        )
        for axis, name, label in (
            (axes.xaxis, "penalty", "Penalty"),
            (axes.yaxis, "l1_ratio", "Lasso share"),
        ):
            values = getattr(grid, name)
            axis.set_ticks(range(len(values)), [significant(value, 3) for value in values])
            axis.set_label_text(label)
        yield Drawing(
            figure,
            f"Tuning of {reader.named(grid.model)}: the mean {'AUC' if by_auc else 'deviance'} "
            "in its inner folds, before any adjustment. The chosen pair is outlined. Its figure is "
            "the best of many, and so is no validation.",
            "Heat map over the penalty and the lasso share.",
        )
