"""Imputation and prediction with missing values, in cohorts whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit

import riskwright
from helpers import run, values
from riskwright.models.preprocessing.conditional import Conditional

MULTIPLE = {"missing": "multiple", "imputations": 5}


def patients(rows, linear, seed=0):
    """x0 is missing in 30%, more often where x1 is high."""
    rng = np.random.default_rng(seed)
    x1 = rng.normal(size=rows)
    frame = pd.DataFrame({"x0": 0.4 * x1 + 0.917 * rng.normal(size=rows), "x1": x1})
    event, lost = rng.exponential(np.exp(-linear(frame))), rng.exponential(3, rows)
    frame["y"] = 1 * (rng.random(rows) < expit(linear(frame)))
    frame["time"], frame["dead"] = np.minimum(event, lost), 1 * (event <= lost)
    return frame.assign(whole=frame.x0, x0=frame.x0.mask(rng.random(rows) < expit(-0.9 + 0.5 * x1)))


@pytest.mark.parametrize(
    "model",
    [
        {"method": "logistic", "splines": {"x0": 5}},
        {"method": "xgboost", "trees": 80, "max_depth": 2},
    ],
)
def test_a_u_shaped_effect_survives_and_a_missing_value_gets_its_mean_risk(model, here):
    def linear(frame):
        return -2 + 0.7 * frame.x0**2

    frame, new = patients(8000, linear), patients(20_000, linear, seed=1)
    keys = {"predictors": ["x0", "x1"], "models": {"m": model}}
    run(frame, "out", **keys, **MULTIPLE)
    run(frame.assign(x0=frame.whole), "whole", **keys)
    ends = pd.DataFrame({"x0": [-2, 2], "x1": [-0.8, 0.8]})
    assert riskwright.predict("out", ends).risk.mean() == approx(
        riskwright.predict("whole", ends).risk.mean(), abs=0.035
    )
    lacking = new[new.x0.isna()]
    assert lacking.y.mean() / riskwright.predict(
        "out", lacking[["x0", "x1"]]
    ).risk.mean() == approx(1, abs=0.07)
    stored = pd.read_csv("out/private/predictions.csv").prediction
    assert list(riskwright.predict("out", frame[["x0", "x1"]]).risk) == approx(
        list(stored), abs=1e-6
    )


def test_an_interaction_survives():
    frame = patients(8000, lambda f: -1 + 0.5 * f.x0 + f.x0 * f.x1)
    model = {"m": {"method": "logistic", "interactions": [["x0", "x1"]]}}
    results = run(frame, predictors=["x0", "x1"], models=model, **MULTIPLE)
    whole = run(frame.assign(x0=frame.whole), predictors=["x0", "x1"], models=model)
    assert values(results, "coefficient") == approx(values(whole, "coefficient"), abs=0.06)


def test_a_strong_hazard_ratio_survives():
    frame = patients(6000, lambda f: 1.5 * f.x0 - 0.5 * f.x1)
    outcome = {"column": "dead", "time": "time", "horizon": 1}
    results = run(frame, outcome=outcome, predictors=["x0", "x1"], models={"m": "cox"}, **MULTIPLE)
    assert values(results, "coefficient") == approx([1.5, -0.5], abs=0.06)


@pytest.mark.parametrize("splines", [{}, {"x1": 3}])
def test_an_auxiliary_variable_removes_the_bias_of_values_that_are_missing_by_it(splines):
    frame, rng = patients(6000, lambda f: -1 + f.x0), np.random.default_rng(5)
    frame["proxy"] = frame.whole + 0.3 * rng.normal(size=6000)
    frame["x0"] = frame.whole.mask(rng.random(6000) < expit(-1 + 2 * frame.proxy * frame.y))
    keys = {"predictors": ["x0", "x1"], "models": {"m": {"method": "logistic", "splines": splines}}}
    helped, alone = (
        run(frame, auxiliary=a, **keys, **MULTIPLE).get("coefficient", term="x0")
        for a in (["proxy"], [])
    )
    assert helped.lower < 1 < helped.upper and alone.upper < 0.6


def test_the_site_informs_imputation_and_one_that_never_measured_gets_plausible_values():
    rng = np.random.default_rng(0)
    site = rng.integers(12, size=6000)
    x = np.linspace(-2, 2, 12)[site] + 0.5 * rng.normal(size=6000)
    lacking = (rng.random(6000) < 0.8 * (site >= 8) * (y := rng.random(6000) < expit(x - 1))) | (
        site == 5
    )
    frame = pd.DataFrame({"site": site, "x": np.where(lacking, np.nan, x), "y": 1 * y})
    with_site, without = (
        run(frame, predictors=["x"], cluster=c, **MULTIPLE).get("coefficient", term="x")
        for c in ("site", None)
    )
    assert with_site.estimate == approx(1, abs=0.08) and without.estimate < 0.85


def test_draws_have_the_means_and_covariances_that_are_left():
    rng = np.random.default_rng(0)
    z = rng.normal(size=(20_000, 3)) @ np.triu(np.ones((3, 3)))
    level = rng.choice(3, 20_000, p=[0.5, 0.3, 0.2])
    x = np.column_stack([z, level == 1, level == 2])
    (drawn,) = Conditional.learn([x]).draws(
        np.array([[1, *[np.nan] * 4]]), np.array([-1, -1, -1, 3, 3])
    )
    assert drawn.mean(axis=0) == approx([1, 1, 1, 0.3, 0.2], abs=0.04)
    assert np.cov(drawn[:, 1:3].T, bias=True) == approx(np.array([[1, 1], [1, 2]]), rel=0.15)
    assert set(drawn[:, 3:].sum(axis=1)) == {0, 1}
