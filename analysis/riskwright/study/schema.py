"""The keys of a study file. A model's own options are declared beside that model."""

from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeFloat,
    PositiveInt,
    model_validator,
)

from riskwright.study.document import Level, OneOrMore, Section
from riskwright.study.outcome import OutcomeSpec

MOST_MODELS = 60


def _is_risk(threshold: float) -> float:
    if not 0 < threshold < 1:
        raise ValueError(f"a threshold is a risk between 0 and 1, not {threshold:g}: 0.1 for 10%.")
    return threshold


def _distinct(items: list[Any]) -> list[Any]:
    return list(dict.fromkeys(items))


def _or_just(key: str) -> BeforeValidator:
    """Let a section be given as the value of its main key."""
    return BeforeValidator(lambda v: {key: v} if isinstance(v, str) else v)


def _switch(given: object) -> object:
    """`true` is a section with its defaults."""
    return {"true": {}, "false": None}.get(str(given).lower(), given)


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

    @model_validator(mode="after")
    def _one_rule(self) -> Self:
        if sum(rule is not None for rule in (self.when, self.after_first, self.missing_over)) != 1:
            raise ValueError("give one of `when`, `after_first` and `missing_over`.")
        if (self.whole and not self.when) or (self.share and not self.whole):
            raise ValueError(
                "`whole` widens a `when` to its groups, and `share` goes with `whole`."
            )
        if (self.after_first is None) != (self.order is None):
            raise ValueError(
                "`after_first` names a patient or admission, and needs the column that gives "
                "their `order`."
            )
        return self


class CutRule(Section):
    """How a threshold is chosen on training rows."""

    best: Literal["f1", "youden"] | None = None
    sensitivity: float | None = Field(default=None, gt=0, le=1)

    @model_validator(mode="after")
    def _one_aim(self) -> Self:
        if (self.best is None) == (self.sensitivity is None):
            raise ValueError("give `f1`, `youden`, or an aim such as {sensitivity: 0.9}.")
        return self

    @property
    def name(self) -> str:
        return (
            f"best {self.best.capitalize()}" if self.best else f"sensitivity {self.sensitivity:g}"
        )


class ReferenceSpec(Section):
    model: str
    threshold: float | None = None


class ImportanceSpec(Section):
    model: str
    forward: Annotated[
        OneOrMore[PositiveInt], AfterValidator(lambda sizes: sorted(set(sizes)))
    ] = []


class OtherOutcome(Section):
    outcome: Annotated[OutcomeSpec, _or_just("column")]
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


Gaps = Annotated[
    Literal["median", "knn", "complete_case", "no", "category"],
    BeforeValidator(lambda given: "no" if given is False else given),
]


class External(Section):
    data: Any
    label: str | None = None
    columns: dict[str, str] = {}
    derive: dict[str, str] = {}
    dictionary: Any = None
    outcome: Annotated[OutcomeSpec, _or_just("column")] | None = None
    exclude: list[Exclusion] | None = None
    same_ids: bool = False

    @model_validator(mode="before")
    @classmethod
    def _just_data(cls, given: Any) -> Any:
        return given if isinstance(given, dict) else {"data": given}


class CrossValidationSpec(Section):
    method: Literal["cv"]
    folds: int = Field(5, ge=2, le=50)
    repeats: int = Field(1, ge=1, le=1000)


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


class NoValidationSpec(Section):
    method: Literal["none"]


ValidationSpec = CrossValidationSpec | BootstrapSpec | HoldoutSpec | NoValidationSpec
VALIDATIONS: dict[str, type[ValidationSpec]] = {
    "cv": CrossValidationSpec,
    "bootstrap": BootstrapSpec,
    "holdout": HoldoutSpec,
    "none": NoValidationSpec,
}


class ModelSpec(Section):
    """The keys that every model takes."""

    method: str
    label: str | None = None


class StudyFile(Section):
    title: str | None = None
    authors: OneOrMore[str] = []
    source: str | None = None
    simulated: bool = False
    data: Any
    dictionary: Any = None
    id: str | None = None
    cluster: str | None = None
    outcome: Annotated[OutcomeSpec, _or_just("column")]
    derive: dict[str, str] = {}
    exclude: list[Exclusion] = []
    predictors: Names | None = None
    variable_sets: dict[str, Names] = {}
    missing: Annotated[
        dict[str, Gaps],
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
    reference: Annotated[ReferenceSpec, _or_just("model")] | None = None
    featured: Names = []
    tuning: TuningSpec | None = None
    importance: OneOrMore[Annotated[ImportanceSpec, _or_just("model")]] = []
    other_outcomes: list[OtherOutcome] = Field([], max_length=8)
    risk_groups: Thresholds = Field([], max_length=6)
    onset: Annotated[OnsetSpec | None, BeforeValidator(_switch)] = None
    watch: WatchSpec | None = None
    seed: int = Field(1, ge=0)

    @model_validator(mode="after")
    def _defaults_that_can_be(self) -> Self:
        if self.missing.get("default") in ("no", "category"):
            raise ValueError(
                "`no` and `category` are rules for one variable, as in `missing: {smoker: no}`."
            )
        return self
