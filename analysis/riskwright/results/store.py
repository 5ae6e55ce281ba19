"""The files under results/: the one place that writes and reads them."""

import csv
import json
from collections import Counter
from dataclasses import asdict
from operator import attrgetter
from pathlib import Path
from typing import Any

from riskwright.errors import InputError
from riskwright.results.records import COLUMNS, FORMAT, KEY, Curve, Estimate, Finding, Results
from riskwright.results.spreadsheet import csv_bytes, parts_bytes, unprotect
from riskwright.results.withheld import STORED, WITHHELD

MOST_POINTS = 200
_NUMBERS = dict.fromkeys(("horizon", "threshold", "estimate", "se", "lower", "upper", "p"), float)
_PARSERS: dict[str, Any] = {**_NUMBERS, "n": int, "events": int}


def write_results(results: Results, folder: Path) -> None:
    rows = list(map(attrgetter(*COLUMNS), results.records))
    repeated = [key for key, count in Counter(r[: len(KEY)] for r in rows).items() if count > 1]
    if repeated:
        raise RuntimeError(f"two estimates share the key {repeated[0]}")
    if any(len(curve.x) > MOST_POINTS for curve in results.curves):
        raise RuntimeError(f"a curve of over {MOST_POINTS} points could give patients away")
    files = {
        "results/estimates.csv": csv_bytes(COLUMNS, rows),
        "results/run.json": _json({"format": FORMAT, **results.run}, indent=2),
        "results/findings.json": _json(list(map(asdict, results.findings)), indent=2),
        "results/tables.json": _json(results.tables, indent=1),
        "results/curves.json": _json(list(map(vars, results.curves)), indent=None),
        **{attachment.path: attachment.content for attachment in results.attachments},
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("wb") as file:
            file.writelines([content] if isinstance(content, bytes) else parts_bytes(content))


def read_results(folder: str | Path) -> Results:
    """The stored results of a run. Nothing under private/ is needed."""
    source = Path(folder) / "results"
    if not (source / "run.json").is_file():
        raise InputError(
            f"{folder} holds no results/run.json. Give the folder that `riskwright run` wrote."
        )

    def load(name: str) -> Any:
        return json.loads(
            (source / name).read_bytes(), object_hook=lambda o: WITHHELD if o == STORED else o
        )

    try:
        run = load("run.json")
        if run["format"] <= FORMAT:
            with (source / "estimates.csv").open(encoding="utf-8", newline="") as file:
                estimates = [_estimate(row) for row in csv.DictReader(file)]
            curves = [Curve(**curve) for curve in load("curves.json")]
            findings = [Finding(**finding) for finding in load("findings.json")]
            return Results(run, estimates, curves, load("tables.json"), findings)
    except (OSError, ValueError, TypeError, KeyError, RecursionError, csv.Error) as error:
        raise InputError(f"{source} is damaged ({error}). Run the study again.") from error
    raise InputError(f"{source} was written by a newer riskwright. Upgrade to open it.")


def _estimate(row: dict[str, str]) -> Estimate:
    return Estimate(**{k: _PARSERS.get(k, unprotect)(v) for k, v in row.items() if v != ""})


def _stored(value: object) -> object:
    if value is not WITHHELD:
        raise TypeError(f"a {type(value).__name__} can't be stored")
    return STORED


def _json(value: object, indent: int | None) -> bytes:
    return json.dumps(
        value, indent=indent, ensure_ascii=False, allow_nan=False, default=_stored
    ).encode()
