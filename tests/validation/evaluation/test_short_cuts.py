"""Each quicker way to an estimate gives what the plain way does."""

import gc

import numpy as np
import pytest
from numpy.testing import assert_allclose

import riskwright
from helpers import plan, run, run_timed, simulate_timed
from long_data import patients
from riskwright.measures import tallies
from riskwright.measures.base import Scored
from riskwright.validation.schemes.resampling import Bootstrap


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
