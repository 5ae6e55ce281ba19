"""Validation where predictors, or an existing prediction, are missing."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit

import riskwright
from helpers import (
    codes,
    run,
    run_timed,
    simulate,
    simulate_timed,
    source_text,
    stored_rows,
    values,
)
from riskwright.measures import estimate

EQUATION = """\
format: 2
name: The truth
outcome: y
simulated: true
variables: {x0: {}, x1: {}}
predictors: [x0, x1]
coefficients: {intercept: -1.5, x0: 1.5, x1: 0.5}
"""


def lacking(rows, seed=0):
    """35% lack the stronger predictor, at random given the other."""
    rng = np.random.default_rng(seed)
    x1 = rng.normal(size=rows)
    x0 = 0.5 * x1 + 0.87 * rng.normal(size=rows)
    risk = expit(-1.5 + 1.5 * x0 + 0.5 * x1)
    seen = np.where(rng.random(rows) < expit(-0.75 + x1), np.nan, x0)
    y = 1 * (rng.random(rows) < risk)
    return pd.DataFrame({"x0": seen, "whole": x0, "x1": x1, "risk": risk, "y": y})


def test_a_true_equation_gets_both_answers_and_the_complete_cases(here):
    (here / "true.yaml").write_text(EQUATION)
    frame, model = lacking(8000), {"m": {"method": "published", "file": "true.yaml"}}
    results = run(frame, predictors=None, models=model, missing="multiple", imputations=5)
    truth, imputed = (
        estimate("auc", frame.y, frame.risk),
        results.get("auc", variant="multiply imputed"),
    )
    assert imputed.estimate == approx(truth.estimate, abs=0.01) and imputed.se > truth.se
    assert results.get("auc").estimate < truth.estimate - 0.02
    for variant in ("", "multiply imputed"):
        for name in ("oe_ratio", "calibration_slope"):
            assert results.get(name, variant=variant).estimate == approx(1, abs=0.06), (
                name,
                variant,
            )
    complete, found = frame.dropna(), results.get("auc", variant="complete cases")
    assert (found.estimate, found.n) == (
        approx(estimate("auc", complete.y, complete.risk).estimate),
        len(complete),
    )
    text = source_text(results, here)
    assert all(
        words in text
        for words in ("| As used in practice", "| Multiply imputed", "| Complete cases")
    )


def test_so_does_a_fitted_model_in_an_external_cohort():
    external = {"e": {"data": (new := lacking(4000, 1)), "update": False}}
    results = run(
        lacking(4000), predictors=["x0", "x1"], missing="median", imputations=5, external=external
    )
    imputed = results.get("auc", sample="e", variant="multiply imputed").estimate
    linear = new[["whole", "x1"]] @ values(results, "coefficient")[1:]
    assert imputed == approx(estimate("auc", new.y, linear).estimate, abs=0.015)
    assert results.get("auc", sample="e").estimate < imputed - 0.03


MODELS = {"m": "logistic", "doctor": {"method": "given", "column": "doctor"}}


@pytest.mark.parametrize("missing", [None, "complete_case"])
def test_a_comparator_that_some_lack_costs_the_other_models_no_patient(missing, here):
    frame = simulate(600).assign(doctor=lambda f: f.risk.mask(f.x1 > 0.3))
    validation = ["cv", {"method": "bootstrap", "replicates": 10}]
    keys = {"predictors": ["x0", "x1"], "validation": validation, "instability": False}
    results = run(
        frame,
        "out",
        models=MODELS,
        missing=missing,
        reference="doctor",
        choose_threshold="youden",
        **keys,
    )
    alone, have = run(frame, **keys), frame.dropna()
    assert values(results, "coefficient") == values(alone, "coefficient")
    assert values(results, "auc", model="m", analysis="performance") == values(
        alone, "auc", analysis="performance"
    )
    risks = riskwright.predict("out", have[["x0", "x1"]]).risk
    paired = estimate("brier", have.y, risks, against=have.doctor)
    found = results.get("brier_difference", sample="apparent")
    assert (found.estimate, found.se, found.n) == approx((paired.estimate, paired.se, len(have)))
    among = results.get("auc", model="m", sample="apparent", variant="among those with doctor")
    assert among.estimate == approx(estimate("auc", have.y, risks).estimate)
    assert results.get("auc", model="doctor", sample="validation").n == len(have)
    assert {e.sample for e in results.select(measure="auc_difference")} == {
        "apparent",
        "cv",
        "corrected",
    }
    assert "comparator_missing" in codes(results)
    text = source_text(results, here)
    assert "who have a prediction from the doctor model" in text and "nan" not in text.split()


@pytest.mark.xdist_group("r")
def test_r_agrees_on_such_a_comparator_with_a_time_to_event_and_sites(shared_r):
    frame = simulate_timed(500).assign(doctor=lambda f: f.risk.mask(f.x1 > 0.3))
    validation = [{"method": "cluster", "folds": 2}, {"method": "cv", "folds": 2}]
    models = {"doctor": MODELS["doctor"], "m": "cox"}
    results = run_timed(
        frame, r=True, models=models, cluster="site", validation=validation, subgroups="stage"
    )
    assert results.run["r_check"] == "agrees"
    assert "doctor" in {row["model"] for row in stored_rows(results, "r_check")}
    assert results.get("uno_c_difference", sample="cluster").n == frame.doctor.count()


def test_min_cell_hides_how_few_lack_a_comparator():
    frame = simulate(600).assign(doctor=lambda f: f.risk.mask(f.index < 3), old=lambda f: f.x1 > 0)
    results = run(frame, predictors=["x0"], models=MODELS, subgroups="old", min_cell=10)
    assert not [e for e in results.records if e.n == 597 or (e.model == "doctor" and e.group)]


def test_min_cell_hides_the_few_who_lack_a_comparator_in_every_fold(here):
    frame = simulate(600).assign(doctor=lambda f: expit(f.x0).mask(f.index < 3))
    models = {"m": "logistic", "doctor": {"method": "given", "column": "doctor"}}
    keys = {"predictors": ["x0", "x1"], "models": models, "validation": "cv", "thresholds": [0.3]}
    assert run(frame, **keys).select(analysis="folds", model="doctor")
    results = run(frame, min_cell=11, **keys)
    assert not results.select(analysis="folds", model="doctor")
    assert "doctor (where given)" in list(results.show("thresholds").frame.Model)
    assert "many of the rows" not in source_text(results, here)


def test_a_predictor_that_a_cohort_never_recorded_leaves_no_imputed_answer(here):
    frame = simulate(400)
    frame.assign(x0=frame.x0.mask(frame.index < 40) + 0.01, x1=np.nan).to_csv(
        "other.csv", index=False
    )
    results = run(frame, predictors=["x0", "x1"], missing="median", external={"e": "other.csv"})
    assert results.select(sample="e") and not results.select(variant="multiply imputed")
