import re
import shutil
from dataclasses import replace

from riskwright.errors import ToolError
from riskwright.tools.conda import Program, activation, cache_folder, install

OLDEST = (1, 8)
PACKAGES = ["quarto>={}.{}".format(*OLDEST)]


def find_quarto() -> Program | None:
    """The one on the PATH if it is new enough, else the one that `setup` fetched."""
    fetched = activation(cache_folder() / "quarto", PACKAGES)
    for variables in ({}, fetched) if fetched else ({},):
        if path := shutil.which("quarto", path=variables.get("PATH")):
            quarto = Program([path], variables=variables)
            version = quarto("--version").stdout.strip()
            if tuple(map(int, re.findall(r"\d+", version)[:2])) >= OLDEST:
                return replace(quarto, version=version)
    return None


def require_quarto() -> Program:
    if (quarto := find_quarto()) is None:
        raise ToolError(
            "Reports need Quarto {}.{} or later, and none was found. Run `riskwright setup`, or "
            "skip the report with `--to none`.".format(*OLDEST)
        )
    return quarto


def fetch_quarto() -> Program:
    install(PACKAGES, cache_folder() / "quarto")
    return require_quarto()
