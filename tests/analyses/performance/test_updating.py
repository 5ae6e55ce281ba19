"""Updating a model to an external cohort."""

import numpy as np
from pytest import approx
from scipy.special import expit

from helpers import (
    run,
    run_timed,
    simulate,
    simulate_timed,
    values,
    xs,
)
from riskwright.models.learners.catalogue import sklearn_logistic


def test_updating_to_an_external_cohort():
    frame, new = simulate(3000), simulate(3000, seed=1)
    new["x1"] += 1
    new["y"] = np.random.default_rng(2).random(3000) < expit(0.3 + 0.5 * new.x0)
    results = run(frame, predictors=xs(frame), external={"e": new})
    old = (
        results.get("coefficient", term="intercept").estimate
        + new[xs(frame)] @ values(results, "coefficient")[1:]
    )
    by_hand = sklearn_logistic(C=1e12, tol=1e-10).fit(old.to_frame(), new.y)
    line = [
        results.get(f"update_{part}", variant="updated: recalibrate").estimate
        for part in ("intercept", "slope")
    ]
    assert line == approx([by_hand.intercept_[0], by_hand.coef_[0, 0]], abs=1e-6)
    slopes = [
        results.get("calibration_slope", sample="e", variant=f"updated: {v}").estimate
        for v in ("intercept", "recalibrate", "refit")
    ]
    assert slopes == approx([0.5, 1, 1], abs=0.12)
    assert results.get("standardised_difference", term="x1").estimate == approx(1, abs=0.08)
    assert results.get("membership_auc").estimate == approx(0.76, abs=0.02)  # Φ(1 / √2)


def test_updating_a_hazard_model():
    new = simulate_timed(4000, seed=1)
    results = run_timed(
        simulate_timed(4000), external={"e": new.assign(x0=2 * new.x0)}, predictors=["x0"]
    )
    assert results.get("update_slope", variant="updated: recalibrate").estimate == approx(
        0.5, abs=0.08
    )
    assert results.get("update_slope", variant="updated: intercept").estimate == approx(1)
    assert results.get("oe_ratio", sample="e", variant="updated: recalibrate").estimate == approx(
        1, abs=0.03
    )
