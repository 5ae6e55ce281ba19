"""The ids of a lock's development patients. They stay in that study's private folder."""

import hashlib
import json
import re
from collections.abc import Iterable
from pathlib import Path

from riskwright.errors import InputError


def disguise(identifier: str) -> str:
    """Its hash, whatever its letter case, and the zeros that pad its numbers."""
    plain = re.sub(r"(?<!\d)0+(?=\d)", "", identifier.casefold())
    return hashlib.sha256(plain.encode()).hexdigest()[:20]


def ids_file(lock_hash: str) -> Path:
    """Its place in an output folder. No manifest lists it, so a later run there leaves it alone."""
    return Path("private", "locks", f"{lock_hash}.json")


def write_ids(folder: Path, lock_hash: str, ids: Iterable[str]) -> None:
    """Keep the hashes of `ids` in the output `folder`. Raises OSError if it can't."""
    (path := folder / ids_file(lock_hash)).parent.mkdir(parents=True, exist_ok=True)
    content = {"lock": lock_hash, "patients": sorted(set(map(disguise, ids)))}
    path.write_text(json.dumps(content, indent=0), encoding="utf-8")


def find_ids(folders: Iterable[Path], lock_hash: str) -> frozenset[str]:
    """The hashes that the first of these output folders keeps for the lock; empty if none does."""
    for path in (folder / ids_file(lock_hash) for folder in folders):
        if not path.is_file():
            continue
        try:
            content = json.loads(path.read_bytes())
            if content["lock"] != lock_hash or not isinstance(content["patients"], list):
                raise ValueError
            return frozenset(content["patients"])
        except (OSError, ValueError, TypeError, KeyError) as error:
            raise InputError(
                f"Can't read {path}, the list of the lock's development patients "
                f"({getattr(error, 'strerror', 'it is damaged')}). Restore it from a copy."
            ) from error
    return frozenset()
