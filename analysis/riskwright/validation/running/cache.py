"""Finished fits on disk, each under the fingerprint of all that went into it.

Reading an entry can run code. So each is signed with a key that stays in the user's own settings,
and one that another person or machine wrote is never opened.
"""

import hmac
import os
import pickle
import secrets
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import cloudpickle
from platformdirs import user_config_path

SUFFIX = ".fits"
SIGNATURE = 32  # bytes


class Cache:
    """It only saves time, so a run goes on without it if it can't be read or written."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.current: set[str] = set()

    def read(self, key: str) -> Any:
        """None where there is no entry to trust."""
        self.current.add(key)
        with suppress(OSError):
            stored = memoryview((self.folder / (key + SUFFIX)).read_bytes())
            if hmac.compare_digest(stored[:SIGNATURE], self._sign(key, stored[SIGNATURE:])):
                return pickle.loads(stored[SIGNATURE:])
        return None

    def write(self, key: str, value: object) -> None:
        """An entry that a killed run leaves half written fails its signature."""
        body = cloudpickle.dumps(value)
        path = self.folder / (key + SUFFIX)
        try:
            signature = self._sign(key, body)
            self.folder.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as file:
                file.writelines([signature, body])
        except OSError:
            with suppress(OSError):
                path.unlink()  # on a full disk, the results need the room

    def prune(self) -> None:
        """Remove the entries that this run had no use for."""
        for path in self.folder.glob(f"*{SUFFIX}"):
            if path.stem not in self.current:
                with suppress(OSError):
                    path.unlink()

    def _sign(self, key: str, body: bytes | memoryview) -> bytes:
        signature = hmac.new(self._secret, key.encode(), "sha256")
        signature.update(body)
        return signature.digest()

    @cached_property
    def _secret(self) -> bytes:
        path = user_config_path("riskwright", appauthor=False, ensure_exists=True) / "cache.key"
        if not path.exists() or path.stat().st_size < SIGNATURE:
            with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write(secret := secrets.token_bytes(SIGNATURE))
            return secret
        return path.read_bytes()
