"""Build, validate and report clinical prediction models.

Names are imported when first used, so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from riskwright.commands.check import check
    from riskwright.commands.diff import diff
    from riskwright.commands.figures import figures
    from riskwright.commands.init import init
    from riskwright.commands.lock import lock
    from riskwright.commands.paper import paper
    from riskwright.commands.predict import predict
    from riskwright.commands.report import report
    from riskwright.commands.run import run
    from riskwright.commands.sample_size import sample_size
    from riskwright.commands.watch import watch
    from riskwright.errors import InputError
    from riskwright.render.documents.notebook import read_results
    from riskwright.results import Results

__all__ = [
    "InputError",
    "Results",
    "check",
    "diff",
    "figures",
    "init",
    "lock",
    "paper",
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
    "read_results": "render.documents.notebook",
}


def __getattr__(name: str) -> Any:
    if name in ("measures", "models"):
        return import_module(f"riskwright.{name}")
    if name not in __all__:
        raise AttributeError(f"module 'riskwright' has no attribute {name!r}")
    home = _HOMES.get(name, f"commands.{name}")
    return getattr(import_module(f"riskwright.{home}"), name)
