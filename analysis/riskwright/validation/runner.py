"""The one place that fits models, starts workers and reports progress."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from joblib import Parallel, cpu_count, delayed
from threadpoolctl import threadpool_limits

from riskwright.cohort import Cohort
from riskwright.errors import FitError
from riskwright.models.procedure import Fitted, Procedure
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
    procedure: Procedure
    scheme: Scheme
    indices: range
    needs: list[Need[Any]]


# For each split: why the fit failed, why another method stood in, and an extract for each need.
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
    total, done = sum(len(task.indices) for task in tasks), 0
    for task, outcomes in zip(tasks, _execute(tasks, cohort, jobs), strict=True):
        record = fits.records[task.procedure, task.scheme]
        for index, (failure, fallback, extracts) in zip(task.indices, outcomes, strict=True):
            record.fits += 1
            record.failures += filter(None, [failure])
            record.fallbacks += filter(None, [fallback])
            _judge(task, index, record)
            for position, need in enumerate(task.needs):
                if _wanted(need, index):
                    fits.extracts[need].append(extracts.get(position))
        done += len(task.indices)
        if progress:
            progress("Fitting and validating", done, total)
    return fits


def _tasks(needs: Iterable[Need[Any]]) -> Iterator[_Task]:
    """Final fits first, so that a model that can't be fitted says so at once."""
    grouped: dict[tuple[Procedure, Scheme], list[Need[Any]]] = defaultdict(list)
    for need in dict.fromkeys(needs):
        grouped[need.procedure, need.scheme].append(need)
    for procedure, scheme in sorted(grouped, key=lambda pair: not isinstance(pair[1], Apparent)):
        shared = grouped[procedure, scheme]
        count = max(min(need.first or len(scheme), len(scheme)) for need in shared)
        size = max(1, min(10, count // 20))
        for start in range(0, count, size):
            yield _Task(procedure, scheme, range(start, min(start + size, count)), shared)


def _wanted(need: Need[Any], index: int) -> bool:
    return need.first is None or index < need.first


def _execute(tasks: list[_Task], cohort: Cohort, jobs: int | None) -> Iterator[_Done]:
    workers, started = jobs or cpu_count(), 0
    pace: dict[Procedure, float] = {}
    with threadpool_limits(1):
        while started < len(tasks):
            left = sum(pace.get(task.procedure, 0) * len(task.indices) for task in tasks[started:])
            if workers > 1 and (jobs or left > WORTH_WORKERS):
                break
            task, clock = tasks[started], time.perf_counter()
            outcomes = _work(task, cohort)
            # A final fit's time is mostly imports, unless the cohort is large.
            allowance = 1.5 if isinstance(task.scheme, Apparent) else 0
            pace[task.procedure] = max(time.perf_counter() - clock - allowance, 0) / len(
                task.indices
            )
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
    splits = [task.scheme.split(index) for index in task.indices]
    fitted = task.procedure.fit_many(cohort.frame, cohort.outcome, cohort.units, splits)
    outcomes: _Done = []
    for index, split, model in zip(task.indices, splits, fitted, strict=True):
        if isinstance(model, FitError):
            outcomes.append((str(model), "", {}))
            continue
        fit = Fit(task.procedure, model, split, cohort)
        extracts = {
            i: need.extract(fit) for i, need in enumerate(task.needs) if _wanted(need, index)
        }
        outcomes.append(("", model.fallback, extracts))
    return outcomes


def _judge(task: _Task, index: int, record: Record) -> None:
    name, scheme = task.procedure.name, task.scheme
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
