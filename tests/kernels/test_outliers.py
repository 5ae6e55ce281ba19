"""Fits beside a far value: against R, and against the likelihood written out."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, softmax

from helpers import codes, run, run_reference, values
from riskwright.kernels.splines import spline_basis
from riskwright.models import Logistic, PenalisedLogistic
from riskwright.models.survival.cox import Cox
from riskwright.models.survival.penalised_cox import PenalisedCox


def with_far_marker(timed, value):
    """In the first patient to die."""
    frame = timed.assign(months=timed.months + 1.0)
    frame.loc[0, ["marker", "months", "dead"]] = value, 0.5, 1
    return frame


def test_a_study_gives_coxphs_fit(timed, r_design):
    keys = {"predictors": ["age", "marker"], "validation": {"method": "cv", "folds": 2}}
    results = run_reference(with_far_marker(timed, 250_000), **keys)
    assert_allclose(values(results, "coefficient"), r_design["cox"]["coefficients"], rtol=1e-7)
    assert_allclose(values(results, "coefficient", "se"), r_design["cox"]["se"], rtol=1e-7)
    assert 0.7 < results.get("calibration_slope", sample="cv").estimate < 1.3


def test_a_study_gives_glms_fit_and_warns_of_a_penalty(timed, r_design):
    models = {"m": "logistic", "ridge": {"method": "ridge", "penalty": 0.1}}
    keys = {"outcome": "dead", "predictors": ["age", "marker"], "models": models}
    results, expected = run(with_far_marker(timed, 250_000), **keys), r_design["logistic"]
    assert_allclose(values(results, "coefficient", model="m"), expected["coefficients"], rtol=1e-7)
    assert_allclose(values(results, "coefficient", "se", model="m"), expected["se"], rtol=1e-6)
    assert "far_values" in codes(results) - codes(run(timed, **keys))


def patients(far, spline=False):
    """In order of time, and all with an event. `far` is by row."""
    rng = np.random.default_rng(1)
    x = rng.normal(size=(150, 2))
    x = x[np.argsort(rng.exponential(np.exp(-x @ [1, -0.5])))]
    x[list(far), 0] = list(far.values())
    if spline:
        x = np.column_stack([spline_basis(x[:, 0], np.array([-1.0, 0, 1])), x[:, 1]])
    return x, np.column_stack([np.arange(1, 151), np.ones(150)]), np.arange(150) < 60


def cox_score(x, beta):
    return sum(softmax(x[i:] @ beta) @ (x[i] - x[i:]) for i in range(len(x)))


def logistic_score(x, y, beta):
    linear = beta[0] + x @ beta[1:]
    return np.where(y, expit(-linear), -expit(linear)) @ x


FAR = [{0: 1e5}, {149: 1e5}, {149: -1e5}, {0: 1e5, 1: 5e4}, {0: 99999, 1: 99999}]


@pytest.mark.parametrize("spline", [False, True])
@pytest.mark.parametrize("far", FAR, ids=str)
def test_the_score_is_zero(far, spline):
    x, times, y = patients(far, spline)
    assert_allclose(cox_score(x, Cox().fit(x, times).coef_), 0, atol=1e-4)
    assert_allclose(logistic_score(x, y, Logistic().fit(x, y).coefficients_), 0, atol=1e-4)


@pytest.mark.parametrize("penalty", [1e-2, 1e-8])
def test_a_ridges_score_balances_its_penalty(penalty):
    x, times, y = patients({0: 2500})
    pull = len(x) * penalty * x.var(axis=0)
    beta = PenalisedCox(0, penalty).fit(x, times).coef_
    assert_allclose(cox_score(x, beta), pull * beta, atol=1e-4)
    beta = PenalisedLogistic(0, penalty).fit(x, y).coefficients_
    assert_allclose(logistic_score(x, y, beta), pull * beta[1:], atol=1e-4)


def test_firth_finds_the_higher_of_its_two_maxima():
    x, _, y = patients({0: 1e5})
    found = Logistic(firth=True).fit(x, y).coefficients_
    assert_allclose(found, Logistic(firth=True).fit(x[1:], y[1:]).coefficients_, rtol=1e-6)


def test_a_spline_stays_straight_far_beyond_its_knots():
    knots = np.array([1.0, 2, 4, 7])
    near, next_, far = spline_basis(np.array([8, 9, 8 + 1e15]), knots)
    assert_allclose(far, near + 1e15 * (next_ - near), rtol=1e-12)
