import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pytest import approx

from helpers import PREDICTORS, codes, run, simulate, values, xs
from riskwright.models import PenalisedLogistic, splitting

MIXES = {"lasso": 1, "elastic_net": 0.5, "ridge": 0}


@pytest.mark.parametrize("method", MIXES)
def test_a_fixed_penalty_gives_glmnets_coefficients(cohort, r_values, method):
    results = run(cohort, models={"m": {"method": method, "penalty": 0.02}})
    assert_allclose(values(results, "coefficient"), r_values["glmnet"][method]["fixed"], atol=1e-7)


@pytest.mark.parametrize("method", MIXES)
def test_tuning_is_cv_glmnets(cohort, r_values, method, monkeypatch):
    monkeypatch.setattr(splitting, "inner_folds", lambda *_: cohort.fold.to_numpy() - 1)
    x, theirs = pd.get_dummies(cohort[PREDICTORS], drop_first=True), r_values["glmnet"][method]
    best, sparse = (
        PenalisedLogistic(MIXES[method], rule=r).fit(x, cohort.y) for r in ("min", "1se")
    )
    shared = min(len(best.tuning_.penalties), len(theirs["lambda"]))
    assert shared > 40
    assert_allclose(best.tuning_.penalties[:shared], theirs["lambda"][:shared], rtol=1e-9)
    assert_allclose(best.tuning_.deviances[:shared], theirs["deviance"][:shared], atol=1e-5)
    assert_allclose(best.tuning_.errors[:shared], theirs["error"][:shared], atol=1e-5)
    assert (best.penalty_, sparse.penalty_) == approx((theirs["min"], theirs["se"]))


def test_tuning_by_the_auc_is_glmnets(cohort, r_values, monkeypatch):
    monkeypatch.setattr(splitting, "inner_folds", lambda *_: cohort.fold.to_numpy() - 1)
    x, theirs = pd.get_dummies(cohort[PREDICTORS], drop_first=True), r_values["glmnet"]["lasso"]
    model = PenalisedLogistic(rule="1se", measure="auc").fit(x, cohort.y)
    assert_allclose(1 - model.tuning_.deviances[1:30], theirs["auc"][1:30], atol=1e-9)
    assert_allclose(model.tuning_.errors[1:30], theirs["auc_error"][1:30], atol=1e-9)
    assert model.penalty_ == approx(theirs["auc_se"])


def test_doubling_every_row_changes_nothing(cohort):
    models = {"m": {"method": "lasso", "penalty": 0.01}}
    once, twice = run(cohort, models=models), run(pd.concat([cohort, cohort]), models=models)
    assert_allclose(values(once, "coefficient"), values(twice, "coefficient"), atol=1e-8)


@given(st.integers(0, 999), st.integers(1, 60), st.sampled_from([0, 0.3, 1]), st.floats(-4, -0.5))
def test_the_solution_meets_the_optimality_conditions(seed, columns, l1_ratio, log_penalty):
    rng, penalty = np.random.default_rng(seed), 10**log_penalty
    x = (rng.normal(size=(40, 1)) + 0.5 * rng.normal(size=(40, columns))) * rng.lognormal(
        size=columns
    )
    y = np.append([0, 1], x[2:, 0] + rng.normal(size=38) > 0)
    model = PenalisedLogistic(l1_ratio, penalty).fit(x, y)
    residuals, beta = y - model.predict_proba(x)[:, 1], model.coef_ * x.std(axis=0)
    pull = residuals @ x / x.std(axis=0) / 40 - penalty * (1 - l1_ratio) * beta
    assert residuals.mean() == approx(0, abs=1e-9)
    assert_allclose(pull[beta != 0], penalty * l1_ratio * np.sign(beta[beta != 0]), atol=1e-8)
    assert (np.abs(pull[beta == 0]) <= penalty * l1_ratio + 1e-8).all()


def test_ridge_is_not_held_at_the_end_of_glmnets_grid():
    frame = simulate(20_000, signal=2)
    model = PenalisedLogistic(0).fit(frame[xs(frame)], frame.y)
    assert model.penalty_ < model.tuning_.penalties[99]
    assert model.coef_[0] == approx(2, abs=0.1)


def test_constant_and_copied_columns_are_harmless(cohort):
    padded = cohort.assign(one=1, copy=cohort.age)
    models = {"m": {"method": "lasso", "penalty": 0.01}}
    with_them = run(padded, models=models, predictors=[*PREDICTORS, "one", "copy"])
    assert with_them.get("brier").estimate == approx(
        run(cohort, models=models).get("brier").estimate
    )


def test_an_empty_model_is_a_finding(cohort):
    results = run(cohort, models={"m": {"method": "lasso", "penalty": 5}})
    assert results.get("auc").estimate == 0.5
    assert "empty_model" in codes(results)


def test_repeats_steady_the_penalty_of_a_small_cohort():
    frame = simulate(200, signal=0.6, columns=8)
    once, repeated = (
        np.log(
            [
                PenalisedLogistic(0, folds=5, random_state=10 * seed, repeats=repeats)
                .fit(frame[xs(frame)], frame.y)
                .penalty_
                for seed in range(15)
            ]
        )
        for repeats in (1, 5)
    )
    assert repeated.std() < 0.7 * once.std()
