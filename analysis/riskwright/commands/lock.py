"""Freezing a fitted model in a lock file, for a later validation study."""

import csv
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from riskwright.errors import InputError, suggest
from riskwright.models.stored.development_ids import ids_file, write_ids
from riskwright.models.stored.locks import Terms, as_packed, pack
from riskwright.models.stored.patient_data import patient_data
from riskwright.planning.locked import rule_text
from riskwright.render.prose.model_descriptions import model_phrase
from riskwright.render.prose.model_steps import search_sentences, step_sentence
from riskwright.results import Results, read_results
from riskwright.results.storage.files import write_new
from riskwright.results.storage.folder import OutputFolder
from riskwright.results.tables.cohort import OutcomeRow
from riskwright.results.tables.diagnostic import CutPointRow, IndexTestRow
from riskwright.results.tables.model import ModelRow
from riskwright.results.tables.performance import CutRuleRow


def lock(
    folder: str | Path, out: str | Path, model: str | None = None, with_rows: bool = False
) -> str:
    """Freeze a fitted model in one file, so that a later study can validate it unchanged.

    The lock holds the model, its cut points, its accuracy goals and its gate, which is the rule by
    which unusual patients get no result. It holds no ids. Those stay under `private/locks/` in
    `folder`, where the validation study reads them to check that its own patients are new.

    Parameters
    ----------
    folder : str or Path
        The output folder of the development study, which must have one binary outcome.
    out : str or Path
        The file to write, such as "model.lock". An existing file is never replaced.
    model : str, optional
        The name of the model to lock. By default it is the study's index test, or else its only
        stored model.
    with_rows : bool, default False
        Whether to allow a model that holds its training patients' data, as a nearest-neighbour
        model does. Such a model is otherwise refused, because a lock is made to be shared.

    Returns
    -------
    str
        The lock's hash. Record it in the protocol, and give it as `hash` in the validation study.

    Raises
    ------
    InputError
        If the folder has no such stored model, if the outcome is not binary, if the model holds
        patients' data without `with_rows`, if the goals have no cut point, or if `out` exists or
        can't be written.
    """
    folder, out, results = Path(folder), Path(out), read_results(folder)
    models = {row.name: row for row in results.rows(ModelRow) if row.file}
    index = [row.index_test for row in results.rows(IndexTestRow)]
    name = model or next(iter(index or (models if len(models) == 1 else [])), "")
    if name not in models:
        problem = f"stored no fitted model {name!r}" if name else f"has {len(models)} stored models"
        raise InputError(f"{folder} {problem}. Name one with --model. {suggest(name, models)}")
    if results.rows(OutcomeRow)[0].kind != "binary":
        raise InputError(
            "Only a model of one binary outcome can be locked, and this model has another kind "
            "of outcome. To validate a stored regression on new patients, name its file under "
            "`method: published`."
        )
    row, stem = models[name], (models[name].file or "").removesuffix(".yaml")
    files = {n.removeprefix(stem): c for n, c in OutputFolder(folder).unchanged(f"{stem}.").items()}
    if not with_rows and (held := patient_data(as_packed(files))):
        raise InputError(
            f"A lock is made to be shared, and the model {name!r} holds {'; and '.join(held)}. "
            "Lock a model that holds no such data, such as `logistic` or `xgboost` with "
            "`missing: multiple`. Or add --with-rows (in Python, `with_rows=True`), and guard the "
            "lock as you do the patients' file."
        )
    cuts = {c.role: c.value for c in results.rows(CutPointRow) if c.model == name}
    goals = results.run["study"]["goals"]
    if goals and "primary" not in cuts:
        raise InputError(
            f"{name!r} has no cut point for the goals. Give it one, as with `choose_threshold`, "
            "and run the study again."
        )
    ids = list(_ids(folder, results))
    said = [search_sentences(row.search)] if row.search else []
    said += map(step_sentence, row.steps)
    terms = Terms(
        format=2,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        label=row.label,
        description=" ".join([f"{model_phrase(row.description)}.", *said]).removesuffix("."),
        cut_points=cuts,
        goals=goals and goals | {"threshold": None},
        outcome=results.run["study"]["outcome"]["column"],
        indeterminate=[
            rule_text(rule) for rule in results.run["study"]["exclude"] if rule["indeterminate"]
        ],
        data=[each["sha256"] for each in results.run["data"]],
        has_ids=bool(ids),
    )
    content, digest = pack(terms, files)
    _write_new(out, content)
    try:
        if ids:
            write_ids(folder, digest, ids)
    except OSError as error:
        out.unlink()  # no study could check its patients against this lock
        raise InputError(
            f"Can't write {folder / ids_file(digest)}: {error.strerror}. The ids of the lock's "
            "patients are kept there. Make the folder writable, and lock again."
        ) from error
    return digest


def _write_new(out: Path, content: bytes) -> None:
    try:
        write_new(out, content)
    except FileExistsError:
        raise InputError(
            f"{out} exists, and a lock is never replaced. Choose another --out."
        ) from None
    except OSError as error:
        raise InputError(f"Can't write {out}: {error.strerror}. Choose another --out.") from error


def _ids(folder: Path, results: Results) -> Iterator[str]:
    """Yield the ids of the patients who must not be in a validation of the lock.

    They are those of the development cohort, of a cohort that chose a cut point, and of any cohort
    with `same_ids: true`.
    """
    study = results.run["study"]
    if study["id"]:
        apart = {name for name, each in study["external"].items() if not each["same_ids"]}
        apart -= {rule.cohort for rule in results.rows(CutRuleRow)}
        (content,) = OutputFolder(folder).unchanged("private/predictions.csv").values()
        rows = csv.DictReader(content.decode("utf-8-sig").splitlines(keepends=True))
        yield from (row["id"].removeprefix("'") for row in rows if row["sample"] not in apart)
