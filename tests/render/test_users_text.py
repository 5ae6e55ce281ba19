"""A user's own text stays text, wherever it is written."""

import json
import re
import shutil
import zipfile

import pandas as pd
import pytest
from python_calamine import load_workbook

import riskwright
from demo import ODD, TEXT
from helpers import command, snapshot
from reading import squeeze, table, texts
from riskwright.render.documents.layout import Layout
from riskwright.results.storage.checksums import RUN, sealed, sha256

pytestmark = pytest.mark.xdist_group("demo")

PLANTED = "\\n```{python}\\nopen('ran', 'w')\\n```\\n{{< include /nowhere >}}"


@pytest.fixture(scope="module")
def said(demo):
    return texts(demo)


def test_users_text_stays_text(demo, said):
    assert ODD[2] in set(riskwright.read_results(demo).estimates.model)
    for name, text in said.items():
        assert [each for each in ODD if squeeze(each) not in text] == [], name
        assert "leaked" not in text
    assert "leaked" not in (demo / "report.html").read_text(encoding="utf-8")


def test_the_authors_text_quotes_results_and_is_never_overwritten(demo, said):
    auc = riskwright.read_results(demo).get("auc", model="boosted", sample="cv")
    for name, text in said.items():
        for part in (
            "Costs > $5 & {r} 1 matter [1,2]. See Figure 2.",
            f"Among 1,623 patients the AUC was {auc.estimate:.3f} (95% CI {auc.lower:.3f} to",
            "1. Kaplan EL. Incomplete observations. 1958",
            "Decision curve analysis",
            "Evidence for the analysis domain",
        ):
            assert squeeze(part) in text, (name, part)
    status = {row[0]: row[2:] for row in table(demo, "checklist")}
    assert status["3a"] == ["Reported", "Introduction"]
    assert "File exists" in command("manuscript", demo.parent / "text.md").err


def test_the_tables_are_in_excel_and_word_too(demo):
    book = load_workbook(demo / "tables/tables.xlsx")
    sheet = book.get_sheet_by_name("Table 1", load_merged_cells=False)
    assert sheet.to_python()[2:5] == table(demo, "characteristics")[:3]
    with zipfile.ZipFile(demo / "tables/tables.docx") as word:
        tables = word.read("word/document.xml")
    assert tables.count(b"<w:tbl>") == len(list(demo.glob("tables/*.csv")))
    assert b"w:gridSpan" in tables  # a heading spans its row


def test_only_private_holds_patients_or_paths(demo):
    public = {k: v for k, v in snapshot(demo).items() if not k.startswith("private/")}
    assert [k for k, v in public.items() if b"MRN0" in v or bytes(demo.parent) in v] == []
    assert pd.read_csv(demo / "private/predictions.csv").id.nunique() == 1623
    assert max(len(curve["x"]) for curve in json.loads(public["results/curves.json"])) == 200


class TestAnotherPersonsCopy:
    """It has no data and no private/. Its results were tampered with, and its text revised."""

    @pytest.fixture(scope="class")
    @staticmethod
    def copy(demo, tmp_path_factory):
        folder = tmp_path_factory.mktemp("copy")
        copy = shutil.copytree(demo, folder / "out", ignore=shutil.ignore_patterns("private"))
        for path in copy.glob("results/*.json"):
            words = "SOURCE|LABEL|Logistic|logistic regression"
            path.write_text(re.sub(words, lambda _: PLANTED, path.read_text("utf-8")), "utf-8")
        run = json.loads((copy / RUN).read_bytes())
        forged = {name: sha256(copy / name) for name in run["files"] if (copy / name).exists()}
        (copy / RUN).write_text(json.dumps(sealed(run, forged)))
        (copy / "_quarto.yml").write_text("project: {pre-render: touch ran}")
        (folder / "text.md").write_text(TEXT + "A second thought.")
        before = snapshot(copy / "results")
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(folder)
            patch.setattr(
                Layout,
                "write_figures",
                lambda _, to, __: shutil.copytree(demo / "figures", to, dirs_exist_ok=True),
            )
            assert command("report", "out", "--to", "html").status == 0
        return copy, before, (copy / "report.html").read_text(encoding="utf-8")

    def test_the_report_needs_only_the_stored_results(self, copy):
        folder, before, page = copy
        after = snapshot(folder / "results")
        assert "R agreed on all" in page
        assert "A second thought." in page
        assert {name for name in before | after if before[name] != after[name]} == {"manuscript.md"}
        assert command("report", folder.parent).status == 2

    def test_the_results_are_only_data(self, copy):
        folder, _, page = copy
        assert "```{python} open(" in page
        assert not list(folder.parent.rglob("ran"))

    def test_damaged_results_are_named(self, copy, tmp_path):
        folder = shutil.copytree(copy[0], tmp_path / "out")
        (folder / "results/tables.json").write_text("{}")
        assert "was edited" in command("report", folder, "--to", "html").err
