"""A design that keeps a category of many levels as its codes, and not as a column for each.

A row has only one of a category's indicators, so these sums take no longer with more levels.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from riskwright.arrays import Flags, Floats, Integers


@dataclass(frozen=True, eq=False)
class Category:
    """Its columns are an indicator for each code but 0, less its centre and over its spread."""

    codes: Integers
    centres: Floats
    spreads: Floats

    @classmethod
    def of(cls, codes: Integers, levels: int) -> Category:
        shares = np.bincount(codes, minlength=levels)[1:] / len(codes)
        spreads = np.sqrt(shares * (1 - shares))
        return cls(codes, shares, np.where(spreads > 0, spreads, np.inf))

    def times(self, beta: Floats) -> Floats:
        slopes = beta / self.spreads
        return np.asarray(np.append(0, slopes)[self.codes] - slopes @ self.centres)

    def sums(self, values: Floats) -> Floats:
        """The transpose of its columns, times the matrix `values`."""
        levels = len(self.centres) + 1
        return self._standardised(
            np.array([np.bincount(self.codes, v, levels) for v in values.T]).T
        )

    def cross(self, other: Category, weights: Floats) -> Floats:
        """The weighted products of its columns and the other's."""
        shape = len(self.centres) + 1, len(other.centres) + 1
        table = np.bincount(self.codes * shape[1] + other.codes, weights, shape[0] * shape[1])
        return self._standardised(other._standardised(table.reshape(shape).T).T)

    def _standardised(self, by_code: Floats) -> Floats:
        centred = by_code[1:] - np.outer(self.centres, by_code.sum(axis=0))
        return np.asarray(centred / self.spreads[:, None])


@dataclass(frozen=True, eq=False)
class CodedMatrix:
    """The columns of each category, and then the plain ones."""

    categories: Sequence[Category]
    plain: Floats

    def __len__(self) -> int:
        return len(self.plain)

    @property
    def width(self) -> int:
        return sum(len(each.centres) for each in self.categories) + int(self.plain.shape[1])

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.width

    def __getitem__(self, rows: Integers | Flags) -> CodedMatrix:
        taken = [replace(each, codes=each.codes[rows]) for each in self.categories]
        return CodedMatrix(taken, self.plain[rows])

    def __matmul__(self, beta: Floats) -> Floats:
        total = self.plain @ beta[-self.plain.shape[1] :]
        for each in self.categories:
            total += each.times(beta[: len(each.centres)])
            beta = beta[len(each.centres) :]
        return total

    dot = __matmul__

    def sums(self, values: Floats) -> Floats:
        """Its transpose, times a value for each row."""
        own = (each.sums(values[:, None])[:, 0] for each in self.categories)
        return np.concatenate([*own, values @ self.plain])

    def gram(self, weights: Floats) -> Floats:
        """Its transpose, times itself, with a weight for each row."""
        weighted = self.plain.T * weights
        if not self.categories:
            return weighted @ self.plain
        among = np.block([[a.cross(b, weights) for b in self.categories] for a in self.categories])
        mixed = np.vstack([each.sums(weighted.T) for each in self.categories])
        return np.block([[among, mixed], [mixed.T, weighted @ self.plain]])
