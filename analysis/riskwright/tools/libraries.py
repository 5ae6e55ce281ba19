"""The Python libraries that are installed, and the commands that install others."""

import json
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, distribution, version
from pathlib import Path

from riskwright.errors import typed


def installed_versions(names: Iterable[str]) -> dict[str, str]:
    """The version of each of these libraries that is installed."""
    found = {}
    for name in names:
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found


def pip_command(*arguments: str) -> str:
    """The command that installs into the environment that is running."""
    return " ".join([typed(sys.executable), "-m pip install", *arguments])


def how_to_add(extra: str) -> str:
    """A sentence on how to install one of riskwright's extras.

    It gives the project's path. riskwright is on no registry, so its name could fetch anything.
    """
    origin = json.loads(distribution("riskwright").read_text("direct_url.json") or "{}")
    if "dir_info" in origin and (folder := Path.from_uri(origin["url"])).is_dir():
        editable = ["--editable"] if origin["dir_info"].get("editable") else []
        return "Install it with: " + pip_command(*editable, f'"{folder}[{extra}]"')
    return "In a clone of riskwright, install it with: " + pip_command(f'".[{extra}]"')
