"""Fixing or choosing an elastic-net penalty, with glmnet's conventions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from riskwright.arrays import Flags, Floats, Integers
from riskwright.errors import FitError
from riskwright.kernels.algebra import NoMaximum
from riskwright.kernels.penalised.elastic_net import Path
from riskwright.models.preprocessing.magnitudes import NoConvergence

Rule = Literal["min", "1se"]


@dataclass(frozen=True)
class Tuning:
    folds: Integers  # of the first repeat
    penalties: Floats
    deviances: Floats  # a patient, in the inner folds; or 1 - AUC
    errors: Floats


@dataclass(frozen=True)
class Solution:
    penalty: float
    coefficients: Floats  # the intercept first
    tuning: Tuning | None = None


def at_penalty(path_of: Callable[[Floats], Path], rows: int, penalty: float) -> Solution:
    path = path_of(np.ones((1, rows)))
    grid = path.grid(300)[::5]
    try:
        for _ in path.follow(grid[grid > penalty], tolerance=1e-4):
            pass
        return Solution(penalty, path.finish(path.beta[0], penalty))
    except NoMaximum:
        raise _no_fit() from None


def tuned(
    path_of: Callable[[Any], Path], folds: Integers, rule: Rule, events: Flags | None = None
) -> Solution:
    """The best penalty ("min"), or the largest within a standard error of it ("1se").

    It is judged by the deviance; or, given the `events`, by the AUC. `folds` has each row's fold,
    in a row for each repeat.
    """
    count = int(folds.max()) + 1
    tested = np.array([repeat == fold for repeat in folds for fold in range(count)])
    sizes, path = tested.sum(axis=1), path_of(np.vstack([np.ones(folds.shape[1], bool), ~tested]))
    tests = [
        (np.flatnonzero(rows & events), np.flatnonzero(rows & ~events))
        for rows in tested
        if events is not None
    ]
    grid, null = path.grid(200), path.deviances()[0][0]
    starts, explained, means, errors = [], [], [], []
    try:
        for _ in path.follow(grid):
            seen, unseen = path.deviances() if events is None else path.deviances(1)
            starts.append(path.beta[0].copy())
            explained.append(1 - seen[0] / null)
            losses = unseen[1:] / sizes if events is None else _misranked(path, tests)
            means.append(float(np.average(losses, weights=sizes)))
            spread = np.average((losses - means[-1]) ** 2, weights=sizes)
            errors.append(np.sqrt(spread / (count - 1)))
            if _far_enough(explained, means, errors):
                break
        chosen = best = int(np.argmin(means))
        if rule == "1se":
            chosen = int(np.argmax(np.array(means) <= means[best] + errors[best]))
        coefficients = path.finish(starts[chosen], float(grid[chosen]))
    except NoMaximum:
        raise _no_fit() from None
    tuning = Tuning(folds[0], grid[: len(means)], np.array(means), np.array(errors))
    return Solution(float(grid[chosen]), coefficients, tuning)


def _misranked(path: Path, tests: Sequence[tuple[Integers, Integers]]) -> Floats:
    """1 - AUC in each fold, from its events and non-events. Sorting values alone is quickest."""
    found = []
    for fit, sides in enumerate(tests, start=1):
        events, others = (np.sort(path.ranks(fit, rows)) for rows in sides)
        below = np.searchsorted(others, events, "left") + np.searchsorted(others, events, "right")
        found.append(1 - below.mean() / (2 * len(others)))
    return np.array(found)


def _no_fit() -> FitError:
    return NoConvergence("the penalised fit did not converge. Give a larger `penalty`")


def _far_enough(explained: list[float], means: list[float], errors: list[float]) -> bool:
    """Stop once the fit no longer changes, or the best penalty is clearly behind.

    Unlike glmnet, go past the 100th penalty while it is still the best: on large cohorts its
    smallest ridge penalty is too strong.
    """
    best, last = int(np.argmin(means)), len(means) - 1
    if last < 5:
        return False
    settled = explained[-1] - explained[-2] < min(1e-5, 1e-3 * explained[-1])
    passed = last - best >= 10 and means[-1] > means[best] + 2 * errors[best]
    return explained[-1] > 0.999 or settled or passed or (last >= 99 and best < last)
