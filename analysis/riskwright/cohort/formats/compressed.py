"""Reading files that gzip, bzip2 or xz has compressed."""

import bz2
import gzip
import lzma
import zlib
from pathlib import Path
from typing import Any

from riskwright.errors import InputError

MOST_UNPACKED, STEP = 2 * 10**9, 2**18
OPENERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ\0": lzma.open}
SUFFIXES = (".gz", ".bz2", ".xz")


def is_compressed(content: bytes) -> bool:
    return content.startswith(tuple(OPENERS))


def read_decompressed(path: Path, first: int = -1) -> bytes:
    """A file's bytes, or the `first` of them. Its size is checked before any are kept."""
    with path.open("rb") as file:
        start = file.read(6)
        opener = next((each for mark, each in OPENERS.items() if start.startswith(mark)), None)
        if opener is None:
            file.seek(0)
            return file.read(first)
    try:
        with opener(path) as unpacked:
            while first < 0 and unpacked.read(STEP):
                if unpacked.tell() > MOST_UNPACKED:
                    raise InputError(
                        f"{path.name} unpacks to over {MOST_UNPACKED / 1e9:g} GB, which is the "
                        "limit. Save it as Parquet, or as a CSV file that is not compressed."
                    )
            unpacked.seek(0)
            return unpacked.read(first)
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"{path.name} can't be read ({error}). Copy it again.") from error
