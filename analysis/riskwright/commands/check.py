"""Every problem in a study and its data, with no fitting."""

import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from riskwright.cohort import LoadedCohort
from riskwright.cohort.reading.faults import Fault, Problem, Refusal
from riskwright.commands.authors_files import manuscript_of
from riskwright.commands.check_quotes import check_quote
from riskwright.errors import InputError
from riskwright.planning.build import make_plans
from riskwright.render.prose.findings.base import message_of, worded
from riskwright.results import Finding
from riskwright.results.findings.data import Draft
from riskwright.study import load_study


@dataclass(frozen=True)
class CheckResult:
    """What `check` found in a study and its data. Print it for a summary.

    Attributes
    ----------
    problems : list
        The errors that would stop a run. `str` of each gives its message. The list is empty if the
        study is ready to run.
    findings : list of Finding
        The warnings and notes, which do not stop a run and are repeated in its report. Each has a
        `code`, a `severity` and a `message`.
    cells : DataFrame
        One row for each cell of the data that is wrong or doubtful. The columns are `file`, `row`
        (counted from 1), `column`, `value`, `severity` and `problem`.
    finding_cells : dict
        For each finding, the cells that it is about, or None.
    cohorts : list of str
        A sentence for each cohort, which counts its analysed rows and its events.
    hint : str
        Advice that applies to all the problems together. It may be empty.
    strongest : dict of str to float
        The few predictors that predict the outcome best on their own, each with its AUC. Check that
        each was known at the moment of prediction.
    """

    problems: list[Problem] = field(default_factory=list)
    finding_cells: dict[Finding, Fault | None] = field(default_factory=dict)
    cohorts: list[str] = field(default_factory=list)
    hint: str = ""
    strongest: dict[str, float] = field(default_factory=dict)

    @classmethod
    def of(cls, error: InputError) -> CheckResult:
        if isinstance(error, Refusal):
            return cls(error.problems, error.finding_cells, hint=error.hint)
        return cls(list(str(error).splitlines()))

    @property
    def findings(self) -> list[Finding]:
        return worded(self.finding_cells)

    @property
    def cells(self) -> pd.DataFrame:
        faults = [("error", p) for p in self.problems if isinstance(p, Fault)]
        faults += [("warning", fault) for fault in self.finding_cells.values() if fault]
        rows = (
            (f.table.name, row + 1, f.column, value, severity, f.problem)
            for severity, f in faults
            for row, value in zip(f.rows, f.values, strict=True)
        )
        return pd.DataFrame(rows, columns=["file", "row", "column", "value", "severity", "problem"])

    def __str__(self) -> str:
        lines = [*self.cohorts, *(f"Error: {problem}" for problem in self.problems)]
        lines += filter(None, [self.hint])
        for finding, fault in sorted(
            self.finding_cells.items(), key=lambda d: d[0].severity != "warning"
        ):
            said = f"{finding.severity.capitalize()} [{finding.code}]: {message_of(finding)}"
            lines.append(textwrap.fill(said, 100, subsequent_indent="    "))
            if fault:
                lines += [f"    At {fault.places()}.", f"    {fault.remedy}"]
        if self.strongest:
            lines.append(
                "These predictors are the strongest on their own. Was each known at the moment "
                "of prediction?"
            )
            lines += (f"    {name}: AUC {auc:.2f}" for name, auc in self.strongest.items())
        if count := len(self.problems):
            lines.append(f"{count} problem{'s' if count > 1 else ''} to put right.")
        elif Draft() in self.finding_cells:
            lines.append(
                "No errors, but the study is still a draft. Read its predictors, and then remove "
                "`draft: true`."
            )
        else:
            lines.append("Ready to run.")
        return "\n".join(lines)

    __repr__ = __str__


def check(study: str | Path | Mapping[str, Any], data: Any = None) -> CheckResult:
    """Check a study and its data as `run` does first, without fitting a model.

    It also checks the live numbers in the study's `manuscript`, as far as that needs no results.

    Parameters
    ----------
    study : str, Path or mapping
        The path of a study file, or a mapping with the same keys.
    data : DataFrame, str or Path, optional
        The development data, in place of the study's own `data`.

    Returns
    -------
    CheckResult
        Its `problems` would stop a run, and its `findings` would not. `cells` is a data frame with
        a row for each wrong or doubtful cell. Bad input is reported here, and is not raised.
    """
    try:
        plans = make_plans(loaded := load_study(study, data))
        slips = manuscript_of(loaded).slips(partial(check_quote, plans[0]))
    except InputError as error:
        return CheckResult.of(error)
    cohorts = [each for plan in plans for each in (plan.development, *plan.externals)]
    what = plans[0].kind.event_phrase
    sizes = [_size(each, what) for each in (plans[0].development, *plans[0].externals)]
    finding_cells = {finding: at for each in cohorts for finding, at in each.finding_cells.items()}
    return CheckResult([*slips], finding_cells, sizes, strongest=plans[0].development.strongest)


def _size(loaded: LoadedCohort, event: str) -> str:
    cohort = loaded.cohort
    said = f"{loaded.file}: {len(cohort):,} of {loaded.rows:,} rows are analysed"
    events = cohort.outcome.event_count()
    said += "." if events is None else f", and {events:,} have {event}."
    return (
        said
        if cohort.units is None
        else f"{said} They belong to {cohort.units.max() + 1:,} patients."
    )
