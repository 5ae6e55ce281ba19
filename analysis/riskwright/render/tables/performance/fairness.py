"""Differences in performance between subgroups."""

from collections.abc import Iterator
from itertools import product

from riskwright.render.exhibits import Grid, exhibit
from riskwright.render.prose.text import percent
from riskwright.render.reader import Reader
from riskwright.render.tables.performance.measures import INTERVALS

MOST_COMPARED = 4
SHORT = {
    "auc": "AUC",
    "calibration_slope": "Slope",
    "oe_ratio": "O/E",
    "net_benefit": "Net benefit",
}


@exhibit("supplement")
def fairness(reader: Reader) -> Iterator[Grid]:
    """Groups that were pooled over the same sites are not independent, so that view comes last."""
    views = [
        view for view in reader.featured_views if view.key != "cluster"
    ] or reader.featured_views
    for view in views if reader.results.select(analysis="fairness") else []:
        if not (models := list(reader.risk_models(view))[:MOST_COMPARED]):
            continue
        cuts = reader.models[models[0]].thresholds
        cuts = cuts[:2] if reader.study.thresholds else cuts[len(cuts) // 2 :][:1]
        columns = [(m, None) for m in list(SHORT)[:3]] + [("net_benefit", cut) for cut in cuts]
        header = [SHORT[m] + (f" at {percent(cut)}" if cut else "") for m, cut in columns]
        grid = Grid(
            f"Differences between subgroups, {view.phrase}.",
            ["Difference", *header],
            [1.1] + [1] * len(columns),
        )
        grid.note = (
            f"{INTERVALS} They are not adjusted for multiplicity. Net benefit also differs with a "
            "group’s event rate."
        )
        for model, variable in product(models, reader.study.subgroups):
            sample = view.samples[model]
            groups = list(reader.groups(sample, variable).items())
            grid.heading(
                f"{reader.label(model)}: {reader.variable(variable)}" if len(groups) > 1 else ""
            )
            for group, label in groups[1:]:
                found = [
                    reader.get(f"{m}_gap", model, sample, group, groups[0][0], cut)
                    for m, cut in columns
                ]
                if any(found):
                    grid.rows.append([f"{label} minus {groups[0][1]}", *map(grid.cell, found)])
        if grid.rows:
            yield grid
