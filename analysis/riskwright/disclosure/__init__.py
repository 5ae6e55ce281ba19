"""`min_cell`: nothing that leaves private/ shows a small count. docs/safety.md has the rules.

Every table and curve needs a rule here. One that has none is a bug, and stops the run.
"""

import re
from dataclasses import replace

from riskwright.disclosure.cells import Rule
from riskwright.disclosure.curves import coarsen
from riskwright.disclosure.estimates import Estimates
from riskwright.disclosure.tables import Tables
from riskwright.results import Finding, Results
from riskwright.results.withheld import MARK

COUNTED = r"\d[\d,]*(?= (of the rows|events came))|(?<=of the rows \()[\d.]+%"
SMALL = r"(?<=only )\d+\b(?![.,]\d)|(?<=\()\d+(?=( without)?\))"
ABOUT_GROUPS = {
    "few_events_per_term": (
        r"[\d,]+(?= (patients with )?competing)|(?<=competing events, or )[\d.]+"
    ),
    "subgroup_miscalibrated": r"(?<=\()[\d.]+(?=\))",
    "unseen_level": r"(?<=\()[\d,]+(?=\))",
    "many_incomplete": r"\d+%",
    "much_imputed": r"\d+%",
    "gives_outcome_away": r"\d+%",
}


def suppress(results: Results, least: int) -> None:
    rule = Rule(least)
    results.curves = coarsen(results, rule)
    tables = Tables(results, rule)
    estimates = Estimates(results.records, rule, tables)
    results.records = estimates.shown()
    tables.follow(estimates.samples_with_hidden_thresholds)
    results.findings = list(dict.fromkeys(_finding(finding, rule) for finding in results.findings))


def _finding(finding: Finding, rule: Rule) -> Finding:
    message = re.sub(COUNTED, MARK, finding.message)
    if finding.code != "few_clusters":
        message = re.sub(SMALL, lambda n: MARK if rule.small(int(n[0])) else n[0], message)
    if pattern := ABOUT_GROUPS.get(finding.code):
        message = re.sub(pattern, MARK, message)
    return replace(finding, message=message)
