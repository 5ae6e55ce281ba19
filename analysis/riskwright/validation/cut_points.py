"""Each model's cut points by their role, and where each came from."""

from dataclasses import dataclass

from riskwright.models.procedure import Procedure
from riskwright.models.stored.locks import LockedMethod
from riskwright.results import Estimate, Results
from riskwright.results.tables.diagnostic import SetBy
from riskwright.study.schema import CutRule
from riskwright.validation.plan import Plan, Sample

PRIMARY, RULE_OUT, RULE_IN = "primary", "rule out", "rule in"


@dataclass(frozen=True)
class Cut:
    """A number, or else a rule by which each fit chooses one."""

    procedure: Procedure
    threshold: float | None = None
    rule: CutRule | None = None

    @property
    def variant(self) -> str:
        return self.rule.name if self.rule else ""

    def name_in(self, sample: Sample) -> str | None:
        """The sample that its results are under, if it has any there."""
        return sample.name if self.rule else sample.name_for(self.procedure)

    def rows(self, results: Results, sample: Sample, measure: str) -> list[Estimate]:
        """For everyone, and then by subgroup."""
        key = {"model": self.procedure.name, "sample": self.name_in(sample), "split": ""}
        return results.select(
            measure=measure, **key, variant=self.variant, threshold=self.threshold
        )

    def is_tested_in(self, sample: Sample) -> bool:
        """Not where the model was fitted, or the cut point chosen."""
        if self.rule and self.rule.cohort == sample.name:
            return False
        chose = bool(self.rule and not self.rule.cohort)
        if self.procedure.method.learns or chose:
            return sample.name != "apparent"
        return sample.name != "holdout"  # what learns nothing is tested on the whole cohort

    def set_by(self, role: str) -> SetBy:
        """Where its value came from."""
        method = self.procedure.method
        if self.rule:
            own: SetBy = "training rows" if method.learns else "same patients"
            return "cohort" if self.rule.cohort else own
        if not isinstance(method, LockedMethod):
            return "study"
        return "lock" if method.lock.terms.cut_points.get(role) == self.threshold else "not in lock"


def cuts_of(plan: Plan, procedure: Procedure) -> dict[str, Cut]:
    spec, method, index = plan.study.spec, procedure.method, procedure is plan.index_test
    stated = [
        spec.goals.threshold if spec.goals and plan.shares_goal_threshold(procedure) else None,
        *(
            [method.lock.terms.cut_points.get(PRIMARY), *method.thresholds]
            if isinstance(method, LockedMethod)
            else method.own_thresholds()
        ),
        *(spec.thresholds if method.output() == "risk" else []),
        *spec.choose_threshold,
    ]
    roles = {PRIMARY: next((each for each in stated if each is not None), None)}
    if index and spec.triage:
        roles |= {RULE_OUT: spec.triage.rule_out, RULE_IN: spec.triage.rule_in}
    return {
        role: Cut(procedure, rule=each) if isinstance(each, CutRule) else Cut(procedure, each)
        for role, each in roles.items()
        if each is not None
    }
