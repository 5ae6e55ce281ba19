"""Working folders that stay out of the system's temporary folder, and that no kill leaves for good.

Each has a lock beside it. The system lets go of a lock when its process ends, however it ends, so
a folder whose lock is free is stale.
"""

import errno
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

PREFIX = ".riskwright-scratch-"
_HOME = ContextVar[Path | None]("scratch", default=None)


@contextmanager
def locked(file: Path, patience: float = 0) -> Iterator[bool]:
    """Hold a lock, and remove its file afterwards.

    Yields False on a network drive that has no locks. Raises TimeoutError if another holder has
    not let go after `patience` seconds.
    """
    lock = FileLock(file, timeout=patience)
    try:
        lock.acquire()
    except OSError as error:
        if error.errno not in (errno.ENOLCK, errno.EOPNOTSUPP):
            raise
    try:
        yield lock.is_locked
    finally:
        # While it is held, so that nobody locks a file that is about to go. filelock checks that.
        with suppress(OSError):
            file.unlink()
        lock.release()


def user_scratch() -> Path:
    """Where working folders go when there is no output folder.

    That is the user's cache or, only for a user with no writable home, the temporary folder.
    """
    home = user_cache_path("riskwright") / "scratch"
    with suppress(OSError):
        home.mkdir(parents=True, exist_ok=True)
    return home if os.access(home, os.W_OK) else Path(tempfile.gettempdir())


@contextmanager
def scratch_under(home: Path) -> Iterator[None]:
    """Within this block, and in this thread, `scratch()` makes its folders in `home`."""
    with _HOME.set(home.absolute()):
        yield


@contextmanager
def scratch(home: Path | None = None) -> Iterator[Path]:
    """Yield an empty folder that only this user can open, and remove it afterwards.

    It is made in `home`. By default that is private/ of the output folder that is being written,
    or else the user's cache folder. Stale folders there are removed first.
    """
    home = home or _HOME.get() or user_scratch()
    home.mkdir(parents=True, exist_ok=True)
    clear_stale(home)
    folder = home / (PREFIX + secrets.token_hex(6))
    with locked(_lock_of(folder), patience=10):
        try:
            folder.mkdir(0o700)
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def clear_stale(home: Path) -> None:
    """Remove the working folders in `home` that killed runs left, and none that is in use."""
    for name in {path.name.removesuffix(".lock") for path in home.glob(f"{PREFIX}*")}:
        with suppress(OSError), locked(_lock_of(home / name)) as held:
            if held:
                shutil.rmtree(home / name)


def _lock_of(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.lock")
