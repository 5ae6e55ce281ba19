import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

from helpers import codes, plan, run, run_timed, simulate, simulate_timed, stored_rows
from riskwright.analyses.cohort.transport import MEASURED
from riskwright.errors import InputError
from riskwright.kernels.balancing import balancing_weights
from riskwright.render.reader import Reader
from riskwright.render.tables.cohort.transport import rate_shifts

GIVEN = {"m": {"method": "given", "column": "risk"}}


def test_weighting_to_a_share_is_direct_standardisation(cohort):
    results = run(cohort, models=GIVEN, transport={"t": {"means": {"sex=F": 0.8}}})
    female = cohort.sex == "F"
    weights = np.where(female, 0.8 / female.mean(), 0.2 / (1 - female.mean()))
    expected = {
        "event_rate": cohort.groupby("sex").y.mean() @ [0.8, 0.2],
        "auc": roc_auc_score(cohort.y, cohort.risk, sample_weight=weights),
        "brier": np.average((cohort.y - cohort.risk) ** 2, weights=weights),
        "effective_sample_size": weights.sum() ** 2 / (weights @ weights),
    }
    for measure, value in expected.items():
        assert results.get(measure, variant="in t").estimate == approx(value)


def test_every_transported_measure_is_that_of_a_cohort_with_rows_repeated(cohort):
    repeated = pd.concat(
        [cohort, *[cohort[cohort.stage == cohort.stage[0]]] * 4], ignore_index=True
    )
    shares = repeated.stage.value_counts(normalize=True)
    target = {"means": {f"stage={level}": share for level, share in shares.items()}}
    keys = {"models": GIVEN, "thresholds": [0.3]}
    ours, theirs = run(cohort, transport={"t": target}, **keys), run(repeated, **keys)
    for measure in MEASURED:
        expected = theirs.get(measure, variant="", analysis="performance").estimate
        assert ours.get(measure, variant="in t").estimate == approx(expected, abs=1e-7), measure


def test_a_file_gives_what_its_means_give(cohort):
    older = cohort[cohort.age > 55].drop(columns="y")
    older.loc[older.index[:9], "age"] = np.nan
    means = {
        "age": older.age.mean(),
        **{f"stage={s}": p for s, p in older.stage.value_counts(normalize=True).items()},
    }
    transport = {"file": {"data": older, "variables": ["age", "stage"]}, "means": {"means": means}}
    results = run(cohort, transport=transport, validation="cv")
    for measure in ("event_rate", "auc"):
        assert results.get(measure, variant="in file").estimate == approx(
            results.get(measure, variant="in means").estimate
        )
    assert [row["after"] for row in stored_rows(results, "transport")[1]["balance"]] == approx(
        list(means.values())
    )


def test_a_censored_cohort_gives_the_shifted_populations_true_risk():
    frame = simulate_timed(12_000, competing=0.5)
    results = run_timed(frame, models=GIVEN, transport={"t": {"means": {"x0": 0.6}}})
    truth, found = (
        np.average(frame.risk, weights=np.exp(0.6 * frame.x0)),
        results.get("event_rate", variant="in t"),
    )
    assert found.lower < truth < found.upper
    assert found.lower > results.get("event_rate").upper


def test_each_label_is_transported_and_a_distant_target_is_flagged():
    frame = simulate(3000).assign(z=lambda f: f.x1 > 1)
    keys = {"outcome": {"columns": ["y", "z"]}, "predictors": ["x0"]}
    results = run(frame, **keys, transport={"t": {"means": {"x0": 1.5}}})
    rates = [row.estimate for row in results.select(measure="event_rate", variant="in t")]
    assert rates == approx([0.6, 0.16], abs=0.06)
    assert "poor_overlap" in codes(results)


@pytest.mark.parametrize(
    ("means", "message"),
    [
        ({"age": 200}, "values run from"),
        ({"sex=F": 55}, "shares as 0.3"),
        ({"sex": 0.5}, "sex=M: 0.3"),
        ({"sex=F": 0.5, "sex=M": 0.6}, "all these means at once"),
    ],
)
def test_a_target_that_cannot_be_reached_is_refused(cohort, means, message):
    with pytest.raises(InputError, match=message):
        plan(cohort, transport={"t": {"means": means}})


def test_the_shift_brings_the_weighted_mean_risk_to_a_stated_rate(cohort):
    target = {"means": {"sex=F": 0.8}, "rates": {"y": 0.07}}
    shift = run(cohort, models=GIVEN, transport={"t": target}).get(
        "intercept_shift", variant="in t"
    )
    odds = cohort.risk / (1 - cohort.risk) * np.exp(shift.estimate)
    assert (odds / (1 + odds)).groupby(cohort.sex).mean() @ [0.8, 0.2] == approx(0.07)
    with pytest.raises(InputError, match="not a single outcome"):
        plan(cohort, transport={"t": target | {"rates": {"z": 0.07}}})


def test_the_table_of_shifts_gives_each_label_its_own(cohort):
    cohort["z"], cohort["w"] = cohort.index % 4 == 0, cohort.index % 3 == 0
    target = {"means": {"sex=F": 0.8}, "rates": {"y": 0.07, "z": 0.5}}
    results = run(
        cohort, outcome={"columns": ["y", "z", "w"]}, transport={"t": target}, validation="cv"
    )
    (grid,) = rate_shifts(Reader(results))
    assert [(row[0], row[2]) for row in grid.rows[1::2]] == [("y", "7"), ("z", "50")]


@pytest.mark.parametrize("binary", [True, False])
def test_a_timed_rate_allows_for_censoring_that_depends_on_the_case_mix(binary):
    rng = np.random.default_rng(1)
    x = (rng.random(20_000) < 0.3) * 1.0 if binary else rng.normal(size=20_000)
    hazard, loss = 0.08 * np.exp(x), 0.1 * np.exp(0.7 * x)
    time, censored = rng.exponential(1 / hazard), rng.exponential(1 / loss)
    risk = -np.expm1(-4 * hazard)
    frame = pd.DataFrame(
        {"x": x, "t": np.minimum(time, censored), "e": time <= censored, "risk": risk}
    )
    outcome = {"column": "e", "time": "t", "horizon": 4}
    results = run(
        frame,
        outcome=outcome,
        predictors=None,
        models=GIVEN,
        transport={"t": {"means": {"x": 0.6}}},
    )
    weights = balancing_weights(x[:, None], np.array([0.6]))
    for measure, truth in (("event_rate", np.average(risk, weights=weights)), ("oe_ratio", 1)):
        found = results.get(measure, variant="in t")
        assert found.lower < truth < found.upper < found.lower + 0.1


def test_nothing_is_estimated_from_a_handful_of_heavy_rows(cohort):
    target = {"means": {"age": cohort.age.nlargest(3).mean()}}
    found = run(cohort, models=GIVEN, transport={"t": target}).get("auc", variant="in t")
    assert np.isnan(found.estimate)
    assert "fewer than 5" in found.reason
