"""The groups of patients that have a baseline hazard of their own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from riskwright.arrays import Integers

Cell = tuple[str, ...]
MOST_STRATA = 200


@dataclass(frozen=True)
class Strata:
    """A cell holds a value of each variable. The first cell is the largest."""

    names: tuple[str, ...] = ()
    cells: tuple[Cell, ...] = ((),)

    @classmethod
    def learn(
        cls, frame: pd.DataFrame, names: Sequence[str], fill: Mapping[str, float | str]
    ) -> Strata:
        cells, codes = _cells(frame, names, fill)
        sizes = np.bincount(codes)
        order = sorted(range(len(cells)), key=lambda index: (-sizes[index], cells[index]))
        return cls(tuple(names), tuple(dict.fromkeys(cells[index] for index in order)))

    def codes(self, frame: pd.DataFrame, fill: Mapping[str, float | str]) -> Integers:
        """Each row's cell, or -1 where training had no such one."""
        cells, codes = _cells(frame, self.names, fill)
        place = {cell: index for index, cell in enumerate(self.cells)}
        return np.asarray(np.array([place.get(cell, -1) for cell in cells], dtype=int)[codes])

    def describe(self, index: int) -> str:
        return ", ".join(f"{n}={v}" for n, v in zip(self.names, self.cells[index], strict=True))


def _cells(
    frame: pd.DataFrame, names: Sequence[str], fill: Mapping[str, float | str]
) -> tuple[list[Cell], Integers]:
    cells: list[Cell] = [()]
    codes = np.zeros(len(frame), dtype=int)
    for name in names:
        own, values = pd.factorize(frame[name])
        texts = [v if isinstance(v, str) else f"{v:.10g}" for v in (fill.get(name, ""), *values)]
        pairs, codes = np.unique(codes * len(texts) + own + 1, return_inverse=True)
        cells = [(*cells[pair // len(texts)], texts[pair % len(texts)]) for pair in pairs]
    return cells, codes
