"""Where tasks run: in this process, on this machine's cores, or on a Dask cluster."""

import ctypes
import sys
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import cloudpickle
import psutil
from joblib import Parallel, cpu_count, delayed, parallel_config
from threadpoolctl import threadpool_limits

from riskwright.cohort import Cohort
from riskwright.cohort.cohort import LONG
from riskwright.errors import InputError
from riskwright.tools.libraries import how_to_add
from riskwright.validation.fingerprint import software
from riskwright.validation.schemes import Apparent
from riskwright.validation.tasks import Done, Task, work

WORTH_WORKERS = 8.0  # seconds of work that is left; starting workers takes two or three
WORKER_BYTES, CELL_BYTES = 400e6, 24  # a worker at rest; and for each row and term of a fit
MOST_MEASURING, MEASURING_BYTES = 6, 1e9  # workers, each of which is sent every prediction
PATIENCE = 300  # seconds, for a cluster's first worker
Finished = Iterator[tuple[int, Done]]  # each with its place among the tasks, in any order


class Workers(Protocol):
    def run(self, tasks: Sequence[Task], cohort: Cohort) -> Finished: ...

    def map[T, R](self, function: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """For work on fits that are finished. `function` may hold much, and is sent seldom."""
        ...


@dataclass(frozen=True)
class Local:
    """With `jobs` of None, workers start once the work that is left is worth them."""

    jobs: int | None = 1

    def run(self, tasks: Sequence[Task], cohort: Cohort) -> Finished:
        workers, started = self.jobs or min(cpu_count(), _room_for(tasks, cohort)), 0
        pace = dict.fromkeys((task.lead for task in tasks), 0.0)
        with threadpool_limits(1):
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
            # joblib replaces a worker whose memory has grown, which is no news to the user.
            warnings.filterwarnings("ignore", "A worker stopped while some jobs")
            shown = _shown(cohort, tasks)  # as one object, so that joblib shares one copy of it
            # Idle workers would hold a long cohort's memory while it is being measured.
            with parallel_config("loky", idle_worker_timeout=3 if len(cohort) >= 5 * LONG else 300):
                pool = Parallel(workers, return_as="generator_unordered", batch_size=1)
            yield from pool(
                delayed(_work_alone)(place, task, shown)
                for place, task in enumerate(tasks[started:], started)
            )

    def map[T, R](self, function: Callable[[T], R], items: Sequence[T]) -> list[R]:
        room = max(int(psutil.virtual_memory().available // MEASURING_BYTES), 1)
        workers = min(self.jobs or min(cpu_count(), room), MOST_MEASURING)
        clock = time.perf_counter()
        done = list(map(function, items[:1]))
        left = (time.perf_counter() - clock) * (len(items) - 1)
        if workers == 1 or left < WORTH_WORKERS or len(items) < 3:
            return [*done, *map(function, items[1:])]
        hands = [items[first::workers] for first in range(1, min(workers + 1, len(items)))]
        with parallel_config("loky"):
            dealt = Parallel(workers)(delayed(_map_alone)(function, hand) for hand in hands)
        return [*done, *(dealt[i % workers][i // workers] for i in range(len(items) - 1))]


def _map_alone[T, R](function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    with threadpool_limits(1):
        return list(map(function, items))


def _give_back_memory() -> None:
    """glibc keeps what reading the file has freed: a gigabyte, for a national registry."""
    if sys.platform == "linux":
        getattr(ctypes.CDLL(None), "malloc_trim", int)(0)


def _shown(cohort: Cohort, tasks: Sequence[Task]) -> Cohort:
    return cohort.narrowed(list(dict.fromkeys(c for task in tasks for c in task.columns)))


def _room_for(tasks: Sequence[Task], cohort: Cohort) -> int:
    """The number of workers that the free memory can hold."""
    levels = {name: len(v.levels or "01") - 1 for name, v in cohort.variables.items()}
    widths = (sum(levels.get(name, 1) for name in task.lead.columns) for task in tasks)
    each = WORKER_BYTES + CELL_BYTES * len(cohort) * max(widths, default=0)
    return max(int(psutil.virtual_memory().available // each), 1)


@dataclass(frozen=True)
class Cluster:
    """The data go once to the scheduler, which keeps them for workers that join or restart."""

    address: str

    def run(self, tasks: Sequence[Task], cohort: Cohort) -> Finished:
        if not tasks:
            return
        try:
            from distributed import Client, KilledWorker, as_completed
        except ImportError:
            raise InputError(f"--scheduler needs Dask. {how_to_add('cluster')}") from None
        try:
            client = Client(self.address, set_as_default=False)
            client.wait_for_workers(1, PATIENCE)
        except (OSError, ValueError) as error:
            raise InputError(
                f"--scheduler: no Dask scheduler with a worker answers at {self.address} ({error})"
                ". Check the address, which looks like tcp://host:8786."
            ) from None
        with client:
            shown = _shown(cohort, tasks)
            sent = client.submit(_unpack, cloudpickle.dumps((tasks, shown)), software(), pure=False)
            submitted = [
                client.submit(_work_at, place, sent, priority=-place, pure=False)
                for place in range(len(tasks))
            ]
            futures = as_completed(submitted, loop=client.loop)
            del submitted  # so that the cluster can forget each result once it is fetched
            try:
                for future in futures:
                    yield future.result()
            except KilledWorker:
                raise InputError(
                    "--scheduler: several workers died on the same fit. Give each more memory, "
                    "and run again: the finished fits are kept."
                ) from None

    def map[T, R](self, function: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """Here, as this may be a cluster's shared login node."""
        return list(map(function, items))


def _unpack(packed: bytes, sender: str) -> tuple[Sequence[Task], Cohort, str]:
    _refuse_other_software(sender)
    tasks, cohort = cloudpickle.loads(packed)
    return tasks, cohort, sender


def _work_at(place: int, sent: tuple[Sequence[Task], Cohort, str]) -> tuple[int, Done]:
    tasks, cohort, sender = sent
    _refuse_other_software(sender)
    return _work_alone(place, tasks[place], cohort)


def _refuse_other_software(sender: str) -> None:
    if sender != software():
        raise InputError(
            "--scheduler: a worker has another version of riskwright, Python or a library. "
            "Start the workers from the same environment."
        )


def _work_alone(place: int, task: Task, cohort: Cohort) -> tuple[int, Done]:
    """BLAS keeps to one thread, so that sums have one order however many workers there are."""
    with threadpool_limits(1):
        return place, work(task, cohort)
