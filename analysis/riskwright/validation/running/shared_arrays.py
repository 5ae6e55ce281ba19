"""A value whose large arrays the workers map from one file, so that they share one copy.

joblib can do this, but a pool that it reuses keeps writing to the folder of its first use, which
would be another study's.
"""

import mmap
import pickle
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import cloudpickle

from riskwright.results.storage.scratch import scratch

LARGE, ALIGNMENT = 1_000_000, 64  # bytes


@dataclass(frozen=True)
class Shared[T]:
    """Cheap to send to a process on this machine."""

    pickled: bytes
    file: Path | None = None
    spans: tuple[slice, ...] = ()

    def load(self) -> T:
        """The value. Arrays that come from the file are read-only."""
        if self.file is None:
            return pickle.loads(self.pickled)
        with self.file.open("rb") as file:
            mapped = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        return pickle.loads(self.pickled, buffers=[mapped[span] for span in self.spans])


@contextmanager
def sharing[T](value: T) -> Iterator[Shared[T]]:
    """Yield the value's handle. Where no file can be written, the handle holds all of it."""
    large: list[memoryview] = []

    def stays_in_pickle(buffer: pickle.PickleBuffer) -> bool:
        if (raw := buffer.raw()).nbytes < LARGE:
            return True
        large.append(raw)
        return False

    pickled = cloudpickle.dumps(value, protocol=5, buffer_callback=stays_in_pickle)
    with ExitStack() as stack:
        shared = None if large else Shared[T](pickled)
        if large:
            with suppress(OSError), ExitStack() as attempt:
                file = attempt.enter_context(scratch()) / "arrays"
                shared = Shared(pickled, file, _write(large, file))
                stack.push(attempt.pop_all())
        yield shared or Shared(cloudpickle.dumps(value))


def _write(buffers: list[memoryview], path: Path) -> tuple[slice, ...]:
    spans = []
    with path.open("wb") as file:
        for buffer in buffers:
            spans.append(slice(file.tell(), file.tell() + buffer.nbytes))
            file.writelines([buffer, bytes(-buffer.nbytes % ALIGNMENT)])
    return tuple(spans)
