"""Multiple imputation by chained equations (van Buuren 2018, chapters 3 and 4)."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from riskwright.arrays import Floats, Integers
from riskwright.kernels.algebra import NoMaximum
from riskwright.models.preprocessing.chain import Chain
from riskwright.models.preprocessing.coding import Coding, Spline
from riskwright.models.preprocessing.compatible import compatible_imputations
from riskwright.models.preprocessing.likelihoods import imputation_terms, likelihoods_of
from riskwright.outcomes import Outcome
from riskwright.study import Variable

DONORS, ROUNDS = 5, 10
MOST_SITES = 200
MOST_TERMS = 150  # in a working model of the outcome


def impute(
    frame: pd.DataFrame,
    variables: Mapping[str, Variable],
    outcome: Outcome | None,
    count: int,
    seed: int,
    terms: Coding | None = None,
    sites: Integers | None = None,
) -> list[pd.DataFrame]:
    """Return `count` copies of the frame, with the missing values of `variables` drawn.

    The draws use the other variables, any `sites`, and the outcome. Without the outcome, ratios
    would shrink toward 1. `terms` are a regression's, which the draws must be compatible with. With
    none, the model is a flexible learner, and each imputed number may have a curved effect.
    """
    sites = sites if sites is not None and 0 < sites.max() < MOST_SITES else None
    weights = _effective_weights(outcome)
    if outcome is not None and (likelihoods := likelihoods_of(outcome)):
        working = _working_terms(frame, variables, terms)

        plain = (
            likelihoods[0].suits_chained_equations
            and terms
            and weights is None
            and not (working.knots or working.interactions)
        )
        if not plain and 0 < len(working.terms) <= min(MOST_TERMS, len(frame) / 5):
            chain = Chain(
                frame,
                variables,
                np.empty((len(frame), 0)),
                sites,
                np.random.default_rng(seed),
                weights,
            )
            with suppress(NoMaximum):  # a value so extreme that the working model has no fit
                return list(compatible_imputations(chain, working, likelihoods, sites, count))
    extra = np.empty((len(frame), 0)) if outcome is None else imputation_terms(outcome)
    chains = (
        Chain(frame, variables, extra, sites, np.random.default_rng([seed, i]), weights)
        for i in range(count)
    )
    return [_chained(chain, matching=terms is not None and weights is None) for chain in chains]


def _effective_weights(outcome: Outcome | None) -> Floats | None:
    """Return any sampling weights that matter given the outcome. They add up to Kish's size."""
    weights = None if outcome is None else outcome.within_class_weights
    if weights is None or np.allclose(weights, 1):
        return None
    return np.asarray(weights * weights.sum() / (weights @ weights))


def _working_terms(
    frame: pd.DataFrame, variables: Mapping[str, Variable], terms: Coding | None
) -> Coding:
    """Return the regression's terms, and a straight one for any other variable."""
    if terms is None:
        curved = (n for n, v in variables.items() if v.type == "continuous" and frame[n].hasnans)
        return Coding.learn(
            frame, variables, {name: Spline(count=4, knots=None) for name in curved}, []
        )
    pairs = [pair for pair in terms.interactions if set(pair) <= set(variables)]
    coding = Coding.learn(frame, variables, {}, pairs)
    return replace(coding, knots={n: knots for n, knots in terms.knots.items() if n in variables})


def _chained(chain: Chain, matching: bool) -> pd.DataFrame:
    """Draw a number by predictive mean matching, and a category by logistic regression.

    A donor tends to share the patient's outcome, so a flexible learner would learn donors' values
    by heart. Without `matching`, numbers are drawn from a normal regression.
    """
    for _ in range(ROUNDS if len(chain.missing) > 1 else 1):
        for name, absent in chain.missing.items():
            if name in chain.levels:
                chain.put(name, chain.levels[name][chain.choose(chain.chances(name, ~absent))])
                continue
            y, (fitted, wanted, sigma) = chain.values[name][~absent], chain.regress(name, ~absent)
            if matching:
                chain.put(name, _matched(y, fitted, wanted, chain.rng))
            else:
                drawn = wanted + sigma * chain.rng.standard_normal(len(wanted))
                chain.put(name, drawn.clip(y.min(), y.max()))
    return chain.completed()


def _matched(y: Floats, fitted: Floats, wanted: Floats, rng: np.random.Generator) -> Floats:
    """Return, for each `wanted` mean, the value of one of the donors whose mean is nearest."""
    order = (shuffled := rng.permutation(len(y)))[np.argsort(fitted[shuffled], kind="stable")]
    ranked, donors = fitted[order], min(DONORS, len(y))
    first = (np.searchsorted(ranked, wanted) - donors).clip(0, max(len(y) - 2 * donors, 0))
    near = first[:, None] + np.arange(min(2 * donors, len(y)))
    nearest = np.argsort(np.abs(ranked[near] - wanted[:, None]), axis=1, kind="stable")
    rows = np.arange(len(wanted))
    chosen = near[rows, nearest[rows, rng.integers(donors, size=len(wanted))]]
    # With few distinct patients, many donors tie. Any of them may give, not just those at the edge.
    tied = 1e-11 * y.std()
    low = np.searchsorted(ranked, ranked[chosen] - tied)
    high = np.searchsorted(ranked, ranked[chosen] + tied, side="right")
    return y[order[rng.integers(low, high)]]
