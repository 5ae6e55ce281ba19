"""Boosted trees on long cohorts."""

import numpy as np
import pandas as pd

from helpers import run, simulate, xs
from long_data import patients
from riskwright.measures import estimate
from riskwright.models import BoostedTrees
from riskwright.models.learners import boosted


def test_trees_stopped_on_a_tenth_are_as_good_as_those_tuned_in_folds(monkeypatch):
    train, test = patients(20_000), patients(100_000, seed=1)

    def auc():
        model = BoostedTrees().fit(train.iloc[:, :-1], train.y)
        return estimate("auc", test.y, model.decision_function(test.iloc[:, :-1])).estimate

    in_folds = auc()
    monkeypatch.setattr(boosted, "MANY_EVENTS", 1000)
    assert 0 < abs(auc() - in_folds) < 0.002


def test_long_trees_choose_their_threshold_on_rows_that_grew_none(monkeypatch):
    """With no signal, deep trees' own rows would show a cut that flags far fewer."""
    monkeypatch.setattr(boosted, "MANY_EVENTS", 100)
    frame = patients(6000).assign(y=np.resize([0, 0, 1], 6000))
    keys = {"predictors": ["a", "b", "c"], "choose_threshold": {"sensitivity": 0.8}}
    model = {"method": "xgboost", "max_depth": 25, "learning_rate": 1}
    results = run(frame, models={"m": model}, validation="holdout", **keys)
    found = results.get("sensitivity", sample="holdout", variant="sensitivity 0.8")
    assert 0.72 < found.estimate < 0.92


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


def test_with_few_events_and_a_weak_signal_the_number_of_trees_is_steady():
    frame = simulate(300, signal=0.3, columns=6)
    fits = [BoostedTrees(random_state=seed).fit(frame[xs(frame)], frame.y) for seed in range(4)]
    assert [(fit.rate_, fit.subsample_) for fit in fits] == [(0.05, 0.5)] * 4
    assert all(20 <= fit.trees_ <= 40 for fit in fits)
