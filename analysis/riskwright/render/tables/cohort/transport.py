"""The cohort, weighted to the case mix of other populations."""

from collections.abc import Iterator

from riskwright.render.exhibits import Grid, exhibit
from riskwright.render.prose.text import fixed, significant
from riskwright.render.reader import Reader
from riskwright.render.tables.performance.measures import INTERVALS
from riskwright.results.tables.cohort import Balance, PopulationRow
from riskwright.results.tables.model import TermPart

MEASURES = ("auc", "brier", "calibration_slope", "oe_ratio")


def term_label(reader: Reader, row: Balance) -> str:
    return reader.term([TermPart(variable=row.variable, level=row.level)])


@exhibit()
def balance_means(reader: Reader) -> Iterator[Grid]:
    grid = Grid(
        "Means in the cohort and in each target population.",
        ["Variable", "Cohort", "Weighted", "Target"],
        [2.4, 1, 1, 1],
    )
    grid.note = "The effective size is that of an unweighted cohort that would be as precise."
    for population in reader.table(PopulationRow):
        grid.heading(f"{population.label} (effective size {population.size:,.0f})")
        for row in population.balance:
            is_share = reader.variables[row.variable].type != "continuous"
            means = row.before, row.after, row.target
            grid.rows.append(
                [
                    term_label(reader, row),
                    *(f"{fixed(100 * m, 1)}%" if is_share else significant(m) for m in means),
                ]
            )
    if grid.rows:
        yield grid


@exhibit()
def transported_rates(reader: Reader) -> Iterator[Grid]:
    if populations := reader.table(PopulationRow):
        header = ["Outcome", "Cohort", *(population.label for population in populations)]
        grid = Grid(
            f"Rates (%){reader.when}, observed in the cohort and expected elsewhere.",
            header,
            [1.3] + [1] * (len(header) - 1),
            note=INTERVALS,
        )
        for one in reader.targets:
            variants = ("", *(population.variant for population in populations))
            grid.rows.append(
                [
                    one.outcome,
                    *(grid.cell(one.get("event_rate", "", "", variant=v)) for v in variants),
                ]
            )
        yield grid


@exhibit()
def transported(reader: Reader) -> Iterator[Grid]:
    several = len(reader.targets) > 1
    for population in reader.table(PopulationRow):
        found = reader.results.select(
            analysis="transport", measure="auc", variant=population.variant
        )
        stored = {(row.model, row.sample) for row in found}
        views = (
            (v, {m: s for m, s in v.samples.items() if (m, s) in stored}) for v in reader.all_views
        )
        view, samples = max(views, key=lambda pair: len(pair[1]))
        grid = Grid(
            f"Performance expected in “{population.label}”{reader.when}.",
            ["", *(reader.measures[m] for m in MEASURES)],
            [1.15] + [1] * 4,
        )
        grid.note = f"{INTERVALS} They come from the predictions {view.where}."
        for model, sample in list(samples.items())[:1]:
            key = {"model": model, "sample": sample, "variant": population.variant}
            for size in reader.results.select(measure="effective_rows_scored", **key):
                grid.note += (
                    f" Once weighted, those {size.n:,} rows are worth {size.estimate:,.0f}."
                )
        for model in (model for model in reader.featured if model in samples):
            grid.heading(reader.label(model) if several else "")
            for one in reader.targets:
                cells = (
                    grid.cell(one.get(m, model, samples[model], variant=population.variant))
                    for m in MEASURES
                )
                grid.rows.append([one.outcome if several else reader.label(model), *cells])
        if grid.rows:
            yield grid


@exhibit()
def rate_shifts(reader: Reader) -> Iterator[Grid]:
    grid = Grid(
        "Recalibration to the rates stated for each population.",
        ["Outcome", "Model", "Stated rate, %", "Add to the log odds"],
        [1.5, 1.5, 1, 1.2],
        note="With this added, the weighted cohort’s mean risk is the stated rate.",
    )
    for population, spec in zip(
        reader.table(PopulationRow), reader.study.transport.values(), strict=True
    ):
        grid.heading(population.label if spec.rates else "")
        for one in reader.targets:
            key = {"variant": population.variant} | (
                {"outcome": one.label_name} if one.label_name else {}
            )
            found = one.results.select(measure="intercept_shift", **key)
            for model in reader.featured:
                for row in [row for row in found if row.model == model][:1]:
                    rate = significant(100 * spec.rates[row.outcome])
                    grid.rows.append(
                        [one.outcome, reader.label(model), rate, fixed(row.estimate, 3)]
                    )
    if any(spec.rates for spec in reader.study.transport.values()):
        yield grid
