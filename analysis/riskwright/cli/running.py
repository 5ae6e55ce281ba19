"""The commands that fit or validate models."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from riskwright.cli.shared import ALL, Data, Out, R, To, app, print_paths, showing_progress
from riskwright.errors import InputError, typed

if TYPE_CHECKING:
    from riskwright.study import Study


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
    censoring: Annotated[
        list[str] | None,
        Option(
            help=(
                "A column that censoring depends on, or `independent`.  [default: it depends on "
                "the risks and scores]"
            )
        ),
    ] = None,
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
            "censoring": "independent" if censoring == ["independent"] else censoring or None,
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


def _run(study: Study, out: Path, to: str, r: bool, **workers: Any) -> None:
    with showing_progress() as step:
        from riskwright.commands import run as command
        from riskwright.render.prose.summary import summary

        results = command.run(study, out=out, to=to, r=r, progress=step, **workers)
    print(summary(results))
    print_paths(results, out, to)
    if results.run["r_check"] == "failed":
        raise InputError(
            "The results were saved, but the check in R failed. Run `riskwright setup --r`, and "
            "then run the study again."
        )
    if results.run["r_check"] == "disagrees":
        raise typer.Exit(3)
