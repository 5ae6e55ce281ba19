"""Build, validate and report clinical prediction models.

Names are imported when first used, so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from riskwright.errors import InputError
    from riskwright.pipeline.checking import check
    from riskwright.pipeline.difference import diff
    from riskwright.pipeline.drafting import init
    from riskwright.pipeline.locking import lock
    from riskwright.pipeline.predict import predict
    from riskwright.pipeline.publish import report
    from riskwright.pipeline.redraw import figures
    from riskwright.pipeline.run import run
    from riskwright.pipeline.size_planning import sample_size
    from riskwright.pipeline.watch import watch
    from riskwright.render.notebook import read_results
    from riskwright.results import Results

__all__ = [
    "InputError",
    "Results",
    "check",
    "diff",
    "figures",
    "init",
    "lock",
    "predict",
    "read_results",
    "report",
    "run",
    "sample_size",
    "watch",
]
_HOMES = {
    "InputError": "errors",
    "Results": "results",
    "check": "pipeline.checking",
    "diff": "pipeline.difference",
    "figures": "pipeline.redraw",
    "sample_size": "pipeline.size_planning",
    "init": "pipeline.drafting",
    "lock": "pipeline.locking",
    "predict": "pipeline.predict",
    "read_results": "render.notebook",
    "report": "pipeline.publish",
    "run": "pipeline.run",
    "watch": "pipeline.watch",
}


def __getattr__(name: str) -> Any:
    if name in ("measures", "models"):
        return import_module(f"riskwright.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'riskwright' has no attribute {name!r}")
    return getattr(import_module(f"riskwright.{_HOMES[name]}"), name)
