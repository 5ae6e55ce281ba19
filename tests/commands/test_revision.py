"""Slips in the author's text, a journal's figures, the difference of two runs, and the R bundle."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from pypdf import PdfReader

from helpers import command, run, run_reference, write_study
from riskwright.tools.conda import Program
from riskwright.tools.r import require_r


@pytest.mark.parametrize(
    ("words", "said", "saved"),
    [
        ("[@nobody]", "line 2: the bibliography has no 'nobody'", False),
        ("# Aims", "starts with its TRIPOD", False),
        ("{{auc}}", "Add its `sample=`: 'apparent', 'cv'", True),
        ("{{auc model=n}}", "The nearest: {{auc model=m sample=cv}}", True),
        ("{{slope}} {{auc model=n}}", "Did you mean 'calibration_slope'?\ntext.md, line 2", True),
        ("@fig-flo", "Did you mean 'fig-flow'", True),
    ],
)
def test_a_slip_in_the_text_is_named_and_loses_no_results(
    cohort, here, words, said, saved, source_only
):
    Path("text.md").write_text(f"# 4. Aims\n{words}\n")
    write_study(cohort, manuscript="text.md", validation="cv")
    assert said in command("run", "study.yaml", "--to", "html").err
    assert Path("study-output/results/estimates.csv").exists() == saved


def test_figures_for_a_journal(cohort, here):
    results = run(cohort, out="out", validation="cv")
    shutil.rmtree("out/private")
    asked = (
        "figures",
        "out",
        "calibration+decision",
        "decision",
        "--style",
        "greyscale",
        "--width",
        "double",
        "--format",
        "pdf,svg,eps,tiff",
    )
    assert command(*asked).status == 0
    first = {path: path.read_bytes() for path in Path("out/figures").rglob("*.*")}
    assert command(*asked).status == 0
    assert len(first) == 12
    assert all(path.read_bytes() == content for path, content in first.items())
    with Image.open("out/figures/greyscale/calibration+decision.tiff") as picture:
        assert (picture.info["dpi"], picture.width) == (
            (600, 600),
            pytest.approx(170 / 25.4 * 600, abs=1),
        )
        assert not np.ptp(np.asarray(picture), axis=2).any()
    (page,) = PdfReader("out/figures/greyscale/calibration+decision.pdf").pages
    assert {"A", "B"} <= set(page.extract_text().split())
    assert b"/FontFile2" in first[Path("out/figures/greyscale/decision.pdf")]
    drawn = pd.read_csv("out/figures/greyscale/decision.csv").query("element == 1")
    (curve,) = (c for c in results.curves if (c.name, c.sample) == ("decision", "cv"))
    assert drawn.y.tolist() == pytest.approx(curve.y)
    assert "Did you mean 'decision'" in command("figures", "out", "decisions").err


def test_a_revision_is_told_by_its_inputs_settings_and_numbers(cohort, here):
    before = run(cohort, out="a")
    after = run(
        cohort[1:],
        out="b",
        predictors=["age", "sex", "stage"],
        dictionary={"age": {"unit": "years"}},
    )
    assert "Nothing changed" in command("diff", "a", "a").out
    said = command("diff", "a", "b", "--out", "changes.csv").out
    for part in (
        "development.rows: 400 -> 399",
        "predictors: -marker",
        "age.unit: None -> years",
        f"-> {after.get('auc').estimate:.4g}",
    ):
        assert part in said
    changes = pd.read_csv("changes.csv")
    assert set(changes.change[changes.term == "marker"]) == {"removed"}
    assert changes.query("measure == 'auc'").estimate_a.item() == pytest.approx(
        before.get("auc").estimate
    )


@pytest.mark.parametrize("method", ["logistic", "cox"])
def test_r_alone_recomputes_the_main_tables(cohort, timed, here, method):
    data, fit = (cohort, run) if method == "logistic" else (timed, run_reference)
    data = data.assign(age=data.age.mask(data.index % 9 == 0), centre=data.index % 3)
    models = {
        "m": {"method": method, "splines": {"age": 3}, "interactions": [["marker", "sex"]]},
        "r": {"method": "ridge", "penalty": 0.05},
    }
    validation = [{"method": "cv", "folds": 3, "repeats": 2}, "cluster"]
    fit(
        data[:300],
        out="out",
        models=models,
        missing="median",
        cluster="centre",
        validation=validation,
        external={"e": data[300:]},
    )
    worker = require_r()
    rscript = shutil.which("Rscript", path=worker.variables.get("PATH"))
    done = Program([rscript], variables=worker.variables)("analysis.R", cwd=Path("out/private/r"))
    assert done.returncode == 0, done.stderr
    compared = pd.read_csv("out/private/r/r_estimates.csv")
    assert set(compared["sample"]) == {"apparent", "cv", "e", "site 1", "site 2", "site 3"}
    assert (compared.refitted == (compared.model == "m")).all()
    assert compared.difference.abs().max(skipna=False) < 1e-6
