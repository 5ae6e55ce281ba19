"""A file of figures is registered by importing it here."""

from riskwright.render.figures import diagnosis, labels, onset
from riskwright.render.figures.cohort import flow, histograms, incidence, transport
from riskwright.render.figures.model import (
    forest,
    importance,
    instability,
    process,
    schoenfeld,
    terms,
    wide,
)
from riskwright.render.figures.performance import (
    agreement,
    calibration,
    decision,
    discrimination,
    fairness,
    overview,
    sites,
    subgroups,
)
