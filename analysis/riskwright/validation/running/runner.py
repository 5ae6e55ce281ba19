"""The one place that has models fitted, caches the fits and reports progress."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from riskwright.cohort import Cohort
from riskwright.errors import FitError, refuse_shortage
from riskwright.measures.base import CURVES, MEASURES
from riskwright.models.procedure import Procedure
from riskwright.results.findings.performance import Fallback
from riskwright.validation.running.cache import Cache
from riskwright.validation.running.fingerprint import Fingerprints, ForeignCode, software
from riskwright.validation.running.tasks import Done, Need, Task, tasks_for
from riskwright.validation.running.workers import Local, Workers
from riskwright.validation.schemes.resampling import Apparent, Scheme

Progress = Callable[[str, int, int], None]  # what is being done, steps done, steps in all


@dataclass
class Record:
    """How one model's fits on one scheme went."""

    fits: int = 0
    failures: list[str] = field(default_factory=list)
    fallbacks: list[Fallback] = field(default_factory=list)

    @property
    def troubled(self) -> int:
        return len(self.failures) + len(self.fallbacks)


@dataclass
class Fits:
    extracts: dict[Need[Any], list[Any]] = field(default_factory=dict)
    records: dict[tuple[Procedure, Scheme], Record] = field(default_factory=dict)
    workers: Workers = field(default_factory=Local)  # for an analysis with many like parts

    def __getitem__[T](self, need: Need[T]) -> list[T | None]:
        """An extract for each split, in order; None where the fit failed."""
        return self.extracts[need]

    def done[T](self, need: Need[T]) -> list[T]:
        return [extract for extract in self[need] if extract is not None]


@dataclass
class Runner:
    workers: Workers = field(default_factory=Local)
    cache: Cache | None = None
    progress: Progress = lambda *_: None
    reused: int = 0  # fits that came from the cache

    def run(self, cohort: Cohort, needs: Iterable[Need[Any]]) -> Fits:
        """Fit each model once on each split, however many needs there are for it."""
        tasks = list(tasks_for(needs))
        fits = Fits(workers=self.workers if _own_measures_only() else Local())
        with closing(self._in_order(tasks, cohort)) as finished:
            for task, outcomes in zip(tasks, finished, strict=True):
                _record(task, outcomes, fits)
        return fits

    def _in_order(self, tasks: list[Task], cohort: Cohort) -> Generator[Done]:
        """A task is stored as soon as it is finished, whatever is still running before it."""
        store, ready = self.cache, dict[int, Done]()
        keys = dict(_keys(tasks, cohort)) if store else {}
        for place, key in keys.items():
            if store and (found := store.read(key)) is not None:
                ready[place] = found
        total, count = sum(len(task.wanted()) for task in tasks), sum(map(len, ready.values()))
        self.reused += count
        left = [place for place in range(len(tasks)) if place not in ready]
        with closing(self.workers.run([tasks[place] for place in left], cohort)) as running:
            for place in range(len(tasks)):
                while place not in ready:
                    position, done = next(running)
                    for failure, _, _ in done:
                        refuse_shortage(failure)
                    ready[left[position]] = done
                    if store and left[position] in keys:
                        store.write(keys[left[position]], done)
                    count += len(done)
                    self.progress("Fitting and validating", count, total)
                yield ready.pop(place)
            next(running, None)  # so that the workers are let go


def _record(task: Task, outcomes: Done, fits: Fits) -> None:
    for (procedure, index), (failure, fallback, extracts) in zip(
        task.wanted(), outcomes, strict=True
    ):
        record = fits.records.setdefault((procedure, task.scheme), Record())
        record.fits += 1
        record.failures += filter(None, [failure])
        record.fallbacks += filter(None, [fallback])
        _judge(procedure.name, task.scheme, index, record)
        for position, need in enumerate(task.needs[procedure]):
            if need.wants(index):
                fits.extracts.setdefault(need, []).append(extracts.get(position))


def _own_measures_only() -> bool:
    declared: list[Any] = [*MEASURES.values(), *CURVES.values()]
    measures = (each.compute for forms in declared for each in forms.values())
    homes = {getattr(compute, "func", compute).__module__ for compute in measures}
    return all(home.startswith("riskwright.") for home in homes)


def _keys(tasks: Sequence[Task], cohort: Cohort) -> Iterator[tuple[int, str]]:
    """A model that holds the user's own code has none, nor has any beside a measure of theirs."""
    if not _own_measures_only():
        return
    prints, families = Fingerprints(), dict[int, str]()
    column = cache(lambda name: prints.of(cohort.frame[name].array))
    rows = prints.of(
        [cohort.name, cohort.frame.index, cohort.outcome, cohort.ids, cohort.units, cohort.sites]
    )
    for place, task in enumerate(tasks):
        if id(task.needs) not in families:
            data = [(name, column(name), cohort.variables.get(name)) for name in task.columns]
            try:
                families[id(task.needs)] = prints.of([software(), rows, data, task.needs])
            except ForeignCode:
                families[id(task.needs)] = ""
        if family := families[id(task.needs)]:
            yield place, prints.of([family, task.indices])


def _judge(name: str, scheme: Scheme, index: int, record: Record) -> None:
    if record.failures and not scheme.may_lose_fits:
        place = "" if isinstance(scheme, Apparent) else f" in {scheme.split(index).name}"
        raise FitError(f"Model {name!r} can't be fitted{place}: {record.failures[0]}.", name)
    if (troubled := record.troubled) > len(scheme) / 2:
        reason = next(
            iter(record.failures),
            "a coefficient was infinite. Merge rare levels, or use `method: firth` or `ridge`",
        )
        raise FitError(
            f"Model {name!r} failed in {troubled} of the first {record.fits} fits of "
            f"the validation ({scheme.label.lower()}), too many to validate it: {reason}.",
            name,
        )
