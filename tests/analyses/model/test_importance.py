from numpy.testing import assert_allclose
from pytest import approx
from scipy.special import logit
from sklearn.metrics import roc_auc_score

from helpers import plan, run, simulate, values, xs
from riskwright.models.importance import shap_values


def test_importance_finds_the_one_predictor_that_matters():
    frame = simulate(1500, signal=1.5, columns=5)
    keys = {"predictors": xs(frame), "models": {"m": "xgboost"}, "validation": "cv"}
    results = run(frame, **keys, importance={"model": "m", "forward": [1, 3]})
    for measure, sample in (
        ("gain", "cv"),
        ("permutation_importance", "cv"),
        ("mean_absolute_shap", "apparent"),
    ):
        first, *others = values(results, measure, sample=sample)
        assert first > 5 * max(others)
    assert results.get("gain_rank", term="x0").upper == 1
    assert sum(values(results, "gain", sample="apparent")) == approx(1)
    alone = results.get("auc", variant="top 1").estimate
    assert alone == approx(roc_auc_score(frame.y, frame.x0), abs=0.015)


def test_shap_values_add_up_to_the_log_odds(cohort):
    planned = plan(cohort, models={"m": {"method": "xgboost", "trees": 20}})
    rows = planned.cohort
    (fitted,) = planned.procedures[0].fit_many(
        rows.frame, rows.outcome, None, [planned.final.split(0)]
    )
    rest = logit(fitted.predict(rows.frame)[:, 0]) - sum(shap_values(fitted, rows.frame).values())
    assert_allclose(rest, rest.mean(), atol=1e-5)


def test_the_forward_curve_on_noise_stays_at_chance():
    """Ranked on all rows, the top 5 of these 150 reach an AUC of about 0.7."""
    frame = simulate(200, signal=0, columns=150)
    model = {"method": "xgboost", "trees": 15, "max_depth": 1}
    keys = {"predictors": xs(frame), "models": {"m": model}, "validation": "cv"}
    results = run(frame, **keys, importance={"model": "m", "forward": [5]})
    assert results.get("auc", variant="top 5").estimate < 0.59
