"""What is doubtful in a cohort's values. docs/reference/findings.md gives each rule."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.stats import ks_2samp

from riskwright.cohort.checks import duplicates, heuristics
from riskwright.cohort.cohort import LoadedCohort
from riskwright.cohort.reading.columns import out_of_range_texts
from riskwright.cohort.reading.faults import Fault, Remark
from riskwright.cohort.reading.redcap import UNFILLED
from riskwright.cohort.reading.sheet import Sheet
from riskwright.errors import InputError
from riskwright.results.findings.data import (
    CodesAsNumbers,
    ConstantPredictors,
    DuplicateRows,
    GivesOutcomeAway,
    IdentifiersAsPredictors,
    InBothCohorts,
    MissingBySite,
    MoreGiveOutcomeAway,
    NotExternal,
    OtherUnit,
    OutOfRange,
    SuspectedCode,
    UnfilledForm,
)
from riskwright.study.schema import StudyFile

MANY_COPIES = 0.01


def check_values(loaded: LoadedCohort, sheet: Sheet, times: Collection[str]) -> None:
    """Report codes for missing values, values out of range and unfilled forms, in `loaded`.

    `times` are the outcome's columns. A 999 in them is only a warning, since follow-up may end on
    day 999.
    """
    rows, coded = loaded.cohort.frame.index.to_numpy(), []
    for name in sheet.from_file:
        variable = sheet.variables[name]
        if count := sheet.read_as_missing[name].get(UNFILLED):
            coded.append((name, count))
        if variable.type != "continuous":
            continue
        values, (low, high) = sheet.column(name, "").to_numpy()[rows], variable.limits
        named = heuristics.labelled_missing(values, variable.labels)
        for code in heuristics.missing_codes(values, name, variable.labels):
            if np.isfinite(high if code > 0 else low):
                continue
            remedy = (
                f"If it means a missing value, say `{name}: {{missing: [{code:g}]}}` in the "
                "dictionary. If it is real, give the variable a `range` that allows the value."
            )
            at = np.sort(rows[values == code])
            if code in named:
                problem = f"is labelled {variable.labels.get(f'{code:g}')!r}"
            else:
                problem = (
                    "stands apart from the other values, and looks like a code for a missing value"
                )
            fault = Fault(sheet.table, sheet.heading(name), at, [code] * len(at), problem, remedy)
            if code in (*heuristics.SURE_CODES, *named) and name not in times:
                loaded.problems.append(fault)
            else:
                loaded.add_finding(
                    SuspectedCode(
                        file=loaded.file,
                        variable=name,
                        value=code,
                        rows=len(at),
                        label=variable.labels.get(f"{code:g}") if code in named else None,
                    ),
                    fault,
                )
    outside = [
        name
        for name, counts in sheet.read_as_missing.items()
        if sheet.variables[name].out_of_range == "missing"
        and counts.keys() & out_of_range_texts(sheet.variables[name])
    ]
    if outside:
        loaded.findings.append(OutOfRange(file=loaded.file, variables=outside))
    if coded:
        loaded.findings.append(
            UnfilledForm(
                file=loaded.file,
                rows=max(n for _, n in coded),
                variables=[name for name, _ in coded],
            )
        )


def check_copies(loaded: LoadedCohort, sheet: Sheet, identifier: str | None) -> LoadedCohort:
    """Report rows that are exact copies, and return the cohort.

    If there are many, each row and its copies become one patient, so that cross-validation never
    puts them in different folds.
    """
    cohort = loaded.cohort
    own = [sheet.heading(n) for n in cohort.frame if n in sheet.from_file]
    renamed = replace(cohort, frame=cohort.frame.copy(deep=False))
    renamed.frame.columns = list(map(sheet.heading, cohort.frame))
    named = identifier and sheet.table.has(heading := sheet.heading(identifier))
    first = duplicates.first_of_copies(sheet.table, renamed, own, heading if named else None)
    if not len(copies := np.flatnonzero(first != np.arange(len(first)))):
        return loaded
    rows = cohort.frame.index.to_numpy()
    if grouped := len(copies) > MANY_COPIES * len(cohort) and cohort.ids is None:
        cohort = replace(cohort, units=pd.factorize(first)[0])

    pairs = np.sort([rows[copies], rows[first[copies]]], axis=0)
    earlier, later = pairs[:, np.argsort(pairs[1])]
    remedy = (
        "To drop the copies, add to the study file `exclude: [{duplicates: true, reason: Entered "
        "twice}]`."
    )
    same = [Remark(f"the same as row {row + 1}") for row in earlier]
    loaded.add_finding(
        DuplicateRows(file=loaded.file, rows=len(copies), grouped=grouped),
        Fault(sheet.table, "", later, same, "", remedy),
    )
    return replace(loaded, cohort=cohort)


def check_predictors(
    loaded: LoadedCohort, sheet: Sheet, names: Collection[str], spec: StudyFile
) -> None:
    """Report predictors that are constant, leak the outcome, or look like ids or codes."""
    cohort, cluster = loaded.cohort, spec.cluster
    undated = {name: cohort.frame[name] for name in names if cohort.variables[name].type != "date"}
    if leakage := spec.outcome.leakage(cohort.outcome, undated):
        loaded.strongest.update(leakage.strongest(names))
    sites = cohort.frame[cluster] if cluster else _sites(sheet, cohort.frame.index)
    constant, identifiers, coded, leaks, by_site = [], [], [], {}, {}
    for name in names:
        column, variable = cohort.frame[name], cohort.variables[name]
        label = variable.label or name
        if variable.type == "date" or not len(known := column.dropna()):
            continue
        if (known == known.iloc[0]).all():
            constant.append(label)
        if leakage and (evidence := leakage.evidence.get(name)):
            leaks[label] = evidence
        if sites is not None and (lacking := heuristics.sites_without(column.isna(), sites)):
            by_site[label] = lacking
        stated = sheet.recipe.dictionary.get(name)
        if (
            variable.type == "continuous"
            and name in sheet.from_file
            and not (stated and stated.type)
        ):
            values = known.to_numpy()
            if heuristics.looks_coded(values, 7) and np.ptp(values) > 1:
                coded.append(label)
            elif not (values % 1).any() and heuristics.looks_like_id(name, known):
                identifiers.append(label)
    loaded.findings.extend(GivesOutcomeAway(predictor=n, leak=leaks[n]) for n in list(leaks)[:8])
    if more := list(leaks)[8:]:
        loaded.findings.append(MoreGiveOutcomeAway(predictors=more))
    if constant:
        loaded.findings.append(ConstantPredictors(predictors=constant))
    if identifiers:
        loaded.findings.append(IdentifiersAsPredictors(predictors=identifiers))
    if coded:
        loaded.findings.append(CodesAsNumbers(predictors=coded))
    if by_site:
        lacking_at = {label: count for label, (count, _) in by_site.items()}
        total = max(total for _, total in by_site.values())
        loaded.findings.append(MissingBySite(sites=total, lacking=lacking_at))


def _sites(sheet: Sheet, rows: pd.Index) -> pd.Series | None:
    for position, name in enumerate(sheet.table.columns):
        if heuristics.SITE.search(name):
            return pd.Series(sheet.table.text_at(position)[0][rows], rows)
    return None


def check_external(
    development: LoadedCohort,
    loaded: LoadedCohort,
    names: Collection[str],
    settled: Collection[str],
    where: str,
    same_ids: bool | None,
) -> None:
    """Report an external cohort's other units, and patients who are also in development.

    `names` are the predictors that are not derived. `settled` are those whose unit the user has
    stated for this cohort, so they are not compared.
    """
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
                OtherUnit(
                    variable=name,
                    file=loaded.file,
                    median=float(f"{np.median(b):.3g}"),
                    development_file=development.file,
                    development_median=float(f"{np.median(a):.3g}"),
                )
            )
    if loaded.sha256 == development.sha256:
        loaded.findings.append(NotExternal(cohort=theirs.name))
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
    remedy = "Exclude them from one of the two cohorts."
    if not same_ids:
        remedy += f" If they are other patients, say `same_ids: false` at {where}."
    fault = Fault(
        loaded.table, "", rows, values, "is in both the development and the validation data", remedy
    )
    if ours.ids is not None and theirs.ids is not None:
        loaded.problems.append(fault)
    else:
        loaded.add_finding(InBothCohorts(file=loaded.file, rows=len(rows)), fault)
