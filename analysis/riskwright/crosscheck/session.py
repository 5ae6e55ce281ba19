"""Questions for R, asked all at once."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from subprocess import CompletedProcess

import numpy as np
from numpy.typing import ArrayLike

from riskwright.arrays import Floats
from riskwright.errors import ToolError
from riskwright.results.storage.scratch import scratch

Call = tuple[str, Mapping[str, ArrayLike | None]]
Worker = Callable[[str], CompletedProcess[str]]


def ask_r(worker: Worker, calls: Iterable[Call]) -> tuple[list[dict[str, Floats]], dict[str, str]]:
    """R's answer to each call, and the versions that gave them. worker.R describes the files."""
    try:
        with scratch() as folder:
            return _ask_in(folder, worker, calls)
    except OSError as error:
        raise ToolError(
            f"R's working files could not be written or read: {error}. They go in the output "
            "folder, or in your cache folder if there is none."
        ) from error


def _ask_in(
    folder: Path, worker: Worker, calls: Iterable[Call]
) -> tuple[list[dict[str, Floats]], dict[str, str]]:
    listed = [_write(folder, index, *call) for index, call in enumerate(calls)]
    lines = ["call\tcode\targument\trows\tcolumns\n", *listed]
    (folder / "calls.tsv").write_text("".join(lines), encoding="utf-8")
    done = worker(str(folder))
    if done.returncode or not (folder / "answers.tsv").is_file():
        said = [line.strip() for line in done.stderr.splitlines()]
        cause = [line for line in said if line not in ("", "Execution halted")][-2:]
        raise ToolError(f"R stopped with status {done.returncode}. {' '.join(cause)}".strip())
    values, start = np.fromfile(folder / "answers.bin"), 0
    entries = _rows(folder / "answers.tsv")
    # R only warns when it can't write.
    whole = all(len(row) == 3 and row[2].isdigit() for row in entries)
    if not whole or sum(int(row[2]) for row in entries) != len(values):
        raise ToolError("R's answers were cut short. Check that the disk is not full.")
    values[~np.isfinite(values)] = np.nan
    answers: list[dict[str, Floats]] = [{} for _ in listed]
    for index, entry, size in entries:
        answers[int(index)][entry] = values[start : (start := start + int(size))]
    return answers, {row[0]: row[1] for row in _rows(folder / "versions.tsv")}


def _rows(file: Path) -> list[list[str]]:
    return [line.split("\t") for line in file.read_text(encoding="utf-8").splitlines()]


def _write(folder: Path, index: int, code: str, arguments: Mapping[str, ArrayLike | None]) -> str:
    """Write the call's arguments, and give its lines of calls.tsv."""
    lines = []
    for name, given in arguments.items():
        if given is not None:
            array = np.atleast_1d(np.asarray(given, dtype=float))
            (folder / f"{index}-{name}").write_bytes(array.tobytes(order="F"))
            columns = array.shape[1] if array.ndim == 2 else ""
            lines.append(f"{index}\t{code}\t{name}\t{len(array)}\t{columns}\n")
    return "".join(lines)
