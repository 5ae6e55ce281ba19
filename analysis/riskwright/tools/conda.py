"""Programs from conda-forge, in the user's cache folder."""

import asyncio
import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any

from platformdirs import user_cache_path

from riskwright.errors import ToolError
from riskwright.results.storage.scratch import scratch

ACTIVATION = "riskwright-activation.json"  # written last, so it also marks a whole installation


@dataclass(frozen=True)
class Program:
    command: list[str]
    version: str = ""
    variables: Mapping[str, str] = field(default_factory=dict)

    def __call__(
        self, *arguments: str, cwd: Path | None = None
    ) -> subprocess.CompletedProcess[str]:
        environment = {**os.environ, **self.variables}
        if "PATH" in self.variables:
            environment["PATH"] += os.pathsep + os.environ.get("PATH", "")
        with ExitStack() as stack:
            # A program that is killed leaves its temporary files, and ours are cleared later.
            with suppress(OSError):
                if " " not in (own := str(stack.enter_context(scratch()))):  # R can't have a space
                    environment |= dict.fromkeys(("TMPDIR", "TMP", "TEMP"), own)
            try:
                return subprocess.run(
                    [*self.command, *arguments],
                    cwd=cwd,
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    encoding="utf-8",
                    errors="replace",
                    check=False,
                )
            except OSError as error:
                return subprocess.CompletedProcess(self.command, 127, "", str(error))


def cache_folder() -> Path:
    return Path(os.environ.get("RISKWRIGHT_CACHE") or user_cache_path("riskwright")).absolute()


def activation(prefix: Path) -> dict[str, str] | None:
    """The variables that a prefix's programs need, if it holds a whole installation."""
    try:
        return dict(json.loads((prefix / ACTIVATION).read_bytes())["variables"])
    except OSError, ValueError:
        return None


def install(packages: Sequence[str], prefix: Path, optional: Sequence[str] = ()) -> None:
    """Install `packages`, and as many of the `optional` ones as exist for this kind of machine."""
    import rattler

    async def fetch() -> None:
        records = await solve(packages, optional)
        await rattler.install(records, target_prefix=prefix, show_progress=False)

    try:
        asyncio.run(fetch())
    except Exception as error:  # py-rattler's errors share no base class
        raise ToolError(
            f"Can't install {', '.join(packages)} from conda-forge into {prefix}: {error}\n"
            "Check the network and the free space, or install the program yourself. To use "
            "another folder, set RISKWRIGHT_CACHE."
        ) from error
    (prefix / ACTIVATION).write_text(json.dumps({"variables": _activate(prefix)}), encoding="utf-8")


async def solve(
    packages: Sequence[str],
    optional: Sequence[str],
    channel: str = "conda-forge",
    platforms: Any = None,
) -> list[Any]:
    """What to install: the `packages`, and the `optional` ones that can be had beside them."""
    import rattler
    from rattler.exceptions import SolverError

    gateway, machine = rattler.Gateway(), rattler.VirtualPackage.detect()

    async def records(*wanted: str) -> list[Any]:
        return await rattler.solve([channel], wanted, gateway, platforms, virtual_packages=machine)

    with suppress(SolverError):
        return await records(*packages, *optional)
    found, kept = await records(*packages), list(packages)
    for package in optional:
        with suppress(SolverError):
            found = await records(*kept, package)
            kept.append(package)
    return found


def _activate(prefix: Path) -> dict[str, str]:
    """Run the prefix's activation scripts, and keep what they set."""
    from rattler.shell import ActivationVariables, PathModificationBehavior, Shell, activate

    windows = os.name == "nt"
    quote_exports(prefix)
    before = ActivationVariables(path_modification_behavior=PathModificationBehavior.Prepend)
    script = activate(prefix, before, Shell.cmd_exe if windows else Shell.bash).script
    show = f'"{sys.executable}" -I -c "import json, os; print(json.dumps(dict(os.environ)))"'
    file = prefix / ("activate-riskwright.bat" if windows else "activate-riskwright.sh")
    file.write_text(f"{script}\n{show}\n", encoding="utf-8")
    shown = Program(["cmd", "/c"] if windows else ["bash"])(str(file))
    if shown.returncode:
        raise ToolError(
            f"Can't activate the programs in {prefix}. Delete that folder, and run `riskwright "
            f"setup` again. The error was: {shown.stderr.strip()[-500:]}"
        )
    return pointing_into(prefix, json.loads(shown.stdout.splitlines()[-1]), os.pathsep)


def quote_exports(prefix: Path) -> None:
    """Quote the prefix in the activation scripts of Quarto and Deno, as it may hold a space."""
    unquoted = re.compile(rf"(?<=\w=){re.escape(str(prefix))}\S*")
    for script in prefix.glob("etc/conda/activate.d/*.sh"):
        text = script.read_text(encoding="utf-8")
        if (quoted := unquoted.sub(lambda found: shlex.quote(found[0]), text)) != text:
            script.write_text(quoted, encoding="utf-8")


def pointing_into(prefix: PurePath, variables: Mapping[str, str], separator: str) -> dict[str, str]:
    """The variables that name the prefix, and the entries of the PATH that do.

    On Windows, conda-forge's scripts write it with either slash, and in either letter case.
    """

    def plain(text: str) -> str:
        return text.replace("\\", "/").casefold()

    own = plain(str(prefix))
    path = separator.join(p for p in variables["PATH"].split(separator) if own in plain(p))
    return {name: text for name, text in variables.items() if own in plain(text)} | {"PATH": path}
