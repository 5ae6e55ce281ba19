"""Arrays in, estimates out. A file of measures is registered by importing it here."""

from riskwright.measures import brier, distribution, label_sets
from riskwright.measures.base import CURVES, MEASURES
from riskwright.measures.calibration import deciles, hazard, logistic, smooth
from riskwright.measures.discrimination import auc, concordance, partial_auc
from riskwright.measures.fixed import estimate
from riskwright.measures.intervals import Interval
from riskwright.measures.thresholds import classification, net_benefit

__all__ = ["CURVES", "MEASURES", "Interval", "estimate"]
