"""The index test of a diagnostic study, arranged for looking things up."""

from dataclasses import dataclass
from functools import cached_property

from riskwright.render.reader import Reader, Row, View
from riskwright.render.text import (
    joined,
    number,
    p_value,
    percent,
    plain,
    significant,
    with_interval,
)
from riskwright.results import Estimate

OPEN = ("rejected", "unanswered")


@dataclass
class IndexTest:
    reader: Reader
    name: str
    lock: Row | None
    gate: int | None  # how many variables it looks at

    @classmethod
    def of(cls, reader: Reader) -> "IndexTest | None":
        rows = reader.table("diagnosis")
        return (
            cls(reader, rows[0]["index_test"], rows[0]["lock"], rows[0]["gate"]) if rows else None
        )

    @cached_property
    def cuts(self) -> dict[str, Row]:
        return {cut["role"]: cut for cut in self.reader.table("cut_points", model=self.name)}

    @cached_property
    def views(self) -> list[View]:
        return [view for view in self.reader.views if self.name in view.samples]

    def sample(self, view: View, role: str = "primary") -> str:
        return view.key if self.cuts[role]["variant"] else view.samples[self.name]

    def at(
        self, measure: str, sample: str, role: str = "primary", group: str = "", also: str = ""
    ) -> Estimate | None:
        cut = self.cuts[role]
        variant = "; ".join(filter(None, [cut["variant"], also]))
        return self.reader.get(
            measure, self.name, sample, group, threshold=cut["threshold"], variant=variant
        )

    def value(self, cut: Row) -> str:
        risk = self.reader.models[cut["model"]]["scale"] == "risk"
        return percent(float(f"{cut['value']:.4g}")) if risk else significant(cut["value"], 5)

    def counts(self, view: View, **where: object) -> dict[tuple[str, bool], int]:
        """By result and outcome."""
        found: dict[tuple[str, bool], int] = {}
        for row in self.reader.table("cross_table", sample=view.samples[self.name], **where):
            key = row["result"], row["event"]
            found[key] = found.get(key, 0) + row["n"]
        return found

    def weighted(self, view: View) -> bool:
        return bool(
            self.reader.get("auc", self.name, view.samples[self.name], variant="unweighted")
        )

    @cached_property
    def verdict(self) -> str:
        """On the goals, for the first page."""
        for view in sorted(self.views, key=lambda view: not view.new_patients):
            sample, parts = self.sample(view) if "primary" in self.cuts else "", []
            goals = [
                g
                for g in self.reader.table("goals", model=self.name, sample=sample)
                if g["horizon"] in (None, self.reader.horizon)
            ]
            for goal in goals:
                test = self.reader.get(
                    f"{goal['measure']}_goal", self.name, sample, threshold=goal["threshold"]
                )
                p = p_value(test.p) if test else ""
                plain_ = self.at(goal["measure"], sample, also="unweighted")
                differs = plain_ and test and plain(plain_) != number(plain_.measure, test.estimate)
                also = f"; unweighted, it was {plain(plain_)}%" if plain_ and differs else ""
                parts.append(
                    f"{goal['measure']} was "
                    f"{with_interval(self.at(goal['measure'], sample), '95% CI ', '%')} against a "
                    f"goal of {percent(goal['goal'])} (one-sided P "
                    f"{'= ' * (p[:1] not in '<>')}{p}{also})"
                )
            if goals:
                missed = [goal["measure"] for goal in goals if not goal["met"]]
                both = "both goals" if len(goals) > 1 else "its goal"
                outcome = (
                    f"was not shown to meet the goal for {joined(missed, 'or')}"
                    if missed
                    else f"met {both}"
                )
                worst = (
                    self.reader.get(
                        g["measure"],
                        self.name,
                        view.samples[self.name],
                        threshold=g["threshold"],
                        variant="worst case",
                    )
                    for g in goals
                )
                below = [
                    w.measure
                    for w, g in zip(worst, goals, strict=True)
                    if w and w.estimate <= g["goal"]
                ]
                caveat = (
                    f" If every indeterminate result were wrong, {joined(below)} would fall short."
                    * bool(below and not missed)
                )
                return (
                    f"At its primary cut point, {view.phrase}, {self.reader.named(self.name)} "
                    f"{outcome}: {', and '.join(parts)}.{caveat}"
                )
        return ""
