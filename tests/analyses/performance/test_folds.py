import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from sklearn.metrics import roc_auc_score

from helpers import PREDICTORS, values
from riskwright.analyses.model.importance import kendall_w
from riskwright.analyses.performance.folds import looney


@pytest.mark.xdist_group("grid")
def test_a_grid_shares_its_folds_and_reports_each(grid):
    _, results, made = grid
    assert (made.groupby("row").split.nunique() == 1).all()
    own = made[made.model == "m_all"].groupby("split")
    aucs = {split: roc_auc_score(fold.y, fold.prediction) for split, fold in own}
    for split, auc in aucs.items():
        assert values(results, "auc", model="m_all", split=split) == [approx(auc)]
    mean = results.get("auc", model="m_all", split="mean")
    limits = stats.ttest_1samp(list(aucs.values()), 0).confidence_interval()
    assert (mean.lower, mean.upper) == approx(limits)


def test_looneys_f_and_kendalls_w_are_rs(cohort, r_values):
    flags = cohort.risk.to_numpy()[:, None] >= [0.2, 0.3, 0.5]
    assert looney(flags == cohort[["y"]].to_numpy())[0] == approx(r_values["looney"])
    x = pd.get_dummies(cohort[PREDICTORS], drop_first=True, dtype=float)[:5]
    ranks = (x / 2).round().rank(axis="columns").to_numpy()
    assert kendall_w(ranks) * 5 * (x.shape[1] - 1) == approx(r_values["friedman"])
