"""Writes the Quarto project, and has Quarto lay it out. Quarto runs no code."""

import json
import re
import shutil
import tempfile
import zipfile
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.resources import as_file, files
from pathlib import Path
from subprocess import CompletedProcess
from typing import Any

import jinja2

from riskwright.errors import ToolError
from riskwright.render import figures, tables, text  # noqa: F401 (they register the exhibits)
from riskwright.render.diagnosis import IndexTest
from riskwright.render.exhibits import Drawing, Grid
from riskwright.render.figures.style import styled
from riskwright.render.layout import Layout, made
from riskwright.render.manuscript import Manuscript
from riskwright.render.markdown import Markdown, escape
from riskwright.render.reader import Reader
from riskwright.render.summary import verdict_on
from riskwright.results import Results
from riskwright.results.spreadsheet import sheets_bytes

WRITERS = {"html": "html", "pdf": "typst", "docx": "docx"}
FILTERS = (
    text.counted,
    text.joined,
    text.limits,
    text.quoted,
    text.p_value,
    text.percent,
    text.plain,
    text.sentence,
    text.share,
    text.significant,
    text.with_interval,
)


def render(
    results: Results,
    folder: Path,
    formats: Sequence[str],
    quarto: Callable[..., CompletedProcess[str]],
    manuscript: Manuscript,
) -> None:
    """Fill an empty `folder` with source/, figures/, tables/ and the report in each format."""
    source = write_source(results, folder, manuscript)

    def lay_out(name: str) -> None:
        """In a copy, so that formats can run side by side and leave nothing behind."""
        with tempfile.TemporaryDirectory() as scratch:
            copy = shutil.copytree(source, Path(scratch, "source"))
            done = quarto("render", "report.qmd", "--to", WRITERS[name], cwd=copy)
            if done.returncode or "Unable to resolve crossref" in done.stderr:
                said = re.sub(r"\x1b\[[\d;]*m", "", done.stderr).split("Stack trace")[0].strip()
                raise ToolError(
                    f"Quarto could not render the report as {name}:\n{said[-1000:]}\n"
                    "`--to none` saves the results with no report."
                )
            shutil.copyfile(copy / f"report.{name}", folder / f"report.{name}")
            if name == "docx":
                styles = "--reference-doc=themes/reference.docx"
                quarto("pandoc", "tables.md", styles, "--output=tables.docx", cwd=copy)
                shutil.copyfile(copy / "tables.docx", folder / "tables" / "tables.docx")

    with ThreadPoolExecutor() as pool:
        list(pool.map(lay_out, formats))


def _survey(results: Results) -> Layout:
    layout = Layout(reader := Reader(results), None)
    with as_file(files("riskwright.reports")) as reports:
        _compose(reader, reports, layout, Manuscript())
    return layout


def _one(reader: Reader, exhibit: str, stem: str) -> Any:
    return made(reader, exhibit)[stem]


def drawings(results: Results) -> dict[str, Callable[[], Drawing]]:
    """The report's figures, by name. Each call draws one afresh."""
    layout = _survey(results)
    return {stem: partial(_one, layout.reader, name, stem) for stem, name in layout.drawn.items()}


def makers(results: Results) -> dict[str, Callable[[], Drawing | Grid]]:
    """The same, after its tables. One that shares a figure's name has `-table` added."""
    layout = _survey(results)
    return {
        stem + suffix * (stem in layout.drawn): partial(_one, layout.reader, name, stem)
        for stems, suffix in ((layout.tabled, "-table"), (layout.drawn, ""))
        for stem, name in stems.items()
    }


def write_source(results: Results, folder: Path, manuscript: Manuscript | None = None) -> Path:
    source, manuscript = folder / "source", manuscript or Manuscript()
    layout = Layout(reader := Reader(results), folder)
    reader.written = manuscript.parts
    with as_file(files("riskwright.reports")) as reports:
        shutil.copytree(
            reports / "themes", source / "themes", ignore=shutil.ignore_patterns("word")
        )
        shutil.copyfile(reports / "_quarto.yml", source / "_quarto.yml")
        _pack_word_styles(reports / "themes" / "word", source / "themes" / "reference.docx")
        with styled():
            report = _compose(reader, reports, layout, manuscript)
        cited = (reports / "references.bib").read_text(encoding="utf-8") + manuscript.bibliography
    manuscript.refuse_unknown_exhibits(report)
    (source / "report.qmd").write_text(report, encoding="utf-8")
    (source / "references.bib").write_text(cited, encoding="utf-8")
    _collect_tables(layout, report, folder)
    (folder / "figures").mkdir(exist_ok=True)
    shutil.copytree(folder / "figures", source / "figures")
    return source


def _collect_tables(layout: Layout, report: str, folder: Path) -> None:
    """All in one workbook, and in one file for Word, numbered as in the report."""
    sheets, pages, counts = {}, [], Counter[str]()
    for label in (
        label for label in re.findall(r"::: \{#([\w-]+)\}", report) if label in layout.tables
    ):
        grid, cells, table = layout.tables[label]
        counts[kind := label.partition("-")[0]] += 1
        name = {"box": "Box ", "tbl": "Table ", "supptbl": "Table S"}[kind] + str(counts[kind])
        sheets[name] = f"{name}. {grid.caption}", cells, grid.full_note
        table = re.sub(r"@sec-([\w-]+)", r"\1", table)
        pages += [f"**{name}.** {escape(grid.caption)}", table, escape(grid.full_note)]
    (folder / "tables" / "tables.xlsx").write_bytes(sheets_bytes(sheets))
    (folder / "source" / "tables.md").write_text("\n\n".join(pages), encoding="utf-8")


def _compose(reader: Reader, reports: Path, layout: Layout, manuscript: Manuscript) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(reports),
        undefined=jinja2.StrictUndefined,
        finalize=escape,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        comment_start_string="{##",  # Quarto's labels begin with {#
    )
    environment.filters |= {function.__name__: function for function in FILTERS}
    environment.filters["yaml"] = lambda value: Markdown(
        json.dumps(escape(value), ensure_ascii=False)
    )
    environment.filters |= {"variable": reader.variable, "duration": reader.duration}
    environment.filters["markdown"] = Markdown  # for a macro's output, whose parts are escaped
    environment.tests["exhibit"] = layout.has
    return environment.get_template("report.qmd").render(
        r=reader,
        study=reader.study,
        verdict=verdict_on(reader),
        test=IndexTest.of(reader),
        has=layout.has,
        written=lambda part: manuscript.under(part, reader.whole),
        ref=layout.ref,
        place=layout.place,
    )


def _pack_word_styles(parts: Path, target: Path) -> None:
    """Word's styles are kept as XML, so that they can be read and reviewed."""
    places = {
        "content_types.xml": "[Content_Types].xml",
        "document.xml.rels": "word/_rels/document.xml.rels",
    }
    with zipfile.ZipFile(target, "w") as archive:
        for part in sorted(parts.iterdir()):
            archive.writestr(
                zipfile.ZipInfo(places.get(part.name, f"word/{part.name}")), part.read_bytes()
            )
