"""The fields of the table "models", which the report's Methods are made from."""

from importlib.resources import files

import pytest
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from helpers import run, run_timed, simulate, simulate_timed, stored_rows
from riskwright.models import BoostedTrees, Logistic
from riskwright.render.prose.model_descriptions import model_phrase
from riskwright.render.prose.model_steps import search_sentences, step_sentence
from riskwright.results.tables.model import Description, ModelStep, Search

TREES = {"method": "xgboost", "trees": 2}
KEYS = {"predictors": ["x0", "x1"], "tuning": {"random": 1, "grid": False, "folds": 2}}
BINARY = {
    "logistic": ("logistic", ["statsmodels"]),
    "firth": ("firth", []),
    "none": ("no_skill", ["statsmodels"]),
    "lasso": ({"method": "lasso", "penalty": 0.01}, []),
    "ridge": ({"method": "ridge", "penalty": 0.01}, []),
    "selected": ({"method": "logistic", "select": {"keep": ["x1"]}}, ["statsmodels"]),
    "shrunk": ({"method": "logistic", "shrink": "heuristic"}, []),
    "screened": ({"method": "logistic", "screen": 1, "adjust": "score * 2", "to_risk": True}, []),
    "net": ({"method": "grid_net", "repeats": 1, "folds": 2, "penalty": 0.1}, []),
    "trees": (TREES, ["xgboost"]),
    "searched": ({"method": "l2_logistic", "steps": {"pca": "tune"}}, ["scikit-learn"]),
    "own": (GaussianNB(), ["scikit-learn"]),
    "ours": (Logistic(), []),
    "nested": (make_pipeline(MinMaxScaler(), BoostedTrees(2)), ["scikit-learn", "xgboost"]),
    "mean": ({"method": "mean", "members": ["logistic", "trees"]}, ["xgboost"]),
}
TIMED = {
    "cox": ("cox", ["lifelines"]),
    "breslow": ({"method": "cox", "ties": "breslow"}, []),
    "fine_gray": ("fine_gray", []),
    "ridge": ({"method": "ridge", "penalty": 0.01}, []),
    "trees": (TREES, ["xgboost"]),
    "logistic": ("logistic", []),
    "own": (GaussianNB(), ["scikit-learn"]),
    "none": ("no_skill", []),
}
LABELS = {
    "each": ("binary_relevance", ["scikit-learn"]),
    "sets": ("label_powerset", []),
    "trees": ({"method": "homer", "base": TREES}, ["xgboost"]),
    "knn": ("ml_knn", []),
    "sampled": ({"method": "label_powerset", "resample": "ml_ros"}, []),
    "own": (GaussianNB(), ["scikit-learn"]),
    "none": ("no_skill", []),
}
STUDIES = {"binary": BINARY, "timed": TIMED, "labels": LABELS}


@pytest.fixture(scope="module")
def rows():
    models = {kind: {n: m for n, (m, _) in each.items()} for kind, each in STUDIES.items()}
    patients = simulate(200).assign(z=lambda d: 1 * (d.x2 > 0.5))
    labels = {"columns": ["y", "z"]}
    found = {
        "binary": run(patients, models=models["binary"], **KEYS),
        "timed": run_timed(simulate_timed(300, competing=1), models=models["timed"], **KEYS),
        "labels": run(patients, outcome=labels, models=models["labels"], predictors=["x0", "x1"]),
    }
    return {
        kind: {r["name"]: r for r in stored_rows(each, "models")} for kind, each in found.items()
    }


def having(rows, field):
    return {name: row[field] for name, row in rows.items() if row[field]}


@pytest.mark.parametrize("kind", STUDIES)
def test_the_libraries_are_those_that_fitted_the_model(rows, kind):
    expected = {name: libraries for name, (_, libraries) in STUDIES[kind].items()}
    assert {name: row["libraries"] for name, row in rows[kind].items()} == expected


@pytest.mark.parametrize("kind", STUDIES)
def test_only_no_skill_is_a_baseline(rows, kind):
    assert having(rows[kind], "baseline") == {"none": True}


def test_the_flags_follow_the_method(rows):
    assert set(having(rows["binary"], "selects")) == {"lasso", "selected", "screened", "net"}
    assert set(having(rows["binary"], "own_classifier")) == {"own", "ours", "nested"}
    assert set(having(rows["labels"], "own_classifier")) == {"own"}
    assert set(having(rows["timed"], "by_cause")) == {"cox", "breslow", "ridge", "trees"}
    assert set(having(rows["binary"], "search")) == {"searched"}


def test_every_citation_is_in_the_bibliography(rows):
    cited = {key for each in rows.values() for key in having(each, "citation").values()}
    assert cited == {"firth", "friedman", "finegray", "mlknn"}
    bibliography = (files("riskwright.reports") / "references.bib").read_text(encoding="utf-8")
    assert all(f"{{{key}," in bibliography for key in cited)


def test_steps_are_plain_values_that_give_sentences(rows):
    binary = rows["binary"]
    assert [s["step"] for s in binary["screened"]["steps"]] == ["screen", "adjust", "to_risk"]
    assert [s["step"] for s in rows["timed"]["logistic"]["steps"]] == ["censoring_weights"]
    assert "always kept x1." in step_sentences(binary["selected"])[0]
    assert "up to 25% of" in step_sentences(rows["labels"]["sampled"])[0]
    assert search_sentences(Search(**binary["searched"]["search"])).startswith(
        "Its settings, and whether to use principal components, were chosen by the log loss in 2 "
    )
    for row in (row for each in rows.values() for row in each.values()):
        assert ". " not in model_phrase(Description(**row["description"]))
        assert all(s.endswith(".") for s in step_sentences(row))


def step_sentences(row):
    return [step_sentence(ModelStep(**step)) for step in row["steps"]]
