"""A model's terms, and names that tell them apart whatever the columns are called."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

INTERCEPT = "intercept"
MARKS = frozenset("=:'`")


@dataclass(frozen=True)
class Part:
    """One column that a variable gives: itself, a level's indicator, or a spline's cubic term."""

    variable: str
    level: str | None = None
    bend: int = 0


Term = tuple[Part, ...]


def term_names(terms: Iterable[Term]) -> dict[Term, str]:
    """A different name for each term: `sex=M` for a level, `x'` for a bend and `a:b` for a product.

    Where two terms would share a name, or one would be `intercept`, the names of their columns and
    levels that hold such marks go between backticks, as in R. Stored models use these names, so
    that of a term which clashes with no other must never change.
    """
    names = {term: _name(term, quote=False) for term in terms}
    quoted: set[Term] = set()
    while True:  # a column can be named as another is when quoted
        counts = Counter([INTERCEPT, *names.values()])
        if not (clashing := {t for t, name in names.items() if counts[name] > 1} - quoted):
            return names
        quoted |= clashing
        names |= {term: _name(term, quote=True) for term in clashing}


def _name(term: Term, quote: bool) -> str:
    def text(given: str) -> str:
        marked = given == INTERCEPT or not MARKS.isdisjoint(given)
        return f"`{given.replace('`', '``')}`" if quote and marked else given

    return ":".join(
        text(part.variable) + ("'" * part.bend if part.level is None else f"={text(part.level)}")
        for part in term
    )
