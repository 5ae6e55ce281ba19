import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pytest import approx
from sklearn.metrics import average_precision_score, precision_recall_curve

from helpers import BINARY_CURVES
from riskwright import InputError
from riskwright.measures import estimate
from riskwright.measures.base import Scored
from riskwright.outcomes import Binary

tied_samples = st.lists(
    st.tuples(st.booleans(), st.integers(0, 6)), min_size=2, max_size=40
).filter(lambda rows: len({y for y, _ in rows}) == 2)


def test_a_reversed_score_is_never_turned_round():
    assert estimate("auc", [0, 0, 1, 1], [0.9, 0.8, 0.2, 0.1]).estimate == 0


@given(tied_samples)
def test_auc_counts_all_pairs(rows):
    y, score = np.array(rows).T
    gaps = score[y == 1][:, None] - score[y == 0]
    assert estimate("auc", y, score).estimate == approx(np.mean((gaps > 0) + (gaps == 0) / 2))


@given(tied_samples)
def test_average_precision_is_scikit_learns(rows):
    y, score = np.array(rows).T
    assert estimate("average_precision", y, score).estimate == approx(
        average_precision_score(y, score)
    )


def test_delong_interval_is_procs(cohort, r_values):
    found = estimate("auc", cohort.y, cohort.risk)
    assert_allclose([found.lower, found.estimate, found.upper], r_values["auc"], atol=1e-12)


def test_paired_test_is_procs(cohort, r_values):
    found = estimate("auc", cohort.y, cohort.risk, against=cohort.age)
    assert found.p == approx(r_values["paired"]["p"], rel=1e-9)
    assert_allclose([found.lower, found.upper], r_values["paired"]["limits"], atol=1e-12)


def test_copies_of_a_patient_add_no_precision(cohort):
    alone = estimate("auc", cohort.y, cohort.risk)
    thrice = cohort.loc[cohort.index.repeat(3)]
    assert estimate("auc", thrice.y, thrice.risk, ids=thrice.index).se == approx(
        alone.se, rel=0.005
    )
    assert estimate("auc", thrice.y, thrice.risk).se == approx(alone.se / 3**0.5, rel=0.005)


def test_curves_agree_with_their_areas(cohort):
    scored = Scored(Binary("y", cohort.y.to_numpy() == 1), cohort.risk.to_numpy())
    rates = np.linspace(0, 1, 20001)
    area = np.trapezoid(BINARY_CURVES["roc"].compute(scored, rates), rates)
    assert area == approx(estimate("auc", cohort.y, cohort.risk).estimate, abs=1e-4)
    precision, recall, _ = precision_recall_curve(cohort.y, cohort.risk)
    steps = np.flatnonzero(np.diff(recall))
    assert_allclose(
        BINARY_CURVES["precision_recall"].compute(scored, recall[steps]), precision[steps]
    )


def test_undefined_is_missing_with_its_reason():
    found = estimate("auc", [0, 0, 0], [0.1, 0.2, 0.3])
    assert np.isnan(found.estimate)
    assert found.reason == "no events"


@pytest.mark.parametrize(
    ("name", "y", "values", "message"),
    [
        ("aucc", [0, 1], [0.1, 0.2], "Did you mean 'auc'"),
        ("auc", [1, 2], [0.1, 0.2], "must be 0 or 1"),
        ("auc", [0, 1], [0.1, np.nan], "missing"),
        ("auc", [0, 1], [0.1], "one prediction a patient"),
        ("brier", [0, 1], [10, 20], "risks from 0 to 1"),
        ("ppv", [0, 1], [0.1, 0.2], "needs `threshold`"),
    ],
)
def test_bad_arrays_are_refused(name, y, values, message):
    with pytest.raises(InputError, match=message):
        estimate(name, y, values)


def test_the_folds_mean_roc_has_their_area_and_no_specificity_that_one_lacks():
    y = np.array([1, 1, 0, 0, 0, 1, 1, 0]) == 1  # from the highest: AUCs of 1 and 0.5
    scored = Scored(Binary("y", y), -np.arange(8.0), folds=np.repeat([0, 1], 4))
    rates = np.linspace(0, 1, 2001)
    curve = BINARY_CURVES["roc"].compute(scored, rates)
    assert np.trapezoid(curve, rates) == approx(0.75, abs=1e-3)
    assert_allclose(curve[[0, 250, 750]], [0, 0.125, 0.875], atol=1e-9)
