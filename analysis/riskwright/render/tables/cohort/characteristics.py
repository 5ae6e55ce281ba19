"""The patients' characteristics, and what is missing."""

import math
from collections.abc import Iterator

from riskwright.render.exhibits import INDENT, Grid, batches, exhibit
from riskwright.render.kinds.base import kind_of
from riskwright.render.prose.text import (
    NONE,
    between,
    counted,
    fixed,
    percent,
    plain,
    share,
    significant,
)
from riskwright.render.reader import Reader
from riskwright.results.headcount import RECORD
from riskwright.results.settings import CohortSettings, ExclusionRule
from riskwright.results.tables.cohort import DEVELOPMENT, CharacteristicRow
from riskwright.results.withheld import WITHHELD

MOST_VARIABLES = 100
Column = tuple[str, dict[str, CharacteristicRow]]  # a heading, and each variable's summary


def _column(reader: Reader, title: str, cohort: str, part: str = "all") -> Column:
    rows = reader.table(CharacteristicRow, cohort=cohort, column=part)
    size = f"n = {rows[0].n:,}".replace(" ", "\u00a0") if rows else ""
    return f"{title} ({size})", {row.variable: row for row in rows}


def _counted_by(reader: Reader) -> str:
    return (
        " Each record counts, so a patient may count more than once."
        if reader.unit == RECORD
        else ""
    )


def _cohorts(reader: Reader) -> list[Column]:
    return [_column(reader, reader.cohort(flow.cohort), flow.cohort) for flow in reader.flows]


@exhibit()
def characteristics(reader: Reader) -> Iterator[Grid]:
    kind, flow = kind_of(reader), reader.flows[0]
    # Nothing is set apart if every patient fared alike, or if `min_cell` kept the parts back.
    parts = {} if flow.events in (flow.n, WITHHELD) else kind.columns
    columns = [
        _column(reader, title, DEVELOPMENT, p) for p, title in ({"all": "All"} | parts).items()
    ]
    by = f", by {kind.columns_by}" if parts else ""
    if columns := [column for column in columns if column[1]]:
        rows = reader.size(flow) if flow.repeats else f"{reader.unit}s"
        yield _describe(
            reader,
            f"Characteristics of the {rows}{by}.",
            columns,
            "" if "non_events" in parts else None,
        )


@exhibit()
def case_mix(reader: Reader) -> Iterator[Grid]:
    first, *others = _cohorts(reader)
    for batch in batches(others, 3) if first[1] else []:
        yield _describe(
            reader,
            "Characteristics of the main and the external cohorts.",
            [first, *batch],
            reader.flows[1].cohort if len(others) == 1 else None,
        )


def _describe(reader: Reader, caption: str, columns: list[Column], sample: str | None) -> Grid:
    """The standardised differences of this `sample` get a column, if there are any."""
    compared = sample is not None and {
        found.term: found
        for found in reader.results.select(
            measure="standardised_difference", sample=sample, variant=""
        )
    }
    note = "Values are median (lower to upper quartile), or number (%) among those with a value."
    note += _counted_by(reader)
    grid = Grid(
        caption,
        ["Characteristic", *(title for title, _ in columns)],
        [1.6] + [1] * len(columns),
        note=note,
    )
    described = [variable for variable in reader.variables.values() if variable.described]
    group = None
    for variable in described[:MOST_VARIABLES]:
        name = variable.name
        if variable.group != group:
            group = variable.group
            grid.heading(group or "Other")
        rows = [summaries.get(name) for _, summaries in columns]
        label = reader.variable(name, unit=True)
        first = len(grid.rows)
        if variable.type == "categorical":
            grid.rows.append([label, *[""] * len(rows)])
            seen = [level for row in rows if row for level in row.counts or {}]
            for level in dict.fromkeys([*(variable.levels or []), *seen]):
                grid.rows.append(
                    [INDENT + reader.level(name, level), *(_count(row, level) for row in rows)]
                )
        elif variable.type == "binary":
            grid.rows.append(
                [
                    label + (" = 1" if not variable.yes_no else ""),
                    *(_count(row, "1") for row in rows),
                ]
            )
        else:
            grid.rows.append([label, *quartiles([row.quartiles if row else None for row in rows])])
        if compared:
            grid.rows[first] = [
                *grid.rows[first],
                plain(compared[name]) if name in compared else NONE,
            ]
    if compared:
        grid.header, grid.widths = [*grid.header, "Standardised difference"], [*grid.widths, 0.85]
        order = (
            "the external minus the main cohort"
            if sample
            else "those with the event minus those without"
        )
        grid.note += f" Standardised differences are {order}; that of a category has no sign."
    if (more := len(described) - MOST_VARIABLES) > 0:
        grid.note += f" The other {counted(more, 'variable')} are in results/tables.json."
    return grid


def _count(row: CharacteristicRow | None, level: str) -> str:
    if row is None or row.counts is None:
        return NONE
    count = row.counts.get(level, 0)
    return f"{count:,} ({share(count, row.n - row.missing)})"


def quartiles(columns: list[list[float] | None], lead: str = "") -> list[str]:
    """Three significant digits of the row's largest value, less any that are 0 throughout."""
    values = [value for three in columns for value in three or []]
    largest = max(map(abs, values), default=0) or 1
    digits = max(2 - math.floor(math.log10(largest)), 0)
    while digits and all(round(value, digits) == round(value, digits - 1) for value in values):
        digits -= 1
    shown = [[fixed(value, digits) for value in three or []] for three in columns]
    return [f"{q[1]} ({lead}{between(q[0], q[2])})" if q else NONE for q in shown]


@exhibit()
def missing(reader: Reader) -> Iterator[Grid]:
    columns = _cohorts(reader)
    incomplete = [
        name for name in columns[0][1] if any(name in c and c[name].missing for _, c in columns)
    ]
    meant = [(v, v.filled) for v in reader.variables.values() if v.filled and v.filled.rows]
    if not incomplete and not meant:
        return
    fills = {name: value for model in reader.models.values() for name, value in model.fill.items()}
    rules = reader.study.missing_by_variable
    imputed = bool({reader.study.missing, *rules.values()} - {None, "complete_case"} or meant)
    header = ["Variable", *(title for title, _ in columns), *(["Imputed value"] if imputed else [])]
    note = "Values are number (%) missing." + _counted_by(reader)
    note += (
        " The imputed value is the final model’s; each resample learned its own."
        if imputed and reader.study.missing != "multiple"
        else ""
    )
    if any(model.origin.update for model in reader.models.values()):
        note += " A published model that came with such values used those."
    grid = Grid("Missing values.", header, [1.6] + [1] * (len(header) - 1), note=note)
    for name in incomplete[:MOST_VARIABLES]:
        rows = [summaries.get(name) for _, summaries in columns]
        cells = [f"{r.missing:,} ({share(r.missing, r.n)})" if r else NONE for r in rows]
        shown = _imputed(reader, name, fills.get(name))
        grid.rows.append([reader.variable(name, unit=True), *cells, *([shown] if imputed else [])])
    totals = (f"{flow.incomplete:,} ({share(flow.incomplete, flow.n)})" for flow in reader.flows)
    grid.rows += (
        [["Any variable" + (" above" if meant else ""), *totals, *([""] if imputed else [])]]
        if incomplete
        else []
    )
    for variable, (rule, count) in meant[:MOST_VARIABLES]:
        cells = [f"{count:,} ({share(count, reader.flows[0].n)})", *[""] * (len(columns) - 1)]
        grid.rows.append(
            [variable.label, *cells, "Taken as no" if rule == "no" else "Its own category"]
        )
    yield grid


def _imputed(reader: Reader, name: str, fill: str | float | None) -> str:
    rule = reader.study.missing_by_variable.get(name, reader.study.missing)
    continuous = reader.variables[name].type == "continuous"
    if not any(name in model.candidates for model in reader.models.values()):
        return NONE
    if rule == "knn":
        return "From neighbours"
    if fill is None and name in reader.study.subgroups:
        return NONE
    if rule == "multiple":
        return "Multiply imputed"
    if fill is None:
        return "Its median" if continuous else "The commonest"
    return significant(float(fill), 5) if continuous else reader.level(name, fill)


@exhibit("supplement")
def definitions(reader: Reader) -> Iterator[Grid]:
    grid = Grid(
        "Derived variables and exclusions, as they were computed.",
        ["What", "Rule"],
        [1, 2],
        text_columns=2,
    )
    grid.note = (
        "Rules are SQL expressions on the data’s own column names. A value that depends on a "
        "missing one is missing."
    )
    variables = reader.variables.values()
    derived = {v.name: v.derived for v in variables if v.derived and not v.borrowed}
    cohorts: dict[str, CohortSettings] = {"": reader.study.model_copy(update={"derive": derived})}
    cohorts |= {reader.cohort(name): own for name, own in reader.study.external.items()}
    for title, rules in cohorts.items():
        rows = [[reader.variable(name), f"{name} = {rule}"] for name, rule in rules.derive.items()]
        rows += [
            [reader.variable(name), f"the column {own}"] for name, own in rules.columns.items()
        ]
        rows += [[f"Excluded: {rule.reason}", _excluding(rule)] for rule in rules.exclude or []]
        if rows:
            grid.heading(title and f"In {title}")
            grid.rows += rows
    if grid.rows:
        yield grid


def _excluding(rule: ExclusionRule) -> str:
    if rule.duplicates:
        return "a row that repeats an earlier one in every column"
    if rule.after_first:
        return f"every row of one {rule.after_first} but the first by {rule.order}"
    if rule.when is None:
        return f"over {percent(rule.missing_over or 0)} of the predictors missing"
    among = (
        f"at least {percent(rule.share)} of its rows have" if rule.share else "any of its rows has"
    )
    return f"a whole {rule.whole}, if {among} {rule.when}" if rule.whole else rule.when
