"""How external cohorts differ from the development data, and the models updated to them."""

from collections.abc import Iterator

from riskwright.render.exhibits import Grid, exhibit
from riskwright.render.kinds.base import kind_of
from riskwright.render.prose.text import with_interval
from riskwright.render.reader import Reader
from riskwright.render.tables.performance.measures import INTERVALS

MOST_VARIABLES = 80
UPDATES = {
    "": "As developed",
    "updated: intercept": "New intercept",
    "updated: recalibrate": "New intercept and slope",
    "updated: refit": "Refitted",
}


@exhibit("supplement")
def relatedness(reader: Reader) -> Iterator[Grid]:
    cohorts = reader.externals[:6]
    grid = Grid(
        "How far the external cohorts differ from the development data.",
        ["", *(c.label for c in cohorts)],
        [2.4] + [1] * len(cohorts),
    )
    grid.note = (
        "A standardised difference over 0.1 is notable; a category’s has no sign. A membership AUC "
        "of 0.5 means that the cohorts can’t be told apart."
    )
    if "auc" in reader.measures:
        grid.note += " A smaller spread of risks lowers the AUC even if the model holds."

    def add(label: str, measure: str, model: str = "", term: str = "") -> None:
        if any(found := [reader.get(measure, model, cohort.name, term=term) for cohort in cohorts]):
            grid.rows.append([label, *map(grid.cell, found)])

    add("Membership AUC", "membership_auc")
    for model in reader.featured:
        add(f"{reader.label(model)}: shift in mean log odds", "mean_shift", model)
        add(f"{reader.label(model)}: ratio of their SD", "spread_ratio", model)
    if grid.rows:
        grid.heading("Standardised differences")
        for name in list(reader.variables)[:MOST_VARIABLES]:
            add(reader.variable(name), "standardised_difference", term=name)
        yield grid


@exhibit("supplement")
def updating(reader: Reader) -> Iterator[Grid]:
    measures = ("auc", "brier", "calibration_slope", "oe_ratio")
    for cohort in reader.externals:
        sample, scale = cohort.name, kind_of(reader).linear_scale
        grid = Grid(
            f"Updating to {cohort.label}{reader.view(sample).when}.",
            ["Version", "Intercept; slope", *(reader.measures.get(m, m) for m in measures)],
            [1, 1.25] + [1.1] * 4,
        )
        grid.note = (
            f"{INTERVALS} Each update was validated by 5-fold cross-validation in this cohort, "
            f"where its O/E is near 1 by construction. The new {scale} is intercept + slope × the "
            "old."
        )
        for model in (
            m for m in reader.featured if reader.get("auc", m, sample, variant="updated: intercept")
        ):
            grid.heading(reader.label(model))
            for variant, label in UPDATES.items():
                line = (
                    reader.get(f"update_{part}", model, sample, variant=variant)
                    for part in ("intercept", "slope")
                )
                if any(found := [reader.get(m, model, sample, variant=variant) for m in measures]):
                    grid.rows.append(
                        [
                            label,
                            "; ".join(with_interval(e) for e in line if e),
                            *map(grid.cell, found),
                        ]
                    )
        if grid.rows:
            yield grid
