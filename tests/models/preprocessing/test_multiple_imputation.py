"""Multiple imputation and pooling, against mice and mitml."""

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose
from pytest import approx

import riskwright
from helpers import (
    PREDICTORS,
    run,
    simulate,
    values,
    xs,
)
from riskwright.measures import estimate
from riskwright.models.preprocessing.conditional import Conditional
from riskwright.models.regression.inference import Inference


def test_rubins_rules_are_mices(r_review):
    each = [
        Inference(np.array([q]), np.array([[u]]))
        for q, u in zip([0.5, 0.62, 0.41, 0.58], [0.04, 0.05, 0.045, 0.038], strict=True)
    ]
    found = Inference.pooled(each, 97).contrast(np.ones(1))
    assert [found.estimate, found.se, found.upper] == approx(r_review["rubin"], abs=1e-10)


def with_gaps(frame):
    i = np.arange(len(frame)) + 1
    return frame.assign(
        age=frame.age.mask(i % 3 == 0),
        stage=frame.stage.mask(i % 4 == 1),
        sex=frame.sex.mask(i % 5 == 2),
    )


def test_multiple_imputation_agrees_with_mice(either, r_review, tmp_path, monkeypatch):
    """mice has no compatible imputation, so a Cox model is held to the plain one here."""
    monkeypatch.setattr("riskwright.models.preprocessing.imputation.MOST_TERMS", 0)
    method, data, fit = either
    results = fit(data := with_gaps(data), missing="multiple", imputations=100, out=tmp_path)
    expected = r_review["mice" if method == "logistic" else "mice_cox"]
    se = np.array(expected["se"])
    # Both are random. Their Monte Carlo errors come to about 0.07 of a standard error.
    assert_allclose(
        (values(results, "coefficient") - np.array(expected["estimate"])) / se, 0, atol=0.25
    )
    assert_allclose(values(results, "coefficient", "se") / se, 1, atol=0.1)
    stored = pd.read_csv(tmp_path / "private/predictions.csv").prediction
    assert_allclose(riskwright.predict(tmp_path, data[PREDICTORS]).risk, stored, atol=1e-12)
    complete = fit(data.dropna(subset=PREDICTORS))
    ratio = "odds_ratio" if method == "logistic" else "hazard_ratio"
    assert results.get(ratio, term="sex=M", variant="complete cases").upper == approx(
        complete.get(ratio, term="sex=M").upper
    )


def test_imputation_keeps_a_ratio_and_learns_nothing_from_scored_rows():
    frame = simulate(6000, signal=1, columns=2)
    frame.loc[frame.index % 2 == 0, "x0"] = np.nan
    models = {"m": "logistic", "trees": "xgboost"}
    results = run(
        frame,
        predictors=xs(frame),
        missing="multiple",
        imputations=5,
        validation="holdout",
        models=models,
    )
    assert results.get("coefficient", term="x0").estimate == approx(1, abs=0.12)
    best = estimate("auc", frame.y, frame.x0.fillna(0)).estimate
    assert values(results, "auc", sample="holdout") == approx([best] * 2, abs=0.035)


def test_a_gap_takes_its_regression_on_what_is_known():
    x = np.random.default_rng(0).normal(size=(500, 4)) @ np.triu(np.ones((4, 4)))
    new = np.array([[1, np.nan, 2, np.nan]])
    slopes = np.linalg.lstsq(np.column_stack([np.ones(500), x[:, [0, 2]]]), x[:, [1, 3]])[0]
    assert_allclose(Conditional.learn([x]).fill(new)[0, [1, 3]], [1, 1, 2] @ slopes, atol=0.005)


def test_joint_tests_over_imputations_are_mitmls(r_review):
    for given in r_review["d1"]:
        pairs = zip(given["estimates"], given["covariances"], strict=True)
        each = [Inference(np.array(b), np.array(v)) for b, v in pairs]
        found = Inference.pooled(each, 1e12).joint(np.arange(3))
        assert [found.estimate / 3, found.p] == approx([given["f"], given["p"]], rel=1e-6)
