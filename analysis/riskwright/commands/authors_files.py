"""Finds and reads the author's text and bibliography, and a journal's file."""

from dataclasses import replace
from pathlib import Path

from riskwright.errors import InputError, suggest
from riskwright.render.author.manuscript import FRONT_MATTER, FrontMatter, Manuscript
from riskwright.render.paper.journal import Journal, shipped
from riskwright.results import Results
from riskwright.study import Study
from riskwright.study.document import MOST_BYTES, Document, read_text
from riskwright.study.files import refuse_larger

STORED = {"manuscript": "results/manuscript.md", "bibliography": "results/references.bib"}


def read_manuscript(text: Path | None, bibliography: Path | None) -> Manuscript:
    if text is None:
        return Manuscript()
    for path in filter(None, [text, bibliography]):
        refuse_larger(path, MOST_BYTES)
    found = Manuscript.parse(
        text.name, read_text(text), read_text(bibliography) if bibliography else ""
    )
    if top := FRONT_MATTER.match(found.source):
        document = Document.of(text.name, top[0].rstrip().removesuffix("---"))
        found = replace(found, front=document.parse(FrontMatter, document.content or {}))
    return found


def manuscript_of(study: Study) -> Manuscript:
    """Return the text that a study names."""
    paths = {key: getattr(study.spec, key) for key in STORED}
    return read_manuscript(*(path and study.source(path, (key,)) for key, path in paths.items()))


def latest_manuscript(
    folder: Path, results: Results, given: str | Path | None
) -> tuple[Manuscript, Path]:
    """Return the author's text as it is now, and the folder that it is in.

    The study file may have gained a `manuscript` or a `bibliography` since the run, so it is read
    again if it is beside the output folder. Failing that, the run's own names and copies serve.
    """
    beside = folder.absolute().parent
    stem = folder.absolute().name.removesuffix("-output")
    names = (results.run.get("study_file"), f"{stem}.yaml", f"{stem}.yml")
    studies = (beside / Path(name).name for name in names if name)
    paths: dict[str, Path | None] = {}
    if study := next((path for path in studies if path.is_file()), None):
        document = Document.read(study)
        for key in (
            key
            for key in STORED
            if isinstance(document.content, dict) and document.content.get(key)
        ):
            paths[key] = path = beside / Path(str(document.content[key])).expanduser()
            if not path.is_file() and not (given and key == "manuscript"):
                raise document.error(
                    (key,), f"there is no file {path}. Paths are relative to the study file."
                )
    near = Path(given).parent if given else beside
    for key, copy in STORED.items():
        own = (near / Path(results.run["study"][key] or "").name, folder / copy)
        paths.setdefault(key, next((path for path in own if path.is_file()), None))
    text = Path(given) if given else paths["manuscript"]
    from_file = str(results.run.get("study_file")).endswith((".yaml", ".yml"))
    if from_file and not study and not given and text in (None, folder / STORED["manuscript"]):
        used = "the copy that the run stored was used" if text else "none was used"
        results.notices.append(
            f"No study file is beside {folder}, so of your own text {used}. To add some, give "
            "--manuscript."
        )
    return read_manuscript(text, paths["bibliography"]), text.parent if text else beside


def read_journal(name: str | Path, folder: Path) -> Journal:
    """Return a journal that comes with riskwright, or the one that a file in `folder` describes."""
    known, path = shipped(), folder / name
    if own := known.get(str(name).lower().removeprefix("the ").replace(" ", "-").replace("_", "-")):
        document = Document.of(own.name, own.read_text(encoding="utf-8"))
    elif path.suffix in (".yaml", ".yml") and path.is_file():
        document = Document.read(path)
    else:
        raise InputError(
            f"There is no journal {str(name)!r}. {suggest(str(name), known)} Or give the path of "
            "a journal's YAML file."
        )
    return document.parse(Journal, document.content)
