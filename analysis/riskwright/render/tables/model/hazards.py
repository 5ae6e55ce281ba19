"""Baseline hazards, and the tests of proportional hazards."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby

from riskwright.render.exhibits import Grid, exhibit
from riskwright.render.prose.text import NONE, aligned, fixed, p_value, sentence, significant
from riskwright.render.reader import Reader
from riskwright.results import Estimate
from riskwright.results.tables.model import BaselineRow, ModelRow, Value


def _stratum(reader: Reader, baseline: BaselineRow, cell: Sequence[Value]) -> str:
    pairs = zip(baseline.strata, cell, strict=True)
    return ", ".join(
        f"{reader.variable(name)}: {reader.level(name, value)}" for name, value in pairs
    )


@exhibit()
def baselines(reader: Reader) -> Iterator[Grid]:
    single = [row for row in reader.table(BaselineRow) if len(row.hazards) == 1]
    if not single:
        return
    header = ["Model", "Horizon", "Cumulative hazard", "Survival"]
    grid = Grid(
        "Baseline cumulative hazard and survival.", header, [2.6, 1, 1.3, 1], text_columns=2
    )
    grid.note = (
        "For a patient whose every term is at its centre. Survival is exp(−cumulative hazard)."
    )
    for row in single:
        for cell, hazards in sorted(zip(row.cells, row.hazards[0], strict=True)):
            label = "; ".join(filter(None, [reader.label(row.model), _stratum(reader, row, cell)]))
            for time in reader.horizons:
                hazard = hazards[row.times.index(time)]
                digits = 5 - min(math.floor(math.log10(hazard or 1)), 0)
                grid.rows.append(
                    [
                        label,
                        sentence(reader.duration(time)),
                        significant(hazard, 6),
                        fixed(math.exp(-hazard), digits),
                    ]
                )
    yield grid


@exhibit("supplement")
def baseline_steps(reader: Reader) -> Iterator[Grid]:
    for row in (row for row in reader.table(BaselineRow) if len(row.hazards) == 2):
        header = [reader.time_axis, "Event", "Competing"] * 2
        grid = Grid(
            f"Baseline cumulative hazards of {reader.named(row.model)}.",
            header,
            [1] * 6,
            text_columns=0,
        )
        grid.note = (
            "For a patient whose every term is at its centre. Read down the left half, and then "
            "the right."
        )
        for cell, *causes in sorted(zip(row.cells, *row.hazards, strict=True)):
            grid.heading(_stratum(reader, row, cell))
            steps = list(
                zip(
                    (f"{t:.10g}" for t in row.times),
                    *(aligned(c, 4) for c in causes),
                    strict=True,
                )
            )
            half = math.ceil(len(steps) / 2)
            grid.rows += [
                [*a, *b] for a, b in zip(steps[:half], [*steps[half:], ("", "", "")], strict=False)
            ]
        yield grid


@exhibit("supplement")
def proportionality_table(reader: Reader) -> Iterator[Grid]:
    grid = Grid(
        "Tests of proportional hazards.",
        ["Predictor", "χ²", "Degrees of freedom", "P"],
        [3, 0.8, 1.4, 0.7],
    )
    grid.note = (
        "Score tests of a log hazard ratio that changes with the Kaplan–Meier scale of time. They "
        f"take {reader.unit}s as independent. A small P is evidence of change, but not of its "
        "importance."
    )
    for (model, part), grouped in groupby(
        reader.results.select(measure="ph_chi2"), lambda e: (e.model, e.variant)
    ):
        grid.heading(reader.label(model) + (f" ({part})" if part else ""))
        for test in (tests := list(grouped)):
            label = "All together" if test is tests[-1] else reader.block(model, test.term)
            freedom = NONE if test.reason else str(_freedom(reader.models[model], test, tests[-1]))
            grid.rows.append([label, grid.cell(test), freedom, p_value(test.p)])
    if grid.rows:
        yield grid


def _freedom(model: ModelRow, test: Estimate, overall: Estimate) -> int:
    """The number of terms that were tested together."""
    terms = [[part.variable for part in term.parts] for term in model.terms]
    return len(terms) if test is overall else terms.count(model.blocks[test.term])
