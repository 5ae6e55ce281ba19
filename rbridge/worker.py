"""Runs the functions of the R scripts in a process of its own, so that a crash of R harms nothing.

    worker.py --version    print R's version, if the required packages load
    worker.py FOLDER       run FOLDER/calls.json, and write FOLDER/answers.json

A call is {"function": name, "arguments": {name: {"file": ..., "shape": [...]}}}. Every argument is
a file of doubles in column order, and every answer a list of doubles: no user's text reaches R,
and no integer or factor, whose NA rpy2 would turn into a number, comes back.
"""

import json
import math
import sys
from pathlib import Path
from typing import Any

from rpy2 import robjects


def answer(call: dict[str, Any], folder: Path) -> dict[str, list[float | None]]:
    arguments = {
        name: robjects.r["read_doubles"](
            str(folder / array["file"]), robjects.FloatVector(array["shape"])
        )
        for name, array in call["arguments"].items()
    }
    result = robjects.r(call["function"])(**arguments)
    doubles = robjects.r["lapply"](result, robjects.r["as.double"])
    return {
        name: [value if math.isfinite(value) else None for value in values]
        for name, values in zip(doubles.names if len(doubles) else [], doubles, strict=True)
    }


def main(argument: str) -> None:
    for script in ("checks.R", "survival.R"):
        robjects.r["source"](str(Path(__file__).with_name(script)))
    found = robjects.r["versions"]()
    versions = dict(zip(found.names, found, strict=True))
    if argument == "--version":
        print(versions["R"])
        return
    folder = Path(argument)
    answers = [answer(call, folder) for call in json.loads((folder / "calls.json").read_bytes())]
    reply = json.dumps({"versions": versions, "answers": answers})
    (folder / "answers.json").write_text(reply, encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1])
