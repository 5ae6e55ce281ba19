"""What each predictor contributes to a model that has very many."""

from collections.abc import Iterator

import numpy as np

from riskwright.render.exhibits import Drawing, exhibit
from riskwright.render.figures.style import GUIDE, colour, page, title, wrap
from riskwright.render.reader import Reader

LEADING = 10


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
