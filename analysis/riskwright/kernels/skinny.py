"""Products of a long matrix with a few vectors, a shape at which BLAS is slow.

`columns` has one of the matrix's columns in each row. Four are taken at a time, which keeps the
sums in the processor's registers.
"""

import numpy as np

from riskwright.arrays import Floats
from riskwright.kernels.compiled import reordered


@reordered
def times(columns: Floats, start: int, vectors: Floats, out: Floats) -> None:
    """Fill `out` with vectors @ columns[:, start:], passing over columns that nobody weighs."""
    used = np.flatnonzero(np.abs(vectors).sum(axis=0))
    size, whole = out.shape[1], len(used) // 4 * 4
    out[:] = 0
    for j in range(0, whole, 4):
        p, q, r, s = used[j], used[j + 1], used[j + 2], used[j + 3]
        a, b, c, d = columns[p, start:], columns[q, start:], columns[r, start:], columns[s, start:]
        for k in range(len(vectors)):
            own, e, f, g, h = out[k], vectors[k, p], vectors[k, q], vectors[k, r], vectors[k, s]
            for i in range(size):
                own[i] += e * a[i] + f * b[i] + g * c[i] + h * d[i]
    for p in used[whole:]:
        a = columns[p, start:]
        for k in range(len(vectors)):
            own, e = out[k], vectors[k, p]
            for i in range(size):
                own[i] += e * a[i]


@reordered
def add_transposed(columns: Floats, start: int, vectors: Floats, total: Floats) -> None:
    """Add vectors @ columns[:, start:].T to `total`."""
    last, zero = len(columns) - 1, np.zeros(1, vectors.dtype)[0]
    for j in range(0, len(columns), 4):
        a, b = columns[j, start:], columns[min(j + 1, last), start:]
        c, d = columns[min(j + 2, last), start:], columns[min(j + 3, last), start:]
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
