"""The errors that users are expected to meet, and help with wording them.

Any other exception that riskwright raises is a bug.
"""

import errno
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

# How libraries and programs word these, where they raise no MemoryError or OSError.
_NO_MEMORY = re.compile(
    r"out of memory|bad_alloc|bad allocation|MemoryError|memory allocation (error|failed)"
    r"|(cannot|could not|failed to|unable to) allocate|failed to map segment|cannot map zero-fill"
    r"|can't start new thread",
    re.IGNORECASE,
)
_NO_SPACE = re.compile(r"No space left on device|quota exceeded|not enough space on the disk", re.I)


class InputError(ValueError):
    """The error for a problem that the user can put right.

    It is raised for a mistake in a study file or its data, for a model that can't be fitted, for a
    missing program, and when memory or disk space runs out. The message says what is wrong, where,
    and what to do. It is a subclass of `ValueError`.
    """


class ToolError(InputError):
    """Quarto or R is missing, or failed."""


class FitError(InputError):
    """A model can't be fitted to these rows."""

    def __init__(self, message: str, model: str = "") -> None:
        super().__init__(message)
        self.model = model


class ShortageError(InputError):
    """The machine ran out of memory or of disk space."""


class DiskFullError(ShortageError):
    """A file could not be written for lack of space."""


class Undefined(ArithmeticError):
    """A statistic does not exist for these rows. The message is the reason, and is reported."""


def shortage_in(error: BaseException, place: object = None) -> ShortageError | None:
    """The plain message for an error that comes from a lack of memory or disk space, else None.

    The errors behind it count too. `place` is the file or folder that was being written.
    """
    cause, seen = error, set[int]()
    while id(cause) not in seen:
        seen.add(id(cause))
        if isinstance(cause, ShortageError):
            return cause
        code = cause.errno if isinstance(cause, OSError) else None
        # Our own messages quote the user's data, which could say anything.
        text = "" if isinstance(cause, InputError) and type(cause) is not ToolError else str(cause)
        if code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) or _NO_SPACE.search(text):
            return _no_space(place or getattr(cause, "filename", None))
        if isinstance(cause, MemoryError) or code == errno.ENOMEM or _NO_MEMORY.search(text):
            return _no_memory()
        cause = cause.__cause__ or cause.__context__ or cause
    return None


def refuse_shortage(failure: str) -> None:
    """Raise ShortageError if a fit failed for lack of memory, which is not the model's fault."""
    if _NO_MEMORY.search(failure):
        raise _no_memory()


@contextmanager
def explaining_shortages(place: object = None) -> Iterator[None]:
    """Turn a lack of memory or disk space into a ShortageError. It also decorates a function."""
    try:
        yield
    except Exception as error:
        if (shortage := shortage_in(error, place)) is None or shortage is error:
            raise
        raise shortage from None


def _no_space(place: object) -> DiskFullError:
    where = f" to write {place}" if place else " for a file"
    return DiskFullError(
        f"There is no room{where}: the disk is full, or your quota is used up. Free some space "
        "or write to another disk, and try again. The files that were already there are unchanged."
    )


def _no_memory() -> ShortageError:
    return ShortageError(
        "There is not enough memory. Close other programs, or ask for more memory if this is a "
        "cluster job, and try again. `riskwright run` needs less with --jobs 1, and keeps the fits "
        "that it had finished."
    )


def listing(items: Iterable[object], most: int = 8) -> str:
    """Return the first `most` items in quotes, joined by commas, with a count of the rest."""
    names = [repr(str(item)) for item in items]
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def typed(path: object) -> str:
    """Return a path as one would type it in a command: in quotes, if it needs them."""
    return f'"{path}"' if set(str(path)) & set(" &()'") else str(path)


def suggest(name: str, valid: Iterable[str]) -> str:
    """Return a sentence that offers the valid name nearest to `name`, or else lists them."""
    by_case = {option.casefold(): option for option in valid}
    if nearest := get_close_matches(name.casefold(), by_case, n=1):
        return f"Did you mean {by_case[nearest[0]]!r}?"
    if len(name) > 2 and (within := [by_case[key] for key in by_case if name.casefold() in key]):
        return f"Did you mean {listing(sorted(within, key=len), 4)}?"
    return f"Choose from {listing(by_case.values(), 20)}." if by_case else "The study defines none."
