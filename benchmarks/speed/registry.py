"""The bleeding example at its paper's size and at a tenth of it, from the file to a report."""

import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from speed.everyday import OURS, command, seconds

ROWS = 3_316_465


def watched(*words):
    """Its seconds, and the peak gigabytes of all its processes, with shared pages counted once."""
    start, peak, running = time.perf_counter(), 0, psutil.Popen(words, stdout=subprocess.DEVNULL)
    while running.poll() is None:
        with suppress(psutil.Error):
            every = [running, *running.children(recursive=True)]
            peak = max(peak, sum(each.memory_full_info().pss for each in every))
        time.sleep(0.5)
    if running.returncode:
        raise subprocess.CalledProcessError(running.returncode, words)
    return time.perf_counter() - start, peak / 1e9


def lines():
    """Needs Linux, and 10 GB of disk."""
    for rows in (ROWS, ROWS // 10):
        with tempfile.TemporaryDirectory() as folder:
            subprocess.check_output([*OURS, "example", "bleeding", folder, "--rows", str(rows)])
            study, out = Path(folder, "study.yaml"), Path(folder, "out")
            spent, peak = watched(*OURS, "run", study, "--out", out, "--to", "html")
            again = seconds(command(folder, *OURS, "report", "out", "--to", "html"), 1)
            size = (out / "report.html").stat().st_size / 1e6
        yield (
            f"{rows:,} rows: {spent:,.0f} s and {peak:.1f} GB; "
            f"the report is {size:.1f} MB, and renders in {again:.0f} s"
        )
