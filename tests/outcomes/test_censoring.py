"""Every measure takes its weights from the outcome's own model of censoring."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from riskwright.errors import Undefined
from riskwright.kernels.survival.covariate_censoring import CovariateCensoring
from riskwright.kernels.survival.risk_sets import RiskSets
from riskwright.measures.base import Scored
from riskwright.measures.brier import brier, integrated_brier
from riskwright.measures.discrimination.concordance import uno_c
from riskwright.outcomes import TimeToEvent
from riskwright.outcomes.timed import EARLIER


def test_kaplan_meier_weights_by_hand():
    """G is 2/3 after time 2, where the event comes before the censoring."""
    outcome = TimeToEvent.checked([1, 2, 2, 3, 5], [1, 1, 0, 1, 0], [4]).at(4)
    assert outcome.weights == approx([1, 1, 0, 1.5, 1.5])


def test_the_influence_is_the_derivative_of_the_weighted_mean():
    """One more copy of a row, among many copies of each, moves the risk by its influence."""
    outcome = TimeToEvent.checked([1, 2, 2, 3, 3.5, 5, 6], [1, 1, 0, 0, 1, 0, 1], [4]).at(4)
    many = np.repeat(np.arange(7), 2000)
    moved = [2000 * (outcome.take(np.append(many, row)).risk - outcome.risk) for row in range(7)]
    assert outcome.influence((outcome.events - outcome.risk) / 7) == approx(moved, abs=1e-4)


@pytest.fixture
def informative():
    """The sicker are lost sooner. Gives the outcome under both models, and the true risks."""
    rng = np.random.default_rng(1)
    x = rng.normal(size=6000)
    event, lost = (rng.exponential(np.exp(-effect * x)) for effect in (1.0, 0.7))
    plain = TimeToEvent.checked(np.minimum(event, lost), (event <= lost) * 1, [0.5])
    modelled = replace(plain, censoring_model=CovariateCensoring, censoring_covariates=x[:, None])
    return plain, modelled, -np.expm1(-0.5 * np.exp(x)), event <= 0.5


def test_choosing_the_covariate_model_removes_the_bias_of_informative_censoring(informative):
    plain, modelled, risks, uncensored = informative
    rows = np.arange(1000, 6000)  # the covariates follow their rows
    truth = uncensored[rows].mean()
    assert plain.take(rows).at(0.5).risk < truth - 0.015
    assert modelled.take(rows).at(0.5).risk == approx(truth, abs=0.01)
    assert modelled.at(0.5).take(rows).risk == modelled.take(rows).at(0.5).risk
    score = brier(Scored(modelled.at(0.5), risks)).value
    assert score == approx(np.mean(np.square(uncensored - risks)), abs=0.004)


def test_what_needs_one_curve_for_everyone_never_falls_back_in_silence(informative):
    plain, modelled, risks, _ = informative
    earlier = 1 - (1 - risks[:, None]) ** EARLIER
    scored = Scored(modelled.at(0.5), risks, earlier=earlier)
    each = [Scored(modelled.at(0.5 * t), own) for t, own in zip(EARLIER, earlier.T, strict=True)]
    assert integrated_brier(scored).value == approx(np.mean([brier(s).value for s in each]))
    with pytest.raises(Undefined, match="the same for every patient"):
        uno_c(scored)
    competing = replace(modelled, status=plain.status * (1 + np.arange(6000) % 2))
    with pytest.raises(Undefined, match="the same for every patient"):
        RiskSets.of(
            competing.timeline,
            competing.events,
            subdistribution=True,
            censoring=competing.censoring,
        )


def test_a_covariate_that_fully_explains_censoring_gives_finite_weights():
    time = np.arange(1.0, 61)
    outcome = TimeToEvent.checked(time, (time > 20) * 1, [50])
    modelled = replace(
        outcome, censoring_model=CovariateCensoring, censoring_covariates=time[:, None]
    )
    weights = modelled.at(50).weights
    assert (weights[:20] == 0).all() and (np.diff(weights[20:50]) < 0).all()
    assert weights[20] == approx(2.11342247)
