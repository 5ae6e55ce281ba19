"""Fits to patients who were sampled at different rates."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit

import riskwright
from helpers import run, run_reference, source_text, values


@pytest.fixture(scope="module")
def oversampled():
    """All with the event, all without it in the clinic, and a tenth of the others."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=20_000)
    people = pd.DataFrame({"x": x, "y": 1 * (rng.random(len(x)) < expit(-2.5 + x))})
    people["arm"] = np.where(x + 0.5 * rng.normal(size=len(x)) > 1, "clinic", "community")
    chance = np.where((people.y == 1) | (people.arm == "clinic"), 1, 0.1)
    shares = people.arm[people.y == 0].value_counts(normalize=True).to_dict()
    design = {
        "stratum": "arm",
        "among": "non_events",
        "shares": shares,
        "prevalence": people.y.mean(),
    }
    return people.assign(w=1 / chance)[rng.random(len(x)) < chance], design


@pytest.mark.parametrize("key", ["sampling", "weights"])
def test_every_method_recovers_the_populations_risks(oversampled, key, here):
    frame, design = oversampled
    models = {
        "m": "logistic",
        "lasso": {"method": "lasso", "folds": 3},
        "trees": {"method": "xgboost", "trees": 40, "max_depth": 1, "learning_rate": 0.3},
    }
    results = run(
        frame, "out", predictors=["x"], models=models, **{key: design if key == "sampling" else "w"}
    )
    slope = results.get("coefficient", model="m", term="x")
    assert slope.lower < 1 < slope.upper and slope.se < 0.06
    new = pd.DataFrame({"x": [-1, 0, 1]})
    for file in here.glob("out/*/models/*.yaml"):
        assert list(riskwright.predict(file, new).risk) == approx(
            list(expit(-2.5 + new.x)), rel=0.25
        ), file
    text = source_text(results, here)
    assert "Its fit used the sampling weights" in text and "repeated in proportion" in text


def test_an_unweighted_fit_can_be_asked_for(oversampled):
    frame, design = oversampled
    results = run(frame, predictors=["x"], sampling=design | {"weighted_fit": False})
    assert results.get("coefficient", term="x").upper < 0.5


@pytest.mark.xdist_group("r")
def test_the_fit_and_a_measure_are_those_of_rs_survey(cohort, r_cohort, shared_r):
    frame = cohort.assign(w=1 + 3 * (cohort.marker > 1) + 2 * (cohort.y == 0) * (cohort.sex == "M"))
    models = {"m": "logistic", "known": {"method": "given", "column": "risk"}}
    results = run(
        frame, r=True, predictors=["age", "marker"], weights="w", models=models, validation="cv"
    )
    theirs, ratio, n = r_cohort["survey"], results.get("oe_ratio", model="known"), len(frame)
    assert values(results, "coefficient") == approx(theirs["coefficients"], abs=1e-8)
    errors = np.array([*values(results, "coefficient", "se"), ratio.se]) * np.sqrt(n / (n - 1))
    assert [*errors, ratio.estimate] == approx([*theirs["se"], *theirs["oe"][::-1]], rel=1e-6)
    assert results.run["r_check"] == "agrees"


def test_bad_weights_are_refused(cohort, timed):
    with pytest.raises(riskwright.InputError, match=r"row 4.*must be above 0"):
        run(cohort.assign(w=np.where(cohort.index == 3, 0, 2.5 + cohort.fold)), weights="w")
    with pytest.raises(riskwright.InputError, match="must hold numbers"):
        run(cohort, predictors=["age"], weights="stage")
    with pytest.raises(riskwright.InputError, match="Keep one of them"):
        run(cohort, weights="age", sampling={"prevalence": 0.1})
    with pytest.raises(riskwright.InputError, match="for a binary outcome"):
        run_reference(timed, weights="age")


def case_control(seed, chances=(0.02, 1.0), rows=30_000):
    rng = np.random.default_rng(seed)
    people = pd.DataFrame(rng.normal(size=(rows, 2)), columns=["x0", "x1"])
    people["risk"] = expit(-5 + 1.2 * people.x0 + 0.5 * people.x1)
    people["y"] = 1 * (rng.random(rows) < people.risk)
    chance = np.array(chances)[people.y]
    return people, people.assign(w=1 / chance)[rng.random(rows) < chance]


def test_a_method_without_weights_learns_from_every_oversampled_case(here):
    people, sample = case_control(0)
    keys = {"predictors": ["x0", "x1"], "models": {"m": {"method": "lasso", "penalty": 0.001}}}
    weighted = run(sample, "out", weights="w", **keys)
    plain = run(sample, **keys)
    assert values(weighted, "coefficient")[1:] == approx(values(plain, "coefficient")[1:], abs=1e-6)
    assert riskwright.predict("out", people).risk.mean() == approx(people.y.mean(), rel=0.15)


def test_imputation_follows_the_weights(oversampled):
    frame = oversampled[0].assign(z=lambda f: np.random.default_rng(1).normal(size=len(f)))
    frame["x"] = frame.x.mask(np.arange(len(frame)) % 3 == 0)
    results = run(frame, predictors=["x", "z"], weights="w", missing="multiple", imputations=5)
    assert results.get("coefficient", term="x").estimate == approx(1, abs=0.1)


def test_a_missing_value_is_averaged_over_the_population_and_not_the_sample(here):
    people, sample = case_control(1, (0.02, 0.8), 150_000)
    sample["x0"] = sample.x0.mask(np.arange(len(sample)) % 3 == 0)
    run(sample, "out", predictors=["x0", "x1"], weights="w", missing="multiple", imputations=3)
    for new in (people, people.assign(x0=np.nan)):
        assert riskwright.predict("out", new[:5000]).risk.mean() == approx(
            people.risk[:5000].mean(), rel=0.12
        )


def test_selection_keeps_noise_at_about_its_level():
    kept = []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame(rng.normal(size=(800, 10))).add_prefix("x")
        names = list(frame)
        frame = frame.assign(y=1 * (rng.random(800) < 0.3), w=rng.lognormal(0, 1.1, 800))
        model = {"m": {"method": "logistic", "select": {"p": 0.05}}}
        kept.append(
            run(frame, predictors=names, weights="w", models=model).get("terms_kept").estimate
        )
    assert np.mean(kept) < 1.5  # of 10; the weights' own likelihood would keep 3
