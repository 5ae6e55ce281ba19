"""What censoring depended on."""

from collections.abc import Iterator

from riskwright.render.exhibits import Grid, exhibit
from riskwright.render.prose.text import p_value
from riskwright.render.reader import Reader
from riskwright.results.tables.cohort import DEVELOPMENT, CensoringRow, CensoringTerm


def censoring_term(reader: Reader, term: CensoringTerm) -> str:
    name = reader.variable(term.variable)
    if term.level is not None:
        return f"{name}: {reader.level(term.variable, term.level)}"
    return f"{name}, per standard deviation" if term.per_sd else name


@exhibit("supplement")
def censoring_table(reader: Reader) -> Iterator[Grid]:
    grid = Grid(
        "What censoring before the last horizon depended on, in the Cox model that gave the "
        "weights.",
        ["Term", "Hazard ratio of being censored (95% CI)", "P"],
        [2, 1.8, 0.6],
    )
    grid.note = (
        "Each ratio is adjusted for the other terms. Above 1, such patients were lost to follow-up "
        "sooner, and those who remained were given more weight. A level is compared with the "
        "levels that are not listed."
    )
    cohorts = reader.table(CensoringRow, model="cox")
    for row in cohorts:
        if len(reader.flows) > 1:
            grid.heading(reader.cohort(row.cohort))
        sample = "" if row.cohort == DEVELOPMENT else row.cohort
        for term in row.terms:
            if found := reader.get("censoring_hazard_ratio", "", sample, term=term.name):
                grid.rows.append([censoring_term(reader, term), grid.cell(found), p_value(found.p)])
    if any(row.terms for row in cohorts):
        yield grid
