"""The application, and the options and output that several commands share."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

if TYPE_CHECKING:
    from riskwright.results import Results

app = typer.Typer(
    help="Build, validate and report clinical prediction models.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
ALL = "html,pdf,docx"
To = Annotated[
    str,
    Option(
        help=(
            "The report's formats: any of html, pdf and docx, joined by commas. `none` writes no "
            "report."
        )
    ),
]
Out = Annotated[
    Path | None,
    Option(
        help=(
            "The folder for the results and the report.  [default: the input file's name, "
            "followed by -output]"
        )
    ),
]
Data = Annotated[
    Path, Argument(help="A file of patients: CSV, Excel, SPSS, Stata, SAS and others.")
]
R = Annotated[
    bool, Option("--r", help="Compute the estimates again in R, and report whether R agrees.")
]


def print_paths(results: Results, folder: Path, to: str) -> None:
    """Print the paths of the estimates and the reports, and the run's notices."""
    print(f"Estimates: {folder / 'results' / 'estimates.csv'}")
    for name in (name for name in ALL.split(",") if name in to.lower()):
        print(f"Report:    {folder / f'report.{name}'}")
    for notice in results.notices:
        print(notice, file=sys.stderr)


@contextmanager
def showing_progress() -> Iterator[Callable[[str, int, int], None]]:
    """Yield a function that shows progress: as a bar on a terminal, and as lines in a log."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeElapsedColumn

    console, said = Console(stderr=True), set[tuple[str, int]]()
    columns = ("{task.description}", BarColumn(), "{task.fields[count]}", TimeElapsedColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("Starting", total=None, count="")

        def step(doing: str, done: int, total: int) -> None:
            count = f"{done:,} of {total:,} fits" if total else ""
            bar.update(task, description=doing, completed=done, total=total + 1, count=count)
            mark = doing, (4 * done // total if total else 0)
            if not console.is_terminal and mark not in said:
                said.add(mark)
                print(f"{doing}: {count}" if count else doing, file=sys.stderr, flush=True)

        yield step
