"""Writing a single file, so that a full disk leaves no part of one."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

_NEW = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)


def write_new(path: Path, content: bytes, mode: int = 0o666) -> None:
    """Write a file that does not exist yet, or raise FileExistsError. A failure leaves none."""
    file = os.fdopen(os.open(path, _NEW, mode), "wb")
    try:
        with file:
            file.write(content)
    except BaseException:
        with suppress(OSError):
            path.unlink()
        raise


def write_over(path: Path, content: bytes) -> None:
    """Write a file. An earlier one stays whole until the new one is, and passes on its mode."""
    if path.exists() and not path.is_file():  # such as /dev/stdout
        path.write_bytes(content)
        return
    path = path.resolve()
    draft = path.with_name(f".{path.name}.riskwright-part")
    try:
        draft.unlink(missing_ok=True)
        with draft.open("xb") as file:
            with suppress(OSError):
                shutil.copymode(path, draft)
            file.write(content)
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()
