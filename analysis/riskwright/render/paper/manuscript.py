"""Puts a paper together from its generated sections and the author's text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby

from riskwright.errors import InputError
from riskwright.render.author.in_report import answers
from riskwright.render.author.manuscript import INSTRUCTIONS, Manuscript
from riskwright.render.author.markup import Passage, as_typed
from riskwright.render.author.outline import SECTIONS, checklist_items
from riskwright.render.author.quotes import Numbers
from riskwright.render.documents.document import compose
from riskwright.render.paper.abstract import kind_of_study
from riskwright.render.paper.journal import Journal
from riskwright.render.paper.numbering import PaperLayout
from riskwright.render.paper.writer import Writer
from riskwright.render.prose.markdown import Markdown, escape
from riskwright.render.prose.text import counted, sentence
from riskwright.render.reader import Reader
from riskwright.results import Results

MAIN_TEXT = ("Introduction", "Methods", "Results", "Discussion")
PAGE_BREAK = "::: {.page-break}\n:::"
# The run can say something in these, but never all that a reader needs.
NEVER_WHOLE = ("design", "limitations")
DIAGNOSTIC = {  # a diagnostic study's own headings, and what the author must write under each
    "outcome": ("Reference standard", "how the target condition was established, and any blinding"),
    "models": ("Index test", "how the test was done, and how its cut point was chosen"),
}


def words_in(text: str) -> int:
    """As a word processor counts them, without citations and reminders."""
    text = re.sub(
        r"\[\[.*?\]\{\.text\}\]\{\.mark\}|\[@[^\]]*\]\]?|<!--.*?-->|(?<!\\)\{.*?\}", _kept, text
    )
    return sum(bool(re.search(r"\w", word)) for word in text.split())


def _kept(markup: re.Match[str]) -> str:
    return "Table 1" if re.match(r"\[@(supp)?(fig|tbl)-", markup[0]) else ""


@dataclass(eq=False)
class Paper:
    """The text of a paper, in which references to exhibits are not yet numbered."""

    results: Results
    author: Manuscript
    journal: Journal
    to_write: dict[str, str] = field(default_factory=dict)  # what each unfinished section needs

    def __post_init__(self) -> None:
        self.numbers, self.layout = Numbers(self.results), PaperLayout(Reader(self.results))
        self.author.refuse_slips(self.numbers)
        own = answers(self.author, self.numbers)
        self.supplement = compose("paper/supplement.qmd", self.layout, answers=own, in_report=False)
        try:
            self.layout.choose(self.author.front.exhibits)
        except InputError as error:
            raise InputError(f"{self.author.name}, exhibits: {error}") from None
        self.writer = Writer(self.layout, self.numbers)

    @property
    def reader(self) -> Reader:
        return self.layout.reader

    @cached_property
    def title(self) -> str:
        """It says what kind of study this is, as the guidelines ask."""
        if own := self.author.front.title:
            return own
        title = self.reader.study.title or f"Predicting {self.writer.outcome}"
        says_kind = re.search(r"(?i)develop|validat|accuracy|:", title)
        return title if says_kind else f"{title}: {kind_of_study(self.writer)}"

    def items_in(self, name: str) -> dict[str, Passage]:
        """The checklists' items that the author wrote for this section."""
        own = self.author.items().items()
        return {
            key: each
            for key, each in own
            if checklist_items()[key]["paper"] == name and key.split()[-1] != "1"
        }

    def is_authors(self, name: str) -> bool:
        """Whether the author has written anything of their own in this section."""
        own = (self.author.passages.get((kind, name)) for kind in ("replace", "add"))
        generated = self.writer.text(name).split()
        return bool(self.items_in(name)) or any(
            p and p.source.split() not in ([], generated) for p in own
        )

    def section(self, name: str) -> str:
        """Return a section's text, with a reminder of anything that only the author can write."""
        about, passages = SECTIONS[name], self.author.passages
        ours = passages.get(("replace", name)) or Passage(self.writer.text(name))
        theirs = [*self.items_in(name).values(), *filter(None, [passages.get(("add", name))])]
        under = 2 if about.heading else 1
        parts = [
            each.render(self.numbers, under) for each in (ours, *theirs) if each.source.strip()
        ]
        key_points = name == "key-points" and self.journal.key_points
        of_test = DIAGNOSTIC.get(name) if self.writer.test else None
        needs = key_points.needs if key_points else of_test[1] if of_test else about.needs
        unfinished = not parts or ((name in NEVER_WHOLE or of_test) and not self.is_authors(name))
        if (
            needs
            and unfinished
            and ours.source.strip() == self.writer.text(name)
            and not self._removed(name)
        ):
            self.to_write[name] = needs
            reminder = escape(f"[Author to write: {needs}.]")
            parts.append(Markdown(f"[{reminder}]{{.mark}}"))
        return "\n\n".join(parts)

    def heading_of(self, name: str) -> str:
        return (
            DIAGNOSTIC[name][0]
            if self.writer.test and name in DIAGNOSTIC
            else SECTIONS[name].heading
        )

    def _removed(self, name: str) -> bool:
        """An empty replacement takes a section out."""
        own = self.author.passages.get(("replace", name))
        return own is not None and not own.source.strip()

    @cached_property
    def parts(self) -> dict[str, str]:
        """The text of each part, under its headings."""
        found = {"Key points": "", "Abstract": self._abstract()}
        if self.journal.key_points or self.is_authors("key-points"):
            found["Key points"] = self.section("key-points")
        for part, own in groupby(SECTIONS.items(), lambda pair: pair[1].part):
            if part not in found:
                texts = ((name, self.heading_of(name), self.section(name)) for name, _ in own)
                found[part] = "\n\n".join(
                    f"## {heading} {{#{name}}}\n\n{text}" if heading else text
                    for name, heading, text in texts
                    if text
                )
        return found

    def _abstract(self) -> str:
        if self.is_authors("abstract"):
            return self.section("abstract")
        texts = {
            heading: " ".join(filter(None, (self._abstract_part(part, parts[0]) for part in parts)))
            for heading, parts in self.journal.abstract.items()
        }
        return "\n\n".join(
            f"**{escape(heading)}.** {text}" for heading, text in texts.items() if text
        )

    def _abstract_part(self, part: str, first: str) -> str:
        """An objective such as "To develop a model" can stand only under a heading of its own."""
        text = self.section(f"abstract-{part}")
        return re.sub(r"^\[To ", "[We aimed to ", text) if part == "objective" != first else text

    def body(self) -> str:
        """From the abstract to the references."""
        pages = [f"# Abstract {{#abstract}}\n\n{self.parts['Abstract']}"]
        if text := self.parts["Key points"]:
            heading = self.journal.key_points.heading if self.journal.key_points else "Key points"
            pages[0] += f"\n\n# {escape(heading)} {{#key-points}}\n\n{text}"
        parts = (part for part in (*MAIN_TEXT, "Declarations") if self.parts[part])
        pages.append(
            "\n\n".join(
                f"# {part} {{#part-{part.lower()}}}\n\n{self.parts[part]}" for part in parts
            )
        )
        return f"\n\n{PAGE_BREAK}\n\n".join(pages) + "\n\n# References\n\n::: {#refs}\n:::"

    @cached_property
    def counts(self) -> dict[str, int]:
        """What a journal may limit, by the names of its limits."""
        cited = re.findall(r"[\[ ]@(?!(?:supp)?(?:fig|tbl|sec)-)([\w:./+-]+)", self.body())
        return {
            "words": sum(words_in(self.parts[part]) for part in MAIN_TEXT),
            "abstract_words": words_in(self.parts["Abstract"]),
            "key_points_words": words_in(self.parts["Key points"]),
            "exhibits": len(self.layout.main),
            "references": len(set(cited)),
            "title_characters": len(self.title),
        }

    def heading(self, kind: str = "") -> str:
        """The title, which each of the paper's files starts with."""
        lines = {"Title": f"{kind}: {self.title}" if kind else self.title}
        if self.reader.study.simulated:
            lines["Subtitle"] = "Simulated data. These results describe no real patients."
        return "\n\n".join(
            f'::: {{custom-style="{style}"}}\n{escape(words)}\n:::'
            for style, words in lines.items()
        )

    def title_page(self) -> str:
        front, counts = self.author.front, self.counts

        def inline(words: str) -> str:
            passage = Passage(" ".join(words.split()))
            return passage.render(lambda asked: f"{{{{{asked}}}}}")

        authors = [*map(inline, front.authors)] or [*map(escape, self.reader.study.authors)]
        lines = [self.heading(), ", ".join(authors)]
        lines += (
            f"^{number}^ {inline(place)}"
            for number, place in enumerate(front.affiliations, start=1)
        )
        if not (authors and front.affiliations and front.correspondence):
            self.to_write["title page"] = needs = (
                "`authors`, `affiliations` and `correspondence`, at the top of your file"
            )
            lines.append(f"[{escape(f'[Author to write: {needs.replace("`", "")}.]')}]{{.mark}}")
        tables = sum(labels[0].startswith("tbl") for labels in self.layout.main)
        facts = {
            "Correspondence to": front.correspondence,
            "Short title": front.short_title,
            "Keywords": "; ".join(front.keywords),
            "Word count": (
                f"{counts['words']:,} in the main text, and {counts['abstract_words']:,} in the "
                "abstract"
            ),
            "Exhibits": (
                f"{counted(tables, 'table')} and {counted(counts['exhibits'] - tables, 'figure')}"
            ),
        }
        lines += (f"**{name}:** {inline(words)}" for name, words in facts.items() if words)
        return "\n\n".join(filter(None, lines))

    def starting_point(self) -> str:
        """The generated text and captions, as a file that the author can edit."""
        chosen = ", ".join(
            "+".join(self._short(label) for label in each) for each in self.layout.main
        )
        top = [
            "---",
            "authors: []",
            "affiliations: []",
            "correspondence:",
            f"exhibits: [{chosen}]",
            "---",
        ]
        return "\n\n".join(["\n".join(top), INSTRUCTIONS, *self._headings()]) + "\n"

    def _short(self, label: str) -> str:
        return label if sum(own[4:] == label[4:] for own in self.layout.every) > 1 else label[4:]

    def _headings(self) -> Iterator[str]:
        for name, about in SECTIONS.items():
            items = {key: item for key, item in checklist_items().items() if item["paper"] == name}
            if text := self.writer.text(name):
                yield f"# Replace: {name}\n\n{text}"
            elif not items and name != "abstract":
                yield f"# Add: {name}" + (
                    f"\n<!-- {sentence(about.needs)}. -->" if about.needs else ""
                )
            for key, item in items.items():
                applies = bool(self.writer.test) or not key.startswith("stard")
                if (
                    applies
                    and name != "abstract"
                    and not item.get("whole")
                    and "as" not in item
                    and about.part != "Results"
                ):
                    yield f"# {key.replace('stard', 'STARD')}. {item['topic']}"
        for label, *_ in self.layout.main:
            yield (
                f"# Caption: {self._short(label)}\n<!-- "
                f"{as_typed(self.layout.exhibit(label).caption).replace('--', '–')} -->"
            )
        for code in dict.fromkeys(f.code for f in self.results.findings if f.severity == "warning"):
            yield f"# Warning: {code}"
