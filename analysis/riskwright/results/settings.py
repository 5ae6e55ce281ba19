"""The settings in run.json that a report reads. The file holds the whole study."""

from pydantic import BaseModel, ConfigDict


class _Settings(BaseModel):
    model_config = ConfigDict(extra="ignore", frozen=True, defer_build=True)


class ExclusionRule(_Settings):
    reason: str
    when: str | None
    whole: str | None
    share: float | None
    after_first: str | None
    order: str | None
    missing_over: float | None
    duplicates: bool
    indeterminate: bool


class Sampling(_Settings):
    stratum: str | None
    among: str | None
    shares: dict[str, float]
    prevalence: float | None


class CohortSettings(_Settings):
    """What the study's own cohort and an external one both have."""

    dictionary: str | None
    derive: dict[str, str]
    columns: dict[str, str] = {}
    exclude: list[ExclusionRule] | None  # None in an external cohort that takes the study's
    sampling: Sampling | None
    weights: str | None = None
    only: str | None = None
    same_ids: bool | None = None


class Goals(_Settings):
    sensitivity: float | None
    specificity: float | None
    alpha: float
    power: float
    expected: dict[str, float]


class SecondTest(_Settings):
    sensitivity: float
    specificity: float


class Triage(_Settings):
    tests: dict[str, SecondTest]
    patients: int


class Watch(_Settings):
    model: str
    threshold: float | None
    cut_off: float | None
    share_to_come: float | None
    capacity: int | None
    dates: list[str]


class Onset(_Settings):
    choose: str
    replicates: int


class ModelChoice(_Settings):
    """The reference model, or one whose predictors' importance is asked for."""

    model: str
    threshold: float | None = None


class ModelSettings(_Settings):
    thresholds: list[float] = []
    steps: dict[str, str] = {}
    class_weight: str | None = None
    shrink: object = None
    select: object = None
    screen: object = None


class Population(_Settings):
    rates: dict[str, float]


class Gate(_Settings):
    share: float


class SampleSize(_Settings):
    shrinkage: float


class Settings(CohortSettings):
    """The study as it ran, with its defaults filled in."""

    title: str | None
    authors: list[str]
    source: str | None
    manuscript: str | None
    bibliography: str | None
    simulated: bool
    id: str | None
    cluster: str | None
    outcome: dict[str, object]  # its keys depend on its kind
    missing: str | None
    missing_by_variable: dict[str, str]
    imputations: int
    auxiliary: list[str] = []
    models: dict[str, ModelSettings]
    external: dict[str, CohortSettings]
    subgroups: list[str]
    describe: list[str]
    thresholds: list[float]
    choose_threshold: list[object]
    at_sensitivity: list[float]
    partial_auc: dict[str, float | None]
    reference: ModelChoice | None
    primary: str | None = None
    featured: list[str]
    importance: list[ModelChoice]
    goals: Goals | None
    triage: Triage | None
    gate: Gate | None
    transport: dict[str, Population]
    onset: Onset | None
    watch: Watch | None
    sample_size: SampleSize
    min_cell: int | None

    def cohort(self, name: str) -> CohortSettings:
        """An external cohort's settings, or else the study's own."""
        return self.external.get(name, self)

    def exclusions(self, cohort: str) -> list[ExclusionRule]:
        """The rules that were applied to that cohort, in order."""
        own = self.cohort(cohort).exclude
        return self.exclude or [] if own is None else own
