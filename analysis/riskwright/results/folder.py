"""Replacing the contents of an output folder, all or nothing, and losing none of the user's work.

A manifest lists what riskwright wrote there, with hashes. A file that is not in it is never
touched. One that was edited since is kept under a new name.
"""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from riskwright.errors import InputError

MANIFEST = ".riskwright.json"
STAGING = ".riskwright-staging-"


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class OutputFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.set_aside: list[Path] = []

    def refuse_foreign(self, names: Iterable[str]) -> None:
        """Stop if writing any of these would overwrite a file that riskwright did not write."""
        ours = self._manifest()
        for name in names:
            target = self.path / name
            blocked = [p for p in target.parents if p.exists() and not p.is_dir()]
            if blocked or target.is_dir() or (target.exists() and not self._among(name, ours)):
                raise InputError(
                    f"{blocked[0] if blocked else target} is in the way, and riskwright did not "
                    "write it. Move it, or choose another folder with --out."
                )

    def unchanged(self, prefix: str) -> dict[str, bytes]:
        """The files that riskwright wrote under this prefix. All must be as they were written."""
        ours = {
            name: digest for name, digest in self._manifest().items() if name.startswith(prefix)
        }
        for name, digest in ours.items() or [(prefix, "")]:
            if not (self.path / name).is_file() or sha256(self.path / name) != digest:
                raise InputError(f"{self.path / name} is gone, or was edited. Run the study again.")
        return {name: (self.path / name).read_bytes() for name in ours}

    @contextmanager
    def replacing(self, *prefixes: str) -> Iterator[Path]:
        """Yield an empty folder to fill. On success its files replace our earlier ones.

        Earlier files that start with one of `prefixes` and were not written again are removed.
        """
        is_new = not self.path.exists()
        try:
            # Under private/, because a killed run could leave patient rows here.
            (self.path / "private").mkdir(parents=True, exist_ok=True)
            staging = Path(tempfile.mkdtemp(prefix=STAGING, dir=self.path / "private"))
        except OSError as error:
            raise self._unwritable(error) from error
        try:
            (staging / "new").mkdir()
            yield staging / "new"
            self._commit(staging, prefixes)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
            with suppress(OSError):
                (self.path / "private").rmdir()
                if is_new:
                    self.path.rmdir()

    def _commit(self, staging: Path, prefixes: tuple[str, ...]) -> None:
        fresh, before = staging / "new", self._manifest()
        files = sorted(path for path in fresh.rglob("*") if path.is_file())
        written = {path.relative_to(fresh).as_posix(): sha256(path) for path in files}
        self.refuse_foreign(written)
        going = [name for name in before if name in written or name.startswith(prefixes)]
        staying = {name: digest for name, digest in before.items() if name not in going}
        (fresh / MANIFEST).write_text(json.dumps(staying | written, indent=1), encoding="utf-8")
        moves, edited = [], []
        for name in going:
            if not (old := self.path / name).is_file():
                continue
            if sha256(old) == before[name]:
                moves.append((old, staging / "old" / name))
            else:
                edited.append(_free_name(old))
                moves.append((old, edited[-1]))
        if (self.path / MANIFEST).exists():
            moves.append((self.path / MANIFEST, staging / "old" / MANIFEST))
        moves += [(fresh / name, self.path / name) for name in (MANIFEST, *written)]
        try:
            _move_all(moves)
        except OSError as error:
            raise self._unwritable(error) from error
        self.set_aside = edited

    def _among(self, name: str, ours: Collection[str]) -> bool:
        """On Windows and macOS, a name in another letter case is the same file."""
        alike = (self.path / own for own in ours if own.casefold() == name.casefold())
        return name in ours or any(p.exists() and p.samefile(self.path / name) for p in alike)

    def _manifest(self) -> dict[str, str]:
        path = self.path / MANIFEST
        if not path.is_file():
            return {}
        try:
            listed = dict(json.loads(path.read_bytes()))
        except (ValueError, TypeError) as error:
            raise InputError(f"{path} is damaged. Choose another folder with --out.") from error
        root = self.path.resolve()
        return {k: v for k, v in listed.items() if (root / k).resolve().is_relative_to(root)}

    def _unwritable(self, error: OSError) -> InputError:
        return InputError(
            f"Can't write {error.filename or self.path}: {error.strerror}. Close any program "
            "that has it open, or choose another folder with --out."
        )


def _free_name(path: Path) -> Path:
    names = (path.with_name(f"{path.stem}.edited-{n}{path.suffix}") for n in count(1))
    return next(name for name in names if not name.exists())


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    """Make every move, or, after an error or an interrupt, none."""
    begun = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            begun.append((source, target))
            source.replace(target)
        begun.clear()
    finally:
        for source, target in reversed(begun):
            if not source.exists():
                target.replace(source)
