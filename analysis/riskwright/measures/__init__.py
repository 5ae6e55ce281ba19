"""Arrays in, estimates out. Every file here is imported, so a new measure needs no listing."""

from riskwright.discovery import import_all
from riskwright.measures.base import CURVES, MEASURES
from riskwright.measures.fixed import estimate
from riskwright.measures.intervals import Interval

import_all(__name__)

__all__ = ["CURVES", "MEASURES", "Interval", "estimate"]
