"""The report of the time to an event."""

from collections.abc import Iterator

from riskwright.render.exhibits import Grid, exhibit
from riskwright.render.kinds.binary import BinaryReport
from riskwright.render.reader import Reader, View
from riskwright.render.tables.performance.measures import by_view
from riskwright.results.tables.cohort import Size


class TimeToEventReport(BinaryReport, kind="time_to_event"):
    columns = {"events": "Event", "competing": "Competing", "censored": "Censored"}
    columns_by = "how their follow-up ended"
    linear_scale, shap_scale = "log(−log(1 − risk))", "log hazard"
    within_folds = "The AUC and C"
    imputed_with = "with its Nelson–Aalen cumulative hazard"
    auc_note = "AUC, area under the ROC curve. For it and C, 0.5 is chance and 1 is perfect."

    def main_measures(self, view: View) -> dict[str, str]:
        return {"C": "harrell_c"} | super().main_measures(view)

    def predicted(self) -> str:
        return f"{super().predicted()} within {self.reader.duration(self.reader.horizon or 0)}"

    def paper_measures(self) -> list[str]:
        return ["uno_c", "auc", "calibration_slope", "oe_ratio"]

    def flow_lines(self, size: Size) -> list[str]:
        return [self.outcomes_in(size)]

    def censoring_evidence(self) -> str:
        competing = ", and competing events were allowed for" if self.reader.competing else ""
        return f"Censored {self.reader.unit}s were kept, by hazard models or by weights{competing}."


@exhibit()
def accuracy_table(reader: Reader) -> Iterator[Grid]:
    note = "The integrated Brier score is the mean of the Brier score from time 0 to the horizon."
    measures = ["brier", "scaled_brier", "integrated_brier"]
    if "integrated_brier" in reader.measures:
        yield from by_view(reader, reader.all_views, "Overall accuracy", measures, note)
