"""The report of several yes-or-no outcomes at once."""

from collections.abc import Iterator

from riskwright.render.exhibits import Grid
from riskwright.render.kinds.base import NO_ESTIMATE, OutcomeReport
from riskwright.render.prose.names import in_words, phrase, phrases
from riskwright.render.prose.text import plain, sentence, share, with_interval
from riskwright.render.reader import View
from riskwright.render.tables.performance.measures import by_view
from riskwright.results.tables.cohort import Size

BOX_ROWS = 6


class LabelsReport(OutcomeReport, kind="labels"):
    columns = {"events": "Any label", "non_events": "No label"}
    linear_scale = shap_scale = "log odds"
    within_folds = "The AUC"
    had = "at least one of the outcomes"
    differences_table, subgroup_table = "label_differences", "label_subgroups"
    measures_note = "The macro AUC is the mean of the outcomes’ AUCs, and the micro AUC pools them."

    def verdict(self) -> list[str]:
        """The macro AUC leads: the other measures reward knowing which labels are common."""
        reader, (view, *later) = self.reader, self.reader.primary_views
        if not (best := reader.defined("macro_auc", reader.primary, view.samples[reader.primary])):
            return [NO_ESTIMATE]
        sentences = [
            f"{sentence(view.phrase)}, {reader.named(best.model)} had a mean AUC over "
            f"the labels (macro AUC) of {with_interval(best, '95% CI ')}; chance is 0.5."
        ]
        each = [
            (auc, one.outcome)
            for one in reader.targets
            if (auc := one.defined("auc", best.model, best.sample))
        ]
        if len(each := sorted(each, key=lambda pair: pair[0].estimate)) > 1:
            (low, worst), (high, top) = each[0], each[-1]
            sentences.append(
                f"Its AUC ranged from {plain(low)} for {phrase(worst)} to {plain(high)} for "
                f"{phrase(top)}."
            )
        for name in self._baselines():
            own, base = (reader.defined("micro_auc", m, best.sample) for m in (best.model, name))
            if own and base:
                sentences.append(
                    f"Its micro AUC was {plain(own)}, but knowing only each label’s prevalence "
                    f"gave {plain(base)}."
                )
        elsewhere = (
            f"{sentence(other.phrase)}, its macro AUC was "
            f"{with_interval(reader.get('macro_auc', best.model, other.key))}."
            for other in later
        )
        return [" ".join(sentences), " ".join(elsewhere)]

    def headline(self) -> Iterator[Grid]:
        reader, most = self.reader, max(BOX_ROWS // len(self.reader.views), 1)
        leaders = {found.model for found in reader.across("macro_auc", reader.views[0])[-most:]}
        leaders |= {reader.primary, *self._baselines()}
        note = "An AUC of 1 is perfect, and so is a ranking loss of 0."
        if len(leaders) < len(reader.models):
            note += f" Only the leading models of {len(reader.models)} are shown."
        views = [view.of(leaders) for view in reader.views]
        measures = ["macro_auc", "micro_auc", "ranking_loss"]
        return by_view(reader, views, "Performance at a glance", measures, note)

    def _baselines(self) -> list[str]:
        return [name for name, model in self.reader.models.items() if model.baseline]

    def main_measures(self, view: View) -> dict[str, str]:
        return {"macro AUC": "macro_auc", "micro AUC": "micro_auc"}

    def predicted(self) -> str:
        return f"{in_words(len(self.reader.labels))} outcomes"

    def definition(self, noun: str = "outcome") -> str:
        names = phrases(map(self.reader.variable, self.reader.labels))
        return f"The outcomes were {names}; a patient could have any number of them, or none."

    def paper_measures(self) -> list[str]:
        return ["macro_auc", "micro_auc", "ranking_loss"]

    def paper_exhibits(self) -> list[list[str]]:
        return [["main_performance"], ["each_label"], ["label_calibration"]]

    def outcomes_in(self, size: Size) -> str:
        return f"{size.events:,} with a label"

    def flow_lines(self, size: Size) -> list[str]:
        return [f"{self.outcomes_in(size)} ({share(size.events, size.n)}%)"]

    def size_evidence(self) -> str:
        reader, labels = self.reader, self.reader.targets
        found = [ratio.events for one in labels if (ratio := one.get("label_ir", "", ""))]
        counts = [count for count in found if isinstance(count, int)]
        events = f"{len(labels)} labels; some events by label are withheld"
        if len(counts) == len(labels):
            events = f"{min(counts):,} to {max(counts):,} events a label"
        return f"{reader.size(reader.flows[0])} and {events}"
