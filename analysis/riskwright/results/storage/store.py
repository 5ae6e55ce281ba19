"""The files under results/: the one place that writes and reads them."""

import csv
import io
import json
from collections import Counter
from operator import attrgetter
from pathlib import Path
from typing import Any

from riskwright.errors import InputError
from riskwright.results.findings.base import StoredFinding
from riskwright.results.records import COLUMNS, FORMAT, KEY, Curve, Estimate, Results, Tables
from riskwright.results.storage import checksums, format1
from riskwright.results.storage.checksums import CHECKSUM, FILES, RUN
from riskwright.results.storage.folder import OutputFolder
from riskwright.results.storage.spreadsheet import csv_bytes, parts_bytes, unprotect
from riskwright.results.tables.base import row_types
from riskwright.results.withheld import STORED, WITHHELD

MOST_POINTS = 200
READ = ("estimates.csv", "curves.json", "findings.json", "tables.json")
OTHERS = "other_outcomes"  # the key of tables.json under which their tables lie
MODELS = ("results/models/", "private/models/")
_NUMBERS = dict.fromkeys(
    ("horizon", "threshold", "estimate", "se", "lower", "upper", "p", "df"), float
)
_PARSERS: dict[str, Any] = {**_NUMBERS, "n": int, "events": int, "withheld": "True".__eq__}


def write_results(results: Results, folder: Path) -> None:
    """Write the results and their attachments into `folder`; and last run.json, with hashes."""
    rows = list(map(attrgetter(*COLUMNS), results.records))
    repeated = [key for key, count in Counter(r[: len(KEY)] for r in rows).items() if count > 1]
    if repeated:
        raise RuntimeError(f"two estimates share the key {repeated[0]}")
    if any(len(curve.x) > MOST_POINTS for curve in results.curves):
        raise RuntimeError(f"a curve of over {MOST_POINTS} points could give patients away")
    files = {
        "results/estimates.csv": csv_bytes(COLUMNS, rows),
        "results/findings.json": _json([each.stored() for each in results.findings], indent=2),
        "results/tables.json": _json(_all_tables(results), indent=1),
        "results/curves.json": _json(list(map(vars, results.curves)), indent=None),
        **{attachment.path: attachment.content for attachment in results.attachments},
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("wb") as file:
            file.writelines([content] if isinstance(content, bytes) else parts_bytes(content))
    paths = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    names = sorted(name for name in paths if name.startswith(("results/", *MODELS)) and name != RUN)
    run = json.loads(_json({"format": FORMAT, **results.run}, indent=None))
    hashes = {name: checksums.sha256(folder / name) for name in names}
    (folder / RUN).write_bytes(_json(checksums.sealed(run, hashes), indent=2))


def read_results(folder: str | Path) -> Results:
    """The stored results of a run. Nothing under private/ is needed.

    Raises InputError if a file of results, or a stored model, is not as it was written.
    """
    output, source = OutputFolder(Path(folder)), Path(folder, "results")
    output.settle()
    if not (source / "run.json").is_file():
        advice = "Give the folder that `riskwright run` wrote."
        if Path(folder, "run.json").is_file():
            advice = "Give the folder that has this one inside it, under the name results."
        raise InputError(f"{folder} holds no results/run.json. {advice}")
    try:
        written = (source / "run.json").read_bytes()
        if (run := _parse(written))["format"] > FORMAT:
            raise InputError(f"{source} was written by a newer riskwright. Upgrade to open it.")
        hashes = _hashes(output, written)
        held = {name: _checked(output.path, f"results/{name}", hashes) for name in READ}
        _check_models(output.path, hashes)
        tables, estimates = _parse(held["tables.json"]), _estimates(held["estimates.csv"].decode())
        if run["format"] == 1:
            format1.upgrade(tables, run["study"])
            estimates = format1.mark_withheld(estimates)
        others = {each["name"]: _typed(each["tables"]) for each in tables.pop(OTHERS, [])}
        results = Results(
            {key: value for key, value in run.items() if key not in (FILES, CHECKSUM)},
            estimates,
            [Curve(**curve) for curve in _parse(held["curves.json"])],
            _typed(tables),
            [
                StoredFinding(**each.pop("values", {}), **each)
                for each in json.loads(held["findings.json"])
            ],
            others,
        )
    except InputError:
        raise
    except (OSError, ValueError, TypeError, KeyError, RecursionError, csv.Error) as error:
        raise InputError(f"{source} is damaged ({error}). Run the study again.") from error
    if "results/estimates.csv" not in hashes:
        results.notices.append(
            f"{source} came from an earlier riskwright without its hidden list of files, so it "
            "could not be checked for lost rows or edits."
        )
    results.notices += [f"Your edited file was kept as {path}" for path in output.set_aside]
    return results


def _all_tables(results: Results) -> dict[str, Any]:
    def plain(tables: Tables) -> dict[str, Any]:
        return {t.table: [row.model_dump() for row in rows] for t, rows in tables.items()}

    others = [{"name": name, "tables": plain(own)} for name, own in results.other_outcomes.items()]
    return plain(results.tables) | ({OTHERS: others} if others else {})


def _typed(tables: dict[str, list[Any]]) -> Tables:
    types = row_types()
    return {types[name]: list(map(types[name].model_validate, tables[name])) for name in tables}


def _hashes(output: OutputFolder, written: bytes) -> dict[str, str]:
    """From run.json, once that is checked itself. Format 1 has them only in the manifest."""
    run = json.loads(written)
    if FILES in run or CHECKSUM in run:
        if not checksums.is_sealed(run):
            raise checksums.changed(output.path / RUN)
        return dict(run[FILES])
    _checked(output.path, RUN, hashes := output.listed())
    return hashes


def _checked(folder: Path, name: str, hashes: dict[str, str]) -> bytes:
    content = (folder / name).read_bytes()
    if name not in hashes:
        return content
    if (original := checksums.as_written(content, hashes[name])) is None:
        raise checksums.changed(folder / name)
    return original


def _check_models(folder: Path, hashes: dict[str, str]) -> None:
    """A copy may leave models out, and anyone may restyle a calculator."""
    for name, digest in hashes.items():
        path = folder / name
        is_model = name.startswith(MODELS) and path.suffix != ".html" and "/../" not in name
        if is_model and path.is_file() and not checksums.is_as_written(path, digest):
            raise checksums.changed(path)


def _parse(content: bytes) -> Any:
    return json.loads(content, object_hook=lambda o: WITHHELD if o == STORED else o)


def _estimates(text: str) -> list[Estimate]:
    rows = list(csv.DictReader(io.StringIO(text, newline="")))
    if not (rows and text.endswith("\n")) or any(None in row.values() for row in rows):
        raise ValueError("estimates.csv is cut short")
    return [
        Estimate(**{k: _PARSERS.get(k, unprotect)(v) for k, v in row.items() if v != ""})
        for row in rows
    ]


def _stored(value: object) -> object:
    if value is not WITHHELD:
        raise TypeError(f"a {type(value).__name__} can't be stored")
    return STORED


def _json(value: object, indent: int | None) -> bytes:
    return json.dumps(
        value, indent=indent, ensure_ascii=False, allow_nan=False, default=_stored
    ).encode()
