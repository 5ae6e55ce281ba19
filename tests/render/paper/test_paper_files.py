"""The real example's paper, laid out by Pandoc and Typst."""

import re
import shutil
import zipfile

import pytest
from pypdf import PdfReader

import riskwright
from demo import ODD, TEXT
from helpers import command
from reading import squeeze
from riskwright.commands.authors_files import read_journal
from riskwright.render.paper.journal import shipped

pytestmark = pytest.mark.xdist_group("demo")
TOP = """\
---
journal: own.yaml
authors: [A. Researcher^1^]
affiliations: [A university]
correspondence: A. Researcher
exhibits: [main-performance, fig-discrimination+decision, characteristics]
---
# Caption: main-performance
OUR CAPTION, for {{patients}} patients.

# 11. Missing data
See @tbl-missing and @fig-decision.

"""


@pytest.fixture(scope="module")
def written(demo, tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    shutil.copytree(demo / "results", folder / "out/results")
    (folder / "text.md").write_text(TOP + TEXT)
    own = shipped()["bmj"].read_text("utf-8").replace("{abstract_words: 400}", "{words: 100}")
    (folder / "own.yaml").write_text(own, "utf-8")
    return riskwright.paper(folder / "out"), folder / "out/paper"


def xml(folder, name, part="document"):
    with zipfile.ZipFile(folder / f"{name}.docx") as word:
        return word.read(f"word/{part}.xml").decode()


def words(folder, name):
    return re.sub("<.*?>", "", xml(folder, name).replace("</w:p>", "\n")).replace("\u00a0", " ")


def test_the_files_and_what_is_over(written):
    summary, folder = written
    assert (
        sorted(path.name for path in folder.iterdir())
        == [path.name for path in summary.files]
        == [
            "checklist.docx",
            "figure-1.pdf",
            "manuscript.docx",
            "manuscript.pdf",
            "supplement.docx",
            "supplement.pdf",
        ]
    )
    assert summary.over == {"words": summary.counts["words"] - 100} and "OVER" in str(summary)
    assert "funding" in summary.to_write and "introduction" not in summary.to_write
    assert {"A", "B", "C"} <= set(
        PdfReader(folder / "figure-1.pdf").pages[0].extract_text().split()
    )


def test_word_is_ready_to_submit(written):
    page, styles = (xml(written[1], "manuscript", part) for part in ("document", "styles"))
    assert "<w:lnNumType" in page and "footerReference" in page and 'w:line="480"' in styles
    assert page.count("<w:tbl>") == 2 and page.count("<w:drawing>") == 1
    assert 'w:val="Heading1"' in page and 'w:val="Heading2"' in page
    for table in re.findall("<w:tbl>.*?</w:tbl>", page, re.S):
        assert "TableTextTogether" in table.rpartition("<w:tr>")[2]
    assert "<w:lnNumType" not in xml(written[1], "supplement")


def test_every_reference_leads_to_an_exhibit_in_one_of_the_two_files(written):
    main, supplement = (words(written[1], name) for name in ("manuscript", "supplement"))
    name = r"(?:Table|Figure) S?\d+"
    own, others = (re.findall(rf"(?m)^\s*({name})\. ", text) for text in (main, supplement))
    assert own == ["Table 1", "Table 2", "Figure 1"] and len(set(others)) == len(others) > 20
    assert set(re.findall(name, main + supplement)) == {*own, *others}
    assert "Table 1. OUR CAPTION, for 1623 patients." in main
    missing = re.search(rf"(?m)^\s*({name})\. Missing values", supplement)[1]
    assert f"See {missing} and Figure 1." in main and "Table 2 of the main text" in supplement


def test_users_text_stays_text(written):
    pdf = "".join(page.extract_text() for page in PdfReader(written[1] / "supplement.pdf").pages)
    for text in (
        words(written[1], "supplement")
        .replace("&lt;", "<")
        .replace("&gt;", ">")
        .replace("&quot;", '"'),
        pdf,
    ):
        assert [each for each in ODD[:5] if squeeze(each) not in squeeze(text)] == []


def test_the_checklist_gives_the_page_of_each_item(written):
    found = re.search(
        r"\n11\s+Missing data\s+Reported\s+Methods: Missing data \(page (\d+)\)",
        words(written[1], "checklist"),
    )
    assert (
        "Missing data"
        in PdfReader(written[1] / "manuscript.pdf").pages[int(found[1]) - 1].extract_text()
    )
    assert re.search(r"\n18a\s+Funding\s+Waiting", words(written[1], "checklist"))


@pytest.mark.parametrize(
    ("top", "said"),
    [
        ("journal: lancet", "no journal 'lancet'"),
        ("exhibit: [flow]", "t.md, line 2, exhibit: unknown key"),
        ("exhibits: [flwo]", "t.md, exhibits: there is no exhibit 'flwo'. Did you mean 'flow'"),
    ],
)
def test_a_slip_is_named_and_the_earlier_paper_is_kept(written, here, top, said):
    (here / "t.md").write_text(f"---\n{top}\n---\n")
    assert said in command("paper", written[1].parent, "--manuscript", "t.md").err
    assert (written[1] / "manuscript.docx").exists()


def test_the_journals_that_come_with_riskwright_are_valid(here):
    assert len({read_journal(name, here).name for name in shipped()}) == 4
