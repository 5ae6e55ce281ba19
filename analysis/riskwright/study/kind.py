"""What a kind of outcome must supply, and the register of kinds.

A kind is the study file's `outcome:` section, and all that follows from it. The kinds themselves
are in `riskwright.kinds`, high in the layers, since they name readers and models. The layers
between call them only through this class, which is why a few types here are `Any`.
"""

from abc import abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache
from typing import Any, ClassVar

from pydantic import ValidatorFunctionWrapHandler, model_validator
from pydantic.fields import FieldInfo

from riskwright.discovery import import_all
from riskwright.errors import suggest
from riskwright.outcomes import Outcome
from riskwright.results import Finding
from riskwright.study.dictionary import Variable
from riskwright.study.document import Key, Section

Conflicts = Iterator[tuple[Key, str]]  # each is a place in the study file, and what is wrong there

# Study keys that suit only some outcomes. `external.only` is that key in any external cohort.
FOR_TIMES = ("onset", "watch", "risk_groups")
FOR_BINARY = (
    "weights",
    "external.weights",
    "sampling",
    "triage",
    "gate",
    "arms",
    "external.only",
    "external.sampling",
    "exclude.indeterminate",
)
FOR_ONE_OUTCOME = (
    "importance",
    "other_outcomes",
    "index_test",
    "goals",
    "tuning",
    "at_sensitivity",
    "instability",
)
FOR_EVENTS = (
    "thresholds",
    "choose_threshold",
    "partial_auc",
    "transport",
    "sample_size",
    "r_bundle",
    "min_cell",
)


class OutcomeKind(Section):
    """One study's `outcome:` section. Each subclass that is marked `@outcome_kind` is a kind.

    A subclass's fields are its keys, and its validators are their checks. It must set `kind`,
    `outcome_type`, `reader`, `lead_measure`, `compared` and `analyses`, and define `name` and
    `columns`. The defaults of the rest suit an outcome that is not an event.
    `OutcomeKind.model_validate` returns an instance of whichever kind the keys call for.
    """

    kind: ClassVar[str]  # its name in the results, and by default its `type:` in the study file
    precedence: ClassVar[int] = 10  # where several kinds claim a section, the highest has it
    outcome_type: ClassVar[type[Outcome]]  # methods of fitting are registered by this class
    reader: ClassVar[Callable[..., Any]]  # a subclass of cohort.endpoints.readers.OutcomeReader

    lead_measure: ClassVar[str]  # the report leads with it
    compared: ClassVar[tuple[str, ...]]  # the measures on which models are compared in pairs
    compares_every_pair: ClassVar[bool] = True  # or else each model with the first alone
    shown_by_fold: ClassVar[tuple[str, ...]] = ()  # measures; by default, those compared
    compared_in_subgroups: ClassVar[tuple[str, ...]] = ()  # the same
    pools_sites: ClassVar[bool] = True  # whether `validation: cluster` suits it

    # Modules of `riskwright.analyses`, in the order in which they run.
    analyses: ClassVar[tuple[str, ...]]
    checked_in_r: ClassVar[bool] = False  # whether crosscheck/ knows its measures
    analyses_as_other: ClassVar[tuple[str, ...]] = ()  # if none, it can't be in `other_outcomes`

    # By study key, the reason why it is refused. A kind allows a key by leaving it out.
    refused_keys: ClassVar[Mapping[str, str]] = dict.fromkeys(
        (*FOR_TIMES, *FOR_BINARY, *FOR_ONE_OUTCOME, *FOR_EVENTS),
        "this is not available for the study's `type` of outcome. Remove it.",
    )
    refused_options: ClassVar[tuple[str, ...]] = ("screen", "adjust", "to_risk")  # of models
    default_models: ClassVar[tuple[str, ...]] = ()  # the methods that `init` writes in a draft
    plain_regression: ClassVar[str | None] = None  # the method that is its unpenalised regression
    event_phrase: ClassVar[str] = "the event"  # as in "120 have the event"

    label: str | None = None

    # Choosing a kind, and checking its keys

    @classmethod
    def claims(cls, keys: Mapping[str, Any]) -> bool:
        """Return whether a section is of this kind. `keys` are those that were given a value."""
        return bool(keys.get("type") == cls.kind)

    @classmethod
    def requirement(cls) -> str:
        """Return what follows "this method needs", for a method that suits only this kind."""
        return f"an outcome with `type: {cls.kind}`"

    @classmethod
    def distinguishing_keys(cls) -> str:
        """Return what follows "the study's outcome has", for a cohort with another kind."""
        return f"`type: {cls.kind}`"

    @classmethod
    def misplaced(cls, key: str) -> str:
        """Return the message for a key that belongs to another kind."""
        return f"`{key}` does not go with {cls.distinguishing_keys()}. Remove it."

    @classmethod
    def suggested_fields(cls) -> dict[str, FieldInfo]:
        """A misspelt key may have been meant for any kind."""
        return {n: f for kind in kinds() for n, f in kind.model_fields.items()}

    @model_validator(mode="wrap")
    @classmethod
    def _as_its_kind(cls, given: Any, handler: ValidatorFunctionWrapHandler) -> Any:
        if not isinstance(given, dict):
            return handler(given)
        stated = {key: value for key, value in given.items() if not _is_empty(value)}
        if cls is OutcomeKind:
            return _kind_for(stated).model_validate(given)
        foreign = _written(cls.suggested_fields()) - _written(cls.model_fields)
        section = handler({key: value for key, value in given.items() if key not in foreign})
        for key in (key for key in stated if key in foreign):
            raise ValueError(cls.misplaced(key))
        return section

    def conflicts(self) -> Conflicts:
        """Yield what makes this section unfit to be a study's own outcome."""
        yield from ()

    def disagreements(self, external: OutcomeKind) -> Conflicts:
        """Yield the ways in which an external cohort's own section is not the same outcome."""
        if external.kind != self.kind:
            yield (), f"the study's outcome has {self.distinguishing_keys()}. Make this one agree."

    # What the section says

    @property
    @abstractmethod
    def name(self) -> str:
        """The outcome's name in the results."""

    @property
    @abstractmethod
    def columns(self) -> list[str]:
        """The columns that tell how a patient fared. None of them may be a predictor."""

    @property
    def design_columns(self) -> dict[str, Key]:
        """Its other columns, which are known at the start, each with the key that names it."""
        return {}

    @property
    def all_columns(self) -> list[str]:
        return [*self.columns, *self.design_columns]

    @property
    def horizons(self) -> list[float]:
        """The times by which risk is predicted, if any."""
        return []

    @property
    def labels(self) -> list[str]:
        """The names of the outcomes that are predicted together, if there are several."""
        return []

    def time_unit(self, dictionary: Mapping[str, Variable]) -> str | None:
        """Return the unit of the horizons, if the study or its dictionary states one."""
        return None

    def title(self, variables: Mapping[str, Variable]) -> str:
        """Return what the report calls the outcome."""
        return self.label or variables[self.name].label or self.name

    def stored_keys(self, by_alias: bool = True) -> dict[str, Any]:
        """Return the section as the results record it, with its defaults filled in."""
        return self.model_dump(by_alias=by_alias)

    def stored_facts(self) -> dict[str, Any]:
        """Return its part of the results' `outcome` table."""
        facts = {"horizons": self.horizons, "competing": False, "labels": self.labels}
        return facts | {
            "kind": self.kind,
            "lead_measure": self.lead_measure,
            "checked_in_r": self.checked_in_r,
        }

    # Its part in planning a run

    def with_default_models(self, models: Mapping[str, Any]) -> dict[str, Any]:
        """Return the study's `models`, and any that every study of this kind also fits."""
        return dict(models)

    def model_entry(self, given: Any) -> Any:
        """Return an entry of `models`, with any shorthand of this kind written out."""
        return given

    @classmethod
    def draft_models(cls, cohort: Any) -> list[str]:
        """Return the methods that `init` suggests for this `Cohort`."""
        return list(cls.default_models)

    def default_thresholds(self, outcome: Any) -> list[float]:
        """Return the risk thresholds for a study that gives none, from its cohort's outcome."""
        return []

    def leakage(self, outcome: Any, columns: Mapping[str, Any]) -> Any:
        """Return what the columns give away of the outcome, or None if this is not checked.

        The result has the `evidence` and `strongest` of `cohort.checks.leakage.Leakage`.
        """
        return None

    def further_columns(self) -> dict[str, Key]:
        """Return the columns that `complete` needs and nothing else names, each with its key."""
        return {}

    def complete(
        self, cohort: Any, predictors: Collection[str], risks: Collection[str], site: str | None
    ) -> Any:
        """Return the `Cohort`, with whatever its outcome needs to know of the other variables.

        `predictors` are the study's predictors and its existing predictions. `risks` are those
        among them that are predicted risks. `site` is its `cluster`.
        """
        return cohort

    def calendar(self, study: Any, development: Any) -> Any:
        """Return the `Calendar` of the development cohort, if the outcome has a time."""
        return None

    def size_problems(self, plan: Any) -> Iterator[str]:
        """Yield a message for each way in which the `Plan`'s cohorts are too small to run."""
        yield from ()

    def size_findings(self, plan: Any) -> Iterator[Finding]:
        """Yield a finding for each way in which the `Plan`'s cohorts are too small to trust."""
        yield from ()


KINDS: dict[str, type[OutcomeKind]] = {}


def outcome_kind[K: type[OutcomeKind]](kind: K) -> K:
    """Register a kind of outcome. A file in `riskwright.kinds` is imported with no listing."""
    KINDS[kind.kind] = kind
    return kind


@cache
def _import_kinds() -> None:
    import_all("riskwright.kinds")


def kinds() -> list[type[OutcomeKind]]:
    """Return every registered kind, from the lowest precedence to the highest."""
    _import_kinds()
    return sorted(KINDS.values(), key=lambda kind: (kind.precedence, kind.kind))


def kind_of(outcome_type: type[Outcome]) -> type[OutcomeKind]:
    """Return the kind whose reader gives this class of outcome."""
    return next(kind for kind in kinds() if issubclass(outcome_type, kind.outcome_type))


def _kind_for(keys: Mapping[str, Any]) -> type[OutcomeKind]:
    typed = [kind.kind for kind in kinds() if "type" in kind.model_fields]
    if typed and "type" in keys and keys["type"] not in typed:
        raise ValueError(f"unknown `type` {keys['type']!r}. {suggest(str(keys['type']), typed)}")
    return [kind for kind in kinds() if kind.claims(keys)][-1]


def _written(fields: Mapping[str, FieldInfo]) -> set[str]:
    return {field.alias or name for name, field in fields.items()}


def _is_empty(value: object) -> bool:
    return value is None or (isinstance(value, str | list | tuple) and not value)
