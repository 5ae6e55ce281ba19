"""What is doubtful in a cohort's values. docs/checks.md gives each rule."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.stats import ks_2samp

from riskwright.cohort.checks import duplicates, suspects
from riskwright.cohort.cohort import Loaded
from riskwright.cohort.reading.columns import out_of_range_texts
from riskwright.cohort.reading.faults import Fault, Remark
from riskwright.cohort.reading.redcap import UNFILLED
from riskwright.cohort.reading.sheet import Sheet
from riskwright.errors import InputError
from riskwright.results import Finding
from riskwright.study.schema import StudyFile

MANY_COPIES = 0.01
UNREAD = Finding(
    "draft",
    "warning",
    "The study file is still a draft: a program chose its predictors, and nobody has confirmed "
    "that each was known at the moment of prediction. One that was measured later makes the "
    "results too good. Read the list, and then remove `draft: true`.",
)


def look_at_values(loaded: Loaded, sheet: Sheet, times: Collection[str]) -> None:
    """In every column that was read. One of the `times` may well end on day 999."""
    rows, coded = loaded.cohort.frame.index.to_numpy(), []
    for name in sheet.from_file:
        variable = sheet.variables[name]
        if count := sheet.read_as_missing[name].get(UNFILLED):
            coded.append((name, count))
        if variable.type != "continuous":
            continue
        values, (low, high) = sheet.column(name, "").to_numpy()[rows], variable.limits
        named = suspects.labelled_gaps(values, variable.labels)
        for code in suspects.gap_codes(values, name, variable.labels):
            if np.isfinite(high if code > 0 else low):
                continue
            remedy = (
                f"In the dictionary, say `{name}: {{missing: [{code:g}]}}`, or give it a `range` "
                "that allows the value."
            )
            at = np.sort(rows[values == code])
            if code in named:
                problem = f"is labelled {variable.labels.get(f'{code:g}')!r}"
            else:
                problem = "stands apart from the other values, and looks like a code for a gap"
            fault = Fault(sheet.table, sheet.heading(name), at, [code] * len(at), problem, remedy)
            if code in (*suspects.SURE_CODES, *named) and name not in times:
                loaded.problems.append(fault)
            else:
                message = (
                    f"In {loaded.file}, {name} is {code:g} in {len(at):,} of the rows. That "
                    f"{problem}, but was used as a number."
                )
                loaded.add_finding(Finding("suspected_code", "warning", message), fault)
    outside = [
        name
        for name, counts in sheet.read_as_missing.items()
        if sheet.variables[name].out_of_range == "missing"
        and counts.keys() & out_of_range_texts(sheet.variables[name])
    ]
    if outside:
        message = (
            f"In {loaded.file}, values outside their range were read as missing: {_names(outside)}."
        )
        loaded.findings.append(Finding("out_of_range", "note", message))
    if coded:
        message = (
            f"In {loaded.file}, a form was never filled in for {max(n for _, n in coded):,} of the "
            f"rows. Its checkboxes ({_names([n for n, _ in coded])}) were read as possibly "
            "missing, and not as “no”."
        )
        loaded.findings.append(Finding("unfilled_form", "warning", message))


def look_for_copies(loaded: Loaded, sheet: Sheet, identifier: str | None) -> Loaded:
    """Many copies are kept together like one patient's rows, or they would leak between folds."""
    cohort = loaded.cohort
    own = [sheet.heading(n) for n in cohort.frame if n in sheet.from_file]
    renamed = replace(cohort, frame=cohort.frame.copy(deep=False))
    renamed.frame.columns = list(map(sheet.heading, cohort.frame))
    named = identifier and sheet.table.has(heading := sheet.heading(identifier))
    first = duplicates.originals(sheet.table, renamed, own, heading if named else None)
    if not len(copies := np.flatnonzero(first != np.arange(len(first)))):
        return loaded
    rows = cohort.frame.index.to_numpy()
    message = f"In {loaded.file}, {len(copies):,} of the rows repeat another row exactly. "
    if len(copies) > MANY_COPIES * len(cohort) and cohort.ids is None:
        cohort = replace(cohort, units=pd.factorize(first)[0])
        message += "Each row and its copies were treated as one patient’s records."
    else:
        message += "They were kept."
    pairs = np.sort([rows[copies], rows[first[copies]]], axis=0)
    earlier, later = pairs[:, np.argsort(pairs[1])]
    remedy = "To drop them: `exclude: [{duplicates: true, reason: Entered twice}]`."
    same = [Remark(f"the same as row {row + 1}") for row in earlier]
    loaded.add_finding(
        Finding("duplicate_rows", "warning", message),
        Fault(sheet.table, "", later, same, "", remedy),
    )
    return replace(loaded, cohort=cohort)


def look_at_predictors(
    loaded: Loaded, sheet: Sheet, names: Collection[str], spec: StudyFile
) -> None:
    cohort, cluster = loaded.cohort, spec.cluster
    undated = {name: cohort.frame[name] for name in names if cohort.variables[name].type != "date"}
    if leakage := spec.outcome.leakage(cohort.outcome, undated):
        loaded.strongest.update(leakage.strongest(names))
    sites = cohort.frame[cluster] if cluster else _sites(sheet, cohort.frame.index)
    found: dict[str, list[str]] = {"constant": [], "id": [], "coded": [], "leak": [], "site": []}
    for name in names:
        column, variable = cohort.frame[name], cohort.variables[name]
        label = variable.label or name
        if variable.type == "date" or not len(known := column.dropna()):
            continue
        if (known == known.iloc[0]).all():
            found["constant"].append(label)
        if leakage and (evidence := leakage.evidence.get(name)):
            found["leak"].append(f"{label} {evidence}")
        if sites is not None and (lacking := suspects.sites_without(column.isna(), sites)):
            found["site"].append("{} ({} of {})".format(label, *lacking))
        stated = sheet.recipe.dictionary.get(name)
        if (
            variable.type == "continuous"
            and name in sheet.from_file
            and not (stated and stated.type)
        ):
            values = known.to_numpy()
            if suspects.looks_coded(values, 7) and np.ptp(values) > 1:
                found["coded"].append(label)
            elif not (values % 1).any() and suspects.looks_like_id(name, known):
                found["id"].append(label)
    later = "If so, it can’t be a predictor, and the results are too good."
    for evidence in found["leak"][:8]:
        message = f"{evidence}. It may be known only after the outcome. {later}"
        loaded.findings.append(Finding("gives_outcome_away", "warning", message))
    if more := found["leak"][8:]:
        message = f"{len(more):,} more predictors may give the outcome away."
        loaded.findings.append(Finding("gives_outcome_away", "warning", message))
    for kind, finding in _ABOUT.items():
        if found[kind]:
            loaded.findings.append(
                replace(finding, message=f"{finding.message}: {_names(found[kind])}.")
            )


_ABOUT = {
    "constant": Finding(
        "constant_predictor", "note", "These predictors have one value only, and tell nothing"
    ),
    "id": Finding(
        "identifier_as_predictor", "warning", "These predictors look like patients’ numbers"
    ),
    "coded": Finding(
        "codes_as_numbers",
        "note",
        "These predictors hold a few whole numbers, and were taken as quantities, since the "
        "dictionary gives them no levels",
    ),
    "site": Finding(
        "missing_by_site",
        "warning",
        "These predictors are almost wholly missing at some sites, so a gap tells the site",
    ),
}


def _sites(sheet: Sheet, rows: pd.Index) -> pd.Series | None:
    for position, name in enumerate(sheet.table.columns):
        if suspects.SITE.search(name):
            return pd.Series(sheet.table.text_at(position)[0][rows], rows)
    return None


def look_at_external(
    development: Loaded,
    loaded: Loaded,
    names: Collection[str],
    settled: Collection[str],
    where: str,
    same_ids: bool | None,
) -> None:
    """`names` are predictors that are not derived. The user gave the units of the `settled`."""
    ours, theirs = development.cohort, loaded.cohort
    names = [name for name in names if name in ours.frame and name in theirs.frame]
    for name in (n for n in names if ours.variables[n].type == "continuous" and n not in settled):
        a, b = (cohort.frame[name].dropna().to_numpy() for cohort in (ours, theirs))
        a, b = a[a > 0][:: 1 + len(a) // 20_000], b[b > 0][:: 1 + len(b) // 20_000]
        if min(len(a), len(b)) < 20 or 1 / 1.8 < (ratio := np.median(b) / np.median(a)) < 1.8:
            continue
        apart, rescaled = (ks_2samp(a, b / by, method="asymp").statistic for by in (1, ratio))
        seen = (
            f"{name} has a median of {np.median(b):.3g} in {loaded.file}, and of "
            f"{np.median(a):.3g} in {development.file}"
        )
        if apart > 0.85 and rescaled < 0.35:
            loaded.problems.append(
                f"{where}: {seen}, which looks like another unit. Convert it in this cohort's "
                "`derive`. If the unit is the same, say so in its `dictionary`: "
                f"`{name}: {{unit: ...}}`."
            )
        elif apart > 0.5 and max(ratio, 1 / ratio) > 4:
            loaded.findings.append(
                Finding("other_unit", "warning", f"{seen}. Check that the unit is the same.")
            )
    if loaded.sha256 == development.sha256:
        message = (
            f"The external cohort {theirs.name} is the development data, so it validates nothing."
        )
        loaded.findings.append(Finding("not_external", "warning", message))
    if same_ids and (ours.ids is None or theirs.ids is None):
        raise InputError(f"{where}: `same_ids` needs an `id` that both files have. Add it.")
    if same_ids and theirs.ids is not None:
        shared = theirs.ids.isin(ours.ids).to_numpy()
    elif same_ids is None and loaded.sha256 != development.sha256:
        shared = duplicates.in_both(ours, theirs, names)
    else:
        return
    if not len(rows := np.sort(theirs.frame.index[shared])):
        return
    values = [None] * len(rows) if theirs.ids is None else theirs.ids[rows].tolist()
    remedy = "Exclude them from one."
    if not same_ids:
        remedy += f" If they are other patients, say `same_ids: false` at {where}."
    fault = Fault(
        loaded.table, "", rows, values, "is in both the development and the validation data", remedy
    )
    if ours.ids is not None and theirs.ids is not None:
        loaded.problems.append(fault)
    else:
        message = (
            f"In {loaded.file}, {len(rows):,} of the rows match a development row in every "
            "predictor and the outcome, beyond chance. "
            "If they are the same patients, the validation is too kind."
        )
        loaded.add_finding(Finding("in_both_cohorts", "warning", message), fault)


def _names(names: list[str]) -> str:
    more = f" and {len(names) - 8:,} more" if len(names) > 8 else ""
    return ", ".join(names[:8]) + more
