"""These need R, and fail without it: `riskwright setup --r` provides it."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from helpers import command, run, run_reference, stored_rows, write_study
from riskwright import read_results
from riskwright.commands import run as running
from riskwright.crosscheck import timed_scores
from riskwright.crosscheck.session import ask_r
from riskwright.kernels.survival.cox import Partial
from riskwright.measures import MEASURES
from riskwright.models.regression import inference, penalised
from riskwright.models.regression.penalty import at_penalty
from riskwright.outcomes import AtHorizon, Binary
from riskwright.tools.conda import Program
from riskwright.tools.r import require_r

pytestmark = [pytest.mark.xdist_group("r"), pytest.mark.usefixtures("shared_r")]


def test_r_agrees_on_every_kind_of_model_and_validation(cohort):
    cohort.loc[::9, "marker"] = np.nan
    curved = {"splines": {"age": 4}, "interactions": [["sex", "stage"]]}
    models = {
        name: {"method": name, **curved}
        for name in ("logistic", "firth", "lasso", "ridge", "elastic_net")
    }
    for name in ("lasso", "ridge", "elastic_net"):
        models[name]["folds"] = 3
    models |= {"trees": "xgboost", "old": {"method": "given", "column": "risk"}}
    validation = [
        {"method": "cv", "folds": 2, "repeats": 2},
        {"method": "bootstrap", "replicates": 10},
        "holdout",
    ]
    results = run(
        cohort,
        r=True,
        models=models,
        validation=validation,
        missing="median",
        external={"b": cohort[:200]},
    )
    rows = stored_rows(results, "r_check")
    assert [row for row in rows if not row["agrees"]] == []
    tolerances = {(row["source"], row["tolerance"]) for row in rows}
    assert tolerances == {
        ("glm", 1e-6),
        ("logistf", 1e-6),
        ("glmnet", 1e-4),
        ("pROC", 1e-9),
        ("base R", 1e-9),
        ("base R", 1e-6),
    }
    assert {row["sample"] for row in rows} == {
        "apparent",
        "cv",
        "corrected",
        "holdout",
        "b",
        "validation",
    }
    assert {row["model"] for row in rows} == set(models)
    assert results.run["versions"]["glmnet"]


def test_r_agrees_on_awkward_cases(cohort):
    cohort = cohort.assign(
        copy=cohort.age, backwards=1 - cohort.risk, rare=cohort.index.isin([0, 1, 2, 3, 4, 5])
    )
    cohort.loc[:5, "y"] = [1, 0, 0, 0, 0, 0]
    models = {
        "separates in a fold": {"method": "logistic", "predictors": ["age", "rare"]},
        "no predictors": {"method": "logistic", "predictors": []},
        "one column": {"method": "lasso", "predictors": ["age"]},
        "twins": {"method": "lasso", "predictors": ["age", "copy", "sex"]},
        "backwards": {"method": "given", "column": "backwards"},
    }
    results = run(cohort, r=True, models=models, cluster="site", validation="cv")
    assert [row for row in stored_rows(results, "r_check") if not row["agrees"]] == []
    assert {"sandwich", "logistf"} <= {row["source"] for row in stored_rows(results, "r_check")}


def test_r_agrees_on_patients_who_span_clusters_and_on_a_cluster_as_predictor(cohort):
    cohort = cohort.assign(patient=cohort.index // 2, region=cohort.site % 6)
    results = run(cohort, r=True, id="patient", cluster="region", predictors=["age", "region"])
    errors = [row for row in stored_rows(results, "r_check") if row["source"] == "sandwich"]
    assert [(row["quantity"], row["agrees"]) for row in errors] == [("Standard error: age", True)]
    assert "only one cluster" in results.get("odds_ratio", term="region=1").reason


def plant_in_auc(monkeypatch):
    auc = MEASURES["auc"][Binary]

    def nudged(scored):
        return replace(auc.compute(scored), value=auc.compute(scored).value + 1e-8)

    monkeypatch.setitem(MEASURES["auc"], Binary, replace(auc, compute=nudged))


def plant_in_standard_errors(monkeypatch):
    fit = inference._maximum_likelihood
    monkeypatch.setattr(
        inference, "_maximum_likelihood", lambda *a: (fit(*a)[0], fit(*a)[1] * 1.0001)
    )


def plant_in_penalty(monkeypatch):
    def stronger(path_of, rows, penalty):
        return replace(at_penalty(path_of, rows, 1.02 * penalty), penalty=penalty)

    monkeypatch.setattr(penalised, "at_penalty", stronger)


def test_planted_errors_give_status_3_and_a_report_that_says_so(
    cohort, here, monkeypatch, source_only
):
    study = write_study(cohort, models={"m": "logistic", "l": {"method": "lasso", "penalty": 0.02}})
    for plant in (plant_in_auc, plant_in_standard_errors, plant_in_penalty):
        plant(monkeypatch)
    ran = command("run", study, "--r", "--out", "out", "--jobs", 1, "--to", "html")
    assert ran.status == 3
    assert "R disagrees" in ran.out
    rows = stored_rows(read_results("out"), "r_check")
    wrong = {(row["model"], row["quantity"]) for row in rows if not row["agrees"]}
    assert {
        ("m", "AUC"),
        ("m", "Standard error: intercept"),
        ("l", "Coefficient: intercept"),
    } <= wrong
    assert ("m", "Coefficient: intercept") not in wrong
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert "R disagrees with some of these numbers" in page


def test_a_crash_of_r_loses_no_results(cohort, here, monkeypatch, source_only):
    monkeypatch.setattr(
        running, "require_r", lambda: Program([sys.executable, "-c", "import os; os.abort()"])
    )
    ran = command("run", write_study(cohort), "--r", "--out", "out", "--to", "html")
    assert ran.status == 2
    assert "R stopped" in ran.err
    assert read_results("out").estimates.equals(run(cohort).estimates)
    assert "R stopped early" in Path("out/report.html").read_text(encoding="utf-8")


def test_an_na_in_an_integer_or_a_factor_comes_back_missing():
    function = "function(x) list(integer = as.integer(x), factor = factor(as.integer(x)))"
    (answer,), _ = ask_r(require_r(), [(function, {"x": [1, np.nan]})])
    np.testing.assert_array_equal([answer["integer"], answer["factor"]], [[1, np.nan]] * 2)


@pytest.mark.parametrize("column", ["dead", "status"])
@pytest.mark.parametrize("censoring", ["independent", None])
def test_r_agrees_on_a_timed_outcome(timed, column, censoring):
    models = {
        "cox": {"method": "cox", "splines": {"age": 3}, "interactions": [["sex", "stage"]]},
        "apart": {
            "method": "fine_gray" if column == "status" else "cox",
            "strata": "sex",
            "ties": "breslow",
        },
        "lasso": {"method": "lasso", "penalty": 0.01},
        "logistic": "logistic",
        "points": {"method": "given", "column": "marker", "scale": "score"},
    }
    results = run_reference(
        timed,
        column,
        {"horizon": [6, 24], "censor_at": 24 if column == "dead" else None, "censoring": censoring},
        r=True,
        models=models,
        validation={"method": "cv", "folds": 2},
        cluster="site" if column == "dead" else None,
        onset={"replicates": 19},
    )
    assert [row for row in stored_rows(results, "r_check") if not row["agrees"]] == []
    sources = {"coxph", "cox.zph", "concordance", "survfit", "Score", "ks.test", "glmnet", "glm"}
    sources = sources if censoring else sources - {"Score"} | {"coxph’s weights"}
    assert {row["source"] for row in stored_rows(results, "r_check")} == sources


def test_r_catches_a_wrong_baseline_and_wrong_censoring_weights(timed, monkeypatch):
    baseline, weigh = Partial.cumulative_hazard, AtHorizon.weigh
    monkeypatch.setattr(Partial, "cumulative_hazard", lambda *given: 1.001 * baseline(*given))
    monkeypatch.setattr(
        AtHorizon, "weigh", lambda self, values: weigh(self, values) * (1 + self.time / 1000)
    )
    wrong = {
        row["quantity"]
        for row in stored_rows(run_reference(timed, r=True), "r_check")
        if not row["agrees"]
    }
    assert {"Predicted risk, worst", "AUC at time 24.5", "Brier score at time 24.5"} <= wrong


def test_r_agrees_on_each_of_several_labels(cohort):
    cohort["z"] = (cohort.age > 60) ^ (cohort.index % 4 == 0)
    results = run(cohort, r=True, outcome={"columns": ["y", "z"]}, models={"m": "binary_relevance"})
    assert results.run["r_check"] == "agrees"
    assert {"y: AUC", "z: AUC"} <= {row["quantity"] for row in stored_rows(results, "r_check")}


def test_r_agrees_on_replicates_that_were_fitted_by_reweighting(cohort):
    results = run(cohort, r=True, validation={"method": "bootstrap", "replicates": 80})
    assert results.run["r_check"] == "agrees"
    assert any(row["quantity"].startswith("Replicate 5") for row in stored_rows(results, "r_check"))


def test_r_refits_awkward_names_a_stratums_interaction_and_a_far_value(timed, monkeypatch):
    monkeypatch.setattr(timed_scores, "checks", lambda *_: [])  # they take seconds to load
    data = timed.assign(months=timed.months + 1.0, **{"age:sex": timed.site})
    data.loc[0, ["marker", "months", "dead"]] = 250_000, 0.5, 1
    models = {"m": {"method": "cox", "strata": "sex", "interactions": [["age", "sex"]]}}
    results = run_reference(data, predictors=["age", "marker", "age:sex"], models=models, r=True)
    checked = {row["quantity"]: row["agrees"] for row in stored_rows(results, "r_check")}
    assert all(checked.values())
    assert {"Coefficient: age:sex=M", "Proportional hazards: `age:sex`"} <= set(checked)


def test_what_r_is_asked_follows_from_the_evaluation(cohort):
    """Only one fit, scored on independent rows, has DeLong's own standard error."""
    models = {"m": "logistic", "old": {"method": "given", "column": "risk"}}
    repeated = cohort[:200].assign(key=np.arange(200) // 2 + 10_000)
    results = run(
        cohort.assign(key=np.arange(len(cohort))),
        r=True,
        id="key",
        models=models,
        validation={"method": "cv", "folds": 2, "repeats": 2},
        external={"b": repeated},
    )
    rows = stored_rows(results, "r_check")
    assert all(row["agrees"] for row in rows)
    own = [row for row in rows if row["model"] == "m"]
    as_reported = {row["sample"] for row in own if row["quantity"] == "DeLong standard error"}
    widened = {row["sample"] for row in own if row["quantity"].endswith("before widening")}
    assert as_reported == {"apparent"} and "cv" in widened and len(widened) == 2
    assert {(row["model"], row["source"]) for row in rows if row["refitted"]} == {("m", "glm")}
    assert not any(row["refitted"] for row in own if row["quantity"] == "Calibration slope")
