"""Importance of predictors, their SHAP values, and the AUC with only the top ones."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes

from riskwright.render.exhibits import Drawing, exhibit
from riskwright.render.figures.style import GUIDE, INK, colour, page, panel_grid, title, wrap
from riskwright.render.kinds.base import kind_of
from riskwright.render.prose.text import joined
from riskwright.render.reader import Reader
from riskwright.render.tables.model.learners import leading
from riskwright.results.tables.model import DependenceRow

PANELS = (  # a measure, its sample, a title, an axis label and a factor
    ("gain", "apparent", "Gain", "Share of total gain (%)", 100),
    ("mean_absolute_shap", "apparent", "SHAP", "Mean absolute value", 1),
    ("permutation_importance", "cv", "Permutation", "AUC lost", 1),
)


@exhibit()
def importance(reader: Reader) -> Iterator[Drawing]:
    for model in (each.model for each in reader.study.importance):
        if not (names := leading(reader, model, 20)):
            continue
        panels = [panel for panel in PANELS if reader.get(panel[0], model, panel[1], term=names[0])]
        figure = page(0.17 * len(names) + 0.75, 6.5 if len(panels) > 1 else 4.8)
        every = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
        for index, (axes, (measure, sample, heading, label, factor)) in enumerate(
            zip(every, panels, strict=True)
        ):
            for y, name in enumerate(names):
                if found := reader.get(measure, model, sample, term=name):
                    axes.barh(
                        y, factor * found.estimate, 0.7, color=colour(reader, model), alpha=0.75
                    )
                if folds := reader.get(measure, model, "cv", term=name):
                    axes.plot(
                        [factor * folds.lower, factor * folds.upper],
                        [y, y],
                        color=INK,
                        linewidth=0.7,
                    )
            axes.set(xlabel=label, ylim=(len(names) - 0.4, -0.6))
            axes.tick_params(left=False)
            axes.locator_params("x", nbins=4)
            title(axes, index, len(panels), heading)
        every[0].set_yticks(
            range(len(names)), [wrap(reader.variable(name), 36, 1) for name in names]
        )
        trees = (
            " Gain and SHAP values are those of the final model; SHAP values are on its log scale."
            if len(panels) > 1
            else ""
        )
        yield Drawing(
            figure,
            f"The {len(names)} leading predictors of {reader.named(model)}.{trees} Permutation is "
            "the mean loss of AUC in held-out folds when a predictor is shuffled. Lines are the "
            "range over folds.",
            f"Bars of importance, led by {joined(map(reader.variable, names[:3]))}.",
        )


@exhibit()
def dependence(reader: Reader) -> Iterator[Drawing]:
    for model in (each.model for each in reader.study.importance):
        if not (rows := [row for row in reader.table(DependenceRow, model=model) if row.groups]):
            continue
        lines, columns = panel_grid(len(rows))
        figure = page(1.65 * lines + 0.1, min(2.4 * columns, 6.5))
        first = None
        for index, row in enumerate(rows):
            axes: Axes = figure.add_subplot(lines, columns, index + 1, sharey=first)
            first = first or axes
            _dependence(axes, reader, row)
            axes.set_ylabel("SHAP value" if index % columns == 0 else "")
            title(axes, index, len(rows), reader.variable(row.variable, unit=True), 25)
        yield Drawing(
            figure,
            f"What each leading predictor adds to the {kind_of(reader).shap_scale} "
            f"in {reader.named(model)}: the mean SHAP value in groups of {reader.unit}s, with its "
            "5th to "
            "95th percentile. That spread comes from interactions, and is not a confidence "
            "interval. Imputed values are left out.",
            f"SHAP values against {joined(reader.variable(row.variable) for row in rows)}.",
        )


def _dependence(axes: Axes, reader: Reader, row: DependenceRow) -> None:
    values, lower, mean, upper = zip(*row.groups, strict=True)
    shade = colour(reader, row.model)
    axes.axhline(0, **GUIDE)
    if reader.variables[row.variable].type == "continuous":
        axes.fill_between(values, lower, upper, color=shade, alpha=0.2, linewidth=0)
        axes.plot(values, mean, color=shade, marker="o" if len(values) < 8 else "", markersize=3)
        return
    places = np.arange(len(values))
    axes.vlines(places, lower, upper, color=shade, alpha=0.35, linewidth=5)
    axes.plot(places, mean, "o", color=shade, markersize=3.5)
    labels = [wrap(reader.level(row.variable, value), 14, 1) for value in values]
    crowded = sum(map(len, labels)) > 22
    axes.set_xticks(
        places, labels, rotation=35 * crowded, ha="right" if crowded else "center", fontsize="small"
    )
    axes.set_xlim(-0.5, len(values) - 0.5)


@exhibit()
def forward(reader: Reader) -> Iterator[Drawing]:
    for model in (each.model for each in reader.study.importance):
        rows = reader.results.select(analysis="forward", model=model)
        whole = reader.defined("auc", model, "cv")
        if not rows or not whole:
            continue
        sizes = [
            *(int(row.variant.split()[1]) for row in rows),
            len(reader.models[model].predictors),
        ]
        estimate, lower, upper = np.array(
            [[row.estimate, row.lower, row.upper] for row in (*rows, whole)]
        ).T
        figure = page(2.5, 4.4)
        axes = figure.add_subplot()
        axes.axhline(whole.estimate, **GUIDE)
        axes.fill_between(sizes, lower, upper, color=colour(reader, model), alpha=0.16, linewidth=0)
        axes.plot(sizes, estimate, "o-", color=colour(reader, model), markersize=3.5)
        axes.set(xscale="log", xlabel="Number of predictors", ylabel="AUC")
        labelled = [
            s
            for s, before in zip(sizes, [0.1, *sizes], strict=False)
            if s / before > 1.12 or s == sizes[-1]
        ]
        axes.set_xticks(labelled, list(map(str, labelled)))
        axes.minorticks_off()
        yield Drawing(
            figure,
            f"Cross-validated AUC of {reader.named(model)} with only its top "
            f"predictors{reader.when}, and its 95% interval. The dotted line is the whole model’s.",
            f"The AUC rises from {estimate[0]:.2f} with {sizes[0]} to {estimate[-1]:.2f} with "
            f"{sizes[-1]} predictors.",
        )
