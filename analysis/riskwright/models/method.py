"""A method: its options in the study file, and the register of them."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Mapping
from typing import ClassVar, Self

from riskwright.arrays import Floats
from riskwright.measures.base import Scale
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.training import Fitted, Training
from riskwright.outcomes import Binary, Outcome
from riskwright.study import Variable
from riskwright.study.schema import ModelSpec


class Method(ModelSpec):
    """A model's options in the study file, and what it does with them."""

    learns: ClassVar[bool] = True
    regression: ClassVar[bool] = False  # it has an equation, and suits the optimism bootstrap
    costly: ClassVar[bool] = False  # so it is spared fits that only refine an interval
    by_rank: ClassVar[bool] = False  # only the order of a predictor's values matters to it
    no_interval: ClassVar[tuple[str, str]] = (
        "penalised",
        "a penalised coefficient is biased on purpose",
    )

    @abstractmethod
    def fit(self, training: Training) -> Fitted: ...

    @abstractmethod
    def describe(self) -> str:
        """For the report's Methods: a phrase that follows the model's name and "was"."""

    def columns(self) -> list[str] | None:
        """The columns or variable sets that it names. None means the study's predictors."""
        return None

    def extra_columns(self) -> dict[str, list[str]]:
        """By option, the columns that it needs besides those."""
        return {}

    def further_inputs(self) -> list[str]:
        """The variables that a prediction needs, though they are not terms."""
        return []

    def training_aids(self) -> list[str]:
        """Those that only fitting looks at."""
        return []

    def addenda(self, outcome: Outcome) -> list[str]:
        """Sentences for the report's Methods, on what comes before and after the fit."""
        return []

    @property
    def remembers(self) -> bool:
        """Whether it can fit its training rows far better than new ones."""
        return self.learns and not self.regression

    def overfits(self, coding: Coding, outcome: Outcome) -> bool:
        """Whether its predictions of its own training rows are too good to learn more from."""
        rarer = min(outcome.events.sum(), (~outcome.events).sum())
        return self.remembers or (self.learns and bool(2 * len(coding.terms) > rarer))

    @property
    def unpenalised(self) -> bool:
        """Whether it estimates each term's coefficient freely, with its standard error."""
        return False

    def problem(self, variables: Mapping[str, Variable]) -> tuple[str, str] | None:
        """The option, and the reason, if it does not suit these variables."""
        return None

    def mismatch(self, outcome: Outcome) -> tuple[str, str] | None:
        """The same, if it does not suit this outcome."""
        return None

    def output(self) -> Scale:
        return "risk"

    def own_thresholds(self) -> list[float]:
        return []

    def member_names(self) -> list[str]:
        """The study's other models that it is built from."""
        return []

    def reweigher(self, training: Training) -> Callable[[Floats], Fitted | None] | None:
        """If it has one, a quicker way to the fit to these rows, each taken so many times.

        That gives None for a sample which needs the ordinary way.
        """
        return None

    def settled(self, fitted: Fitted) -> Self:
        """With whatever that fit tuned now fixed."""
        return self

    def within(self, names: Collection[str]) -> Self:
        """For a fit to these variables only."""
        return self


# By name, and then by kind of outcome.
METHODS: dict[str, dict[type[Outcome], type[Method]]] = {}


def method[M: type[Method]](*names: str, outcome: type[Outcome] = Binary) -> Callable[[M], M]:
    """Register a class of options under its names in the study file."""

    def register(options: M) -> M:
        for name in names:
            METHODS.setdefault(name, {})[outcome] = options
        return options

    return register
