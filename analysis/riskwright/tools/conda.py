"""Programs from conda-forge, in the user's cache folder."""

import asyncio
import json
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from platformdirs import user_cache_path

from riskwright.errors import ToolError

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


def activation(prefix: Path, packages: Sequence[str]) -> dict[str, str] | None:
    """The variables that a prefix's programs need, if it was installed with these packages."""
    file = prefix / ACTIVATION
    found = json.loads(file.read_bytes()) if file.is_file() else {}
    return dict(found["variables"]) if found.get("packages") == list(packages) else None


def install(packages: Sequence[str], prefix: Path) -> None:
    import rattler

    async def fetch() -> None:
        machine = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], packages, virtual_packages=machine)
        await rattler.install(records, target_prefix=prefix, show_progress=False)

    try:
        asyncio.run(fetch())
    except Exception as error:  # py-rattler's errors share no base class
        raise ToolError(
            f"Can't install {', '.join(packages)} from conda-forge into {prefix}: {error}\n"
            "Check the network and the free space, or install the program yourself."
        ) from error
    record = {"packages": list(packages), "variables": _activate(prefix)}
    (prefix / ACTIVATION).write_text(json.dumps(record), encoding="utf-8")


def _activate(prefix: Path) -> dict[str, str]:
    """Run the prefix's activation scripts, and keep the variables that point into it."""
    from rattler.shell import ActivationVariables, PathModificationBehavior, Shell, activate

    windows = os.name == "nt"
    before = ActivationVariables(path_modification_behavior=PathModificationBehavior.Prepend)
    script = activate(prefix, before, Shell.cmd_exe if windows else Shell.bash).script
    show = f'"{sys.executable}" -I -c "import json, os; print(json.dumps(dict(os.environ)))"'
    file = prefix / ("activate-riskwright.bat" if windows else "activate-riskwright.sh")
    file.write_text(f"{script}\n{show}\n", encoding="utf-8")
    shown = Program(["cmd", "/c"] if windows else ["bash"])(str(file))
    if shown.returncode:
        raise ToolError(f"Can't activate {prefix}: {shown.stderr.strip()[-500:]}")
    after = json.loads(shown.stdout.splitlines()[-1])
    after["PATH"] = os.pathsep.join(p for p in after["PATH"].split(os.pathsep) if str(prefix) in p)
    return {name: value for name, value in after.items() if str(prefix) in value}
