"""The variables: the candidate predictors, how each is coded, and what was checked."""

from collections.abc import Iterator

from riskwright.render.exhibits import Grid, exhibit
from riskwright.render.prose.markdown import Markdown
from riskwright.render.prose.text import joined, significant
from riskwright.render.reader import Reader
from riskwright.results.tables.cohort import ReadAsMissingRow, VariableRow, VariableSetRow

MOST_VARIABLES, MOST_SETS = 150, 6


@exhibit()
def candidates(reader: Reader) -> Iterator[Grid]:
    used = {name for model in reader.fitted for name in model.candidates}
    variables = [v for v in reader.table(VariableRow, described=True) if v.name in used]
    sets = reader.table(VariableSetRow)[:MOST_SETS]
    if len(variables) > MOST_VARIABLES or (len(sets) < 2 and not any(v.group for v in variables)):
        return
    grid = Grid(
        "The candidate predictors.",
        ["Predictor", "Values", *(s.name for s in sets)],
        [2.4, 2.2] + [0.75] * len(sets),
        text_columns=2,
    )
    grid.note = "A dot marks a member of a variable set." if sets else ""
    for group in dict.fromkeys(variable.group for variable in variables):
        grid.heading(group or ("Other" if any(v.group for v in variables) else ""))
        for variable in (variable for variable in variables if variable.group == group):
            marks = (("•" if variable.name in each.members else "") for each in sets)
            grid.rows.append([variable.label, _values(reader, variable), *marks])
    yield grid


def _values(reader: Reader, variable: VariableRow) -> str:
    if variable.type == "categorical":
        return joined(
            (reader.level(variable.name, level) for level in variable.levels or []), "or", most=7
        )
    if variable.type == "binary":
        return "No or yes" if variable.yes_no else "0 or 1"
    return variable.unit or "Number"


@exhibit("supplement")
def codebook(reader: Reader) -> Iterator[Grid]:
    variables = [v for v in reader.variables.values() if v.coded and not v.borrowed]
    grid = Grid("Codebook.", ["Name", "Label", "Values"], [1.2, 2, 2.6], text_columns=3)
    grid.note = "Of a predictor’s levels, the first is the reference."
    if (more := len(variables) - MOST_VARIABLES) > 0:
        grid.note += f" The other {more:,} variables are in results/tables.json."
    for variable in variables[:MOST_VARIABLES]:
        label = variable.label if variable.label != variable.name else ""
        grid.rows.append(
            [variable.name, label + (" (derived)" if variable.derived else ""), _coding(variable)]
        )
    if grid.rows:
        yield grid


def _coding(variable: VariableRow) -> str:
    labels, (low, high) = variable.labels, variable.range or (None, None)
    if variable.type == "categorical" and variable.levels:
        levels = (
            level + (f" = {labels.get(level)}" if labels.get(level, level) != level else "")
            for level in variable.levels
        )
        told = joined(levels, "or", most=12)
    else:
        kinds = {
            "binary": "No or yes" if variable.yes_no else "0 or 1",
            "date": "Date",
            "categorical": "Category",
        }
        told = kinds.get(variable.type or "", "Number")
        if variable.unit:
            told += f", in {variable.unit}"
    ends = (
        f"{word} {significant(end, 6)}"
        for word, end in (("from", low), ("up to", high))
        if end is not None
    )
    if allowed := " ".join(ends):
        told += f"; allowed {allowed}"
    if variable.missing:
        told += f"; missing if {joined(variable.missing, 'or', most=6)}"
    return told


@exhibit("supplement")
def read_as_missing(reader: Reader) -> Iterator[Grid]:
    grid = Grid(
        "Entries that were read as missing, besides blanks.",
        ["Variable", "Entry", "Rows"],
        [2, 2.4, 0.8],
        text_columns=2,
    )
    grid.note = "Rows are counted in the file, before any exclusion."
    for flow in reader.flows:
        rows = reader.table(ReadAsMissingRow, cohort=flow.cohort)[:MOST_VARIABLES]
        grid.heading(reader.cohort(flow.cohort) if rows and reader.flows[1:] else "")
        grid.rows += [[reader.variable(r.variable), r.text, f"{r.n:,}"] for r in rows]
    if grid.rows:
        yield grid


CHECKS = {
    "Values outside their range, unknown levels, and text among numbers": ("out_of_range",),
    "Undeclared codes for a missing value, such as −9 or 999": ("suspected_code", "unfilled_form"),
    "Categories taken as quantities": ("codes_as_numbers",),
    "Duplicate rows": ("duplicate_rows",),
    "Missing outcomes": ("outcome_missing",),
    "Predictors with over 10% missing, or missing at whole sites": (
        "much_imputed",
        "many_incomplete",
        "missing_by_site",
    ),
    "Constant or collinear predictors": ("constant_predictor", "collinear"),
}
LEAK_CHECKS = {
    "Predictors, or their missing values, that give the outcome away": (
        "gives_outcome_away",
        "identifier_as_predictor",
    )
}
EVENT_CHECKS = {"Too few events": ("few_events", "few_events_per_term", "label_too_rare")}
EXTERNAL_CHECKS = {
    "Other units in an external cohort": ("other_unit",),
    "Patients in both development and validation data": ("in_both_cohorts", "not_external"),
}


@exhibit("supplement")
def data_checks(reader: Reader) -> Iterator[Grid]:
    grid = Grid("Automatic checks of the data.", ["Looked for", "Result"], [3, 1.2], text_columns=2)
    grid.note = "A range is checked only where the dictionary gives one."
    raised = {finding.code for finding in reader.results.findings}
    checks: dict[str, tuple[str, ...]] = dict(CHECKS)
    checks |= LEAK_CHECKS if reader.leaks_checked else {}
    checks |= EVENT_CHECKS if reader.flows[0].events is not None else {}
    checks |= EXTERNAL_CHECKS if reader.flows[1:] else {}
    for name, codes in checks.items():
        grid.rows.append(
            [
                name,
                Markdown("Found; see @sec-limitations") if raised & set(codes) else "Nothing found",
            ]
        )
    yield grid
