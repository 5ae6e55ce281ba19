"""Validation with sites: against R, and in cohorts whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from scipy.special import expit

import riskwright
from helpers import (
    codes,
    plan,
    run,
    run_timed,
    simulate,
    simulate_timed,
    source_text,
    stored_rows,
    values,
)
from riskwright.measures import MEASURES, estimate
from riskwright.measures.base import Scored, suited
from riskwright.measures.fixed import fixed_interval
from riskwright.outcomes import Binary

GIVEN = {"true": {"method": "given", "column": "risk"}}


def hospitals(count, size, seed=0, level=-1.5, spread=0.0, signal=0.8):
    """Each has its own intercept, and two traits `h0` and `h1` that tell nothing of it."""
    rng = np.random.default_rng(seed)
    site = np.repeat(np.arange(count), size)
    frame = pd.DataFrame(rng.normal(size=(len(site), 2))).add_prefix("x").assign(site=site)
    frame[["h0", "h1"]] = rng.normal(size=(count, 2))[site]
    risk = expit(level + signal * frame.x0)
    true = expit(level + signal * frame.x0 + spread * rng.normal(size=count)[site])
    return frame.assign(risk=risk, true=true, y=1 * (rng.random(len(site)) < true))


def by_site(frame, **keys):
    return run(
        frame, **({"cluster": "site", "predictors": ["x0", "x1"], "validation": None} | keys)
    )


def test_each_sites_auc_is_procs_and_they_are_pooled_as_by_metafor(cohort, r_cohort):
    results, theirs = run(cohort, cluster="fold", validation="cluster"), r_cohort["within"]
    each = results.select(analysis="sites", measure="auc", variant="")
    assert [e.estimate for e in each] == approx(theirs["each"]) and [e.n for e in each] == [80] * 5
    pooled, auc = results.get("auc", sample="cluster", variant="within sites"), theirs["auc"]
    upper = expit(np.log(auc / (1 - auc)) + stats.t.ppf(0.975, 4) * theirs["se"] / auc / (1 - auc))
    assert [pooled.estimate, pooled.upper] == approx([auc, upper], abs=1e-6)


def test_the_calibration_intercept_is_pooled_as_by_glmer_with_sites_that_have_no_event(
    uneven, r_cohort
):
    assert (uneven.groupby("site").z.sum() == 0).any()
    results, theirs = (
        run(uneven, outcome="z", cluster="site", models=GIVEN, validation=None),
        r_cohort["intercept"],
    )
    typical, tau, count = (
        results.get("calibration_intercept", sample="cluster", variant=v)
        for v in ("within sites", "tau", "sites")
    )
    assert count.estimate == uneven.site.nunique()
    assert [typical.estimate, tau.estimate] == approx(
        [theirs["coefficients"], theirs["sd"]], abs=1e-5
    )
    assert (typical.upper - typical.estimate) / stats.t.ppf(0.975, typical.df) == approx(
        theirs["se"], rel=1e-3
    )


def test_small_like_sites_with_few_events_are_not_called_miscalibrated():
    frame = hospitals(40, 100, level=-4.2)
    assert (frame.groupby("site").y.sum() == 0).sum() >= 3
    results = by_site(frame, validation="cluster")
    for variant in ("", "within sites"):
        assert results.get("oe_ratio", sample="cluster", variant=variant).estimate == approx(
            1, abs=0.05
        )
        found = results.get("brier", sample="cluster", variant=variant).estimate
        assert found == approx(estimate("brier", frame.y, frame.risk).estimate, rel=0.02)
    assert "miscalibrated" not in codes(results)


def test_by_default_a_model_that_learns_its_hospitals_is_judged_at_new_ones(here):
    frame, new = (
        hospitals(20, 200, spread=0.9, signal=0.55),
        hospitals(400, 25, 1, spread=0.9, signal=0.55),
    )
    keys = {
        "predictors": ["x0", "x1", "h0", "h1"],
        "models": {"m": {"method": "xgboost", "trees": 60}},
    }
    results = by_site(frame, out="out", **keys)
    risks = riskwright.predict("out", new[keys["predictors"]]).risk
    for name in ("auc", "calibration_slope"):
        truth = estimate(name, new.y, risks).estimate
        left_out, within = (results.get(name, sample=sample) for sample in ("cluster", "cv"))
        assert left_out.lower < truth < left_out.upper and truth < within.lower
    summary = source_text(results, here).partition("**How good")[2]
    assert summary.index("In the sites that were left out") < summary.index("within the same sites")


def test_leaving_out_a_site_with_many_events_does_not_turn_noise_into_a_reversed_model():
    frame = hospitals(5, 3000, spread=1, signal=0)
    results = by_site(frame, validation="cluster", models={"m": "logistic", "none": "no_skill"})
    assert results.get("auc", model="m", sample="cluster").estimate == approx(0.5, abs=0.02)
    assert results.get("auc", model="none", sample="cluster").estimate == 0.5


def test_telling_sites_apart_is_no_discrimination_within_them(here):
    frame = simulate_timed(3000, signal=0).assign(stage="I")
    frame["days"] = (frame.days * (1 + frame.site % 3)).clip(upper=900)
    frame["x1"] = frame.site % 3
    folds = {"method": "cluster", "folds": 4}
    results = run_timed(
        frame, predictors=["x1"], cluster="site", validation=folds, subgroups="stage"
    )
    assert results.get("auc", sample="cluster").lower > 0.5
    assert values(results, "auc", analysis="sites", split="3") == approx([0.5])
    assert results.get("auc", sample="cluster", variant="within sites").estimate == approx(0.5)
    assert results.get("oe_ratio", sample="cluster", variant="sites").estimate == 12
    assert "fig-site-forest" in source_text(results, here)


def interval(name, frame):
    scored = Scored(
        Binary("y", frame.y.to_numpy() == 1), frame.risk.to_numpy(), sites=frame.site.to_numpy()
    )
    measure = suited(MEASURES, Binary)[name]
    return fixed_interval(measure, measure.compute(scored), scored)


def test_a_fixed_models_intervals_cover_its_performance_over_all_sites():
    everyone = hospitals(20_000, 10, spread=0.6)
    truth = {"oe_ratio": everyone.true.mean() / everyone.risk.mean()}
    truth["brier"] = np.mean(everyone.true * (1 - 2 * everyone.risk) + everyone.risk**2)
    studies = [hospitals(20, 200, seed, spread=0.6) for seed in range(1, 201)]
    for name, true in truth.items():
        covered = [(found := interval(name, each)).lower < true < found.upper for each in studies]
        assert 0.9 <= np.mean(covered) <= 0.99, name  # 95%, give or take three standard errors


def test_the_variance_and_its_freedom_are_bell_and_mccaffreys_by_matrices():
    frame = hospitals(6, [10, 15, 20, 40, 80, 160], spread=1.5)
    loss, n = np.square(frame.y - frame.risk).to_numpy(), len(frame)
    residual = np.eye(n) - 1 / n
    columns = []
    for rows in frame.groupby("site").indices.values():
        sizes, vectors = np.linalg.eigh(residual[np.ix_(rows, rows)])
        columns.append(
            residual[:, rows] @ (vectors / np.sqrt(sizes)) @ vectors.T @ np.full(len(rows), 1 / n)
        )
    spread = np.linalg.eigvalsh(np.inner(columns, columns))
    found = interval("brier", frame)
    assert found.df == approx(spread.sum() ** 2 / (spread @ spread))
    assert found.se**2 == approx(np.square(np.dot(columns, loss)).sum() * n / (n - 1))
    assert found.upper - found.estimate == approx(stats.t.ppf(0.975, found.df) * found.se)


def test_every_interval_allows_for_sites_in_an_external_cohort_too():
    frame, external = hospitals(8, 60, spread=1), {"e": {"data": hospitals(6, 60, 1, spread=1)}}
    models = {"m": "logistic"} | GIVEN
    results = by_site(
        frame.assign(old=frame.x1 > 0),
        models=models,
        external=external,
        subgroups="old",
        validation=["cv", {"method": "bootstrap", "replicates": 10}],
    )
    rows = [
        e
        for e in results.records
        if e.analysis in ("performance", "comparison", "description", "updating") and e.se > 0
    ]
    assert {e.sample for e in rows} >= {"cv", "corrected", "validation", "e"}
    assert [e for e in rows if "clustered by site" not in e.method or not e.df < 8] == []
    assert "not_at_new_sites" in codes(results)


def test_with_few_sites_the_report_says_what_cannot_be_estimated():
    for count, kinds in ((2, ["cv"]), (4, ["cluster", "cv"])):
        results = by_site(hospitals(count, 400, level=0))
        assert [row["kind"] for row in stored_rows(results, "samples")][:-2] == kinds
        (finding,) = (each for each in results.findings if each.code == "few_sites")
        assert "these sites alone" in finding.message and finding.severity == "warning"


def test_the_default_never_stops_a_study_whose_sites_cannot_be_left_out():
    frame = hospitals(6, 100)

    def samples(data, **keys):
        made = plan(data, **({"cluster": "site", "predictors": ["x0"], "validation": None} | keys))
        return {
            each.name: [e.procedure.name for e in each.evaluations] for each in made.samples[1:]
        }

    models = {"m": "logistic", "own": {"method": "logistic", "predictors": ["x0", "site"]}}
    assert samples(frame, models=models) == {"cluster": ["m"], "cv": ["m", "own"]}
    assert list(samples(frame, predictors=["x0", "site"])) == ["cv"]
    assert list(samples(frame.assign(y=frame.y * (frame.site == 0)))) == ["cv"]
    assert list(samples(frame.assign(x0=frame.x0.where(frame.site == 0)), missing="median")) == [
        "cv"
    ]
    assert (
        len(plan(hospitals(100, 6), cluster="site", predictors=["x0"], validation=None).schemes[0])
        == 10
    )


def test_several_labels_keep_each_site_in_one_fold():
    frame = hospitals(7, 60).assign(z=lambda f: 1 * (f.x1 > 0))
    keys = {
        "outcome": {"columns": ["y", "z"]},
        "models": {"m": "binary_relevance"},
        "validation": None,
    }
    (scheme,) = plan(frame, cluster="site", predictors=["x0"], **keys).schemes
    assert (frame.assign(fold=scheme.assignments[0]).groupby("site").fold.nunique() == 1).all()


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({}, "name the column"),
        ({"cluster": "sex"}, "3 sites or more"),
        ({"cluster": "stage"}, "new site"),
    ],
)
def test_sites_that_cannot_be_left_out(cohort, keys, said):
    with pytest.raises(riskwright.InputError, match=said):
        plan(cohort, validation="cluster", **keys)


def test_a_subgroup_of_a_few_sites_still_allows_for_them():
    frame = simulate(1200).assign(site=np.arange(1200) // 100, region=np.arange(1200) // 400)
    results = run(frame, predictors=["x0"], cluster="site", subgroups=["region"])
    assert results.get("oe_ratio", group="region=0").df == approx(3)
    few = run(frame[:400], predictors=["x0"], cluster="site")
    assert np.isnan(few.get("oe_ratio").df)
