"""The author's file: its settings, and its text under each heading."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from importlib.resources import files

from pydantic import BaseModel, ConfigDict

from riskwright.discovery import import_all
from riskwright.errors import InputError, suggest
from riskwright.render.author.markup import Passage, keys_of
from riskwright.render.author.outline import SECTIONS, checklist_items
from riskwright.results import Finding

FRONT_MATTER = re.compile(r"\A\s*---\n(.*?\n)?---(?:\n|\Z)", re.S)
HEADING = re.compile(
    r"(#+) +(?:(replace|add|caption|warning) *: *(.*?) *$|((?:stard +)?\w*)\W*(.*))", re.I
)
INSTRUCTIONS = """\
<!-- Write under the headings, in Markdown. Empty ones are left out. Cite as [@key], and point to
an exhibit as @fig-flow. Quote the cohort's {{patients}} and {{events}}, or a row of
results/estimates.csv by its measure and other columns: {{auc model=NAME sample=cv}}. -->"""


class FrontMatter(BaseModel):
    """The settings of the paper, at the top of the author's file."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    journal: str | None = None
    title: str | None = None
    short_title: str | None = None
    authors: list[str] = []
    affiliations: list[str] = []
    correspondence: str | None = None
    keywords: list[str] = []
    exhibits: list[str] | None = None


def template() -> str:
    """A file with a heading for each item of TRIPOD+AI that needs the author's words."""
    lines = [INSTRUCTIONS]
    for key, item in checklist_items().items():
        if key != "1" and item.get("whole") is not True and not key.startswith("stard"):
            lines += ["", f"# {key}. {item['topic']}"]
    return "\n".join([*lines, ""])


@dataclass
class Manuscript:
    """Each passage is under a kind of heading, and a name.

    The kinds are "item" of a checklist, "replace" or "add" to a section of the paper, "caption" of
    an exhibit, and "warning" for the answer to one.
    """

    name: str = ""
    source: str = ""
    bibliography: str = ""
    passages: dict[tuple[str, str], Passage] = field(default_factory=dict)
    front: FrontMatter = field(default_factory=FrontMatter)

    @classmethod
    def parse(cls, name: str, source: str, bibliography: str) -> Manuscript:
        """Read all but the front matter, which the caller parses as it would a study file."""
        found, lines = cls(name, source, bibliography), dict[tuple[str, str], dict[int, str]]()
        for hidden in (FRONT_MATTER, re.compile(r"<!--.*?-->", re.S)):
            source = hidden.sub(lambda part: "\n" * part[0].count("\n"), source)
        key, level = None, 0
        for number, line in enumerate(source.split("\n"), start=1):
            heading = HEADING.match(line.strip())
            if heading and (new := found._key(number, heading, level)):
                key, level = new, len(heading[1])
                lines.setdefault(key, {})[number] = ""
            elif key:
                lines.setdefault(key, {})[number] = line
            elif line.strip():
                raise found.error(
                    number, "this is under no heading. Start with one, such as `# 3a. Context`."
                )
        for key, own in lines.items():
            # A heading may come twice. The blank lines between keep each line's number.
            words = "\n".join(own.get(number, "") for number in range(min(own), max(own) + 1))
            if words.strip() or key[0] == "replace":
                found.passages[key] = Passage(words, min(own))
        found._refuse_unknown_citations()
        return found

    def _key(self, line: int, heading: re.Match[str], level: int) -> tuple[str, str] | None:
        """Return what a heading starts, or None if it is a subheading of the author's own."""
        if heading[2]:
            kind, name = heading[2].lower(), heading[3]
            valid = {"caption": [name], "warning": _finding_codes()}.get(kind, SECTIONS)
            if name not in valid:
                what = "warning with the code" if kind == "warning" else "section"
                raise self.error(line, f"there is no {what} {name!r}. {suggest(name, valid)}")
            return kind, name
        key, deeper = " ".join(heading[4].lower().split()), 0 < level < len(heading[1])
        item = checklist_items().get(key)
        if item and (not deeper or not key.isdigit() or heading[5] == item["topic"]):
            return "item", key
        if deeper:
            return None
        raise self.error(
            line,
            "a heading starts with its TRIPOD+AI item, as in `# 3a. Context`, or with `STARD`, "
            "`Replace:`, `Add:`, `Caption:` or `Warning:`. For a subheading, add another #.",
        )

    def error(self, line: int, message: str) -> InputError:
        return InputError(f"{self.name}, line {line}: {message}")

    def under(self, kind: str) -> dict[str, Passage]:
        """The passages under one kind of heading, by name."""
        return {name: passage for (own, name), passage in self.passages.items() if own == kind}

    def items(self) -> dict[str, Passage]:
        """The checklists' items that the author wrote, in the checklists' order."""
        return {
            key: self.passages["item", key]
            for key in checklist_items()
            if ("item", key) in self.passages
        }

    def in_report(self) -> Manuscript:
        """Without what only the paper uses."""
        own = {key: each for key, each in self.passages.items() if key[0] in ("item", "warning")}
        return Manuscript(self.name, self.source, self.bibliography, own)

    def marks(self, kind: str) -> Iterator[tuple[int, str]]:
        for passage in self.passages.values():
            yield from passage.marks(kind)

    def references(self) -> str:
        """Our bibliography and the author's, as BibTeX."""
        own = (files("riskwright.reports") / "references.bib").read_text(encoding="utf-8")
        return own + self.bibliography

    def _refuse_unknown_citations(self) -> None:
        keys = re.findall(r"@\w+\s*\{\s*([^,\s]+)\s*,", self.references())
        for line, cited in self.marks("cite"):
            for key in keys_of(cited):
                if key not in keys or re.search(r"[^\w:./+-]", key):
                    raise self.error(line, f"the bibliography has no {key!r}. {suggest(key, keys)}")

    def refuse_unknown_exhibits(self, labels: Collection[str]) -> None:
        """Whether an exhibit is in the main text or the supplement does not matter."""
        known = list(dict.fromkeys(label.removeprefix("supp") for label in labels))
        for line, label in self.marks("exhibit"):
            if label.removeprefix("supp") not in known:
                raise self.error(line, f"there is no @{label}. {suggest(label, known)}")

    def slips(self, answer: Callable[[str], object]) -> list[str]:
        """Return the error of each quote that `answer` refuses."""
        slips = []
        for line, asked in self.marks("quote"):
            try:
                answer(asked)
            except InputError as slip:
                slips.append(str(self.error(line, str(slip))))
        return list(dict.fromkeys(slips))

    def refuse_slips(self, answer: Callable[[str], object]) -> None:
        """All of them at once."""
        if slips := self.slips(answer):
            raise InputError("\n".join(slips))


def _finding_codes() -> list[str]:
    import_all("riskwright.results.findings")
    kinds = Finding.__subclasses__()
    for kind in kinds:
        kinds += kind.__subclasses__()
    return sorted(
        {code for kind in kinds if isinstance(code := kind.model_fields["code"].default, str)}
    )
