"""A checked study with its cohorts, models and schemes: all that an analysis may look at."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, wraps
from itertools import combinations
from typing import Any, Protocol

import numpy as np

from riskwright.cohort import Cohort, LoadedCohort
from riskwright.cohort.reading.sheet import VariableDefinitions
from riskwright.cohort.targets import Population
from riskwright.models.procedure import Procedure
from riskwright.models.training import Training
from riskwright.results import Result, Results
from riskwright.results.findings.base import Horizon, Place
from riskwright.results.times import duration
from riskwright.study import Study
from riskwright.study.kind import OutcomeKind
from riskwright.study.schema import WatchSpec
from riskwright.validation.calendar import Calendar
from riskwright.validation.evaluation.by_site import BySite
from riskwright.validation.evaluation.evaluator import (
    Evaluation,
    OptimismCorrected,
    OutOfFold,
    SingleFit,
)
from riskwright.validation.evaluation.quantities import MeasureSelection, Subset, subsets_of
from riskwright.validation.identifiers import Identifiers
from riskwright.validation.running.runner import Fits
from riskwright.validation.schemes.resampling import (
    Apparent,
    Bootstrap,
    CrossValidation,
    Holdout,
    LeaveSiteOut,
    Scheme,
)

EVALUATIONS: dict[type[Scheme], Any] = {
    CrossValidation: OutOfFold,
    Bootstrap: OptimismCorrected,
    LeaveSiteOut: BySite,
}
UNFITTED = "validation"


@dataclass(frozen=True)
class Origin:
    """The entry of the study file that a model came from, and which of its versions it is."""

    family: str
    label: str
    variable_set: str = ""
    update: str = ""
    sampler: str = ""


@dataclass(frozen=True, eq=False)
class Sample:
    """Every model's evaluation on the same rows, so that they can be compared in pairs."""

    name: str
    cohort: Cohort
    evaluations: list[Evaluation]

    def name_for(self, procedure: Procedure) -> str | None:
        """A model that was not fitted has one result on the whole cohort, whatever the scheme."""
        if procedure.method.learns or self.name not in ("apparent", "cv", "corrected"):
            return self.name
        return UNFITTED if self.name == "apparent" else None


@dataclass(frozen=True, eq=False)
class Plan:
    study: Study
    recipe: VariableDefinitions
    development: LoadedCohort
    externals: list[LoadedCohort]
    procedures: list[Procedure]
    schemes: list[Scheme]
    identifiers: Identifiers
    calendar: Calendar | None = None  # where the outcome is timed
    origins: dict[str, Origin] = field(default_factory=dict)
    borrowed: Collection[str] = ()  # the variables that published models brought
    missing_rules: Mapping[str, str | None] = field(default_factory=dict)  # by predictor
    populations: Sequence[Population] = ()
    memo: dict[object, Any] = field(default_factory=dict, repr=False)

    @property
    def variable_sets(self) -> dict[str, list[str]]:
        """The members of each variable set that is the whole of some model's predictors."""
        named = ((self.origins[p.name].variable_set, p) for p in self.procedures)
        sets = {name: list(procedure.variables) for name, procedure in named if name}
        return dict(sorted(sets.items(), key=lambda each: len(each[1])))

    def procedure(self, name: str) -> Procedure:
        return next(procedure for procedure in self.procedures if procedure.name == name)

    @property
    def folds(self) -> CrossValidation | None:
        return next(
            (scheme for scheme in self.schemes if isinstance(scheme, CrossValidation)), None
        )

    @property
    def kind(self) -> OutcomeKind:
        return self.study.spec.outcome

    @property
    def outcome_name(self) -> str:
        return self.kind.name

    @property
    def outcome_label(self) -> str:
        return self.kind.title(self.cohort.variables)

    @property
    def cohort(self) -> Cohort:
        return self.development.cohort

    @property
    def final(self) -> Apparent:
        return Apparent(len(self.cohort))

    @property
    def learners(self) -> list[Procedure]:
        return [procedure for procedure in self.procedures if procedure.method.learns]

    def at(self, horizon: float | None) -> str:
        """Return a phrase such as " at 5 years", or an empty one if there is no horizon."""
        return "" if horizon is None else f" at {duration(horizon, self.development.unit)}"

    def pairs(self, procedures: Iterable[Procedure]) -> Iterator[tuple[Procedure, Procedure]]:
        """Return the pairs of models to compare. The first is the reference, or the earlier."""
        reference = self.study.spec.reference
        ordered = sorted(procedures, key=lambda p: not reference or p.name != reference.model)
        leaders = {*(p.name for p in ordered[:1]), self.primary.name}
        return (
            pair
            for pair in combinations(ordered, 2)
            if self.kind.compares_every_pair or leaders & {p.name for p in pair}
        )

    @property
    def primary(self) -> Procedure:
        """The model that the study names; or else its index test, or the first that it develops."""
        spec = self.study.spec
        named = [p for p in self.procedures if p.name == spec.primary]
        new = [p for p in self.learners if not (p.method.baseline or self.origins[p.name].update)]
        featured = [p for p in new if p.name in spec.featured]
        tests = [self.index_test] if spec.diagnostic else []
        return [*named, *tests, *featured, *new, *self.procedures][0]

    def complete_pairs(self, procedures: Iterable[Procedure]) -> list[tuple[Procedure, Procedure]]:
        """Return those `pairs` in which both models have a prediction for every patient."""
        return [(a, b) for a, b in self.pairs(procedures) if not (a.incomplete or b.incomplete)]

    def grouping(self, group: str) -> str:
        """The variable of a subgroup such as `sex=F`."""
        return max(
            (name for name in self.study.spec.subgroups if group.startswith(f"{name}=")), key=len
        )

    @property
    def evaluation_cohorts(self) -> dict[str, Cohort]:
        """Each set of patients on which performance is estimated, by its name in the results."""
        cohorts = {self.cohort.name: self.cohort}
        for holdout in (scheme for scheme in self.schemes if isinstance(scheme, Holdout)):
            cohorts[holdout.sample] = self.cohort.narrowed([]).take(np.flatnonzero(holdout.test))
        externals = (each.cohort for each in self.externals)
        return cohorts | {
            each.name: each for each in externals if not self.has_one_outcome(each.name)
        }

    def place(self, name: str) -> Place:
        """Return the patients that a sample or a cohort of this name stands for, for a finding."""
        if external := self.study.spec.external.get(name):
            return Place(kind="external", label=external.label or name)
        return Place(kind="holdout" if name == Holdout.sample else "cohort")

    def horizon(self, time: float | None) -> Horizon | None:
        """Return a time with the study's unit, for a finding."""
        return None if time is None else Horizon(time=time, unit=self.development.unit)

    @cached_property
    def thresholds(self) -> list[float]:
        """The study's risk thresholds, or else the defaults for its kind of outcome."""
        return sorted(
            self.study.spec.thresholds or self.kind.default_thresholds(self.cohort.outcome)
        )

    @property
    def label_thresholds(self) -> list[float]:
        """The risks at or above which a patient is given a label."""
        return self.study.spec.thresholds or [0.5]

    def thresholds_of(self, procedure: Procedure) -> list[float]:
        shared = self.thresholds if procedure.method.output() == "risk" else []
        reference = self.study.spec.reference
        own = [reference.threshold] if reference and reference.model == procedure.name else []
        goals, triage = self.study.spec.goals, self.study.spec.triage
        own += [goals.threshold] if goals and self.shares_goal_threshold(procedure) else []
        if triage and procedure is self.index_test:
            own += [end for end in (triage.rule_out, triage.rule_in) if isinstance(end, float)]
        return sorted(
            {*shared, *procedure.method.own_thresholds(), *(t for t in own if t is not None)}
        )

    @property
    def index_test(self) -> Procedure:
        return next(p for p in self.procedures if self.study.spec.index_test in (None, p.name))

    def shares_goal_threshold(self, procedure: Procedure) -> bool:
        """Risks are on one scale. Each score is on its own."""
        both = {procedure.method.output(), self.index_test.method.output()}
        return procedure is self.index_test or both == {"risk"}

    def has_one_outcome(self, cohort: str) -> bool:
        """Return whether this external cohort has only events, or only non-events."""
        external = self.study.spec.external
        return cohort in external and external[cohort].only is not None

    def definitions(self, names: Iterable[str]) -> dict[str, Any]:
        """What it takes to make these variables from another file."""
        inputs, derive = self.recipe.inputs(names), self.recipe.derive
        variables = self.cohort.variables
        return {
            "variables": {
                n: variables[n].model_dump(mode="json", exclude_defaults=True) for n in inputs
            },
            "derive": {n: derive[n].text for n in inputs if n in derive},
        }

    @cached_property
    def watched(self) -> Procedure:
        """The model whose flags make the at-risk list."""
        name = self.study.spec.watch and self.study.spec.watch.model
        return min(
            (p for p in self.procedures if name in (None, p.name)), key=lambda p: p.incomplete
        )

    @cached_property
    def watch_rule(self) -> WatchSpec:
        """Its threshold is the model's first, unless it has one of its own."""
        spec, method = self.study.spec, self.watched.method
        rule = spec.watch or WatchSpec()
        shared = spec.thresholds if method.output() == "risk" else []
        stated = [rule.threshold, *method.own_thresholds(), *shared]
        threshold = next((t for t in stated if t is not None), None)
        return rule.model_copy(update={"model": self.watched.name, "threshold": threshold})

    @cached_property
    def samples(self) -> list[Sample]:
        return [*self._internal_samples(), *map(self._external_sample, self.externals)]

    def _selection(
        self, procedure: Procedure, only: tuple[str, ...] | None = None
    ) -> MeasureSelection:
        return MeasureSelection(
            procedure.method.output(),
            self.thresholds_of(procedure),
            only,
            self.study.spec.at_sensitivity,
            self.study.spec.partial_auc.floors,
            self.label_thresholds,
        )

    def _internal_samples(self) -> Iterator[Sample]:
        subsets = subsets_of(self.cohort, self.study.spec.subgroups)
        for scheme in (self.final, *self.schemes):
            in_full = isinstance(scheme, Apparent | Holdout | LeaveSiteOut)
            evaluations = [
                evaluation_of(
                    p,
                    scheme,
                    self._selection(p, None if in_full or p.method.learns else self.kind.compared),
                    subsets,
                )
                for p in self.procedures
                if scheme.suits(p)
            ]
            yield Sample(scheme.sample, self.cohort, evaluations)

    def _external_sample(self, loaded: LoadedCohort) -> Sample:
        cohort = loaded.cohort
        subsets = subsets_of(cohort, self.study.spec.subgroups)
        only = ("sensitivity", "specificity") if self.has_one_outcome(cohort.name) else None
        evaluations: list[Evaluation] = [
            SingleFit(procedure, self.final, self._selection(procedure, only), subsets, cohort)
            for procedure in self.procedures
            if set(procedure.inputs) <= set(cohort.frame)
        ]
        return Sample(cohort.name, cohort, evaluations)


def training_of(procedure: Procedure, cohort: Cohort, step: int = 1) -> Training:
    """Return every `step`th row of a cohort as training rows, to look at a model's terms."""
    frame, outcome = cohort.frame[list(procedure.variables)], cohort.outcome
    whole = Training(frame, outcome, procedure.variables, None, procedure.seed, final=True)
    return whole if step == 1 else whole.take(np.arange(0, len(cohort), step))


def evaluation_of(
    procedure: Procedure, scheme: Scheme, selection: MeasureSelection, subsets: Sequence[Subset]
) -> Evaluation:
    return EVALUATIONS.get(type(scheme), SingleFit)(procedure, scheme, selection, subsets)


def cached_by_plan[T](make: Callable[[Plan], T]) -> Callable[[Plan], T]:
    """Cache a function of a plan, so that an analysis's `needs` and `results` share objects."""

    @wraps(make)
    def made(plan: Plan) -> T:
        if make not in plan.memo:
            plan.memo[make] = make(plan)
        return plan.memo[make]

    return made


class Analysis(Protocol):
    """A module that answers one question. It never fits.

    If it wants more than the predictions that `performance` asks for, its `needs(plan)` says what.
    """

    def results(self, plan: Plan, fits: Fits, so_far: Results) -> Iterable[Result]: ...
