"""Arrays in, estimates out. A file of measures is registered by importing it here."""

from riskwright.measures import (  # noqa: F401
    brier,
    calibration,
    classification,
    concordance,
    deciles,
    discrimination,
    distribution,
    hazard_calibration,
    label_sets,
    net_benefit,
    partial_auc,
    smooth_calibration,
)
from riskwright.measures.base import CURVES, MEASURES
from riskwright.measures.fixed import estimate
from riskwright.measures.intervals import Interval

__all__ = ["CURVES", "MEASURES", "Interval", "estimate"]
