"""What a command costs beside the tools that it can't do without."""

import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from riskwright.tools.quarto import require_quarto
from speed.cohorts import patients

OURS = [sys.executable, "-m", "riskwright"]


def seconds(work, times, before=lambda: None):
    def once():
        before()
        start = time.perf_counter()
        work().check_returncode()
        return time.perf_counter() - start

    return min(once() for _ in range(times))


def command(folder, *words):
    return partial(subprocess.run, words, cwd=folder, capture_output=True)


def rows():
    with tempfile.TemporaryDirectory() as folder:
        typer = seconds(command(folder, sys.executable, "-c", "import typer"), 10)
        yield "`--help`", "`import typer`", typer, seconds(command(folder, *OURS, "--help"), 10)
        patients(2000, 10, -1.5).to_csv(Path(folder, "data.csv"), index=False)
        study = "{data: data.csv, outcome: y, predictors: ['x*'], models: {m: logistic}}"
        Path(folder, "s.yaml").write_text(study)

        def forget():
            for entry in Path(folder).glob("s-output/private/cache/*"):
                entry.unlink()

        ours = seconds(command(folder, *OURS, "run", "s.yaml", "--to", "html"), 3, forget)
        render = partial(require_quarto(), "render", "report.qmd", "--to", "html")
        theirs = seconds(partial(render, cwd=Path(folder, "s-output", "source")), 3)
        yield "a logistic study of 2,000 rows, to HTML", "Quarto alone", theirs, ours
