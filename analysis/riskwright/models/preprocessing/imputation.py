"""Multiple imputation of training rows by chained equations (van Buuren 2018, chapters 3 and 4)."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit

from riskwright.arrays import Flags, Floats, Integers
from riskwright.cohort.cohort import holds_numbers
from riskwright.kernels.algebra import inverse_root
from riskwright.kernels.indicators import Category, CodedMatrix
from riskwright.kernels.logistic import fit_logistic
from riskwright.study import Variable

DONORS, ROUNDS = 5, 10
MANY_LEVELS = 16  # from which a category is quicker as its codes than as columns
PRIOR = 2.5  # the SD of a standardised term's log odds ratio; it keeps separation finite


def impute(
    frame: pd.DataFrame,
    variables: Mapping[str, Variable],
    outcome_terms: Floats,
    count: int,
    seed: int,
    matching: bool = True,
) -> Iterator[pd.DataFrame]:
    """Each variable is drawn from the others and the outcome: a number by predictive mean matching,
    and a category by logistic regression. Without the outcome, ratios would shrink toward 1.
    `outcome_terms` are the columns that stand for the outcome.

    A donor tends to share the patient's outcome, so a flexible learner would learn donors' values
    by heart. Without `matching`, numbers are drawn from a normal regression.
    """
    values = {name: _numbers(frame[name]) for name in variables}
    missing = {name: absent for name in variables if (absent := np.isnan(values[name])).any()}
    seen = {
        n: np.unique(v[~np.isnan(v)])
        for n, v in values.items()
        if variables[n].type != "continuous"
    }

    many = [name for name, levels in seen.items() if len(levels) >= MANY_LEVELS]

    def codes(name: str) -> Integers:
        return np.searchsorted(seen[name], values[name])

    def block(name: str) -> Floats:
        own = values[name][:, None]
        return (own == seen[name][1:]) * 1.0 if name in seen else own

    for index in range(count):
        rng = np.random.default_rng([seed, index])
        for name, absent in missing.items():
            values[name][absent] = rng.choice(values[name][~absent], absent.sum())
        coded = {name: Category.of(codes(name), len(seen[name])) for name in many}
        blocks = {name: block(name) for name in variables if name not in coded}
        z = np.column_stack([*blocks.values(), outcome_terms])
        centres, spreads = z.mean(axis=0), np.where(z.std(axis=0) > 0, z.std(axis=0), np.inf)
        z = np.column_stack([(z - centres) / spreads, np.ones(len(z))])
        ends = np.cumsum([0, *(each.shape[1] for each in blocks.values())])
        places = {name: np.arange(*ends[i : i + 2]) for i, name in enumerate(blocks)}
        starts: dict[tuple[str, float], Floats] = {}
        for _ in range(ROUNDS if len(missing) > 1 else 1):
            for name, absent in missing.items():
                own, at = values[name], places.get(name, np.arange(0))
                others = [each for other, each in coded.items() if other != name]
                x = CodedMatrix(others, np.delete(z, at, axis=1))
                if name in seen:
                    _draw_levels(x, own, absent, seen[name], rng, starts, name)
                else:
                    own[absent] = _draw_numbers(x[~absent], own[~absent], x[absent], rng, matching)
                if name in coded:
                    coded[name] = replace(coded[name], codes=codes(name))
                else:
                    z[:, at] = (block(name) - centres[at]) / spreads[at]
        yield frame.assign(**{name: _like(frame[name], values[name]) for name in missing})


def _numbers(column: pd.Series) -> Floats:
    if holds_numbers(column):
        return column.to_numpy(float, copy=True)
    return np.where(column.isna(), np.nan, column.cat.codes)


def _like(column: pd.Series, values: Floats) -> object:
    if holds_numbers(column):
        return values.copy()
    return pd.Categorical.from_codes(values.astype(int), dtype=column.dtype)


def _draw_numbers(
    x: CodedMatrix, y: Floats, new: CodedMatrix, rng: np.random.Generator, matching: bool
) -> Floats:
    """One of the nearest donors: by their fitted means, and the new rows' under a drawn fit."""
    root = inverse_root(
        x.gram(np.ones(len(x))) + 1e-5 * len(x) * np.diag(np.arange(x.width) < x.width - 1)
    )
    beta = root @ (root.T @ x.sums(y))
    fitted = x @ beta
    sigma = np.sqrt(np.square(y - fitted).sum() / rng.chisquare(max(len(y) - x.width, 1)))
    wanted = new @ (beta + sigma * root @ rng.standard_normal(len(beta)))
    if not matching:
        return np.asarray(np.clip(wanted + sigma * rng.standard_normal(len(new)), y.min(), y.max()))
    order = (shuffled := rng.permutation(len(y)))[np.argsort(fitted[shuffled], kind="stable")]
    ranked, donors = fitted[order], min(DONORS, len(y))
    first = (np.searchsorted(ranked, wanted) - donors).clip(0, max(len(y) - 2 * donors, 0))
    near = first[:, None] + np.arange(min(2 * donors, len(y)))
    nearest = np.argsort(np.abs(ranked[near] - wanted[:, None]), axis=1, kind="stable")
    rows = np.arange(len(new))
    chosen = near[rows, nearest[rows, rng.integers(donors, size=len(new))]]
    # With few distinct patients, many donors tie. Any of them may give, not just those at the edge.
    tied = 1e-11 * y.std()
    low = np.searchsorted(ranked, ranked[chosen] - tied)
    high = np.searchsorted(ranked, ranked[chosen] + tied, side="right")
    return y[order[rng.integers(low, high)]]


def _draw_levels(
    x: CodedMatrix,
    values: Floats,
    absent: Flags,
    levels: Floats,
    rng: np.random.Generator,
    starts: dict[tuple[str, float], Floats],
    name: str,
) -> None:
    """Level by level: this one, or one of the later ones.

    Coefficients are drawn by the Bayesian bootstrap (Rubin 1981). A normal draw would make a rare
    level several times too common, as its likelihood is far from symmetric.
    """
    waiting, known = np.flatnonzero(absent), np.flatnonzero(~absent)
    precision = np.append(np.full(x.width - 1, PRIOR**-2), 0.01)  # the intercept comes last
    for level in levels[:-1]:
        y = values[known] == level
        # What is left after a step this short is a small part of a standard error.
        tolerance = 1 / np.sqrt(len(known))
        start = starts.get((name, level))
        weights = rng.standard_exponential(len(known))
        fit = fit_logistic(
            x[known],
            y * 1.0,
            weights=weights,
            precision=precision,
            start=start,
            tolerance=tolerance,
        )
        starts[name, level] = fit.coefficients
        here = rng.random(len(waiting)) < expit(x[waiting] @ fit.coefficients)
        values[waiting[here]] = level
        waiting, known = waiting[~here], known[~y]
    values[waiting] = levels[-1]
