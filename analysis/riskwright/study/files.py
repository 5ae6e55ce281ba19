"""Paths as a study gives them."""

from pathlib import Path

from riskwright.errors import InputError

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
WORKSPACES = (".rda", ".rdata")


def file_and_sheet(path: Path) -> tuple[Path, str | None]:
    """Split a path such as `patients.xlsx#2019` into the file and its sheet, or None.

    In `study.RData#visits`, the second part names a data frame.
    """
    for suffix in WORKBOOKS + WORKSPACES:
        if (at := path.name.lower().find(suffix + "#")) >= 0:
            end = at + len(suffix)
            return path.with_name(path.name[:end]), path.name[end + 1 :]
    return path, None


def is_file(path: Path) -> bool:
    return file_and_sheet(path)[0].is_file()


def existing(path: str | Path) -> Path:
    if not is_file(Path(path)):
        raise InputError(f"There is no file {path}. Check the path.")
    return Path(path)


def refuse_larger(path: Path, most: int) -> None:
    if path.is_file() and path.stat().st_size > most:
        limit = f"{most / 1e9:g} GB" if most >= 1e9 else f"{most / 1e6:g} MB"
        raise InputError(f"{path.name} is over the limit of {limit}. Is it the right file?")
