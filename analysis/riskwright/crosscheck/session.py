"""Questions for R, asked all at once."""

import json
import tempfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from subprocess import CompletedProcess
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from riskwright.arrays import Floats
from riskwright.errors import ToolError

Call = tuple[str, Mapping[str, ArrayLike | None]]
Worker = Callable[[str], CompletedProcess[str]]


def ask_r(worker: Worker, calls: Iterable[Call]) -> tuple[list[dict[str, Floats]], dict[str, str]]:
    """R's answer to each call, and the versions that gave them."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        listed = [_write(folder, index, *call) for index, call in enumerate(calls)]
        (folder / "calls.json").write_text(json.dumps(listed), encoding="utf-8")
        done = worker(name)
        if done.returncode or not (folder / "answers.json").is_file():
            last = [line for line in done.stderr.splitlines() if line.strip()][-1:]
            raise ToolError(f"R stopped with status {done.returncode}. {''.join(last)}".strip())
        reply = json.loads((folder / "answers.json").read_bytes())
    answers = [{k: np.array(v, dtype=float) for k, v in each.items()} for each in reply["answers"]]
    return answers, reply["versions"]


def _write(
    folder: Path, index: int, function: str, arguments: Mapping[str, ArrayLike | None]
) -> dict[str, Any]:
    described = {}
    for name, given in arguments.items():
        if given is not None:
            array = np.atleast_1d(np.asarray(given, dtype=float))
            (folder / f"{index}-{name}").write_bytes(array.tobytes(order="F"))
            described[name] = {"file": f"{index}-{name}", "shape": array.shape}
    return {"function": function, "arguments": described}
