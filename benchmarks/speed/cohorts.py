"""Simulated cohorts to time things on. The outcome, y, is the last column."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from riskwright.examples import write_example
from riskwright.models.splitting import inner_folds, seed_for
from riskwright.planning.build import make_plans
from riskwright.study import load_study

REPEATS = 10


def patients(rows, columns, intercept, signals=None):
    rng = np.random.default_rng(rows)
    x = 0.5 * rng.normal(size=(rows, 1)) + rng.normal(size=(rows, columns))
    if not signals:
        x[:, columns // 2 :] = x[:, columns // 2 :] > 0.8
    effects = rng.normal(0, 0.25, columns) * (rng.random(columns) < (signals or 0.6))
    risks = expit(intercept + (x - x.mean(axis=0)) @ effects)
    return pd.DataFrame(x).add_prefix("x").assign(y=1.0 * (rng.random(rows) < risks))


def followed(rows, columns):
    """Over time, in whole days."""
    rng, x = np.random.default_rng(1), patients(rows, columns, 0).iloc[:, :-1]
    due = rng.exponential(3000 * np.exp(-x @ np.resize([0.4, -0.2, 0, 0.1], x.shape[1])))
    lost = rng.uniform(100, 3000, len(x))
    return x.assign(time=np.ceil(np.minimum(due, lost)), y=1.0 * (due < lost))


def with_lasso_folds(frame):
    return frame.assign(fold0=inner_folds(frame.y.to_numpy(), None, 10, 0) + 1)


def wide():
    frame, seed = patients(646, 3298, 0, signals=0.02), seed_for(1, "", "final")
    seeds = (seed_for(seed, "grid", str(repeat)) for repeat in range(REPEATS))
    folds = (inner_folds(frame.y.to_numpy(int), None, 5, own) + 1 for own in seeds)
    return frame.assign(**{f"fold{repeat}": own for repeat, own in enumerate(folds)})


def held_out(frame):
    return frame.assign(test=1.0 * (np.random.default_rng(2).random(len(frame)) < 0.3))


def stents():
    """The stent study's size, with gaps in a quarter of the columns."""
    frame = patients(1975, 88, -3.2)
    incomplete = frame.columns[:22]
    frame[incomplete] = frame[incomplete].mask(
        np.random.default_rng(3).random((len(frame), 22)) < 0.05
    )
    return frame


def _example(name, rows=None):
    with tempfile.TemporaryDirectory() as folder:
        return make_plans(load_study(write_example(name, Path(folder), rows)))[0]


def admissions():
    cohort = _example("tavr").cohort
    labels = pd.DataFrame(cohort.outcome.response() * 1.0).add_prefix("y")
    x = cohort.frame.reset_index(drop=True).astype(float)
    return held_out(x.set_axis([f"x{j}" for j in range(x.shape[1])], axis=1).join(labels))


def registry():
    """The bleeding example's three variable sets, derived and coded, under names such as full_3."""
    plan = _example("bleeding", 300_000)
    frame, columns = plan.cohort.frame.reset_index(drop=True), {}
    for name, variables in plan.variable_sets.items():
        x = pd.get_dummies(frame[variables], drop_first=True, dtype=float)
        x = x.fillna(x.median())
        columns |= {f"{name}_{j}": column for j, (_, column) in enumerate(x.items())}
    return held_out(pd.DataFrame(columns).assign(y=plan.cohort.outcome.events * 1))
