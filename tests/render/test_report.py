import re
import shutil
import zipfile
from functools import reduce
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pypdf import PdfReader

import riskwright
from demo import ODD
from helpers import run, source_text
from reading import squeeze, table, texts
from riskwright.render.documents.document import write_source
from riskwright.tools.quarto import require_quarto


@pytest.mark.xdist_group("demo")
class TestDemo:
    def test_every_format_has_the_stored_numbers_and_whole_references(self, demo):
        auc = riskwright.read_results(demo).get("auc", model="lasso", sample="cv")
        expected = [
            f"{auc.estimate:.3f} ({auc.lower:.3f} to {auc.upper:.3f})",
            "Table 1. Characteristics",
            "R agreed on all",
        ]
        for name, text in texts(demo).items():
            assert [part for part in expected if squeeze(part) not in text] == [], name
            text = reduce(lambda said, own: said.replace(squeeze(own), ""), ODD, text)
            assert not re.search(r"\?@|@(fig|tbl|sec|supp)|\{\{|\bnan\b|:::", text), name

    def test_the_first_page_answers_both_questions(self, demo):
        first = squeeze(PdfReader(demo / "report.pdf").pages[0].extract_text())
        assert all(
            squeeze(part) in first
            for part in ("How good are the models?", "Can that be trusted?", "Figure 1.")
        )

    def test_the_page_is_self_contained_and_its_links_land(self, demo):
        page = (demo / "report.html").read_text(encoding="utf-8")
        assert not re.search(r"""<(script|link|img)[^>]* (src|href)=["'](?!data:)""", page)
        assert not re.search(r"""url\(["']?https?:""", page)
        assert set(re.findall(r'href="#([\w-]+)"', page)) <= set(
            re.findall(r' id="([\w-]+)"', page)
        )

    def test_every_figure_has_alt_text_and_every_exhibit_is_cited(self, demo):
        source = (demo / "source" / "report.qmd").read_text(encoding="utf-8")
        labels = re.findall(r"::: \{#(\w+-[\w-]+)\}", source)
        assert [label for label in labels if f"@{label}" not in source] == []
        figures = sum("fig-" in label for label in labels)
        assert figures == len(list((demo / "figures").glob("*.png"))) == 14
        assert (
            len(
                re.findall(
                    r'<img [^>]*alt="[^"]{20}', (demo / "report.html").read_text(encoding="utf-8")
                )
            )
            == figures
        )
        with zipfile.ZipFile(demo / "report.docx") as archive:
            assert (
                len(
                    re.findall(
                        r'<wp:docPr descr="[^"]{20}', archive.read("word/document.xml").decode()
                    )
                )
                == figures
            )

    def test_a_model_keeps_its_colour(self, demo):
        def colours(name):
            return set(
                re.findall(
                    "#0072b2|#d55e00|#009e73|#cc79a7",
                    (demo / "figures" / f"{name}.svg").read_text(),
                )
            )

        assert colours("forest-2") == colours("overview") == {"#d55e00"}
        assert (
            len(
                colours("discrimination")
                & colours("decision")
                & colours("calibration")
                & colours("subgroups")
            )
            == 4
        )

    def test_the_checklist_is_whole_and_honest(self, demo):
        status = {row[0]: row[2:] for row in table(demo, "checklist")[1:] if row[1]}
        assert len(status) == 52
        assert status["20a"] == ["Reported", "Participants"]
        assert status["17"] == ["Waiting for the author", ""]
        assert status["22"][0].startswith("In part")  # the trees have no equation
        assert all(
            where or not state.startswith(("Reported", "In part"))
            for state, where in status.values()
        )

    def test_plain_quarto_renders_the_source(self, demo, tmp_path):
        source = shutil.copytree(demo / "source", tmp_path / "source")
        assert require_quarto()("render", "--to", "typst", cwd=source).returncode == 0
        assert len(PdfReader(source / "report.pdf").pages) == len(
            PdfReader(demo / "report.pdf").pages
        )


def test_the_printed_equation_gives_the_predicted_risks(cohort, here):
    model = {"method": "logistic", "splines": {"age": 3}, "interactions": [["marker", "sex"]]}
    source = source_text(run(cohort, out="out", models={"m": model}), here)
    knots = re.search(
        r"knots of age are ([\d.]+), ([\d.]+) and ([\d.]*\d)",
        source.replace("\\", ""),
    )
    t1, t2, t3 = map(float, knots.groups())
    a, b, c = (np.maximum(cohort.age - knot, 0) ** 3 for knot in (t1, t2, t3))
    terms = {
        "Intercept": 1,
        "age": cohort.age,
        "age, spline term 1": (a - b * (t3 - t1) / (t3 - t2) + c * (t2 - t1) / (t3 - t2))
        / (t3 - t1) ** 2,
        "marker": cohort.marker,
        "sex: M": cohort.sex == "M",
        "stage: II": cohort.stage == "II",
        "stage: III": cohort.stage == "III",
        "marker × sex: M": cohort.marker * (cohort.sex == "M"),
    }
    linear = sum(
        float(row[1].replace("−", "-")) * terms[row[0]] for row in table(here, "equations")[1:-1]
    )
    assert_allclose(1 / (1 + np.exp(-linear)), riskwright.predict("out", cohort).risk, atol=1e-4)


GIVEN = {"method": "given", "column": "risk"}
SCORE = {"method": "given", "column": "age", "scale": "score"}
QUICK = {"method": "bootstrap", "replicates": 10}
STUDIES = {
    "only a risk": (
        {"models": {"old": GIVEN}},
        "neither refitted nor recalibrated",
        "cross-validation",
    ),
    "only a score": (
        {"models": {"age": SCORE}, "subgroups": ["sex"]},
        "Distribution of scores",
        "Brier",
    ),
    "not validated": (
        {"models": {"null": {"method": "logistic", "predictors": []}}},
        "No internal validation",
        "bootstrap",
    ),
    "bootstrap": (
        {"validation": QUICK, "id": "site"},
        "bootstrap with 10 replicates",
        "cross-validation",
    ),
    "everything": (
        {
            "models": {
                "m": "firth",
                "t": "xgboost",
                "r": "ridge",
                "old": GIVEN,
                "age": SCORE | {"thresholds": [70]},
            },
            "validation": [QUICK, "cv", {"method": "holdout", "column": "fold", "values": [1]}],
            "cluster": "site",
            "subgroups": ["stage"],
        },
        "fold equal to 1",
        "No external validation",
    ),
}


@pytest.mark.parametrize("name", STUDIES)
def test_the_text_follows_what_ran(cohort, here, name, source_only):
    keys, present, absent = STUDIES[name]
    external = {"other": cohort[:120].drop(columns="risk")} if name == "everything" else {}
    run(cohort, out="out", to="html", external=external, **keys)
    source = Path("out/source/report.qmd").read_text(encoding="utf-8")
    assert "not checked against R" in source
    assert present in source
    assert absent not in source
    assert not re.search(r"\bnan\b|\bNone\b|\( *\)| in \.", source)


def test_simulated_data_are_marked_in_every_figure_and_table(cohort, here):
    write_source(run(cohort), here).write_figures(here / "figures", "svg")
    assert "subtitle: Simulated data" in (here / "source/report.qmd").read_text(encoding="utf-8")
    figures, tables = list(here.glob("figures/*.svg")), list(here.glob("tables/*.csv"))
    assert min(len(figures), len(tables)) > 4
    assert all("SIMULATED DATA" in path.read_text(encoding="utf-8") for path in figures)
    assert all(pd.read_csv(path).iloc[-1, 0] == "Simulated data" for path in tables)


def test_a_read_only_installation_leaves_a_source_that_can_be_changed(
    cohort, tmp_path, monkeypatch
):
    installed = shutil.copytree(Path(__file__).parents[2] / "reports", tmp_path / "installed")
    for path in installed.rglob("*"):
        path.chmod(0o555)
    monkeypatch.setattr("riskwright.render.documents.document.files", lambda _: installed)
    write_source(run(cohort), tmp_path / "out")
    assert all(path.stat().st_mode & 0o200 for path in (tmp_path / "out").rglob("*"))
