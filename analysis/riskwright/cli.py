"""The commands. Each imports what it needs when it runs, so that --help is instant."""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from riskwright.errors import InputError, explaining_shortages, typed

if TYPE_CHECKING:
    from riskwright.results import Results
    from riskwright.study import Study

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


@app.command()
def run(
    study: Annotated[Path, Argument(help="The study file.")],
    out: Out = None,
    to: To = ALL,
    r: R = False,
    jobs: Annotated[
        int | None,
        Option(min=1, help="The most processor cores to use.  [default: all cores, for long runs]"),
    ] = None,
    scheduler: Annotated[
        str | None,
        Option(
            metavar="ADDRESS", help="Fit the models on this Dask cluster, such as tls://host:8786."
        ),
    ] = None,
    certificate: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="The file from `riskwright certificate` that the cluster was started with.",
        ),
    ] = None,
    allow_unencrypted: Annotated[
        bool,
        Option("--allow-unencrypted", help="Send patients' rows to the cluster unencrypted."),
    ] = False,
) -> None:
    """Build and validate a study's models, and write its report."""
    from riskwright.study import load_study

    _run(
        load_study(study),
        out or study.with_name(f"{study.stem}-output"),
        to,
        r,
        jobs=jobs,
        scheduler=scheduler,
        certificate=certificate,
        allow_unencrypted=allow_unencrypted,
    )


@app.command()
def certificate(
    file: Annotated[Path, Argument(help="The file to write.")] = Path("cluster.pem"),
) -> None:
    """Make a certificate for a Dask computing cluster.

    It encrypts the patients' data on their way to the cluster, and keeps other people out.
    """
    from riskwright.tools.dask_security import write_certificate

    write_certificate(file)
    name = typed(file)
    print(
        f"Wrote {file}, valid for a year. Keep it secret: it lets its holder use the cluster.\n\n"
        f"Start `dask scheduler` and `dask worker` with: --tls-ca-file {name} --tls-cert {name}\n"
        f"Then: riskwright run STUDY --scheduler tls://HOST:8786 --certificate {name}"
    )


@app.command()
def validate(
    data: Data,
    outcome: Annotated[str, Option(help="The outcome's column.")],
    risk: Annotated[
        list[str] | None,
        Option(help="A column of predicted risks from 0 to 1. Repeat it to compare models."),
    ] = None,
    score: Annotated[
        list[str] | None,
        Option(help="A column of scores, in which a higher score means a higher risk."),
    ] = None,
    event: Annotated[
        list[str] | None,
        Option(help="The value of the outcome that means the event, such as `dead`."),
    ] = None,
    time: Annotated[
        str | None, Option(help="The column of times to the event or censoring.")
    ] = None,
    horizon: Annotated[
        float | None, Option(help="With --time: the time by which the risks apply, such as 365.")
    ] = None,
    unit: Annotated[
        str | None, Option(help="With --time: its unit, which is days, weeks, months or years.")
    ] = None,
    competing: Annotated[
        list[str] | None, Option(help="The value of the outcome that means a competing event.")
    ] = None,
    threshold: Annotated[
        list[float] | None,
        Option(
            help="A patient counts as positive at or above this risk or score. It may be repeated."
        ),
    ] = None,
    subgroup: Annotated[
        list[str] | None,
        Option(help="A column that defines subgroups, such as sex. It may be repeated."),
    ] = None,
    id: Annotated[str | None, Option(help="The column that identifies a patient.")] = None,
    independent_rows: Annotated[
        bool,
        Option(
            "--independent-rows",
            help="Confirm that each row is a different patient, even if some seem to repeat.",
        ),
    ] = False,
    complete_case: Annotated[
        bool, Option("--complete-case", help="Leave out rows with no prediction.")
    ] = False,
    out: Out = None,
    to: To = ALL,
    r: R = False,
) -> None:
    """Validate risks or scores that are already in a file."""
    from riskwright.commands.validate import existing_predictions

    study = existing_predictions(
        data,
        {
            "column": outcome,
            "event": event or None,
            "competing": competing or [],
            "time": time,
            "horizon": [] if horizon is None else horizon,
            "unit": unit,
        },
        risk or [],
        score or [],
        threshold or [],
        subgroups=subgroup or [],
        id=id,
        independent_rows=independent_rows,
        missing="complete_case" if complete_case else None,
    )
    _run(study, out or Path(f"{data.stem}-output"), to, r, jobs=1)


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

    with _progress() as step:
        step("Writing the report", 0, 0)
        results = command.report(folder, to, manuscript)
    _print_paths(results, folder, to)


@app.command()
def manuscript(
    file: Annotated[Path, Argument(help="The file to write.")] = Path("manuscript.md"),
) -> None:
    """Start a file for your own text in the report.

    It has a heading for each item of the TRIPOD+AI reporting guideline.
    """
    from riskwright.render.prose.manuscript import template
    from riskwright.results.storage.files import write_new

    try:
        write_new(file, template().encode())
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
        str, Option(help="The journal's style: default, jama, bmj or greyscale.")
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


@app.command()
def predict(
    model: Annotated[
        Path,
        Argument(
            help="A model's file, from an output folder's results/models/ or private/models/."
        ),
    ],
    data: Data,
    out: Annotated[Path | None, Option(help="A CSV file to write.  [default: print]")] = None,
) -> None:
    """Predict the risks of new patients from a stored model."""
    from riskwright.commands import predict as command
    from riskwright.results.storage.prediction_files import write_predictions
    from riskwright.results.storage.spreadsheet import frame_bytes

    table = command.predict(model, data)
    if out is None:
        sys.stdout.buffer.write(frame_bytes(table))
    else:
        write_predictions(table, out, data)
        print(f"Wrote {len(table):,} rows to {out}")


@app.command()
def lock(
    folder: Annotated[
        Path, Argument(metavar="DIR", help="The output folder of the development study.")
    ],
    out: Annotated[
        Path | None, Option(help="The file to write.  [default: model.lock, beside DIR]")
    ] = None,
    model: Annotated[
        str | None,
        Option(
            help=(
                "The name of the model to lock.  [default: the study's `index_test`, or its only "
                "model]"
            )
        ),
    ] = None,
    with_rows: Annotated[
        bool, Option("--with-rows", help="Allow a model that holds its training patients' rows.")
    ] = False,
) -> None:
    """Freeze a model for a later validation study.

    The file also holds the model's cut points, its accuracy goals, and its `gate` (the rule by
    which unusual patients get no result).
    """
    from riskwright.commands import lock as command

    out = out or folder.parent / "model.lock"
    digest = command.lock(folder, out, model, with_rows=with_rows)
    print(
        f"Wrote {out}. Record its hash in your protocol, and name both in the validation study:\n"
    )
    print(f"models:\n  test:\n    method: locked\n    file: {out.name}\n    hash: {digest}")


@app.command()
def watch(
    folder: Annotated[
        Path, Argument(metavar="DIR", help="The output folder of a time-to-event study.")
    ],
    data: Data,
    on: Annotated[str, Option(metavar="DATE", help="The date of the list, such as 2020-01-31.")],
    model: Annotated[str | None, Option(help="The model that flags patients.")] = None,
    threshold: Annotated[float | None, Option(help="Flag at or above this risk or score.")] = None,
    cut_off: Annotated[
        float | None,
        Option(help="Keep a patient on the list while their remaining risk is at least this."),
    ] = None,
    share_to_come: Annotated[
        float | None,
        Option(
            help=(
                "Keep a patient on the list while at least this proportion of events is still to "
                "come."
            )
        ),
    ] = None,
    capacity: Annotated[
        int | None, Option(help="Keep at most this many patients, those at the highest risk.")
    ] = None,
    start: Annotated[
        str | None, Option(help="The column of dates on which follow-up started.")
    ] = None,
    out: Annotated[
        Path | None, Option(help="A .csv or .xlsx file to write.  [default: print]")
    ] = None,
) -> None:
    """List the patients who are still at risk on a date.

    An option that you leave out is taken from `watch` in the study file.
    """
    from riskwright.commands import watch as command
    from riskwright.results.storage.spreadsheet import frame_bytes

    found = command.watch(
        folder,
        data,
        on,
        start=start,
        model=model,
        threshold=threshold,
        cut_off=cut_off,
        share_to_come=share_to_come,
        capacity=capacity,
    )
    if out is None:
        sys.stdout.buffer.write(frame_bytes(found.table))
        print(*found.summary, sep="\n", file=sys.stderr)
    else:
        found.write(out)
        print(*found.summary, f"Wrote {out}", sep="\n")


def _run(study: Study, out: Path, to: str, r: bool, **workers: Any) -> None:
    with _progress() as step:
        from riskwright.commands import run as command
        from riskwright.render.prose.summary import summary

        results = command.run(study, out=out, to=to, r=r, progress=step, **workers)
    print(summary(results))
    _print_paths(results, out, to)
    if results.run["r_check"] == "failed":
        raise InputError(
            "The results were saved, but the check in R failed. Run `riskwright setup --r`, and "
            "then run the study again."
        )
    if results.run["r_check"] == "disagrees":
        raise typer.Exit(3)


def _print_paths(results: Results, folder: Path, to: str) -> None:
    """Print the paths of the estimates and the reports, and the run's notices."""
    print(f"Estimates: {folder / 'results' / 'estimates.csv'}")
    for name in (name for name in ALL.split(",") if name in to.lower()):
        print(f"Report:    {folder / f'report.{name}'}")
    for notice in results.notices:
        print(notice, file=sys.stderr)


@contextmanager
def _progress() -> Iterator[Callable[[str, int, int], None]]:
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
