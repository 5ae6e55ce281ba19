import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pytest import approx
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier

import riskwright
from helpers import codes, run_reference, run_timed, simulate_timed, values
from riskwright import InputError
from riskwright.kernels.survival.risk_sets import RiskSets
from riskwright.models import Cox, PenalisedCox, splitting
from riskwright.models.survival import hazard_estimator
from riskwright.outcomes.timeline import Timeline

SPLINE = {"splines": {"age": [48, 62, 76]}, "strata": "sex"}


def design(frame):
    return pd.get_dummies(frame[["age", "marker", "sex", "stage"]], drop_first=True, dtype=float)


def matches(results, theirs, variant="", tolerance=1e-8):
    rows = results.select(measure="coefficient", variant=variant)
    assert_allclose([row.estimate for row in rows], theirs["estimate"], atol=tolerance)
    assert_allclose([row.se for row in rows], theirs["se"], atol=tolerance)


def risks(folder, frame):
    return riskwright.predict(folder, frame).filter(like="risk").to_numpy().squeeze()


@pytest.mark.parametrize(("ties", "expected"), [("efron", 0.8713274), ("breslow", 0.6931472)])
def test_tied_times_by_hand(ties, expected):
    y = np.array([[1, 1, 1, 2, 2, 3], [1, 1, 1, 1, 1, 0]]).T
    assert Cox(ties).fit(np.array([[1, 1, 0, 1, 0, 0]]).T, y).coef_ == approx([expected], abs=1e-7)


@given(
    st.lists(
        st.tuples(st.integers(0, 5), st.integers(0, 2), st.integers(0, 1)), min_size=2, max_size=15
    ),
    st.booleans(),
    st.booleans(),
)
def test_risk_sets_are_the_sums_that_they_stand_for(rows, efron, fine_gray):
    time, status, stratum = np.array(rows).T
    assume((status == 1).any())
    timeline = Timeline.of(time, status)
    sets = RiskSets.of(timeline, status == 1, "efron" if efron else "breslow", stratum, fine_gray)
    uncensored, weights = timeline.uncensored[timeline.ticks], []
    for event, fraction in zip(sets.events, sets.fractions, strict=True):
        weight = (time >= time[event]) - fraction * ((time == time[event]) & (status == 1))
        weight += (
            fine_gray * ((status == 2) & (time < time[event])) * uncensored[event] / uncensored
        )
        weights.append(weight * (stratum == stratum[event]))
    by_row, by_event = np.arange(1.0, len(time) + 1), np.arange(2.0, len(weights) + 2)
    assert_allclose(sets.totals(by_row), np.array(weights) @ by_row)
    assert_allclose(sets.exposure(by_event), by_event @ np.array(weights), atol=1e-12)


@pytest.mark.parametrize(
    ("name", "options"), [("efron", {}), ("breslow", {"ties": "breslow"}), ("strata", SPLINE)]
)
def test_coefficients_risks_and_proportional_hazards_match_survival(
    timed, r_timed, tmp_path, name, options
):
    results = run_reference(timed, models={"m": {"method": "cox", **options}}, out=tmp_path)
    matches(results, r_timed[name])
    assert_allclose(values(results, "ph_chi2"), r_timed[name]["zph"], atol=1e-7)
    assert_allclose(risks(tmp_path, timed[:20]), r_timed[name]["risks"], atol=1e-9)


def test_the_rest_of_the_inference_matches_survival(timed, r_timed):
    results = run_reference(timed)
    assert results.get("likelihood_ratio_chi2").estimate == approx(r_timed["efron"]["chi2"])
    alone = [
        results.get("hazard_ratio", term=f"stage={s}", variant="univariable") for s in ("II", "III")
    ]
    theirs = r_timed["univariable"]
    assert np.log([row.upper for row in alone]) == approx(
        theirs["estimate"] + 1.959964 * np.array(theirs["se"])
    )
    matches(run_reference(timed, cluster="site"), r_timed["clustered"])


def test_scaled_schoenfeld_residuals_match_survival(timed, r_timed, monkeypatch):
    from riskwright.models.survival import proportionality

    model = Cox().fit(design(timed), timed[["months", "dead"]])
    test = proportionality.Proportionality(
        design(timed).to_numpy(), model.causes_[0], model.partials_[0], model.coef_
    )
    monkeypatch.setattr(proportionality, "quantile_groups", lambda *_: (test.times > 2) * 1)
    assert_allclose(test.drift().group_means[0], r_timed["efron"]["schoenfeld"], atol=1e-8)


def test_two_causes_give_survivals_multistate_risks(timed, r_timed, tmp_path, monkeypatch):
    theirs, models = r_timed["cause_specific"], {"m": {"method": "cox", "ties": "breslow"}}
    results = run_reference(timed, "status", models=models, out=tmp_path)
    ours = [r.estimate for r in results.select(measure="coefficient") if r.variant != "univariable"]
    assert_allclose(ours, theirs["estimate"], atol=1e-8)
    assert_allclose(risks(tmp_path, timed[:20]), theirs["risks"], atol=2e-4)
    monkeypatch.setattr(hazard_estimator, "STEPS", 1000)  # now every event time is a step
    run_reference(timed, "status", models=models, out=tmp_path / "fine")
    assert_allclose(risks(tmp_path / "fine", timed[:20]), theirs["risks"], atol=1e-8)


def test_the_steps_hardly_move_a_risk(timed, monkeypatch):
    model = Cox().fit(design(timed), timed[["exact", "status"]])
    stepped = model.predict_risk(design(timed), 40)
    monkeypatch.setattr(hazard_estimator, "STEPS", 5000)
    assert 0 < np.abs(stepped - model.predict_risk(design(timed), 40)).max() < 0.002


def test_fine_gray_matches_cmprsk_and_survival(timed, r_timed, tmp_path):
    matches(run_reference(timed, "status", models={"m": "fine_gray"}), r_timed["fine_gray"])
    results = run_reference(
        timed, "status", {"time": "exact"}, models={"m": "fine_gray"}, out=tmp_path
    )
    assert_allclose(values(results, "coefficient"), r_timed["crr"]["estimate"], atol=1e-7)
    assert_allclose(risks(tmp_path, timed[:20]), r_timed["crr"]["risks"], atol=1e-7)
    # cmprsk's also allow for estimating the weights.
    assert_allclose(values(results, "coefficient", "se"), r_timed["crr"]["se"], rtol=0.01)


@pytest.mark.parametrize(
    ("name", "l1_ratio", "ties"), [("lasso", 1, "efron"), ("elastic_net", 0.5, "breslow")]
)
def test_the_penalised_path_matches_glmnet(timed, r_timed, monkeypatch, name, l1_ratio, ties):
    theirs, x, y = r_timed["glmnet"][name], design(timed), timed[["months", "dead"]]
    assert_allclose(
        PenalisedCox(l1_ratio, 0.03, ties=ties).fit(x, y).coef_, theirs["fixed"], atol=1e-6
    )
    monkeypatch.setattr(splitting, "inner_folds", lambda *_: timed.fold.to_numpy() - 1)
    tuning = PenalisedCox(l1_ratio, ties=ties).fit(x, y).tuning_
    shared = min(len(tuning.penalties), len(theirs["lambda"]))
    assert shared > 30
    assert_allclose(tuning.penalties[:shared], theirs["lambda"][:shared], rtol=1e-8)
    if ties == "breslow":  # for Efron's, see the next test
        assert_allclose(tuning.deviances[:shared], theirs["deviance"][:shared], atol=1e-5)
        assert_allclose(tuning.errors[:shared], theirs["error"][:shared], atol=1e-5)


def test_efrons_inner_deviance_is_what_a_fold_adds_to_coxphs_likelihood(
    timed, r_timed, monkeypatch
):
    monkeypatch.setattr(splitting, "inner_folds", lambda *_: timed.fold.to_numpy() - 1)
    deviances = PenalisedCox().fit(design(timed), timed[["months", "dead"]]).tuning_.deviances
    assert deviances[20] - deviances[5] == approx(np.diff(r_timed["efron_deviance"])[0], abs=1e-5)


def test_weighted_logistic_regression_matches_riskregression(timed, r_timed):
    results = run_reference(timed, "status", {"time": "exact"}, models={"m": "logistic"})
    assert_allclose(values(results, "coefficient"), r_timed["wglm"]["estimate"], atol=1e-6)
    assert_allclose(values(results, "coefficient", "se"), r_timed["wglm"]["se"], rtol=0.01)


def test_a_shift_of_age_changes_no_risk(timed, tmp_path):
    older = timed.assign(age=timed.age + 100)
    run_reference(timed, out=tmp_path / "a")
    run_reference(older, out=tmp_path / "b")
    assert_allclose(risks(tmp_path / "a", timed), risks(tmp_path / "b", older), atol=1e-10)


@pytest.mark.parametrize("competing", [0, 1])
def test_every_learner_is_calibrated_in_spite_of_censoring(competing):
    """Counting the censored as non-events, or dropping them, would be a third out."""
    frame, new = simulate_timed(12_000, 1, competing), simulate_timed(8000, 2, competing)
    lost = np.round(np.random.default_rng(3).exponential(350, len(frame)))
    frame = frame.assign(
        days=np.minimum(frame.days, lost), status=frame.status * (frame.days <= lost)
    )
    models = {
        name: name for name in ("cox", "ridge", "xgboost", "logistic", *["fine_gray"] * competing)
    }
    models["weighted"] = RandomForestClassifier(30, min_samples_leaf=40)
    models["repeated"] = KNeighborsClassifier(120)
    results = run_timed(frame, models=models, external={"new": {"data": new, "update": False}})
    for name in models:
        assert results.get("oe_ratio", model=name, sample="new").estimate == approx(1, abs=0.1), (
            name
        )
        assert results.get("auc", model=name, sample="new").estimate > 0.68, name


def test_on_noise_no_learner_validates_above_chance():
    frame = simulate_timed(600, 4, signal=0).assign(stage="I")
    models = {
        "cox": "cox",
        "xgboost": {"method": "xgboost", "trees": 60},
        "knn": KNeighborsClassifier(15),
    }
    results = run_timed(frame, models=models, predictors=["x0", "x1", "x2"], validation="cv")
    assert results.get("harrell_c", model="xgboost", sample="apparent").estimate > 0.7
    for row in results.select(measure="harrell_c", sample="cv"):
        assert row.lower < 0.5 < row.upper


@pytest.mark.parametrize(
    "method", ["cox", "lasso", "xgboost", "logistic", KNeighborsClassifier(30)]
)
@pytest.mark.parametrize("competing", [0, 1])
def test_a_stored_model_gives_the_runs_own_risks_at_each_horizon(tmp_path, method, competing):
    frame = simulate_timed(400, 5, competing)
    run_timed(frame, {"horizon": [365, 90]}, models={"m": method}, out=tmp_path)
    stored, made = (
        riskwright.predict(tmp_path, frame),
        pd.read_csv(tmp_path / "private/predictions.csv"),
    )
    for horizon, own in made.groupby("horizon"):
        assert_allclose(stored[f"risk_{horizon:g}"], own.prediction, atol=1e-12)
    assert (stored.risk_90 <= stored.risk_365).all()


def test_a_level_with_no_events_is_refused_by_name_but_steadied_in_a_resample(timed):
    timed["rare"] = 0
    timed.loc[timed.index[timed.dead == 0][:12], "rare"] = 1
    with pytest.raises(InputError, match="hazard ratio of 'rare' would be 0 or infinite"):
        run_reference(timed, predictors=["age", "rare"])
    timed.loc[timed.dead.idxmax(), "rare"] = 1
    results = run_reference(
        timed,
        predictors=["age", "rare"],
        validation=["cv", {"method": "bootstrap", "replicates": 30}],
    )
    assert "failed_fits" in codes(results)
    assert 0 < results.get("calibration_slope", sample="cv").estimate < 2


def test_a_competing_event_that_a_level_lacks_does_not_stop_the_run(timed):
    timed["rare"] = 0
    timed.loc[timed.index[timed.status != 2][:30], "rare"] = 1
    results = run_reference(timed, "status", predictors=["age", "rare"])
    assert "competing_penalised" in codes(results)
    assert -6 < results.get("coefficient", term="rare", variant="competing event").estimate < -1


def test_strata_need_follow_up_and_an_unknown_one_gets_no_risk(timed, tmp_path):
    model = {"m": {"method": "cox", "strata": ["sex", "stage"]}}
    lacking = timed[(timed.sex == "F") | (timed.stage != "I")]
    run_reference(lacking, models=model, out=tmp_path)
    scored = riskwright.predict(tmp_path, timed)
    assert scored.risk.isna().equals((timed.sex == "M") & (timed.stage == "I"))
    assert set(scored.note[scored.risk.isna()]) == {
        "the model has no such stratum; model of simulated data"
    }
    with pytest.raises(InputError, match=r"stratum sex=M, stage=I, follow-up ends at \d+, before"):
        run_reference(timed[timed.index.isin(lacking.index) | (timed.months < 20)], models=model)


def test_a_term_that_the_strata_determine_is_refused(timed):
    with pytest.raises(InputError, match=r"'male' can't be estimated.*and the strata"):
        run_reference(
            timed.assign(male=(timed.sex == "M") * 0.7),
            predictors=["age", "male"],
            models={"m": {"method": "cox", "strata": "sex"}},
        )


def test_training_times_that_end_before_a_test_time_still_give_a_brier_score():
    train = pd.DataFrame(
        {"days": [1, 1, 1, 2, 2, 3], "status": [1, 1, 1, 1, 1, 0], "x": [1, 1, 0, 1, 0, 0]}
    )
    test = pd.DataFrame({"days": [1, 5], "status": [1, 0], "x": [1, 0]})
    results = run_timed(train, {"horizon": 2}, predictors=["x"], external={"new": test})
    assert results.get("coefficient", term="x").estimate == approx(0.8713274)
    assert 0 < results.get("brier", sample="new").estimate < 1
