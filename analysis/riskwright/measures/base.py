"""What a measure is, and the register of them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any, Literal, cast

import numpy as np

from riskwright.arrays import Flags, Floats, Integers
from riskwright.errors import Undefined
from riskwright.outcomes import AtHorizon, Observations, Tally, Weighted, YesOrNo

Scale = Literal["risk", "score"]  # a probability, or a number of which only the order matters
Output = Literal["risk", "score", "value"]  # or else a value in the outcome's own unit
FEWEST_CLUSTERS = 5  # for robust errors, which with fewer are mostly noise
ANY = (-np.inf, np.inf)


@dataclass(frozen=True, eq=False)
class Scored[Seen: Observations = YesOrNo]:
    """The rows that a measure is computed on: an outcome and a prediction for each.

    Attributes
    ----------
    outcome : Observations
        What was observed, with each row's weight. Its class is the one that the measure declared,
        or a subclass: by default `YesOrNo`. Use `outcome.weigh` for any sum over rows, so that the
        measure is right under censoring and stratified sampling.
    values : array of float
        Each row's prediction. A higher value means a higher risk, or a higher outcome.
    units : array of int, or None
        A code for each row's patient, where some patients have several rows.
    folds : array of int, or None
        Which fit predicted each row, where there were several. Predictions of two fits must not
        be ranked against each other.
    """

    outcome: Seen
    values: Floats
    units: Integers | None = None
    folds: Integers | None = None
    linear: Floats | None = None  # a hazard model's log(-log(1 - risk)), before any rounding
    earlier: Floats | None = None  # its risks at the `EARLIER` shares of the horizon
    cuts: Floats | None = None  # the thresholds that each row's fit chose, one for each rule
    sites: Integers | None = None  # a code for each row's site, if the study has a `cluster`
    memo: dict[object, Any] = field(default_factory=dict, repr=False)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def events(self) -> Flags:
        """Whether each row is known to have had the event. Only for an outcome with events."""
        return cast(YesOrNo, self.outcome).events

    @property
    def timed(self) -> AtHorizon:
        """The outcome, typed for a measure that declares `outcome=AtHorizon`."""
        return cast(AtHorizon, self.outcome)

    def take(self, rows: Integers) -> Scored[Seen]:
        """Return the outcomes, predictions, patients and sites of the rows at these positions."""
        units, sites = (None if own is None else own[rows] for own in (self.units, self.sites))
        return Scored(self.outcome.take(rows), self.values[rows], units, sites=sites)

    def with_values(self, values: Floats) -> Scored[Seen]:
        """Return the same rows with other predictions."""
        return Scored(self.outcome, values, self.units, sites=self.sites)

    @cached_property
    def site_shares(self) -> Floats | None:
        """Each site's share of the rows, or None if they are all at one site."""
        if self.sites is None or np.count_nonzero(sizes := np.bincount(self.sites)) < 2:
            return None
        return sizes / len(self.sites)

    @property
    def independent(self) -> bool:
        """Whether intervals take every row as independent of the others."""
        return self.units is None and self.site_shares is None

    @cached_property
    def freedom(self) -> float:
        """The degrees of freedom over sites (Bell and McCaffrey 2002), or else infinity."""
        if (shares := self.site_shares) is None:
            return np.inf
        pulls = shares**2 / (1 - shares)
        return float(1 / (shares @ shares + pulls.sum() ** 2 - pulls @ pulls))

    def by_patient(self, influence: Floats) -> Floats:
        """Sum rows' influence within patients."""
        return influence if self.units is None else np.bincount(self.units, influence).astype(float)

    def by_unit(self, influence: Floats) -> Floats:
        """Sum rows' influence within sites, or else patients. The squares add up to a variance.

        A site's sum is enlarged, because the estimate was drawn toward that site's own value.
        """
        if self.independent:
            return influence
        if influence.ndim == 2:
            return np.column_stack([self.by_unit(column) for column in influence.T])
        if self.sites is None or self.site_shares is None:
            return self.by_patient(influence)
        return np.asarray(np.bincount(self.sites, influence) / np.sqrt(1 - self.site_shares))


def once[T](function: Callable[[Scored[Any]], T]) -> Callable[[Scored[Any]], T]:
    """Share a costly step, or its failure, among the measures of one sample.

    What it returns must not hold the sample, or neither would be freed when it is done with.
    """

    @wraps(function)
    def shared(scored: Scored[Any]) -> T:
        if function not in scored.memo:
            try:
                scored.memo[function] = function(scored)
            except Undefined as reason:
                scored.memo[function] = Undefined(str(reason))
        if isinstance(known := scored.memo[function], Undefined):
            raise Undefined(str(known))
        return cast(T, known)

    return shared


@once
def by_fold(scored: Scored) -> list[Scored]:
    """Return the rows that each fit predicted, as a sample of their own."""
    if scored.folds is None:
        return [Scored(scored.outcome, scored.values, linear=scored.linear)]
    folds = (np.flatnonzero(scored.folds == fold) for fold in np.unique(scored.folds))
    return [
        Scored(
            scored.outcome.take(rows),
            scored.values[rows],
            linear=None if scored.linear is None else scored.linear[rows],
        )
        for rows in folds
    ]


@once
def both_classes(scored: Scored) -> tuple[float, float]:
    """The (weighted) numbers of events and non-events, if there are some of each."""
    events, others = (float(scored.outcome.weigh(r).sum()) for r in (scored.events, ~scored.events))
    if not events or not others:
        raise Undefined("no non-events" if events else "no events")
    return events, others


def flagged(scored: Scored, rule: int) -> Scored:
    """Return the sample with 1 for a prediction at or above its fit's threshold, and else 0."""
    if (flagged, rule) not in scored.memo:
        flags = scored.values >= cast(Floats, scored.cuts)[..., rule]
        scored.memo[flagged, rule] = scored.with_values(flags.astype(float))
    return scored.memo[flagged, rule]


@once
def class_counts(scored: Scored) -> Integers:
    """Return two unweighted counts: the rows not seen to have the event, and those that were."""
    counts = scored.outcome.weights if isinstance(scored.outcome, Tally) else None
    return np.bincount(scored.events, counts, minlength=2).astype(int)


def rarer(scored: Scored) -> int:
    """The number of events, or of known non-events if that is smaller."""
    others, events = class_counts(scored)
    return int(min(events, others - np.count_nonzero(~scored.outcome.known)))


@dataclass(frozen=True)
class Statistic:
    """What a measure returns: its value, and what its confidence interval is made from.

    Subtracting or dividing two statistics of the same rows gives a statistic, by the delta method.

    Attributes
    ----------
    value : float
        The estimate.
    influence : callable
        Returns each row's first-order effect on the value, in the value's own unit. The squares
        add up to its variance. It is a function so that the bootstrap, which needs only values,
        never computes it. It may raise `Undefined`: the estimate then has no interval.
    variance : float, optional
        A model-based variance, which is used instead where every row is a different patient.
    trials : callable, optional
        Returns the denominator of a proportion, for Wilson's interval.
    limits : callable, optional
        Returns the lower and upper limits, for a measure that has no standard error.
    patients : callable, optional
        Returns the number of different patients in that denominator.
    """

    value: float
    influence: Callable[[], Floats]
    variance: float | None = None
    trials: Callable[[], float] | None = None
    limits: Callable[[], tuple[float, float]] | None = None
    patients: Callable[[], int] | None = None

    def __sub__(self, other: Statistic) -> Statistic:
        return Statistic(self.value - other.value, lambda: self.influence() - other.influence())

    def __truediv__(self, other: Statistic) -> Statistic:
        ratio = self.value / other.value
        return Statistic(
            ratio, lambda: (self.influence() - ratio * other.influence()) / other.value
        )

    def bare(self) -> Statistic:
        """Return the value and its computed influence alone, so that other arrays can be freed."""
        try:
            effects = self.influence()
        except Undefined:
            return self
        return Statistic(self.value, lambda: effects)


def mean_of(values: Floats, outcome: Observations) -> Statistic:
    """Return the weighted mean of one value a row, as a statistic.

    A measure that is a mean loss needs nothing else: its interval then allows for censoring,
    sampling weights and repeated patients.

    Parameters
    ----------
    values : array of float
        One finite number for each row. A row whose outcome is unknown has no weight.
    outcome : Observations
        The `outcome` of the `Scored` rows, which holds the weights.

    Returns
    -------
    Statistic
        With equal weights, its standard error is the sample standard deviation over the square
        root of the number of rows.
    """
    mean, n = float(outcome.weigh(values).mean()), len(values)
    return Statistic(mean, lambda: outcome.influence((values - mean) / np.sqrt(n * max(n - 1, 1))))


def mean_for_all(values: Floats | Flags, outcome: Observations) -> Statistic:
    """Return the mean of a value that is known in every row, censored or not."""
    mean, n = float(outcome.weigh_all(values).mean()), len(values)
    return Statistic(
        mean,
        lambda: outcome.sampling_influence((values - mean) / n),
        trials=lambda: n,
    )


@once
def sorted_predictions(scored: Scored[Any]) -> Floats:
    """The predictions, sorted; from a weighted sample, at evenly spaced quantiles."""
    if not scored.outcome.stratified:
        return np.sort(scored.values)
    order = np.argsort(scored.values)
    count = max(len(scored), 4000 if isinstance(scored.outcome, Tally) else 20_000)
    reached = np.cumsum(cast(Weighted, scored.outcome).weights[order])
    return scored.values[
        order[np.searchsorted(reached, (np.arange(count) + 0.5) / count * reached[-1])]
    ]


@dataclass(frozen=True)
class Measure:
    """A registered measure. `measure` explains the fields."""

    name: str
    label: str
    compute: Callable[..., Statistic]
    variance: str = "influence function"  # named in the results' `method` column
    outcome: type[Any] = YesOrNo
    scale: Output = "risk"  # a measure of scores takes risks too
    direction: Literal[-1, 0, 1] = 1  # whether more is better; 0 if neither
    bounds: tuple[float, float] = (0.0, 1.0)
    interval: Literal["wald", "log", "logit", "wilson"] = "wald"
    # The second argument of `compute`.
    over: Literal["threshold", "decile", "sensitivity", "floor"] | None = None
    limit: float | None = None  # what it tends to as the training set grows, where that is known
    within_class: bool = False  # so the share with the event makes no difference to it
    pooled: Literal["logit", "log", "plain"] | None = None
    variant: tuple[str, str] | None = None
    only_if: Callable[[Any], bool] | None = None


@dataclass(frozen=True)
class CurveMeasure:
    """A curve on a grid that is fixed first, so that resamples can be combined point by point."""

    name: str
    grid: Callable[[Scored, list[float]], Floats]  # given the study's thresholds
    compute: Callable[[Scored, Floats], Floats]
    band: Callable[[Scored, Floats], tuple[Floats, Floats]] | None = None
    outcome: type[Any] = YesOrNo
    scale: Output = "risk"
    bounds: tuple[float, float] = (0.0, 1.0)
    corrected: bool = True  # whether the bootstrap corrects it for optimism
    within_class: bool = False


# By name, and then by kind of outcome.
MEASURES: dict[str, dict[type[Any], Measure]] = {}
CURVES: dict[str, dict[type[Any], CurveMeasure]] = {}


def suited[T](register: Mapping[str, Mapping[type[Any], T]], kind: type[Any]) -> dict[str, T]:
    """Return, by name, the form that was registered for `kind` or its nearest base class."""
    return {
        name: forms[nearest]
        for name, forms in register.items()
        if (nearest := next((each for each in kind.__mro__ if each in forms), None))
    }


def measure(
    label: str, name: str = "", /, **declared: Any
) -> Callable[[Callable[..., Statistic]], Callable[..., Statistic]]:
    """Register a function as a measure, so that every study with a suitable outcome reports it.

    The function takes a `Scored` and returns a `Statistic`. It raises `Undefined`, with the
    reason, where the measure has no value.

    Parameters
    ----------
    label : str
        The measure's name in the report.
    name : str, optional
        Its name in estimates.csv. By default, the function's name. One name may be registered for
        several classes of outcome.
    outcome : type, default YesOrNo
        The subclass of `Observations` that it suits.
    scale : {"risk", "score", "value"}, default "risk"
        The predictions that it needs. A measure of scores takes any prediction.
    direction : {1, -1, 0}, default 1
        1 if a higher value is better, -1 if a lower one is, and 0 if neither.
    bounds : (float, float), default (0, 1)
        The values that it can take. Confidence limits are kept inside them.
    interval : {"wald", "log", "logit", "wilson"}, default "wald"
        The scale on which the interval is symmetric, or Wilson's interval for a proportion.
    variance : str, default "influence function"
        What the `method` column of the results calls the source of its variance.
    over : {"threshold", "decile", "sensitivity", "floor"}, optional
        What the function takes as a second argument. It is reported at each value of that.
    limit : float, optional
        The value that it tends to as the training set grows, where that is known.
    within_class : bool, default False
        Whether it is unaffected by prevalence, and so is defined for a case-control sample.
    pooled : {"logit", "log", "plain"}, optional
        When sites are left out, it is also computed within each site, and pooled with its limits
        on this scale.
    variant : (str, str), optional
        If it is another way to estimate a measure: that measure's name, and its own `variant` in
        estimates.csv. It is then reported for everyone, and not by subgroup or site.
    only_if : callable, optional
        Given the observations, it says whether to report the measure.

    Returns
    -------
    callable
        A decorator that registers the function, and returns it unchanged.

    Examples
    --------
    >>> @measure("Mean absolute error", direction=-1)
    ... def absolute_error(scored):
    ...     return mean_of(abs(scored.events - scored.values), scored.outcome)
    """

    def register(compute: Callable[..., Statistic]) -> Callable[..., Statistic]:
        made = Measure(name or compute.__name__, label, compute, **declared)
        MEASURES.setdefault(made.name, {})[made.outcome] = made
        return compute

    return register


def add_curve(curve: CurveMeasure) -> None:
    """Register a curve, so that every study with a suitable outcome stores it."""
    CURVES.setdefault(curve.name, {})[curve.outcome] = curve
