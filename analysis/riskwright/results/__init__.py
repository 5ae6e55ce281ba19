"""What a run finds, and the folder that holds it."""

from riskwright.results.records import Attachment, Curve, Estimate, Finding, Result, Results, Table
from riskwright.results.store import read_results, write_results

__all__ = [
    "Attachment",
    "Curve",
    "Estimate",
    "Finding",
    "Result",
    "Results",
    "Table",
    "read_results",
    "write_results",
]
