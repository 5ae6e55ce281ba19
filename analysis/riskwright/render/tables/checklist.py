"""The checklists. An item is reported only where its content is really in the report."""

from collections.abc import Iterator
from importlib.resources import files
from typing import Any

from ruamel.yaml import YAML

from riskwright.render.exhibits import Grid, exhibit
from riskwright.render.prose.markdown import Markdown
from riskwright.render.reader import Reader
from riskwright.results.tables.cohort import CharacteristicRow
from riskwright.results.tables.diagnostic import CrossTableRow, CutPointRow, GoalRow, IndexTestRow

WRITTEN = {
    "Title and abstract": "[Abstract](#abstract)",
    "Introduction": "@sec-introduction",
    "Methods": "@sec-design",
    "Results": "@sec-remarks",
    "Discussion": "@sec-discussion",
    "Open science": "@sec-declarations",
}
WAITING = "Waiting for the author"


@exhibit("supplement")
def checklist(reader: Reader) -> Iterator[Grid]:
    yield _filled(reader, "tripod_ai", "TRIPOD+AI", "BMJ 2024;385:e078378")


@exhibit("supplement")
def stard(reader: Reader) -> Iterator[Grid]:
    if reader.table(IndexTestRow):
        yield _filled(reader, "stard", "STARD 2015", "BMJ 2015;351:h5527")


def _filled(reader: Reader, file: str, name: str, citation: str) -> Grid:
    source = files("riskwright.reports") / "checklists" / f"{file}.yaml"
    grid = Grid(
        f"{name} checklist.",
        ["Item", "Topic", "Status", "Where"],
        [0.5, 2.9, 1.8, 1.5],
        text_columns=4,
    )
    grid.note = f"Topics are paraphrased. Journals ask for the official form ({citation})."
    facts = _facts(reader)
    for part, items in YAML(typ="safe", pure=True).load(source.read_bytes()).items():
        grid.heading(part)
        grid.rows += [
            [
                str(number),
                item["topic"],
                *_status(
                    item,
                    facts,
                    WRITTEN.get(part)
                    if name.startswith("TRIPOD") and str(number) in reader.written
                    else None,
                ),
            ]
            for number, item in items.items()
        ]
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


def _status(item: dict[str, Any], facts: dict[str, bool], written: str | None) -> tuple[str, str]:
    if written:
        return "Reported", Markdown(written)
    if "applies" in item and not facts[item["applies"]]:
        return "Not applicable", ""
    if "section" not in item or ("needs" in item and not facts[item["needs"]]):
        return WAITING, ""
    whole = item.get("whole", False)
    moved = (section for fact, section in item.get("instead", {}).items() if facts[fact])
    section = next(moved, item["section"])
    link = "[Summary](#summary)" if section == "summary" else f"@sec-{section}"
    return "Reported" if facts.get(whole, whole) else "In part; author to complete", Markdown(link)
