import numpy as np
import pytest
from pytest import approx

from helpers import run, simulate, values, xs
from interval_coverage import simulate as simulate_studies

pytestmark = pytest.mark.slow


def test_intervals_cover_the_final_models_performance():
    coverage = simulate_studies([4, 7, 10], 400).groupby(["cell", "measure"]).covers.mean()
    assert coverage.between(0.9, 0.995).all()  # 92% to 98%, give or take two standard errors


def test_a_large_cohort_recovers_the_true_model():
    frame = simulate(400_000, columns=12)
    models = {"plain": "logistic", "lasso": "lasso", "true": {"method": "given", "column": "risk"}}
    results = run(frame, predictors=xs(frame), models=models, validation="cv", jobs=2)
    plain, lasso = (values(results, "coefficient", model=model) for model in ("plain", "lasso"))
    assert plain == approx([-1, 1, *np.zeros(11)], abs=0.015)
    assert 0 < lasso[1] < plain[1]  # a lasso is biased toward 0 on purpose
    for model in ("plain", "lasso"):
        difference = results.get("auc_difference", model="true", term=model, sample="cv")
        assert difference.estimate == approx(0, abs=2e-4)
