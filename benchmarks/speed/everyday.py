"""What a command costs beside the tools that it can't do without."""

import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from functools import partial
from pathlib import Path
from timeit import timeit

import riskwright
from riskwright.examples import write_example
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


COMMANDS = {  # and the same from Python
    "init data.csv --outcome y --time time --horizon 365 --out draft": lambda frame: (
        riskwright.init("data.csv", "y", time="time", horizon=365, out="draft2")
    ),
    "check s.yaml": lambda frame: riskwright.check("s.yaml", frame),
    "run s.yaml --to none": lambda frame: riskwright.run("s.yaml", frame),
    "validate data.csv --outcome y --score x0 --to none": lambda frame: riskwright.run(
        {"outcome": "y", "models": {"m": {"method": "given", "column": "x0", "scale": "score"}}},
        frame,
    ),
    "predict s-output data.csv --out risks.csv": lambda frame: riskwright.predict(
        "s-output", frame
    ),
    "watch s-output data.csv --on 2021-01-01 --threshold 0.1 --out list.csv": lambda frame: (
        riskwright.watch("s-output", frame, "2021-01-01", threshold=0.1)
    ),
    "lock binary --out first.lock": lambda _: riskwright.lock("binary", "second.lock"),
    "report s-output": lambda _: riskwright.report("s-output"),
    "figures s-output": lambda _: riskwright.figures("s-output"),
    "diff s-output data-output": lambda _: riskwright.diff("s-output", "data-output"),
    "example stent example": lambda _: write_example("stent", Path("example2")),
    "sample-size --prevalence 0.1 --parameters 20 --auc 0.8": lambda _: riskwright.sample_size(
        prevalence=0.1, parameters=20, auc=0.8
    ),
}


def commands():
    """Seconds for a short and a long cohort: by the command, and from Python once it is loaded."""
    found = {line.split()[0]: [0.0] * 4 for line in COMMANDS}
    # The first round only loads this process's libraries.
    for place, size in ((0, 500), (0, 2000), (1, 200_000)):
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            frame = followed(size, 20).assign(start="2020-06-01")
            frame.to_csv("data.csv", index=False, float_format="%.5g")
            outcome = "{column: y, time: time, start: start, unit: days, horizon: 365}"
            Path("s.yaml").write_text(
                f"{{data: data.csv, outcome: {outcome}, predictors: ['x*'], models: {{m: cox}}}}"
            )
            binary = {"outcome": "y", "predictors": ["x*"], "models": {"m": "logistic"}}
            riskwright.run(binary, "data.csv", out="binary", to="none")
            for line, call in COMMANDS.items():
                times = found[line.split()[0]]
                times[place] = seconds(command(folder, *OURS, *line.split()), 1)
                times[2 + place] = timeit(partial(call, frame), "gc.enable()", number=1)
    return found
