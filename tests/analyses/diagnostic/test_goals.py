"""Sensitivity and specificity against their goals."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from sklearn.metrics import roc_auc_score

from diagnostic_data import ARMS, SCORE, table
from helpers import run, stored_rows
from riskwright.measures.thresholds.goals import trials_needed


def test_the_diagnostic_studys_goals(paper):
    results = run(
        paper, models=SCORE, sampling=ARMS, goals={"sensitivity": 0.66, "specificity": 0.6}
    )
    sensitivity, specificity = results.get("sensitivity_goal"), results.get("specificity_goal")
    assert (sensitivity.lower, sensitivity.p) == approx((0.68434, 0.00479), abs=5e-6)
    assert specificity.estimate == approx(0.681, abs=5e-4)
    assert specificity.p == approx(0.0056, abs=5e-5)
    parts = np.array([204 / 483, 127 / 182])
    assert specificity.se**2 == approx(np.square([0.06, 0.94]) @ (parts * (1 - parts) / [483, 182]))
    assert results.get("specificity", variant="unweighted").estimate == approx(331 / 665)
    exact = stats.binomtest(218, 300, 0.66, "greater")
    found = results.get("sensitivity_goal", variant="exact")
    assert (found.lower, found.p) == approx((exact.proportion_ci().low, exact.pvalue))
    assert "Korn" in results.get("specificity_goal", variant="exact").method
    weights = np.where(paper.y == 1, 1, np.where(paper.arm == "ct", 0.94 / 182, 0.06 / 483))
    assert results.get("auc").estimate == approx(
        roc_auc_score(paper.y, paper.score, sample_weight=weights)
    )
    assert "prevalence" in results.get("ppv").reason


@pytest.mark.parametrize(("right", "met"), [(20, True), (19, False)])
def test_the_exact_bound_decides_where_counts_are_small(right, met):
    results = run(
        table((1, "a", right, 20 - right), (0, "a", 5, 5)), models=SCORE, goals={"sensitivity": 0.8}
    )
    assert results.get("sensitivity_goal").p == approx(stats.binom.sf(right - 1, 20, 0.8))
    assert stored_rows(results, "goals")[0]["met"] is met
    assert not results.get("sensitivity_goal", variant="normal").p > 0.05


@pytest.mark.parametrize(
    ("expected", "goal"), [(0.75, 0.66), (0.98, 0.9), (0.99, 0.5), (0.62, 0.6)]
)
def test_the_size_needed_by_brute_force(expected, goal):
    sizes = np.arange(1, 8000)
    fewest = stats.binom.ppf(0.95, sizes, goal) + 1
    assert (stats.binom.sf(fewest - 1, sizes, goal) <= 0.05 + 1e-12).all()
    short = sizes[stats.binom.sf(fewest - 1, sizes, expected) < 0.9]
    assert trials_needed(expected, goal, 0.05, 0.9) == short.max() + 1
