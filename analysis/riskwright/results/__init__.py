"""What a run finds, and the folder that holds it."""

from riskwright.results.findings.base import Finding
from riskwright.results.records import Attachment, Curve, Estimate, Result, Results
from riskwright.results.storage.store import read_results, write_results

__all__ = [
    "Attachment",
    "Curve",
    "Estimate",
    "Finding",
    "Result",
    "Results",
    "read_results",
    "write_results",
]
