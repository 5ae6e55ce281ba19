"""The estimates that are a small count in disguise: a share of one, or a difference from one."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from math import isnan
from typing import Any

from riskwright.disclosure.cells import Rule
from riskwright.disclosure.margins import Hidden
from riskwright.disclosure.sizes import HOLDOUT, LATE, OTHER_PATIENTS, WITH_A_VALUE, Patients, Sizes
from riskwright.results import Estimate
from riskwright.results.names import COMPETING_EVENT, GAP, UNIVARIABLE
from riskwright.results.records import NAN
from riskwright.results.tables.cohort import DEVELOPMENT
from riskwright.results.withheld import REASON

IMBALANCE = ("cardinality", "mean_ir", "max_ir", "scumble")
TWO_BY_TWO = ("true_positives", "true_negatives", "false_positives", "false_negatives")
# Counts, and how many patients each is given for; 0 if it is the count itself.
PER_ROW = {
    "unranked": 0,
    "indeterminate": 0,
    "share_over_1_point_apart": 1,
    "share_over_5_points_apart": 1,
    "events_reclassified": 100_000,
    "non_events_reclassified": 100_000,
}
AT_A_CUT = ("chosen_threshold", "goals", "folds", "comparison", "subgroup_differences")
ABOUT_THE_CUT = ("threshold", "threshold_sd", "events_needed", "non_events_needed")


def withhold_estimates(
    records: list[Estimate], rule: Rule, sizes: Sizes, hidden: Hidden
) -> list[Estimate]:
    """The estimates as they may be shown. `hidden` gains the cohorts with a withheld threshold."""
    hidden.sizes |= {
        e.sample for e in records if e.analysis == "performance" and rule.small(*sizes.unscored(e))
    }
    found = chain(
        _small_sets(records, rule, sizes, hidden),
        _rare_labels(records, rule),
        _thresholds(records, rule, sizes, hidden),
        _counts(records, rule, sizes, hidden),
        _by_level(records, hidden),
        (e for e in records if hidden.size_of(e) and e.measure in TWO_BY_TWO),
    )
    gone = set(map(id, found))
    gone |= set(map(id, _goals(records, [e for e in records if id(e) in gone])))
    groups = {(e.sample, e.horizon, e.group) for e in records if id(e) in gone and e.group}
    gone |= {
        id(e)
        for e in records
        if e.analysis == "fairness" and (e.sample, e.horizon, e.term) in groups and not e.threshold
    }
    return [
        _withheld(e) if id(e) in gone else _without_sizes(e, sizes, hidden)
        for e in records
        if e.analysis != "triage" or sizes.cohort_of(e.sample) not in hidden.thresholds
    ]


def _goals(records: list[Estimate], withheld: list[Estimate]) -> Iterator[Estimate]:
    """The test of a goal repeats a sensitivity or a specificity, and its sample size uses that."""
    cuts = {
        (e.model, e.sample, e.horizon, e.threshold)
        for e in withheld
        if e.measure in ("sensitivity", "specificity") and Patients.of(e).whole
    }
    goals = (e for e in records if e.analysis == "goals")
    return (e for e in goals if (e.model, e.sample, e.horizon, e.threshold) in cuts)


def _small_sets(
    records: list[Estimate], rule: Rule, sizes: Sizes, hidden: Hidden
) -> Iterator[Estimate]:
    """Subgroups, bands of risk, folds and sites add up to a whole whose size is shown."""

    def family(e: Estimate) -> Hashable:
        own = Patients.of(e)
        variable, band = e.group.partition("=")[0], own.band and own.band[:2]
        return e.outcome, e.sample, e.horizon, variable, bool(e.split), band

    def in_hidden_row(patients: Patients) -> bool:
        variable, _, level = sizes.level_of(patients).partition("=")
        cohort = sizes.cohort_of(patients.sample)
        return level in hidden.levels[DEVELOPMENT if cohort == HOLDOUT else cohort, variable]

    for rows in _by(records, family).values():
        members, horizon = _by(rows, Patients.of), rows[0].horizon
        cells = {
            p: sizes.cells(p, horizon) for p in members if horizon in sizes.by_horizon.get(p, {})
        }
        names = list(dict.fromkeys(chain(*cells.values())))
        names = [name for name in names if not (name == LATE and hidden.all_events)]
        table = {p: [own.get(name, 0) for name in names] for p, own in cells.items()}
        for patients in rule.concealed(table, list(filter(in_hidden_row, table))):
            yield from members[patients]
            if patients.whole and horizon:  # its parts would add up to it
                same = patients.outcome, patients.sample, horizon
                yield from (e for e in records if (e.outcome, e.sample, e.horizon) == same)


def _rare_labels(records: list[Estimate], rule: Rule) -> Iterator[Estimate]:
    ratios = [e for e in records if e.measure == "label_ir"]
    common = {e.outcome for e in ratios if rule.small((e.n or 0) - (e.events or 0))}
    labels = common | {e.outcome for e in ratios if rule.small(e.events or 0)}
    yield from ratios if common else ()  # each is a multiple of the commonest label's count
    yield from (e for e in records if labels and e.measure in IMBALANCE)
    yield from (e for e in records if e.outcome in labels)


def _thresholds(
    records: list[Estimate], rule: Rule, sizes: Sizes, hidden: Hidden
) -> Iterator[Estimate]:
    """A two-by-two table goes whole if a cell is small, or is near one of a table that is shown."""

    def cut(e: Estimate) -> Hashable:
        return e.variant if e.threshold is None else e.threshold

    def predictions(e: Estimate) -> Hashable:
        """What learns nothing has fixed cuts under one sample, and chosen ones under another."""
        return e.outcome, e.model, "apparent" if e.sample == "validation" else e.sample

    at_cuts = [
        e
        for e in records
        if (e.threshold is not None or e.analysis in AT_A_CUT)
        and e.measure not in ABOUT_THE_CUT
        and cut(e) != ""
    ]
    of_cohort = _by((e for e in at_cuts if e.sample == "validation"), _table_of)

    def cells_of(block: list[Estimate]) -> list[float]:
        """With those of the training rows, where the whole cohort has the same predictions."""
        cells = _two_by_two(block)
        whole = _two_by_two(of_cohort[_table_of(block[0])]) if block[0].sample == HOLDOUT else []
        return cells + [total - held for total, held in zip(whole, cells, strict=False)]

    at_cuts.sort(key=lambda e: -(e.horizon or 0))  # so that the last horizon's tables are kept
    for rows in _by(at_cuts, predictions).values():
        kept: dict[Hashable, list[tuple[Estimate, list[float]]]] = defaultdict(list)
        for own in _by(rows, lambda e: (e.horizon, cut(e))).values():
            gone, first = set(), own[0]
            blocks = _by(own, lambda e: (e.group, e.split, e.variant))
            tables = {key: cells_of(block) for key, block in blocks.items()}
            for (group, split, variant), cells in tables.items():
                shown = kept[group, split, "" if first.threshold is None else variant]
                steps = (
                    a - b
                    for other, theirs in shown
                    if other.horizon == first.horizon or cut(other) == cut(first)
                    for a, b in zip(cells, theirs, strict=False)
                )
                if rule.small(*cells, *steps):
                    gone.add((group.partition("=")[0], bool(split)))
                else:
                    shown.append((first, cells))
            if whole := ("", False) in gone:
                hidden.thresholds.add(sizes.cohort_of(first.sample))
            yield from (
                e for e in own if whole or (e.group.partition("=")[0], bool(e.split)) in gone
            )
            yield from (e for e in own if gone and e.analysis == "subgroup_differences")


def _counts(
    records: list[Estimate], rule: Rule, sizes: Sizes, hidden: Hidden
) -> Iterator[Estimate]:
    for e in records:
        if e.n is not None and rule.small(e.n, e.events or 0, e.n - (e.events or 0)):
            yield e
        some = e.term and not e.group and e.analysis not in OTHER_PATIENTS
        if some and not hidden.size_of(e) and rule.small(*sizes.unscored(e)):
            yield e  # it is of all but a few of the sample's patients
        whole = sizes.cohorts[
            DEVELOPMENT if e.analysis == "complete_cases" else sizes.cohort_of(e.sample)
        ]
        if e.analysis in WITH_A_VALUE and rule.small(whole.n - (e.n or 0)):
            yield e
        if e.measure in PER_ROW and e.n:
            count = e.estimate * (e.n / PER_ROW[e.measure] if PER_ROW[e.measure] else 1)
            if rule.small(count, e.n - count):
                yield e
        if e.analysis == "indeterminate" and e.sample in hidden.cross_tables:
            yield e
    # The replay's counts run from the start, so each is set against those of the dates before.
    before: list[list[float]] = [[*sizes.cohorts[DEVELOPMENT]]]
    for rows in _by((e for e in records if e.analysis == "replay"), lambda e: e.variant).values():
        counts = [e.estimate for e in rows if e.measure not in ("sensitivity", "specificity")]
        totals: list[float] = [rows[0].n or 0, rows[0].events or 0]
        totals += [e.estimate for e in rows if e.measure.startswith(("flagged", "events_"))]
        steps = (a - b for other in before for a, b in zip(totals, other, strict=False))
        by_horizon = sizes.cohorts[DEVELOPMENT].events - sizes.late_events(DEVELOPMENT)
        if rule.small(*counts, *_two_by_two(rows), *steps, by_horizon - totals[1]):
            yield from rows
        else:
            before.append([*totals])


def _by_level(records: list[Estimate], hidden: Hidden) -> Iterator[Estimate]:
    """A crude ratio and its error solve for the cells behind them, and so does a difference."""
    for e in records:
        variable = e.term.partition("=")[0]
        levels = hidden.levels[DEVELOPMENT, variable] - {GAP, ""}
        if UNIVARIABLE in e.variants and levels:
            yield e
        if e.measure == "standardised_difference" and (
            levels or variable in hidden.means or hidden.levels[e.sample, variable] - {GAP, ""}
        ):
            yield e


def _withheld(e: Estimate) -> Estimate:
    blank: dict[str, Any] = dict.fromkeys(("estimate", "se", "lower", "upper", "p", "df"), NAN)
    return replace(e, **blank, n=None, events=None, method="", reason=REASON, withheld=True)


def _without_sizes(e: Estimate, sizes: Sizes, hidden: Hidden) -> Estimate:
    """The estimate itself, with no `n` or `events` that a withheld count could be had from."""
    cohort = sizes.cohort_of(e.sample)
    patients = (DEVELOPMENT if cohort == HOLDOUT else cohort) in hidden.patients
    if (
        hidden.size_of(e)
        or e.analysis in WITH_A_VALUE
        or (e.analysis == "onset" and hidden.all_events)
        or (e.analysis == "sample_size" and patients)
    ):
        return replace(e, n=None, events=None)
    if patients and e.analysis in ("regression", "terms"):
        e = replace(e, method="", df=NAN)  # it gives the number of clusters, which are the patients
    competing = hidden.competing and COMPETING_EVENT in e.variants
    all_events = hidden.all_events and e.horizon is None and cohort == DEVELOPMENT
    return replace(e, events=None) if competing or all_events else e


def _table_of(e: Estimate) -> Hashable:
    return e.outcome, e.model, e.horizon, e.threshold, e.group, e.split, e.variant


def _two_by_two(rows: list[Estimate]) -> list[float]:
    cells = []
    for e in (e for e in rows if not e.split_summary):
        if e.measure in ("sensitivity", "specificity") and e.n and not isnan(e.estimate):
            among = (e.events or 0) if e.measure == "sensitivity" else e.n - (e.events or 0)
            cells += [e.estimate * among, (1 - e.estimate) * among]
        elif e.measure == "precision_at_sensitivity" and e.estimate > 0:
            cells.append((e.threshold or 0) * (e.events or 0) * (1 / e.estimate - 1))
    return cells


def _by[K: Hashable](
    rows: Iterable[Estimate], key: Callable[[Estimate], K]
) -> dict[K, list[Estimate]]:
    found = defaultdict(list)
    for row in rows:
        found[key(row)].append(row)
    return found
