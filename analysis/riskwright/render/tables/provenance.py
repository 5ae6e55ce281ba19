"""The check against R, and what the run used."""

from collections.abc import Iterator
from itertools import groupby

from riskwright.render.exhibits import Grid, exhibit
from riskwright.render.prose.markdown import Markdown
from riskwright.render.prose.text import NONE, fixed, significant
from riskwright.render.reader import Reader
from riskwright.results.tables.performance import RCheckRow

MOST_CHECKS = 50


def _worst(rows: list[RCheckRow]) -> list[RCheckRow]:
    """Every disagreement, or else the nearest to one."""
    return [row for row in rows if not row.agrees] or [
        max(rows, key=lambda row: (row.difference or 0) / (row.tolerance or 1))
    ]


@exhibit("supplement")
def r_check(reader: Reader) -> Iterator[Grid]:
    header = ["Quantity", "In R", "riskwright", "R", "Difference", "Tolerance", "Agrees"]
    note = (
        "Differences are absolute, or relative where a value is above 1. “Worst” is the one of "
        "many values that differed most."
    )
    grid = Grid(
        "Each checked quantity, here and in R.",
        header,
        [3.1, 1.1, 1.2, 1.2, 0.95, 0.9, 0.65],
        note=note,
        text_columns=2,
    )
    order = [*reader.models, ""], ["apparent", *reader.samples, "onset"]
    rows = sorted(
        reader.table(RCheckRow),
        key=lambda r: (order[0].index(r.model), order[1].index(r.sample)),
    )
    if brief := len(rows) > MOST_CHECKS:
        grid.caption = "The quantities that differed most, here and in R."
        grid.note += f" All {len(rows):,} are in results/tables.json."
    for (model, sample), checked in groupby(rows, key=lambda row: (row.model, row.sample)):
        if model:
            name = "final model" if sample == "apparent" else reader.samples[sample].label
        grid.heading(f"{reader.label(model)} ({name})" if model else "Onset distribution")
        for row in _worst(list(checked)) if brief else checked:
            values = [NONE if each is None else fixed(each, 9) for each in (row.ours, row.r)]
            values += [
                NONE if each is None else significant(each, 1)
                for each in (row.difference, row.tolerance)
            ]
            grid.rows.append(
                [
                    row.quantity,
                    row.source,
                    *values,
                    "Yes" if row.agrees else Markdown("**No**"),
                ]
            )
    if rows:
        yield grid


@exhibit("supplement")
def data_files(reader: Reader) -> Iterator[Grid]:
    grid = Grid(
        "The data that were read.", ["File", "Rows", "SHA-256"], [1.6, 0.6, 4.6], text_columns=3
    )
    grid.rows = [[each["file"], f"{each['rows']:,}", each["sha256"]] for each in reader.run["data"]]
    yield grid
