"""Against scikit-learn where nothing ties, and against every order of the rows where much does."""

from itertools import permutations

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.impute import KNNImputer
from sklearn.neighbors import KNeighborsClassifier

from riskwright.kernels.neighbours import fill_from_nearest
from riskwright.models.learners.neighbours import NearestNeighbours, choose_donors

SEEDS, NEIGHBOURS = st.integers(0, 999), st.integers(1, 5)


@given(SEEDS, st.integers(1, 30))
def test_with_no_ties_the_vote_is_scikit_learns(seed, k):
    x, new = np.random.default_rng(seed).normal(size=(2, 60, 3))
    y = 1 * (x[:, 0] > x[:, 1] ** 2)
    theirs = KNeighborsClassifier(k).fit(x, y).predict_proba(new)
    assert_allclose(NearestNeighbours(k).fit(x, y).predict_proba(new), theirs, atol=1e-12)


@given(SEEDS, NEIGHBOURS, st.floats(0, 0.9))
def test_with_no_ties_the_filled_values_are_scikit_learns(seed, k, share):
    rng = np.random.default_rng(seed)
    donors, x = np.where(rng.random((2, 25, 4)) < share, np.nan, rng.normal(size=(2, 25, 4)))
    theirs = KNNImputer(n_neighbors=k, weights="distance", keep_empty_features=True).fit(donors)
    seen = ~np.isnan(donors).all(axis=0)  # scikit-learn overwrites a column that no donor has
    ours = fill_from_nearest(donors, x, k)
    assert_allclose(ours[:, seen], theirs.transform(x)[:, seen], atol=1e-6)


@settings(max_examples=15)
@given(SEEDS, NEIGHBOURS)
def test_with_ties_both_are_the_mean_over_every_order_of_the_rows(seed, k):
    rng = np.random.default_rng(seed)
    x, y = rng.integers(3, size=(6, 2)) / 10, rng.integers(2, size=6)
    new = rng.integers(3, size=2) / 10 + [0.05 * (seed % 2), 0]
    distances = np.linalg.norm(x - new, axis=1).round(9)
    orders = np.array(list(permutations(range(6))))
    nearest = np.take_along_axis(orders, distances[orders].argsort(stable=True)[:, :k], axis=1)
    assert_allclose(
        NearestNeighbours(k).fit(x, y).predict_proba(new[None])[0, 1], y[nearest].mean()
    )
    weights = 1 / distances if distances.all() else 1.0 * (distances == 0)
    expected = np.average(y[nearest], weights=weights[nearest], axis=1).mean()
    filled = fill_from_nearest(np.column_stack([x, y]), np.array([[*new, np.nan]]), k)
    assert_allclose(filled, [[*new, expected]], atol=1e-12)


def test_a_file_sorted_by_outcome_gives_each_group_its_own_rate():
    """scikit-learn takes the first of the tied rows, and so gives everyone a risk of 0."""
    sex, y = np.tile([[0.0], [1.0]], (100, 1)), 1 * (np.arange(200) >= 149)
    assert_allclose(NearestNeighbours(20).fit(sex, y).predict_proba(sex[:2])[:, 1], [0.25, 0.26])
    assert (
        not KNeighborsClassifier(20, algorithm="brute").fit(sex, y).predict_proba(sex)[:, 1].any()
    )


def test_donors_are_a_fair_sample_of_many_rows_in_any_order():
    rng = np.random.default_rng(0)
    rows = (rng.random((20_000, 3)) < [0.5, 0.2, 0.5]) * 1.0  # so that most rows tie
    rows[100:, 2] = np.nan
    donors = choose_donors(rows)
    assert len(donors) <= 2100 and np.isfinite(donors[:, 2]).sum() == 100
    assert_allclose(donors[:, :2].mean(axis=0), [0.5, 0.2], atol=0.03)
    np.testing.assert_array_equal(donors, choose_donors(rows[np.argsort(rows[:, 1])]))
