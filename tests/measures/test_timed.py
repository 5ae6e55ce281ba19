"""Measures at a horizon, against R, brute force and cases worked by hand."""

from itertools import permutations

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from lifelines import KaplanMeierFitter
from numpy.testing import assert_allclose
from pytest import approx

from helpers import BINARY_MEASURES, run_reference, simulate_timed
from riskwright import InputError
from riskwright.measures import CURVES, MEASURES, estimate
from riskwright.measures.base import Scored, suited
from riskwright.measures.calibration.smooth import hazard_smooth
from riskwright.measures.observed import observed_interval
from riskwright.outcomes import AtHorizon, CompetingAtHorizon, TimeToEvent

HORIZON = 24.5
BOTH = pytest.mark.parametrize("column", ["dead", "status"])
PATIENTS = st.lists(
    st.tuples(st.integers(0, 6), st.integers(0, 2), st.integers(1, 4)), min_size=3, max_size=25
)


def measure(name, frame, column="dead", **options):
    return estimate(name, frame[column], frame.risk, time=frame.months, horizon=HORIZON, **options)


def seen(frame, column="dead"):
    return TimeToEvent.checked(frame.months, frame[column], [HORIZON]).at(HORIZON)


def test_the_brier_score_by_hand():
    """G is 2/3 after time 2, and the event at 2 comes before the censoring there."""
    found = estimate(
        "brier", [1, 1, 0, 0, 1], [0.8, 0.6, 0.5, 0.3, 0.2], time=[1, 2, 2, 3, 4], horizon=2.5
    )
    assert (
        found.estimate == approx((0.2**2 + 0.4**2 + 1.5 * (0.3**2 + 0.2**2)) / 5) == approx(0.079)
    )


def test_a_patient_censored_at_the_horizon_got_through_it():
    status, risk = [1, 0, 0, 0, 1], [0.8, 0.6, 0.5, 0.3, 0.2]
    at, after = (estimate("brier", status, risk, time=[1, 2, 5, t, 5], horizon=5) for t in (5, 9))
    assert at.estimate == after.estimate == approx((0.04 + 4 / 3 * (0.25 + 0.09 + 0.64)) / 5)


@BOTH
def test_auc_and_brier_match_riskregression(timed, r_timed, column):
    theirs = r_timed["scores"][column]
    for name in ("auc", "brier"):
        found = measure(name, timed, column)
        assert found.estimate == approx(theirs[name][0], abs=1e-10)
        # Its influence of G is Nelson and Aalen's, and ours is the exact derivative.
        assert found.se == approx(theirs[name][1], rel=0.01)
    assert measure("scaled_brier", timed, column).estimate == approx(
        theirs["scaled_brier"], abs=1e-10
    )


@pytest.mark.parametrize("name", ["harrell_c", "harrell_c_all_times", "uno_c"])
def test_concordance_matches_survival(timed, r_timed, name):
    found = measure(name, timed)
    assert [found.estimate, found.se] == approx(r_timed[name], abs=1e-10)


def uncensored_before(time, status, t):
    chance = 1.0
    for s in np.unique(time[(status == 0) & (time < t)]):
        censored = np.sum((time == s) & (status == 0))
        chance *= 1 - censored / (np.sum(time > s) + censored)
    return chance


@given(PATIENTS, st.integers(1, 6), st.booleans())
def test_concordance_counts_every_pair(patients, horizon, weighted):
    time, status, score = np.array(patients).T
    assume(horizon <= time.max())
    agree = total = 0
    for i, j in permutations(range(len(time)), 2):
        later = time[j] > time[i] or (time[j] == time[i] and status[j] != 1)
        if status[i] == 1 and time[i] <= horizon and (later or status[j] == 2):
            chances = [uncensored_before(time, status, t) for t in (time[i], min(time[i], time[j]))]
            weight = 1 / np.prod(chances) if weighted else 1
            agree, total = agree + weight * (np.sign(score[i] - score[j]) + 1) / 2, total + weight
    found = estimate(
        "uno_c" if weighted else "harrell_c", status, score, time=time, horizon=horizon
    )
    assert found.estimate == approx(agree / total) if total else found.reason


@given(PATIENTS, st.integers(1, 6))
def test_the_weighted_share_is_the_product_limit_estimate(patients, horizon):
    time, status, _ = np.array(patients).T
    assume(horizon <= time.max())
    risk, event_free = 0.0, 1.0
    for t in range(horizon + 1):
        at_risk = np.sum(time >= t)
        risk += event_free * np.sum((time == t) & (status == 1)) / at_risk
        event_free *= 1 - np.sum((time == t) & (status > 0)) / at_risk
    outcome = TimeToEvent.checked(time, status, [horizon]).at(horizon)
    assert outcome.risk == approx(risk) == outcome.timeline.incidence(np.array(horizon))
    assert outcome.weights.sum() == approx(len(time))


def test_the_curve_is_lifelines_kaplan_meier(timed):
    fit, times = KaplanMeierFitter().fit(timed.months, timed.dead), np.arange(60.0)
    assert_allclose(
        seen(timed).timeline.incidence(times), 1 - fit.survival_function_at_times(times), atol=1e-12
    )


@BOTH
def test_observed_risks_match_survfit(timed, r_timed, column):
    risk, se = r_timed["observed"][column]
    found = observed_interval(seen(timed, column))
    assert [found.estimate, found.se] == approx([risk, se], abs=1e-10)
    assert measure("oe_ratio", timed, column).estimate == approx(risk / timed.risk.mean())
    among, share = r_timed["positives"][column][0], (timed.risk >= 0.4).mean()
    benefit = share * (among - (1 - among) * 0.4 / 0.6)
    assert measure("net_benefit", timed, column, threshold=0.4).estimate == approx(benefit)


@BOTH
def test_the_decision_curve_is_the_net_benefit_at_each_threshold(timed, column):
    thresholds = np.array([0.05, 0.3, 0.4, 0.55, 0.995])
    curve = CURVES["decision"][AtHorizon].compute(
        Scored(seen(timed, column), timed.risk.to_numpy()), thresholds
    )
    assert curve == approx(
        [measure("net_benefit", timed, column, threshold=t).estimate for t in thresholds]
    )


def test_slopes_and_the_intercept_match_r(timed, r_timed):
    slope = measure("cox_slope", timed)
    assert {"estimate": slope.estimate, "se": slope.se} == approx(r_timed["cox_slope"], abs=1e-8)
    assert measure("pseudo_slope", timed, "status").estimate == approx(
        r_timed["pseudo_slope"], abs=1e-6
    )
    assert measure("pseudo_intercept", timed, "status").estimate == approx(
        r_timed["pseudo_intercept"], abs=1e-6
    )


@BOTH
def test_the_ici_matches_a_spline_in_coxph(timed, r_timed, column):
    assert measure("hazard_ici", timed, column).estimate == approx(r_timed["ici"][column], abs=1e-8)


def test_the_cox_curves_error_is_near_survfits(timed, r_timed):
    curve, risks = hazard_smooth(Scored(seen(timed), timed.risk.to_numpy())), np.array([0.2, 0.6])
    assert curve(risks) == approx(r_timed["curve"]["risk"], abs=1e-8)
    basis, hazard = curve.basis(risks), -np.log1p(-curve(risks))
    errors = np.sqrt(np.diag(basis @ curve.covariance @ basis.T)) * hazard * np.exp(-hazard)
    # Ours is a sandwich, and survfit's takes the model as true.
    assert errors == approx(r_timed["curve"]["se"], rel=0.1)


def test_the_integrated_brier_score_matches_riskregression(timed, r_timed):
    results = run_reference(
        timed, models={"m": "cox", "known": {"method": "given", "column": "risk"}}
    )
    assert results.get("integrated_brier", model="m").estimate == approx(
        r_timed["integrated_brier"], abs=1e-9
    )
    assert "no risks before the horizon" in results.get("integrated_brier", model="known").reason


SHARED = sorted(
    (set(suited(MEASURES, AtHorizon)) & set(BINARY_MEASURES))
    - {"calibration_intercept", "calibration_slope", "ici", "e50", "e90"}  # these have other errors
)


@pytest.mark.parametrize("name", SHARED)
def test_with_no_censoring_a_measure_is_its_binary_form(cohort, name):
    time = np.where(cohort.y, 1 + cohort.site % 5, 10)
    timed, binary = (
        estimate(
            name, cohort.y, cohort.risk, threshold=0.3, decile=5, sensitivity=0.8, floor=0.7, **o
        )
        for o in ({"time": time, "horizon": 10}, {})
    )
    assert [timed.estimate, timed.se] == approx([binary.estimate, binary.se])


WITH_ERRORS = [
    name
    for name, declared in suited(MEASURES, CompetingAtHorizon).items()
    if declared.variance != "simulation" and name not in ("integrated_brier", "predicted_risk")
    if not declared.variant
]


@pytest.mark.parametrize("competing", [0, 1])
def test_standard_errors_match_the_spread_over_new_samples(competing):
    variants = ["pseudo_intercept", "pseudo_slope" if competing else "cox_slope"]
    found = {name: [] for name in WITH_ERRORS + variants}
    for seed in range(250):
        frame = simulate_timed(800, seed, competing)
        # Heavier censoring than the registry's own, so that the weights matter.
        lost = np.random.default_rng(seed + 1000).exponential(500, len(frame))
        time, status = np.minimum(frame.days, lost), frame.status * (frame.days <= lost)
        for name, each in found.items():
            each.append(
                estimate(
                    name,
                    status,
                    frame.risk,
                    time=time,
                    horizon=365,
                    threshold=0.25,
                    decile=5,
                    sensitivity=0.8,
                    floor=0.7,
                )
            )
    for name, each in found.items():
        # 250 samples give a standard deviation to within 4.5%; this allows three times that.
        spread = np.nanstd([one.estimate for one in each], ddof=1)
        assert np.nanmean([one.se for one in each]) == approx(spread, rel=0.14), name
    for name, ideal in (("oe_ratio", 1), ("calibration_slope", 1), ("calibration_intercept", 0)):
        assert np.mean([one.estimate for one in found[name]]) == approx(ideal, abs=0.04)


def test_bad_arrays_are_refused():
    for options, message in (
        ({"time": [1, 2, 3], "horizon": 4}, "within follow-up, which ends at 3"),
        ({"time": [1, -2, 3], "horizon": 2}, "negative"),
        ({"time": [1, 2, 3]}, "go together"),
        ({}, "not a measure of a binary outcome"),
    ):
        with pytest.raises(InputError, match=message):
            estimate("harrell_c", [1, 0, 0], [0.3, 0.2, 0.1], **options)
