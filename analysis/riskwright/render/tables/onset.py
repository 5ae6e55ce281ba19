"""The fits of the onset distribution, and the at-risk list on past dates."""

from collections.abc import Iterator

from riskwright.render.exhibits import INDENT, Grid, batches, exhibit
from riskwright.render.prose.text import fixed, p_value, significant, whole_number
from riskwright.render.reader import Reader
from riskwright.results import Estimate
from riskwright.results.tables.surveillance import FamilyRow, OnsetRow

REPLAYED = {
    "flagged": "Flagged at entry",
    "list_size": "On the list that day",
    "events_caught": f"{INDENT}Caught on the list",
    "events_missed_after_removal": f"{INDENT}Missed after removal",
    "events_never_flagged": f"{INDENT}Never flagged",
    "sensitivity": "Sensitivity, % (95% CI)",
    "specificity": "Specificity, % (95% CI)",
}


@exhibit()
def onset_table(reader: Reader) -> Iterator[Grid]:
    if not (spec := reader.study.onset):
        return
    for about in reader.table(OnsetRow):
        header = ["Distribution", "Shape", "Location", "Scale", "D", "P", "AIC", "ΔAIC"]
        grid = Grid(
            "Distributions fitted to the times of the events.",
            header,
            [2.5, 1, 0.9, 1, 0.7, 0.7, 0.9, 0.7],
        )
        best = min(row.estimate for row in reader.results.select(measure="aic"))
        for family in reader.table(FamilyRow):
            found = {
                row.measure: row
                for row in reader.results.select(analysis="onset", term=family.name)
            }
            parameters = (_parameter(found.get(k)) for k in ("shape", "location", "scale"))
            test, aic = found["ks_statistic"], found["aic"].estimate
            label = family.label + (" (chosen)" if family.name == about.chosen else "")
            grid.rows.append(
                [
                    label,
                    *parameters,
                    fixed(test.estimate, 3),
                    p_value(test.p),
                    fixed(aic, 1, 1e9),
                    fixed(aic - best, 1, 1e9),
                ]
            )
        grid.note = (
            "D, the Kolmogorov–Smirnov distance; P is from "
            f"{spec.replicates:,} bootstrap replicates, and a small one means "
            "a poor fit. AIC, Akaike’s information criterion; ΔAIC is its excess over the lowest. "
            "Parameters are as in SciPy, where a negative shape gives the extreme value "
            "distribution a heavy tail."
        )
        if any("∞" in row for row in grid.rows):
            grid.note += " ∞ marks a fit at the limit of its family."
        grid.note += f" Location and scale are in {reader.time_unit or 'the study’s unit of time'}."
        yield grid


def _parameter(found: Estimate | None) -> str:
    return "" if found is None else "∞" if found.estimate > 1e6 else significant(found.estimate, 3)


@exhibit()
def replay(reader: Reader) -> Iterator[Grid]:
    if not (rule := reader.study.watch):
        return
    for dates in batches(rule.dates, 4):
        found = [
            {row.measure: row for row in reader.results.select(analysis="replay", variant=d)}
            for d in dates
        ]
        grid = Grid(
            f"The at-risk list of {reader.named(rule.model)}, replayed.",
            ["", *dates],
            [1.45] + [1] * len(dates),
        )
        grid.rows.append([f"{reader.units} entered", *(f"{f['flagged'].n:,}" for f in found)])
        for name, label in REPLAYED.items():
            if name == "events_caught":
                grid.rows.append(["Events so far", *(f"{f[name].events:,}" for f in found)])
            count = name not in ("sensitivity", "specificity")
            grid.rows.append(
                [
                    label,
                    *(whole_number(f[name]) if count else grid.cell(f[name]) for f in found),
                ]
            )
        grid.note = (
            "Counts are from the start of the study to each date. Sensitivity is the share of "
            "events that came while the patient was on the list. Specificity is the share of "
            f"{reader.unit}s with no event so far who were off it; it rises as patients leave, so "
            "read it beside the events that were missed after removal."
        )
        yield grid
