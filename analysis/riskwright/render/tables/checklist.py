"""The checklists. An item is reported only where its content is really in the report."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from riskwright.render.author.outline import GUIDELINES, guideline
from riskwright.render.exhibits import Grid, exhibit
from riskwright.render.prose.markdown import Markdown
from riskwright.render.reader import Reader
from riskwright.results.tables.cohort import CharacteristicRow
from riskwright.results.tables.diagnostic import CrossTableRow, CutPointRow, GoalRow, IndexTestRow

REPORTED, IN_PART = "Reported", "In part; author to complete"
WAITING, NOT_APPLICABLE = "Waiting for the author", "Not applicable"


class Entry(NamedTuple):
    """An item of a checklist, and how far it is covered."""

    item: dict[str, Any]
    status: str
    section: str  # of the report, in which the run covers it
    written: str | None  # the key under which the author wrote on it


@exhibit("supplement")
def checklist(reader: Reader) -> Iterator[Grid]:
    yield filled(reader, "tripod_ai", partial(_in_report, reader))


@exhibit("supplement")
def stard(reader: Reader) -> Iterator[Grid]:
    if reader.table(IndexTestRow):
        yield filled(reader, "stard", partial(_in_report, reader))


def _in_report(reader: Reader, entry: Entry) -> tuple[str, str]:
    section = reader.written[entry.written] if entry.written else entry.section
    if section in ("summary", "abstract"):
        return entry.status, Markdown(f"[{section.capitalize()}](#{section})")
    return entry.status, Markdown(f"@sec-{section}" if section else "")


def filled(reader: Reader, file: str, place: Callable[[Entry], tuple[str, str]]) -> Grid:
    """A checklist. `place` gives each item's final status, and where it is."""
    (name, citation, prefix), facts = GUIDELINES[file], _facts(reader)
    header = ["Item", "Topic", "Status", "Where"]
    grid = Grid(f"{name} checklist.", header, [0.5, 2.7, 1.6, 1.9], text_columns=4)
    grid.note = f"Topics are paraphrased. Journals ask for the official form ({citation})."
    for part, items in guideline(file).items():
        grid.heading(part)
        for key, item in items.items():
            written = next((k for k in (key, item.get("as")) if k in reader.written), None)
            status, section = _status(item, facts)
            entry = Entry(item, REPORTED if written else status, section, written)
            grid.rows.append([key.removeprefix(prefix), item["topic"], *place(entry)])
    return grid


def _facts(reader: Reader) -> dict[str, bool]:
    return {
        "development": bool(reader.fitted),
        "evaluation": any(view.new_patients for view in reader.views),
        "external": bool(reader.externals) or not reader.fitted,
        "external_cohort": bool(reader.externals),
        "clusters": bool(reader.study.cluster),
        "sites": "cluster" in reader.samples,
        "sized": bool(reader.results.select(analysis="sample_size")),
        "updated": bool(reader.results.select(analysis="updating")),
        "updating": bool(reader.results.select(analysis="updating"))
        or any(model.origin.update for model in reader.fitted),
        **{row.table: bool(reader.table(row)) for row in (CutPointRow, GoalRow, CrossTableRow)},
        "lock": any(row.lock for row in reader.table(IndexTestRow)),
        "indeterminate": bool(reader.results.select(measure="indeterminate")),
        "described": bool(reader.study.describe),
        "source": bool(reader.study.source),
        "subgroups": bool(reader.study.subgroups),
        "exclusions": bool(reader.study.exclude),
        "characteristics": bool(reader.table(CharacteristicRow)),
        "equations": all(model.regression for model in reader.fitted),
    }


def _status(item: dict[str, Any], facts: dict[str, bool]) -> tuple[str, str]:
    if "applies" in item and not facts[item["applies"]]:
        return NOT_APPLICABLE, ""
    if "section" not in item or ("needs" in item and not facts[item["needs"]]):
        return WAITING, ""
    whole = item.get("whole", False)
    moved = (section for fact, section in item.get("instead", {}).items() if facts[fact])
    return REPORTED if facts.get(whole, whole) else IN_PART, next(moved, item["section"])
