"""What each family of a wide model's predictors contributes."""

from collections.abc import Iterator

from riskwright.render.exhibits import Grid, exhibit
from riskwright.render.prose.text import fixed
from riskwright.render.reader import Reader


@exhibit()
def families(reader: Reader) -> Iterator[Grid]:
    for model in reader.models:
        if len(rows := reader.results.select(measure="family_contribution", model=model)) < 2:
            continue
        used = [
            (row.term in reader.variables and reader.variables[row.term].group) or "Other"
            for row in reader.results.select(measure="contribution", model=model)
        ]
        running = reader.results.select(measure="family_cumulative_contribution", model=model)
        yield Grid(
            f"Contributions to {reader.named(model)}, by family of predictors.",
            ["Family", "Predictors used", "Share, %", "Cumulative, %"],
            [2.4, 1, 1, 1],
            [
                [
                    row.term,
                    f"{used.count(row.term):,}",
                    fixed(100 * row.estimate, 1),
                    fixed(100 * total.estimate, 1),
                ]
                for row, total in zip(rows, running, strict=True)
            ],
        )
