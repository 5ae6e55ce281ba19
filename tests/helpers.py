import io
import re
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
from riskwright.commands.authors_files import read_journal
from riskwright.commands.paper import composed
from riskwright.measures.base import CURVES, MEASURES, suited
from riskwright.outcomes import Binary
from riskwright.planning.build import make_plan
from riskwright.render.author.manuscript import Manuscript
from riskwright.render.documents.document import write_source
from riskwright.results.fields import Record
from riskwright.results.tables.base import row_types
from riskwright.study import load_study

BINARY_MEASURES, BINARY_CURVES = suited(MEASURES, Binary), suited(CURVES, Binary)
PREDICTORS = ["age", "marker", "sex", "stage"]


def study(**keys):
    basics = {"outcome": "y", "predictors": PREDICTORS, "models": {"m": "logistic"}}
    whole = basics | {"validation": "none", "simulated": True} | keys
    given = whole.pop("validation")  # None asks for the default
    each = list(map(_one_repeat, given)) if isinstance(given, list) else _one_repeat(given)
    return whole if given is None else whole | {"validation": each}


def _one_repeat(entry):
    """Small cohorts get several repeats by default, which only a test of that needs."""
    entry = {"method": "cv"} if entry == "cv" else entry
    is_cv = isinstance(entry, dict) and entry.get("method") == "cv"
    return entry | {"repeats": entry.get("repeats", 1)} if is_cv else entry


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
    key = {"variant": "", "split": ""} | key
    return [getattr(row, field) for row in results.select(measure=measure, **key)]


def snapshot(folder):
    """But for the cache, which keeps what a failed run had finished."""
    files = (p for p in folder.rglob("*") if p.is_file() and p.parent.name != "cache")
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in files}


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


def simulate_timed(rows, seed=0, competing=0.0, signal=0.7):
    """A registry that enrolled through 2018 and 2019 and closed on 2021-06-30, in whole days.

    Both hazards are constant, so `risk` is the true risk by day 365.
    """
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 3))).add_prefix("x")
    frame["stage"] = rng.choice(["I", "II", "III"], rows)
    own = np.exp(signal * frame.x0 + 0.5 * (frame.stage == "III")) / 1500
    other = competing * np.exp(0.5 * frame.x1) / 1500
    start = pd.Timestamp("2018-01-01") + pd.to_timedelta(rng.integers(730, size=rows), "D")
    possible = (pd.Timestamp("2021-06-30") - start).days.to_numpy()
    limit = np.minimum(possible, np.round(rng.exponential(2000, rows)))
    first = np.round(rng.exponential(1 / (own + other)))
    cause = np.where(rng.random(rows) < own / (own + other), 1, 2)
    days = np.minimum(first, limit)
    return frame.assign(
        site=rng.integers(12, size=rows),
        start=start,
        end=start + pd.to_timedelta(days, "D"),
        days=days,
        status=np.where(first <= limit, cause, 0),
        risk=own / (own + other) * -np.expm1(-(own + other) * 365.5),
    )


def run_timed(data, outcome=None, **keys):
    basics = {"column": "status", "event": 1, "time": "days", "horizon": 365, "unit": "days"}
    basics |= {"competing": 2} if (data.status == 2).any() else {}
    given = {"predictors": ["x0", "x1", "stage"], "models": {"m": "cox"}}
    return run(data, outcome=basics | (outcome or {}), **(given | keys))


def run_reference(data, column="dead", outcome=None, **keys):
    """On the `timed` fixture, as R's values were made."""
    basics = {"column": column, "event": 1, "time": "months", "horizon": 24.5}
    basics |= {"censoring": "independent"}
    basics |= {"competing": 2} if column == "status" else {}
    return run(data, outcome=basics | (outcome or {}), **({"models": {"m": "cox"}} | keys))


def source_text(results, folder):
    """The report before Quarto sees it. Its tables are written too."""
    write_source(results, folder)
    return (folder / "source" / "report.qmd").read_text(encoding="utf-8")


def stored_rows(results, table):
    """A table's rows as dictionaries, by its name in results/tables.json."""

    def plain(value):
        if isinstance(value, Record):
            return {name: plain(each) for name, each in value}
        return list(map(plain, value)) if isinstance(value, list) else value

    return plain(results.rows(row_types()[table]))


def paper_of(results, text="", journal="generic"):
    """A paper before it is laid out, and the plain text of each of its parts."""
    with composed(
        results, Manuscript.parse("text.md", text, ""), read_journal(journal, Path())
    ) as own:
        plain = r"\{[.#][\w-]+\}|[\[\]\\\u2060]"
        return own, {
            name: " ".join(re.sub(plain, "", part).split()) for name, part in own.parts.items()
        }
