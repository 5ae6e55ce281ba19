import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from riskwright.kernels.splines import place_knots, spline_basis


@pytest.mark.parametrize("count", range(3, 8))
def test_knots_are_hmiscs(cohort, r_values, count):
    assert_allclose(place_knots(cohort.marker.to_numpy(), count), r_values["knots"][count - 3])


def test_knots_of_a_small_sample_are_hmiscs(cohort, r_values):
    assert_allclose(place_knots(cohort.age.to_numpy()[:50], 4), r_values["small_knots"])


def test_basis_is_hmiscs(r_values):
    basis = spline_basis(np.array([30.0, 55, 70, 95]), np.array([45.0, 58, 66, 80]))
    assert_allclose(basis, r_values["basis"], atol=1e-12)


@given(st.lists(st.integers(-50, 50), min_size=3, max_size=7, unique=True))
def test_tails_are_straight(knots):
    knots = np.sort(knots).astype(float)
    for tail in (knots[0] - np.arange(3), knots[-1] + np.arange(3)):
        assert_allclose(np.diff(spline_basis(tail, knots), 2, axis=0), 0, atol=1e-9)
