"""Installs a built wheel, or the requirement given, in a new environment; and uses it from there.

The folder has spaces and an accent in its name, and an analysis.py of the user's own.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
STARTS = {"html": b"<!DOCTYPE html>", "pdf": b"%PDF", "docx": b"PK"}

with tempfile.TemporaryDirectory(prefix="mes études ") as name:
    folder = Path(name)
    venv.create(folder / "env", with_pip=True)
    programs = folder / "env" / ("Scripts" if os.name == "nt" else "bin")

    def call(program, *words):
        subprocess.run([programs / program, *words], cwd=folder, check=True)

    if not (wanted := sys.argv[1:]):
        # From a copy, as files left in build/ would get into the wheel.
        others = shutil.ignore_patterns(".*", "build", "demo", "_site", "*.egg-info", "__pycache__")
        shutil.copytree(ROOT, folder / "clone", ignore=others)
        call("python", "-m", "pip", "wheel", "--quiet", "--no-deps", "./clone")
        shutil.rmtree(folder / "clone")
        wanted = [f"{next(folder.glob('*.whl')).name}[examples]", "-c", ROOT / "constraints.txt"]
    call("python", "-m", "pip", "install", "--quiet", "--no-compile", *wanted)
    (folder / "analysis.py").write_text("raise SystemExit('analysis.py was imported')\n")
    call("riskwright", "setup")
    call("riskwright", "example", "nhefs", ".")
    call("python", "-m", "riskwright", "run", "study.yaml")
    for suffix, start in STARTS.items():
        assert (folder / "study-output" / f"report.{suffix}").read_bytes().startswith(start), suffix
    print("Installed, and wrote all three formats.")
