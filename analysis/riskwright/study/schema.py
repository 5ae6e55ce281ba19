"""The keys of a study file. A model's own options are declared beside that model."""

import math
from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeFloat,
    PlainSerializer,
    PositiveInt,
    model_validator,
)

from riskwright.study.document import Level, OneOrMore, Section
from riskwright.study.kind import OutcomeKind

MOST_MODELS = 60


def _is_risk(threshold: float) -> float:
    if not 0 < threshold < 1:
        raise ValueError(
            f"a threshold is a risk between 0 and 1, not {threshold:g}. Write 0.1 for 10%."
        )
    return threshold


def _distinct(items: list[Any]) -> list[Any]:
    return list(dict.fromkeys(items))


def _or_just(key: str) -> BeforeValidator:
    """Return a validator that lets a section be written as just the value of this key."""
    return BeforeValidator(lambda v: {key: v} if isinstance(v, str) else v)


def _switch(given: object) -> object:
    """Read `true` as a section with all its defaults, and `false` as no section."""
    return {"true": {}, "false": None}.get(str(given).lower(), given)


OutcomeSection = Annotated[
    OutcomeKind, _or_just("column"), PlainSerializer(lambda kind: kind.stored_keys(by_alias=False))
]
Names = Annotated[OneOrMore[str], AfterValidator(_distinct)]
Thresholds = Annotated[
    OneOrMore[Annotated[float, AfterValidator(_is_risk)]], AfterValidator(_distinct)
]


def _date(given: object) -> object:
    try:
        return date.fromisoformat(str(given).removesuffix(" 00:00:00"))
    except ValueError:
        raise ValueError(f"write a date as 2020-01-31, not {str(given)!r}.") from None


Date = Annotated[date, BeforeValidator(_date)]


class OnsetSpec(Section):
    families: Names | None = Field(None, min_length=1)
    choose: Literal["aic", "ks"] = "aic"
    follow_up: Annotated[str, BeforeValidator(str)] | None = None
    resolution: NonNegativeFloat | None = None
    counted: Literal["nearest", "completed", "begun", "inclusive"] = "nearest"
    replicates: int = Field(499, ge=19, le=9999)


class WatchSpec(Section):
    model: str | None = None
    threshold: float | None = None
    cut_off: float | None = Field(default=None, ge=0, lt=1)
    share_to_come: float | None = Field(default=None, ge=0, lt=1)
    capacity: PositiveInt | None = None
    dates: Annotated[OneOrMore[Date], AfterValidator(lambda dates: sorted(set(dates)))] = Field(
        default=[], max_length=12
    )


class Exclusion(Section):
    reason: str
    when: str | None = None
    whole: str | None = None
    share: float | None = Field(None, gt=0, le=1)
    after_first: str | None = None
    order: str | None = None
    missing_over: float | None = Field(None, ge=0, lt=1)
    duplicates: bool = False
    indeterminate: bool = False

    @model_validator(mode="after")
    def _one_rule(self) -> Self:
        rules = self.when, self.after_first, self.missing_over, self.duplicates or None
        if sum(rule is not None for rule in rules) != 1:
            raise ValueError(
                "give one of `when`, `after_first`, `missing_over` and `duplicates` in each "
                "exclusion, and no more than one."
            )
        if (self.whole and not self.when) or (self.share and not self.whole):
            raise ValueError(
                "`whole` needs a `when`, and `share` needs a `whole`. For example, `{when: age < "
                "18, whole: family, reason: A child in the family}` excludes every family in "
                "which someone is under 18."
            )
        if (self.after_first is None) != (self.order is None):
            raise ValueError(
                "`after_first` and `order` go together. `after_first` names the column of "
                "patients or admissions, and `order` the column that says which of their rows "
                "came first, as in `{after_first: patient_id, order: visit_date, reason: A later "
                "visit}`."
            )
        return self


class CutRule(Section):
    """How a threshold is chosen: on training rows, or in an external `cohort` kept for it."""

    best: Literal["f1", "youden"] | None = None
    sensitivity: float | None = Field(default=None, gt=0, le=1)
    specificity: float | None = Field(default=None, gt=0, le=1)
    cohort: str | None = None

    @model_validator(mode="after")
    def _one_aim(self) -> Self:
        if sum(aim is not None for aim in (self.best, self.sensitivity, self.specificity)) != 1:
            raise ValueError(
                "say how to choose the threshold: give `f1`, `youden`, or one aim such as "
                "{sensitivity: 0.9}."
            )
        return self

    @property
    def aim(self) -> str:
        if self.best:
            return f"best {self.best.capitalize()}"
        if self.sensitivity:
            return f"sensitivity {self.sensitivity:g}"
        return f"specificity {self.specificity:g}"

    @property
    def name(self) -> str:
        return f"{self.aim} in {self.cohort}" if self.cohort else self.aim


def _is_share(value: float) -> float:
    if not 0 < value < 1:
        raise ValueError(f"give a share between 0 and 1, not {value:g}. Write 0.66 for 66%.")
    return value


Share = Annotated[float, AfterValidator(_is_share)]


class GoalsSpec(Section):
    sensitivity: Share | None = None
    specificity: Share | None = None
    threshold: float | None = None
    alpha: float = Field(0.05, gt=0, lt=0.5)
    power: float = Field(0.8, ge=0.5, lt=1)
    expected: dict[Literal["sensitivity", "specificity"], Share] = {}

    @model_validator(mode="after")
    def _a_goal(self) -> Self:
        if not self.each:
            raise ValueError("give a goal for `sensitivity`, `specificity` or both.")
        return self

    @property
    def each(self) -> dict[str, float]:
        named = {"sensitivity": self.sensitivity, "specificity": self.specificity}
        return {name: goal for name, goal in named.items() if goal is not None}


class SamplingSpec(Section):
    stratum: str | None = None
    among: Literal["events", "non_events", "everyone"] | None = None
    shares: dict[Level, Annotated[float, Field(gt=0)]] = {}
    prevalence: Share | None = None
    weighted_fit: bool = True

    @model_validator(mode="after")
    def _complete(self) -> Self:
        empty = not (self.stratum or self.prevalence or self.among)
        if empty or bool(self.stratum) != bool(self.shares):
            raise ValueError("give a `stratum` with its `shares`, a `prevalence`, or both.")
        if self.shares and abs((total := sum(self.shares.values())) - 1) > 0.011:
            raise ValueError(f"the `shares` add up to {total:g}. They must add up to 1.")
        if self.stratum and self.prevalence and self.among in (None, "everyone"):
            raise ValueError(
                "the `shares` of all patients already determine the prevalence. Remove "
                "`prevalence`, or say that the shares are `among: non_events` or `among: events`."
            )
        return self


class SecondTest(Section):
    sensitivity: Share
    specificity: Share


def _number_or_rule(given: object) -> object:
    if isinstance(given, dict | CutRule | None):
        return given and CutRule.model_validate(given)
    try:
        if math.isfinite(number := float(str(given))):
            return number
    except ValueError:
        pass
    raise ValueError("give a cut point, or an aim such as {sensitivity: 0.9}.")


class TriageSpec(Section):
    rule_out: Annotated[float | CutRule | None, BeforeValidator(_number_or_rule)] = None
    rule_in: Annotated[float | CutRule | None, BeforeValidator(_number_or_rule)] = None
    tests: dict[str, SecondTest] = Field(default={}, max_length=3)
    patients: PositiveInt = 10_000


class TransportSpec(Section):
    label: str | None = None
    data: Any = None
    variables: Names = []
    means: dict[str, float] = {}
    rates: dict[str, Annotated[float, Field(gt=0, lt=1)]] = {}

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        from_file = self.data is not None
        if from_file != bool(self.variables) or from_file == bool(self.means):
            raise ValueError(
                "describe the target population in one of two ways. Either give a file of its "
                "patients as `data`, with the `variables` to balance, or give the variables' "
                "`means`."
            )
        return self


class GateSpec(Section):
    share: float = Field(0.05, gt=0, lt=0.5)
    predictors: Names | None = None


class PartialSpec(Section):
    """The lowest specificity, or sensitivity, of the range that a partial AUC covers."""

    specificity: float | None = Field(default=None, ge=0, lt=1)
    sensitivity: float | None = Field(default=None, ge=0, lt=1)

    @property
    def floors(self) -> dict[str, float]:
        named = {"partial_auc": self.specificity, "partial_auc_by_sensitivity": self.sensitivity}
        return {name: floor for name, floor in named.items() if floor is not None}


class ReferenceSpec(Section):
    model: str
    threshold: float | None = None


class ImportanceSpec(Section):
    model: str
    forward: Annotated[
        OneOrMore[PositiveInt], AfterValidator(lambda sizes: sorted(set(sizes)))
    ] = []


class OtherOutcome(Section):
    outcome: OutcomeSection
    models: Names | None = Field(None, min_length=1)


Step = Literal["quantile", "knn_impute", "normalise", "smote", "pca"]
Switch = Annotated[
    Literal["true", "false", "tune"], BeforeValidator(lambda given: str(given).lower())
]


class TuningSpec(Section):
    random: int = Field(5, ge=1, le=1000)
    grid: bool = True
    folds: int = Field(4, ge=2, le=20)
    measure: Literal["log_loss", "brier", "auc", "average_precision", "f1"] = "log_loss"
    steps: dict[Step, Switch] = {}
    class_weight: Literal["balanced"] | None = None


MissingRule = Annotated[
    Literal["multiple", "median", "knn", "complete_case", "no", "category"],
    BeforeValidator(lambda given: "no" if given is False else given),
]


class External(Section):
    data: Any
    label: str | None = None
    columns: dict[str, str] = {}
    derive: dict[str, str] = {}
    dictionary: Any = None
    outcome: OutcomeSection | None = None
    exclude: list[Exclusion] | None = None
    id: str | None = None
    independent_rows: bool = False
    same_ids: bool | None = None
    update: bool | None = None
    only: Literal["events", "non_events"] | None = None
    sampling: SamplingSpec | None = None
    weights: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _just_data(cls, given: Any) -> Any:
        return given if isinstance(given, dict) else {"data": given}


class CrossValidationSpec(Section):
    method: Literal["cv"]
    folds: int = Field(5, ge=2, le=50)
    repeats: int = Field(1, ge=1, le=1000)  # planning puts in a default that suits the cohort


class BootstrapSpec(Section):
    method: Literal["bootstrap"]
    replicates: int = Field(200, ge=10, le=10_000)


class HoldoutSpec(Section):
    method: Literal["holdout"]
    share: float | None = Field(None, gt=0, lt=1)
    column: str | None = None
    start: str | None = Field(None, alias="from")
    values: OneOrMore[Level] | None = None

    @model_validator(mode="before")
    @classmethod
    def _dates_as_text(cls, given: Any) -> Any:
        return {**given, "from": str(given["from"])} if given.get("from") is not None else given

    @model_validator(mode="after")
    def _one_rule(self) -> Self:
        rules = sum(rule is not None for rule in (self.start, self.values))
        if rules != (self.column is not None) or (self.column and self.share):
            raise ValueError(
                "hold out a random `share`, or name a `column` with either `from` (a date or a "
                "number) or `values`."
            )
        return self


class ClusterSpec(Section):
    method: Literal["cluster"]
    folds: int | None = Field(None, ge=2, le=50)  # of whole sites; by default, one site each


class NoValidationSpec(Section):
    method: Literal["none"]


ValidationSpec = CrossValidationSpec | BootstrapSpec | HoldoutSpec | ClusterSpec | NoValidationSpec
VALIDATIONS: dict[str, type[ValidationSpec]] = {
    "cv": CrossValidationSpec,
    "bootstrap": BootstrapSpec,
    "holdout": HoldoutSpec,
    "cluster": ClusterSpec,
    "none": NoValidationSpec,
}


class SampleSizeSpec(Section):
    """What the models were expected to achieve, before these data were seen."""

    auc: float | None = Field(default=None, gt=0.5, lt=1)
    r2: Share | None = None
    shrinkage: Share = 0.9


class ModelSpec(Section):
    """The keys that every model takes."""

    method: str
    label: str | None = None


class StudyFile(Section):
    title: str | None = None
    authors: OneOrMore[str] = []
    source: str | None = None
    manuscript: str | None = None
    bibliography: str | None = None
    simulated: bool = False
    draft: bool = False
    data: Any
    dictionary: Any = None
    id: str | None = None
    independent_rows: bool = False
    cluster: str | None = None
    weights: str | None = None
    outcome: OutcomeSection
    derive: dict[str, str] = {}
    exclude: list[Exclusion] = []
    predictors: Names | None = None
    variable_sets: dict[str, Names] = {}
    missing: Annotated[
        dict[str, MissingRule],
        BeforeValidator(
            lambda given: {"default": given} if isinstance(given, str) else given or {}
        ),
    ] = {}
    models: dict[str, Annotated[Any, _or_just("method")]] = Field(
        min_length=1, max_length=MOST_MODELS
    )
    validation: OneOrMore[Annotated[dict[str, Any], _or_just("method")]] = Field(
        [{"method": "cv"}], min_length=1
    )
    external: dict[str, External] = {}
    subgroups: Names = []
    thresholds: Thresholds = []
    choose_threshold: Annotated[
        OneOrMore[Annotated[CutRule, _or_just("best")]], AfterValidator(_distinct)
    ] = []
    at_sensitivity: Thresholds = []
    partial_auc: PartialSpec = PartialSpec()
    reference: Annotated[ReferenceSpec, _or_just("model")] | None = None
    primary: str | None = None
    featured: Names = []
    tuning: TuningSpec | None = None
    importance: OneOrMore[Annotated[ImportanceSpec, _or_just("model")]] = []
    other_outcomes: list[OtherOutcome] = Field([], max_length=8)
    describe: Names = []
    index_test: str | None = None
    goals: GoalsSpec | None = None
    sampling: SamplingSpec | None = None
    triage: TriageSpec | None = None
    gate: Annotated[GateSpec | None, BeforeValidator(_switch)] = None
    arms: str | None = None
    transport: dict[str, TransportSpec] = Field({}, max_length=6)
    risk_groups: Thresholds = Field([], max_length=6)
    onset: Annotated[OnsetSpec | None, BeforeValidator(_switch)] = None
    watch: WatchSpec | None = None
    auxiliary: Names = []
    imputations: int = Field(20, ge=2, le=200)
    instability: bool | Names | None = None
    sample_size: SampleSizeSpec = SampleSizeSpec()
    r_bundle: bool | None = None
    min_cell: int | None = Field(None, ge=2, le=100)
    seed: int = Field(1, ge=0)

    @property
    def cut_rules(self) -> list[CutRule]:
        ends = (self.triage.rule_out, self.triage.rule_in) if self.triage else ()
        return _distinct(
            [*self.choose_threshold, *(end for end in ends if isinstance(end, CutRule))]
        )

    @property
    def diagnostic(self) -> bool:
        """Whether it is reported as a study of diagnostic accuracy too."""
        own = (self.index_test, self.goals, self.sampling, self.triage, self.gate, self.arms)
        others = (each.only or each.sampling for each in self.external.values())
        return any((*own, *others, *(rule.indeterminate for rule in self.exclude)))

    @model_validator(mode="after")
    def _default_rule_is_general(self) -> Self:
        if self.missing.get("default") in ("no", "category"):
            raise ValueError(
                "`no` and `category` are rules for one variable, as in `missing: {smoker: no}`."
            )
        return self
