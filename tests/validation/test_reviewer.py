"""What a statistical reviewer asks for, against R's packages or by brute force."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy.special import expit, logit

import riskwright
from helpers import (
    PREDICTORS,
    codes,
    command,
    plan,
    run,
    run_reference,
    run_timed,
    simulate,
    simulate_timed,
    source_text,
    stored_rows,
    values,
    xs,
)
from riskwright.measures import estimate
from riskwright.measures.meta_analysis import pool
from riskwright.measures.sample_size import _binormal
from riskwright.models.learners.catalogue import sklearn_logistic
from riskwright.models.preprocessing.conditional import Conditional
from riskwright.models.regression.inference import Inference


@pytest.fixture(params=["logistic", "cox"])
def either(request, cohort, timed):
    """The method's name, its data, and a way to run it."""
    method = request.param

    def fit(data, options=None, **keys):
        runner = run if method == "logistic" else run_reference
        return runner(data, models={"m": {"method": method, **(options or {})}}, **keys)

    return method, cohort if method == "logistic" else timed, fit


def test_sizes_for_development_are_pmsampsizes(r_review):
    def sizes(**given):
        return list(riskwright.sample_size(**given)["develop"].values())[:3]

    expected = r_review["sizes"]
    assert sizes(prevalence=0.174, r2=0.288, parameters=24) == expected["binary"]
    # pmsampsize simulates a million patients to turn an AUC into R².
    assert sizes(prevalence=0.1, auc=0.75, parameters=12) == approx(expected["from_auc"], rel=0.02)
    assert (
        sizes(rate=0.065, follow_up=2.07, horizon=2, r2=0.051, parameters=30)[:2]
        == expected["timed"][:2]
    )
    assert (
        "Nagelkerke"
        in command("sample-size", "--prevalence", 0.02, "--r2", 0.3, "--parameters", 9).err
    )


@pytest.mark.parametrize(
    ("name", "measure", "width"),
    [
        ("O/E", "oe_ratio", 0.2),
        ("calibration slope", "calibration_slope", 0.2),
        ("AUC", "auc", 0.1),
    ],
)
@pytest.mark.parametrize("timed", [False, True])
def test_a_validation_of_the_planned_size_has_the_planned_precision(name, measure, width, timed):
    given = (
        {"rate": -np.log(0.8), "follow_up": 1, "horizon": 1, "censored": 0.4}
        if timed
        else {"prevalence": 0.2}
    )
    n, rng, found = (
        riskwright.sample_size(auc=0.75, **given)["validate"][name],
        np.random.default_rng(0),
        [],
    )
    risks, weights = _binormal(0.75, 0.2)
    for _ in range(250):
        own = rng.choice(risks, n, p=weights)
        times, ends = rng.exponential(-1 / np.log1p(-own)), rng.exponential(-1 / np.log(0.6), n)
        follow_up = {"time": np.minimum(times, ends), "horizon": 1} if timed else {}
        found.append(estimate(measure, times <= (ends if timed else 1), own, **follow_up).estimate)
    assert 2 * 1.96 * np.std(found) == approx(width, rel=0.14)  # three standard errors of an SD


def test_the_report_sizes_every_candidate_term(cohort):
    results = run(
        cohort, models={"m": {"method": "lasso", "splines": {"age": 4}}}, sample_size={"r2": 0.05}
    )
    assert results.get("candidate_parameters").estimate == 7
    planned = riskwright.sample_size(prevalence=cohort.y.mean(), r2=0.05, parameters=7)
    assert results.get("patients_to_develop", term="").estimate == planned["develop"]["patients"]
    assert "too_small_to_develop" in codes(results)


def test_pooling_is_metafors(r_review):
    for case in r_review["meta"]:
        found = pool(np.array(case["y"]), np.array(case["variances"]))
        assert_allclose(
            [found.mean, *found.limits(), *found.limits(True), found.tau, found.i2],
            case["values"],
            atol=1e-6,
        )


def test_leaving_sites_out_is_glm_proc_and_metafor(cohort, r_review):
    results = run(cohort, cluster="fold", validation="cluster")
    for measure, name in (("auc", "auc"), ("calibration_slope", "slope")):
        pooled, new = (
            results.get(measure, sample="cluster", variant=v) for v in ("", "prediction interval")
        )
        assert_allclose(
            [pooled.estimate, pooled.lower, pooled.upper, new.lower, new.upper],
            r_review["sites"][name],
            atol=1e-6,
        )
    assert [e.n for e in results.select(analysis="sites", measure="auc", variant="")] == [80] * 5


def test_telling_sites_apart_is_no_discrimination(here):
    frame = simulate_timed(3000, signal=0).assign(stage="I")
    frame["days"] = (frame.days * (1 + frame.site % 3)).clip(upper=900)
    frame["x1"] = frame.site % 3
    results = run_timed(
        frame,
        predictors=["x1"],
        cluster="site",
        validation={"method": "cluster", "folds": 4},
        subgroups="stage",
    )
    found = results.get("auc", sample="cluster")
    assert found.estimate == 0.5
    assert "12 sites" in results.get("oe_ratio", sample="cluster").method
    assert "fig-site-forest" in source_text(results, here)


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({}, "name the column"),
        ({"cluster": "sex"}, "3 sites or more"),
        ({"cluster": "stage"}, "new site"),
    ],
)
def test_sites_that_cannot_be_left_out(cohort, keys, said):
    with pytest.raises(riskwright.InputError, match=said):
        plan(cohort, validation="cluster", **keys)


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


def test_multiple_imputation_agrees_with_mice(either, r_review, tmp_path):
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


def noisy(frame):
    i = np.arange(len(frame)) + 1
    return frame.assign(a=np.sin(i), b=np.cos(2 * i), c=np.sin(3 * i))


def test_selection_and_shrinkage_are_rmss(either, r_review):
    (method, data, fit), names = either, [*PREDICTORS, "a", "b", "c"]
    for rule, kept in zip(
        ("backward", {"p": 0.6}, {"p": 0.001}), r_review["selected"][method], strict=True
    ):
        assert (
            stored_rows(fit(noisy(data), {"select": rule}, predictors=names), "models")[0][
                "predictors"
            ]
            == kept
        )
    plain, shrunk = (
        fit(noisy(data), own, predictors=names) for own in ({}, {"shrink": "heuristic"})
    )
    factor = shrunk.get("shrinkage").estimate
    assert factor == approx(r_review["shrinkage"][method], abs=1e-7)
    assert values(shrunk, "coefficient")[-8:] == approx(
        factor * np.array(values(plain, "coefficient")[-8:])
    )
    assert shrunk.get("oe_ratio").estimate == approx(1, abs=1e-8 if method == "logistic" else 0.04)


def test_shrinkage_by_the_bootstrap_is_near_rmss(cohort, r_review):
    results = run(
        noisy(cohort),
        predictors=[*PREDICTORS, "a", "b", "c"],
        models={"m": {"method": "logistic", "shrink": "bootstrap"}},
    )
    assert results.get("shrinkage").estimate == approx(
        r_review["shrinkage"]["bootstrap"], abs=0.05
    )  # of 50 replicates


def test_selection_is_repeated_in_every_resample():
    noise = simulate(300, signal=0, columns=25)
    results = run(
        noise,
        predictors=xs(noise),
        validation="cv",
        models={"m": {"method": "logistic", "select": {"keep": "x0"}}},
    )
    assert (
        results.get("auc", sample="cv").estimate
        < 0.56
        < results.get("auc", sample="apparent").estimate
    )
    shares = values(results, "share_selected")
    assert shares[0] == 1
    assert any(0 < share < 1 for share in shares)


def test_joint_tests_and_partial_effects_are_rmss(either, r_review):
    method, data, fit = either
    results, expected = (
        fit(data, {"splines": {"age": {"knots": [45, 58, 66, 80]}}}),
        r_review["curved"][method],
    )
    assert [e.estimate for e in results.select(measure="wald_chi2")] == approx(
        expected["chi2"], abs=1e-5
    )
    (curve,) = (curve for curve in results.curves if curve.name == "partial_effect")
    assert [curve.y[0], curve.lower[0], curve.upper[0]] == approx(expected["ratio"], abs=1e-5)


def test_instability_is_that_of_refits_by_hand():
    frame = simulate(300)
    keys = {
        "predictors": xs(frame),
        "validation": {"method": "bootstrap", "replicates": 20},
        "thresholds": 0.3,
    }
    (scheme,), results = plan(frame, **keys).schemes, run(frame, **keys)

    def risks(rows):
        model = sklearn_logistic(C=1e12, tol=1e-10).fit(
            frame[xs(frame)].iloc[rows], frame.y.iloc[rows]
        )
        return model.predict_proba(frame[xs(frame)])[:, 1]

    own, others = risks(frame.index), np.array([risks(scheme.split(i).repeated) for i in range(20)])
    assert results.get("mean_absolute_prediction_error").estimate == approx(
        np.abs(others - own).mean(), abs=1e-6
    )
    assert results.get("classification_instability").estimate == approx(
        ((others >= 0.3) != (own >= 0.3)).mean()
    )


def test_a_subgroup_whose_risks_are_too_low_shows_in_the_gap():
    frame = simulate(8000).assign(group=lambda d: np.where(d.index % 2, "b", "a"))
    frame.loc[frame.group == "b", "risk"] /= 2
    results = run(
        frame,
        predictors=None,
        models={"m": {"method": "given", "column": "risk"}},
        subgroups="group",
        thresholds=0.3,
    )
    a, b = (results.get("net_benefit", model="m", group=f"group={level}") for level in "ab")
    gap = results.get("net_benefit_gap", group="group=b")
    assert gap.upper - gap.estimate == approx(1.96 * np.hypot(a.se, b.se), rel=1e-3)
    assert (ratio := results.get("oe_ratio_gap", group="group=b")).lower < 1 < ratio.upper < 1.3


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


def test_a_nomograms_points_give_the_models_risk(either, tmp_path):
    _, data, fit = either
    results = fit(data, {"splines": {"age": 3}, "interactions": [["sex", "marker"]]}, out=tmp_path)
    (row,), patient, total = stored_rows(results, "nomograms"), {"sex": "M"}, 0
    for scale in (scale for scale in row["scales"] if scale["at"] in ({}, patient)):
        total += scale["points"][2]
        data = data.assign(**{scale["variable"]: scale["values"][2]})
    risk, (axis,) = riskwright.predict(tmp_path, data.assign(**patient)).risk[0], row["risks"]
    link = logit if axis["horizon"] is None else lambda r: np.log(-np.log1p(-np.asarray(r)))
    assert np.polyval(np.polyfit(axis["points"], link(axis["values"]), 1), total) == approx(
        link(risk)
    )
    assert max(max(scale["points"]) for scale in row["scales"]) == approx(100)


def test_joint_tests_over_imputations_are_mitmls(r_review):
    for given in r_review["d1"]:
        pairs = zip(given["estimates"], given["covariances"], strict=True)
        each = [Inference(np.array(b), np.array(v)) for b, v in pairs]
        found = Inference.pooled(each, 1e12).joint(np.arange(3))
        assert [found.estimate / 3, found.p] == approx([given["f"], given["p"]], rel=1e-6)


@pytest.mark.parametrize("cluster", [None, "site"])
def test_one_terms_joint_test_has_its_coefficients_p(cluster):
    frame = simulate(300).assign(site=np.arange(300) % 6)
    names = xs(frame)
    frame.loc[::3, names[0]] = np.nan
    results = run(frame, predictors=names, missing="multiple", cluster=cluster, validation="none")
    for name in names:
        ratio = results.get("odds_ratio", term=name, analysis="regression", variant="")
        assert results.get("wald_chi2", term=name).p == approx(ratio.p, rel=1e-6)


def test_a_short_follow_up_means_losses_before_the_horizon():
    given = {"rate": 0.05, "horizon": 5, "auc": 0.75}
    short, full = (riskwright.sample_size(follow_up=t, **given)["validate"] for t in (2, 9))
    # By hand: a loss rate of 0.3964 a year leaves (1 - exp(-5 * 0.4464)) / 0.4464 = 2 years.
    stated = riskwright.sample_size(follow_up=2, censored=1 - np.exp(-5 * 0.39642), **given)
    assert short["patients"] == approx(stated["validate"]["patients"], rel=0.01)
    assert short["events"] == approx(short["patients"] * 0.05 * 2, abs=1)
    assert full["events"] == approx(full["patients"] * (1 - np.exp(-0.25)), abs=1)
    with pytest.raises(riskwright.InputError, match="hardly anyone"):
        riskwright.sample_size(follow_up=0.5, **given)
