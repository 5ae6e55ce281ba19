"""A file of tables is registered by importing it here."""

from riskwright.render.tables import (  # noqa: F401
    checklist,
    cohort,
    equations,
    hazards,
    horizons,
    onset,
    performance,
    provenance,
    thresholds,
)
