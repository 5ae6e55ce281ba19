"""Boosted trees for a time to event use our partial likelihood, with its rule for ties."""

import numpy as np
import pytest
import xgboost
from statsmodels.duration.hazard_regression import PHReg

from riskwright.models.survival.boosted_cox import BoostedCox, PartialLikelihood


def simulated(rows):
    """The second column is a site with no effect, by which the rows are sorted."""
    rng = np.random.default_rng(1)
    x = np.column_stack([rng.normal(size=rows), np.arange(rows) >= rows // 2])
    event, lost = rng.exponential(4 * np.exp(-0.7 * x[:, 0])), rng.uniform(1, 8, rows)
    return x, np.minimum(event, lost), event < lost


@pytest.mark.parametrize("order", [1, -1])
def test_a_sorted_file_of_yearly_times_gives_a_site_no_effect(order):
    x, time, died = simulated(8000)
    y = np.column_stack([np.ceil(time), died])
    (log_hazard,) = BoostedCox(trees=60).fit(x[::order], y[::order]).log_hazards_
    first, second = (log_hazard(np.column_stack([x[:, 0], [site] * len(x)])) for site in (0, 1))
    assert abs(np.mean(second - first)) < 0.06  # two standard errors of a Cox model's


def test_without_ties_the_trees_are_those_of_xgboosts_own_objective():
    x, time, died = simulated(500)
    (ours,) = BoostedCox(trees=20).fit(x, np.column_stack([time, died])).log_hazards_
    settings = {"objective": "survival:cox", "base_score": 1, "max_depth": 3, "eta": 0.1}
    rows = xgboost.QuantileDMatrix(x, np.where(died, time, -time), nthread=1)
    theirs = xgboost.train(settings | {"nthread": 1}, rows, 20).predict(rows, output_margin=True)
    assert ours(x) == pytest.approx(theirs, abs=1e-5)


def test_with_ties_the_loss_and_its_gradient_are_efrons():
    x, time, died = simulated(300)
    time, beta = np.ceil(time), np.array([0.4, -0.2])
    reference = PHReg(time, x, status=died, ties="efron")
    loss, rows = PartialLikelihood("efron"), xgboost.DMatrix(x, np.where(died, time, -time))
    assert -loss.mean(x @ beta, rows)[1] * died.sum() == pytest.approx(reference.loglike(beta))
    assert -loss.derivatives(x @ beta, rows)[0] @ x == pytest.approx(reference.score(beta))
