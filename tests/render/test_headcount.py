"""Where ids repeat, no count of rows is called patients."""

import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

from helpers import run, run_timed, simulate, simulate_timed, source_text, stored_rows, xs
from riskwright.render.author.markup import Passage
from riskwright.render.author.quotes import Numbers
from riskwright.render.documents.document import write_source
from riskwright.render.prose.summary import summary

COUNT = re.compile(r"(\d[\d,]*)(?: simulated| flagged)? patients?\b(?! with events for each)")
# Sizes that a study needs, and the imagined patients of a triage, are not rows.
HEADING = re.compile(r"Patients(?! needed| in both)")


def visits(frame, each=7):
    """Each patient is seen `each` times, with other values of x1."""
    rows = frame.assign(id=np.arange(len(frame))).loc[frame.index.repeat(each)]
    return rows.assign(x1=np.random.default_rng(0).normal(size=len(rows))).reset_index(drop=True)


def shown(results, folder):
    """The prose; and apart, the captions, column headings and labels in figures."""
    layout = write_source(results, folder)
    headings = [
        text
        for stem, grid in layout.tables.items()
        if "triage" not in stem
        for text in (grid.caption, *grid.header, *(row[0] for row in grid.rows))
    ]
    for drawing in layout.figures.values():
        headings += [drawing.caption, *(text.get_text() for text in drawing.figure.findobj(Text))]
    source = (folder / "source" / "report.qmd").read_text(encoding="utf-8").replace("\\", "")
    methods = {each.method for each in results.records}
    return "\n".join([source, summary(results), *methods, *headings]), headings


def binary():
    frame = visits(simulate(90).assign(site=np.arange(90) % 3))
    external = visits(simulate(40, seed=1).assign(site=0)).eval("id = id + 1000")
    keys = {
        "models": {"m": "logistic", "g": {"method": "given", "column": "risk"}},
        "exclude": [{"when": "x2 > 2", "reason": "High"}],
        "validation": ["cv", "holdout"],
        "external": {"e": {"data": external, "update": False}},
        "transport": {"far": {"means": {"x0": 1.6}}},
    }
    keys |= {"reference": "g", "choose_threshold": "youden", "thresholds": [0.3]}
    results = run(frame, id="id", predictors=["x0", "x1"], goals={"sensitivity": 0.3}, **keys)
    return results, [frame, frame[frame.x2 <= 2], external]


def timed():
    frame = visits(simulate_timed(150).assign(site=np.arange(150) % 3))
    return run_timed(frame, id="id", cluster="site", validation="cluster"), [frame]


def labels():
    frame = visits(simulate(90).assign(z=simulate(90, seed=1).y))
    keys = {"outcome": {"columns": ["y", "z"]}, "models": {"m": "binary_relevance"}}
    return run(frame, id="id", predictors=xs(frame), **keys), [frame]


@pytest.mark.parametrize("make", [binary, timed, labels])
def test_no_count_of_rows_is_called_patients(make, tmp_path):
    results, frames = make()
    text, headings = shown(results, tmp_path)
    assert f"{len(frames[0]):,} records of {frames[0].id.nunique()} patients" in text
    assert not [heading for heading in headings if HEADING.match(heading)]
    assert not re.search(r"Numbers of patients|counts the patients|% of (the )?patients had", text)
    allowed = {e.estimate for e in results.records if e.measure.startswith("patients_to_")}
    for frame in frames:
        events = frame.filter(["y", "z", "status"]).any(axis="columns")
        allowed |= {frame.id.nunique(), frame.id[events].nunique()}
    for part in (stored_rows(results, "flow")[0].get(name) for name in ("training", "holdout")):
        if part:  # whole patients are held out
            allowed |= {part["n"] / 7, part["events"] / 7}
    allowed |= {100} if make is labels else set()  # "under 100 patients with events"
    by_horizon = (row.events / 7 for row in results.select(measure="event_rate", horizon=365))
    counts = {int(count.replace(",", "")) for count in COUNT.findall(text)}
    assert counts <= {*allowed, *by_horizon}


@pytest.mark.parametrize(
    "keys, read",
    [
        ({"id": "id", "exclude": [{"when": "visit > 0", "reason": "Later"}]}, " of 90 patients"),
        ({"exclude": [{"after_first": "id", "order": "visit", "reason": "Later"}]}, ""),
    ],
)
def test_a_files_rows_are_records_though_one_a_patient_is_left(keys, read, tmp_path):
    frame = visits(simulate(90), 3).assign(visit=np.arange(270) % 3)
    source = source_text(run(frame, predictors=["x0"], **keys), tmp_path)
    assert f"Of 270 records{read}, 90 patients were analysed" in source
    assert "270 patients" not in source


def test_a_manuscript_quotes_patients_and_records_apart():
    frame = visits(pd.DataFrame({"x0": np.arange(40) % 7, "y": np.arange(40) % 2}), 2)
    words = "{{records}} {{patients}} {{events}} {{patients_with_event}}"
    text = Passage(words).render(Numbers(run(frame, id="id", predictors=["x0"])))
    assert re.findall(r"\d+", text) == ["80", "40", "40", "20"]
