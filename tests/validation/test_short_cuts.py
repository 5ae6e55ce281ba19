"""What long cohorts do to save time gives the answers of the plain way."""

import gc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

import riskwright
from helpers import plan, run, run_timed, simulate_timed
from riskwright.kernels.algebra import distinct_rows
from riskwright.kernels.penalised import paths, tall_products
from riskwright.measures import estimate, tallies
from riskwright.measures.base import Scored
from riskwright.models import BoostedTrees, Logistic, PenalisedLogistic, learned
from riskwright.models.learners import boosted
from riskwright.models.learners.catalogue import sklearn_logistic
from riskwright.models.regression import logistic
from riskwright.validation.schemes.resampling import Bootstrap


def patients(rows, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, 6))
    x[:, 3:] = x[:, 3:] > [0, 1, 2]
    y = rng.random(rows) < expit(x @ [0.8, -0.4, 0, 0.5, 0, 1] - 2.5)
    return pd.DataFrame(x, columns=list("abcdef")).assign(y=1 * y)


@pytest.mark.parametrize("rows", [150, 4000])
def test_reweighted_replicates_are_those_of_the_loop(rows):
    """Some samples lack a level, or are separated by it."""
    frame = patients(rows).assign(g=np.resize(["u", "v"], rows), f=lambda d: 1 * (d.index < 9))
    frame.loc[:2, "g"], frame.loc[:8, "y"] = "rare", [0, 1, 0, 1, 1, 0, 0, 1, 0]
    made = plan(frame, predictors=list("abfg"), models={"m": "logistic"})
    (procedure,), cohort = made.procedures, made.cohort
    splits = list(map(Bootstrap(60, rows, None, 1).split, range(60)))
    data = cohort.frame, cohort.outcome, None
    together = list(procedure.fit_many(*data, splits))
    quick = [not hasattr(fitted.estimator, "covariance_") for fitted in together]
    assert 10 < sum(quick) < 60
    for split, fitted in zip(splits, together, strict=True):
        (alone,) = procedure.fit_many(*data, [split])
        assert fitted.fallback == alone.fallback
        assert_allclose(fitted.predict(cohort.frame), alone.predict(cohort.frame), atol=1e-7)


@pytest.mark.parametrize("predictors", ["abcdef", "def"])
def test_binning_moves_optimism_less_than_another_seed_does(predictors, monkeypatch):
    def corrected(seed):
        study = {"outcome": "y", "predictors": list(predictors), "models": {"m": "logistic"}}
        study |= {"validation": {"method": "bootstrap", "replicates": 50}, "seed": seed}
        results = riskwright.run(study, patients(12_000), jobs=1)
        curves[seed, tallies.MANY_ROWS] = {
            c.name: c.y for c in results.curves if c.sample == "corrected"
        }
        return results.estimates.query("sample == 'corrected' and upper > lower")

    curves = {}
    binned = corrected(1)
    monkeypatch.setattr(tallies, "MANY_ROWS", 10**9)
    exact, other = corrected(1), corrected(2)
    error = (exact.upper - exact.lower) / 3.92
    by_bins, by_seed = ((each.estimate - exact.estimate).abs() / error for each in (binned, other))
    assert by_bins.count() > 50
    assert 0 < by_bins.mean() < by_seed.mean() / 3
    of_bins, of_rows, of_other = curves.values()
    assert len(of_rows) > 5
    for name, y in of_rows.items():
        gap, noise = (np.abs(np.subtract(each[name], y)).mean() for each in (of_bins, of_other))
        assert gap <= noise / 3
    # A bin is never split between tenths.
    assert (
        by_bins[
            ~exact.measure.isin(["predicted_risk", "observed_risk"])
            & ~exact.measure.str.startswith("brier_re")
        ].max()
        < 0.05
    )


def test_a_long_logistic_fit_is_scikit_learns():
    frame = patients(30_000)
    x, y = frame.iloc[:, :-1], frame.y
    theirs = sklearn_logistic(C=np.inf, solver="newton-cholesky", tol=1e-12).fit(x, y)
    assert_allclose(Logistic().fit(x, y).coef_, theirs.coef_[0], atol=1e-8)


@pytest.mark.parametrize("options", [{}, {"l1_ratio": 0.0}, {"measure": "auc", "rule": "1se"}])
def test_a_path_in_single_precision_ends_where_one_in_double_does(options, monkeypatch):
    frame = patients(25_000).assign(c=lambda d: 2000 + d.c)
    single = PenalisedLogistic(**options).fit(frame.iloc[:, :-1], frame.y)
    monkeypatch.setattr(paths, "MANY_ROWS", 10**9)
    double = PenalisedLogistic(**options).fit(frame.iloc[:, :-1], frame.y)
    assert single.penalty_ == pytest.approx(double.penalty_, rel=1e-6)
    assert_allclose(single.coef_, double.coef_, atol=1e-7)
    assert_allclose(single.tuning_.deviances, double.tuning_.deviances, atol=2e-6)


def test_trees_stopped_on_a_tenth_are_as_good_as_those_tuned_in_folds(monkeypatch):
    train, test = patients(20_000), patients(100_000, seed=1)

    def auc():
        model = BoostedTrees().fit(train.iloc[:, :-1], train.y)
        return estimate("auc", test.y, model.decision_function(test.iloc[:, :-1])).estimate

    in_folds = auc()
    monkeypatch.setattr(boosted, "MANY_EVENTS", 1000)
    assert 0 < abs(auc() - in_folds) < 0.002


@pytest.mark.parametrize("firth", [False, True])
@pytest.mark.parametrize("offset", [0, 1e17])
def test_identical_rows_as_weights_give_the_same_fit(firth, offset, monkeypatch):
    """A huge column makes unlike rows' sums equal."""
    frame = patients(6000).assign(a=lambda d: (d.a > 0) * (offset or 1))
    x, y = frame[list("adef")].to_numpy(), frame.y.to_numpy()
    distinct, places = distinct_rows(x)
    assert len(distinct) == len(np.unique(x, axis=0)) and (distinct[places] == x).all()
    quick = Logistic(firth).fit(x, y)
    monkeypatch.setattr(logistic, "often_repeats", lambda _: False)
    plain = Logistic(firth).fit(x, y)
    for name in ("coefficients_", "covariance_", "likelihood_ratio_"):
        assert_allclose(getattr(quick, name), getattr(plain, name), rtol=1e-6)


@pytest.mark.parametrize("digits", [0, 9])
def test_the_aucs_bootstrap_is_that_of_drawing_rows(digits):
    frame, rng = patients(300), np.random.default_rng(1)
    events, others = (frame.a[frame.y == y].round(digits).to_numpy() for y in (1, 0))
    by_hand = [
        np.sign(rng.choice(events, len(events))[:, None] - rng.choice(others, len(others))).mean()
        for _ in range(10_000)
    ]
    found = estimate("auc", frame.y, frame.a.round(digits), replicates=20_000)
    assert found.se == pytest.approx(np.std(by_hand) / 2, rel=0.03)
    assert_allclose(
        [found.lower, found.upper], np.quantile(by_hand, [0.025, 0.975]) / 2 + 0.5, atol=0.005
    )
    with pytest.raises(riskwright.InputError, match="replicates"):
        estimate("brier", frame.y, expit(frame.a), replicates=200)


@pytest.mark.parametrize("width", [1, 3, 4, 9])
def test_packed_columns_multiply_as_the_whole_matrix_does(width):
    rng = np.random.default_rng(width)
    x = np.where(np.arange(width) % 2, rng.normal(size=(50, width)), rng.random((50, width)) < 0.4)
    z = np.column_stack([np.ones(50), (x - x.mean(axis=0)) / x.std(axis=0)])[7:40]
    columns = tall_products.Packed(x, x.mean(axis=0), x.std(axis=0)).columns(slice(7, 40))
    vectors = (rng.normal(size=(3, width + 1)) * (np.arange(width + 1) != 1)).astype(np.float32)
    product, back = np.empty((3, 33), np.float32), np.ones((3, width + 1))
    tall_products.times(columns, vectors, product)
    tall_products.add_transposed(columns, product, back)
    assert_allclose(product, vectors @ z.T, atol=1e-5)
    assert_allclose(back, 1 + vectors @ z.T @ z, atol=1e-4)


@pytest.mark.parametrize("model", ["lasso", {"method": "xgboost", "trees": 10}])
def test_a_design_read_in_parts_gives_the_fit_to_the_whole_matrix(model, monkeypatch):
    frame = patients(21_000).assign(g=np.resize(["u", "v", "w"], 21_000))
    frame.loc[::7, ["a", "d"]] = np.nan
    keys = {"predictors": list("abcdefg"), "missing": "median", "models": {"m": model}}
    in_parts = run(frame, **keys).get("brier", sample="apparent").estimate
    monkeypatch.setattr(learned, "LONG", 10**9)
    assert in_parts == pytest.approx(run(frame, **keys).get("brier").estimate, rel=1e-9)


def test_long_trees_choose_their_threshold_on_rows_that_grew_none(monkeypatch):
    """With no signal, deep trees' own rows would show a cut that flags far fewer."""
    monkeypatch.setattr(boosted, "MANY_EVENTS", 100)
    frame = patients(6000).assign(y=np.resize([0, 0, 1], 6000))
    keys = {"predictors": ["a", "b", "c"], "choose_threshold": {"sensitivity": 0.8}}
    model = {"method": "xgboost", "max_depth": 25, "learning_rate": 1}
    results = run(frame, models={"m": model}, validation="holdout", **keys)
    found = results.get("sensitivity", sample="holdout", variant="sensitivity 0.8")
    assert 0.72 < found.estimate < 0.92


def test_scored_rows_are_freed_without_the_garbage_collector():
    """On a registry, each holds half a gigabyte."""
    gc.collect()
    gc.disable()
    try:
        before = sum(type(each) is Scored for each in gc.get_objects())
        run(patients(500), predictors=["a"], validation="cv", choose_threshold="f1")
        run_timed(simulate_timed(500))
        assert sum(type(each) is Scored for each in gc.get_objects()) == before
    finally:
        gc.enable()


def test_copies_of_a_patient_are_not_counted_as_more_events(monkeypatch):
    monkeypatch.setattr(boosted, "MANY_EVENTS", 200)
    frame = pd.concat([patients(600)] * 5)
    x, y = frame.iloc[:, :-1], frame.y
    assert hasattr(BoostedTrees().fit(x, y), "stopping_rows_")
    assert not hasattr(BoostedTrees().fit(x, y, groups=frame.index), "stopping_rows_")


def test_a_slow_rate_is_not_stopped_early(monkeypatch):
    monkeypatch.setattr(boosted, "MANY_EVENTS", 200)
    frame = patients(8000)
    slow, usual = (BoostedTrees(learning_rate=r).fit(frame[["a"]], frame.y) for r in (0.01, 0.1))
    assert slow.trees_ > 5 * usual.trees_
