"""Methods for several labels, and local shrinkage."""

from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy.special import expit
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import hamming_loss, roc_auc_score
from sklearn.naive_bayes import GaussianNB

import riskwright
from helpers import codes, plan, run, simulate, values
from riskwright.errors import InputError
from riskwright.models import (
    BinaryRelevance,
    CalibratedRanking,
    Chain,
    Homer,
    LabelPowerset,
    LocalGLM,
    LocalGLMLabels,
    MLkNN,
)
from riskwright.models.learners.catalogue import sklearn_logistic
from riskwright.models.learners.local_glm import losses
from riskwright.outcomes import Labels

NAMES = list("abcd")
METHODS = [
    "binary_relevance",
    "label_powerset",
    "classifier_chain",
    "label_ranking",
    "homer",
    "ml_knn",
    "local_glm",
]
SAMPLERS = ["lp_ros", "lp_rus", "ml_ros", "ml_rus", "remedial"]


def patients(rows, seed=0, signal=1.2):
    frame, rng = (
        simulate(rows, seed=seed).drop(columns=["y", "risk"]),
        np.random.default_rng(seed + 1),
    )
    linear = [-0.5, -1.5, -2.5, -3.5] + signal * frame[["x0", "x1", "x0", "x2"]].to_numpy()
    frame[NAMES] = rng.random(linear.shape) < expit(linear)
    return frame


def study(frame, models, fit=run, **keys):
    return fit(
        frame, **{"outcome": {"columns": NAMES}, "predictors": ["x*"], "models": models} | keys
    )


@pytest.mark.parametrize("make", [BinaryRelevance, Chain, LabelPowerset, CalibratedRanking, Homer])
@pytest.mark.parametrize("base", [None, GaussianNB()], ids=["logistic", "another"])
def test_an_estimator_ranks_well_and_keeps_each_labels_rate(make, base):
    frame, new = patients(2500), patients(4000, seed=5)
    risks = clone(make(base)).fit(frame.iloc[:, :3], frame[NAMES]).predict_proba(new.iloc[:, :3])
    assert min(roc_auc_score(new[NAMES], risks, average=None)) > 0.72
    assert_allclose(risks.mean(axis=0), frame[NAMES].mean(), rtol=0.15)


def test_with_one_binary_predictor_the_joint_methods_give_the_observed_rates():
    frame = patients(4000, signal=0).assign(x=lambda f: f.x0 > 0)
    frame = frame[frame.groupby([*NAMES, "x"]).x.transform("size") >= 3]
    frame = frame[frame.groupby(NAMES).x.transform("nunique") == 2]
    for make in (BinaryRelevance, LabelPowerset, Homer):
        risks = make().fit(frame[["x"]].to_numpy(), frame[NAMES]).predict_proba([[0], [1]])
        assert_allclose(risks, frame.groupby("x")[NAMES].mean(), atol=1e-8)


def test_ml_knn_is_the_mean_over_every_way_to_break_ties():
    rng, k = np.random.default_rng(0), 3
    x, table = rng.integers(3, size=(14, 2)) * 1.0, rng.random((14, 2)) < 0.4

    def chances(point, rows):
        distances = np.square((x[rows] - point) / 2).sum(axis=1)
        sets = [list(c) for c in combinations(range(len(rows)), k)]
        counts = np.array(
            [
                table[rows][c].sum(axis=0)
                for c in sets
                if np.isclose(distances[c].sum(), np.sort(distances)[:k].sum())
            ]
        )
        return (counts[..., None] == np.arange(k + 1)).mean(axis=0)

    own = np.array([chances(x[i], np.delete(np.arange(14), i)) for i in range(14)])
    seen = [1 + (own * side[..., None]).sum(axis=0) for side in (~table, table)]
    prior = (1 + table.sum(axis=0))[:, None] / 16
    no, yes = (
        p * each / each.sum(axis=1, keepdims=True)
        for p, each in zip((1 - prior, prior), seen, strict=True)
    )
    new = np.array([[0, 0], [1, 2], [0.5, 1]])
    expected = [(chances(point, np.arange(14)) * yes / (yes + no)).sum(axis=1) for point in new]
    for order in (np.arange(14), rng.permutation(14)):
        assert_allclose(MLkNN(k).fit(x[order], table[order]).predict_proba(new), expected)


def test_local_shrinkage_recovers_an_interaction_and_shrinks_noise():
    rng = np.random.default_rng(0)
    x = np.column_stack(
        [rng.normal(size=20_000), rng.choice([-1, 1], 20_000), rng.normal(size=(20_000, 2))]
    )
    truth = -1 + x[:, 0] * x[:, 1] + 0.8 * x[:, 2]
    model = LocalGLM().fit(x, rng.random(20_000) < expit(truth))
    assert np.corrcoef(model.decision_function(x), truth)[0, 1] > 0.97
    local = model.local_coefficients(x)[:, 0]
    assert np.polyfit(x[:, 0] * x[:, 1], (local * x)[:, :2].sum(axis=1), 1)[0] == approx(1, abs=0.2)
    assert local[:, 2].mean() == approx(0.8, abs=0.15)
    assert np.abs(local[:, 3]).mean() < 0.05
    unshrunk = LocalGLM(penalty=0).fit(x, rng.random(20_000) < expit(truth)).local_coefficients(x)
    assert np.abs(local[:, 3]).mean() < np.abs(unshrunk[:, 0, 3]).mean() / 2


@pytest.mark.parametrize("focal", [False, True])
def test_the_slope_of_each_loss(focal):
    linear = np.linspace(-6, 6, 25)
    up, down = (losses(linear + step, 2.0, 0.5, focal)[0] for step in (1e-6, -1e-6))
    assert_allclose(losses(linear, 2.0, 0.5, focal)[1], (up - down) / 2e-6, atol=1e-7)


@pytest.mark.parametrize("loss", ["plain", "weighted", "focal"])
def test_local_shrinkage_gives_risks_under_any_loss(loss, tmp_path):
    frame = simulate(1200)
    results = run(
        frame, tmp_path, predictors=["x*"], models={"m": {"method": "local_glm", "loss": loss}}
    )
    risks = riskwright.predict(tmp_path, frame).risk
    assert risks.mean() == approx(frame.y.mean(), abs=0.02)  # unmapped, these losses give over 0.4
    assert (risks - frame.risk).abs().mean() < (frame.y.mean() - frame.risk).abs().mean() / 2
    assert np.argmax(values(results, "local_importance")) == 0


def test_every_method_is_stored_and_scored_label_by_label(tmp_path):
    frame, models = patients(700), {name: {"method": name} for name in METHODS}
    models |= {
        "sampled": {"method": "homer", "base": "ridge", "resample": "ml_ros"},
        "each": "firth",
    }
    models |= {"local": {"method": "binary_relevance", "base": {"method": "local_glm", "units": 4}}}
    models |= {"trees": {"method": "classifier_chain", "base": {"method": "xgboost", "trees": 20}}}
    results = study(frame, models, out=tmp_path, thresholds=0.3)
    assert "model_not_stored" not in codes(results)
    for name in models:
        found = riskwright.predict(tmp_path / "private" / "models" / f"{name}.yaml", frame)
        risks = found.filter(like="risk_")
        assert values(results, "auc", model=name) == approx(
            list(roc_auc_score(frame[NAMES], risks, average=None))
        )
        assert values(results, "hamming_loss", model=name, outcome="") == [
            approx(hamming_loss(frame[NAMES], risks >= 0.3))
        ]
        assert list(found.labels == "") == list((risks < 0.3).all(axis=1))
    assert {row.model for row in results.select(measure="local_importance")} == {
        "local",
        "local_glm",
    }


def test_a_label_is_judged_as_a_binary_study_would_judge_it():
    frame = patients(900)
    several, one = (
        study(frame, {"m": "logistic"}, thresholds=0.2),
        run(frame, outcome="b", predictors=["x0", "x1", "x2"], thresholds=0.2),
    )
    for measure in ("auc", "brier", "calibration_slope", "net_benefit"):
        for field in ("estimate", "lower"):
            assert values(several, measure, field, model="m", outcome="b") == approx(
                values(one, measure, field)
            )


def test_on_noise_no_sampler_finds_a_signal_or_shifts_the_risks():
    frame = patients(1500, signal=0)
    models = {
        name: {"method": name, "resample": SAMPLERS} for name in ("binary_relevance", "ml_knn")
    }
    results = study(frame, models, validation={"method": "cv", "folds": 3}, choose_threshold="f1")
    assert values(results, "macro_auc", sample="cv") == approx([0.5] * 11, abs=0.045)
    assert values(results, "oe_ratio", sample="cv") == approx([1] * 44, abs=0.08)
    assert set(values(results, "hamming_loss", "n")) == {1500}
    assert len(values(results, "micro_f1", sample="cv", variant="best F1")) == 11
    assert values(results, "macro_auc", sample="cv", model="baseline") == [0.5]


def test_no_held_out_label_reaches_a_sampler_or_a_threshold():
    models = {"m": {"method": "label_ranking", "resample": "lp_ros"}}
    planned = study(patients(400), models, plan, validation="cv", choose_threshold="f1")
    cohort, split = planned.cohort, planned.folds.split(0)
    table = cohort.outcome.table.copy()
    table[split.test] = ~table[split.test]
    one, other = (
        next(planned.procedures[0].fit_many(cohort.frame, o, None, [split]))
        for o in (cohort.outcome, Labels(tuple(NAMES), table))
    )
    assert np.array_equal(one.predict(cohort.frame), other.predict(cohort.frame))
    assert np.array_equal(one.cuts, other.cuts)


@pytest.mark.parametrize("events", [0, 1, 4])
def test_a_label_that_is_too_rare_says_so(events):
    frame = patients(300).assign(d=np.arange(300) < events)
    models = {name: {"method": name, "resample": "ml_ros"} for name in METHODS[:-1]}
    results = study(
        frame, models | {"mine": LogisticRegression()}, validation="holdout", choose_threshold="f1"
    )
    assert all("too rare" in reason for reason in values(results, "auc", "reason", outcome="d"))
    assert "label_too_rare" in codes(results)
    assert np.isfinite(values(results, "macro_auc")).all()


@pytest.mark.parametrize(
    ("models", "keys", "message"),
    [
        ({"m": {"method": "homer", "base": "logistik"}}, {}, "'logistic'"),
        ({"m": "cox"}, {}, "needs the time"),
        ({"m": "homer"}, {"outcome": "a"}, "needs several outcomes"),
        ({"m": "homer"}, {"predictors": ["x0", "a"]}, "is the outcome"),
        ({"m": "homer"}, {"validation": "bootstrap"}, "Use cv"),
        ({"m": "homer"}, {"goals": {"sensitivity": 0.5}}, "for one outcome"),
    ],
)
def test_mistakes_are_named(models, keys, message):
    with pytest.raises(InputError, match=message):
        study(patients(100), models, plan, **keys)


def test_an_external_cohort_is_scored_by_the_final_model():
    new = patients(500, seed=3)
    theirs = new.rename(columns={"a": "first"})
    external = {"e": {"data": theirs, "outcome": {"columns": ["first", *NAMES[1:]]}}}
    frame = patients(500)
    results = study(frame, {"m": "logistic"}, external=external)
    risks = (
        sklearn_logistic(C=1e12, tol=1e-10)
        .fit(frame.iloc[:, :3], frame.a)
        .predict_proba(new.iloc[:, :3])[:, 1]
    )
    assert results.get("brier", model="m", outcome="a", sample="e").estimate == approx(
        np.mean((risks - new.a) ** 2)
    )


def test_a_very_rare_label_does_not_stop_the_weighted_network():
    rng = np.random.default_rng(1)
    x = rng.normal(size=(3000, 3))
    table = rng.random(x.shape) < expit(x + np.array([-1, -2.5, -6.3]))
    for seed in range(4):
        risks = LocalGLMLabels(loss="weighted", random_state=seed).fit(x, table).predict_proba(x)
        assert np.corrcoef(risks[:, 0], x[:, 0])[0, 1] > 0.8
