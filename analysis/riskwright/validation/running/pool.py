"""Worker processes on this machine, which are replaced if they die and end with their parent."""

import os
import threading
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from functools import partial

import psutil
from joblib import Parallel, delayed, parallel_config

from riskwright.errors import ShortageError, shortage_in

MOST_DEATHS = 3  # with the same call still the first that is unfinished
REPLACED = (
    "A worker process was stopped, perhaps for lack of memory. Another did its work, so the "
    "results are not affected."
)


def in_workers[R](
    calls: Mapping[int, Callable[[], R]], workers: int, notices: list[str], idle: float = 300
) -> Iterator[tuple[int, R]]:
    """Make each call in one of `workers` processes (at least 2), and yield its key and result.

    Results come in any order. A worker ends after `idle` seconds with nothing to do. If one dies,
    the unfinished calls are made again and `notices` says so; if they keep dying, ShortageError.
    """
    # joblib replaces a worker whose memory has grown, which is no news to the user.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs")
    warnings.filterwarnings(
        "ignore", r"\d+ tasks .* (been cancelled|but not used)"
    )  # after an error
    left, deaths = dict(calls), Counter[int]()
    while left:
        with parallel_config(
            "loky", idle_worker_timeout=idle, initializer=_end_with, initargs=(os.getpid(),)
        ):
            # With max_nbytes, joblib would copy patients' data to /dev/shm or the temporary folder.
            pool = Parallel(workers, return_as="generator_unordered", batch_size=1, max_nbytes=None)
        try:
            for key, result in pool(delayed(_keyed)(*pair) for pair in list(left.items())):
                del left[key]
                yield key, result
        except BrokenProcessPool as error:
            if error.__cause__ and not shortage_in(error):  # something could not be unpickled
                raise
            deaths[first := next(iter(left), -1)] += 1
            if deaths[first] == MOST_DEATHS:
                raise ShortageError(
                    f"Worker processes were stopped {MOST_DEATHS} times at the same point, most "
                    "likely for lack of memory. Close other programs, or run again with --jobs 1. "
                    "Finished fits are kept in the output folder."
                ) from None
            if deaths.total() > 1:
                workers = max(workers // 2, 2)  # with 1, joblib would risk this process instead
            if REPLACED not in notices:
                notices.append(REPLACED)


def _keyed[R](key: int, call: Callable[[], R]) -> tuple[int, R]:
    return key, call()


def _end_with(parent: int) -> None:
    """A parent that is killed can't stop its workers, so each watches for that."""
    threading.Thread(target=partial(_watch, parent), daemon=True).start()


def _watch(pid: int) -> None:
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    os._exit(1)
