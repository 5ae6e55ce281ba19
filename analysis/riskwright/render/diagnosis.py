"""The index test of a diagnostic study, arranged for looking things up."""

from dataclasses import dataclass
from functools import cached_property

from riskwright.render.prose.text import (
    joined,
    number,
    p_value,
    percent,
    plain,
    significant,
    with_interval,
)
from riskwright.render.reader import Reader, View
from riskwright.results import Estimate
from riskwright.results.names import variant_of
from riskwright.results.tables.diagnostic import (
    CrossTableRow,
    CutPointRow,
    GoalRow,
    IndexTestRow,
    LockFacts,
)

OPEN = ("rejected", "unanswered")


@dataclass
class IndexTest:
    reader: Reader
    name: str
    lock: LockFacts | None
    gate: int | None  # how many variables it looks at

    @classmethod
    def of(cls, reader: Reader) -> IndexTest | None:
        rows = reader.table(IndexTestRow)
        return cls(reader, rows[0].index_test, rows[0].lock, rows[0].gate) if rows else None

    @cached_property
    def cuts(self) -> dict[str, CutPointRow]:
        return {cut.role: cut for cut in self.reader.table(CutPointRow, model=self.name)}

    @cached_property
    def views(self) -> list[View]:
        reader = self.reader
        views = [view for view in reader.views if self.name in view.samples]
        if reader.models[self.name].fitted:
            return views
        # However other models are validated, one that learns nothing is judged on all its patients.
        external = [view for view in views if view.key in reader.study.external]
        title = "Main cohort" if external else ""
        return [
            View("apparent", title, "in the cohort", {self.name: "validation"}, True, reader.when),
            *external,
        ]

    def sample(self, view: View, role: str = "primary") -> str:
        return view.key if self.cuts[role].variant else view.samples[self.name]

    def at(
        self, measure: str, sample: str, role: str = "primary", group: str = "", also: str = ""
    ) -> Estimate | None:
        cut = self.cuts[role]
        variant = variant_of(cut.variant, also)
        return self.reader.get(
            measure, self.name, sample, group, threshold=cut.threshold, variant=variant
        )

    def value(self, cut: float) -> str:
        risk = self.reader.models[self.name].scale == "risk"
        return percent(float(f"{cut:.4g}")) if risk else significant(cut, 5)

    def how_set(self, cut: CutPointRow) -> str:
        if cut.cohort:
            return f"Chosen for {cut.aim} in {self.reader.cohort(cut.cohort)}"
        return {
            "study": "Stated in the study file",
            "lock": "In the lock",
            "not in lock": "Not in the lock",
            "training rows": f"Chosen for {cut.aim} on training rows",
            "same patients": f"Chosen for {cut.aim} on these patients",
        }[cut.set_by]

    def counts(self, view: View, **where: object) -> dict[tuple[str, bool], int]:
        """By result and outcome."""
        found: dict[tuple[str, bool], int] = {}
        for row in self.reader.table(CrossTableRow, sample=view.samples[self.name], **where):
            key = row.result, row.event
            found[key] = found.get(key, 0) + row.n
        return found

    def weighted(self, view: View) -> bool:
        return bool(
            self.reader.get("auc", self.name, view.samples[self.name], variant="unweighted")
        )

    def worst_case(self, measure: str, sample: str) -> Estimate | None:
        """The bootstrap has none of its own; the apparent one is better than it would be."""
        sample = "apparent" if sample == "corrected" else sample
        cut = self.cuts["primary"].threshold
        return self.reader.get(measure, self.name, sample, threshold=cut, variant="worst case")

    @cached_property
    def verdict(self) -> str:
        """On the goals, for the first page: in every set of new patients, or else internally."""
        reader, tested = self.reader, dict[str, list[GoalRow]]()
        for goal in reader.table(GoalRow, model=self.name):
            if goal.horizon in (None, reader.horizon_in(goal.sample)):
                tested.setdefault(goal.sample, []).append(goal)
        new = [sample for sample in tested if sample not in ("cv", "corrected")]
        sentences = [self._judged(sample, tested[sample]) for sample in new or list(tested)[:1]]
        if sentences and self.cuts["primary"].specified is False:
            sentences.append("That cut point is exploratory.")
        if sentences and self.lock and not self.lock.goals:
            sentences.append("The goals were not in the lock, so this is not a pre-specified test.")
        return " ".join(sentences)

    def _judged(self, sample: str, goals: list[GoalRow]) -> str:
        place = (
            "in the cohort" + self.reader.when
            if sample == "validation"
            else self.reader.view(sample).phrase
        )
        missed = [goal.measure for goal in goals if not goal.met]
        outcome = f"met {'both goals' if len(goals) > 1 else 'its goal'}"
        outcome = (
            f"was not shown to meet the goal for {joined(missed, 'or')}" if missed else outcome
        )
        short = [
            g.measure
            for g in goals
            if (w := self.worst_case(g.measure, sample)) and w.estimate <= g.goal
        ]
        caveat = f" If every indeterminate result were wrong, {joined(short)} would fall short."
        details = ", and ".join(self._against(sample, goal) for goal in goals)
        return (
            f"At its primary cut point, {place}, {self.reader.named(self.name)} {outcome}: "
            f"{details}." + (caveat if short and not missed else "")
        )

    def _against(self, sample: str, goal: GoalRow) -> str:
        measure = goal.measure
        test = self.reader.defined(f"{measure}_goal", self.name, sample, threshold=goal.threshold)
        if test is None:
            return f"{measure} could not be estimated"
        raw, p = self.at(measure, sample, also="unweighted"), p_value(test.p)
        also = (
            f"; unweighted, it was {plain(raw)}%"
            if raw and plain(raw) != number(measure, test.estimate)
            else ""
        )
        return (
            f"{measure} was {with_interval(self.at(measure, sample), '95% CI ', '%')} against a "
            f"goal of {percent(goal.goal)} (one-sided P "
            f"{'= ' if p[:1] not in '<>' else ''}{p}{also})"
        )
