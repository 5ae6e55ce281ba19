"""A checked study with its cohorts, models and schemes: all that an analysis may look at."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, wraps
from itertools import combinations, islice
from typing import Any, Protocol

import numpy as np

from riskwright.cohort import Cohort, Loaded
from riskwright.cohort.reading.sheet import Recipe
from riskwright.cohort.targets import Population
from riskwright.models.procedure import Procedure
from riskwright.results import Result, Results
from riskwright.results.times import duration
from riskwright.study import Study
from riskwright.study.schema import WatchSpec
from riskwright.validation.calendar import Calendar
from riskwright.validation.evaluation.by_site import BySite
from riskwright.validation.evaluation.evaluator import Evaluation, Once, Optimism, OutOfFold
from riskwright.validation.evaluation.quantities import Agenda, Cell, cells_of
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

COMPARED = ("auc", "harrell_c", "uno_c", "brier", "macro_auc", "micro_auc", "ranking_loss")
EVALUATIONS: dict[type[Scheme], Any] = {
    CrossValidation: OutOfFold,
    Bootstrap: Optimism,
    LeaveSiteOut: BySite,
}
UNFITTED = "validation"
ROUND_RISKS = (
    0.001,
    0.002,
    0.005,
    0.01,
    0.02,
    0.03,
    0.05,
    0.1,
    0.15,
    0.2,
    0.3,
    0.4,
    0.5,
    0.6,
    0.7,
    0.8,
    0.9,
)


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
    recipe: Recipe
    development: Loaded
    externals: list[Loaded]
    procedures: list[Procedure]
    schemes: list[Scheme]
    identifiers: Identifiers
    calendar: Calendar | None = None  # where the outcome is timed
    origins: dict[str, Origin] = field(default_factory=dict)
    borrowed: Collection[str] = ()  # the variables that published models brought
    gap_rules: Mapping[str, str | None] = field(default_factory=dict)  # by predictor
    populations: Sequence[Population] = ()
    memo: dict[object, Any] = field(default_factory=dict, repr=False)

    @property
    def variable_sets(self) -> dict[str, list[str]]:
        """Those that make up a model by themselves."""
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
    def outcome_name(self) -> str:
        return self.study.spec.outcome.name

    @property
    def outcome_label(self) -> str:
        outcome, variables = self.study.spec.outcome, self.cohort.variables
        names = (
            str(part.column or part.clock)
            for part in outcome.parts
            if part.event or not part.competing
        )
        if outcome.labels:
            return outcome.label or f"{len(outcome.labels)} labels"
        column = variables.get(outcome.column or "")
        if not outcome.label and column and not column.label and not outcome.timed:
            worded = [str(level) for level in outcome.event or () if str(level).isalpha()]
            if worded and not {word.lower() for word in worded} & {"yes", "y", "true"}:
                return f"{' or '.join(outcome.event or ())} ({outcome.column})"
        return outcome.label or " or ".join(variables[name].label or name for name in names)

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
        """For a sentence: when, if the outcome is timed."""
        return "" if horizon is None else f" at {duration(horizon, self.development.unit)}"

    def pairs(self, procedures: Iterable[Procedure]) -> Iterator[tuple[Procedure, Procedure]]:
        """For differences of the second from the first, which is the reference or the earlier."""
        reference = self.study.spec.reference
        ordered = sorted(procedures, key=lambda p: not reference or p.name != reference.model)
        # With a result for each label too, every pair of a grid would be thousands.
        return islice(
            combinations(ordered, 2),
            len(ordered) - 1 if self.study.spec.outcome.labels and ordered else None,
        )

    def grouping(self, group: str) -> str:
        """The variable of a subgroup such as `sex=F`."""
        return max(
            (name for name in self.study.spec.subgroups if group.startswith(f"{name}=")), key=len
        )

    @property
    def judged_cohorts(self) -> dict[str, Cohort]:
        """Each set of patients on which performance is estimated, by its name in a sentence."""
        places = {"the cohort": self.cohort}
        for holdout in (scheme for scheme in self.schemes if isinstance(scheme, Holdout)):
            places["the holdout set"] = self.cohort.narrowed([]).take(np.flatnonzero(holdout.test))
        for cohort in (each.cohort for each in self.externals):
            if not self.confirms(cohort.name):
                places[self.study.spec.external[cohort.name].label or cohort.name] = cohort
        return places

    @cached_property
    def thresholds(self) -> list[float]:
        """The study's, or else round illustrations near half, once and twice the event rate."""
        risks = [target.outcome.risk for target in self.cohort.outcome.targets()]
        rate = np.clip(
            np.mean(risks) if self.study.spec.outcome.labels else risks[-1], 1e-6, 1 - 1e-6
        )
        wanted = np.log(rate / (1 - rate) * np.array([0.5, 1, 2]))
        offered = np.log(np.divide(ROUND_RISKS, np.subtract(1, ROUND_RISKS)))
        nearest = {ROUND_RISKS[np.abs(offered - odds).argmin()] for odds in wanted}
        return sorted(self.study.spec.thresholds or nearest)

    @property
    def label_thresholds(self) -> list[float]:
        """At which risks become labels."""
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

    def confirms(self, cohort: str) -> bool:
        """Whether it is a cohort with one outcome only."""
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
        return next(p for p in self.procedures if name in (None, p.name))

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

    def _agenda(self, procedure: Procedure, only: tuple[str, ...] | None = None) -> Agenda:
        return Agenda(
            procedure.method.output(),
            self.thresholds_of(procedure),
            only,
            self.study.spec.at_sensitivity,
            self.study.spec.partial_auc.floors,
            self.label_thresholds,
        )

    def _internal_samples(self) -> Iterator[Sample]:
        cells = cells_of(self.cohort, self.study.spec.subgroups)
        for scheme in (self.final, *self.schemes):
            in_full = isinstance(scheme, Apparent | Holdout | LeaveSiteOut)
            evaluations = [
                evaluation_of(
                    p,
                    scheme,
                    self._agenda(p, None if in_full or p.method.learns else COMPARED),
                    cells,
                )
                for p in self.procedures
                if scheme.suits(p.method)
            ]
            yield Sample(scheme.sample, self.cohort, evaluations)

    def _external_sample(self, loaded: Loaded) -> Sample:
        cohort = loaded.cohort
        cells = cells_of(cohort, self.study.spec.subgroups)
        only = ("sensitivity", "specificity") if self.confirms(cohort.name) else None
        evaluations: list[Evaluation] = [
            Once(procedure, self.final, self._agenda(procedure, only), cells, cohort)
            for procedure in self.procedures
            if set(procedure.inputs) <= set(cohort.frame)
        ]
        return Sample(cohort.name, cohort, evaluations)


def evaluation_of(
    procedure: Procedure, scheme: Scheme, agenda: Agenda, cells: Sequence[Cell]
) -> Evaluation:
    return EVALUATIONS.get(type(scheme), Once)(procedure, scheme, agenda, cells)


def once_a_plan[T](make: Callable[[Plan], T]) -> Callable[[Plan], T]:
    """So that an analysis's `needs` and `results` speak of the very same models and extracts."""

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
