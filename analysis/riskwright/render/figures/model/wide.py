"""A wide model's tuning grid, and what its terms contribute."""

from collections.abc import Iterator

import numpy as np
from matplotlib.patches import Rectangle

from riskwright.render.exhibits import Drawing, exhibit
from riskwright.render.figures.style import GUIDE, colour, page, title, wrap
from riskwright.render.prose.text import fixed, significant
from riskwright.render.reader import Reader
from riskwright.results.tables.model import TuningGridRow

LEADING = 10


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


@exhibit()
def contributions(reader: Reader) -> Iterator[Drawing]:
    for model in reader.models:
        if not (rows := reader.results.select(measure="contribution", model=model)):
            continue
        shares = 100 * np.array([row.estimate for row in rows])
        figure = page(2.7)
        tint = colour(reader, model)
        running, leading = figure.subplots(1, 2)
        most = int(np.argmax(shares.cumsum() >= 90 - 1e-9)) + 1
        running.plot(np.append(0, shares.cumsum()), color=tint)
        running.plot([0, most, most], [90, 90, 0], **GUIDE)
        running.set(
            xlim=(0, len(rows)),
            ylim=(0, 101),
            xlabel="Predictors, from the largest",
            ylabel="Cumulative share (%)",
        )
        top = rows[:LEADING]
        leading.barh(
            range(len(top)),
            shares[:LEADING],
            color=tint,
            tick_label=[wrap(reader.variable(row.term), 26, 1) for row in top],
        )
        leading.invert_yaxis()
        leading.set_xlabel("Share (%)")
        title(running, 0, 2, "All predictors")
        title(leading, 1, 2, "The largest")
        yield Drawing(
            figure,
            f"Contributions to {reader.named(model)}: each coefficient’s size times its term’s "
            f"standard deviation, as a share of their sum. Of {len(rows):,} predictors with a "
            f"coefficient, {most:,} make up 90%.",
            "Cumulative and leading contributions of predictors.",
        )
