"""Thresholds that are chosen from the data, and what acting on them would do."""

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.metrics import f1_score, precision_recall_curve

from helpers import run, values, xs
from riskwright.analyses.performance.chosen_thresholds import per_100_000
from riskwright.measures import MEASURES, estimate
from riskwright.measures.base import Scored
from riskwright.measures.thresholds.cut_points import best_cut
from riskwright.outcomes import Binary
from riskwright.validation.evaluation.resampled_intervals import Fixed

F1 = "best F1"


def table_4(tp, tn, fp, fn):
    """The bleeding study's counts as outcomes and flags."""
    return np.repeat([1, 1, 0, 0], [tp, fn, fp, tn]), np.repeat([1.0, 0, 1, 0], [tp, fn, fp, tn])


BLENDED, EXISTING = (55527, 3013868, 152873, 94197), (49967, 2982389, 184352, 99757)


@pytest.mark.parametrize(
    ("counts", "f1", "fdr"), [(BLENDED, 0.31010, 0.73356), (EXISTING, 0.26022, 0.78676)]
)
def test_the_bleeding_studys_f_score_and_false_discovery_rate(counts, f1, fdr):
    for name, published in (("f1", f1), ("false_discovery_rate", fdr)):
        assert estimate(name, *table_4(*counts), threshold=0.5).estimate == approx(
            published, abs=5e-6
        )


def test_the_bleeding_studys_patients_reclassified():
    ours, theirs = (
        Scored(Binary("y", y == 1), flags) for y, flags in (table_4(*BLENDED), table_4(*EXISTING))
    )
    for name, published in (("true_positives", 167.6), ("true_negatives", 949.2)):
        (measure,) = MEASURES[name].values()
        pair = (Fixed(measure.compute(each, 0.5), each) for each in (ours, theirs))
        assert per_100_000(measure, *pair, len(ours)).estimate == approx(published, abs=0.05)


@given(st.integers(0, 999))
def test_cut_points_and_precision_by_brute_force(seed):
    rng = np.random.default_rng(seed)
    y, score = np.append([0, 1], rng.random(28) < 0.3), rng.integers(8, size=30).astype(float)
    cut, best = best_cut(Scored(Binary("y", y == 1), score), "f1")
    assert best == approx(max(f1_score(y, score >= each) for each in set(score)))
    assert best == approx(f1_score(y, score >= cut))
    precision, recall, _ = precision_recall_curve(y, score)
    found = estimate("precision_at_sensitivity", y, score, sensitivity=0.9)
    assert found.estimate == approx(precision[recall >= 0.9 - 1e-12][-1])


@pytest.mark.xdist_group("grid")
def test_each_fold_chooses_its_threshold_on_its_training_rows(grid):
    frame, results, made = grid
    right = {}
    for model, names in (("m_one", ["x1"]), ("m_all", xs(frame))):
        flags, cuts, x = np.zeros(600, bool), [], sm.add_constant(frame[names])
        for _, fold in made[made.model == model].groupby("split"):
            test = frame.index.isin(fold.row - 1)
            risk = sm.Logit(frame.y[~test], x[~test]).fit(disp=0).predict(x)
            precision, recall, offered = precision_recall_curve(frame.y[~test], risk[~test])
            f1 = (2 * precision * recall / np.maximum(precision + recall, 1e-9))[:-1]
            cuts.append(offered[f1 >= f1.max() - 1e-12][-1])
            flags[test] = risk[test] >= cuts[-1]
        expected = {"threshold": np.mean(cuts), "threshold_sd": np.std(cuts, ddof=1)}
        expected |= {"f1": f1_score(frame.y, flags), "false_positives": (flags > frame.y).sum()}
        for name, value in expected.items():
            assert values(results, name, model=model, sample="cv", variant=F1) == [approx(value)]
        right[model] = (flags == frame.y).groupby(frame.y).sum()
    for name, y in (("events_reclassified", 1), ("non_events_reclassified", 0)):
        net = (right["m_all"][y] - right["m_one"][y]) / 600 * 100_000
        assert values(results, name, sample="cv", variant=F1) == [approx(net)]


def test_corrected_counts_add_up_to_the_patients(cohort):
    results = run(cohort, thresholds=0.3, validation={"method": "bootstrap", "replicates": 10})
    found, missed = (
        results.get(n, sample="corrected") for n in ("true_positives", "false_negatives")
    )
    assert found.estimate + missed.estimate == approx(cohort.y.sum())
