"""Published coefficients, beside those that were estimated here."""

from collections.abc import Iterator
from itertools import groupby

from riskwright.render.exhibits import Grid, exhibit
from riskwright.render.prose.names import phrase
from riskwright.render.prose.text import NONE, fixed, significant
from riskwright.render.reader import Reader
from riskwright.render.tables.performance.measures import INTERVALS
from riskwright.results import Estimate
from riskwright.results.tables.model import ModelRow

UPDATES = {
    "none": "Published",
    "intercept": "Intercept updated",
    "recalibrate": "Recalibrated",
    "refit": "Refitted (SE)",
}


@exhibit()
def published(reader: Reader) -> Iterator[Grid]:
    models = [model for model in reader.models.values() if model.origin.update]
    used = [update for update in UPDATES if any(model.origin.update == update for model in models)]
    caption = f"Coefficients of the published models, for {phrase(reader.outcome)}{reader.when}."
    grid = Grid(caption, ["Term", *(UPDATES[update] for update in used)], [2.3] + [1] * len(used))
    grid.note = (
        "A points model’s published values are its points. A dash marks what was not published, or "
        "a term that the data lacked. Reference levels add nothing."
    )
    if reader.competing and {"intercept", "recalibrate"} & set(used):
        grid.note += (
            " A Cox model’s updates are of the subdistribution hazard; its refit is "
            "cause-specific, unless by Fine and Gray’s method."
        )
    for _, grouped in groupby(models, lambda model: model.origin.family):
        versions = {model.origin.update: model for model in grouped}
        found = {update: _coefficients(reader, model) for update, model in versions.items()}
        parts = {term.name: term.parts for model in versions.values() for term in model.terms}
        terms = [
            term for term in ("intercept", *parts) if any(term in each for each in found.values())
        ]
        grid.heading(next(iter(versions.values())).origin.label if terms else "")
        for term in terms:
            grid.rows.append(
                [
                    reader.term(parts.get(term, [])) or "Intercept",
                    *(_cell(found.get(u, {}).get(term)) for u in used),
                ]
            )
    if grid.rows:
        yield grid


@exhibit("supplement", shows="the intercepts and slopes by which the published models were updated")
def published_updates(reader: Reader) -> Iterator[Grid]:
    grid = Grid(
        f"How the published models were updated{reader.when}.",
        ["Model", "Intercept", "Slope"],
        [1.6, 1.2, 1.2],
    )
    grid.note = (
        f"{INTERVALS} The new linear predictor is intercept + slope × the published one: as log "
        "odds, or for a hazard model as log(−log(1 − risk)). An intercept of 0 and a slope of 1 "
        "would change nothing."
    )
    for name in reader.models:
        line = [reader.get(f"update_{part}", name, "apparent") for part in ("intercept", "slope")]
        if any(line):
            grid.rows.append([reader.label(name), *map(grid.cell, line)])
    if grid.rows:
        yield grid


@exhibit()
def other_published(reader: Reader) -> Iterator[Grid]:
    for other in reader.others:
        yield from published(other)


def _coefficients(reader: Reader, model: ModelRow) -> dict[str, Estimate]:
    rows = reader.results.select(measure="coefficient", model=model.name, variant="")
    return {row.term: row for row in rows if row.horizon in (None, reader.horizon)}


def _cell(found: Estimate | None) -> str:
    if found is None:
        return NONE
    if found.analysis == "published":
        return f"{found.estimate:.10g}".replace("-", "−")
    return fixed(found.estimate, 4) + (f" ({significant(found.se, 2)})" if found.se > 0 else "")
