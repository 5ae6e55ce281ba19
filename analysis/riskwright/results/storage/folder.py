"""Replacing the contents of an output folder, all or nothing, and losing none of the user's work.

A manifest lists what riskwright wrote there, with hashes. A file that is not in it is never
touched. One that was edited since is kept under a new name.
"""

import json
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from riskwright.errors import InputError, shortage_in
from riskwright.results.storage.checksums import FILES, RUN, as_written, is_as_written, is_sealed
from riskwright.results.storage.checksums import sha256 as sha256
from riskwright.results.storage.scratch import clear_stale, locked, scratch_under
from riskwright.results.storage.swap import PLAN, finish, swap

MANIFEST = ".riskwright.json"
STAGING = ".riskwright-staging-"
LOCK = ".riskwright-in-use"


class OutputFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.set_aside: list[Path] = []
        self._private = path / "private"  # staged files may hold patients' rows
        self._held = False

    @contextmanager
    def held(self, patience: float = 0) -> Iterator[None]:
        """Be the folder's only writer, having first put right what a killed run left.

        Raises InputError if another command still holds it after `patience` seconds. Meanwhile,
        `scratch()` makes its folders under private/.
        """
        if self._held:
            yield
            return
        with ExitStack() as stack:
            if not self.path.exists():
                stack.callback(_remove_if_empty, self.path)
            stack.callback(_remove_if_empty, self._private)
            self._refuse_file_above(self._private / LOCK)
            try:
                self._private.mkdir(parents=True, exist_ok=True)
                stack.enter_context(locked(self._private / LOCK, patience))
                self._recover()
            except TimeoutError:
                raise InputError(
                    f"Another riskwright command is writing to {self.path}. Wait for it to finish, "
                    "or stop it. To run two studies at once, give each its own --out."
                ) from None
            except OSError as error:
                raise self._unwritable(error) from error
            stack.enter_context(scratch_under(self._private))
            self._held = True
            try:
                yield
            finally:
                self._held = False

    def settle(self) -> None:
        """Call this before reading. If a run was killed as it moved its files in, finish that."""
        if any(self._private.glob(f"{STAGING}*/{PLAN}")):
            with self.held(patience=10):
                pass

    def refuse_foreign(self, names: Iterable[str]) -> None:
        """Stop if writing any of these would overwrite a file that riskwright did not write."""
        ours = self.listed()
        for name in names:
            self._refuse_file_above(target := self.path / name)
            if target.is_dir() or (target.exists() and not self._among(name, ours)):
                raise self._in_the_way(target)

    def _refuse_file_above(self, target: Path) -> None:
        """Stop if a file stands where `target` needs a folder."""
        if blocked := [p for p in target.parents if p.exists() and not p.is_dir()]:
            raise self._in_the_way(blocked[0])

    def unchanged(self, prefix: str) -> dict[str, bytes]:
        """The files that riskwright wrote under this prefix. All must be as they were written."""
        ours = {name: digest for name, digest in self.listed().items() if name.startswith(prefix)}
        found = {}
        for name, digest in ours.items() or [(prefix, "")]:
            path = self.path / name
            if not path.is_file() or (content := as_written(path.read_bytes(), digest)) is None:
                raise InputError(f"{path} is gone, or was edited. Run the study again.")
            found[name] = content
        return found

    def listed(self) -> dict[str, str]:
        """The hash of each file that riskwright wrote here, by its name within the folder.

        A copy often lacks the hidden manifest. Then these are the files that run.json lists.
        """
        listed: dict[str, str] = {}
        if (path := self.path / MANIFEST).is_file():
            try:
                listed = dict(json.loads(path.read_bytes()))
            except (ValueError, TypeError) as error:
                raise InputError(f"{path} is damaged. Choose another folder with --out.") from error
        else:
            with suppress(OSError, ValueError, TypeError, RecursionError):
                if is_sealed(run := json.loads((self.path / RUN).read_bytes())):
                    listed = dict(run[FILES]) | {RUN: sha256(self.path / RUN)}
        root = self.path.resolve()
        return {k: v for k, v in listed.items() if (root / k).resolve().is_relative_to(root)}

    @contextmanager
    def replacing(self, *prefixes: str) -> Iterator[Path]:
        """Yield an empty folder to fill. On success its files replace our earlier ones.

        Earlier files that start with one of `prefixes` and were not written again are removed.
        """
        with self.held():
            staging = None
            try:
                staging = Path(tempfile.mkdtemp(prefix=STAGING, dir=self._private))
                (staging / "new").mkdir()
                yield staging / "new"
                self._commit(staging, prefixes)
            except OSError as error:
                raise self._unwritable(error) from error
            finally:
                if staging and not (staging / PLAN).exists():
                    shutil.rmtree(staging, ignore_errors=True)

    def _commit(self, staging: Path, prefixes: tuple[str, ...]) -> None:
        fresh, before = staging / "new", self.listed()
        files = sorted(path for path in fresh.rglob("*") if path.is_file())
        written = {path.relative_to(fresh).as_posix(): sha256(path) for path in files}
        alike = {
            name: digest
            for name, digest in written.items()
            if name not in before
            and (self.path / name).is_file()
            and is_as_written(self.path / name, digest)
        }
        self.refuse_foreign(name for name in written if name not in alike)
        before |= alike
        # run.json leaves first and arrives last, so that no part of an output is read as a whole.
        going = {
            name: before[name]
            for name in sorted(before, key=RUN.__ne__)
            if name in written or name.startswith(prefixes)
        }
        staying = {name: digest for name, digest in before.items() if name not in going}
        (fresh / MANIFEST).write_text(json.dumps(staying | written, indent=1), encoding="utf-8")
        if (self.path / MANIFEST).exists():
            going[MANIFEST] = sha256(self.path / MANIFEST)
        coming = [MANIFEST, *sorted(written, key=RUN.__eq__)]
        self.set_aside += swap(self.path, staging, going, coming)

    def _recover(self) -> None:
        for staging in sorted(self._private.glob(f"{STAGING}*")):
            if (staging / PLAN).exists():
                try:
                    self.set_aside += finish(self.path, staging)
                except (ValueError, TypeError, KeyError) as error:
                    raise InputError(
                        f"A run was stopped while it wrote {self.path}, and its files can't be "
                        f"put in place ({error}). Delete {staging}, and run the study again."
                    ) from error
            shutil.rmtree(staging, ignore_errors=True)
        clear_stale(self._private)

    def _among(self, name: str, ours: Collection[str]) -> bool:
        """On Windows and macOS, a name in another letter case is the same file."""
        alike = (self.path / own for own in ours if own.casefold() == name.casefold())
        return name in ours or any(p.exists() and p.samefile(self.path / name) for p in alike)

    def _in_the_way(self, path: Path) -> InputError:
        if (self.path / RUN).is_file() and not (self.path / MANIFEST).exists():
            return InputError(
                f"{path} is in the way. This folder lacks the hidden file {MANIFEST}, as a copy "
                "often does, so riskwright can't tell whether you edited it. Move it, or copy "
                "results/ alone into a new folder and use that."
            )
        return InputError(
            f"{path} is in the way, and riskwright did not write it. Move it, or choose another "
            "folder with --out."
        )

    def _unwritable(self, error: OSError) -> InputError:
        return shortage_in(error, self.path) or InputError(
            f"Can't write {error.filename or self.path}: {error.strerror}. Close any program "
            "that has it open, or choose another folder with --out."
        )


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
