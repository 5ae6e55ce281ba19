"""How unevenly labels occur (Charte and others 2015, 2019). A label that never does is left out."""

import numpy as np

from riskwright.arrays import Flags, Floats


def imbalance_ratios(table: Flags) -> Floats:
    """IRLbl: the commonest label's count over each label's."""
    counts = table.sum(axis=0)
    return np.divide(counts.max(), counts, out=np.full(len(counts), np.nan), where=counts > 0)


def minority(table: Flags) -> Flags:
    ratios = imbalance_ratios(table)
    return np.asarray(ratios > np.nanmean(ratios)) if table.any() else ratios > 0


def scumble(table: Flags) -> Floats:
    """By row: 1 less the geometric over the arithmetic mean of its labels' ratios; 0 with none."""
    ratios, counts = np.nan_to_num(imbalance_ratios(table), nan=1), table.sum(axis=1)
    several = counts > 1
    own, found = table[several] / counts[several, None], np.zeros(len(table))
    found[several] = 1 - np.exp(own @ np.log(ratios)) / (own @ ratios)
    return found.clip(0)


def summary(table: Flags) -> dict[str, float]:
    ratios = imbalance_ratios(table)
    return {
        "cardinality": float(table.sum(axis=1).mean()),
        "mean_ir": float(np.nanmean(ratios)),
        "max_ir": float(np.nanmax(ratios)),
        "scumble": float(scumble(table).mean()),
    }
