"""Which exhibits are in the main text and which in the supplement, and their numbers."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import chain

from riskwright.errors import InputError, suggest
from riskwright.render.documents.layout import Layout
from riskwright.render.exhibits import Drawing, Grid
from riskwright.render.kinds.base import kind_of
from riskwright.render.prose.markdown import Markdown, escape
from riskwright.render.reader import Reader

PLACE = re.compile(r"<!--((?:fig|tbl)-[\w-]+)-->")  # a user's own < is always escaped
REFERENCE = re.compile(
    r"\[@((?:supp)?(?:fig|tbl)-[\w-]+|sec-[\w-]+)\]|(?<![\\\w])@((?:supp)?(?:fig|tbl)-[\w-]*\w|sec-[\w-]*\w)"
)
OWN = ("model_table", "main_performance", "calibration_and_benefit")  # the report has none of them


class PaperLayout(Layout):
    """A label is "fig-NAME" or "tbl-NAME". Where an exhibit is set, a mark holds its place."""

    def __init__(self, reader: Reader) -> None:
        super().__init__(reader)
        self.main: list[list[str]] = []  # several labels are the panels of one figure

    def _markup(self, label: str, stem: str, exhibit: Drawing | Grid) -> str:
        return f"<!--{label.removeprefix('supp')}-->"

    def labels(self, name: str) -> list[str]:
        """The labels of one exhibit's figures or tables."""
        return [label.removeprefix("supp") for label in self._made(name)]

    def cited(self, name: str) -> list[str]:
        """Of these, the ones in the main text; or else all."""
        own = self.labels(name)
        return [label for label in own if any(label in each for each in self.main)] or own

    def exhibit(self, label: str) -> Drawing | Grid:
        return (self.tables if label.startswith("tbl") else self.figures)[label[4:]]

    @property
    def every(self) -> list[str]:
        """The labels of all that has been made."""
        return [*(f"fig-{stem}" for stem in self.figures), *(f"tbl-{stem}" for stem in self.tables)]

    def choose(self, asked: list[str] | None) -> None:
        """Set the main text's exhibits: the author's, or else those of the kind of outcome."""
        for name in OWN:
            self.has(name)
        if asked is None:
            patients = ["case_mix", "characteristics"]
            flow = ["arm_flow", "flow"] if len(self.reader.flows) == 1 else ["flow", "arm_flow"]
            choices = [flow, patients, *kind_of(self.reader).paper_exhibits()]
            found = (next(filter(None, map(self.labels, names)), []) for names in choices)
            self.main = [own[:1] for own in found if own]
            return
        for entry in asked:
            panels = [label for name in entry.split("+") for label in self.named(name.strip())]
            if "+" in entry and any(label.startswith("tbl") for label in panels):
                raise InputError(f"{entry!r} joins a table. Only figures can be joined as panels.")
            self.main += [panels] if "+" in entry else [[label] for label in panels]
        if twice := [label for label, count in Counter(chain(*self.main)).items() if count > 1]:
            raise InputError(f"{twice[0]} is listed twice. Keep one.")

    def named(self, name: str) -> list[str]:
        """The labels that an author means. `forest` stands for forest-1, forest-2 and so on."""
        every, name = self.every, name.removeprefix("@").removeprefix("supp")
        found = [
            label
            for label in every
            if name
            in {form for own in (label, label[4:]) for form in (own, re.sub(r"-\d+$", "", own))}
        ]
        if not found:
            raise InputError(
                f"there is no exhibit {name!r}. {suggest(name, [each[4:] for each in every])}"
            )
        if len({label[:3] for label in found}) > 1:
            raise InputError(
                f"{name!r} is both a figure and a table. Write fig-{name} or tbl-{name}."
            )
        return found


@dataclass
class Numbering:
    """Gives each exhibit its name, such as "Table 2" or "Figure S4"."""

    figure: str  # the journal's word for one
    main: dict[str, str] = field(default_factory=dict)
    supplementary: dict[str, str] = field(default_factory=dict)
    sections: dict[str, str] = field(default_factory=dict)  # the supplement's titles, by label

    def add(self, labels: list[str], supplementary: bool = False) -> str:
        """Number the next exhibit, which has these labels, and return its name."""
        names = self.supplementary if supplementary else self.main
        kind = labels[0][:3]
        number = len({name for label, name in names.items() if label.startswith(kind)}) + 1
        name = (
            f"{'Table' if kind == 'tbl' else self.figure}\u00a0{'S' if supplementary else ''}"
            f"{number}"
        )
        names |= dict.fromkeys(labels, name)
        return name

    def resolved(self, text: str, in_supplement: bool) -> str:
        """Return the text with a name in place of each reference."""

        def name(reference: re.Match[str]) -> Markdown:
            label = (reference[1] or reference[2]).removeprefix("supp")
            if label.startswith("sec"):
                whose = "the" if in_supplement else "the supplement’s"
                return Markdown(f"{whose} section “{self.sections[label]}”")
            if label in self.main:
                return escape(self.main[label] + (" of the main text" if in_supplement else ""))
            return escape(self.supplementary[label])

        return REFERENCE.sub(name, text)
