"""Runs a script in one of our pages, in Chromium."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

BROWSER = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
needs_browser = pytest.mark.skipif(BROWSER is None, reason="needs Chromium or Chrome on the PATH")
QUIET = (
    "headless disable-gpu disable-quic no-first-run disable-background-networking "
    "disable-component-update disable-sync"
)


def answer(page, script):
    """The script must leave `RESULT <JSON> END` as the page's text."""
    copy = Path("typed.html").absolute()
    copy.write_text(page + script, encoding="utf-8")
    flags = [*QUIET.split(), "dump-dom", f"user-data-dir={Path('profile').absolute()}"]
    flags += ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    shown = subprocess.run(
        [BROWSER, *(f"--{flag}" for flag in flags), copy.as_uri()],
        capture_output=True,
        encoding="utf-8",
        check=True,
        timeout=120,
    )
    return json.loads(re.search("RESULT (.*) END", shown.stdout)[1])
