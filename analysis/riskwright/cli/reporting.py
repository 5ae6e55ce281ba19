"""The commands that work from stored results."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from riskwright.cli.shared import ALL, To, app, print_paths, showing_progress
from riskwright.errors import InputError

if TYPE_CHECKING:
    pass


@app.command()
def report(
    folder: Annotated[Path, Argument(metavar="DIR", help="An output folder.")],
    to: To = ALL,
    manuscript: Annotated[
        Path | None,
        Option(help="A file of your own text for the report.  [default: the study's `manuscript`]"),
    ] = None,
) -> None:
    """Write the report again from stored results, without the data."""
    from riskwright.commands import report as command

    with showing_progress() as step:
        step("Writing the report", 0, 0)
        results = command.report(folder, to, manuscript)
    print_paths(results, folder, to)


@app.command()
def paper(
    folder: Annotated[Path, Argument(metavar="DIR", help="An output folder.")],
    journal: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="generic, jama, bmj, plos-medicine, or a journal's YAML file.  [default: generic]",
        ),
    ] = None,
    manuscript: Annotated[
        Path | None, Option(help="A file of your own text.  [default: the study's `manuscript`]")
    ] = None,
) -> None:
    """Write a manuscript to submit, with its supplement and checklist."""
    from riskwright.commands import paper as command

    with showing_progress() as step:
        step("Writing the paper", 0, 0)
        summary = command.paper(folder, journal, manuscript)
    print(summary)


@app.command()
def manuscript(
    file: Annotated[Path, Argument(help="The file to write.")] = Path("manuscript.md"),
    results: Annotated[
        Path | None,
        Option(
            "--from",
            metavar="DIR",
            help="Start from the text that `paper` writes for this output folder.",
        ),
    ] = None,
) -> None:
    """Start a file for your own text in the report and the paper.

    It has a heading for each item of the TRIPOD+AI reporting guideline.
    """
    from riskwright.render.author.manuscript import template
    from riskwright.results.storage.files import write_new

    if results:
        from riskwright.commands.paper import starting_point
    text = starting_point(results) if results else template()
    try:
        write_new(file, text.encode())
    except OSError as error:
        raise InputError(f"Can't write {file}: {error.strerror}. Choose another name.") from None
    print(f"Wrote {file}. In the study file, add: manuscript: {file.name}")


@app.command()
def figures(
    folder: Annotated[Path, Argument(metavar="DIR", help="An output folder.")],
    names: Annotated[
        list[str] | None,
        Argument(
            help=(
                "The figures' names, as in the folder figures/. Write a+b to join two as panels. "
                " [default: all]"
            )
        ),
    ] = None,
    style: Annotated[
        str, Option(help="The journal's style: default, greyscale, or a journal as for `paper`.")
    ] = "default",
    formats: Annotated[
        str, Option("--format", help="Any of pdf, svg, png, tiff and eps, joined by commas.")
    ] = "pdf,png",
    width: Annotated[
        str | None,
        Option(help="The width: `single` or `double` (columns), or a number of millimetres."),
    ] = None,
) -> None:
    """Redraw figures for a journal, each with its data and caption."""
    from riskwright.commands import figures as command

    written = command.figures(folder, names or (), style=style, formats=formats, width=width)
    for path, remark in written.items():
        print(f"{path} ({remark})" if remark else path)


@app.command()
def diff(
    before: Annotated[Path, Argument(metavar="A", help="An output folder.")],
    after: Annotated[Path, Argument(metavar="B", help="The output folder of a later run.")],
    out: Annotated[
        Path | None, Option(help="Write every estimate that differs to this CSV file.")
    ] = None,
) -> None:
    """Show what changed between two runs.

    It compares their data, settings, software, findings and estimates.
    """
    from riskwright.commands import diff as command
    from riskwright.results.storage.spreadsheet import write_table

    print(found := command.diff(before, after))
    if out:
        write_table(found.estimates, out, "differences")
