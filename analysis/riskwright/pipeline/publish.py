"""From results to the output folder."""

from collections.abc import Iterable
from pathlib import Path

from jinja2 import UndefinedError

from riskwright.errors import InputError, suggest
from riskwright.results import Results, read_results, write_results
from riskwright.results.folder import OutputFolder
from riskwright.tools.quarto import require_quarto

FORMATS = ("html", "pdf", "docx")
RENDERED = ("source/", "figures/", "tables/")


class Publisher:
    """Made before the fitting, so that a missing Quarto or a file in the way costs no time."""

    def __init__(self, out: Path, to: str | Iterable[str]) -> None:
        names = [name.strip().lower() for name in (to.split(",") if isinstance(to, str) else to)]
        self.formats = [] if names == ["none"] else list(dict.fromkeys(names))
        for name in (name for name in self.formats if name not in FORMATS):
            raise InputError(
                f"--to: {name!r} is not a format. {suggest(name, FORMATS)} Or give `none`."
            )
        self.folder = OutputFolder(out)
        self.folder.refuse_foreign(
            [
                "results/run.json",
                "results/estimates.csv",
                *(f"report.{name}" for name in self.formats),
            ]
        )
        self.quarto = require_quarto() if self.formats else None

    def publish(self, results: Results, store: bool) -> None:
        """New results make every earlier file stale. Rendering again leaves other formats alone."""
        with self.folder.replacing(*([""] if store else RENDERED)) as staging:
            if self.quarto:
                results.run["versions"]["Quarto"] = self.quarto.version
            if store:
                write_results(results, staging)
            if self.quarto:
                from riskwright.render.document import render  # matplotlib is slow to import

                render(results, staging, self.formats, self.quarto)
        results.notices += [
            f"Your edited file was kept as {path}" for path in self.folder.set_aside
        ]


def report(folder: str | Path, to: str | Iterable[str] = FORMATS) -> Results:
    """Render the report again from a folder's stored results, with no data and no fitting."""
    results, publisher = read_results(folder), Publisher(Path(folder), to)
    if publisher.formats:
        try:
            publisher.publish(results, store=False)
        except (LookupError, TypeError, AttributeError, UndefinedError):
            publisher.folder.unchanged("results/")  # it is our fault only if nobody edited them
            raise
    return results
