"""Another outcome is of nearly the same patients, so its counts subtract from the main one's."""

from itertools import chain

from riskwright.disclosure.cells import Rule
from riskwright.disclosure.margins import Hidden
from riskwright.disclosure.sizes import Sizes
from riskwright.results import Results
from riskwright.results.tables.cohort import CharacteristicRow, FlowRow, SiteRow
from riskwright.results.withheld import WITHHELD


def withhold_repeated_counts(
    other: Results, main: Results, sizes: list[Sizes], rule: Rule, hidden: Hidden
) -> None:
    """Leave the description of the cohort to the main outcome, whose counts are already withheld.

    `sizes` are the true sizes for each outcome so far, with this one's last.
    """
    *earlier, own = sizes
    gaps = [
        own.cohorts[name].n - each.cohorts[name].n
        for each in earlier
        for name in own.cohorts.keys() & each.cohorts.keys()
    ]
    gaps += [a - b for a in gaps for b in gaps]  # of the training rows
    flows = main.rows(FlowRow)
    steps = chain(*((flow.read, *(step.n for step in flow.excluded)) for flow in flows))
    # The difference may be the very step that was withheld to cover a small one.
    revealing = rule.small(*gaps) or (any(gaps) and any(n is WITHHELD for n in steps))
    other.tables[CharacteristicRow], other.tables[SiteRow] = [], []
    hidden.sizes_of_parts = True
    if revealing:
        hidden.sizes |= {e.sample for e in other.records}
    for flow in other.rows(FlowRow):
        flow.read = flow.incomplete = WITHHELD
        flow.patients_read, flow.arms = None, []
        for step in flow.excluded:
            step.n = WITHHELD
        for size in filter(None, (flow, flow.training, flow.holdout) if revealing else ()):
            size.n = size.patients = WITHHELD
            if size.patients_with_non_event is not None:
                size.patients_with_non_event = WITHHELD
        if revealing:
            hidden.patients.add(flow.cohort)
            flow.clusters = flow.clusters and WITHHELD
        if revealing and flow.follow_up:
            flow.follow_up.censored = WITHHELD
