"""What the shared parts of a report ask of a kind of outcome, and the register of kinds."""

from collections.abc import Iterator
from functools import cache
from typing import ClassVar

from riskwright.discovery import import_all
from riskwright.render.exhibits import Grid
from riskwright.render.prose.names import phrase
from riskwright.render.prose.text import mid_sentence, sentence, with_interval
from riskwright.render.reader import Reader, View
from riskwright.render.tables.performance.measures import by_view
from riskwright.results import Estimate
from riskwright.results.tables.cohort import Size

NO_ESTIMATE = "No model’s performance could be estimated."
_REPORTS: dict[str, type[OutcomeReport]] = {}


class OutcomeReport:
    """The wording and the summary for one kind of outcome.

    `class BinaryReport(OutcomeReport, kind="binary")` registers it. The defaults suit an outcome
    that has no events, so a new kind overrides only what it can say better. Its template is
    reports/kinds/KIND.qmd.
    """

    name: ClassVar[str]
    # The headings of the table of characteristics after "All", by their stored names.
    columns: ClassVar[dict[str, str]] = {}
    columns_by: ClassVar[str] = "outcome"
    linear_scale: ClassVar[str] = "prediction"  # on which a model is recalibrated
    shap_scale: ClassVar[str] = "prediction"
    within_folds: ClassVar[str] = ""  # the measures that rank patients
    imputed_with: ClassVar[str] = ""  # what stands for the outcome in multiple imputation
    # For the paper: what a patient with an event had, and the tables of differences and subgroups.
    had: ClassVar[str] = "the outcome"
    differences_table: ClassVar[str] = "differences"
    subgroup_table: ClassVar[str] = "subgroup_table"
    measures_note: ClassVar[str] = ""

    def __init_subclass__(cls, kind: str) -> None:
        cls.name = kind
        _REPORTS[kind] = cls

    def __init__(self, reader: Reader) -> None:
        self.reader = reader

    def verdict(self) -> list[str]:
        """The paragraphs that answer "How good is it?" on the first page."""
        reader, view, model = self.reader, self.reader.primary_views[0], self.reader.primary
        if not (found := reader.defined(reader.lead, model, view.samples[model])):
            return [NO_ESTIMATE]
        return [
            f"{sentence(reader.where(view, model))}, the "
            f"{mid_sentence(reader.measures[reader.lead])} was {with_interval(found, '95% CI ')} "
            f"for {reader.named(model)}."
        ]

    def headline(self) -> Iterator[Grid]:
        """The first page's table."""
        measures = list(self.main_measures(self.reader.views[0]).values())
        return by_view(self.reader, self.reader.views, "Performance at a glance", measures, "")

    def main_measures(self, view: View) -> dict[str, str]:
        """The measures that the command line prints, by their short names."""
        return {self.reader.measures[self.reader.lead]: self.reader.lead}

    def predicted(self) -> str:
        """What a model predicts, as in "death within 5 years"."""
        return phrase(self.reader.outcome)

    def definition(self, noun: str = "outcome") -> str:
        """The outcome, in one sentence."""
        return f"The {noun} was {self.predicted()}."

    def paper_measures(self) -> list[str]:
        """The columns of the paper's table of performance."""
        return list(dict.fromkeys([self.reader.lead, *self.reader.measures]))[:4]

    def paper_exhibits(self) -> list[list[str]]:
        """The paper's default exhibits of results. Each is the first of its list that exists."""
        return [["model_table"], ["main_performance"]]

    def outcomes_in(self, size: Size) -> str:
        """How the patients fared, as in "40 events". Empty if there is nothing to count."""
        return ""

    def size_with_outcomes(self, *sizes: Size) -> str:
        """These sets of patients together, as in "300 patients and 40 events"."""
        events = [size.events for size in sizes if size.events is not None]
        together = sizes[0].model_copy(update={"events": sum(events)})
        return " and ".join(filter(None, [self.reader.size(*sizes), self.outcomes_in(together)]))

    def flow_lines(self, size: Size) -> list[str]:
        """The same, as lines in a box of the flow diagram."""
        return []

    def size_evidence(self) -> str:
        """For a reviewer: the cohort's size, as far as it limits the development of a model."""
        return self.reader.size(self.reader.flows[0])

    def scored(self, view: View, found: Estimate) -> str:
        """For a reviewer: the size of the sample behind an estimate."""
        size = self.reader.size_of(view)
        whole = size.repeats and size.n == found.n
        return self.reader.size(size) if whole else f"{found.n:,} {self.reader.unit}s"

    def censoring_evidence(self) -> str:
        """For a reviewer: a sentence on how censoring was handled, if there can be any."""
        return ""


@cache
def _reports() -> dict[str, type[OutcomeReport]]:
    import_all("riskwright.render.kinds")
    return _REPORTS


def kind_of(reader: Reader) -> OutcomeReport:
    """The wording for the kind of outcome that the reader's results are of."""
    return _reports()[reader.kind](reader)
