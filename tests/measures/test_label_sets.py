import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.special import expit
from sklearn import metrics

from riskwright.measures.base import MEASURES, Scored
from riskwright.measures.fixed import fixed_interval
from riskwright.measures.imbalance import scumble, summary
from riskwright.models.multilabel.samplers import resample
from riskwright.models.splitting import assign_folds
from riskwright.outcomes import Labels

SETS = ["hamming_loss", "micro_f1", "macro_f1", "ranking_loss", "micro_auc", "macro_auc"]


def draw(seed, rows=200, levels=(0, -1, -2)):
    rng = np.random.default_rng(seed)
    risks = expit(
        np.array(levels) + rng.normal(size=(rows, 1)) + 0.5 * rng.normal(size=(rows, len(levels)))
    )
    return rng.random(risks.shape) < risks, risks


def measured(name, table, risks):
    measure, scored = MEASURES[name][Labels], Scored(Labels((), table), risks)
    return fixed_interval(measure, measure.compute(scored, *[0.3] * bool(measure.over)), scored)


@given(st.integers(0, 999))
def test_the_measures_are_scikit_learns(seed):
    table, risks = draw(seed)
    risks, ranked = risks.round(1), table.any(axis=1) & ~table.all(axis=1)
    theirs = [
        metrics.hamming_loss(table, risks >= 0.3),
        *(metrics.f1_score(table, risks >= 0.3, average=how) for how in ("micro", "macro")),
        metrics.label_ranking_loss(table[ranked], risks[ranked]),
        *(metrics.roc_auc_score(table, risks, average=how) for how in ("micro", "macro")),
    ]
    assert [measured(name, table, risks).estimate for name in SETS] == approx(theirs)
    assert measured("unranked", table, risks).estimate == (~ranked).sum()


@pytest.mark.parametrize("name", SETS)
def test_standard_errors_match_the_spread_over_new_samples(name):
    found = [measured(name, *draw(seed, 400)) for seed in range(300)]
    assert np.mean([each.se for each in found]) == approx(
        np.std([each.estimate for each in found]), rel=0.13
    )


def test_the_tavr_studys_imbalance():
    found = summary(np.arange(25_965)[:, None] < [196, 532, 5865, 34, 563, 165, 39, 2547])
    assert (found["mean_ir"], found["max_ir"]) == approx((51.637, 172.5), abs=5e-4)


def test_scumble_and_remedial_by_hand():
    table = np.array([[1, 1], [1, 0], [1, 0], [1, 0], [0, 0]]) == 1
    assert list(scumble(table)) == approx([1 - 2 / 2.5, 0, 0, 0, 0])
    rows, labels = resample("remedial", table)
    assert list(rows) == [0, 1, 2, 3, 4, 0]
    assert labels[[0, 5]].tolist() == [[True, False], [False, True]]


@given(st.integers(0, 999), st.sampled_from(["lp_ros", "lp_rus", "ml_ros", "ml_rus"]))
def test_a_sampler_changes_up_to_its_share_and_lessens_imbalance(seed, name):
    table, _ = draw(seed, 600, (0, -1, -2, -4))
    rows, labels = resample(name, table, 0.25, seed)
    assert np.array_equal(labels, table[rows])
    assert np.array_equal(rows, resample(name, table, 0.25, seed)[0])
    assert 0 < (len(rows) - 600) * (1 if name.endswith("ros") else -1) <= 150
    assert len(set(rows)) == min(len(rows), 600)
    assert labels[:, 3].sum() >= table[:, 3].sum()
    assert summary(labels)["mean_ir"] < summary(table)["mean_ir"]


@given(st.integers(0, 999))
def test_folds_are_stratified_over_every_label(seed):
    table, _ = draw(seed, 1000, (0, -2, -3, -5))
    folds = assign_folds(Labels((), table).strata(), None, 5, seed)
    spreads = np.ptp([table[folds == fold].sum(axis=0) for fold in range(5)], axis=0)
    assert (spreads[np.argsort(-table.sum(axis=0), kind="stable")] <= [8, 4, 2, 1]).all()
