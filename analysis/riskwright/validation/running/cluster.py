"""Fits on a Dask cluster."""

from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cloudpickle

from riskwright.cohort import Cohort
from riskwright.errors import InputError
from riskwright.tools.dask_security import checked_address, credentials, refuse_open_workers
from riskwright.validation.running.fingerprint import software
from riskwright.validation.running.tasks import Done, Task
from riskwright.validation.running.workers import Finished, needed_part, work_alone

PATIENCE = 300  # seconds, for a cluster's first worker


@dataclass
class Cluster:
    """The data go once to the scheduler, which keeps them for workers that join or restart.

    An unsafe address is refused as this is made, before any connection or name lookup.
    """

    address: str
    certificate: Path | None = None
    allow_unencrypted: bool = False
    notices: list[str] = field(default_factory=list, init=False)

    def __post_init__(self) -> None:
        self.address = checked_address(self.address, self.certificate, self.allow_unencrypted)
        self._security = credentials(self.address, self.certificate)

    def run(self, tasks: Sequence[Task], cohort: Cohort) -> Finished:
        if not tasks:
            return
        from distributed import Client, KilledWorker, as_completed

        try:
            client = Client(
                self.address, security=self._security, set_as_default=False, direct_to_workers=False
            )
        except (OSError, ValueError) as error:
            raise self._no_answer(error) from None
        with client:
            self._await_workers(client)
            shown = needed_part(cohort, tasks)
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
            except CancelledError:
                raise InputError(
                    f"--scheduler: the scheduler at {self.address} stopped answering. Start it "
                    "again, and run again: the finished fits are kept."
                ) from None

    def map[T, R](self, function: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """Here, as this may be a cluster's shared login node."""
        return list(map(function, items))

    def _await_workers(self, client: Any) -> None:
        try:
            client.wait_for_workers(1, PATIENCE)
        except OSError as error:
            raise self._no_answer(error) from None
        if not self.allow_unencrypted:
            refuse_open_workers(client.nthreads())

    def _no_answer(self, error: Exception) -> InputError:
        return InputError(
            f"--scheduler: no Dask scheduler with a worker answers at {self.address} ({error}). "
            "Check the address, which looks like tls://host:8786, and that the scheduler was "
            "started with the same certificate."
        )


def _unpack(packed: bytes, sender: str) -> tuple[Sequence[Task], Cohort, str]:
    _refuse_other_software(sender)
    tasks, cohort = cloudpickle.loads(packed)
    return tasks, cohort, sender


def _work_at(place: int, sent: tuple[Sequence[Task], Cohort, str]) -> tuple[int, Done]:
    tasks, cohort, sender = sent
    _refuse_other_software(sender)
    return place, work_alone(tasks[place], cohort)


def _refuse_other_software(sender: str) -> None:
    if sender != software():
        raise InputError(
            "--scheduler: a worker has another version of riskwright, Python or a library. "
            "Start the workers from the same environment."
        )
