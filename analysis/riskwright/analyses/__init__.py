"""One question a file. Each kind of outcome lists the analyses that it runs, and their order.

A later analysis may read what earlier ones found.
"""

from collections.abc import Iterable
from importlib import import_module
from typing import cast

from riskwright.validation.plan import Analysis


def analyses_named(names: Iterable[str]) -> list[Analysis]:
    """Return the modules of this package that have these names, such as "cohort.description"."""
    return [cast(Analysis, import_module(f"{__name__}.{name}")) for name in names]
