"""Weights from a model of censoring: against R, brute force, and cohorts whose truth is known."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from helpers import codes, command, run, source_text, stored_rows, values
from riskwright import InputError, read_results
from riskwright.kernels.survival import covariate_censoring
from riskwright.kernels.survival.covariate_censoring import CovariateCensoring, Covariates
from riskwright.kernels.survival.risk_sets import RiskSets
from riskwright.measures import MEASURES, estimate
from riskwright.measures.base import Scored, suited
from riskwright.measures.brier import brier, integrated_brier
from riskwright.measures.discrimination.concordance import uno_c
from riskwright.measures.fixed import fixed_interval
from riskwright.outcomes import TimeToEvent
from riskwright.outcomes.timed import EARLIER

GIVEN = {"true": {"method": "given", "column": "risk"}}


def lose_the_sick(rows, seed=0, effect=1.0, competing=0.0):
    """Censoring has a hazard ratio of exp(`effect`) per SD of x0. `y` is the event by time 1."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 3))).add_prefix("x")
    own, other = 0.25 * np.exp(0.8 * frame.x0 + 0.4 * frame.x1), competing * np.exp(0.5 * frame.x0)
    first, lost = (
        rng.exponential(1 / (own + other)),
        rng.exponential(np.exp(-effect * frame.x0) / 0.3),
    )
    cause = np.where(rng.random(rows) < own / (own + other), 1, 2)
    return frame.assign(
        time=np.minimum(first, lost),
        status=np.where(first <= lost, cause, 0),
        first=first,
        cause=cause,
        y=1 * ((first <= 1) & (cause == 1)),
        risk=own / (own + other) * -np.expm1(-own - other),
    )


def study(frame, censoring=None, **keys):
    outcome = {"column": "status", "event": 1, "time": "time", "horizon": 1, "censoring": censoring}
    outcome |= {"competing": 2} if (frame.status == 2).any() else {}
    given = {"predictors": ["x0", "x1", "x2"], "models": {"m": "cox"}, "thresholds": [0.3]}
    return run(frame, outcome=outcome, **(given | keys))


def modelled(frame, columns=("x0", "x1"), horizon=1):
    model = Covariates(
        tuple((n, None) for n in columns), tuple(frame[n].to_numpy() for n in columns)
    )
    return replace(TimeToEvent.checked(frame.time, frame.status, [horizon]), censoring_model=model)


@pytest.mark.parametrize("column", ["dead", "status"])
def test_auc_and_brier_are_those_of_score_with_a_cox_model_of_censoring(
    timed, r_cohort, column, monkeypatch
):
    monkeypatch.setattr(covariate_censoring, "FURTHEST", 99)  # R draws no far value in
    lost = 70 * ((np.arange(1, len(timed) + 1) * 0.6180339887) % 1) * np.exp(-(timed.age - 60) / 25)
    frame = timed.assign(
        time=np.minimum(timed.exact, lost), status=timed.status * (timed.exact <= lost)
    )
    frame["status"] = frame.status if column == "status" else 1 * (frame.status == 1)
    scored = Scored(modelled(frame, ["age", "marker"], 24.5).at(24.5), timed.risk.to_numpy())
    measures, theirs = suited(MEASURES, type(scored.outcome)), r_cohort["score"][column]
    auc, score = (fixed_interval(measures[n], measures[n].compute(scored), scored) for n in theirs)
    assert [auc.se, score.se] == approx([theirs["auc"][1], theirs["brier"][1]], rel=0.05)
    # Score leaves the weights to add up to a little more or less than the number of patients.
    raw, events, risk = (
        scored.outcome.censoring._raw(scored.outcome),
        scored.outcome.events,
        timed.risk,
    )
    assert roc_auc_score(events, risk, sample_weight=raw) == approx(theirs["auc"][0], abs=1e-6)
    assert np.mean(raw * (events - risk) ** 2) == approx(theirs["brier"][0], abs=1e-6)
    scaled = scored.outcome.weights
    assert auc.estimate == approx(roc_auc_score(events, risk, sample_weight=scaled))
    assert score.estimate == approx(np.mean(scaled * (events - risk) ** 2))
    assert scaled == approx(raw, rel=0.1)


@pytest.mark.parametrize("competing", [0, 0.3])
def test_the_default_recovers_the_truth_when_the_sick_are_lost_sooner(competing):
    frame = lose_the_sick(20_000, competing=competing)
    default, plain = (study(frame, censoring, models=GIVEN) for censoring in (None, "independent"))
    for name, key in (
        ("oe_ratio", {}),
        ("brier", {}),
        ("auc", {}),
        ("calibration_slope", {}),
        ("net_benefit", {"threshold": 0.3}),
    ):
        truth, found = estimate(name, frame.y, frame.risk, **key).estimate, default.get(name, **key)
        assert found.estimate == approx(truth, abs=2 * found.se), name
    uncensored = estimate("uno_c", frame.cause, frame.risk, time=frame["first"], horizon=1).estimate
    assert default.get("uno_c").estimate == approx(uncensored, abs=0.008)
    assert plain.get("oe_ratio").upper < 0.95 and "miscalibrated" not in codes(default)
    (curve,) = (c for c in default.curves if c.name == "incidence" and not c.model)
    assert curve.y[-1] == approx(frame.y.mean(), abs=0.008) and (np.diff(curve.y) >= 0).all()
    (decision,) = (c for c in default.curves if c.name == "decision")
    assert np.interp(0.3, decision.x, decision.y) == approx(
        default.get("net_benefit").estimate, abs=5e-4
    )


def test_fine_and_grays_true_coefficient_is_recovered():
    rng = np.random.default_rng(0)
    x = rng.normal(size=20_000)
    scaled = (1 - (1 - rng.random(len(x))) ** np.exp(-0.7 * x)) / 0.4  # the event's 1 - exp(-time)
    first = np.where(
        scaled < 1, -np.log1p(-scaled.clip(max=1 - 1e-12)), rng.exponential(0.3, len(x))
    )
    lost = rng.exponential(np.exp(-x))
    status = (first <= lost) * np.where(scaled < 1, 1, 2)
    frame = pd.DataFrame({"x0": x, "time": np.minimum(first, lost), "status": status})
    default, plain = (
        study(frame, censoring, predictors=["x0"], models={"m": "fine_gray"}).get("coefficient")
        for censoring in (None, "independent")
    )
    assert default.lower < 0.7 < default.upper and plain.upper < 0.65


def test_a_weighted_logistic_regression_is_that_of_the_uncensored_cohort():
    frame = lose_the_sick(12_000)
    truth = run(frame, predictors=["x1"]).get("coefficient", term="intercept").estimate
    default, plain = (
        study(frame, censoring, predictors=["x1"], models={"m": "logistic"}).get(
            "coefficient", term="intercept"
        )
        for censoring in (["x0", "x1"], "independent")
    )
    assert default.lower < truth < default.upper and not plain.lower < truth < plain.upper


def test_with_independent_censoring_intervals_are_at_most_a_tenth_wider():
    frame = lose_the_sick(1000, effect=0)
    default, plain = (study(frame, censoring) for censoring in (None, "independent"))
    for name in ("auc", "uno_c", "brier", "oe_ratio", "calibration_slope", "net_benefit"):
        assert default.get(name, model="m").se < 1.1 * plain.get(name, model="m").se, name


def test_a_late_effect_or_a_logistic_truth_has_a_slope_of_one():
    """The hazards are far from proportional, and the risks at the horizon are true."""
    rng = np.random.default_rng(0)
    risk = expit(-1 + 1.2 * (x := rng.normal(size=30_000)))
    early = np.minimum(risk, 0.1)  # nearly the same for everyone
    draw, lost = rng.random(len(x)), rng.exponential(3, len(x))
    time = np.where(
        draw < early, 0.2 * draw / early, 0.2 + 0.8 * (draw - early) / (risk - early + 1e-12)
    )
    frame = pd.DataFrame(
        {"time": np.minimum(time, lost), "status": 1 * (time <= lost), "risk": risk}
    )
    results = study(frame, models=GIVEN, predictors=None)
    assert results.get("calibration_slope").estimate == approx(1, abs=0.04)
    assert results.get("ici").estimate < 0.008
    assert results.get("calibration_slope", variant="Cox model").upper < 0.9


def test_the_influence_is_the_derivative_through_both_parts_of_the_model():
    frame = lose_the_sick(150, seed=3, competing=0.3)
    frame["time"] = frame.time.round(1) + 0.1  # with ties

    def score(rows):
        own = frame.take(rows)
        return brier(Scored(modelled(own).at(1), own.risk.to_numpy()))

    # The last row keeps the limits of the periods off a tie, at which they would jump.
    many = np.append(
        np.repeat(np.arange(150), 200),
        [np.argmax(frame.time * (frame.status == 0) * (frame.time < 1))] * 30,
    )
    whole = score(many)
    moved = [score(np.append(many, row)).value - whole.value for row in range(25)]
    effects = whole.influence()[::200][:25]
    assert moved == approx(effects, abs=0.02 * np.abs(effects).max())


@given(st.integers(0, 10**6), st.integers(20, 300))
def test_weights_add_up_to_the_rows_of_any_group(seed, size):
    outcome = modelled(lose_the_sick(300, seed, competing=0.2)).at(1).take(np.arange(size))
    if outcome.time.max() >= 1:
        assert (
            outcome.weights.sum() == approx(size) and ((outcome.weights > 0) == outcome.known).all()
        )


def test_unos_c_is_the_weighted_share_of_all_pairs():
    frame = lose_the_sick(150, competing=0.3)
    frame["time"] = np.ceil(frame.time * 3) / 3  # so few times that each ends a period
    outcome, agreeing, every = modelled(frame).at(1), 0, 0
    assert isinstance(outcome.censoring, CovariateCensoring)
    weights = {time: outcome.at(time).weights for time in np.unique(outcome.time[outcome.events])}
    time, status, risk = outcome.time, outcome.timeline.status, frame.risk.to_numpy()
    for i, j in permutations(range(150), 2):
        if outcome.events[i] and (
            time[j] > time[i] or status[j] == 2 or (status[j], time[j]) == (0, time[i])
        ):
            weight = weights[time[i]][i] * weights[time[i]][j]
            agreeing, every = agreeing + weight * (risk[i] > risk[j]), every + weight
    assert uno_c(Scored(outcome, risk)).value == approx(agreeing / every)


def test_fine_and_grays_risk_sets_give_each_patient_their_own_fading_weight():
    frame = lose_the_sick(300, effect=1.5, competing=0.5)
    outcome = modelled(frame)
    line, censoring = outcome.timeline, outcome.censoring
    sets = RiskSets.of(line, outcome.events, subdistribution=True, censoring=censoring)
    hazard, ticks = censoring.cumulative_hazard, line.ticks
    since = (hazard[ticks[sets.events], None] - hazard[ticks]).clip(0)
    fading = (line.status == 2) * np.exp(-np.exp(censoring.scores) * since)
    weights = np.where(ticks >= ticks[sets.events, None], 1, fading)
    assert sets.totals(frame.risk.to_numpy()) == approx(weights @ frame.risk, rel=1e-6)
    assert sets.exposure(np.ones(len(sets.events))) == approx(weights.sum(axis=0), abs=1e-4)


def test_the_integrated_brier_score_uses_the_same_weights():
    frame = lose_the_sick(500)
    outcome, earlier = modelled(frame), 1 - (1 - frame.risk.to_numpy()[:, None]) ** EARLIER
    each = [
        brier(Scored(outcome.at(t), own)).value for t, own in zip(EARLIER, earlier.T, strict=True)
    ]
    scored = Scored(outcome.at(1), frame.risk.to_numpy(), earlier=earlier)
    assert integrated_brier(scored).value == approx(np.mean(each))


def test_a_fit_estimates_its_weights_from_its_training_rows_alone():
    frame, rows = lose_the_sick(600), np.arange(300)
    assert modelled(frame).take(rows).at(1).weights == approx(modelled(frame[:300]).at(1).weights)


def test_of_too_many_terms_those_that_could_bias_are_kept():
    frame = lose_the_sick(400).join(
        pd.DataFrame(np.random.default_rng(1).normal(size=(400, 200))).add_prefix("n")
    )
    fit = modelled(frame, [*frame.filter(regex="^[xn]")]).censoring.fit
    assert ("x0", None) in fit.terms and len(fit.terms) == len(fit.cox.sets.events) // 10


def test_no_weight_passes_the_cap_and_the_report_says_what_censoring_depended_on(here):
    frame = lose_the_sick(1500, effect=2.5)
    results = study(frame)
    ratio = results.get("censoring_hazard_ratio", term="x0")
    assert ratio.lower < np.exp(2.5) < ratio.upper
    assert "extreme_censoring_weights" in codes(results) - codes(
        study(lose_the_sick(1500, effect=0.5))
    )
    outcome = modelled(frame).at(1)
    plain = TimeToEvent.checked(frame.time, frame.status, [1]).at(1)
    assert (outcome.weights <= outcome.censoring.fit.cap * plain.weights + 1e-9)[
        outcome.events
    ].all()
    text = source_text(results, here)
    assert "Cox model of censoring on the 3 terms" in text and "{#supptbl-censoring}" in text


def test_censoring_may_name_its_columns_and_few_censored_need_no_model():
    frame = lose_the_sick(600).assign(frail=lambda f: f.x0)
    results = study(frame, ["frail"], predictors=["x1"])
    assert values(results, "censoring_hazard_ratio", "term") == ["frail"]
    few = study(frame[(frame.status > 0) | (frame.time > 1) | (frame.index < 20)])
    assert [row["model"] for row in stored_rows(few, "censoring")] == ["too few"]
    for columns, said in ((["status"], "part of the outcome"), (["frial"], "frail")):
        with pytest.raises(InputError, match=said):
            study(frame, columns)


def test_validate_models_censoring_on_the_risks_unless_told_not_to(here):
    lose_the_sick(400).to_csv("a.csv", index=False)
    options = [
        "--outcome",
        "status",
        "--time",
        "time",
        "--horizon",
        1,
        "--risk",
        "risk",
        "--to",
        "none",
    ]
    for more, model in (([], "cox"), (["--censoring", "independent"], "independent")):
        assert command("validate", "a.csv", *options, *more).status == 0
        assert stored_rows(read_results("a-output"), "censoring")[0]["model"] == model


@pytest.mark.parametrize("keys", [{"cluster": "site"}, {"censoring": ["x0", "opened"]}])
def test_sites_that_opened_too_late_to_reach_the_horizon_bias_nothing(keys):
    rng = np.random.default_rng(0)
    site, x = rng.integers(30, size=20_000), rng.normal(size=20_000)
    first, opened = rng.exponential(1 / (0.4 * np.exp(0.7 * x))), np.linspace(2, 0.4, 30)[site]
    lost = rng.random(len(x)) * opened
    frame = pd.DataFrame({"x0": x, "site": site, "opened": opened, "time": np.minimum(first, lost)})
    frame = frame.assign(status=1 * (first <= lost), risk=-np.expm1(-0.4 * np.exp(0.7 * x)))
    results = study(frame, predictors=["x0"], models=GIVEN, **keys)
    rate = results.get("event_rate")
    assert rate.lower < np.mean(first <= 1) < rate.upper
    assert results.get("oe_ratio").estimate == approx(1, abs=0.04)
    assert rate.estimate == approx(np.mean(first <= 1), abs=0.015)
    if "cluster" in keys:  # they are alike, so that they are left out of the weights
        assert values(results, "censoring_hazard_ratio", "term") == ["risk"]
