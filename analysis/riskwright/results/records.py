"""The four kinds of result, and one run's collection of them."""

from dataclasses import asdict, dataclass, field, fields
from typing import Any, Literal

import pandas as pd

NAN = float("nan")
FORMAT = 1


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

    def __post_init__(self) -> None:
        """Plain floats, so that a run's own results act as stored ones do."""
        for name in ("estimate", "se", "lower", "upper", "p"):
            object.__setattr__(self, name, float(getattr(self, name)))


COLUMNS = [column.name for column in fields(Estimate)]
KEY = COLUMNS[: COLUMNS.index("threshold") + 1]


@dataclass(frozen=True, kw_only=True)
class Curve:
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
class Table:
    """Facts that are not estimates, as rows of plain values. Tables of one name are joined."""

    name: str
    rows: list[dict[str, Any]]


@dataclass(frozen=True)
class Finding:
    """Something that a reader should know before trusting the numbers. Codes are stable."""

    code: str
    severity: Literal["note", "warning"]
    message: str


@dataclass(frozen=True)
class Attachment:
    """A file of the output folder. One that holds patient rows has a path under private/."""

    path: str
    content: bytes


Result = Estimate | Curve | Table | Finding | Attachment


@dataclass
class Results:
    run: dict[str, Any] = field(default_factory=dict)
    records: list[Estimate] = field(default_factory=list)
    curves: list[Curve] = field(default_factory=list)
    tables: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    attachments: list[Attachment] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)  # for whoever started the run; never stored

    def add(self, result: Result) -> None:
        match result:
            case Estimate():
                self.records.append(result)
            case Curve():
                self.curves.append(result)
            case Table():
                self.tables.setdefault(result.name, []).extend(result.rows)
            case Finding() if result not in self.findings:
                self.findings.append(result)
            case Attachment():
                self.attachments.append(result)

    @property
    def estimates(self) -> pd.DataFrame:
        """Every estimate, with the columns of estimates.csv."""
        frame = pd.DataFrame(map(asdict, self.records), columns=COLUMNS)
        return frame.astype({"horizon": float, "threshold": float, "n": "Int64", "events": "Int64"})

    def select(self, **key: object) -> list[Estimate]:
        return [e for e in self.records if all(getattr(e, k) == v for k, v in key.items())]

    def get(self, measure: str, **key: object) -> Estimate:
        """The one estimate that matches. Unless named, group, variant and split are empty."""
        found = self.select(measure=measure, **{"group": "", "variant": "", "split": "", **key})
        if len(found) != 1:
            raise KeyError(f"{len(found)} estimates of {measure} match {key}")
        return found[0]

    def __repr__(self) -> str:
        return f"<Results: {len(self.records)} estimates, {len(self.findings)} findings>"
