import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pytest import approx
from scipy.special import expit, logit

from helpers import BINARY_CURVES, simulate
from riskwright.measures import estimate
from riskwright.measures.base import Scored
from riskwright.measures.intervals import Z
from riskwright.outcomes import Binary


@pytest.mark.parametrize("name", ["slope", "intercept"])
def test_recalibration_is_glms(cohort, r_values, name):
    found, theirs = estimate(f"calibration_{name}", cohort.y, cohort.risk), r_values[name]
    assert found.estimate == approx(np.ravel(theirs["estimate"])[-1], abs=1e-8)
    assert found.se == approx(np.ravel(theirs["se"])[-1], abs=1e-8)


def test_clustered_slope_is_sandwichs(cohort, r_values):
    found = estimate("calibration_slope", cohort.y, cohort.risk, ids=cohort.site)
    assert found.se == approx(r_values["clustered_slope"], abs=1e-8)


@pytest.mark.parametrize("name", ["ici", "e50", "e90"])
def test_distances_are_rs(cohort, r_values, name):
    assert estimate(name, cohort.y, cohort.risk).estimate == approx(
        r_values["gaps"][name], abs=1e-8
    )


def test_band_is_rs(cohort, r_values):
    scored = Scored(Binary("y", cohort.y.to_numpy() == 1), cohort.risk.to_numpy())
    fit, se = np.array([r_values["curve"]["fit"], r_values["curve"]["se"]])
    band = BINARY_CURVES["calibration"].band(scored, np.array([0.1, 0.5]))
    assert_allclose(band, expit([fit - Z * se, fit + Z * se]), atol=1e-8)


def test_observed_over_expected_by_hand():
    assert estimate("oe_ratio", [1, 1, 0, 1], [0.5, 0.25, 0.25, 0.5]).estimate == 2


@pytest.mark.parametrize("shift", [-9, 0, 9])
def test_recalibration_survives_risks_that_are_far_off(cohort, r_values, shift):
    risk = expit(logit(cohort.risk) + shift)
    assert estimate("calibration_slope", cohort.y, risk).estimate == approx(
        r_values["slope"]["estimate"][1]
    )
    intercept = estimate("calibration_intercept", cohort.y, risk).estimate
    assert intercept == approx(r_values["intercept"]["estimate"] - shift)


def test_a_certain_risk_is_left_out_of_the_slope(cohort):
    y, risk = [*cohort.y, 0], [*cohort.risk, 0.0]
    plain = estimate("calibration_slope", cohort.y, cohort.risk)
    assert estimate("calibration_slope", y, risk).estimate == approx(plain.estimate)
    assert estimate("calibration_slope", [*cohort.y, 1], risk).estimate == approx(plain.estimate)


@pytest.mark.parametrize(
    ("risk", "reason"), [([0.3] * 4, "every risk is the same"), ([0.1, 0.2, 0.8, 0.9], "separate")]
)
def test_no_slope_is_made_up(risk, reason):
    found = estimate("calibration_slope", [0, 0, 1, 1], risk)
    assert np.isnan(found.estimate)
    assert reason in found.reason


@given(st.permutations(range(10)))
def test_tied_risks_share_a_bin_in_any_order(order):
    y, risk = (
        np.array([1, 0, 0, 0, 0, 0, 0, 0, 1, 1])[order],
        np.array([0.1] * 8 + [0.9] * 2)[order],
    )
    observed = [estimate("observed_risk", y, risk, decile=k).estimate for k in (1, 2, 3)]
    assert_allclose(observed, [1 / 8, 1, np.nan])


def test_deciles_are_tenths():
    y, risk = np.arange(100) % 10 < np.arange(100) // 10, np.arange(100) / 100
    assert [estimate("observed_risk", y, risk, decile=k + 1).estimate for k in range(10)] == approx(
        np.arange(10) / 10
    )


@pytest.mark.parametrize("name", ["ici", "brier_reliability"])
def test_distance_intervals_admit_zero_only_when_it_is_plausible(name):
    frames = [simulate(500, seed=seed) for seed in range(60)]
    assert sum(estimate(name, f.y, f.risk).lower > 0 for f in frames) <= 5
    assert sum(estimate(name, f.y, f.risk / 2).lower > 0 for f in frames) >= 58
