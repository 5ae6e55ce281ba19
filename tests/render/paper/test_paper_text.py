"""Each statement of a paper, against the fact that it reports."""

import re

import numpy as np
import pytest
from scipy.special import expit

from helpers import paper_of, run, run_timed, simulate, simulate_timed
from riskwright.render.prose.names import cohort_name, model_name, phrase
from riskwright.render.prose.summary import summary
from riskwright.render.prose.verdict import risk_verdict
from riskwright.render.reader import Reader

MODELS = {
    "doctor": {"method": "given", "column": "guess", "label": "Physician's estimate"},
    "weak": {"method": "logistic", "predictors": ["x1", "x2"], "label": "Simple"},
    "full": {"method": "logistic", "splines": {"x0": 3}, "label": "SUPPORT model"},
}


@pytest.fixture(scope="module")
def frame():
    own = simulate(1500)
    own["guess"] = expit(2 * own.y - 1 + own.x2).mask(own.index % 5 == 0)
    return own.assign(x0=own.x0.mask(own.index % 9 == 0), sex=np.where(own.index % 2, "F", "M"))


@pytest.fixture(scope="module")
def results(frame):
    other = simulate(1200, seed=1).assign(sex=["F", "M"] * 600, guess=0.3)
    other["x0"] *= np.where(other.sex == "M", -1, 1)  # the model fails in men
    return run(
        frame,
        predictors=["x0", "x1", "x2"],
        dictionary={"x0": {"label": "Heart rate"}, "x1": {"label": "Killip score"}},
        exclude=[{"when": "x2 > 2", "reason": "Younger than 18"}],
        models=MODELS,
        primary="full",
        missing="median",
        validation="cv",
        subgroups=["sex"],
        thresholds=[0.3],
        external={"e": {"data": other, "label": "GBSG", "update": False}},
    )


@pytest.fixture(scope="module")
def said(results):
    return paper_of(results)[1]


def test_the_methods_are_those_of_the_run(said):
    for words in (
        "for one reason: younger than 18",
        "were heart rate, Killip score and x2",
        "replaced by the median",
        "We modelled heart rate with restricted cubic splines",
        "the simple model (a logistic regression model, from two candidate predictors)",
        "We evaluated the physician’s estimate without refitting",
        "stratified 5-fold cross-validation",
        "For external validation we used the GBSG cohort",
        "at a risk threshold of 30%",
    ):
        assert words in said["Methods"]
    whole = " ".join(said.values())
    for untrue in ("multiply imputed from", "bootstrap", "censor", "against R", "did not validate"):
        assert untrue not in whole
    assert not re.search("model model|“|nan", whole)


def test_the_results_are_those_of_the_primary_model(said, results, frame):
    kept = frame[frame.x2 <= 2]
    assert (
        f"Of 1,500 patients, we excluded {1500 - len(kept)} and analysed {len(kept):,}"
        in said["Results"]
    )
    assert f"{kept.y.sum()} patients ({kept.y.mean():.1%}) had the outcome" in said["Abstract"]
    for sample, where in (("cv", "In cross-validation"), ("e", "In the GBSG cohort")):
        auc = results.get("auc", model="full", sample=sample)
        words = (
            f"{where}, the AUC of the SUPPORT model was {auc.estimate:.3f} (95% CI {auc.lower:.3f} "
            "to"
        )
        assert words in said["Abstract"] and words in said["Results"]
    ours = results.get("auc", model="full", sample="cv", variant="among those with doctor")
    assert (
        f"In the {ours.n:,} patients with both predictions, the physician’s estimate had a higher"
        in said["Results"]
    )
    assert f"against {ours.estimate:.3f} for the primary model" in said["Results"]
    assert "In cross-validation, there was no clear difference by sex" in said["Results"]
    assert "In the GBSG cohort, performance differed by sex: the AUC was" in said["Results"]


def test_the_first_fitted_model_leads_although_a_comparator_is_better(frame):
    own = run(
        frame, predictors=["x0", "x1", "x2"], models=MODELS, missing="median", validation="cv"
    )
    first, _ = risk_verdict(Reader(own))
    assert first.startswith("In cross-validation, the simple model, which is the primary model,")
    assert "lower than that of the physician's estimate and the SUPPORT model" in first
    assert "Simple" in summary(own)


def test_a_model_that_was_not_fitted_is_never_called_cross_validated(frame):
    keys = {"predictors": ["x0", "x1", "x2"], "missing": "median", "validation": "cv"}
    own = run(frame, models=MODELS, primary="doctor", **keys)
    assert risk_verdict(Reader(own))[0].startswith("In the cohort, the physician's estimate")
    said = paper_of(own)[1]
    assert "In the main cohort, the AUC of the physician’s estimate" in said["Results"]
    assert "To evaluate how well the physician’s estimate predicts" in said["Abstract"]


def test_the_starting_point_gives_the_same_paper_and_holds_no_typed_result(results, said):
    start = paper_of(results)[0].starting_point()
    assert paper_of(results, start)[1] == said
    assert not re.search(r"0\.\d{2}", re.sub(r"\{\{.*?\}\}", "", start))


def test_an_author_replaces_adds_to_and_removes_sections(results, said):
    text = (
        "# Replace: performance\nOurs was {{auc model=weak sample=cv show=estimate}}.\n"
        "# Add: models\nADDED\n# Replace: subgroups\n# 17. Ethics\nAPPROVED\n# 8b.\nADJUDICATED"
    )
    paper, own = paper_of(results, text)
    auc = results.get("auc", model="weak", sample="cv").estimate
    assert f"## Performance Ours was {auc:.3f}. ## Comparison" in own["Results"]
    assert "Subgroups" in said["Results"] and "Subgroups" not in own["Results"]
    assert "without refitting. ADDED ## Statistical" in own["Methods"]
    assert "ADJUDICATED ## Predictors" in own["Methods"]
    assert "ethics" not in paper.to_write and "funding" in paper.to_write


def test_a_journal_sets_the_headings_and_the_numbers(results):
    paper, said = paper_of(results, journal="jama")
    auc = results.get("auc", model="full", sample="cv")
    assert f"(95% CI, {auc.lower:.3f}-{auc.upper:.3f})" in said["Abstract"]
    assert "**Importance.**" in said["Abstract"] and "Of 1500 patients" in said["Results"]
    plain = re.sub(r"Author to write:.*?\.(?= |$)|@(?!fig|tbl)\w+", "", said["Abstract"])
    assert paper.counts["abstract_words"] == sum(bool(re.search(r"\w", w)) for w in plain.split())


def test_a_time_to_event_at_several_sites():
    own = run_timed(
        simulate_timed(900, competing=0.3),
        cluster="site",
        validation={"method": "cluster", "folds": 3},
    )
    paper, said = paper_of(own)
    rate = own.get("event_rate")
    assert f"the observed risk was {rate.estimate:.1%}" in said["Abstract"]
    for words in ("competing events", "inverse probability", "clustering by site", "3 groups of"):
        assert words in said["Methods"]
    ratios = [e.estimate for e in own.select(measure="oe_ratio", analysis="sites") if e.split]
    assert f"O/E ranged from {min(ratios):.2f} to {max(ratios):.2f}" in said["Results"]
    assert "Uno’s C was" in said["Results"] and len(paper.layout.main) == 5


def test_a_diagnostic_study_follows_stard(frame):
    test = {"t": {"method": "given", "column": "x1", "scale": "score", "thresholds": [0]}}
    own = run(frame, predictors=None, models=test, goals={"sensitivity": 0.9, "specificity": 0.3})
    paper, said = paper_of(own)
    assert f"ensitivity was {(frame.x1[frame.y == 1] >= 0).mean():.1%}" in said["Abstract"]
    assert "STARD" in said["Methods"] and "TRIPOD" not in said["Methods"]
    assert "met the goal of 30% for specificity" in said["Results"]
    assert "not shown to meet the goal of 90% for sensitivity" in said["Results"]
    assert ["tbl-cross"] in paper.layout.main and "diagnostic accuracy" in paper.title


def test_several_labels(frame):
    labels = frame.assign(z=1 * (frame.x2 + frame.x1 > 0.5))
    own = run(
        labels,
        outcome={"columns": ["y", "z"]},
        predictors=["x1"],
        models={"m": "binary_relevance"},
        validation="cv",
    )
    said = paper_of(own)[1]
    auc = own.get("macro_auc", model="m", sample="cv").estimate
    assert f"the macro AUC of the model was {auc:.3f}" in said["Abstract"]
    assert "The AUC ranged from" in said["Results"]


def test_a_label_keeps_the_capital_of_a_name():
    for label, words in {
        "Heart rate": "heart rate",
        "Killip class": "Killip class",
        "White British": "White British",
        "BMI": "BMI",
        "Low HDL": "low HDL",
    }.items():
        assert phrase(label) == words
    assert [model_name("XGBoost"), model_name("GRACE score")] == [
        "the XGBoost model",
        "the GRACE score",
    ]
    assert cohort_name("The 2019 trial") == "the 2019 trial"


def test_a_predictor_that_the_lasso_removed_is_not_said_to_be_used(frame):
    models = {"m": {"method": "lasso", "penalty": 0.06}}
    own = run(
        frame.assign(y=1 * (frame.x1 > 0.3 * frame.x2)), predictors=["x1", "sex"], models=models
    )
    assert own.get("terms_kept").estimate == 1
    assert "The final model used x1. " in paper_of(own)[1]["Abstract"]
