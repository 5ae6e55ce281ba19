"""The report of an event that happened, or did not."""

from collections.abc import Iterator

from riskwright.render.exhibits import Grid
from riskwright.render.kinds.base import NO_ESTIMATE, OutcomeReport
from riskwright.render.prose.text import counted, share
from riskwright.render.prose.verdict import risk_verdict
from riskwright.render.reader import View
from riskwright.render.tables.performance.measures import by_view
from riskwright.results import Estimate
from riskwright.results.tables.cohort import Size
from riskwright.results.tables.diagnostic import IndexTestRow

BOX_ROWS = 10


class BinaryReport(OutcomeReport, kind="binary"):
    columns = {"events": "Event", "non_events": "No event"}
    linear_scale = shap_scale = "log odds"
    within_folds = "The AUC"
    auc_note = "AUC, area under the ROC curve: 0.5 is chance and 1 is perfect."

    def verdict(self) -> list[str]:
        return risk_verdict(self.reader) or [NO_ESTIMATE]

    def headline(self) -> Iterator[Grid]:
        reader, note = self.reader, self.auc_note
        new = any(view.new_patients for view in reader.views)
        measures = ["harrell_c", "auc", "calibration_slope", "oe_ratio" if new else "scaled_brier"]
        if any(map(reader.risk_models, reader.views)):
            note += " A calibration slope of 1 is ideal; below 1, risks are too extreme. "
            note += (
                "Observed/expected is 1 when the average risk is right."
                if new
                else "The scaled Brier score is 0 for giving everyone the average risk, and 1 at "
                "best."
            )
        views, most = reader.views, max(BOX_ROWS // len(reader.views), 1)
        best = (found.model for found in reader.across("auc", views[0])[::-1])
        leaders = list(dict.fromkeys([reader.primary, *best]))[:most]
        if len(reader.models) > most and leaders:
            views = [view.of(leaders) for view in views]
            note += (
                f" Only {len(leaders)} of the {len(reader.models)} models can be shown here: the "
                f"primary model{', and those with the highest AUC' if len(leaders) > 1 else ''}."
            )
        caption = "Performance at a glance" + ("," if reader.when else "")
        return by_view(reader, views, caption, measures, note, untested="oe_ratio")

    def main_measures(self, view: View) -> dict[str, str]:
        in_the_large = {"O/E": "oe_ratio"} if view.new_patients else {}
        return {"AUC": "auc", "slope": "calibration_slope"} | in_the_large

    def paper_measures(self) -> list[str]:
        return ["auc", "calibration_slope", "oe_ratio", "brier"]

    def paper_exhibits(self) -> list[list[str]]:
        if self.reader.table(IndexTestRow):
            return [["cross_table", "model_table"], ["test_accuracy"], ["test_roc"]]
        return [
            ["model_table", "importance"],
            ["main_performance"],
            ["calibration_and_benefit", "discrimination"],
        ]

    def outcomes_in(self, size: Size) -> str:
        return counted(size.events, "event")

    def flow_lines(self, size: Size) -> list[str]:
        return [f"{self.outcomes_in(size)} ({share(size.events, size.n)}%)"]

    def size_evidence(self) -> str:
        flow = self.reader.flows[0]
        having = self.reader.with_event(flow)
        events = f"{having} with an event" if having else self.outcomes_in(flow)
        return f"{self.reader.size(flow)} and {events}"

    def scored(self, view: View, found: Estimate) -> str:
        size = self.reader.size_of(view)
        if size.repeats and size.n == found.n:
            return f"{counted(found.events, 'event')} in {self.reader.size(size)}"
        return self.reader.events_in(found)
