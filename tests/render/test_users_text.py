"""One study, rendered once, that has the user's own text everywhere that it can."""

import json
import re
import shutil
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from python_calamine import load_workbook

import riskwright
from helpers import command, snapshot, write_study
from reading import squeeze, table, texts
from riskwright.render.layout import Layout
from riskwright.results.checksums import RUN, sealed, sha256

pytestmark = pytest.mark.xdist_group("users_text")

ODD = [
    f'{n} {{{{< env PLANTED >}}}} *a* $x^$ <b>b</b> @fig-x #c[d] |\\ "q" `e` }}' for n in "TLMRVS"
]
TEXT = """\
# 3a. Context
Costs > $5 & `{r} 1` <!-- a note --> *matter* [@mine; @tripod]. See @fig-flow.

# 25. Meaning
Among {{patients}} patients the AUC was {{auc model=trees sample=cv}}.
"""
BIB = "@article{mine, author = {Kaplan, E. L.}, title = {Incomplete observations}, year = 1958}"
PLANTED = "\\n```{python}\\nopen('ran', 'w')\\n```\\n{{< include /nowhere >}}"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("users_text")
    cohort = pd.read_csv(Path(__file__).parent.parent / "reference" / "simulated.csv")
    cohort["patient"] = [f"MRN{number:05}" for number in cohort.index]
    (folder / "text.md").write_text(TEXT)
    (folder / "my.bib").write_text(BIB)
    study = write_study(
        cohort.replace({"stage": {"III": ODD[4]}}),
        folder,
        id="patient",
        title=ODD[0],
        authors=[ODD[5]],
        source="SOURCE",
        dictionary={"age": {"label": ODD[1]}, "marker": {"label": "LABEL"}},
        models={ODD[2]: "logistic", "trees": "xgboost"},
        exclude=[{"when": "patient = 'MRN00007'", "reason": ODD[3]}],
        subgroups=["stage"],
        validation={"method": "cv", "folds": 3},
        manuscript="text.md",
        bibliography="my.bib",
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PLANTED", "leaked")
        assert command("run", study, "--jobs", 1).status == 0
    return folder / "study-output"


@pytest.fixture(scope="module")
def said(out):
    return texts(out)


def test_users_text_stays_text(out, said):
    assert ODD[2] in set(riskwright.read_results(out).estimates.model)
    for name, text in said.items():
        assert [each for each in ODD if squeeze(each) not in text] == [], name
        assert "leaked" not in text
    assert "leaked" not in (out / "report.html").read_text(encoding="utf-8")


def test_the_authors_text_quotes_results_and_is_never_overwritten(out, said):
    auc = riskwright.read_results(out).get("auc", model="trees", sample="cv")
    for name, text in said.items():
        for part in (
            "Costs > $5 & `{r} 1` matter [1,2]. See Figure 2.",
            f"Among 399 patients the AUC was {auc.estimate:.3f} (95% CI {auc.lower:.3f} to",
            "1. Kaplan EL. Incomplete observations. 1958",
            "Decision curve analysis",
            "Evidence for the analysis domain",
        ):
            assert squeeze(part) in text, (name, part)
    status = {row[0]: row[2:] for row in table(out, "checklist")}
    assert status["3a"] == ["Reported", "Introduction"]
    assert "File exists" in command("manuscript", out.parent / "text.md").err


def test_the_tables_are_in_excel_and_word_too(out):
    book = load_workbook(out / "tables/tables.xlsx")
    sheet = book.get_sheet_by_name("Table 1", load_merged_cells=False)
    assert sheet.to_python()[2:5] == table(out, "characteristics")[:3]
    with zipfile.ZipFile(out / "tables/tables.docx") as word:
        tables = word.read("word/document.xml")
    assert tables.count(b"<w:tbl>") == len(list(out.glob("tables/*.csv")))
    assert b"w:gridSpan" in tables  # a heading spans its row


def test_only_private_holds_patients_or_paths(out):
    public = {k: v for k, v in snapshot(out).items() if not k.startswith("private/")}
    assert [k for k, v in public.items() if b"MRN000" in v or bytes(out.parent) in v] == []
    assert pd.read_csv(out / "private/predictions.csv").id.nunique() == 399
    assert max(len(curve["x"]) for curve in json.loads(public["results/curves.json"])) == 200


class TestAnotherPersonsCopy:
    """It has no data and no private/. Its results were tampered with, and its text revised."""

    @pytest.fixture(scope="class")
    @staticmethod
    def copy(out, tmp_path_factory):
        folder = tmp_path_factory.mktemp("copy")
        copy = shutil.copytree(out, folder / "out", ignore=shutil.ignore_patterns("private"))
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
                lambda _, to, __: shutil.copytree(out / "figures", to, dirs_exist_ok=True),
            )
            assert command("report", "out", "--to", "html").status == 0
        return copy, before, (copy / "report.html").read_text(encoding="utf-8")

    def test_the_report_needs_only_the_stored_results(self, copy):
        folder, before, page = copy
        after = snapshot(folder / "results")
        assert "not checked against R" in page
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
