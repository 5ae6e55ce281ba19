import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy import optimize, stats

from helpers import codes, run_timed, simulate_timed, stored_rows
from onset_size import TRUE, event_times, rejects
from riskwright import InputError
from riskwright.kernels.survival.time_distributions import FAMILIES
from riskwright.models.survival.onset import Distribution, EventTimes, OnsetFit, resolution_of


def frozen(name, parameters):
    shape = [parameters["shape"]] if "shape" in parameters else []
    return getattr(stats, name)(*shape, parameters.get("location", 0), parameters["scale"])


def log_likelihood(events, name, parameters):
    """By scipy's own functions."""
    law, half = frozen(name, parameters), events.resolution / 2
    seen = (
        law.cdf(events.times + half) - law.cdf(np.maximum(events.times - half, 0))
        if half
        else law.pdf(events.times)
    )
    with np.errstate(all="ignore"):
        return np.nan_to_num(
            np.log(seen / (law.cdf(events.limits + half) - law.cdf(0))).sum(), nan=-1e9, neginf=-1e9
        )


@pytest.mark.parametrize("design", ["exact", "whole days", "whole days, limited follow-up"])
@pytest.mark.parametrize("name", FAMILIES)
def test_the_fit_is_the_maximum_of_scipys_likelihood(name, design):
    events = event_times(name, design, 120, seed=3)
    fit = OnsetFit.of(events, FAMILIES[name])
    found = fit.distribution.parameters
    assert fit.log_likelihood == approx(log_likelihood(events, name, found), abs=1e-5)
    assert fit.aic == approx(2 * len(found) - 2 * fit.log_likelihood)
    best = optimize.minimize(
        lambda each: -log_likelihood(events, name, dict(zip(found, each, strict=True))),
        np.array(list(found.values())) * 1.05,
        method="Nelder-Mead",
    )
    assert -best.fun < fit.log_likelihood + 1e-5


@pytest.mark.parametrize("name", ["weibull_min", "lognorm", "gamma", "fisk", "expon"])
def test_with_exact_times_the_fit_and_d_are_scipys(name):
    events = event_times(name, "exact", 200, seed=1)
    fit = OnsetFit.of(events, FAMILIES[name])
    *shape, _, scale = getattr(stats, name).fit(events.times, floc=0)
    assert_allclose(list(fit.distribution.parameters.values()), [*shape, scale], rtol=1e-4)
    assert fit.distance == approx(
        stats.kstest(events.times, frozen(name, fit.distribution.parameters).cdf).statistic
    )


def test_d_is_the_widest_gap_under_rounding_and_truncation():
    events = event_times("gamma", "whole days, limited follow-up", 150, seed=2)
    fit, days = OnsetFit.of(events, FAMILIES["lognorm"]), np.arange(62.0)[:, None]
    law = frozen("lognorm", fit.distribution.parameters)
    expected = (law.cdf(np.minimum(days, events.limits) + 0.5) / law.cdf(events.limits + 0.5)).mean(
        axis=1
    )
    gaps = np.abs((events.times <= days).mean(axis=1) - expected)
    assert fit.distance == approx(gaps.max())
    _, observed, fitted = fit.widest()
    assert abs(observed - fitted) == approx(fit.distance)


def test_the_papers_extreme_value_distribution_is_taken_from_day_zero():
    law = Distribution("genextreme", {"shape": -0.24, "location": 147, "scale": 116})
    to_come = 1 - law.mass(np.array([0, 180, 365, 730])) / law.mass(np.inf)
    assert to_come * 0.98923 == approx([0.98923, 0.53207, 0.19104, 0.03632], abs=1e-5)


def test_truncation_undoes_the_bias_of_short_follow_up():
    events = event_times("lognorm", "whole days, limited follow-up", 40_000, seed=0)
    naive = EventTimes(events.times, np.full(40_000, np.inf), 1.0)
    medians = [
        OnsetFit.of(e, FAMILIES["lognorm"]).distribution.parameters["scale"]
        for e in (events, naive)
    ]
    assert medians[0] == approx(TRUE["lognorm"].median(), rel=0.03)
    assert medians[1] < 0.8 * TRUE["lognorm"].median()


@pytest.mark.parametrize(
    ("name", "design", "size"),
    [
        ("weibull_min", "whole days", 151),
        ("lognorm", "whole days, limited follow-up", 151),
        ("expon", "exact", 400),
    ],
)
def test_the_test_rejects_about_one_true_model_in_twenty(name, design, size):
    # 20 are expected, with a standard deviation of 4.4.
    assert 8 <= sum(rejects(name, design, size, seed, 19) for seed in range(400)) <= 33


def test_a_wrong_family_is_rejected_even_with_many_events_on_day_zero():
    rng = np.random.default_rng(0)
    times = np.round(np.append(rng.exponential(0.3, 80), rng.normal(200, 30, 120)))
    fit = OnsetFit.of(EventTimes(times, np.full(200, np.inf), 1.0), FAMILIES["weibull_min"])
    assert (times == 0).mean() > 0.25
    assert fit.bootstrap(99, 0)[0] == 0.01


def test_the_resolution_is_read_from_the_times():
    days = np.array([0, 3, 17, 400, 1203.0])
    assert resolution_of(days) == 1
    assert resolution_of(np.round(days / 365.25, 10)) == 1 / 365.25
    assert resolution_of(np.round(days / 365.25, 2)) == 0.01
    assert resolution_of(days * np.pi) == 0


def test_a_study_chooses_by_aic_or_by_d():
    frame = simulate_timed(500, 3)
    for choose, measure in (("aic", "aic"), ("ks", "ks_statistic")):
        results = run_timed(frame, onset={"choose": choose, "replicates": 19})
        rows = results.select(measure=measure)
        assert {row.term for row in rows} == set(FAMILIES)
        assert (
            stored_rows(results, "onset")[0]["chosen"]
            == min(rows, key=lambda row: row.estimate).term
        )
    assert "onset_censored" in codes(results)


def test_follow_up_may_be_a_date_or_a_column_of_dates_or_durations():
    frame = simulate_timed(500, 3).assign(closed=pd.Timestamp("2021-06-30"))
    frame["possible"] = (frame.closed - frame.start).dt.days

    def scale(outcome, **onset):
        results = run_timed(
            frame, outcome, onset={"families": "exponential", "replicates": 19, **onset}
        )
        return results.get("scale", term="expon").estimate

    stated = [
        scale({"start": "start"}, follow_up=given) for given in ("2021-06-30", "closed", "possible")
    ]
    assert stated == approx([stated[0]] * 3)
    assert scale({}, follow_up="possible") == approx(stated[0], rel=0.01)
    assert scale({}) == approx(frame.days[frame.status == 1].mean(), rel=1e-3)
    assert scale({}) < 0.8 * stated[0]
    with pytest.raises(InputError, match="ends before the event"):
        scale({}, follow_up=300)
    with pytest.raises(InputError, match="needs the outcome's `start`"):
        scale({}, follow_up="2021-06-30")


def test_too_few_events_and_unknown_families_are_refused():
    with pytest.raises(InputError, match="needs 10 events"):
        run_timed(simulate_timed(16, 1), predictors=["x0"], onset=True)
    with pytest.raises(InputError, match="Did you mean 'gompertz'"):
        run_timed(simulate_timed(200, 1), onset={"families": "gomperz"})


@pytest.mark.parametrize(
    ("counted", "record"),
    [("completed", np.floor), ("begun", np.ceil), ("inclusive", lambda t: np.round(t) + 1)],
)
def test_other_ways_of_counting_days_keep_the_tests_size(counted, record):
    def p(seed):
        times = record(TRUE["weibull_min"].rvs(150, random_state=seed))
        return OnsetFit.of(
            EventTimes(times, np.full(150, np.inf), 1.0, counted), FAMILIES["weibull_min"]
        ).bootstrap(39, seed)[0]

    # 10 are expected, with a standard deviation of 3.1. Taken as rounded, 38 or more are rejected.
    assert 2 <= sum(p(seed) <= 0.05 for seed in range(200)) <= 19


def test_days_that_are_counted_from_one_are_noticed():
    frame = simulate_timed(900)
    frame["days"] = np.where(
        frame.status, np.round(TRUE["weibull_min"].rvs(900, random_state=0)) + 1, 999
    )
    onset = {"families": "weibull", "replicates": 19}
    assert "onset_counted" in codes(run_timed(frame, onset=onset))
    told = run_timed(frame, onset=onset | {"counted": "inclusive"})
    assert (
        "onset_counted" not in codes(told)
        and told.get("shape").estimate == approx(0.8, abs=0.1)  # three standard errors
    )
