"""A first study file and dictionary, from a file of patients."""

import os
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from riskwright.cohort import Cohort
from riskwright.cohort.checks import heuristics
from riskwright.cohort.checks.column_drafts import Column, draft_columns, leave_out_if_empty
from riskwright.cohort.checks.leakage import Leakage
from riskwright.cohort.endpoints.follow_up_signs import named_as_time
from riskwright.cohort.reading.redcap_events import join_events
from riskwright.cohort.reading.table import RawTable
from riskwright.commands.check import CheckResult, check
from riskwright.commands.draft_outcome import DraftOutcome, draft_outcome, named
from riskwright.commands.draft_rows import DraftRows, draft_rows
from riskwright.commands.schema import schema_text
from riskwright.errors import InputError, typed
from riskwright.planning.collinearity import collinear
from riskwright.render.prose.findings.data import leak_evidence
from riskwright.results.storage.files import write_new, write_over
from riskwright.study import Variable
from riskwright.study.files import existing
from riskwright.study.kind import kind_of
from riskwright.study.load import read_dictionary
from riskwright.study.writing import comment, flow, remark

LATER = re.compile(
    r"(^|[\W_])(death|dead|died|mortality|outcome|vital.status|recur\w*|relapse|censor\w*|cnsr|"
    r"event|los|^status|discharg\w*|readmi\w*|length of stay|duration of treatment)($|[\W_])",
    re.I,
)
EARLIER = re.compile(r"(^|[\W_])(prev\w*|prior|hist\w*|famil\w*|baseline|since)($|[\W_])", re.I)

NO_HEADER = "{} has no header, so its columns are named by position: column_1, column_2 and so on."


@dataclass(frozen=True)
class StudyDraft:
    """What `init` wrote, and what the user must check. Print it for a summary.

    Attributes
    ----------
    study : Path
        The study file.
    dictionary : Path
        The data dictionary.
    predictors : list of str
        The columns that became predictors.
    left_out : dict of str to str
        The columns that did not become predictors, each with the reason.
    choices : list of str
        The choices that `init` made which change the results, such as the horizon. Read them before
        you run the study.
    checked : CheckResult
        What `check` finds in the drafted study.
    """

    study: Path
    dictionary: Path
    predictors: list[str]
    left_out: dict[str, str]
    choices: list[str]
    checked: CheckResult

    def __str__(self) -> str:
        out = [f"  {name}: {reason}" for name, reason in self.left_out.items()]
        lines = [
            f"Wrote {self.study} and {self.dictionary}, with {len(self.predictors):,} predictors."
        ]
        if out:
            lines += ["Left out:", *out[:30]]
        if len(out) > 30:
            lines.append(f"  and {len(out) - 30} more")
        if self.choices:
            lines += [
                "Check these:",
                *(
                    textwrap.fill(choice, 100, initial_indent="  ", subsequent_indent="    ")
                    for choice in self.choices[:20]
                ),
            ]
        lines += [
            "",
            str(self.checked),
            f"Read both files, and then: riskwright run {typed(self.study)}",
        ]
        return "\n".join(lines)

    __repr__ = __str__


def init(
    data: str | Path | pd.DataFrame,
    outcome: str | Sequence[str],
    *,
    event: str | Sequence[str] | None = None,
    time: str | None = None,
    horizon: float | Sequence[float] | None = None,
    competing: str | Sequence[str] | None = None,
    dictionary: str | Path | None = None,
    out: str | Path = ".",
) -> StudyDraft:
    """Draft a study file and a data dictionary from a table of patients.

    Every usable column becomes a predictor, unless it looks like an identifier, repeats another,
    or may have been recorded after the outcome. Read the draft before you run it: a program can't
    know what was known at the moment of prediction.

    Parameters
    ----------
    data : str, Path or DataFrame
        The table.
    outcome : str or sequence of str
        The column of the outcome. Several columns are yes-or-no labels to be predicted together.
    event : str or sequence of str, optional
        The values of that column that mean the event.
    time : str, optional
        The column of times to the event or to censoring.
    horizon : float or sequence of float, optional
        The times by which risk is to be predicted, in the unit of `time`.
    competing : str or sequence of str, optional
        The values of the outcome's column that mean a competing event.
    dictionary : str or Path, optional
        An existing dictionary to start from, in YAML or as REDCap's CSV file.
    out : str or Path, default "."
        The folder in which to write study.yaml and dictionary.yaml.

    Returns
    -------
    StudyDraft
        The paths of both files, the `predictors`, the columns `left_out` with their reasons, the
        `choices` that must be read, and the result of `check` as `checked`.

    Raises
    ------
    InputError
        If either file already exists, if the data can't be read, or if a named column is absent
        or unsuitable.
    """
    study, entries = Path(out, "study.yaml"), Path(out, "dictionary.yaml")
    for path in (study, entries):
        if path.exists():
            raise InputError(
                f"{path} exists, and `init` never replaces a file. Move it, or choose another "
                "folder with --out."
            )
    source = existing(data) if isinstance(data, str | Path) else data
    stated = read_dictionary(existing(dictionary)) if dictionary else {}
    table = RawTable(source, [*_listed(outcome), *_listed(time), *stated])
    join_events(table)
    columns = draft_columns(table, stated)
    chosen = [named(columns, name, "--outcome", table) for name in dict.fromkeys(_listed(outcome))]
    time_column = named(columns, time, "--time", table) if time else None
    rows = draft_rows(table, columns, chosen)
    horizons = [] if horizon is None else np.unique(horizon).astype(float).tolist()
    drafted = draft_outcome(
        columns,
        chosen,
        _listed(event),
        _listed(competing),
        time_column or rows.stop,
        horizons,
        rows.kept,
    )
    candidates = [column for name, column in columns.items() if name not in drafted.columns]
    leakage = _leave_out_unsuitable(candidates, drafted)
    cohort = _choose_predictors(candidates, drafted)
    strongest = leakage.strongest(list(cohort.frame))
    place = _relative(source, Path(out)) if isinstance(source, Path) else None
    files = {
        study: _study_lines(place, candidates, rows, drafted, cohort, strongest),
        entries: _dictionary_lines(columns, table.name),
    }
    try:
        Path(out).mkdir(parents=True, exist_ok=True)
        for path, lines in files.items():
            schema = f".{path.stem}.schema.json"
            write_over(path.with_name(schema), schema_text(path.stem).encode())
            write_new(
                path, "\n".join([f"# yaml-language-server: $schema={schema}", *lines, ""]).encode()
            )
    except OSError as error:
        raise InputError(
            f"Can't write in {out}: {error.strerror}. Choose another --out."
        ) from error
    if drafted.unsettled:
        checked = CheckResult([drafted.unsettled])
    else:
        checked = check(study, None if place else source)
    left_out = {
        column.name: column.left_out_because for column in candidates if column.left_out_because
    }
    choices = [] if table.has_header else [NO_HEADER.format(table.name)]
    choices += rows.remarks
    choices += [
        f"{key}: {flow(drafted.keys[key])}" for key in ("time", "horizon") if key in drafted.notes
    ]
    choices += drafted.remarks
    choices += [
        f"{c.name}: {note}"
        for c in candidates
        if not c.left_out_because
        for note in c.notes
        if note.startswith("Suspected")
    ]
    return StudyDraft(
        study, entries, list(cohort.frame), left_out, choices, replace(checked, strongest=strongest)
    )


def _listed(given: Any) -> list[str]:
    if given is None:
        return []
    return list(map(str, given if isinstance(given, list | tuple) else [given]))


def _relative(path: Path, folder: Path) -> str:
    """Return the data's path for the study file: relative if they are near it, else absolute."""
    path, folder = path.absolute(), folder.absolute()
    near = path.is_relative_to(folder.parent)
    return Path(os.path.relpath(path, folder) if near else path).as_posix()


def _leave_out_unsuitable(candidates: list[Column], drafted: DraftOutcome) -> Leakage:
    used = {
        c.name: c.values[drafted.known]
        for c in candidates
        if c.entry.type != "date" and not c.entry.identifier
    }
    leakage = Leakage(drafted.outcome, used)
    site = next((c for c in candidates if heuristics.SITE.search(c.name)), None)
    for column in candidates:
        if column.name in used:
            leave_out_if_empty(column, used[column.name])
        if evidence := leakage.evidence.get(column.name):
            column.add_reason(f"a suspected leak: it {leak_evidence(evidence)}")
        text = f"{column.name} {column.entry.label or ''}"
        timed = column.entry.type == "continuous" and named_as_time(
            column.name, column.entry, column.values.to_numpy()
        )
        if (timed or LATER.search(text)) and not EARLIER.search(text):
            column.leave_out(
                "a suspected leak: its name suggests that it is known only after the moment of "
                "prediction"
            )
        lacking = site and heuristics.sites_without(column.values.isna(), site.values)
        if lacking and 2 * lacking[0] >= lacking[1]:
            column.add_reason("almost wholly missing at {} of the {} sites".format(*lacking))
    if site:
        site.left_out_because = "the site; a model that needs it can't be used elsewhere"
    return leakage


def _choose_predictors(candidates: list[Column], drafted: DraftOutcome) -> Cohort:
    while True:
        kept = {column.name: column for column in candidates if not column.left_out_because}
        whole = pd.DataFrame({n: c.values for n, c in kept.items()}, drafted.known.index)
        frame = whole[drafted.known]
        cohort = Cohort("", frame, drafted.outcome, {n: c.entry for n, c in kept.items()})
        repeats = collinear(cohort, [name for name in kept if frame[name].notna().any()])
        if not repeats:
            return cohort
        for name, (how, others) in repeats.items():
            # Of a category and a flag for one of its levels, the flag tells less.
            flags = [other for other in others if kept[other].entry.type == "binary"]
            if len(flags) == 1 and len(kept[name].entry.levels or []) > 2 and flags[0] != name:
                kept[flags[0]].leave_out(f"it repeats {name}")
                break
            kept[name].leave_out(f"it repeats {', '.join(others) or how}")


def _models(cohort: Cohort) -> dict[str, str]:
    """Return the draft's `models`, each named for its method."""
    return {name: name for name in kind_of(type(cohort.outcome)).draft_models(cohort)}


def _study_lines(
    data: str | None,
    candidates: list[Column],
    rows: DraftRows,
    drafted: DraftOutcome,
    cohort: Cohort,
    strongest: Mapping[str, float],
) -> Iterator[str]:
    yield "# A draft. Read it and the dictionary, and then: riskwright run study.yaml"
    yield "# title: The title of the report"
    yield f"data: {flow(data)}" if data else "# data: from Python, give the data frame to run()"
    yield "dictionary: dictionary.yaml"
    if rows.id:
        yield f"id: {flow(rows.id)}"
    for column in candidates:
        if column.left_out_because.startswith("the site"):
            hint = "with this, validation leaves out one site at a time"
            yield f"# cluster: {flow(column.name)}  # {hint}"
    yield "\noutcome:"
    for key, value in drafted.keys.items():
        if note := drafted.notes.get(key):
            yield from comment(note, "  ")
        yield f"  {key}:" + ("" if value is None else f" {flow(value)}")
    yield ""
    for note in (*rows.remarks, *drafted.remarks):
        yield from comment(note)
    if rows.order:
        first = {
            "after_first": rows.id,
            "order": rows.order,
            "reason": "Not the patient's first visit",
        }
        yield f"exclude:\n  - {flow(first)}\n"
    else:
        yield "# exclude:\n#   - {when: age < 18, reason: Younger than 18}\n"
    yield from comment(
        "Keep only what was known at the moment of prediction: the data can't show which that is. "
        "Remove the next line once you have read every predictor."
    )
    yield "draft: true"
    yield "predictors:" if len(cohort.frame.columns) else "predictors: []"
    for column in (column for column in candidates if not column.left_out_because):
        said = [column.entry.label] if column.entry.label else []
        if column.name in strongest:
            said.append(f"AUC {strongest[column.name]:.2f} alone. Was it known at the time?")
        yield f"  - {flow(column.name)}" + (f"  {remark('. '.join(said))}" if said else "")
    if left_out := [column for column in candidates if column.left_out_because]:
        yield "  # Left out:"
        yield from (
            f"  # - {flow(column.name)}  {remark(column.left_out_because)}" for column in left_out
        )
    missing = cohort.frame.isna().any(axis="columns")
    if missing.any():
        small = cohort.frame.size < 200_000 and cohort.frame.shape[1] <= 30
        rule = "multiple" if small else "median"
        yield (
            f"\n# {missing.sum():,} of {len(missing):,} rows have a missing value in at least one "
            "predictor."
        )
        yield f"missing: {rule}  # multiple is the most accurate; median and knn are quicker"
    yield "\nmodels:"
    yield from (f"  {name}: {{method: {method}}}" for name, method in _models(cohort).items())
    yield "\n# validation: [cv, bootstrap]   # by default, cross-validation"
    yield "# subgroups: [sex]\n# thresholds: [0.1]  # the risks at which you would act"


def _dictionary_lines(columns: Mapping[str, Column], file: str) -> Iterator[str]:
    yield from comment(
        f"Drafted from {file}. Add labels and units. Narrow each range to what is possible. The "
        "first level is the reference."
    )
    for column in columns.values():
        entry = _written(column.entry)
        brief = [note for note in column.notes if len(note) < 40]
        for note in (note for note in column.notes if note not in brief):
            yield from comment(note)
        yield f"{flow(column.name)}: {flow(entry)}" + "".join(f"  {remark(n)}" for n in brief)


def _written(variable: Variable) -> dict[str, Any]:
    entry = variable.model_dump(exclude_defaults=True)
    if variable.levels and variable.labels:
        entry["levels"] = {level: variable.labels.get(level, level) for level in variable.levels}
    entry.pop("labels", None)
    return entry
