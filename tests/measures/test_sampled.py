"""Measures in a stratified sample, and partial areas."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.special import expit
from sklearn.metrics import roc_auc_score, roc_curve

from helpers import BINARY_MEASURES
from riskwright.measures import estimate
from riskwright.measures.base import MEASURES, Scored, suited
from riskwright.measures.fixed import fixed_interval
from riskwright.outcomes import Design, Sampled

ARGUMENTS = {"threshold": [0.15], "decile": [8], "sensitivity": [0.8], "floor": [0.7], None: []}
SIZES = (300, 400, 200)  # events, and two strata of non-events


def sample(seed, design):
    rng, kind = np.random.default_rng(seed), np.repeat([0, 1, 2], SIZES)
    risks = expit(-2.6 + rng.normal(np.array([1.3, 0.7, 0])[kind]))
    return design.weigh("y", kind == 0, (kind == 2) * 1), risks, kind


def weighted(name, outcome, risks):
    measure, scored = suited(MEASURES, Sampled)[name], Scored(outcome, risks)
    return fixed_interval(measure, measure.compute(scored, *ARGUMENTS[measure.over]), scored)


@pytest.mark.parametrize("name", [n for n in BINARY_MEASURES if not n.endswith("tives")])
def test_a_whole_number_weight_is_a_repeated_row(name):
    outcome, risks, kind = sample(0, Design((1 / 3, 2 / 3), False, 1 / 9))
    copies = np.array([1, 2, 8])[kind]
    keys = dict(
        zip(filter(None, ARGUMENTS), (each[0] for each in ARGUMENTS.values() if each), strict=True)
    )
    repeated = estimate(name, np.repeat(kind == 0, copies), np.repeat(risks, copies), **keys)
    # The smooth curve's knots and distances are taken at a grid of quantiles.
    smooth = name in ("ici", "e50", "e90")
    assert weighted(name, outcome, risks).estimate == approx(
        repeated.estimate, abs=1e-4 if smooth else 1e-9
    )


@pytest.mark.parametrize(
    "name",
    [
        "auc",
        "partial_auc",
        "specificity",
        "ppv",
        "npv",
        "brier",
        "net_benefit",
        "oe_ratio",
        "calibration_slope",
        "positive_likelihood_ratio",
    ],
)
@pytest.mark.parametrize("part", [slice(None), slice(None, None, 2)], ids=["all", "subgroup"])
def test_standard_errors_match_the_spread_over_new_samples(name, part):
    found = []
    for seed in range(300):
        outcome, risks, _ = sample(seed, Design((0.1, 0.9), False, 0.1))
        rows = np.random.default_rng(seed + 999).permutation(len(risks))[part]
        found.append(weighted(name, outcome.take(rows), risks[rows]))
    spread = np.std([each.estimate for each in found], ddof=1)
    assert np.mean([each.se for each in found]) == approx(spread, rel=0.13)  # 3 of its errors


def test_a_heavy_stratum_that_is_all_right_keeps_the_interval_wide():
    events, levels = np.arange(530) < 10, (np.arange(530) >= 510) * 1
    flags = np.where(levels == 1, 0, np.arange(530) % 2)
    found = weighted("specificity", Design((0.06, 0.94)).weigh("y", events, levels), flags * 1.0)
    assert found.estimate == approx(0.97)
    assert found.lower < 0.85


@given(st.integers(0, 999), st.floats(0, 0.95))
def test_partial_areas_are_those_of_the_curve(seed, floor):
    rng = np.random.default_rng(seed)
    y, score = np.append([0, 1], rng.random(38) < 0.4), rng.integers(9, size=40)
    for name, (own, values) in {
        "partial_auc": (y, score),
        "partial_auc_by_sensitivity": (1 - y, -score),
    }.items():
        false, true, _ = roc_curve(own, values)
        grid = np.linspace(0, 1 - floor, 20_001)
        area = np.interp((grid[1:] + grid[:-1]) / 2, false, true).mean() * (1 - floor)
        assert estimate(name, y, score, floor=floor).estimate == approx(area, abs=1e-4)
        assert estimate(name, y, score, floor=0).estimate == approx(roc_auc_score(y, score))
