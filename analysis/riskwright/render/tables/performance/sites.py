"""Performance pooled over the sites that were left out."""

from collections.abc import Iterator

from riskwright.render.exhibits import Grid, exhibit
from riskwright.render.prose.text import NONE, fixed, limits, whole_number
from riskwright.render.reader import Reader


@exhibit()
def pooled_sites(reader: Reader) -> Iterator[Grid]:
    if "cluster" not in reader.samples:
        return
    header = [
        "Measure",
        "At a typical site (95% CI)",
        "At a new site (95% prediction interval)",
        "τ",
        "I², %",
        "Sites",
    ]
    grid = Grid(
        f"Performance{reader.when} within a site, and how far it varies between sites.",
        header,
        [1.5, 1.5, 1.5, 0.5, 0.55, 0.55],
    )
    grid.note = (
        "τ is the standard deviation between sites: of the logit for the AUC and C, and of the "
        + (
            "logarithm for O/E. A site counts where it has an estimate and a standard error."
            if reader.samples["cluster"].two_stage
            else (
                "calibration intercept for O/E. I² is the share of the variation that is between "
                "sites. A site with no event counts toward the slope and O/E, but has no pair of "
                "patients for the AUC or C."
            )
        )
    )
    for model in (model for model in reader.featured if reader.within_sites("auc", model)):
        grid.heading(reader.label(model))
        for measure in ("harrell_c", "auc", "calibration_slope", "oe_ratio"):
            if found := reader.within_sites(measure, model):
                new, tau, i2 = (
                    reader.defined(measure, model, "cluster", variant=v)
                    for v in ("prediction interval", "tau", "I2")
                )
                spread = (
                    [limits(new), fixed(tau.estimate, 2), fixed(100 * i2.estimate, 0)]
                    if new and tau and i2
                    else [NONE] * 3
                )
                count = whole_number(reader.get(measure, model, "cluster", variant="sites"))
                grid.rows.append([reader.measures[measure], grid.cell(found), *spread, count])
    if grid.rows:
        yield grid
