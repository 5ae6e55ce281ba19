"""`min_cell`: nothing that leaves private/ shows a small count, or gives one by subtraction.

A field's type says whether it is a count (results/fields.py), so a new table or finding needs no
rule here. The rules here withhold further numbers, from which a small count could be worked out.
"""

from riskwright.disclosure.cells import Rule
from riskwright.disclosure.curves import coarsen
from riskwright.disclosure.estimates import withhold_estimates
from riskwright.disclosure.margins import drop_derived_tables, withhold_margins
from riskwright.disclosure.sizes import Sizes
from riskwright.results import Results


def suppress(results: Results, least: int) -> None:
    """Change the results in place, so that they show no count from 1 to `least` - 1."""
    rule, sizes = Rule(least), Sizes.of(results)
    results.curves = coarsen(results, rule)
    hidden = withhold_margins(results, rule, sizes)
    results.records = withhold_estimates(results.records, rule, sizes, hidden)
    drop_derived_tables(results, hidden)
    results.tables = {
        table: [row.under_min_cell(least) for row in rows]
        for table, rows in results.tables.items()
        if not table.shows_individuals
    }
    results.findings = [finding.under_min_cell(least) for finding in results.findings]
