"""`min_cell`: nothing that leaves private/ shows a small count, or gives one by subtraction.

A field's type says whether it is a count (results/fields.py), and a small one is withheld whatever
table or finding holds it. An estimate is withheld if its `n` and `events` are small, or nearly
those of its sample. A count that could be subtracted from any other needs a rule in this folder.
"""

from riskwright.disclosure.cells import Rule
from riskwright.disclosure.curves import coarsen
from riskwright.disclosure.estimates import withhold_estimates
from riskwright.disclosure.margins import drop_derived_tables, withhold_margins
from riskwright.disclosure.other_outcomes import withhold_repeated_counts
from riskwright.disclosure.sizes import Sizes
from riskwright.results import Results


def suppress(outcomes: list[Results], min_cell: int) -> None:
    """Change the results in place, so that they show no count from 1 to `min_cell` - 1.

    `outcomes` holds the results of the study's main outcome, and then those of any others.
    """
    rule, sizes = Rule(min_cell), list(map(Sizes.of, outcomes))
    for index, (results, own) in enumerate(zip(outcomes, sizes, strict=True)):
        results.curves = coarsen(results, rule)
        hidden = withhold_margins(results, rule, own)
        if index:
            withhold_repeated_counts(results, outcomes[0], sizes[: index + 1], rule, hidden)
        results.records = withhold_estimates(results.records, rule, own, hidden)
        drop_derived_tables(results, hidden)
        results.tables = {
            table: [row.under_min_cell(min_cell) for row in rows]
            for table, rows in results.tables.items()
            if not table.shows_individuals
        }
        results.findings = [finding.under_min_cell(min_cell) for finding in results.findings]
