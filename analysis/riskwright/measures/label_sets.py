"""Measures over all the labels at once. A patient, with all their labels, is the unit."""

from typing import Any, cast

import numpy as np

from riskwright.arrays import Flags, Floats
from riskwright.errors import Undefined
from riskwright.measures.base import Scored, Statistic, measure, once
from riskwright.measures.discrimination.auc import auc
from riskwright.outcomes import Binary, Label, Labels

DECLARED = {"outcome": Labels, "scale": "score"}


def _table(scored: Scored[Any]) -> Flags:
    return cast(Labels, scored.outcome).table


def _ratios(tops: Floats, bottoms: Floats, empty: str) -> Statistic:
    """The mean, over the columns where it is defined, of one sum over the patients by another."""
    totals = bottoms.sum(axis=0)
    if not (used := totals > 0).any():
        raise Undefined(empty)
    each = tops.sum(axis=0)[used] / totals[used]
    return Statistic(
        float(each.mean()),
        lambda: ((tops[:, used] - each * bottoms[:, used]) / totals[used]).mean(axis=1),
    )


@measure("Hamming loss", direction=-1, over="threshold", **DECLARED)
def hamming_loss(scored: Scored, threshold: float) -> Statistic:
    """The share of all pairs of a patient and a label that are classified wrongly.

    A prediction equal to the threshold is positive. Lower is better. Source: Zhang and Zhou 2014.
    """
    wrong = ((scored.values >= threshold) != _table(scored)).mean(axis=1, keepdims=True)
    return _ratios(wrong, np.ones_like(wrong), "no rows")


def _f1_parts(scored: Scored, threshold: float) -> tuple[Floats, Floats]:
    flags = scored.values >= threshold
    return 2.0 * (flags & _table(scored)), 1.0 * flags + _table(scored)


@measure("Micro F1", interval="logit", over="threshold", **DECLARED)
def micro_f1(scored: Scored, threshold: float) -> Statistic:
    """The F1 score of all pairs of a patient and a label, taken together.

    A prediction equal to the threshold is positive. Higher is better. Source: Zhang and Zhou 2014.
    """
    tops, bottoms = (each.sum(axis=1, keepdims=True) for each in _f1_parts(scored, threshold))
    return _ratios(tops, bottoms, "no labels, and no positives")


@measure("Macro F1", interval="logit", over="threshold", **DECLARED)
def macro_f1(scored: Scored, threshold: float) -> Statistic:
    """The mean of the labels' own F1 scores, over those labels for which it is defined.

    A prediction equal to the threshold is positive. Higher is better. Source: Zhang and Zhou 2014.
    """
    return _ratios(*_f1_parts(scored, threshold), "no labels, and no positives")


@once
def _pairs(scored: Scored) -> Floats:
    present = _table(scored).sum(axis=1, keepdims=True)
    return np.asarray(present * (scored.values.shape[1] - present), dtype=float)


@measure("Ranking loss", direction=-1, **DECLARED)
def ranking_loss(scored: Scored) -> Statistic:
    """The mean share of a patient's pairs of a present and an absent label that are misordered.

    A tie counts as misordered. Patients with no label, or with all, are left out. Lower is better.
    Source: Zhang and Zhou 2014.
    """
    table, values, pairs = _table(scored), scored.values, _pairs(scored)
    wrong = np.zeros(len(table))
    for present, own in zip(table.T, values.T, strict=True):
        wrong[present] += ((values[present] >= own[present, None]) & ~table[present]).sum(axis=1)
    return _ratios(wrong[:, None] / pairs.clip(1), 1.0 * (pairs > 0), "nobody has only some labels")


@measure("Not ranked", direction=0, bounds=(0.0, np.inf), **DECLARED)
def unranked(scored: Scored) -> Statistic:
    """The patients with no label, or with all, who have no ranking loss."""
    none = _pairs(scored)[:, 0] == 0
    return Statistic(float(none.sum()), lambda: none - none.mean())


@measure("Micro AUC", **DECLARED)
def micro_auc(scored: Scored) -> Statistic:
    """The AUC of all pairs of a patient and a label, taken together.

    A tie counts one half. Higher is better. Merely knowing which labels are common scores well.
    Source: Zhang and Zhou 2014.
    """
    found = auc(Scored(Binary("", _table(scored).ravel()), scored.values.ravel()))
    return Statistic(found.value, lambda: found.influence().reshape(len(scored), -1).sum(axis=1))


@measure("Macro AUC", **DECLARED)
def macro_auc(scored: Scored) -> Statistic:
    """The mean of the labels' own AUCs, leaving out those that are too rare to evaluate.

    A tie counts one half. Higher is better. Source: Zhang and Zhou 2014.
    """
    labels = (Label("", own) for own in _table(scored).T)
    each = [
        auc(Scored(label, values, folds=scored.folds))
        for label, values in zip(labels, scored.values.T, strict=True)
        if not label.too_rare
    ]
    if not each:
        raise Undefined("every label is too rare to evaluate")
    value = float(np.mean([one.value for one in each]))
    return Statistic(value, lambda: np.mean([one.influence() for one in each], axis=0))
