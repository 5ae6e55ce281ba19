"""The index test: its predictive values, cut points and indeterminate results."""

import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

import riskwright
from diagnostic_data import ARMS, SCORE, table
from helpers import codes, plan, run, simulate, stored_rows, values, xs
from riskwright.errors import InputError
from riskwright.render.diagnosis import IndexTest
from riskwright.render.reader import Reader


@pytest.mark.parametrize(
    ("sensitivity", "specificity", "measure", "published"),
    [(89, 42, "npv", 0.98921), (39, 88, "ppv", 0.11927)],
)
def test_predictive_values_at_a_stated_prevalence(sensitivity, specificity, measure, published):
    frame = table(
        (1, "a", sensitivity, 100 - sensitivity), (0, "a", 100 - specificity, specificity)
    )
    found = run(frame, models=SCORE, sampling={"prevalence": 0.04}).get(measure)
    assert found.estimate == approx(published, abs=5e-6)
    a, b = (
        (sensitivity / 100, 1 - specificity / 100)
        if measure == "ppv"
        else (1 - sensitivity / 100, specificity / 100)
    )
    mercaldo = np.sqrt((1 - a) / a / 100 + (1 - b) / b / 100)
    assert found.se == approx(mercaldo * published * (1 - published), rel=1e-3)


def test_the_worst_case_counts_patients_with_no_result(paper):
    lost = pd.DataFrame(
        {"y": [1] * 30 + [0] * 20, "arm": "ct", "score": np.nan, "late": [0] * 48 + [1] * 2}
    )
    exclude = [
        {"when": "score IS NULL", "reason": "None", "indeterminate": True},
        {"when": "late = 1", "reason": "Late"},
    ]
    results = run(
        pd.concat([paper.assign(late=0), lost]), models=SCORE, sampling=ARMS, exclude=exclude
    )
    assert results.get("sensitivity").estimate == approx(218 / 300)
    assert results.get("sensitivity", variant="worst case").estimate == approx(218 / 330)
    assert results.get("specificity", variant="worst case").estimate == approx(
        0.06 * 204 / 483 + 0.94 * 127 / 200
    )
    assert [(arm["arm"], arm["read"]) for arm in stored_rows(results, "flow")[0]["arms"]] == [
        ("angiography", 783),
        ("ct", 232),
    ]


def test_a_gate_learns_from_training_rows_and_its_rejections_are_not_scored(tmp_path):
    frame, new = simulate(500, columns=30), simulate(2000, columns=30, seed=1)
    new.loc[:199, xs(new)] *= 3
    models = {
        "m": {"method": "ridge", "penalty": 0.1},
        "one": {"method": "logistic", "predictors": ["x0"]},
    }
    keys = {"predictors": ["x*"], "models": models, "gate": {"share": 0.1}, "thresholds": 0.3}
    results = run(
        frame, tmp_path, **keys, external={"new": new}, validation={"method": "cv", "repeats": 2}
    )
    risks = riskwright.predict(tmp_path / "results" / "models" / "m.yaml", new)
    rejected = risks.risk.isna()
    assert rejected[:200].all()
    assert rejected[200:].mean() == approx(0.1, abs=0.035)
    assert "indeterminate" in risks.note[0]
    assert values(results, "indeterminate", sample="new") == [rejected.sum()]
    assert values(results, "auc", "n", sample="new") == [2000 - rejected.sum()] * 2
    assert values(results, "auc", sample="new", model="m") == [
        approx(roc_auc_score(new.y[~rejected], risks.risk[~rejected]))
    ]
    worst = results.get("sensitivity", sample="new", variant="worst case")
    assert worst.estimate == approx((risks.risk[new.y == 1] >= 0.3).mean())
    assert 0 < results.get("auc_difference", sample="cv").se < 0.05
    assert "many_indeterminate" in codes(results)


def test_a_cut_point_from_a_kept_cohort_is_tested_only_elsewhere(tmp_path):
    kept, well = simulate(400, seed=1), simulate(300, seed=2).drop(columns="y")
    results = run(
        simulate(300),
        tmp_path,
        predictors=["x0"],
        external={"kept": kept, "well": {"data": well, "only": "non_events"}},
        choose_threshold={"sensitivity": 0.8, "cohort": "kept"},
        goals={"sensitivity": 0.6},
        validation="cv",
    )
    risks = riskwright.predict(tmp_path, kept).risk[kept.y == 1].sort_values(ascending=False)
    cut = risks.iloc[int(np.ceil(0.8 * len(risks))) - 1]
    assert stored_rows(results, "cut_points")[0]["value"] == approx(cut)
    assert {goal["sample"] for goal in stored_rows(results, "goals")} == {"cv"}
    found = results.get("specificity", sample="well", variant="sensitivity 0.8 in kept")
    assert found.estimate == approx((riskwright.predict(tmp_path, well).risk < cut).mean())


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"sampling": ARMS | {"shares": {"angiography": 6, "ct": 94}}}, "add up to 100"),
        ({"sampling": ARMS | {"shares": {"angiography": 0.06, "mri": 0.94}}}, "'mri' has 0.*'ct'"),
        ({"sampling": ARMS | {"shares": {"ct": 1}}}, "has no share"),
        ({"sampling": ARMS | {"among": None}}, "same outcome.*among"),
        ({"goals": {"sensitivity": 66}}, "0.66 for 66%"),
        (
            {"goals": {"sensitivity": 0.66}, "models": {"t": SCORE["t"] | {"thresholds": []}}},
            "no cut point",
        ),
        ({"sampling": ARMS, "triage": {"rule_out": 0, "rule_in": 1}}, "needs the `prevalence`"),
        ({"triage": {"rule_out": 1, "rule_in": 0}}, "below `rule_out`"),
        ({"choose_threshold": {"sensitivity": 0.9, "cohort": "z"}}, "no external cohort 'z'"),
        (
            {"external": {"e": {"data": table((1, "a", 1, 1)), "only": "non_events"}}},
            "has the event",
        ),
    ],
)
def test_mistakes_are_named(paper, keys, message):
    with pytest.raises(InputError, match=message):
        plan(paper, **{"models": SCORE} | keys)


@pytest.mark.parametrize(
    "validation", ["cv", "holdout", {"method": "bootstrap", "replicates": 10}], ids=str
)
def test_the_verdict_tells_of_indeterminate_results(validation):
    keys = {
        "exclude": [{"when": "x1 > 0.2", "reason": "Poor", "indeterminate": True}],
        "thresholds": 0.3,
    }
    results = run(
        simulate(1500, signal=2),
        predictors=["x0"],
        goals={"specificity": 0.55},
        validation=validation,
        **keys,
    )
    assert re.search("met its goal.*would fall short", IndexTest.of(Reader(results)).verdict)
    assert "many_indeterminate" in codes(results)


def test_the_verdict_covers_every_external_cohort(paper):
    external = {"good": paper[1:], "bad": paper.assign(score=-paper.score)}
    verdict = IndexTest.of(
        Reader(run(paper, models=SCORE, goals={"sensitivity": 0.6}, external=external))
    ).verdict
    assert re.search("good cohort, .* met its goal.*bad cohort, .* was not shown", verdict)


def test_a_stratum_that_the_gate_empties_does_not_pass_its_weight_on(paper):
    frame = paper.assign(
        noise=np.random.default_rng(0).normal(size=len(paper)) + 50 * (paper.arm == "ct")
    )
    results = run(frame, models=SCORE, sampling=ARMS, gate={"share": 0.3, "predictors": ["noise"]})
    assert "a stratum has no patient" in results.get("specificity").reason


def test_an_arm_has_no_prevalence_of_its_own(paper):
    results = run(paper, models=SCORE, sampling=ARMS | {"prevalence": 0.04}, subgroups=["arm"])
    assert "prevalence" in results.get("ppv", group="arm=angiography").reason
    assert results.get("specificity", group="arm=ct").estimate == approx(127 / 182)
