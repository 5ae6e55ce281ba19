"""The one place that fits models, starts workers and reports progress."""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, Generic, TypeVar

from joblib import Parallel, cpu_count, delayed
from threadpoolctl import threadpool_limits

from riskwright.cohort import Cohort
from riskwright.errors import FitError
from riskwright.models.method import Fitted
from riskwright.models.procedure import Procedure, Shared
from riskwright.models.splitting import Split
from riskwright.validation.schemes import Apparent, Scheme

T = TypeVar("T", covariant=True)
Progress = Callable[[str, int, int], None]  # what is being done, steps done, steps in all
WORTH_WORKERS = 8.0  # seconds of work that is left; starting workers takes two or three


@dataclass(frozen=True, eq=False)
class Fit:
    """What an extract sees, in the worker."""

    procedure: Procedure
    fitted: Fitted
    split: Split
    cohort: Cohort

    def parts(self) -> list["Fit"]:
        """A final model's maximum-likelihood fits, each on its own completed rows."""
        return [
            replace(
                self,
                fitted=fitted,
                cohort=replace(self.cohort, frame=self.cohort.frame.assign(**frame)),
            )
            for frame, fitted in self.fitted.parts
        ] or [self]


@dataclass(frozen=True)
class Need(Generic[T]):
    """A model's fits on a scheme's splits, and what to bring back from each."""

    procedure: Procedure
    scheme: Scheme
    extract: Callable[[Fit], T]
    first: int | None = None  # only this many splits


@dataclass
class Record:
    """How one model's fits on one scheme went."""

    fits: int = 0
    failures: list[str] = field(default_factory=list)
    fallbacks: list[str] = field(default_factory=list)


@dataclass
class Fits:
    extracts: dict[Need[Any], list[Any]] = field(default_factory=lambda: defaultdict(list))
    records: dict[tuple[Procedure, Scheme], Record] = field(
        default_factory=lambda: defaultdict(Record)
    )

    def __getitem__(self, need: Need[T]) -> list[T | None]:
        """An extract for each split, in order; None where the fit failed."""
        return dict(self.extracts)[need]

    def done(self, need: Need[T]) -> list[T]:
        return [extract for extract in self[need] if extract is not None]


@dataclass(frozen=True)
class _Task:
    """Models that are built on one another go together, so that each is fitted once."""

    needs: dict[Procedure, list[Need[Any]]]
    scheme: Scheme
    indices: range

    @property
    def lead(self) -> Procedure:
        return next(iter(self.needs))

    def wanted(self) -> list[tuple[Procedure, int]]:
        pairs = ((procedure, index) for index in self.indices for procedure in self.needs)
        return [(p, i) for p, i in pairs if any(_wanted(need, i) for need in self.needs[p])]


# For each fit: why it failed, why another method stood in, and an extract for each need.
_Done = list[tuple[str, str, Mapping[int, Any]]]


def run_fits(
    cohort: Cohort,
    needs: Iterable[Need[Any]],
    jobs: int | None = 1,
    progress: Progress | None = None,
) -> Fits:
    """Fit each model once on each split, however many needs there are for it.

    With `jobs` of None, workers start once the work that is left is worth them.
    """
    tasks, fits = list(_tasks(needs)), Fits()
    total, done = sum(len(task.wanted()) for task in tasks), 0
    for task, outcomes in zip(tasks, _execute(tasks, cohort, jobs), strict=True):
        for (procedure, index), (failure, fallback, extracts) in zip(
            task.wanted(), outcomes, strict=True
        ):
            record = fits.records[procedure, task.scheme]
            record.fits += 1
            record.failures += filter(None, [failure])
            record.fallbacks += filter(None, [fallback])
            _judge(procedure.name, task.scheme, index, record)
            for position, need in enumerate(task.needs[procedure]):
                if _wanted(need, index):
                    fits.extracts[need].append(extracts.get(position))
        done += len(outcomes)
        if progress:
            progress("Fitting and validating", done, total)
    return fits


def _tasks(needs: Iterable[Need[Any]]) -> Iterator[_Task]:
    """Final fits first, so that a model that can't be fitted says so at once."""
    by_scheme: dict[Scheme, dict[Procedure, list[Need[Any]]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for need in dict.fromkeys(needs):
        by_scheme[need.scheme][need.procedure].append(need)
    for scheme in sorted(by_scheme, key=lambda scheme: not isinstance(scheme, Apparent)):
        for family in _families(by_scheme[scheme]):
            shared = {procedure: by_scheme[scheme][procedure] for procedure in family}
            count = max(
                min(n.first or len(scheme), len(scheme)) for each in shared.values() for n in each
            )
            size = max(1, min(10, count // 20))
            for start in range(0, count, size):
                yield _Task(shared, scheme, range(start, min(start + size, count)))


def _families(procedures: Collection[Procedure]) -> list[list[Procedure]]:
    families: list[set[Procedure]] = []
    for procedure in procedures:
        own = {procedure, *procedure.members}
        families = [f for f in families if not f & own] + [
            own.union(*(f for f in families if f & own))
        ]
    return [[procedure for procedure in procedures if procedure in family] for family in families]


def _wanted(need: Need[Any], index: int) -> bool:
    return need.first is None or index < need.first


def _execute(tasks: list[_Task], cohort: Cohort, jobs: int | None) -> Iterator[_Done]:
    workers, started = jobs or cpu_count(), 0
    pace: dict[Procedure, float] = {}
    with threadpool_limits(1):
        while started < len(tasks):
            left = sum(pace.get(task.lead, 0) * len(task.indices) for task in tasks[started:])
            costly = any(procedure.method.costly for procedure in tasks[started].needs)
            if workers > 1 and (jobs or left > WORTH_WORKERS or (costly and len(cohort) > 500)):
                break
            task, clock = tasks[started], time.perf_counter()
            outcomes = _work(task, cohort)
            # A final fit's time is mostly imports, unless the cohort is large.
            allowance = 1.5 if isinstance(task.scheme, Apparent) else 0
            pace[task.lead] = max(time.perf_counter() - clock - allowance, 0) / len(task.indices)
            started += 1
            yield outcomes
    if started < len(tasks):
        parallel = Parallel(workers, return_as="generator", batch_size=1)
        yield from parallel(delayed(_work_alone)(task, cohort) for task in tasks[started:])


def _work_alone(task: _Task, cohort: Cohort) -> _Done:
    """BLAS keeps to one thread, so that sums have one order however many workers there are."""
    with threadpool_limits(1):
        return _work(task, cohort)


def _work(task: _Task, cohort: Cohort) -> _Done:
    splits = {index: task.scheme.split(index) for index in task.indices}
    data, wanted = (cohort.frame, cohort.outcome, cohort.units), task.wanted()

    def together() -> Iterator[Fitted | FitError]:
        for index, pairs in groupby(wanted, key=lambda pair: pair[1]):
            shared: Shared = {}
            for procedure, _ in pairs:
                yield from procedure.fit_many(*data, [splits[index]], shared)

    fitted = together() if len(task.needs) > 1 else task.lead.fit_many(*data, list(splits.values()))
    outcomes: _Done = []
    for (procedure, index), model in zip(wanted, fitted, strict=True):
        if isinstance(model, FitError):
            outcomes.append((str(model), "", {}))
            continue
        fit, needs = Fit(procedure, model, splits[index], cohort), task.needs[procedure]
        extracts = {i: need.extract(fit) for i, need in enumerate(needs) if _wanted(need, index)}
        outcomes.append(("", model.fallback, extracts))
    return outcomes


def _judge(name: str, scheme: Scheme, index: int, record: Record) -> None:
    if record.failures and not scheme.may_lose_fits:
        place = "" if isinstance(scheme, Apparent) else f" in {scheme.split(index).name}"
        raise FitError(f"Model {name!r} can't be fitted{place}: {record.failures[0]}.", name)
    if (troubled := len(record.failures + record.fallbacks)) > len(scheme) / 2:
        reason = next(
            iter(record.failures),
            "a coefficient was infinite. Merge rare levels, or use `method: firth` or `ridge`",
        )
        raise FitError(
            f"Model {name!r} failed in {troubled} of the first {record.fits} fits of "
            f"{scheme.describe()}, too many to validate it: {reason}.",
            name,
        )
