"""The command line. Each command imports what it needs when it runs, so that --help is instant."""

import atexit
import gc
import io
import os
import signal
import sys
from importlib import import_module

from riskwright.cli.shared import app
from riskwright.errors import InputError, explaining_shortages

# In the order in which --help lists them.
for _commands in ("preparing", "running", "reporting", "applying"):
    import_module(f"{__name__}.{_commands}")


def _flush() -> None:
    """Flush the output now. If it goes to a full disk, Python would find out only as it exits."""
    try:
        sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise


def main() -> None:
    # Unwind on SIGTERM as on Ctrl-C, so that a half-written output is cleared away.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # On Windows, redirected output is in a code page that lacks many signs and letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    # Libraries make a great many lasting objects as they load, and to search those is slow.
    gc.set_threshold(20_000, 2, 20)
    atexit.register(gc.freeze)
    try:
        with explaining_shortages():
            try:
                app()
            finally:
                _flush()
    except InputError as error:
        if hasattr(error, "problems"):
            from riskwright.commands.check import CheckResult

            print(CheckResult.of(error), file=sys.stderr)
        else:
            print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
