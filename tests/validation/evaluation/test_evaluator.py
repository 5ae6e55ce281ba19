import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from pytest import approx
from sklearn.metrics import brier_score_loss, roc_auc_score

import riskwright
from helpers import BINARY_MEASURES, PREDICTORS, codes, plan, run, simulate, study, xs
from riskwright import InputError
from riskwright.measures import estimate
from riskwright.measures.base import Scored
from riskwright.outcomes import Binary
from riskwright.validation.evaluation.resampled_intervals import CrossValidated

BOOTSTRAP = {"method": "bootstrap", "replicates": 30}


def by_hand(cohort, train):
    """Imputation and fit on `train` by statsmodels, and the risks of every row."""
    filled = cohort.fillna({"marker": cohort.marker.iloc[train].median()})
    x = sm.add_constant(pd.get_dummies(filled[PREDICTORS], drop_first=True, dtype=float))
    return sm.Logit(cohort.y.iloc[train], x.iloc[train]).fit(disp=False).predict(x).to_numpy()


@pytest.fixture
def incomplete(cohort):
    cohort.loc[::4, "marker"] = np.nan
    return cohort


def test_validation_is_the_default(cohort):
    keys = {key: value for key, value in study().items() if key != "validation"}
    assert riskwright.run(keys, cohort).get("auc", sample="cv").n == 400


def test_cross_validation_by_hand(incomplete):
    keys = {"missing": "median", "validation": {"method": "cv", "folds": 4, "repeats": 3}}
    scheme, aucs, women = plan(incomplete, **keys).schemes[0], [], []
    for repeat in range(3):
        risks, folds, pairs = np.empty(400), [], []
        for split in (scheme.split(4 * repeat + fold) for fold in range(4)):
            risks[split.test] = by_hand(incomplete, split.train)[split.test]
            y = incomplete.y[split.test]
            folds.append(roc_auc_score(y, risks[split.test]))
            pairs.append(y.sum() * (1 - y).sum())
        aucs.append(np.average(folds, weights=pairs))
        women.append(
            brier_score_loss(incomplete.y[incomplete.sex == "F"], risks[incomplete.sex == "F"])
        )
    results = run(incomplete, subgroups=["sex"], **keys)
    assert results.get("auc", sample="cv").estimate == approx(np.mean(aucs), abs=1e-9)
    assert results.get("brier", sample="cv", group="sex=F").estimate == approx(
        np.mean(women), abs=1e-9
    )


def test_folds_do_not_break_a_simple_models_ties(cohort):
    models = {
        "stage": {"method": "logistic", "predictors": ["late"]},
        "null": {"method": "logistic", "predictors": []},
    }
    validation = {"method": "cv", "repeats": 10}
    results = run(cohort, derive={"late": "stage = 'III'"}, models=models, validation=validation)
    whole = roc_auc_score(cohort.y, cohort.stage == "III")
    assert results.get("auc", model="stage", sample="cv").estimate == approx(whole, abs=0.002)
    assert results.get("auc", model="null", sample="cv").estimate == 0.5
    assert (
        results.get("calibration_slope", model="null", sample="cv").reason
        == "every risk is the same"
    )


def test_tied_knots_stop_only_the_final_fit(cohort):
    models = {"m": {"method": "logistic", "predictors": ["nodes"], "splines": {"nodes": 3}}}
    nodes = np.where(cohort.index < 198, 0, cohort.index % 7 + 1)  # the median is barely above 0
    assert (
        run(cohort.assign(nodes=nodes), models=models, validation="cv").get("auc", sample="cv").n
        == 400
    )
    with pytest.raises(InputError, match="too many tied values"):
        run(cohort.assign(nodes=np.maximum(nodes - 3, 0)), models=models)


def test_faults_of_calibration_are_findings():
    frame = simulate(3000).assign(half=lambda f: f.index % 2)
    given = {"m": {"method": "given", "column": "risk"}}
    assert codes(run(frame, models=given, subgroups=["half"])) == set()
    uneven = frame.assign(risk=(frame.risk * np.where(frame.half, 0.6, 1.4)).clip(upper=0.99))
    assert "subgroup_miscalibrated" in codes(run(uneven, models=given, subgroups=["half"]))
    assert codes(run(frame.assign(risk=frame.risk.where(frame.index > 20, 0)), models=given)) == {
        "miscalibrated"
    }


def test_optimism_by_hand(incomplete):
    keys = {"missing": "median", "validation": BOOTSTRAP}
    scheme, y, optimisms = plan(incomplete, **keys).schemes[0], incomplete.y.to_numpy(), []
    for rows in (scheme.split(index).repeated for index in range(30)):
        risks = by_hand(incomplete, rows)
        optimisms.append(
            [f(y[rows], risks[rows]) - f(y, risks) for f in (roc_auc_score, brier_score_loss)]
        )
    apparent = [
        f(y, by_hand(incomplete, np.arange(400))) for f in (roc_auc_score, brier_score_loss)
    ]
    results = run(incomplete, **keys)
    found = [results.get(name, sample="corrected").estimate for name in ("auc", "brier")]
    assert_allclose(found, apparent - np.mean(optimisms, axis=0), atol=1e-9)
    roc = next(c for c in results.curves if (c.name, c.sample) == ("roc", "corrected"))
    assert np.trapezoid(roc.y, roc.x) == approx(found[0], abs=0.003)


def test_a_holdout_teaches_its_model_nothing(incomplete, here):
    keys = {
        "missing": "median",
        "validation": {"method": "holdout", "column": "fold", "values": [1]},
    }
    held = incomplete.fold == 1
    spoiled = incomplete.assign(y=incomplete.y.where(~held, 1 - incomplete.y))
    models = {
        "spline": {"method": "logistic", "splines": {"age": 4}},
        "lasso": "lasso",
        "trees": "xgboost",
    }
    predictions = []
    for name, frame in {"a": incomplete, "b": spoiled}.items():
        if name == "b":  # and the other held-out patients' predictors, which a median would see
            frame.loc[frame.index[held][10:], ["age", "marker"]] *= 9
        run(frame, out=name, models=models, **keys)
        table = pd.read_csv(f"{name}/private/predictions.csv").query("sample == 'holdout'")
        predictions.append(table.groupby("model").head(10).prediction.to_numpy())
    assert len(predictions[0]) == 30
    assert list(predictions[0]) == list(predictions[1])


def test_tuning_in_the_bootstrap_keeps_copies_together():
    frame = simulate(150, signal=0, columns=25)
    results = run(frame, predictors=xs(frame), models={"m": "lasso"}, validation=BOOTSTRAP)
    optimism = (
        results.get("auc", sample="apparent").estimate
        - results.get("auc", sample="corrected").estimate
    )
    assert optimism < 0.09  # folds that split the copies of a row give over 0.15


@pytest.mark.parametrize("validation", ["cv", BOOTSTRAP, "holdout"], ids=str)
def test_every_measure_has_an_interval_in_every_subgroup(cohort, validation):
    results = run(
        cohort,
        validation=validation,
        subgroups=["sex"],
        thresholds=[0.3],
        at_sensitivity=0.8,
        partial_auc={"specificity": 0.8, "sensitivity": 0.8},
    )
    table = results.estimates.query(
        "analysis == 'performance' and model == 'm' and sample != 'apparent'"
    )
    for group in ("", "sex=F", "sex=M"):
        assert set(table.measure[table.group == group]) == set(BINARY_MEASURES)
    table = table[table.reason == ""]
    assert set(table.measure) == set(BINARY_MEASURES)
    assert ((table.lower <= table.estimate) & (table.estimate <= table.upper)).all()


def test_cross_validated_intervals_widen_when_the_model_is_mostly_noise(here):
    ratios = []
    for name, frame in {"noise": simulate(400, 0, 15), "signal": simulate(4000, 2, 2)}.items():
        results = run(frame, out=name, predictors=xs(frame), validation="cv")
        table = pd.read_csv(f"{name}/private/predictions.csv").query("sample == 'cv'")
        ratios.append(
            results.get("auc", sample="cv").se / estimate("auc", table.event, table.prediction).se
        )
    assert 1.2 < ratios[0] <= 2**0.5 + 1e-9
    assert 1 < ratios[1] < 1.02


@pytest.mark.parametrize("sample", ["cv", "corrected", "holdout"])
def test_differences_match_the_estimates_that_they_compare(cohort, sample):
    models = {"old": {"method": "given", "column": "risk"}, "new": "logistic"}
    results = run(cohort, models=models, validation=["cv", BOOTSTRAP, "holdout"])
    old = results.get("auc", model="old", sample=sample if sample == "holdout" else "validation")
    new = results.get("auc", model="new", sample=sample)
    difference = results.get("auc_difference", model="new", term="old", sample=sample)
    assert difference.estimate == approx(new.estimate - old.estimate)
    assert 0 < difference.se < new.se


def test_a_flexible_model_gets_only_the_other_schemes(cohort):
    models = {"plain": "logistic", "trees": {"method": "xgboost", "trees": 5}}
    results = run(cohort, models=models, validation=[BOOTSTRAP, "cv"])
    assert {row.sample for row in results.select(model="trees", measure="auc")} == {
        "apparent",
        "cv",
    }


def test_a_subgroup_with_no_events_has_reasons_and_no_zeros(cohort):
    cohort["rare"] = (cohort.y == 0) & (cohort.index < 20)
    results = run(cohort, subgroups=["rare"], validation=["cv", BOOTSTRAP])
    for sample in ("cv", "corrected"):
        found = results.get("auc", sample=sample, group="rare=1")
        assert np.isnan(found.estimate)
        assert found.reason == "no events"


def exposed(events, non_events, predictors=1):
    frame = simulate(300)
    for k in range(predictors):
        chosen = [
            *frame.index[frame.y == 1][k * events :][:events],
            *frame.index[frame.y == 0][k * 9 :][:non_events],
        ]
        frame[f"rare{k}"] = frame.index.isin(chosen)
    return frame, ["x0", *(f"rare{k}" for k in range(predictors))]


def test_one_exposed_event_is_survived_and_counted():
    frame, predictors = exposed(events=1, non_events=9)
    results = run(frame, predictors=predictors, validation=["bootstrap", "cv"])
    assert 55 < results.get("failed_fits", sample="corrected").estimate < 95  # 200 / e
    assert results.get("auc", sample="cv").n == 300
    assert "failed_fits" in codes(results)


def test_too_many_failed_fits_are_an_error():
    frame, predictors = exposed(events=1, non_events=9, predictors=4)
    with pytest.raises(InputError, match=r"too many to validate.*firth"):
        run(frame, predictors=predictors, validation="bootstrap")


def test_a_level_that_a_fold_lacks_is_reported(cohort):
    cohort.loc[0, "stage"] = "IV"
    assert "unseen_level" in codes(run(cohort, models={"m": "ridge"}, validation="cv"))


@pytest.mark.xdist_group("workers")
def test_estimates_do_not_depend_on_workers_row_order_or_other_models(cohort):
    cohort["patient"] = cohort.index // 2
    models = {
        "lasso": {"method": "lasso", "folds": 3},
        "trees": {"method": "xgboost", "subsample": 0.7},
    }
    keys = {
        "id": "patient",
        "validation": [{"method": "cv", "folds": 3}, {"method": "bootstrap", "replicates": 10}],
    }
    first = run(cohort, models=models, **keys).estimates
    assert first.equals(
        run(cohort.sample(frac=1, random_state=0), models=models, jobs=2, **keys).estimates
    )
    alone = run(cohort, models={"lasso": models["lasso"]}, **keys).estimates.query(
        "model == 'lasso'"
    )
    assert_allclose(alone.estimate, first.query("model == 'lasso'").estimate, rtol=0)
    assert not first.equals(run(cohort, models=models, seed=2, **keys).estimates)


def test_a_threshold_that_a_score_never_reaches_is_a_finding(cohort):
    def found(threshold):
        score = {"method": "given", "column": "age", "scale": "score", "thresholds": threshold}
        return "idle_threshold" in codes(run(cohort, models={"m": score}))

    assert [found(each) for each in (0.5, 60, 500)] == [True, False, True]


def test_one_extra_fold_in_which_nobody_crosses_a_threshold_still_widens_it():
    scored = Scored(Binary("y", np.arange(200) < 100), np.resize([0.9, 0.1], 200))
    measure = BINARY_MEASURES["sensitivity"]
    same = [measure.compute(scored, 0.5)] * 2
    whole, part = (
        CrossValidated(np.array([0.5]), same, np.arange(200) % step == 0, scored, 5)
        .interval(measure)
        .se
        for step in (1, 5)
    )
    assert whole == approx(0.05)
    assert part**2 == approx(0.05**2 + 5 * 5 * 0.01**2 / 2)
