"""Writes a paper's files. Pandoc and Typst, which come with Quarto, lay them out."""

import re
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path
from subprocess import CompletedProcess
from typing import cast

from riskwright.errors import InputError, ToolError
from riskwright.render.author.outline import SECTIONS
from riskwright.render.documents.document import cause_of_failure, pack_word_styles
from riskwright.render.documents.layout import SIMULATED, exhibited, pipes
from riskwright.render.exhibits import Drawing, Grid
from riskwright.render.paper import exhibits
from riskwright.render.paper.manuscript import PAGE_BREAK, Paper
from riskwright.render.paper.numbering import PLACE, REFERENCE, Numbering
from riskwright.render.prose.markdown import Markdown, escape
from riskwright.render.tables.checklist import (
    IN_PART,
    NOT_APPLICABLE,
    REPORTED,
    WAITING,
    Entry,
    filled,
)

Quarto = Callable[..., CompletedProcess[str]]
OWN_TEXT = "Check your own text there"


def write_paper(paper: Paper, folder: Path, work: Path, quarto: Quarto) -> list[str]:
    """Fill `folder`, using the empty folder `work`. Return the main exhibits that nothing cites."""
    _copy_themes(paper, work)
    numbering = Numbering(paper.journal.figure_label)
    numbering.sections = {
        key: title for title, key in re.findall(r"(?m)^#+ (.+) \{#(sec-[\w-]+)", paper.supplement)
    }
    body, layout = paper.body(), paper.layout
    paper.author.refuse_unknown_exhibits([*layout.every, *numbering.sections])
    captions = _captions(paper)
    ending = [
        _main_exhibit(paper, own, numbering.add(own), captions, folder, work) for own in layout.main
    ]
    tables = [text for text in ending if "Table Caption" in text]
    figures = [text for text in ending if text not in tables]
    if figures and not paper.journal.figures.in_manuscript:
        figures = ["\n\n".join(["# Figure legends", *figures])]
    manuscript = f"\n\n{PAGE_BREAK}\n\n".join([paper.title_page(), body, *tables, *figures])
    supplement = _supplement(paper, manuscript, numbering, captions)
    for name, text in {"manuscript": manuscript, "supplement": supplement}.items():
        text = numbering.resolved(text, name == "supplement")
        (work / f"{name}.md").write_text(_cited(text, paper.journal.citations), encoding="utf-8")
    shown = {label[4:] for label in numbering.supplementary if label.startswith("fig")}
    layout.figures = {stem: each for stem, each in layout.figures.items() if stem in shown}
    tools = _Tools(quarto, work, folder, paper.journal.paper)
    with ThreadPoolExecutor(2) as pool:
        pages, started = pool.submit(tools.pdf, "manuscript"), list[Future[object]]()
        started.append(pool.submit(tools.word, "manuscript"))
        layout.write_figures(work / "figures", "svg")
        started.append(pool.submit(tools.pdf, "supplement"))
        layout.write_figures(work / "figures", "png")
        started.append(pool.submit(tools.word, "supplement"))
        (work / "checklist.md").write_text(
            _checklists(paper, numbering, pages.result()), encoding="utf-8"
        )
        tools.word("checklist")
        for each in started:
            each.result()
    cited = {numbering.main.get(_label(reference)) for reference in REFERENCE.finditer(body)}
    return [name for name in dict.fromkeys(numbering.main.values()) if name not in cited]


def _label(reference: re.Match[str]) -> str:
    return (reference[1] or reference[2]).removeprefix("supp")


def _cited(text: str, style: str) -> str:
    """A superscript citation follows its word's punctuation, with no space."""
    if style != "superscript":
        return text
    text = re.sub(r"(\[@[^\]]+\])\u2060\[(\\?[.,;:])( ?)", "\\2\\1\u2060\\3[", text)
    return re.sub(r" (\[@[^\]]+\])([.,;:]?)| (\\?[.,;:]\[@)", r"\2\1\3", text)


def _captions(paper: Paper) -> dict[str, Markdown]:
    """The author's own, by label."""
    found: dict[str, Markdown] = {}
    for name, passage in paper.author.under("caption").items():
        try:
            labels = [
                label for part in name.split("+") for label in paper.layout.named(part.strip())
            ]
        except InputError as error:
            raise paper.author.error(passage.line, str(error)) from None
        marked = f" {SIMULATED}." if paper.reader.study.simulated else ""
        found |= dict.fromkeys(
            labels, Markdown(" ".join(passage.render(paper.numbers).split("\n")) + marked)
        )
    return found


def _main_exhibit(
    paper: Paper,
    labels: list[str],
    name: str,
    captions: dict[str, Markdown],
    folder: Path,
    work: Path,
) -> str:
    own = next((captions[label] for label in labels if label in captions), None)
    parts = list(map(paper.layout.exhibit, labels))
    if isinstance(grid := parts[0], Grid):
        return exhibits.table(name, replace(grid, caption=own or grid.caption))
    style, stem = paper.journal.figures, f"figure-{name.split()[-1]}"
    drawing = exhibits.assembled(cast(list[Drawing], parts), style)
    exhibits.write_figure(drawing, stem, style, folder, work)
    return exhibits.figure(
        name, stem, replace(drawing, caption=own or drawing.caption), style.in_manuscript
    )


def _supplement(
    paper: Paper, manuscript: str, numbering: Numbering, captions: dict[str, Markdown]
) -> str:
    """An exhibit that is cited, but has no place of its own, goes at the end."""
    text = paper.supplement
    cited = dict.fromkeys(map(_label, REFERENCE.finditer(manuscript + text)))
    for label in (
        label for label in cited if not label.startswith("sec") and f"<!--{label}-->" not in text
    ):
        text += f"\n\n<!--{label}-->"

    def placed(mark: re.Match[str]) -> str:
        if (label := mark[1]) in numbering.main or label in numbering.supplementary:
            return ""
        name, exhibit = numbering.add([label], supplementary=True), paper.layout.exhibit(label)
        exhibit.caption = captions.get(label, exhibit.caption)
        return (
            exhibits.table(name, exhibit)
            if isinstance(exhibit, Grid)
            else exhibits.figure(name, label[4:], exhibit)
        )

    text = PLACE.sub(placed, text)
    contents = "\n".join(
        f"{'  ' if len(level) > 1 else ''}- [{title}](#{key})"
        for level, title, key in re.findall(r"(?m)^(##?) (.+) \{#(sec-[\w-]+)", text)
    )
    return (
        f"{paper.heading('Supplement')}\n\n{contents}\n\n{PAGE_BREAK}\n\n{text}\n\n# "
        f"Supplementary references\n\n::: {{#refs}}\n:::"
    )


def _checklists(paper: Paper, numbering: Numbering, pages: dict[str, int]) -> str:
    """STARD for a diagnostic study, and TRIPOD+AI unless it only tests an existing index test."""
    reader = paper.reader
    reader.written = dict.fromkeys(paper.author.items(), "")

    def place(entry: Entry) -> tuple[str, str]:
        name = entry.item["paper"]
        about, status = SECTIONS[name], entry.status
        if status == NOT_APPLICABLE:
            return status, ""
        if entry.item["topic"].startswith(("Title", "Named as")):
            return REPORTED, "Title page"
        start = (
            name
            if about.heading
            else "abstract"
            if about.part == "Abstract"
            else f"part-{about.part.lower()}"
        )
        replaced = ("replace", name) in paper.author.passages
        own = paper.is_authors(name) and (replaced or status != REPORTED)
        if name == "abstract" and not entry.written:
            status = (
                IN_PART if any(each.startswith("abstract") for each in paper.to_write) else REPORTED
            )
        elif own and not entry.written:
            status = OWN_TEXT
        elif not entry.written and name in paper.to_write and not paper.writer.text(name):
            status = WAITING
        places = []
        in_main = entry.written or own or (status != WAITING and not entry.item.get("supplement"))
        if in_main and start in pages:
            places.append(
                f"{': '.join(filter(None, [about.part, paper.heading_of(name)]))} (page "
                f"{pages[start]})"
            )
        if title := numbering.sections.get(f"sec-{entry.section}"):
            places.append(f"Supplement: {title}")
        return status, "; ".join(places)

    names = [
        *(["stard"] if paper.writer.test else []),
        *(["tripod_ai"] if reader.fitted or not paper.writer.test else []),
    ]
    texts = [paper.heading("Reporting checklist"), "Page numbers are those of manuscript.pdf."]
    for grid in (filled(reader, name, place) for name in names):
        texts += [f"# {escape(grid.caption.removesuffix('.'))}", exhibited(grid, pipes(grid))]
    return "\n\n".join(texts)


def _copy_themes(paper: Paper, work: Path) -> None:
    (work / "figures").mkdir()
    reports = files("riskwright.reports")
    for name in ("themes/exhibits.lua", "paper/layout.lua", "paper/template.typ"):
        (work / Path(name).name).write_bytes((reports / name).read_bytes())
    style = (reports / "themes" / "numbered.csl").read_text(encoding="utf-8")
    if paper.journal.citations == "superscript":
        style = style.replace('<layout prefix="[" suffix="]"', '<layout vertical-align="sup"')
    (work / "style.csl").write_text(style, encoding="utf-8")
    (work / "references.bib").write_text(paper.author.references(), encoding="utf-8")
    for name, submission in (("submission", True), ("plain", False)):
        pack_word_styles(work / f"{name}.docx", submission, paper.journal.paper)


@dataclass(frozen=True)
class _Tools:
    quarto: Quarto
    work: Path
    folder: Path
    paper: str

    def _call(self, file: str, *arguments: str) -> str:
        done = self.quarto(*arguments, cwd=self.work)
        if done.returncode:
            cause = cause_of_failure(done.stderr) or f"it stopped with status {done.returncode}."
            raise ToolError(f"Quarto could not write {file}: {cause}")
        return done.stdout + done.stderr  # Quarto passes on what Typst prints as an error

    def _pandoc(self, name: str, output: str, *more: str) -> None:
        filters = ("--lua-filter=exhibits.lua", "--lua-filter=layout.lua")
        citing = (
            "--citeproc",
            "--bibliography=references.bib",
            "--csl=style.csl",
            "--metadata=lang:en-GB",
        )
        self._call(
            output,
            "pandoc",
            f"{name}.md",
            "--from=markdown-implicit_figures",
            *citing,
            *filters,
            *more,
            f"--output={output}",
        )

    def word(self, name: str) -> None:
        styles = f"--reference-doc={'submission' if name == 'manuscript' else 'plain'}.docx"
        self._pandoc(name, f"{name}.docx", styles, "--default-image-extension=png")
        (self.work / f"{name}.docx").move_into(self.folder)

    def pdf(self, name: str) -> dict[str, int]:
        """Return the page on which each of a manuscript's sections starts."""
        own = ["--variable=submission"] if name == "manuscript" else []
        self._pandoc(
            name,
            f"{name}.typ",
            "--template=template.typ",
            f"--variable=papersize:{self.paper}",
            "--default-image-extension=svg",
            *own,
        )
        self._call(f"{name}.pdf", "typst", "compile", f"{name}.typ")
        (self.work / f"{name}.pdf").move_into(self.folder)
        if not own:
            return {}
        said = self._call(
            f"{name}.pdf", "typst", "query", f"{name}.typ", "<start>", "--field=value"
        )
        return {label: int(page) for label, page in re.findall(r'\["([\w-]+)",(\d+)\]', said)}
