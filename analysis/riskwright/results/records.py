"""The kinds of result, and one run's collection of them."""

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, cast

import pandas as pd

from riskwright.results.findings.base import Finding
from riskwright.results.names import file_stems
from riskwright.results.settings import Settings
from riskwright.results.tables.base import Row
from riskwright.results.tables.cohort import OutcomeRow
from riskwright.results.tables.model import ModelRow
from riskwright.results.tables.performance import RCheckRow

NAN = float("nan")
FORMAT = 2


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """One row of estimates.csv. The fields down to `threshold` are its key."""

    analysis: str
    model: str = ""
    outcome: str = ""
    sample: str = ""
    group: str = ""
    variant: str = ""
    split: str = ""
    measure: str
    term: str = ""
    horizon: float | None = None
    threshold: float | None = None
    estimate: float = NAN
    se: float = NAN
    lower: float = NAN
    upper: float = NAN
    p: float = NAN
    method: str = ""
    reason: str = ""
    n: int | None = None
    events: int | None = None
    df: float = NAN
    withheld: bool = False  # by `min_cell`

    def __post_init__(self) -> None:
        """Plain floats, so that a run's own results act as stored ones do."""
        for name in ("estimate", "se", "lower", "upper", "p", "df"):
            object.__setattr__(self, name, float(getattr(self, name)))

    @property
    def variants(self) -> list[str]:
        """The parts of `variant`, such as ["univariable", "per 10"]."""
        return self.variant.split("; ")

    @property
    def split_summary(self) -> bool:
        """Whether it sums up the folds, and is not that of one fold or site."""
        return self.analysis == "folds" and self.split in ("mean", "sd")


COLUMNS = [column.name for column in fields(Estimate)]
KEY = COLUMNS[: COLUMNS.index("threshold") + 1]


@dataclass(frozen=True, kw_only=True)
class Curve:
    """One line of a figure, with its 95% band if it has one."""

    name: str
    model: str = ""
    outcome: str = ""
    sample: str = ""
    group: str = ""
    term: str = ""
    horizon: float | None = None
    x: list[float]
    y: list[float]
    lower: list[float] | None = None
    upper: list[float] | None = None


@dataclass(frozen=True)
class Attachment:
    """A file of the output folder. One that holds patient rows has a path under private/."""

    path: str
    content: bytes | Callable[[], Iterable[pd.DataFrame]]  # or a long CSV table, in parts


Result = Estimate | Curve | Row | Finding | Attachment
Tables = dict[type[Row], list[Row]]


@dataclass
class Results:
    """All that a run found.

    Attributes
    ----------
    run
        What results/run.json holds: the study with its defaults, the data's hashes, the seed and
        the versions. `run["r_check"]` is "agrees", "disagrees", "failed" or "not run".
    estimates
        A data frame with the columns of results/estimates.csv. `get` gives one of its rows.
    curves
        The points of each curve in the report.
    findings
        What a reader should know before trusting the numbers, with the warnings first.
    notices
        Remarks on this run for whoever started it, such as that fits were reused. None is stored.
    """

    run: dict[str, Any] = field(default_factory=dict)
    records: list[Estimate] = field(default_factory=list)
    curves: list[Curve] = field(default_factory=list)
    tables: Tables = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    other_outcomes: dict[str, Tables] = field(default_factory=dict)  # their tables, by name
    attachments: list[Attachment] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)  # for whoever started the run; never stored

    def add(self, result: Result) -> None:
        """Put what an analysis yields in its place. A finding is kept once."""
        match result:
            case Estimate():
                self.records.append(result)
            case Curve():
                self.curves.append(result)
            case Row():
                self.tables.setdefault(type(result), []).append(result)
            case Finding() if result not in self.findings:
                self.findings.append(result)
            case Attachment():
                self.attachments.append(result)

    def rows[R: Row](self, table: type[R], /, **where: object) -> list[R]:
        """The rows of one table, given by their type, whose fields have the values in `where`."""
        rows = cast(list[R], self.tables.get(table, []))
        return [row for row in rows if all(getattr(row, k) == v for k, v in where.items())]

    @property
    def settings(self) -> Settings:
        """The study's settings that a report reads."""
        return Settings.model_validate(self.run["study"])

    def add_outcome(self, name: str, other: Results) -> None:
        """Another outcome's tables are kept apart, and its files get folders of their own."""
        label = other.rows(OutcomeRow)[0].label
        stem = file_stems([*self.other_outcomes, name])[name]
        self.records += other.records
        self.curves += other.curves
        for finding in (finding for finding in other.findings if finding not in self.findings):
            self.add(finding.model_copy(update={"other_outcome": label}))
        for check in other.rows(RCheckRow):
            self.add(check.model_copy(update={"quantity": f"{label}: {check.quantity}"}))

        def moved(path: str) -> str:
            folder, _, file = path.rpartition("/")
            return f"{folder}/{stem}/{file}"

        self.attachments += [replace(each, path=moved(each.path)) for each in other.attachments]
        for model in other.rows(ModelRow):
            model.file = model.file and moved(model.file)
        self.other_outcomes[name] = {t: r for t, r in other.tables.items() if t is not RCheckRow}

    def of_outcome(self, name: str | None = None) -> Results:
        """The results of one outcome: by default, the study's main one."""

        def belongs(result: Estimate | Curve) -> bool:
            return result.outcome == name if name else result.outcome not in self.other_outcomes

        records, curves = list(filter(belongs, self.records)), list(filter(belongs, self.curves))
        tables = self.other_outcomes[name] if name else self.tables
        return Results(self.run, records, curves, tables, self.findings)

    @property
    def estimates(self) -> pd.DataFrame:
        """Every estimate, with the columns of estimates.csv."""
        frame = pd.DataFrame(map(asdict, self.records), columns=COLUMNS)
        return frame.astype({"horizon": float, "threshold": float, "n": "Int64", "events": "Int64"})

    def select(self, **key: object) -> list[Estimate]:
        """Some rows of the estimates, as in `select(measure="auc")`.

        Parameters
        ----------
        **key
            The values of any columns of estimates.csv.

        Returns
        -------
        list of Estimate
            Every row that has all those values, in the file's order.
        """
        found = list(self.records)
        for column, value in key.items():
            found = [e for e in found if getattr(e, column) == value]
        return found

    def get(self, measure: str, **key: object) -> Estimate:
        """One row of the estimates, as in `get("auc", model="full", sample="cv")`.

        Parameters
        ----------
        measure
            Its name in the column `measure`.
        **key
            The values of other columns, enough to leave one row. Unless they are named, `group`,
            `variant` and `split` are taken as empty.

        Returns
        -------
        Estimate
            It has each column as an attribute, such as `estimate`, `lower` and `upper`.

        Raises
        ------
        KeyError
            If no row matches, or several do.
        """
        found = self.select(measure=measure, **{"group": "", "variant": "", "split": "", **key})
        if len(found) != 1:
            raise KeyError(f"{len(found)} estimates of {measure} match {key}")
        return found[0]

    def __repr__(self) -> str:
        return f"<Results: {len(self.records)} estimates, {len(self.findings)} findings>"
