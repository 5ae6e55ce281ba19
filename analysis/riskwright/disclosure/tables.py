"""The rule for each stored table."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from riskwright.disclosure.cells import Rule
from riskwright.results import Results
from riskwright.results.names import GAP
from riskwright.results.withheld import WITHHELD

Row = dict[str, Any]
NO_COUNTS = {
    "cut_points",
    "cut_rules",
    "diagnosis",
    "effects",
    "families",
    "goals",
    "measures",
    "nomograms",
    "onset",
    "outcome",
    "replay",
    "sample_size",
    "samplers",
    "samples",
    "searches",
    "triage",
    "tuning_grids",
    "variable_sets",
    "watch",
}
OF_FEW_PATIENTS = ("dependence", "baselines")  # each point may rest on one


class Tables:
    """Changes the tables in place, and remembers what it withheld."""

    def __init__(self, results: Results, rule: Rule) -> None:
        self.results, self.rule, self.tables = results, rule, results.tables
        self.n = self.tables["flow"][0]["n"]
        self.levels: dict[str, set[str]] = defaultdict(set)  # withheld in development, by variable
        self.crossed: set[str] = set()  # the samples whose cross-table is withheld
        self.terms: set[str] = set()  # of a population's balance
        self._characteristics()
        for name in OF_FEW_PATIENTS:
            self.tables.pop(name, None)
        for name in self.tables.keys() - NO_COUNTS - {"characteristics"}:
            if not hasattr(self, f"_{name}"):
                raise RuntimeError(f"min_cell has no rule for the table {name}")
            for row in self.tables[name]:
                getattr(self, f"_{name}")(row)
        self._cross_tables()

    def follow(self, samples: Collection[str]) -> None:
        """The hypothetical patients are worked out from the thresholds' results."""
        if "triage" in self.tables:
            self.tables["triage"] = [r for r in self.tables["triage"] if r["sample"] not in samples]

    def _characteristics(self) -> None:
        by_variable = defaultdict(list)
        for row in self.tables["characteristics"]:
            by_variable[row["cohort"], row["variable"]].append(row)
        kinds = {row["name"]: row["type"] for row in self.tables["variables"]}
        for (cohort, name), (everyone, *parts) in by_variable.items():
            whole, cells = _cells(everyone, kinds[name]), [_cells(p, kinds[name]) for p in parts]
            totals = self.rule.concealed({level: [count] for level, count in whole.items()})
            table = {level: [own.get(level, 0) for own in cells] for level in whole}
            inner = self.rule.concealed(table, also=list(totals))
            if self.rule.small(*(part["n"] for part in parts)):
                inner = set(whole)
            if cohort == "development":
                self.levels[name] = inner
            for row, hidden in ((everyone, totals), *((part, inner) for part in parts)):
                if row["n"] - row["missing"] < 2 * self.rule.least and "quartiles" in row:
                    row["quartiles"] = None
                row["missing"] = WITHHELD if GAP in hidden else row["missing"]
                if "counts" in row:
                    named = hidden - {GAP, "0"} if kinds[name] == "binary" else hidden - {GAP}
                    row["counts"] |= dict.fromkeys(sorted(named), WITHHELD)
            if self.rule.small(*(part["n"] for part in parts)):
                for part in parts[1:]:  # the first is the events, whose number is everywhere
                    part["n"] = WITHHELD

    def _flow(self, flow: Row) -> None:
        rule = self.rule
        for part in (flow, *flow.get("arms", [])):
            steps = part["excluded"]
            hidden = rule.concealed({index: [step["n"]] for index, step in enumerate(steps)})
            gone = sum(steps[index]["n"] for index in hidden)
            if hidden and (len(hidden) < 2 or rule.small(gone) or part is not flow):
                part["read"] = WITHHELD
            for index in hidden:
                steps[index]["n"] = WITHHELD
        if any(arm["read"] is WITHHELD for arm in flow.get("arms", [])) or flow["read"] is WITHHELD:
            for arm in flow.get("arms", []):
                arm["read"] = WITHHELD
                for step in arm["excluded"]:
                    step["n"] = WITHHELD
        self._patients(flow)
        for file in self.results.run["data"]:
            file["rows"] = flow["read"] if file["cohort"] == flow["cohort"] else file["rows"]
        gappy = any(
            r["missing"] is WITHHELD
            for r in self.tables["characteristics"]
            if (r["cohort"], r["column"]) == (flow["cohort"], "all")
        )
        if flow["incomplete"] and (
            gappy or rule.small(flow["incomplete"], flow["n"] - flow["incomplete"])
        ):
            flow["incomplete"] = WITHHELD
        if "at_risk" in flow:
            flow["at_risk"] = [WITHHELD if rule.small(n) else n for n in flow["at_risk"]]
            fates = {fate: [flow[fate]] for fate in ("competing", "censored") if fate in flow}
            flow |= dict.fromkeys(rule.concealed(fates), WITHHELD)
            hidden = rule.concealed({index: [n] for index, n in enumerate(flow["endpoints"])})
            if flow["censored"] is WITHHELD:
                hidden = set(range(len(flow["endpoints"])))
            flow["endpoints"] = [
                WITHHELD if i in hidden else n for i, n in enumerate(flow["endpoints"])
            ]

    def _patients(self, flow: Row) -> None:
        """Where ids repeat, these counts of patients overlap, and so differ by other counts."""
        if read := flow.get("patients_read"):
            hidden = flow["read"] is WITHHELD or self.rule.small(
                read - flow["patients"], flow["read"] - read
            )
            flow["patients_read"] = None if hidden else read
        sizes = [flow, *(flow[part] for part in ("training", "holdout") if part in flow)]
        keys = "patients_with_event", "patients_with_non_event"
        for size in sizes if keys[0] in flow else []:
            some, others = (size[key] for key in keys)
            everyone = size["patients"]
            if self.rule.small(
                some, others, everyone - some, everyone - others, some + others - everyone
            ):
                for each in sizes:
                    each |= dict.fromkeys(keys, WITHHELD)
                break

    def _variables(self, row: Row) -> None:
        if row["filled"] and (self.rule.small(row["filled"][1]) or self.levels[row["name"]]):
            row["filled"][1] = row["filled"][1] and WITHHELD

    def _read_as_missing(self, row: Row) -> None:
        row["n"] = WITHHELD  # beside the blanks, each would be one more cell of the gaps

    def _histograms(self, row: Row) -> None:
        row["counts"] = self.rule.rounded(row["counts"])

    _agreement = _histograms

    def _at_risk(self, row: Row) -> None:
        row["at_risk"] = [round(n) for n in self.rule.rounded(row["at_risk"])]

    def _timing(self, row: Row) -> None:
        for key in ("incidence", "competing"):
            row[key] = np.minimum(self.rule.rounded(row[key], self.n), 1).tolist()

    def _label_sets(self, row: Row) -> None:
        sets = (
            [labels, round(self.rule.rounded(n))]
            for labels, n in row["sets"]
            if n >= self.rule.least
        )
        row["sets"] = list(sets)
        row["together"] = np.array(self.rule.rounded(row["together"]), int).tolist()

    def _transport(self, row: Row) -> None:
        for each in row["balance"]:
            share = each["before"]
            if self.levels[each["variable"]] - {GAP, ""} or (
                0 < share < 1 and self.rule.small(share * self.n, (1 - share) * self.n)
            ):
                each["before"] = each["difference"] = WITHHELD
                self.terms.add(each["variable"])

    def _r_check(self, row: Row) -> None:
        row["ours"] = row["r"] = None

    def _models(self, row: Row) -> None:
        """A hazard model's baseline steps at patients' own times."""
        if self.tables["outcome"][0]["horizons"] and row["file"]:
            row |= {key: _private(row[key]) for key in ("file", "calculator") if key in row}
            self.results.attachments = [
                replace(a, path=_private(a.path)) for a in self.results.attachments
            ]

    def _sites(self, row: Row) -> None:
        """With the cohort's totals, any count here could be the last piece of another."""
        row["events"] = WITHHELD
        row["n"] = round(self.rule.rounded(row["n"])) or WITHHELD
        row["missing"] = {
            name: WITHHELD if self.rule.small(n) else round(self.rule.rounded(n))
            for name, n in row["missing"].items()
        }

    def _cross_table(self, row: Row) -> None:
        if self.rule.small(row["n"]):
            self.crossed.add(row["sample"])

    def _cross_tables(self) -> None:
        """Its margins are all over the report, so one small cell takes the whole table."""
        if "cross_table" in self.tables:
            rows = self.tables["cross_table"]
            self.tables["cross_table"] = [row for row in rows if row["sample"] not in self.crossed]


def _cells(row: Row, kind: str) -> dict[str, int]:
    counts = dict(row.get("counts", {}))
    rest = {"0" if kind == "binary" else "": row["n"] - row["missing"] - sum(counts.values())}
    return counts | (rest if kind != "categorical" else {}) | {GAP: row["missing"]}


def _private(path: str) -> str:
    return path.replace("results/models/", "private/models/", 1)
