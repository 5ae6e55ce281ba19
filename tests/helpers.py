import io
import signal
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from ruamel.yaml import YAML
from scipy.special import expit

import riskwright
from riskwright import cli
from riskwright.pipeline.planning import make_plan
from riskwright.study import load_study

PREDICTORS = ["age", "marker", "sex", "stage"]


def study(**keys):
    basics = {"outcome": "y", "predictors": PREDICTORS, "models": {"m": "logistic"}}
    return basics | {"validation": "none", "simulated": True} | keys


def run(data, out=None, to="none", r=False, jobs=1, **keys):
    return riskwright.run(study(**keys), data, out=out, to=to, r=r, jobs=jobs)


def plan(data, **keys):
    return make_plan(load_study(study(**keys), data))


def write_study(data, folder=Path(), **keys):
    data.to_csv(folder / "patients.csv", index=False)
    YAML().dump(study(data="patients.csv", **keys), folder / "study.yaml")
    return folder / "study.yaml"


def simulate(rows, signal=1.0, columns=3, seed=0):
    """Normal predictors x0, x1, ..., of which only the first matters, and the true risk."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("x")
    risk = expit(-1 + signal * frame.x0)
    return frame.assign(y=(rng.random(rows) < risk) * 1, risk=risk)


def xs(frame):
    return [name for name in frame if name.startswith("x")]


def codes(results):
    return {finding.code for finding in results.findings}


def values(results, measure, field="estimate", **key):
    return [getattr(row, field) for row in results.select(measure=measure, variant="", **key)]


def snapshot(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()
    }


@dataclass
class Ran:
    status: int
    out: str
    err: str


def command(*arguments):
    """The command line, in this process."""
    out, err, status = io.TextIOWrapper(io.BytesIO(), "utf-8"), io.StringIO(), 0
    argv = ["riskwright", *map(str, arguments)]
    with (
        redirect_stdout(out),
        redirect_stderr(err),
        patch("sys.argv", argv),
        patch.object(signal, "signal"),
    ):
        try:
            cli.main()
        except SystemExit as stop:
            status = stop.code
    out.seek(0)
    return Ran(status, out.read(), err.getvalue())
