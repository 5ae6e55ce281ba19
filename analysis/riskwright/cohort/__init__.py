"""Files and a dictionary in, a typed Cohort out."""

from riskwright.cohort.cohort import Cohort, LoadedCohort

__all__ = ["Cohort", "LoadedCohort"]
