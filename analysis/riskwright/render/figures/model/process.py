"""The steps of a study that searches and combines learners, as a diagram."""

import textwrap
from collections.abc import Iterator

from riskwright.render.exhibits import Drawing, exhibit
from riskwright.render.figures.cohort.flow import GAP, arrow, box
from riskwright.render.figures.style import GREY, WIDTH, canvas
from riskwright.render.prose.schemes import described
from riskwright.render.prose.text import joined, sentence
from riskwright.render.reader import Reader
from riskwright.results.tables.model import SearchRow
from riskwright.results.tables.surveillance import ReplayRow

LEFT, LETTERS = 1.25, 84


@exhibit()
def process(reader: Reader) -> Iterator[Drawing]:
    searches = reader.table(SearchRow)
    ensembles = [m for m in reader.models.values() if m.members]
    if not searches or not ensembles:
        return
    steps = [
        label
        for name, label in searches[0].steps.items()
        if any(name in reader.study.models[s.model].steps for s in searches)
    ]
    stages = [
        ("Inner folds", "Preprocess", sentence(joined(steps) or "standardise and impute")),
        (
            "Inner folds",
            "Tune and recalibrate each learner",
            joined(reader.label(row.model) for row in searches),
        ),
        (
            "Inner folds",
            "Combine their out-of-fold predictions",
            joined(model.label for model in ensembles),
        ),
        (
            "Held-out rows",
            "Score the whole procedure",
            sentence(joined(described(scheme) for scheme in reader.schemes) or "not validated"),
        ),
    ]
    if reader.table(ReplayRow):
        stages.append(
            (
                "Over time",
                "Update who is at risk",
                "Flag at entry; remove as the remaining risk falls, by the timing of events",
            )
        )
    figure, axes = canvas()
    top = 0.0
    for index, (where, heading, words) in enumerate(stages):
        if index:
            arrow(axes, (LEFT + 0.4, top), (LEFT + 0.4, top + GAP))
            top += GAP
        bottom = box(
            axes,
            LEFT,
            top,
            WIDTH - LEFT - 0.1,
            [heading, *textwrap.wrap(words, LETTERS)],
        )
        axes.text(
            LEFT - 0.12,
            (top + bottom) / 2,
            where,
            ha="right",
            va="center",
            color=GREY,
            weight="bold",
        )
        top = bottom
    axes.set(xlim=(0, WIDTH), ylim=(top + 0.05, -0.05))
    figure.set_size_inches(WIDTH, top + 0.1)
    yield Drawing(
        figure,
        "How the learners were built. Inner folds are made of training rows alone, so no "
        "held-out row touches a setting or a weight.",
        f"Flow diagram: {joined(heading.lower() for _, heading, _ in stages)}.",
    )
