"""What changed between two runs: their inputs, their settings and their numbers."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from riskwright.results import Results, read_results
from riskwright.results.records import KEY
from riskwright.results.tables.cohort import FlowRow, VariableRow

NUMBERS = ["estimate", "lower", "upper", "p", "n", "events"]
LEADING = (
    "event_rate",
    "auc",
    "harrell_c",
    "macro_auc",
    "calibration_slope",
    "oe_ratio",
    "brier",
    "net_benefit",
    "odds_ratio",
    "hazard_ratio",
)
MOST_LINES, TOLERANCE = 30, 1e-8
ABSENT = object()


@dataclass(frozen=True)
class Difference:
    """What `diff` found between two runs. Print it for a summary.

    Attributes
    ----------
    changes : dict of str to list of str
        A line for each change, under the headings "Data", "Settings", "Variables", "Software" and
        "Findings".
    estimates : DataFrame
        One row for each estimate that differs. The column `change` is "changed", "added" or
        "removed". Columns that end in `_a`, such as `estimate_a`, are from the earlier run, and
        those that end in `_b` are from the later one.
    unchanged : int
        The number of estimates that are the same in both runs.
    """

    changes: dict[str, list[str]]
    estimates: pd.DataFrame
    unchanged: int

    def __str__(self) -> str:
        lines: list[str] = []
        rows = self.estimates
        for heading, own in self.changes.items():
            if own:
                lines += [heading, *(f"  {line}" for line in own[:MOST_LINES])]
                if len(own) > MOST_LINES:
                    lines.append(f"  and {len(own) - MOST_LINES:,} more")
                lines.append("")
        if not lines and rows.empty:
            return f"Nothing changed. All {self.unchanged:,} estimates are the same."
        counts = "".join(f"{n:,} {change}, " for change, n in rows.change.value_counts().items())
        lines.append(f"Estimates: {counts}{self.unchanged:,} the same")
        for row in _leading(rows).to_dict("records"):
            name = " ".join(f"{row[k]}" for k in ("model", "sample", "measure", "term") if row[k])
            name += "".join(
                f" at {row[k]:g}" for k in ("horizon", "threshold") if not np.isnan(row[k])
            )
            lines.append(f"  {name}: {_number(row, 'a')} -> {_number(row, 'b')}")
        return "\n".join(lines)

    __repr__ = __str__


def _leading(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the main estimates that changed, most important first and apparent ones later."""
    leading = LEADING if rows.measure.isin(LEADING).any() else tuple(rows.measure.unique())
    headline = (rows.group + rows.variant + rows.split == "") & rows.measure.isin(leading)
    steady = (rows.measure == "calibration_slope") & np.isclose(rows.estimate_a, rows.estimate_b)
    plain = rows[(rows.change == "changed") & headline & ~steady]
    rank = plain.measure.map(leading.index) + 4.5 * (plain["sample"] == "apparent")
    return plain.assign(rank=rank).sort_values("rank", kind="stable")[:MOST_LINES]


def _number(row: dict[str, Any], side: str) -> str:
    value, lower, upper = (row[f"{name}_{side}"] for name in NUMBERS[:3])
    return f"{value:.4g}" if np.isnan(lower) else f"{value:.4g} ({lower:.3g} to {upper:.3g})"


def diff(before: str | Path | Results, after: str | Path | Results) -> Difference:
    """Compare two runs: their data, settings, software, findings and estimates.

    Two estimates count as the same if their values, confidence limits, P values and counts agree to
    about eight significant digits. No data are read, and nothing is fitted.

    Parameters
    ----------
    before : str, Path or Results
        The output folder of the earlier run, or its results.
    after : str, Path or Results
        The output folder of the later run, or its results.

    Returns
    -------
    Difference
        The `changes` in words, and a data frame of the `estimates` that differ.

    Raises
    ------
    InputError
        If a folder does not hold the results of a run.
    """
    a, b = (each if isinstance(each, Results) else read_results(each) for each in (before, after))
    sides = [_inputs_and_settings(a), _inputs_and_settings(b)]
    changes = {
        heading: list(_changes("", sides[0][heading], sides[1][heading])) for heading in sides[0]
    }
    found = [{(f.code, f.message) for f in each.findings} for each in (a, b)]
    changes["Findings"] = [
        f"{word} {code}: {message}"
        for word, own in (("gone", found[0] - found[1]), ("new", found[1] - found[0]))
        for code, message in sorted(own)
    ]
    tables = (
        each.estimates[[*KEY, *NUMBERS]].astype(dict.fromkeys(NUMBERS, float)) for each in (a, b)
    )
    both = pd.merge(*tables, how="outer", on=KEY, suffixes=("_a", "_b"), indicator="change")
    old, new = (both[[f"{name}_{side}" for name in NUMBERS]].to_numpy() for side in "ab")
    close = np.isclose(old, new, rtol=TOLERANCE, atol=1e-12, equal_nan=True).all(axis=1)
    same = close & (both.change == "both")
    both["change"] = both.change.astype(str).map(
        {"both": "changed", "left_only": "removed", "right_only": "added"}
    )
    return Difference(changes, both[~same].reset_index(drop=True), int(same.sum()))


def _inputs_and_settings(results: Results) -> dict[str, Any]:
    """Return what is compared between two runs apart from estimates, under each heading."""
    flows = {
        flow.cohort: {
            "analysed": flow.n,
            "events": flow.events,
            "excluded": {s.reason: s.n for s in flow.excluded},
        }
        for flow in results.rows(FlowRow)
    }
    files = {
        each["cohort"]: {
            "file": each["file"],
            "rows": each["rows"],
            "hash": each["sha256"][:12],
            **flows[each["cohort"]],
        }
        for each in results.run["data"]
    }
    keys = ("label", "type", "unit", "levels", "labels", "range", "missing", "recode")
    variables = {
        row.name: row.model_dump(mode="json", include=set(keys))
        for row in results.rows(VariableRow)
    }
    return {
        "Data": files,
        "Settings": results.run["study"],
        "Variables": variables,
        "Software": results.run["versions"],
    }


def _flow(value: Any) -> str:
    """Return a value as a study file would write it."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{k}: {_flow(v)}" for k, v in value.items() if v is not None) + "}"
    return f"[{', '.join(map(_flow, value))}]" if isinstance(value, list) else str(value)


def _changes(path: str, old: Any, new: Any) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _changes(
                f"{path}.{key}".lstrip("."), old.get(key, ABSENT), new.get(key, ABSENT)
            )
    elif old is ABSENT or new is ABSENT:
        word, value = ("added", new) if old is ABSENT else ("removed", old)
        yield f"{path}: {word}" if isinstance(value, dict) else f"{path}: {word} ({value})"
    elif old != new:
        moved = []
        if isinstance(old, list) and isinstance(new, list):
            moved = [f"+{_flow(x)}" for x in new if x not in old]
            moved += [f"-{_flow(x)}" for x in old if x not in new]
        yield f"{path}: {', '.join(moved)}" if moved else f"{path}: {_flow(old)} -> {_flow(new)}"
