"""A count that `min_cell` keeps back."""

from typing import Any, Self

MARK = "[c]"
REASON = "a result is withheld, as it rests on a small count or would reveal one"


class Withheld:
    """It prints as a mark, and whatever is worked out from it is withheld too."""

    def __format__(self, _: str) -> str:
        return MARK

    def __repr__(self) -> str:
        return MARK

    def __float__(self) -> float:
        return float("nan")

    def _absorb(self, _: object) -> Self:
        return self

    def _unknown(self, _: object) -> bool:
        return False

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = _absorb
    __truediv__ = __rtruediv__ = _absorb
    __lt__ = __le__ = __gt__ = __ge__ = _unknown

    def __reduce__(self) -> str:
        return "WITHHELD"


WITHHELD: Any = Withheld()
STORED = {"withheld": True}
