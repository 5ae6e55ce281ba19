"""Writes the Quarto project, and has Quarto lay it out. Quarto runs no code."""

import json
import re
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import as_file, files
from pathlib import Path
from subprocess import CompletedProcess

import jinja2
import matplotlib.style

from riskwright.errors import ToolError
from riskwright.render import figures, tables, text  # noqa: F401 (they register the exhibits)
from riskwright.render.diagnosis import IndexTest
from riskwright.render.figures.style import settings
from riskwright.render.layout import Layout
from riskwright.render.markdown import Markdown, escape
from riskwright.render.reader import Reader
from riskwright.render.summary import label_verdict, verdict
from riskwright.results import Results

WRITERS = {"html": "html", "pdf": "typst", "docx": "docx"}
FILTERS = (
    text.counted,
    text.joined,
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
) -> None:
    """Fill an empty `folder` with source/, figures/, tables/ and the report in each format."""
    source = write_source(results, folder)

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

    with ThreadPoolExecutor() as pool:
        list(pool.map(lay_out, formats))


def write_source(results: Results, folder: Path) -> Path:
    source = folder / "source"
    with as_file(files("riskwright.reports")) as reports:
        shutil.copytree(
            reports / "themes", source / "themes", ignore=shutil.ignore_patterns("word")
        )
        shutil.copyfile(reports / "_quarto.yml", source / "_quarto.yml")
        _pack_word_styles(reports / "themes" / "word", source / "themes" / "reference.docx")
        with matplotlib.style.context(["default", settings()]):
            (source / "report.qmd").write_text(
                _compose(Reader(results), reports, folder), encoding="utf-8"
            )
    (folder / "figures").mkdir(exist_ok=True)
    shutil.copytree(folder / "figures", source / "figures")
    return source


def _compose(reader: Reader, reports: Path, folder: Path) -> str:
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
    layout = Layout(reader, folder)
    return environment.get_template("report.qmd").render(
        r=reader,
        study=reader.study,
        verdict=label_verdict(reader) if reader.labels else verdict(reader),
        test=IndexTest.of(reader),
        has=layout.has,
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
