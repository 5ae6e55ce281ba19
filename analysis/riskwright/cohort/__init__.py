"""Files and a dictionary in, a typed Cohort out."""

from riskwright.cohort.cohort import Cohort, Loaded

__all__ = ["Cohort", "Loaded"]
