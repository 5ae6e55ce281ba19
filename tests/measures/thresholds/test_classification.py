import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx

from riskwright.measures import estimate

# At 0.2: TP 3 (one on the threshold), FN 1, FP 2, TN 4.
Y = [1, 1, 1, 1, 0, 0, 0, 0, 0, 0]
RISK = [0.9, 0.5, 0.2, 0.1, 0.6, 0.3, 0.1, 0.1, 0.19, 0.05]
BY_HAND = {
    "sensitivity": 3 / 4,
    "specificity": 4 / 6,
    "ppv": 3 / 5,
    "npv": 4 / 5,
    "accuracy": 7 / 10,
    "f1": 6 / 9,
    "positive_rate": 5 / 10,
    "positive_likelihood_ratio": (3 / 4) / (2 / 6),
    "negative_likelihood_ratio": (1 / 4) / (4 / 6),
    "net_benefit": (3 - 2 * 0.2 / 0.8) / 10,
}


@pytest.mark.parametrize("name", BY_HAND)
def test_by_hand(name):
    assert estimate(name, Y, RISK, threshold=0.2).estimate == approx(BY_HAND[name])


def test_wilson_is_rs(cohort, r_values):
    found = estimate("sensitivity", cohort.y, cohort.risk, threshold=0.3)
    assert_allclose([found.lower, found.upper], r_values["wilson"], atol=1e-12)


def test_a_perfect_proportion_still_has_an_interval():
    found = estimate("sensitivity", Y, RISK, threshold=0.01)
    assert (found.estimate, found.lower, found.upper) == approx((1, 4 / (4 + 1.959964**2), 1))


def test_likelihood_ratio_has_simels_interval():
    found = estimate("positive_likelihood_ratio", Y, RISK, threshold=0.2)
    assert found.upper == approx(2.25 * np.exp(1.959964 * np.sqrt(1 / 3 - 1 / 4 + 1 / 2 - 1 / 6)))


def test_no_positives_is_not_a_ppv_of_zero():
    found = estimate("ppv", Y, RISK, threshold=0.95)
    assert np.isnan(found.estimate)
    assert "nobody" in found.reason
