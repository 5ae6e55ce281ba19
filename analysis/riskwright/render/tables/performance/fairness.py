"""Differences in performance between subgroups."""

from collections.abc import Iterator
from itertools import product

from riskwright.render.exhibits import Grid, exhibit
from riskwright.render.reader import Reader
from riskwright.render.tables.performance.measures import INTERVALS

MOST_COMPARED = 4
SHORT = {"auc": "AUC", "calibration_slope": "Slope", "oe_ratio": "O/E"}


@exhibit("supplement")
def fairness(reader: Reader) -> Iterator[Grid]:
    """Groups that were pooled over the same sites are not independent, so that view comes last."""
    views = [
        view for view in reader.featured_views if view.key != "cluster"
    ] or reader.featured_views
    for view in views if reader.results.select(analysis="fairness") else []:
        if not (models := list(reader.risk_models(view))[:MOST_COMPARED]):
            continue
        grid = Grid(
            f"Differences between subgroups, {view.phrase}.",
            ["Difference", *SHORT.values()],
            [1.1] + [1] * len(SHORT),
        )
        grid.note = (
            f"{INTERVALS} They are not adjusted for multiplicity. Net benefit is not compared, "
            "because it follows each group’s event rate even when the risks are right."
        )
        for model, variable in product(models, reader.study.subgroups):
            sample = view.samples[model]
            groups = list(reader.groups(sample, variable).items())
            grid.heading(
                f"{reader.label(model)}: {reader.variable(variable)}" if len(groups) > 1 else ""
            )
            for group, label in groups[1:]:
                found = [reader.get(f"{m}_gap", model, sample, group, groups[0][0]) for m in SHORT]
                if any(found):
                    grid.rows.append([f"{label} minus {groups[0][1]}", *map(grid.cell, found)])
        if grid.rows:
            yield grid
