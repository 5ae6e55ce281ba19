"""Telling whether a file is as riskwright wrote it.

run.json lists the hashes of the other results, and has one of its own. So results/ can be checked
wherever it is sent.
"""

import hashlib
import json
from pathlib import Path
from typing import Any

from riskwright.errors import InputError

RUN = "results/run.json"
FILES, CHECKSUM = "files", "checksum"  # keys of run.json
MOST_TEXT = 200_000_000  # bytes; a larger file is not tried with other line ends


def sha256(path: Path) -> str:
    """The file's SHA-256 hash, in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def as_written(content: bytes, digest: str) -> bytes | None:
    """The bytes that have this hash, if `content` is those but for line ends, which git changes."""
    if hashlib.sha256(content).hexdigest() == digest:
        return content
    unix = content.replace(b"\r\n", b"\n")
    forms = unix, unix.replace(b"\n", b"\r\n")
    return next((form for form in forms if hashlib.sha256(form).hexdigest() == digest), None)


def is_as_written(path: Path, digest: str) -> bool:
    """Whether the file has this hash, or had it before its line ends were changed."""
    if sha256(path) == digest:
        return True
    return path.stat().st_size < MOST_TEXT and as_written(path.read_bytes(), digest) is not None


def changed(path: Path) -> InputError:
    """The error for a file that no longer has its hash."""
    return InputError(
        f"{path} was edited or cut short after riskwright wrote it, so these results can't be "
        "trusted. Put the original file back, or run the study again."
    )


def sealed(run: dict[str, Any], files: dict[str, str]) -> dict[str, Any]:
    """What run.json holds, given its plain JSON values and the other files' hashes by name."""
    body = {key: value for key, value in run.items() if key != CHECKSUM} | {FILES: files}
    digest = hashlib.sha256(json.dumps(body, sort_keys=True).encode()).hexdigest()
    return body | {CHECKSUM: digest}


def is_sealed(run: dict[str, Any]) -> bool:
    """Whether the values that were read from run.json are those that were written."""
    return CHECKSUM in run and FILES in run and sealed(run, run[FILES]) == run
