"""Figures and tables before they are laid out, and the register of them."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from riskwright.discovery import import_all
from riskwright.render.prose import text
from riskwright.render.prose.markdown import Markdown
from riskwright.render.reader import Reader
from riskwright.results import Estimate
from riskwright.results.withheld import MARK, REASON

if TYPE_CHECKING:
    from matplotlib.figure import Figure

INDENT = "\u2003"
Place = Literal["main", "supplement", "summary"]


@dataclass
class Drawing:
    figure: Figure
    caption: str
    alt: str


@dataclass
class Grid:
    """A row of one cell is a heading for the rows under it. Widths are relative."""

    caption: str
    header: Sequence[str]
    widths: Sequence[float]
    rows: list[Sequence[str]] = field(default_factory=list)
    note: str = ""
    text_columns: int = 1  # how many are set to the left; the others are centred
    _reasons: list[str] = field(default_factory=list)

    def heading(self, title: str) -> None:
        if title:
            self.rows.append([title])

    def cell(self, found: Estimate | None) -> str:
        """An estimate with its interval. Why either is missing goes in the note."""
        if found and found.reason and not found.withheld:
            if found.reason not in self._reasons:
                self._reasons.append(found.reason)
            return text.with_interval(found) + _mark(self._reasons.index(found.reason))
        return text.with_interval(found)

    def padded(self) -> list[list[str]]:
        """The rows, each as long as the header. A withheld count has no percentage."""
        rows = (
            [re.sub(rf" \({re.escape(MARK)}%?\)", "", c) if MARK in c else c for c in row]
            for row in self.rows
        )
        return [[*row, *[""] * (len(self.header) - len(row))] for row in rows]

    def plain(self) -> list[list[str]]:
        """The header and the rows, with no Markdown."""
        return [list(map(_unmarked, row)) for row in (self.header, *self.padded())]

    @property
    def full_note(self) -> str:
        reasons = (f"{_mark(i)} {text.sentence(reason)}." for i, reason in enumerate(self._reasons))
        withheld = any(MARK in cell for row in (self.header, *self.rows) for cell in row)
        return " ".join(
            [self.note, *reasons, (f"{MARK} {text.sentence(REASON)}." if withheld else "")]
        ).strip()


def _unmarked(cell: str) -> str:
    if isinstance(cell, Markdown):
        cell = cell.strip("*")
    return cell.replace("\u00a0", " ")


def _mark(index: int) -> str:
    return "*†‡§¶"[index % 5] * (1 + index // 5)


Maker = Callable[[Reader], Iterable[Drawing | Grid]]


class Exhibit(NamedTuple):
    make: Maker
    place: Place
    shows: str


_EXHIBITS: dict[str, Exhibit] = {}


def exhibit[M: Maker](place: Place = "main", shows: str = "") -> Callable[[M], M]:
    """Register a function that yields figures or tables: none, where there is nothing to show.

    A template sets it by the function's name. Or give `shows`, a phrase that can follow "Table S3
    shows": the exhibit is then cited and set among the supplement's further results.
    """

    def register(make: M) -> M:
        _EXHIBITS[make.__name__] = Exhibit(make, place, shows)
        return make

    return register


@cache
def exhibits() -> dict[str, Exhibit]:
    """Every figure and table, by name."""
    for package in ("figures", "kinds", "tables"):
        import_all(f"riskwright.render.{package}")
    return _EXHIBITS


def batches[T](items: Sequence[T], most: int) -> Iterator[Sequence[T]]:
    """As few batches as will do, of about one size."""
    count = math.ceil(len(items) / most)
    for index in range(count):
        start, stop = (math.ceil(i * len(items) / count) for i in (index, index + 1))
        yield items[start:stop]
