"""Who is still at risk on a date."""

import json
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from riskwright.analyses.surveillance.at_risk import PRIVATE_DEFINITIONS
from riskwright.arrays import Flags, Floats
from riskwright.cohort.endpoints.follow_up import FollowUpReader
from riskwright.cohort.reading.sheet import Sheet
from riskwright.commands.predict import SIMULATED, identify, open_sheet, score
from riskwright.errors import InputError, listing, suggest
from riskwright.kernels.survival.time_distributions import FAMILIES
from riskwright.models.stored.loading import load_model
from riskwright.models.survival.hazards import FittedHazards
from riskwright.models.survival.remaining_risk import Outlook, Timing, rule_problem, staying
from riskwright.results import Results, read_results
from riskwright.results.headcount import PATIENT, RECORD
from riskwright.results.storage.files import write_new
from riskwright.results.storage.folder import OutputFolder
from riskwright.results.storage.spreadsheet import frame_bytes, workbook_bytes
from riskwright.results.tables.cohort import OutcomeRow
from riskwright.results.tables.model import ModelRow
from riskwright.results.tables.surveillance import TimingRow, WatchRow
from riskwright.results.times import DAYS_IN, duration
from riskwright.study import Document, Variable
from riskwright.study.outcome import FollowUpSpec
from riskwright.study.schema import WatchSpec
from riskwright.validation.calendar import day_of

STAYS, LEAVES, UNKNOWN = "close follow-up", "removed", "not assessed"
COLUMNS = ("status", "start", "days", "risk", "score", "share_to_come", "remaining_risk", "note")


@dataclass(frozen=True)
class AtRiskList:
    """The list of patients at risk that `watch` made.

    Attributes
    ----------
    table : DataFrame
        The flagged patients who have had no event so far, and the patients who could not be
        assessed. `status` is "close follow-up", "not assessed" or "removed", and the rows are in
        that order. `days` is the time since the patient's `start`. `share_to_come` is the
        proportion of all events that occur later than that. For a model of risks, `remaining_risk`
        is the chance of the event by the horizon, given none so far.
    summary : list of str
        Sentences that count the patients and state the rule that was used.
    """

    table: pd.DataFrame
    summary: list[str]

    def write(self, out: str | Path) -> None:
        """Write the list to a new CSV or Excel file.

        Parameters
        ----------
        out : str or Path
            The file, whose name ends in .csv or .xlsx. An existing file is never replaced, because
            someone may have written notes in it.

        Raises
        ------
        InputError
            If the name has another ending, or if the file exists or can't be written.
        """
        out = Path(out)
        if (suffix := out.suffix.lower()) not in (".csv", ".xlsx"):
            raise InputError(f"--out: end the name in .csv or .xlsx, not {out.name!r}.")
        content = (
            frame_bytes(self.table)
            if suffix == ".csv"
            else workbook_bytes(self.table, self.summary)
        )
        try:
            out.parent.mkdir(parents=True, exist_ok=True)
            write_new(out, content)
        except OSError as error:
            raise InputError(
                f"Can't write {out}: {error.strerror}. Choose another --out."
            ) from error


def watch(
    folder: str | Path,
    data: Any,
    on: str | date,
    *,
    start: str | None = None,
    model: str | None = None,
    threshold: float | None = None,
    cut_off: float | None = None,
    share_to_come: float | None = None,
    capacity: int | None = None,
) -> AtRiskList:
    """List the patients who are still at risk on a date, by a time-to-event study's model.

    A patient is flagged if their prediction is at or above `threshold`. A flagged patient stays
    under close follow-up for as long as they meet each of `cut_off`, `share_to_come` and `capacity`
    that is set. Events after the date are ignored. A setting that you leave out is taken from
    `watch` in the study file.

    Parameters
    ----------
    folder : str or Path
        The output folder of a study with a time-to-event outcome.
    data : DataFrame, str or Path
        The patients who are being followed now, or the path of their file.
    on : str or date
        The date of the list, such as "2020-01-31".
    start : str, optional
        The column of dates on which follow-up started. By default it is the outcome's `start`.
    model : str, optional
        The name of the model that flags patients.
    threshold : float, optional
        The risk or score at or above which a patient is flagged.
    cut_off : float, optional
        The lowest remaining risk at which a patient stays on the list.
    share_to_come : float, optional
        The lowest proportion of events still to come at which a patient stays on the list.
    capacity : int, optional
        The most patients to keep. Those at the highest risk are kept.

    Returns
    -------
    AtRiskList
        The list as `table`, and its `summary`.

    Raises
    ------
    InputError
        If the study's outcome has no time or no unit, if there is no column of start dates, if a
        setting is not valid, or if the data can't be read.
    """
    results = read_results(folder)
    if not results.rows(WatchRow):
        raise InputError(
            f"{folder} is a study of a binary outcome. An at-risk list needs a study whose "
            "`outcome` has a `time`."
        )
    settings, (about,) = results.rows(WatchRow)[0].model_dump(), results.rows(OutcomeRow)
    if settings["variables"] is None:  # they could name a patient
        settings = json.loads(*OutputFolder(Path(folder)).unchanged(PRIVATE_DEFINITIONS).values())
    rule = {
        "model": model,
        "threshold": threshold,
        "cut_off": cut_off,
        "share_to_come": share_to_come,
        "capacity": capacity,
    }
    chosen, flagging = _rule(results, on, {k: v for k, v in rule.items() if v is not None})
    spec = FollowUpSpec.model_validate(results.settings.outcome)
    if (start := start or spec.start) is None:
        raise InputError(
            "The study has no `start` date. Use --start to name the column of dates on which "
            "follow-up started."
        )
    if about.unit is None:
        raise InputError(
            "The study's times have no unit. Give its `outcome` a `unit`, and run it again."
        )
    stored, fitted = _load(Path(folder), flagging) if flagging.fitted else (None, None)
    variables = {n: Variable.model_validate(v) for n, v in settings["variables"].items()}
    variables[start] = variables.get(start, Variable()).with_changes(type="date")
    # Today's file may hold values of the outcome that the cohort did not.
    variables |= {
        name: variables[name].with_changes(levels=None, labels={}) for name in spec.columns
    }
    derive, identifier = settings["derive"], results.settings.id
    if stored:
        variables, derive = variables | stored.variables, derive | stored.derive
    wanted = [*(stored.inputs if stored else flagging.predictors), *spec.columns, start, identifier]
    sheet = open_sheet(data, variables, derive, wanted, "the study")
    if sheet.column(start, "--start").dtype.kind != "M":
        raise InputError(f"--start: {start!r} must be a column of dates.")
    starts = day_of(sheet.column(start, "--start"))
    if stored and fitted:
        values, notes = score(stored, fitted, sheet, "the model")
    else:
        values, notes = _given(sheet, flagging, results.run["study"])
    table = identify(sheet, identifier, "the study", COLUMNS).assign(
        status=UNKNOWN, start=sheet.column(start, "").dt.date
    )
    table = table.assign(days=day_of(chosen.dates[0]) - starts, **{flagging.scale: values[:, -1]})
    spec = spec.model_copy(update={"start": start})
    reader = FollowUpReader(sheet, spec, "the study's outcome", spec, about.unit)
    over, endpoint_notes, remark = _ended(reader, table["days"].to_numpy(), DAYS_IN[about.unit])
    outlook = Outlook(values[:, -1], flagging.scale == "risk")
    if stored and fitted:
        frame = pd.DataFrame({name: sheet.column(name, "") for name in stored.inputs}, table.index)
        scorable = ~np.isnan(outlook.values)
        if isinstance(fitted, FittedHazards) and scorable.any():  # other rows borrow a patient
            outlook = Outlook.of(
                fitted, frame.take(np.where(scorable, table.index, scorable.argmax())), True
            )
    timing = Timing.read(results.rows(TimingRow)[0].model_dump())
    ids = table.drop(columns=["row", *COLUMNS], errors="ignore")
    noun = RECORD if ids.dropna().duplicated().any() else PATIENT
    listed, counts = _list(table, over, chosen, timing, outlook, DAYS_IN[about.unit], noun)
    listed["note"] = (
        (endpoint_notes + notes).str.removesuffix("; ").mask(np.isnan(starts), "no start date")
    )
    return AtRiskList(
        listed.reset_index(drop=True),
        [*counts, *_method(results, flagging, chosen, timing, outlook), *remark],
    )


def _rule(results: Results, on: str | date, given: dict[str, Any]) -> tuple[WatchSpec, ModelRow]:
    models = {row.name: row for row in results.rows(ModelRow)}
    rule = results.rows(WatchRow)[0].rule
    if (name := given.get("model", rule["model"])) not in models:
        raise InputError(f"--model: there is no model {name!r}. {suggest(name, models)}")
    are_risks = models[name].scale == "risk"
    if name != rule["model"] and not (are_risks and models[rule["model"]].scale == "risk"):
        stated = results.settings.thresholds if are_risks else models[name].thresholds
        rule = rule | {"threshold": next(iter(stated), None), "cut_off": None}
    chosen = Document("the options").parse(WatchSpec, rule | given | {"dates": [on]})
    if problem := rule_problem(chosen, are_risks):
        raise InputError(f"--{problem[0].replace('_', '-')}: {problem[1]}")
    return chosen, models[name]


def _load(folder: Path, model: ModelRow) -> tuple[Any, Any]:
    if not model.file or not (folder / model.file).is_file():
        raise InputError(
            f"{folder} does not hold the stored model {model.name!r}. Run the study again."
        )
    return load_model(folder / model.file)


def _given(sheet: Sheet, model: ModelRow, study: dict[str, Any]) -> tuple[Floats, pd.Series]:
    if (column := study["models"][model.name].get("column")) is None:
        raise InputError(
            "--model: a published model is stored only once it is updated. Name one of its updates."
        )
    name = column if isinstance(column, str) else list(column.values())[-1]
    values = sheet.column(name, "the model")
    if model.scale == "risk" and (wrong := (values < 0) | (values > 1)).any():
        raise InputError(
            f"{sheet.table.where(int(wrong.argmax()), name)}: this is not a risk from 0 to 1. If "
            "the column holds percentages, divide them by 100."
        )
    notes = np.where(values.isna(), f"{name} missing", SIMULATED if study["simulated"] else "")
    return values.to_numpy()[:, None], pd.Series(notes, dtype=object)


def _ended(reader: FollowUpReader, days: Floats, unit: float) -> tuple[Flags, Any, list[str]]:
    """Return who had an event or a competing event by the date, with notes and remarks.

    The notes are for single rows, and the remarks are for the summary.
    """
    absent = [name for name in reader.spec.columns if not reader.sheet.offers(name)]
    if len(absent) == len(reader.spec.columns):
        remark = f"The file lacks {listing(absent)}, so nobody was taken to have had an event."
        return np.zeros(len(days), dtype=bool), "", [remark]
    return (
        np.floor(reader.first_events() * unit + 1e-6) <= np.nan_to_num(days),
        reader.blank_endpoint_notes(),
        [],
    )


def _list(
    table: pd.DataFrame,
    over: Flags,
    rule: WatchSpec,
    timing: Timing,
    outlook: Outlook,
    unit: float,
    noun: str,
) -> tuple[pd.DataFrame, list[str]]:
    """Return the rows of the list in order of urgency, and the sentences that count them."""
    scale = "risk" if outlook.are_risks else "score"
    elapsed, values = np.round(table["days"].to_numpy() / unit, 10), table[scale].to_numpy()
    reasons = {
        "had not started": elapsed < 0,
        "had had an event": over,
        "were past the horizon": elapsed > timing.horizon,
        "were not flagged": values < (-np.inf if rule.threshold is None else rule.threshold),
    }
    left_out = np.select(list(reasons.values()), list(reasons), "")
    rows = np.flatnonzero((left_out == "") & ~np.isnan(elapsed + values))
    after = timing.after(elapsed[rows])
    urgency = outlook.urgency(rows, elapsed[rows], after)
    stays = staying(rule, values[rows], after[0], urgency)
    table = table.assign(
        share_to_come=pd.Series(after[0], rows), days=table["days"].astype("Int64")
    )
    if scale == "risk":
        table["remaining_risk"] = pd.Series(urgency, rows)
    table.loc[rows, "status"] = np.where(stays, STAYS, LEAVES)
    order = rows[np.lexsort((-values[rows], -urgency, ~stays))]
    unknown = np.setdiff1d(np.flatnonzero(left_out == ""), rows)
    others = ", ".join(
        f"{n:,} {reason}" for reason in reasons if (n := np.count_nonzero(left_out == reason))
    )
    counts = [
        f"On {rule.dates[0]}, {stays.sum():,} of {len(rows):,} flagged {noun}s stay under close "
        "follow-up."
    ]
    if len(unknown):
        counts.append(f"{len(unknown):,} could not be assessed: see their notes.")
    if others:
        counts.append(f"Not listed, of {len(table):,} rows: {others}.")
    listed = np.concatenate([order[: stays.sum()], unknown, order[stays.sum() :]])
    return table.iloc[listed].copy(), counts


def _method(
    results: Results, model: ModelRow, rule: WatchSpec, timing: Timing, outlook: Outlook
) -> list[str]:
    """Return the sentences that say how the list was made and what its columns mean."""
    (about,) = results.rows(OutcomeRow)
    by = duration(timing.horizon, about.unit)
    conditions = {
        f"{model.scale} by {by} of {{:g}} or more": rule.threshold,
        "remaining risk of {:g} or more": rule.cut_off,
        "share of events to come of {:g} or more": rule.share_to_come,
        "among the {:,} most at risk": rule.capacity,
    }
    source = (
        f"the {FAMILIES[timing.onset.family].label} distribution"
        if timing.onset
        else "the study's cumulative incidence"
    )
    basis = (
        "if every patient's events come at that pace"
        if outlook.left is None
        else "by the model's own hazards"
    )
    simulated = " (simulated data)" if results.settings.simulated else ""
    lines = [
        f"Outcome: {about.label}. Model: {model.label}{simulated}.",
        f"Rule: {'; '.join(text.format(v) for text, v in conditions.items() if v is not None)}.",
        f"share_to_come is the share of all events that come later than this, by {source}. "
        "It is not a probability.",
    ]
    if outlook.are_risks:
        lines.append(
            f"remaining_risk is the chance of the event by {by}, given none so far, {basis}."
        )
    return lines
