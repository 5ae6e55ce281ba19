"""A hash of everything that an object holds, and of the code that would work on it."""

import hashlib
import io
import pickle
import platform
import sys
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from riskwright.tools.libraries import installed_versions

# What computes a result: the name that is imported, and those that are installed.
LIBRARIES = {
    "imblearn": ["imbalanced-learn"],
    "lifelines": ["lifelines"],
    "numba": ["numba"],
    "numpy": ["numpy"],
    "pandas": ["pandas"],
    "scipy": ["scipy"],
    "skops": ["skops"],
    "sklearn": ["scikit-learn"],
    "statsmodels": ["statsmodels"],
    "xgboost": ["xgboost", "xgboost-cpu"],
}
VOUCHED = {"riskwright", "pydantic", "ruamel", *LIBRARIES, *sys.stdlib_module_names}
PLAIN = {str, int, float, bool, tuple, list, dict, type(None)}


class ForeignCode(Exception):
    """An object holds a class or function whose changes a fingerprint would not show."""


@cache
def software() -> str:
    """riskwright's own source, since a checkout changes under one version, and its libraries."""
    digest = hashlib.sha256(platform.python_version().encode())
    installed = installed_versions(name for names in LIBRARIES.values() for name in names)
    digest.update(repr(installed).encode())
    for path in sorted(Path(__file__).parents[2].rglob("*.py")):
        digest.update(path.read_text(encoding="utf-8").encode())
    return digest.hexdigest()


def _positions(code: CodeType) -> str:
    """What tells two lambdas of one function apart."""
    return repr(list(code.co_positions()))


class Fingerprints:
    """Remembers the arrays that it has hashed, so they must not change while it is in use."""

    def __init__(self) -> None:
        self.arrays: dict[int, tuple[Any, str]] = {}

    def of(self, thing: object) -> str:
        written = io.BytesIO()
        _Canonical(written, self).dump(thing)
        return hashlib.sha256(written.getbuffer()).hexdigest()


class _Canonical(pickle.Pickler):
    """Writes equal objects alike in every process. Nothing reads what it writes."""

    def __init__(self, file: io.BytesIO, prints: Fingerprints) -> None:
        super().__init__(file, protocol=5)
        self.fast = True  # or it would matter which of two equal objects are the same object
        self.prints = prints

    def persistent_id(self, thing: Any) -> str | None:
        if type(thing) in PLAIN:
            return None
        if isinstance(thing, type | FunctionType):
            if (thing.__module__ or "").partition(".")[0] not in VOUCHED:
                raise ForeignCode
            return self._function(thing) if isinstance(thing, FunctionType) else None
        if isinstance(thing, set | frozenset):
            return repr(sorted(map(self.prints.of, thing)))
        if type(thing) is np.ndarray and thing.dtype != object:
            if id(thing) not in self.prints.arrays:
                digest = hashlib.sha256(thing.ravel().view(np.uint8).data).hexdigest()
                self.prints.arrays[id(thing)] = thing, f"{thing.dtype} {thing.shape} {digest}"
            return self.prints.arrays[id(thing)][1]
        return None

    def _function(self, function: FunctionType) -> str:
        held = [cell.cell_contents for cell in function.__closure__ or ()]
        where = function.__module__, function.__qualname__, _positions(function.__code__)
        return self.prints.of([where, held, function.__defaults__, function.__kwdefaults__])
