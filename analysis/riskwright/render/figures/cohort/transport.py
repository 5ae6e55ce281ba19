"""How far the cohort lies from each target population."""

from collections.abc import Iterator

from riskwright.render.exhibits import Drawing, exhibit
from riskwright.render.figures.style import COLOURS, GUIDE, legend_below, page, wrap
from riskwright.render.reader import Reader
from riskwright.render.tables.cohort.transport import term_label
from riskwright.results.tables.cohort import PopulationRow
from riskwright.results.withheld import WITHHELD

MOST_ROWS = 30


@exhibit()
def balance(reader: Reader) -> Iterator[Drawing]:
    for population in reader.table(PopulationRow):
        shown = [row for row in population.balance if row.difference is not WITHHELD]
        rows = sorted(shown, key=lambda row: abs(row.difference))[-MOST_ROWS:]
        figure = page(0.7 + 0.19 * len(rows), 5)
        axes = figure.add_subplot()
        axes.axvline(0, **GUIDE)
        (before,) = axes.plot(
            [row.difference for row in rows],
            range(len(rows)),
            "o",
            color=COLOURS[1],
            markerfacecolor="white",
            markersize=4.5,
        )
        (after,) = axes.plot(
            [row.remaining for row in rows],
            range(len(rows)),
            "o",
            color=COLOURS[0],
            markersize=4,
        )
        axes.set_yticks(range(len(rows)), [wrap(term_label(reader, row), 36, 1) for row in rows])
        axes.set(xlabel="Cohort minus target, in standard deviations", ylim=(-0.6, len(rows) - 0.4))
        legend_below(figure, [(before, "As it is"), (after, "Weighted")])
        yield Drawing(
            figure,
            f"Balance with “{population.label}”, before and after weighting."
            + (
                f" The {MOST_ROWS} largest differences are shown." if len(shown) > MOST_ROWS else ""
            ),
            "Standardised differences in means.",
        )
