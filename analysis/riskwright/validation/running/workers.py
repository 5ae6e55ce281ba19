"""Where tasks run: in this process, or on this machine's cores."""

import ctypes
import sys
import time
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol

import psutil
from joblib import cpu_count

from riskwright.cohort import Cohort
from riskwright.cohort.cohort import LONG
from riskwright.validation.running.pool import in_workers
from riskwright.validation.running.shared_arrays import Shared, sharing
from riskwright.validation.running.tasks import Done, Task, work
from riskwright.validation.running.threads import one_thread
from riskwright.validation.schemes.resampling import Apparent

WORTH_WORKERS = 8.0  # seconds of work that is left; starting workers takes two or three
WORKER_BYTES, CELL_BYTES = 400e6, 24  # a worker at rest; and for each row and term of a fit
MOST_MEASURING, MEASURING_BYTES = 6, 1e9  # workers, each of which is sent every prediction
Finished = Generator[tuple[int, Done]]  # each with its place among the tasks, in any order


class Workers(Protocol):
    def run(self, tasks: Sequence[Task], cohort: Cohort) -> Finished: ...

    def map[T, R](self, function: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """For work on fits that are finished. `function` may hold much, and is sent seldom."""
        ...


@dataclass(frozen=True)
class Local:
    """With `jobs` of None, workers start once the work that is left is worth them."""

    jobs: int | None = 1
    notices: list[str] = field(default_factory=list, init=False, compare=False)

    def run(self, tasks: Sequence[Task], cohort: Cohort) -> Finished:
        workers, started = self.jobs or min(cpu_count(), _room_for(tasks, cohort)), 0
        pace = dict.fromkeys((task.lead for task in tasks), 0.0)
        with one_thread():
            while started < len(tasks):
                task = tasks[started]
                left = sum(pace[each.lead] * len(each.indices) for each in tasks[started:])
                costly = len(cohort) > 500 and any(p.method.costly for p in task.needs)
                costly |= len(cohort) >= 5 * LONG and len(tasks) > 5
                if workers > 1 and (self.jobs or left > WORTH_WORKERS or costly):
                    break
                clock = time.perf_counter()
                done = work(task, cohort)
                # A final fit's time is mostly imports, unless the cohort is large.
                allowance = 1.5 if isinstance(task.scheme, Apparent) else 0
                spent = max(time.perf_counter() - clock - allowance, 0)
                pace[task.lead] = spent / len(task.indices)
                yield started, done
                started += 1
        if started < len(tasks):
            _give_back_memory()
            # Idle workers would hold a long cohort's memory while it is being measured.
            idle = 3 if len(cohort) >= 5 * LONG else 300
            with sharing(needed_part(cohort, tasks)) as shared:
                calls = {
                    place: partial(_work_on_shared, task, shared)
                    for place, task in enumerate(tasks[started:], started)
                }
                yield from in_workers(calls, workers, self.notices, idle)

    def map[T, R](self, function: Callable[[T], R], items: Sequence[T]) -> list[R]:
        room = max(int(psutil.virtual_memory().available // MEASURING_BYTES), 1)
        workers = min(self.jobs or min(cpu_count(), room), MOST_MEASURING)
        clock = time.perf_counter()
        done = list(map(function, items[:1]))
        left = (time.perf_counter() - clock) * (len(items) - 1)
        if workers == 1 or left < WORTH_WORKERS or len(items) < 3:
            return [*done, *map(function, items[1:])]
        hands = [items[first::workers] for first in range(1, min(workers + 1, len(items)))]
        # As one value, since the items name things in `function` by identity.
        with sharing((function, hands)) as shared:
            calls = {place: partial(_map_alone, shared, place) for place in range(len(hands))}
            dealt = dict(in_workers(calls, workers, self.notices))
        return [*done, *(dealt[i % workers][i // workers] for i in range(len(items) - 1))]


def _map_alone[T, R](
    shared: Shared[tuple[Callable[[T], R], list[Sequence[T]]]], place: int
) -> list[R]:
    function, hands = shared.load()
    with one_thread():
        return list(map(function, hands[place]))


def _work_on_shared(task: Task, cohort: Shared[Cohort]) -> Done:
    return work_alone(task, cohort.load())


def _give_back_memory() -> None:
    """glibc keeps what reading the file has freed: a gigabyte, for a national registry."""
    if sys.platform == "linux":
        getattr(ctypes.CDLL(None), "malloc_trim", int)(0)


def needed_part(cohort: Cohort, tasks: Sequence[Task]) -> Cohort:
    """The cohort, with only the columns that these tasks use."""
    return cohort.narrowed(list(dict.fromkeys(c for task in tasks for c in task.columns)))


def _room_for(tasks: Sequence[Task], cohort: Cohort) -> int:
    """The number of workers that the free memory can hold."""
    levels = {name: len(v.levels or "01") - 1 for name, v in cohort.variables.items()}
    widths = (sum(levels.get(name, 1) for name in task.lead.columns) for task in tasks)
    each = WORKER_BYTES + CELL_BYTES * len(cohort) * max(widths, default=0)
    return max(int(psutil.virtual_memory().available // each), 1)


def work_alone(task: Task, cohort: Cohort) -> Done:
    """BLAS keeps to one thread, so that sums have one order however many workers there are."""
    with one_thread():
        return work(task, cohort)
