"""One R for many runs, as loading its packages takes longer than most checks do."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

from riskwright.tools.r import require_r

SERVE = """
scripts <- commandArgs(trailingOnly = TRUE)[1]
source(file.path(scripts, "worker.R"))
requests <- file("stdin", "r")
while (length(folder <- readLines(requests, 1))) {
  failure <- tryCatch({ work(scripts, folder); "" }, error = conditionMessage)
  cat("\\nanswered", gsub("\\n", " ", failure), "\\n")
  flush(stdout())
}
"""


@contextmanager
def r_session(folder):
    """Yields what stands in for `require_r()`. It runs the same worker.R on each request."""
    (script := Path(folder, "serve.R")).write_text(SERVE)
    variables = dict(require_r().variables)
    rscript = shutil.which("Rscript", path=variables.get("PATH"))
    if "PATH" in variables:
        variables["PATH"] += os.pathsep + os.environ["PATH"]
    with subprocess.Popen(
        [rscript, script, str(files("riskwright.rbridge"))],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | variables,
        encoding="utf-8",
    ) as process:

        def worker(request):
            print(request, file=process.stdin, flush=True)
            answer = next(line for line in process.stdout if line.startswith("answered"))
            failure = answer.removeprefix("answered").strip()
            return subprocess.CompletedProcess([request], int(bool(failure)), "", failure)

        yield worker
