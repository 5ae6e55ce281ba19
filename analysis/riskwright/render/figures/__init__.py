"""A file of figures is registered by importing it here."""

from riskwright.render.figures import (  # noqa: F401
    agreement,
    calibration,
    decision,
    diagnosis,
    discrimination,
    flow,
    forest,
    histograms,
    importance,
    incidence,
    labels,
    onset,
    overview,
    process,
    schoenfeld,
    subgroups,
    transport,
    wide,
)
