"""Moving a staged output into place, so that a kill at any moment can be made good.

No system moves many files at once. So once the new files are whole, a plan is written beside them.
Until it exists, the old output is untouched. While it exists, any later command finishes the moves.
"""

import json
from collections.abc import Iterable, Mapping
from itertools import count
from pathlib import Path

from riskwright.results.storage.checksums import is_as_written
from riskwright.results.storage.files import write_over

PLAN = "plan.json"


def swap(folder: Path, staging: Path, going: Mapping[str, str], coming: list[str]) -> list[Path]:
    """Take out the files `going` (with their hashes), then move in `coming` from staging/new.

    Each goes in the order given. After an error or an interrupt, the folder is as it was. Returns
    the new names of the files that had been edited, and so were kept.
    """
    moves, edited = _moves_left(folder, staging, going, coming)
    begun = []
    try:
        write_over(staging / PLAN, json.dumps({"going": going, "coming": coming}).encode())
        for move in moves:
            begun.append(move)
            _move(*move)
    except BaseException:
        for source, target in reversed(begun):
            if not source.exists():
                target.replace(source)
        (staging / PLAN).unlink(missing_ok=True)  # it stays if a move could not be undone
        raise
    (staging / PLAN).unlink()
    return edited


def finish(folder: Path, staging: Path) -> list[Path]:
    """Make the moves that a killed `swap` had left, and return what it would have."""
    plan = json.loads((staging / PLAN).read_bytes())
    going, coming = dict(plan["going"]), list(plan["coming"])
    _require_inside(folder, [*going, *coming])
    _require_inside(folder, [staging.absolute() / "new" / name for name in coming])
    _require_inside(folder, [staging.absolute() / "old" / name for name in going])
    moves, edited = _moves_left(folder, staging, going, coming)
    for move in moves:
        _move(*move)
    (staging / PLAN).unlink()
    return edited


def _require_inside(folder: Path, names: Iterable[str | Path]) -> None:
    """The folder may have come from someone else."""
    for name in names:
        if not (folder / name).resolve().is_relative_to(folder.resolve()):
            raise ValueError(f"{name} is outside the folder")


def _moves_left(
    folder: Path, staging: Path, going: Mapping[str, str], coming: list[str]
) -> tuple[list[tuple[Path, Path]], list[Path]]:
    waiting = [name for name in coming if (staging / "new" / name).is_file()]
    # Once a new file is in, all the old ones are out. What is there by their names is new.
    leaving = going if len(waiting) == len(coming) else {}
    moves, edited, seen = [], [], set()
    for name in dict.fromkeys([*leaving, *waiting]):
        if not (old := folder / name).is_file():
            continue
        if (same := (name.casefold(), old.stat().st_ino)) in seen:  # on Windows and macOS
            continue
        seen.add(same)
        if name in leaving and is_as_written(old, leaving[name]):
            moves.append((old, staging / "old" / name))
        else:
            edited.append(_free_name(old))
            moves.append((old, edited[-1]))
    return [*moves, *((staging / "new" / name, folder / name) for name in waiting)], edited


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)


def _free_name(path: Path) -> Path:
    names = (path.with_name(f"{path.stem}.edited-{n}{path.suffix}") for n in count(1))
    return next(name for name in names if not name.exists())
