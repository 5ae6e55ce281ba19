"""A file of figures is registered by importing it here."""

from riskwright.render.figures import (  # noqa: F401
    calibration,
    decision,
    discrimination,
    flow,
    forest,
    incidence,
    onset,
    overview,
    schoenfeld,
    subgroups,
)
