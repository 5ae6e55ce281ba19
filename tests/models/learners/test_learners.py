import numpy as np
import pytest
import xgboost
from numpy.testing import assert_allclose
from pytest import approx
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import check_estimator

from helpers import codes, run, simulate, xs
from riskwright import InputError
from riskwright.models import BoostedTrees, Logistic, PenalisedLogistic
from riskwright.models.learners.catalogue import sklearn_logistic


@pytest.mark.parametrize(
    "estimator", [PenalisedLogistic(penalty=0.01), BoostedTrees(trees=20)], ids=str
)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_estimators_keep_scikit_learns_contract(estimator):
    allowed = {"check_estimators_empty_data_messages": "a model may have no predictors"}
    check_estimator(estimator, expected_failed_checks=allowed)


def test_estimators_take_any_two_labels(cohort):
    labels = np.where(cohort.y, "dead", "alive")
    assert set(
        Logistic().fit(cohort[["age", "marker"]], labels).predict(cohort[["age", "marker"]])
    ) == {"alive", "dead"}


def test_boosting_is_xgboosts_own():
    frame = simulate(300)
    x = frame[xs(frame)].to_numpy()
    theirs = xgboost.XGBClassifier(n_estimators=30, max_depth=3, learning_rate=0.1).fit(x, frame.y)
    assert_allclose(
        BoostedTrees(trees=30).fit(x, frame.y).predict_proba(x), theirs.predict_proba(x), atol=1e-6
    )


def test_early_stopping_follows_the_signal_even_with_repeated_patients():
    noise, signal = simulate(500, signal=0), simulate(500, signal=2)
    copies = noise.loc[noise.index.repeat(4)]
    on_signal = BoostedTrees().fit(signal[xs(signal)], signal.y).trees_
    on_noise = BoostedTrees().fit(copies[xs(noise)], copies.y, groups=copies.index).trees_
    leaking = BoostedTrees().fit(copies[xs(noise)], copies.y).trees_
    assert on_noise < on_signal < leaking / 5


def test_unstable_tuning_is_a_finding():
    weak, strong = (simulate(rows, signal, columns=6) for rows, signal in ((300, 0.45), (3000, 2)))
    keys = {
        "predictors": xs(weak),
        "models": {"m": {"method": "ridge", "repeats": 1}},
        "validation": "cv",
    }
    assert "unstable_tuning" in codes(run(weak, **keys))
    assert "unstable_tuning" not in codes(run(strong, **keys))


def test_nothing_is_found_in_noise():
    frame = simulate(1200, signal=0, columns=10)
    forest = RandomForestClassifier(30, min_samples_leaf=5)
    models = {"trees": {"method": "xgboost", "trees": 100}, "forest": forest, "lasso": "lasso"}
    results = run(frame, predictors=xs(frame), models=models, validation="cv")
    assert results.get("auc", model="trees", sample="apparent").estimate > 0.85
    for model in models:
        assert results.get("auc", model=model, sample="cv").estimate == approx(0.5, abs=0.06)
        assert results.get("oe_ratio", model=model, sample="cv").estimate == approx(1, abs=0.05)
    assert "no_discrimination" in codes(results)


def test_a_classifier_sees_the_same_terms_as_our_own(cohort):
    theirs = sklearn_logistic(C=1e12, solver="newton-cholesky", tol=1e-12)
    results = run(cohort, models={"ours": "logistic", "theirs": theirs}, validation="cv")
    briers = [
        results.get("brier", model=model, sample="cv").estimate for model in ("ours", "theirs")
    ]
    assert briers[0] == approx(briers[1], abs=1e-9)
    assert not hasattr(theirs, "coef_")


def test_an_unseeded_classifier_is_seeded(cohort):
    runs = [run(cohort, models={"m": RandomForestClassifier(5)}, validation="cv") for _ in range(2)]
    assert runs[0].estimates.equals(runs[1].estimates)


def test_a_search_inside_a_classifier_keeps_patients_together():
    frame = simulate(150, signal=0).reset_index()
    search = GridSearchCV(
        KNeighborsClassifier(), {"n_neighbors": [1, 60]}, scoring="neg_brier_score"
    )
    copies = frame.loc[frame.index.repeat(3)].assign(index=lambda f: f["index"] % 150)
    results = run(copies, id="index", predictors=xs(frame), models={"m": search})
    assert results.get("auc").estimate < 0.8  # one neighbour would give 1


def test_a_classifier_with_no_probabilities_gives_a_score(cohort):
    results = run(cohort, models={"m": LinearSVC()})
    assert results.get("auc").estimate > 0.65
    assert not results.select(measure="brier")


def test_a_learner_with_no_terms_is_refused(cohort):
    with pytest.raises(InputError, match="the same value for every patient"):
        run(cohort.assign(sex="F"), predictors=["sex"], models={"m": "xgboost"})


def test_a_regressor_is_refused(cohort):
    with pytest.raises(InputError, match="must be a scikit-learn classifier"):
        run(cohort, models={"m": LinearRegression()})


def test_given_risks_and_scores(cohort, r_values):
    models = {
        "risk": {"method": "given", "column": "risk"},
        "age": {"method": "given", "column": "age", "scale": "score", "thresholds": [70]},
    }
    results = run(cohort, models=models, thresholds=[0.3], validation="cv")
    assert {row.sample for row in results.select(analysis="performance")} == {"validation"}
    assert results.get("auc", model="risk").lower == approx(r_values["auc"][0])
    assert results.get("auc_difference", model="age", term="risk").p == approx(
        r_values["paired"]["p"]
    )
    found = results.get("sensitivity", model="age")
    assert (found.threshold, found.estimate) == (70, (cohort.age[cohort.y == 1] >= 70).mean())
    assert not results.select(model="age", measure="brier")


def test_a_reversed_risk_is_a_finding(cohort):
    results = run(
        cohort.assign(risk=1 - cohort.risk), models={"m": {"method": "given", "column": "risk"}}
    )
    assert results.get("auc").estimate < 0.3
    assert "auc_below_half" in codes(results)
