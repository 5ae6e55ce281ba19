"""Products of a long matrix with a few vectors, a shape at which BLAS is slow.

`columns` has one of the matrix's columns in each row. Four are taken at a time, which keeps the
sums in the processor's registers.
"""

import numpy as np

from riskwright.arrays import Flags, Floats, Integers
from riskwright.kernels.algebra import Matrix, chunks
from riskwright.kernels.compiled import reordered


class Packed:
    """An intercept and standardised columns, in single precision. A 0-or-1 column takes a byte."""

    def __init__(self, x: Matrix, centres: Floats, scales: Floats) -> None:
        flags = np.ones(x.shape[1], dtype=bool)
        for block in (x[rows] for rows in chunks(len(x))):
            flags &= ((block == 0) | (block == 1)).all(axis=0)
        self.places = np.flatnonzero(flags) + 1, np.flatnonzero(~flags) + 1
        self.levels = ((np.arange(2)[:, None] - centres) / scales).T[flags].astype(np.float32)
        self.flags = np.empty((flags.sum(), len(x)), bool)
        self.numbers = np.empty(((~flags).sum(), len(x)), np.float32)
        for rows in chunks(len(x)):
            self.flags[:, rows] = (block := x[rows].T)[flags]
            self.numbers[:, rows] = ((block[~flags].T - centres[~flags]) / scales[~flags]).T

    def columns(self, rows: slice) -> Floats:
        size = len(range(self.flags.shape[1])[rows])
        out = np.empty((1 + len(self.flags) + len(self.numbers), size), np.float32)
        out[0], out[self.places[1]] = 1, self.numbers[:, rows]
        _unpack(self.flags, self.levels, self.places[0], rows.start, out)
        return out


@reordered
def _unpack(flags: Flags, levels: Floats, places: Integers, start: int, out: Floats) -> None:
    for j, place in enumerate(places):
        given, own, no, yes = flags[j, start:], out[place], levels[j, 0], levels[j, 1]
        for i in range(len(own)):
            own[i] = yes if given[i] else no


@reordered
def times(columns: Floats, vectors: Floats, out: Floats) -> None:
    """Fill `out` with vectors @ columns, passing over columns that nobody weighs."""
    used = np.flatnonzero(np.abs(vectors).sum(axis=0))
    size, whole = out.shape[1], len(used) // 4 * 4
    out[:] = 0
    for j in range(0, whole, 4):
        p, q, r, s = used[j], used[j + 1], used[j + 2], used[j + 3]
        a, b, c, d = columns[p], columns[q], columns[r], columns[s]
        for k in range(len(vectors)):
            own, e, f, g, h = out[k], vectors[k, p], vectors[k, q], vectors[k, r], vectors[k, s]
            for i in range(size):
                own[i] += e * a[i] + f * b[i] + g * c[i] + h * d[i]
    for p in used[whole:]:
        a = columns[p]
        for k in range(len(vectors)):
            own, e = out[k], vectors[k, p]
            for i in range(size):
                own[i] += e * a[i]


@reordered
def add_transposed(columns: Floats, vectors: Floats, total: Floats) -> None:
    """Add vectors @ columns.T to `total`."""
    last, zero = len(columns) - 1, np.zeros(1, vectors.dtype)[0]
    for j in range(0, len(columns), 4):
        a, b = columns[j], columns[min(j + 1, last)]
        c, d = columns[min(j + 2, last)], columns[min(j + 3, last)]
        for k in range(len(vectors)):
            own, e, f, g, h = vectors[k], zero, zero, zero, zero
            for i in range(len(own)):
                e += a[i] * own[i]
                f += b[i] * own[i]
                g += c[i] * own[i]
                h += d[i] * own[i]
            for offset, found in enumerate((e, f, g, h)):
                if j + offset <= last:
                    total[k, j + offset] += found
