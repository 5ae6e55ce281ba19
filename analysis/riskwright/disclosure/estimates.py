"""The estimates that are a small count in disguise: a share of one, or a difference from one."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from itertools import chain
from math import isnan
from typing import Any

from riskwright.disclosure.cells import Rule
from riskwright.disclosure.tables import Tables
from riskwright.results import Estimate
from riskwright.results.names import GAP
from riskwright.results.records import NAN
from riskwright.results.withheld import REASON

BANDED = ("observed_risk", "predicted_risk")
IMBALANCE = ("cardinality", "mean_ir", "max_ir", "scumble")
PER_ROW = {
    "unranked": 0,
    "indeterminate": 0,
    "share_over_1_point_apart": 1,
    "share_over_5_points_apart": 1,
    "events_reclassified": 100_000,
    "non_events_reclassified": 100_000,
}
ABOUT_THE_CUT = ("threshold", "threshold_sd", "events_needed", "non_events_needed")


class Estimates:
    def __init__(self, records: list[Estimate], rule: Rule, tables: Tables) -> None:
        self.records, self.rule, self.tables = records, rule, tables
        self.samples_with_hidden_thresholds: set[str] = set()

    def shown(self) -> list[Estimate]:
        found = chain(self._small_sets(), self._thresholds(), self._counts(), self._by_level())
        hidden = set(map(id, found))
        groups = {
            (e.sample, e.group) for e in self.records if id(e) in hidden and e.measure == "auc"
        }
        hidden |= {
            id(e) for e in self.records if e.analysis == "fairness" and (e.sample, e.term) in groups
        }
        return [
            _as_shown(e, id(e) in hidden)
            for e in self.records
            if e.analysis != "triage" or e.sample not in self.samples_with_hidden_thresholds
        ]

    def _small_sets(self) -> Iterable[Estimate]:
        """Subgroups, bands of risk and folds: sets of patients that add up to a known whole."""

        def family(e: Estimate) -> Hashable:
            banded = e.measure in BANDED
            variable = e.group.partition("=")[0]
            return (
                e.outcome,
                e.sample,
                e.horizon,
                variable,
                bool(e.split),
                banded and (e.model, e.analysis),
            )

        def member(e: Estimate) -> Hashable:
            return e.group, e.split, e.term * (e.measure in BANDED)

        for rows in _by(self.records, family).values():
            members = _by(rows, member)
            sizes = {
                key: max(sized)
                for key, own in members.items()
                if own[0].split not in ("mean", "sd")
                and (
                    sized := [
                        (e.n - e.events, e.events)
                        for e in own
                        if e.n is not None and e.events is not None
                    ]
                )
            }
            in_table = [key for key in sizes if self._level_is_hidden(members[key][0].group)]
            for key in self.rule.concealed(sizes, in_table):
                yield from members[key]
        ratios = [e for e in self.records if e.measure == "label_ir"]
        common = {e.outcome for e in ratios if self.rule.small((e.n or 0) - (e.events or 0))}
        hidden = common | {e.outcome for e in ratios if self.rule.small(e.events or 0)}
        yield from ratios if common else ()  # each is a multiple of the commonest label's count
        yield from (e for e in self.records if hidden and e.measure in IMBALANCE)
        yield from (e for e in self.records if e.outcome in hidden)

    def _level_is_hidden(self, group: str) -> bool:
        variable, _, level = group.partition("=")
        return level in self.tables.levels[variable]

    def _thresholds(self) -> Iterable[Estimate]:
        """A two-by-two table goes whole, and with it those that it could be worked out from."""

        def cut(e: Estimate) -> Hashable:
            return e.variant if e.threshold is None else e.threshold

        at_cuts = (
            e
            for e in self.records
            if (
                e.threshold is not None
                or e.analysis
                in ("chosen_threshold", "goals", "folds", "comparison", "subgroup_differences")
            )
            and e.measure not in ABOUT_THE_CUT
            and cut(e) != ""
        )
        for rows in _by(at_cuts, lambda e: (e.outcome, e.model, e.sample, e.horizon)).values():
            kept: dict[Hashable, list[list[float]]] = defaultdict(list)
            for own in _by(rows, cut).values():
                gone = set()
                blocks = _by(own, lambda e: (e.group, e.split, e.variant))
                for (group, split, variant), block in blocks.items():
                    cells = _two_by_two(block) if split not in ("mean", "sd") else []
                    shown = kept[group, split, variant if block[0].threshold else ""]
                    steps = (a - b for other in shown for a, b in zip(cells, other, strict=False))
                    if self.rule.small(*cells, *steps):
                        gone.add((group.partition("=")[0], bool(split)))
                    else:
                        shown.append(cells)
                if whole := ("", False) in gone:
                    self.samples_with_hidden_thresholds.add(own[0].sample)
                yield from (
                    e for e in own if whole or (e.group.partition("=")[0], bool(e.split)) in gone
                )
                if gone:
                    yield from (e for e in own if e.analysis == "subgroup_differences")

    def _counts(self) -> Iterable[Estimate]:
        for e in self.records:
            if e.n is not None and self.rule.small(e.n, e.events or 0, e.n - (e.events or 0)):
                yield e
            if e.variant.startswith("complete cases") and self.rule.small(
                self.tables.n - (e.n or 0)
            ):
                yield e
            if e.measure in PER_ROW and e.n:
                count = e.estimate * (e.n / PER_ROW[e.measure] if PER_ROW[e.measure] else 1)
                if self.rule.small(count, e.n - count):
                    yield e
            if e.analysis == "indeterminate" and e.sample in self.tables.crossed:
                yield e
        replayed = (e for e in self.records if e.analysis == "replay")
        for rows in _by(replayed, lambda e: (e.variant, e.model)).values():
            counts = [e.estimate for e in rows if e.measure not in ("sensitivity", "specificity")]
            if self.rule.small(*counts, *_two_by_two(rows)):
                yield from rows

    def _by_level(self) -> Iterable[Estimate]:
        """A crude ratio and its error solve for the cells behind them."""
        for e in self.records:
            variable = e.term.partition("=")[0]
            crude = "univariable" in e.variant and self.tables.levels[variable] - {GAP, ""}
            if crude or (e.measure == "standardised_difference" and variable in self.tables.terms):
                yield e


def _as_shown(e: Estimate, hidden: bool) -> Estimate:
    if hidden:
        blank: dict[str, Any] = dict.fromkeys(("estimate", "se", "lower", "upper", "p"), NAN)
        return replace(e, **blank, n=None, events=None, method="", reason=REASON)
    if e.analysis == "complete_cases":
        # Two models' numbers of complete rows differ by those who lack one predictor.
        return replace(e, n=None, events=None)
    return e


def _two_by_two(rows: list[Estimate]) -> list[float]:
    cells = []
    for e in rows:
        if e.measure in ("sensitivity", "specificity") and e.n and not isnan(e.estimate):
            among = (e.events or 0) if e.measure == "sensitivity" else e.n - (e.events or 0)
            cells += [e.estimate * among, (1 - e.estimate) * among]
        elif e.measure == "precision_at_sensitivity" and e.estimate > 0:
            cells.append((e.threshold or 0) * (e.events or 0) * (1 / e.estimate - 1))
    return cells


def _by(rows: Iterable[Estimate], key: Callable[[Estimate], Hashable]) -> dict[Any, list[Estimate]]:
    found = defaultdict(list)
    for row in rows:
        found[key(row)].append(row)
    return found
