"""The commands that put a stored model to use."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from riskwright.cli.shared import Data, app

if TYPE_CHECKING:
    pass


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
