"""Installs riskwright into .venv, beside this file: `python install.py`.

riskwright needs the Python that .python-version names. Any Python from 3.10 can run this file, and
it fetches that one from conda-forge if the machine lacks it. Nothing is compiled from source.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VERSION = (ROOT / ".python-version").read_text(encoding="utf-8").strip()
VENV, FETCHED = ROOT / ".venv", ROOT / ".python"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PIP = ["-m", "pip", "install", "--quiet", "--only-binary=:all:", "--constraint=constraints.txt"]
# Several libraries have no build for a free-threaded Python.
PROBE = """
import ensurepip, sysconfig
print(sysconfig.get_python_version() + "t" * bool(sysconfig.get_config_var("Py_GIL_DISABLED")))
"""
FETCH = """
import asyncio, sys
sys.path.insert(0, sys.argv[1])
import rattler

async def fetch(prefix, *packages):
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], packages, virtual_packages=machine)
    await rattler.install(records, target_prefix=prefix, show_progress=False)

try:
    asyncio.run(fetch(*sys.argv[2:]))
except Exception as error:  # py-rattler's errors share no base class
    sys.exit(str(error))
"""


def suits(python: str | Path | None) -> bool:
    """Whether this program is the Python that we need, and can make an environment."""
    if not (program := python and shutil.which(str(python))):
        return False
    answer = subprocess.run([program, "-I", "-c", PROBE], capture_output=True, text=True, cwd=ROOT)
    return answer.stdout.strip() == VERSION


def call(task: str, *command: str | Path) -> None:
    if subprocess.run(command, cwd=ROOT).returncode:
        sys.exit(f"Could not {task}. The lines above give the cause. Mend it, and try again.")


def find_python() -> str | Path:
    """The machine's own if it has one, and otherwise conda-forge's."""
    fetched = FETCHED / ("python.exe" if os.name == "nt" else "bin/python")
    for python in (sys.executable, shutil.which(f"python{VERSION}"), fetched):
        if python and suits(python):
            return python
    print(f"riskwright needs Python {VERSION}. Fetching it into {FETCHED} ...", flush=True)
    shutil.rmtree(FETCHED, ignore_errors=True)
    with tempfile.TemporaryDirectory() as folder:
        call("install py-rattler", sys.executable, *PIP, f"--target={folder}", "py-rattler")
        packages = f"python={VERSION}", "python-gil"
        call(f"fetch Python {VERSION}", sys.executable, "-c", FETCH, folder, FETCHED, *packages)
    return fetched


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("extras", nargs="*", help="cluster, for Dask; dev, for the tests")
    extras = ",".join(["examples", *parser.parse_args().extras])
    if not suits(PROGRAMS / ("python.exe" if os.name == "nt" else "python")):
        if Path(sys.prefix).resolve() == VENV:
            sys.exit(f"{VENV} has another Python, and must be replaced. Run `deactivate` first.")
        call(f"make {VENV}", find_python(), "-m", "venv", "--clear", VENV)
    print(f"Installing riskwright and its libraries into {VENV} ...", flush=True)
    editable = f"--editable=.[{extras}]"
    call("install the libraries", PROGRAMS / "python", *PIP, editable)
    print(f"Installed. The command is {PROGRAMS / 'riskwright'}")


if __name__ == "__main__":
    main()
