"""Every measure takes its weights from the outcome's own model of censoring."""

import numpy as np
from pytest import approx

from riskwright.outcomes import TimeToEvent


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
