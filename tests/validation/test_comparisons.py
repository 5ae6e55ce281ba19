"""Grids of models, chosen thresholds, results by fold, and importance."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pytest import approx
from scipy import stats
from scipy.special import logit
from sklearn.metrics import f1_score, precision_recall_curve, roc_auc_score

from helpers import PREDICTORS, plan, run, simulate, values, xs
from riskwright.analyses.model.importance import kendall_w
from riskwright.analyses.performance.chosen_thresholds import per_100_000
from riskwright.analyses.performance.folds import looney
from riskwright.measures import MEASURES, estimate
from riskwright.measures.base import Scored
from riskwright.measures.thresholds.cut_points import best_cut
from riskwright.models.importance import shap_values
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


@pytest.fixture(scope="module")
def grid(tmp_path_factory):
    out, frame = tmp_path_factory.mktemp("grid"), simulate(600)
    results = run(
        frame,
        out,
        variable_sets={"one": ["x1"], "all": xs(frame)},
        models={"m": {"method": "logistic", "variable_sets": ["one", "all"]}},
        reference="m_one",
        choose_threshold="f1",
        validation="cv",
    )
    made = pd.read_csv(out / "private" / "predictions.csv").query("sample == 'cv'")
    return frame, results, made.assign(y=frame.y.to_numpy()[made.row - 1])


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


def test_agreement_patient_by_patient_and_the_highest_risks(grid):
    _, results, made = grid
    wide = made.pivot(index="row", columns="model", values="prediction")
    gaps = (wide.m_all - wide.m_one).abs()
    assert values(results, "mean_absolute_risk_difference", sample="cv") == [approx(gaps.mean())]
    assert values(results, "share_over_5_points_apart", sample="cv") == [
        approx((gaps > 0.05).mean())
    ]
    top = results.select(
        analysis="top_calibration", measure="observed_risk", model="m_all", sample="cv"
    )
    highest = made[made.model == "m_all"].nlargest(120, "prediction")
    assert sum(group.estimate * group.n for group in top) == approx(highest.y.sum())


def test_looneys_f_and_kendalls_w_are_rs(cohort, r_values):
    flags = cohort.risk.to_numpy()[:, None] >= [0.2, 0.3, 0.5]
    assert looney(flags == cohort[["y"]].to_numpy())[0] == approx(r_values["looney"])
    x = pd.get_dummies(cohort[PREDICTORS], drop_first=True, dtype=float)[:5]
    ranks = (x / 2).round().rank(axis="columns").to_numpy()
    assert kendall_w(ranks) * 5 * (x.shape[1] - 1) == approx(r_values["friedman"])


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


def test_another_outcome_gives_what_a_study_of_its_own_gives(cohort):
    frame, keys = (
        cohort.assign(z=(cohort.risk > 0.3) ^ (cohort.index % 5 == 0)),
        {"validation": "cv"},
    )
    both, alone = (
        run(frame, other_outcomes=[{"outcome": "z"}], **keys),
        run(frame, outcome="z", **keys),
    )
    assert values(both, "auc", outcome="z") == values(alone, "auc")
    assert values(both, "auc", outcome="y") == values(run(frame, **keys), "auc")


def test_corrected_counts_add_up_to_the_patients(cohort):
    results = run(cohort, thresholds=0.3, validation={"method": "bootstrap", "replicates": 10})
    found, missed = (
        results.get(n, sample="corrected") for n in ("true_positives", "false_negatives")
    )
    assert found.estimate + missed.estimate == approx(cohort.y.sum())
