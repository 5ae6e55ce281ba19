"""A method: its options in the study file, and the register of them."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Mapping
from typing import Any, ClassVar, Self

from riskwright.arrays import Floats
from riskwright.measures.base import Output
from riskwright.models.base.links import Link
from riskwright.models.base.outcomes import events_of
from riskwright.models.preprocessing.coding import Coding
from riskwright.models.training import Fitted, Training
from riskwright.outcomes import Binary, Outcome
from riskwright.results.tables.model import Description
from riskwright.study import Variable
from riskwright.study.schema import ModelSpec

# One thing that was done before or after a fit: {"step": its code, and plain values}.
# render/prose/model_steps.py has the sentence for each code.
type Step = dict[str, Any]


class Method(ModelSpec):
    """A way to make a model. Its pydantic fields are its options in the study file.

    A method that learns from predictors should extend `riskwright.models.learned.Learned`, which
    does the coding and imputation. Its class variables and properties tell the rest of riskwright
    what sort of method it is, so that no other code needs to know its name.
    """

    learns: ClassVar[bool] = True  # false if it only applies predictions or a model that exist
    baseline: ClassVar[bool] = False  # it gives everyone the same prediction, for others to beat
    regression: ClassVar[bool] = False  # it has an equation, and suits the optimism bootstrap
    costly: ClassVar[bool] = False  # it is slow, so fits that only refine an interval are skipped
    by_rank: ClassVar[bool] = False  # only the order of a predictor's values matters to it
    takes_weights: ClassVar[bool] = False  # its fit uses `training.weights`
    uses_sites: ClassVar[bool] = False  # its fit uses `training.sites`

    @abstractmethod
    def fit(self, training: Training) -> Fitted:
        """Fit the model to these rows. Raises FitError, with advice, if that can't be done."""

    @abstractmethod
    def describe(self) -> Description | str:
        """Name the model for the report.

        Returns
        -------
        str or Description
            For a method of your own, a noun phrase that completes "The model was ...", such as "a
            naive Bayes classifier". The built-in methods give a code with its options, and
            render/prose/model_descriptions.py has the phrase for each code.
        """

    def reported_steps(self, outcome: Outcome) -> list[Step]:
        """What is done before and after the fit, for the report's Methods."""
        return []

    def reported_search(self) -> dict[str, Any] | None:
        """How its hyperparameters are searched, in plain values. None if there is no search."""
        return None

    @property
    def citation(self) -> str | None:
        """The key of its source in reports/references.bib."""
        return None

    @property
    def selects(self) -> bool:
        """Whether a fit may drop some of the predictors that it is offered."""
        return False

    @property
    def by_cause(self) -> bool:
        """Whether, given competing events, it fits a Cox-type model to each cause."""
        return False

    @property
    def own_classifier(self) -> bool:
        """Whether it fits a classifier that the user passed from Python."""
        return False

    @property
    def shrinks(self) -> bool:
        """Whether its coefficients are multiplied by a shrinkage factor after the fit."""
        return False

    @property
    def has_local_coefficients(self) -> bool:
        """Whether each patient has coefficients of their own, as in a LocalGLMnet."""
        return False

    @property
    def weighs_members(self) -> bool:
        """Whether it learns a weight for each of its members, as a super learner does."""
        return False

    @property
    def link(self) -> Link | None:
        """The link function, if it is a regression that has one."""
        return None

    @property
    def adjustment(self) -> str | None:
        """The expression that its output is put through, if there is one."""
        return None

    @property
    def no_interval(self) -> tuple[str, str]:
        """For a coefficient that has no interval: the name of its method, and the reason."""
        return "penalised", "a penalised coefficient is biased on purpose"

    def columns(self) -> list[str] | None:
        """The columns or variable sets that it names. None means the study's predictors."""
        return None

    def extra_columns(self) -> dict[str, list[str]]:
        """The columns that its other options name, such as `strata`, by option."""
        return {}

    def further_inputs(self) -> list[str]:
        """The variables that a prediction needs, though they are not terms."""
        return []

    def fitting_only_inputs(self) -> list[str]:
        """The variables that fitting needs, but a prediction does not."""
        return []

    @property
    def can_overfit(self) -> bool:
        """Whether it can fit its training rows far better than new ones."""
        return self.learns and not self.regression

    def overfits(self, coding: Coding, outcome: Outcome) -> bool:
        """Whether its predictions of its own training rows are too good to learn more from."""
        events = events_of(outcome)
        size = len(outcome) if events is None else min(events.sum(), (~events).sum())
        return self.can_overfit or (self.learns and bool(2 * len(coding.terms) > size))

    @property
    def unpenalised(self) -> bool:
        """Whether it estimates each term's coefficient freely, with its standard error."""
        return False

    def problem(self, variables: Mapping[str, Variable]) -> tuple[str, str] | None:
        """If an option does not suit these variables: its name, and a message that says why."""
        return None

    def mismatch(self, outcome: Outcome) -> tuple[str, str] | None:
        """If an option does not suit this outcome: its name, and a message that says why."""
        return None

    def output(self) -> Output:
        """Whether it predicts a "risk", or a "score" that only ranks patients."""
        return "risk"

    def own_thresholds(self) -> list[float]:
        """The thresholds that come with the model, such as those of a published score."""
        return []

    def member_names(self) -> list[str]:
        """The study's other models that it is built from."""
        return []

    def quick_refitter(self, training: Training) -> Callable[[Floats], Fitted | None] | None:
        """A quick way to fit bootstrap samples of these rows, or None if the method has none.

        The function takes the number of times that each row was drawn. It returns None for a
        sample that must be fitted in the ordinary way.
        """
        return None

    def with_tuning_fixed(self, fitted: Fitted) -> Self:
        """The same method, with its hyperparameters fixed at the values that this fit chose."""
        return self

    def within(self, names: Collection[str]) -> Self:
        """The same method, without any option that names a variable other than these."""
        return self


# Every registered method, by its name in the study file and then by kind of outcome.
METHODS: dict[str, dict[type[Outcome], type[Method]]] = {}


def method[M: type[Method]](*names: str, outcome: type[Outcome] = Binary) -> Callable[[M], M]:
    """Register a `Method` class, so that a study file can name it.

    Parameters
    ----------
    *names : str
        The values of `method:` that choose this class.
    outcome : type of Outcome, default Binary
        The kind of outcome that it fits. Repeat the decorator for each further kind.

    Returns
    -------
    callable
        A class decorator, which returns the class unchanged.
    """

    def register(options: M) -> M:
        for name in names:
            METHODS.setdefault(name, {})[outcome] = options
        return options

    return register


def method_for(name: str, outcome: Outcome) -> type[Method]:
    """The class that is registered under this name for this outcome's kind."""
    by_kind = METHODS[name]
    return next(by_kind[kind] for kind in type(outcome).__mro__ if kind in by_kind)
