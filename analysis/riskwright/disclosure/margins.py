"""Counts in the tables that are not small, but from which a small one could be worked out."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

import numpy as np

from riskwright.disclosure.cells import Rule
from riskwright.disclosure.sizes import HOLDOUT, Patients, Sizes, cells_of
from riskwright.results import Estimate, Results
from riskwright.results.names import GAP
from riskwright.results.tables.cohort import (
    DEVELOPMENT,
    Arm,
    CharacteristicRow,
    FlowRow,
    LabelSetsRow,
    PopulationRow,
    SiteRow,
    Size,
    VariableRow,
)
from riskwright.results.tables.diagnostic import CrossTableRow, TriageRow
from riskwright.results.tables.model import ModelRow
from riskwright.results.tables.performance import SampleRow
from riskwright.results.tables.surveillance import OnsetRow, TimingRow
from riskwright.results.withheld import WITHHELD


@dataclass
class Hidden:
    """What has been withheld in one place, and so must be withheld in others."""

    # The levels of the table of characteristics, by cohort and variable.
    levels: dict[tuple[str, str], set[str]] = field(default_factory=lambda: defaultdict(set))
    means: set[str] = field(default_factory=set)  # variables, in a population's balance
    cross_tables: set[str] = field(default_factory=set)  # by sample
    thresholds: set[str] = field(default_factory=set)  # the cohorts with a withheld threshold
    all_events: bool = False  # development's events over all follow-up
    competing: bool = False  # its competing events
    patients: set[str] = field(default_factory=set)  # the cohorts' numbers of distinct patients
    samples: dict[str, str] = field(default_factory=dict)  # each sample's cohort
    sizes: set[str] = field(default_factory=set)  # the samples whose estimates may not give theirs
    sizes_of_parts: bool = False  # those of every subgroup, fold, site and band of risk

    def size_of(self, found: Estimate) -> bool:
        """Whether this estimate may not say how many patients it rests on."""
        return found.sample in self.sizes or (self.sizes_of_parts and not Patients.of(found).whole)


def withhold_margins(results: Results, rule: Rule, sizes: Sizes) -> Hidden:
    """Change the tables in place."""
    hidden = Hidden(all_events=rule.small(sizes.late_events(DEVELOPMENT)))
    hidden.samples = {row.name: sizes.cohort_of(row.name) for row in results.rows(SampleRow)}
    for flow in results.rows(FlowRow):
        _incomplete(flow, results.rows(CharacteristicRow, cohort=flow.cohort, column="all"), rule)
    _characteristics(results, rule, hidden)
    for flow in results.rows(FlowRow):
        described = results.rows(CharacteristicRow, cohort=flow.cohort, column="all")
        if flow.incomplete and any(row.missing is WITHHELD for row in described):
            flow.incomplete = WITHHELD
        _exclusions(flow, rule)
        _patients(flow, rule, hidden)
        _holdout(flow, rule, sizes)
        _follow_up(flow, rule, sizes, hidden)
        for file in (file for file in results.run["data"] if file["cohort"] == flow.cohort):
            file["rows"] = flow.read
    for population in results.rows(PopulationRow):
        _balance(population, sizes.cohorts[DEVELOPMENT].n, rule, hidden)
    _others(results, rule, sizes, hidden)
    return hidden


def drop_derived_tables(results: Results, hidden: Hidden) -> None:
    """A cross-table and the triage of hypothetical patients restate the results at thresholds."""

    def shown(sample: str) -> bool:
        return hidden.samples[sample] not in hidden.thresholds

    results.tables[TriageRow] = [row for row in results.rows(TriageRow) if shown(row.sample)]
    results.tables[CrossTableRow] = [
        row
        for row in results.rows(CrossTableRow)
        if shown(row.sample) and row.sample not in hidden.cross_tables
    ]


def _incomplete(flow: FlowRow, variables: list[CharacteristicRow], rule: Rule) -> None:
    others = (flow.incomplete - row.missing for row in variables)
    beyond_sum = sum(row.missing for row in variables) - flow.incomplete
    if rule.small(flow.n - flow.incomplete, beyond_sum, *others):
        flow.incomplete = WITHHELD


def _characteristics(results: Results, rule: Rule, hidden: Hidden) -> None:
    variables = {row.name: row for row in results.rows(VariableRow)}
    by_variable = defaultdict(list)
    for row in results.rows(CharacteristicRow):
        by_variable[row.cohort, row.variable].append(row)
    for (cohort, name), (everyone, *parts) in by_variable.items():
        whole, *cells = (cells_of(row, variables[name]) for row in (everyone, *parts))
        totals = rule.concealed({level: [count] for level, count in whole.items()})
        table = {level: [own.get(level, 0) for own in cells] for level in whole}
        inner = rule.concealed(table, also=list(totals))
        if small_part := rule.small(*(part.n for part in parts)):
            inner = set(whole)
        hidden.levels[cohort, name] = inner
        for row, levels in ((everyone, totals), *((part, inner) for part in parts)):
            if row.n - row.missing < 2 * rule.min_cell:
                row.quartiles = None
            row.missing = WITHHELD if GAP in levels else row.missing
            if row.counts is not None:
                unlisted = {GAP, "0"} if variables[name].type == "binary" else {GAP}
                row.counts |= dict.fromkeys(sorted(levels - unlisted), WITHHELD)
        for part in parts[1:] if small_part else []:  # the first is the events, given everywhere
            part.n = WITHHELD
    if hidden.all_events:
        results.tables[CharacteristicRow] = [*results.rows(CharacteristicRow, column="all")]


def _exclusions(flow: FlowRow, rule: Rule) -> None:
    parts: list[FlowRow | Arm] = [flow, *flow.arms]
    for part in parts:
        steps = part.excluded
        concealed = rule.concealed({index: [step.n] for index, step in enumerate(steps)})
        gone = sum(steps[index].n for index in concealed)
        if concealed and (len(concealed) < 2 or rule.small(gone) or part is not flow):
            part.read = WITHHELD
        for index in concealed:
            steps[index].n = WITHHELD
    if any(part.read is WITHHELD or rule.small(part.read) for part in parts):
        for arm in flow.arms:
            arm.read = WITHHELD
            for step in arm.excluded:
                step.n = WITHHELD


def _patients(flow: FlowRow, rule: Rule, hidden: Hidden) -> None:
    """Where ids repeat, the counts of patients and of records differ by other counts."""
    sizes = [size for size in (flow, flow.training, flow.holdout) if size]
    repeats = [size.n - size.patients for size in sizes]
    few_repeats = rule.small(*repeats, repeats[0] - sum(repeats[1:]))
    if (read := flow.patients_read) and (
        flow.read is WITHHELD
        or few_repeats
        or rule.small(read - flow.patients, flow.read - read, flow.read - read - repeats[0])
    ):
        flow.patients_read = None
    if few_repeats or any(rule.small(*_overlaps(size)) for size in sizes):
        for size in (size for size in sizes if size.patients_with_event is not None):
            size.patients_with_event = size.patients_with_non_event = WITHHELD
    if few_repeats:
        hidden.patients.add(flow.cohort)
        flow.clusters = WITHHELD if flow.clusters == flow.patients else flow.clusters
        for size in sizes:
            size.patients = WITHHELD


def _overlaps(size: Size) -> list[int]:
    some, others, everyone = size.patients_with_event, size.patients_with_non_event, size.patients
    if some is None or others is None or size.events is None:
        return []
    repeats = [size.events - some, size.n - size.events - others]
    return [some, others, everyone - some, everyone - others, some + others - everyone, *repeats]


def _holdout(flow: FlowRow, rule: Rule, sizes: Sizes) -> None:
    if not (flow.training and flow.holdout):
        return
    parts = flow.training, flow.holdout
    unused = flow.n - sum(part.n for part in parts)  # other records of the held-out patients
    events = (flow.events or 0) - sum(part.events or 0 for part in parts)
    if rule.small(events, unused - events):
        flow.training.n = flow.training.events = WITHHELD
    late = sizes.late_events(DEVELOPMENT), sizes.late_events(HOLDOUT)
    if rule.small(*late, late[0] - late[1]):
        flow.training.events = flow.holdout.events = WITHHELD


def _follow_up(flow: FlowRow, rule: Rule, sizes: Sizes, hidden: Hidden) -> None:
    if not (ended := flow.follow_up):
        return
    few_late = rule.small(sizes.late_events(flow.cohort))
    concealed = rule.concealed({index: [count] for index, count in enumerate(ended.endpoints)})
    if few_late or rule.small(ended.censored, ended.competing or 0):
        concealed = set(range(len(ended.endpoints)))
        ended.censored = WITHHELD
        ended.competing = None if ended.competing is None else WITHHELD
        hidden.competing |= flow.cohort == DEVELOPMENT
    ended.endpoints = [WITHHELD if i in concealed else n for i, n in enumerate(ended.endpoints)]
    if few_late:
        flow.events = WITHHELD
        if flow.patients_with_event is not None:
            flow.patients_with_event = flow.patients_with_non_event = WITHHELD


def _balance(population: PopulationRow, n: int, rule: Rule, hidden: Hidden) -> None:
    def few(share: float, total: int) -> bool:
        return 0 < share < 1 and rule.small(share * total, (1 - share) * total)

    means = population.balance
    here = {m.variable for m in means if few(m.before, n)}
    here |= {m.variable for m in means if hidden.levels[DEVELOPMENT, m.variable] - {GAP, ""}}
    there = {m.variable for m in means if few(m.target, population.rows or 0)}
    for mean in means:
        if mean.variable in here:
            mean.before = mean.difference = WITHHELD
        if mean.variable in there:
            mean.after = mean.target = mean.difference = WITHHELD
    hidden.means |= here | there


def _others(results: Results, rule: Rule, sizes: Sizes, hidden: Hidden) -> None:
    for variable in results.rows(VariableRow):
        if variable.filled and variable.filled.rows and hidden.levels[DEVELOPMENT, variable.name]:
            variable.filled = variable.filled._replace(rows=WITHHELD)
    for timing in results.rows(TimingRow):
        timing.incidence, timing.competing = (
            np.minimum(rule.rounded(shares, sizes.cohorts[DEVELOPMENT].n), 1).tolist()
            for shares in (timing.incidence, timing.competing)
        )
    for onset in results.rows(OnsetRow):
        onset.events = WITHHELD if hidden.all_events else onset.events
    for labels in results.rows(LabelSetsRow):
        labels.sets = [each for each in labels.sets if not rule.small(each.rows)]
    for site in results.rows(SiteRow):  # a small count would otherwise be rounded to none
        site.n = WITHHELD if rule.small(site.n) else site.n
        site.missing = {k: WITHHELD if rule.small(n) else n for k, n in site.missing.items()}
    # Its margins are all over the report, so one small cell takes the whole table.
    hidden.cross_tables = {row.sample for row in results.rows(CrossTableRow) if rule.small(row.n)}
    if results.rows(FlowRow)[0].follow_up:
        _keep_models_private(results)


def _keep_models_private(results: Results) -> None:
    """A hazard model's baseline steps at patients' own times."""

    def private(path: str) -> str:
        return path.replace("results/models/", "private/models/", 1)

    for model in results.rows(ModelRow):
        model.file = model.file and private(model.file)
        model.calculator = model.calculator and private(model.calculator)
    results.attachments = [replace(each, path=private(each.path)) for each in results.attachments]
