"""Finding a Quarto that is known to render the reports, and fetching one."""

import re
import shutil
from collections.abc import Iterator
from dataclasses import replace

from riskwright.errors import ToolError
from riskwright.tools.conda import Program, activation, cache_folder, install

# Only versions that were seen to work: 1.8 fails on the PDF, and 1.10 has not been tried.
OLDEST, TOO_NEW = (1, 9, 37), (1, 10)
PACKAGES = ["quarto>={}.{}.{},<{}.{}".format(*OLDEST, *TOO_NEW)]


def find_quarto() -> Program | None:
    """The one on the PATH if its version suits, else the one that `setup` fetched."""
    return next((quarto for quarto in _installed() if _suits(quarto.version)), None)


def require_quarto() -> Program:
    if (quarto := find_quarto()) is None:
        others = [each.version for each in _installed() if each.version]
        found = f"yours is {others[0]}" if others else "none was found"
        raise ToolError(
            "Reports need Quarto {}.{} (from {}.{}.{}), ".format(*OLDEST[:2], *OLDEST)
            + f"and {found}. Run `riskwright setup`, which fetches a copy for riskwright alone, "
            "or skip the report with `--to none`."
        )
    return quarto


def fetch_quarto() -> Program:
    install(PACKAGES, cache_folder() / "quarto")
    return require_quarto()


def _installed() -> Iterator[Program]:
    fetched = activation(cache_folder() / "quarto")
    for variables in ({}, fetched) if fetched else ({},):
        if path := shutil.which("quarto", path=variables.get("PATH")):
            quarto = Program([path], variables=variables)
            yield replace(quarto, version=quarto("--version").stdout.strip())


def _suits(version: str) -> bool:
    return OLDEST <= tuple(map(int, re.findall(r"\d+", version)[:3])) < TOO_NEW
