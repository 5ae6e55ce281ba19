"""A file of tables is registered by importing it here."""

from riskwright.render.tables import checklist, diagnosis, labels, onset, provenance, review
from riskwright.render.tables.cohort import (
    characteristics,
    codebook,
    external,
    sample_size,
    transport,
)
from riskwright.render.tables.model import (
    equations,
    hazards,
    learners,
    published,
    robustness,
    terms,
    wide,
)
from riskwright.render.tables.performance import (
    agreement,
    chosen_thresholds,
    comparison,
    fairness,
    horizons,
    measures,
    sites,
    thresholds,
)
