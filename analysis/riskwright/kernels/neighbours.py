"""Nearest neighbours. Rows that tie for the last places share them, so no order is favoured."""

from collections.abc import Iterator

import numpy as np

from riskwright.arrays import Floats
from riskwright.kernels.algebra import chunks
from riskwright.kernels.compiled import compiled

CELLS = 500_000  # distances that are held at a time
TIED = 1e-9  # between the squared distances of standardised rows


def surroundings(
    points: Floats, counts: Floats, x: Floats, k: int
) -> Iterator[tuple[slice, Floats, Floats]]:
    """For some rows of `x` at a time, two sums of the rows of `counts`.

    The first is over the `points` that are nearer than the kth nearest patient, and the second over
    those that tie with that patient. The first column of `counts` is each point's patients.
    """
    if len(points) != len(counts) or k < 1:
        raise ValueError("each point needs its counts, and there must be a neighbour")
    # Squared distances, less the row's own squared length, in one product.
    others = np.vstack([-2 * points.T, np.square(points).sum(axis=1)])
    x, counts = np.column_stack([x, np.ones(len(x))]), np.ascontiguousarray(counts)
    last = min(k, len(points)) - 1
    for rows in chunks(len(x), max(CELLS // len(points), 8)):
        distances = x[rows] @ others
        # A point has a patient or more, so the kth patient is no further than the kth point.
        bounds = np.partition(distances, last, axis=1)[:, last].copy()
        yield rows, *_count_around(distances, bounds, counts, k)


@compiled
def _count_around(
    distances: Floats, bounds: Floats, counts: Floats, k: int
) -> tuple[Floats, Floats]:
    nearer = np.zeros((len(distances), counts.shape[1]))
    tied, found = nearer.copy(), np.empty(distances.shape[1], np.int64)
    for row, own in enumerate(distances):
        size, radius, patients = 0, bounds[row], 0.0
        for point in range(len(own)):
            if own[point] <= radius + TIED:
                found[size] = point
                size += 1
                patients += counts[point, 0]
        near = found[:size]
        if patients > k:
            patients = 0.0
            for point in near[np.argsort(own[near])]:
                radius, patients = own[point], patients + counts[point, 0]
                if patients >= k:
                    break
        for point in near:
            if own[point] <= radius + TIED:
                into = nearer if own[point] < radius - TIED else tied
                for column in range(counts.shape[1]):
                    into[row, column] += counts[point, column]
    return nearer, tied


def fill_from_nearest(donors: Floats, x: Floats, k: int) -> Floats:
    """`x`, with each missing value filled from the k nearest donors who have that value.

    The distance is the root mean square difference over the columns that both rows have (Dixon
    1979), and donors are weighted by its inverse. Any at a distance of 0 take all the weight. If no
    donor has a column in common with the row, it gets the column's mean; an empty column gives 0.
    """
    if donors.shape[1] != x.shape[1] or k < 1:
        raise ValueError("the donors must have the same columns, and there must be a neighbour")
    known = np.ascontiguousarray(~np.isnan(donors.T), float)
    values = np.ascontiguousarray(np.nan_to_num(donors.T), float)
    filled = np.array(x, float, order="C")
    _fill(values, known, values.sum(axis=1) / known.sum(axis=1).clip(1), k, filled)
    return filled


@compiled
def _fill(values: Floats, known: Floats, means: Floats, k: int, x: Floats) -> None:
    size = values.shape[1]
    squares, shared, least = np.empty(size), np.empty(size), np.empty(k)
    for row in x:
        missing = np.flatnonzero(np.isnan(row))
        if not len(missing):
            continue
        squares[:], shared[:] = 0, 0
        for column in np.flatnonzero(~np.isnan(row)):
            own, has, value = values[column], known[column], row[column]
            for donor in range(size):
                squares[donor] += has[donor] * (value - own[donor]) ** 2
                shared[donor] += has[donor]
        for donor in range(size):
            squares[donor] = squares[donor] / max(shared[donor], 1.0) if shared[donor] else np.inf
        for column in missing:
            own, has, count = values[column], known[column], 0
            least[:] = np.inf
            for donor in range(size):
                if squares[donor] < least[-1] and has[donor]:
                    place, count = k - 1, min(count + 1, k)
                    while place and least[place - 1] > squares[donor]:
                        least[place] = least[place - 1]
                        place -= 1
                    least[place] = squares[donor]
            if not count:
                row[column] = means[column]
                continue
            radius = least[count - 1] if least[0] > TIED**2 else 0.0
            inside, outside = radius * (1 - TIED), radius * (1 + TIED) + TIED**2
            total, weights, tied_total, tied, places = 0.0, 0.0, 0.0, 0, count
            for donor in range(size):
                if squares[donor] <= outside and has[donor]:
                    if squares[donor] < inside:
                        weight = np.sqrt(radius / squares[donor])
                        total, weights = total + weight * own[donor], weights + weight
                        places -= 1
                    else:
                        tied_total, tied = tied_total + own[donor], tied + 1
            row[column] = (total + places * tied_total / tied) / (weights + places)
