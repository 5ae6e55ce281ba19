"""What the paper's generated sections share."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from string.templatelib import Template
from typing import Any

from riskwright.render.author.markup import as_typed
from riskwright.render.author.quotes import Numbers, Quote
from riskwright.render.diagnosis import IndexTest
from riskwright.render.kinds.base import OutcomeReport, kind_of
from riskwright.render.paper.numbering import PaperLayout
from riskwright.render.prose.markdown import Markdown
from riskwright.render.prose.names import cohort_name
from riskwright.render.prose.sentences import written
from riskwright.render.prose.text import joined, sentence
from riskwright.render.reader import Reader, View
from riskwright.results import Estimate
from riskwright.results.names import UNIVARIABLE
from riskwright.results.tables.cohort import DEVELOPMENT, FlowRow
from riskwright.results.tables.model import ModelRow

PARAGRAPH = t""  # between two sentences, it starts a new paragraph
Sentences = Iterator[Template]
WRITERS: dict[str, Callable[[Writer], Sentences]] = {}


def section(write: Callable[[Writer], Sentences]) -> Callable[[Writer], Sentences]:
    """Register the sentences of the section that has the function's name."""
    WRITERS[write.__name__.replace("_", "-")] = write
    return write


@dataclass(frozen=True, eq=False)
class Writer:
    """Writes in the author's own Markdown, with every result as a live number."""

    layout: PaperLayout
    numbers: Numbers

    @property
    def reader(self) -> Reader:
        return self.layout.reader

    @property
    def model(self) -> ModelRow:
        return self.reader.models[self.reader.primary]

    @property
    def name(self) -> str:
        """The primary model in a sentence. One that stands alone, with no label, needs no name."""
        alone = sum(not model.baseline for model in self.reader.models.values()) == 1
        unnamed = alone and self.model.fitted and self.model.label == self.model.name
        return "the model" if unnamed else self.reader.named(self.model.name)

    @property
    def develops(self) -> bool:
        return self.model.fitted and not self.model.origin.update

    @cached_property
    def test(self) -> IndexTest | None:
        return IndexTest.of(self.reader)

    @cached_property
    def predictors(self) -> list[str]:
        """Those of the final model, less any that a penalty removed."""
        rows = self.reader.results.select(measure="coefficient", model=self.model.name)
        left = {row.term for row in rows if row.estimate != 0 and UNIVARIABLE not in row.variants}
        used = {p.variable for term in self.model.terms if term.name in left for p in term.parts}
        used |= set(self.model.strata)
        return [name for name in self.model.predictors if name in used or not rows]

    @cached_property
    def kind(self) -> OutcomeReport:
        return kind_of(self.reader)

    @property
    def outcome(self) -> str:
        return self.kind.predicted()

    @property
    def definition(self) -> str:
        return self.kind.definition("target condition" if self.test else "outcome")

    def text(self, name: str) -> str:
        """Return a section's paragraphs. It is empty if the run has nothing to say there."""
        each = (
            sentence(written(one, lambda e, shown: str(self.numbers.quote(e, shown)), as_typed))
            for one in (WRITERS[name](self) if name in WRITERS else ())
        )
        text = "\n\n".join("\n".join(own) for said, own in groupby(each, bool) if said)
        return text.replace(") (@", "; @")

    def where(self, view: View, end: str = ", ") -> str:
        """A phrase for the patients behind an estimate. Empty if a study has only one set."""
        reader = self.reader
        if not (reader.fitted or reader.externals):
            return ""
        if view.key == "corrected" and self.model.fitted:
            return f"after correction for optimism{end}"
        # The horizon is said only where it is not the study's own.
        own = replace(view, when="" if view.when == reader.when else view.when)
        given = view.samples.get(self.model.name) == "validation"
        return ("in the main cohort" if given else own.phrase) + end

    def find(self, measure: str, view: View, **key: Any) -> Estimate | None:
        """Return the primary model's estimate, if it has a value."""
        return self.reader.defined(measure, self.model.name, view.samples[self.model.name], **key)

    def count(
        self, name: str, cohort: str = DEVELOPMENT, show: str = "all", **key: str
    ) -> Markdown:
        """Return the quote of a count, or of a variable's summary."""
        own = {} if cohort == DEVELOPMENT else {"cohort": cohort}
        return Markdown(Quote(name, own | key, show))

    def patients(self, flow: FlowRow) -> Template:
        """As in "300 patients", or "500 records of 300 patients"."""
        kind = "simulated patients" if self.reader.study.simulated else "patients"
        people = t"{self.count('patients', flow.cohort)} {kind}"
        return (
            t"{self.count('records', flow.cohort)} records of {people}" if flow.repeats else people
        )

    def cohort(self, flow: FlowRow) -> str:
        return cohort_name(self.reader.cohort(flow.cohort))

    def see(self, *exhibits: str, most: int = 2) -> Markdown:
        """Return a reference in brackets to those of these exhibits that exist, after a space."""
        labels = [f"@{label}" for name in exhibits for label in self.layout.cited(name)[:most]]
        return Markdown(f" ({joined(labels)})" if labels else "")
