"""Writes the Quarto project, and has Quarto lay it out. Quarto runs no code."""

import json
import re
import shutil
import zipfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.resources import as_file, files
from pathlib import Path
from subprocess import CompletedProcess
from typing import Any

import jinja2

from riskwright.errors import ToolError
from riskwright.render.author.in_report import answers, report_sections, with_authors_text
from riskwright.render.author.manuscript import Manuscript
from riskwright.render.author.quotes import Numbers
from riskwright.render.diagnosis import IndexTest
from riskwright.render.documents.layout import Layout, made
from riskwright.render.documents.table_files import standing_alone, write_tables
from riskwright.render.exhibits import Drawing, Grid
from riskwright.render.figures.style import styled
from riskwright.render.kinds.base import kind_of
from riskwright.render.prose import names, text
from riskwright.render.prose.markdown import Markdown, escape
from riskwright.render.prose.model_descriptions import model_phrase
from riskwright.render.prose.model_steps import search_sentences, step_sentence
from riskwright.render.prose.schemes import described
from riskwright.render.prose.subgroups import subgroup_gaps
from riskwright.render.reader import Reader
from riskwright.results import Results
from riskwright.results.storage.scratch import scratch, user_scratch
from riskwright.results.tables.base import row_types

WRITERS = {"html": "html", "pdf": "typst", "docx": "docx"}
FILTERS = (
    described,
    search_sentences,
    step_sentence,
    model_phrase,
    text.counted,
    text.joined,
    text.limits,
    names.cohort_name,
    names.in_words,
    names.model_name,
    names.phrase,
    names.phrases,
    text.p_value,
    text.percent,
    text.plain,
    text.sentence,
    text.mid_sentence,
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
    """Fill an empty `folder` with source/, figures/, tables/ and the report in each format.

    If Quarto fails on a format, the others are finished before ToolError is raised.
    """
    layout = write_source(results, folder, manuscript)

    def call(name: str, copy: Path, *arguments: str) -> None:
        done = quarto(*arguments, cwd=copy)
        said = re.sub(r"\x1b\[[\d;]*m", "", done.stderr)
        # Quarto only warns of a broken reference, and goes on after a filter's error.
        if done.returncode or re.search("Unable to resolve crossref|^ERROR", said, re.M):
            cause = cause_of_failure(said) or f"it stopped with status {done.returncode}."
            raise ToolError(f"Quarto could not write report.{name}: {cause}")

    def lay_out(name: str, copy: Path) -> None:
        call(name, copy, "render", "report.qmd", "--to", WRITERS[name])
        shutil.copyfile(copy / f"report.{name}", folder / f"report.{name}")
        if name == "docx":
            styles = "--reference-doc=themes/reference.docx", "--lua-filter=themes/exhibits.lua"
            call(name, copy, "pandoc", "tables.md", *styles, "--output=tables.docx")
            shutil.copyfile(copy / "tables.docx", folder / "tables" / "tables.docx")

    # Each format has a copy of the source, so that they run side by side and leave nothing behind.
    # The copies are outside the output folder, where Quarto could find a stranger's settings.
    with scratch(user_scratch()) as copies, ThreadPoolExecutor() as pool:
        started = []
        for form, showing in (("svg", {"html", "pdf"}), ("png", {"docx"})):
            layout.write_figures(folder / "figures", form)
            shutil.copytree(folder / "figures", folder / "source" / "figures", dirs_exist_ok=True)
            for name in (name for name in formats if name in showing):
                copy = shutil.copytree(folder / "source", copies / name)
                started.append(pool.submit(lay_out, name, copy))
        for each in started:
            each.result()


def cause_of_failure(output: str) -> str:
    """The errors in what Quarto printed, without its settings, its progress and Deno's stack."""
    lines = [line.strip() for line in output.splitlines() if not re.match(r"\s+at ", line)]
    lines = [line for line in lines if line and line != "Stack trace:"]
    marked = r"(?:\berror:|^ERROR:?|^(?=Error)|(?=Unable to resolve crossref))\s*(.+)"
    errors = [found[1] for line in lines if (found := re.search(marked, line))]
    return "; ".join(list(dict.fromkeys(errors))[:3] or lines[-2:])[:1000]


def _survey(results: Results) -> Layout:
    layout = Layout(Reader(results))
    with styled(layout.reader):
        layout.tables = standing_alone(layout, compose("report.qmd", layout))
    return layout


def _fresh(layout: Layout, stem: str) -> Drawing:
    """A figure that nobody has had yet. Its exhibit is drawn again once that is used up."""
    if stem not in layout.figures:
        with styled(layout.reader):
            again = made(layout.reader, layout.origins[stem, False])
        layout.figures |= {k: each for k, each in again.items() if isinstance(each, Drawing)}
    return layout.figures.pop(stem)


def drawings(results: Results) -> dict[str, Callable[[], Drawing]]:
    """The report's figures, by name. Each call gives a new one."""
    layout = _survey(results)
    return {stem: partial(_fresh, layout, stem) for stem in layout.figures}


def makers(results: Results) -> dict[str, Callable[[], Drawing | Grid]]:
    """The same, after its tables. One that shares a figure's name has `-table` added."""
    layout = _survey(results)
    return {
        stem + ("-table" if stem in layout.figures else ""): partial(
            layout.tables.__getitem__, stem
        )
        for stem in layout.tables
    } | {stem: partial(_fresh, layout, stem) for stem in layout.figures}


def write_source(results: Results, folder: Path, manuscript: Manuscript | None = None) -> Layout:
    """source/ and tables/. The figures are left to write."""
    source, manuscript = folder / "source", manuscript or Manuscript()
    layout = Layout(reader := Reader(results))
    manuscript, numbers = manuscript.in_report(), Numbers(results)
    manuscript.refuse_slips(numbers)
    reader.written = report_sections(reader, manuscript)
    with as_file(files("riskwright.reports")) as reports:
        (source / "themes").mkdir(parents=True)
        # Without their modes, which in a read-only installation would forbid clearing them away.
        for theme in filter(Path.is_file, (reports / "themes").iterdir()):
            shutil.copyfile(theme, source / "themes" / theme.name)
        shutil.copyfile(reports / "_quarto.yml", source / "_quarto.yml")
        pack_word_styles(source / "themes" / "reference.docx")
    with styled(reader):
        report = compose("report.qmd", layout, answers=answers(manuscript, numbers))
    report = with_authors_text(report, reader, manuscript, numbers)
    (source / "report.qmd").write_text(report, encoding="utf-8")
    (source / "references.bib").write_text(manuscript.references(), encoding="utf-8")
    write_tables(layout, report, folder)
    return layout


class _Compiled(jinja2.BytecodeCache):
    """A notebook composes the report for each thing that it shows. Templates are compiled once."""

    held: dict[str, bytes] = {}

    def load_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
        bucket.bytecode_from_string(self.held.get(bucket.key, b""))

    def dump_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
        self.held[bucket.key] = bucket.bytecode_to_string()


def compose(template: str, layout: Layout, **more: Any) -> str:
    """Fill in one of the templates in reports/. `more` adds to the names that it may use."""
    reader = layout.reader
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(
            lambda name: (files("riskwright.reports") / name).read_text(encoding="utf-8")
        ),
        undefined=jinja2.StrictUndefined,
        finalize=escape,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        bytecode_cache=_Compiled(),
        comment_start_string="{##",  # Quarto's labels begin with {#
    )
    environment.filters |= {function.__name__: function for function in FILTERS}
    environment.filters["yaml"] = lambda value: Markdown(
        json.dumps(escape(value), ensure_ascii=False)
    )
    environment.filters |= {"variable": reader.variable, "duration": reader.duration}
    environment.filters["markdown"] = Markdown  # for a macro's output, whose parts are escaped
    environment.globals["subgroup_gaps"] = subgroup_gaps
    # Jinja would otherwise answer for a fixed name as it compiles, and keep that answer.
    environment.tests["exhibit"] = jinja2.pass_context(lambda _, name: layout.has(name))
    kind = kind_of(reader)
    known: dict[str, Any] = {
        "r": reader,
        "rows": lambda table, **where: reader.table(row_types()[table], **where),
        "study": reader.study,
        "cohort": reader.flows[0],
        "analysed": reader.size(
            reader.flows[0], adjective="simulated" if reader.study.simulated else ""
        ),
        "several": len(reader.models) > 1,
        "risks": reader.judges_risks,
        "kind": kind,
        "verdict": kind.verdict(),
        "test": IndexTest.of(reader),
        "answers": {},
        "in_report": True,  # and not in a paper's supplement, which is read without the software
        "has": layout.has,
        "ref": layout.ref,
        "place": layout.place,
        "further": layout.further,
        **more,
    }

    def of_kind(macro: str, *arguments: object) -> Markdown:
        """A passage from the kind of outcome's own template; nothing, if that has no such macro."""
        own = environment.get_template(f"kinds/{kind.name}.qmd").make_module(known)
        return Markdown(getattr(own, macro)(*arguments).strip() if hasattr(own, macro) else "")

    known["of_kind"] = of_kind
    return environment.get_template(template).render(known)


def pack_word_styles(target: Path, submission: bool = False, paper: str = "a4") -> None:
    """Word's styles are kept as XML, so that they can be read and reviewed.

    A `submission` is double spaced, with numbered lines.
    """
    places = {
        "content_types.xml": "[Content_Types].xml",
        "document.xml.rels": "word/_rels/document.xml.rels",
    }
    parts = (files("riskwright.reports") / "themes" / "word").iterdir()
    with zipfile.ZipFile(target, "w") as archive:
        for part in sorted(parts, key=lambda part: part.name):
            xml = jinja2.Template(part.read_text("utf-8")).render(
                submission=submission, paper=paper
            )
            archive.writestr(zipfile.ZipInfo(places.get(part.name, f"word/{part.name}")), xml)
