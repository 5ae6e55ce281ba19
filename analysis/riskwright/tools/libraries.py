"""The Python libraries that are installed, and the commands that install others."""

import json
import sys
from collections.abc import Iterable
from functools import cache
from importlib.metadata import PackageNotFoundError, distributions, version
from pathlib import Path

from riskwright.errors import typed


def installed_versions(names: Iterable[str]) -> dict[str, str]:
    """The version of each of these libraries that is installed."""
    return {name: found for name in names if (found := _version(name))}


@cache
def _version(name: str) -> str | None:
    try:
        return version(name)
    except PackageNotFoundError:
        return None


def pip_command(*arguments: str) -> str:
    """The command that installs into the environment that is running."""
    return " ".join([typed(sys.executable), "-m pip install", *arguments])


def how_to_add(extra: str) -> str:
    """A sentence on how to install one of riskwright's extras.

    It gives the project's path. riskwright is on no registry, so its name could fetch anything.
    """
    # A clone's own egg-info, which has no origin, may come first.
    origins = (each.read_text("direct_url.json") for each in distributions(name="riskwright"))
    origin = json.loads(next(filter(None, origins), "{}"))
    if "dir_info" in origin and (folder := Path.from_uri(origin["url"])).is_dir():
        editable = ["--editable"] if origin["dir_info"].get("editable") else []
        return "Install it with: " + pip_command(*editable, f'"{folder}[{extra}]"')
    return "In a clone of riskwright, install it with: " + pip_command(f'".[{extra}]"')
