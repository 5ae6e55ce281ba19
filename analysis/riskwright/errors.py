"""Failures that are expected. Anything else that is raised is a bug."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message says what is wrong, where, and what to do."""


class ToolError(InputError):
    """Quarto or R is missing, or failed."""


class FitError(InputError):
    """A model can't be fitted to these rows."""

    def __init__(self, message: str, model: str = "") -> None:
        super().__init__(message)
        self.model = model


class Undefined(ArithmeticError):
    """A statistic does not exist for these rows. The message is the reason, and is reported."""


def listing(items: Iterable[object], most: int = 8) -> str:
    names = [repr(str(item)) for item in items]
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def typed(path: object) -> str:
    """A path as one would type it in a command."""
    return f'"{path}"' if set(str(path)) & set(" &()'") else str(path)


def suggest(name: str, valid: Iterable[str]) -> str:
    """A sentence that offers the nearest valid name, or else lists them."""
    by_case = {option.casefold(): option for option in valid}
    if nearest := get_close_matches(name.casefold(), by_case, n=1):
        return f"Did you mean {by_case[nearest[0]]!r}?"
    if len(name) > 2 and (within := [by_case[key] for key in by_case if name.casefold() in key]):
        return f"Did you mean {listing(sorted(within, key=len), 4)}?"
    return f"Choose from {listing(by_case.values(), 20)}." if by_case else "None is defined."
