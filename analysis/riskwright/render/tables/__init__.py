"""A file of tables is registered by importing it here."""

from riskwright.render.tables import (  # noqa: F401
    checklist,
    chosen,
    codebook,
    cohort,
    comparison,
    diagnosis,
    equations,
    hazards,
    horizons,
    labels,
    learners,
    onset,
    performance,
    provenance,
    published,
    review,
    scrutiny,
    thresholds,
    transport,
)
