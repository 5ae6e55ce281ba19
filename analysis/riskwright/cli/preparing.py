"""The commands that come before a run."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from riskwright.cli.shared import Data, app
from riskwright.errors import typed

if TYPE_CHECKING:
    pass


@app.command()
def setup(
    r: Annotated[
        bool, Option("--r", help="Also set up R, which the option --r of `run` needs.")
    ] = False,
) -> None:
    """Set up Quarto, the program that writes the reports.

    If a suitable version is installed, it is used. Otherwise a copy is downloaded for riskwright
    alone.
    """
    from riskwright.tools.conda import cache_folder
    from riskwright.tools.quarto import fetch_quarto, find_quarto
    from riskwright.tools.r import fetch_r, find_r

    tools = [("Quarto", find_quarto, fetch_quarto), ("R", find_r, fetch_r)]
    for name, find, fetch in tools if r else tools[:1]:
        if (program := find()) is None:
            fetching = f"Downloading it into {cache_folder()} ..."
            print(f"{name}: none is ready for use. {fetching}", flush=True)
            program = fetch()
        print(f"{name} {program.version}: ready, through {program.command[0]}")


@app.command()
def example(
    name: Annotated[
        str | None, Argument(help="The example's name. Leave it out to list the examples.")
    ] = None,
    folder: Annotated[Path | None, Argument(metavar="[DIR]", help="[default: NAME]")] = None,
    rows: Annotated[
        int | None, Option(help="The number of rows, for an example with simulated data.")
    ] = None,
) -> None:
    """List the examples, or write one's study file and data."""
    from riskwright.examples import EXAMPLES, write_example

    if name is None:
        print("\n".join(f"{key:10}{each.summary}" for key, each in EXAMPLES.items()))
    else:
        study = write_example(name, folder or Path(name), rows)
        print(f"Wrote {study}. Next: riskwright run {typed(study)}")


@app.command()
def init(
    data: Data,
    outcome: Annotated[
        list[str],
        Option(
            help="The column that holds the outcome. Repeat it to predict several outcomes at once."
        ),
    ],
    event: Annotated[
        list[str] | None,
        Option(help="The value of the outcome that means the event, such as `dead`."),
    ] = None,
    time: Annotated[
        str | None, Option(help="The column of times to the event or censoring.")
    ] = None,
    horizon: Annotated[
        list[float] | None,
        Option(
            help=(
                "With --time: the time by which risk is predicted, such as 365. It may be repeated."
            )
        ),
    ] = None,
    competing: Annotated[
        list[str] | None, Option(help="The value of the outcome that means a competing event.")
    ] = None,
    dictionary: Annotated[
        Path | None,
        Option(help="A data dictionary to start from, in YAML or as REDCap's CSV file."),
    ] = None,
    out: Annotated[
        Path,
        Option(
            metavar="DIR",
            help="The folder for study.yaml and dictionary.yaml.",
            show_default="here",
        ),
    ] = Path(),
) -> None:
    """Draft a study file and a dictionary from a file of patients."""
    from riskwright.commands import init as command

    print(
        command.init(
            data,
            outcome,
            event=event,
            time=time,
            horizon=horizon,
            competing=competing,
            dictionary=dictionary,
            out=out,
        )
    )


@app.command()
def check(
    study: Annotated[Path, Argument(help="The study file.")],
    cells: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="Write every wrong or doubtful cell of the data to this CSV file."
        ),
    ] = None,
) -> None:
    """Check a study and its data for problems, without fitting."""
    from riskwright.commands import check as command
    from riskwright.results.storage.spreadsheet import write_table

    checked = command.check(study)
    print(checked, file=sys.stderr if checked.problems else sys.stdout)
    if cells:
        write_table(checked.cells, cells, "a list of cells")
    raise typer.Exit(2 if checked.problems else 0)


@app.command()
def schema(
    dictionary: Annotated[
        bool, Option("--dictionary", help="Print the schema of the data dictionary instead.")
    ] = False,
    results: Annotated[
        bool, Option("--results", help="Print the schema of the stored results instead.")
    ] = False,
) -> None:
    """Print the JSON Schema of the study file.

    A text editor can use it to suggest keys and to mark mistakes as you type.
    """
    from riskwright.commands.schema import schema_text

    print(schema_text("results" if results else "dictionary" if dictionary else "study"), end="")


@app.command("sample-size")
def sample_size(
    prevalence: Annotated[
        float | None, Option(help="The proportion of patients with the event, such as 0.1.")
    ] = None,
    parameters: Annotated[
        int | None,
        Option(
            help=(
                "To develop a model: the number of candidate parameters. A predictor with four "
                "categories has three."
            )
        ),
    ] = None,
    auc: Annotated[float | None, Option(help="The model's expected AUC, or C statistic.")] = None,
    r2: Annotated[
        float | None,
        Option(
            "--r2",
            help=(
                "The model's expected Cox–Snell R².  [default: from --auc, or else 15% of its "
                "maximum]"
            ),
        ),
    ] = None,
    shrinkage: Annotated[
        float, Option(help="The shrinkage factor to aim for. 0.9 allows 10% overfitting.")
    ] = 0.9,
    threshold: Annotated[
        float | None,
        Option(help="A risk threshold at which net benefit must also be estimated precisely."),
    ] = None,
    rate: Annotated[
        float | None,
        Option(help="For a time to event: the event rate, such as 0.05 per person-year."),
    ] = None,
    follow_up: Annotated[
        float | None, Option(help="With --rate: the mean follow-up, in the same unit of time.")
    ] = None,
    horizon: Annotated[
        float | None, Option(help="With --rate: the time by which risk is predicted.")
    ] = None,
    censored: Annotated[
        float | None,
        Option(
            help=(
                "With --rate: the proportion censored before the horizon.  [default: from "
                "--follow-up]"
            )
        ),
    ] = None,
) -> None:
    """Calculate the sample size for a study, by Riley's criteria."""
    given = dict(locals())
    from riskwright.commands import sample_size as command

    for aim, sizes in command.sample_size(**given).items():
        patients, events = sizes.pop("patients"), sizes.pop("events")
        print(f"To {aim}: {patients:,} patients, with about {events:,} events")
        print(*(f"  for {name:18}{size:>9,}" for name, size in sizes.items()), sep="\n")
