"""Updating a model to an external cohort."""

import numpy as np
from pytest import approx
from scipy.special import expit
from statsmodels.genmod.families import Binomial
from statsmodels.genmod.generalized_linear_model import GLM

from helpers import (
    run,
    run_timed,
    simulate,
    simulate_timed,
    values,
    xs,
)
from riskwright.analyses.performance.update_line import update_line
from riskwright.measures.base import Scored
from riskwright.models import Cox
from riskwright.models.learners.catalogue import sklearn_logistic
from riskwright.outcomes.timed import TimeToEvent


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
    assert results.get(
        "standardised_difference", analysis="case_mix", term="x1"
    ).estimate == approx(1, abs=0.08)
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


def test_an_updates_intervals_are_those_of_a_robust_regression_on_the_old_risks(
    cohort, timed, here
):
    (here / "old.yaml").write_text(
        "format: 2\nname: Old\noutcome: y\nvariables: {marker: {}}\npredictors: [marker]\n"
        "coefficients: {intercept: -1, marker: 0.5}\n"
    )
    models = {
        "old": {"method": "published", "file": "old.yaml", "update": ["intercept", "recalibrate"]}
    }
    results, linear = run(cohort, predictors=None, models=models), -1 + 0.5 * cohort.marker
    ones = np.ones(len(cohort))
    for name, x, offset in (
        ("old_intercept", [ones], linear),
        ("old_recalibrate", [ones, linear], None),
    ):
        theirs = GLM(cohort.y, np.transpose(x), Binomial(), offset).fit(cov_type="HC0", tol=1e-12)
        ours = [results.get(f"update_{part}", model=name) for part in ("intercept", "slope")][
            : len(x)
        ]
        assert [e.estimate for e in ours] == approx(list(theirs.params), abs=1e-6)
        assert [e.se for e in ours] == approx(list(theirs.bse), rel=1e-5)


def test_a_hazard_updates_errors_match_the_spread_over_new_cohorts():
    found, key = [], {"analysis": "updating"}
    for seed in range(150):
        frame = simulate_timed(500, seed)
        outcome = TimeToEvent.checked(frame.days, frame.status, [365]).censored_at(365)
        old = np.log(-np.log1p(-frame.risk.to_numpy()))
        model = Cox().fit(old[:, None], outcome.response())
        new = np.log(-np.log1p(-model.predict_risk(old[:, None], 365)))
        found.append(
            [
                (e.estimate, e.se)
                for e in update_line(Scored(outcome.at(365), old), new, True, outcome, key)
            ]
        )
    estimates, errors = np.moveaxis(found, 2, 0)
    assert estimates.mean(axis=0) == approx([0, 1], abs=0.04)
    assert errors.mean(axis=0) == approx(estimates.std(axis=0), rel=0.18)  # three standard errors
