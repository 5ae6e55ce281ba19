"""What a command costs beside the tools that it can't do without."""

import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from riskwright.tools.quarto import require_quarto
from speed.cohorts import followed, patients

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


COMMANDS = [
    "init data.csv --outcome y --time time --horizon 365 --out draft",
    "check s.yaml",
    "run s.yaml --to none",
    "validate data.csv --outcome y --score x0 --to none",
    "predict s-output data.csv --out risks.csv",
    "watch s-output data.csv --on 2021-01-01 --threshold 0.1 --out list.csv",
    "report s-output",
    "figures s-output",
    "diff s-output data-output",
    "sample-size --prevalence 0.1 --parameters 20 --auc 0.8",
]


def commands():
    """Each command's seconds, on a short and a long cohort with a Cox model of 20 terms."""
    found = {line.split()[0]: [] for line in COMMANDS}
    for size in (2000, 200_000):
        with tempfile.TemporaryDirectory() as folder:
            frame = followed(size, 20).assign(start="2020-06-01")
            frame.to_csv(Path(folder, "data.csv"), index=False, float_format="%.5g")
            outcome = "{column: y, time: time, start: start, unit: days, horizon: 365}"
            Path(folder, "s.yaml").write_text(
                f"{{data: data.csv, outcome: {outcome}, predictors: ['x*'], models: {{m: cox}}}}"
            )
            for words in map(str.split, COMMANDS):
                found[words[0]].append(seconds(command(folder, *OURS, *words), 1))
    return found
