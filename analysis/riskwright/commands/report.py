"""From results to the output folder."""

from collections.abc import Iterable
from pathlib import Path
from typing import NoReturn

from riskwright.commands.authors_files import STORED, latest_manuscript
from riskwright.errors import (
    DiskFullError,
    InputError,
    explaining_shortages,
    shortage_in,
    suggest,
    typed,
)
from riskwright.render.author.manuscript import Manuscript
from riskwright.results import Results, read_results, write_results
from riskwright.results.storage.folder import OutputFolder
from riskwright.tools.quarto import require_quarto

FORMATS = ("html", "pdf", "docx")
RENDERED = ("source/", "figures/", "tables/")


class Publisher:
    """Writes a run's results and its report to the output folder.

    It is made before the models are fitted, so that a missing Quarto, or a file that is in the way,
    is reported at once.
    """

    def __init__(self, folder: OutputFolder, to: str | Iterable[str], store: bool) -> None:
        names = [name.strip().lower() for name in (to.split(",") if isinstance(to, str) else to)]
        self.formats = [] if names == ["none"] else list(dict.fromkeys(names))
        for name in self.formats:
            if name not in FORMATS:
                raise InputError(
                    f"--to: {name!r} is not a format. {suggest(name, FORMATS)} Or give `none`."
                )
        self.folder, self.store = folder, store
        reports = [f"report.{name}" for name in self.formats]
        stored = ["results/run.json", "results/estimates.csv"] if store else []
        self.folder.refuse_foreign([*stored, *reports])
        self.quarto = require_quarto() if self.formats else None

    def publish(self, results: Results, manuscript: Manuscript) -> None:
        """Write the report and, with `store`, the results.

        If the report fails, the results are still saved. The exception is a full disk, when nothing
        is changed, so that the earlier report is not lost. New results replace every earlier file,
        whereas writing the report again leaves its other formats alone.
        """
        failure, store = None, self.store
        with self.folder.replacing(*([""] if store else RENDERED)) as staging:
            if manuscript.name:
                (staging / "results").mkdir()
                (staging / STORED["manuscript"]).write_text(manuscript.source, encoding="utf-8")
                (staging / STORED["bibliography"]).write_text(
                    manuscript.bibliography, encoding="utf-8"
                )
            if self.quarto:
                results.run["versions"]["Quarto"] = self.quarto.version
            if store:
                write_results(results, staging)
            if self.quarto:
                from riskwright.render.documents.document import (
                    render,  # matplotlib is slow to import
                )

                try:
                    render(results, staging, self.formats, self.quarto, manuscript)
                except Exception as error:  # it is raised again, once the results are in place
                    if not store or isinstance(shortage_in(error), DiskFullError):
                        raise
                    failure = (
                        error if isinstance(error, InputError) else shortage_in(error) or error
                    )
        results.notices += [
            f"Your edited file was kept as {path}" for path in self.folder.set_aside
        ]
        if failure:
            self._raise_after_saving(failure, results.notices)

    def _raise_after_saving(self, failure: Exception, notices: list[str]) -> NoReturn:
        reports = [f"report.{name}" for name in self.formats]
        saved = " and ".join(
            ["The results", *(name for name in reports if (self.folder.path / name).is_file())]
        )
        again = (
            f"Once you have solved that problem, run: riskwright report {typed(self.folder.path)}"
        )
        advice = "\n".join([*notices, f"{saved} were saved. {again}"])
        if isinstance(failure, InputError):
            raise InputError(f"{failure}\n{advice}") from None
        failure.add_note(advice)
        raise failure


@explaining_shortages()
def report(
    folder: str | Path, to: str | Iterable[str] = FORMATS, manuscript: str | Path | None = None
) -> Results:
    """Write the report again from a run's stored results. It needs no data, and fits nothing.

    Parameters
    ----------
    folder : str or Path
        The output folder of a run. The report is written there.
    to : str or iterable of str, default ("html", "pdf", "docx")
        The formats to write, as a list or joined by commas. Reports in other formats are left as
        they are. "none" writes nothing.
    manuscript : str or Path, optional
        A Markdown file of your own text for the report. By default it is the `manuscript` that the
        study file now names, if that file is beside the output folder, or else the copy that the
        run stored.

    Returns
    -------
    Results
        The stored results.

    Raises
    ------
    InputError
        If the folder holds no results, if a format is unknown, if another run is writing to the
        folder, or if Quarto is missing or fails.
    """
    with (output := OutputFolder(Path(folder))).held():
        results, publisher = read_results(folder), Publisher(output, to, store=False)
        if publisher.formats:
            publisher.publish(results, latest_manuscript(Path(folder), results, manuscript)[0])
    return results
