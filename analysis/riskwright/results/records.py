"""The four kinds of result, and one run's collection of them."""

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, Literal

import pandas as pd

from riskwright.results.names import file_stems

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
    content: bytes | Callable[[], Iterable[pd.DataFrame]]  # or a long CSV table, in parts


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

    def add_outcome(self, name: str, other: Results) -> None:
        """Another outcome's tables are kept apart, and its files get folders of their own."""
        earlier = [row["name"] for row in self.tables.get("other_outcomes", [])]
        label, stem = other.tables["outcome"][0]["label"], file_stems([*earlier, name])[name]
        self.records += other.records
        self.curves += other.curves
        for finding in (finding for finding in other.findings if finding not in self.findings):
            self.add(replace(finding, message=f"For “{label}”: {finding.message}"))
        for row in other.tables.pop("r_check", []):
            self.add(Table("r_check", [row | {"quantity": f"{label}: {row['quantity']}"}]))

        def moved(path: str) -> str:
            folder, _, file = path.rpartition("/")
            return f"{folder}/{stem}/{file}"

        self.attachments += [replace(each, path=moved(each.path)) for each in other.attachments]
        for model in other.tables["models"]:
            model["file"] = model["file"] and moved(model["file"])
        self.add(Table("other_outcomes", [{"name": name, "tables": other.tables}]))

    def of_outcome(self, name: str | None = None) -> Results:
        """The results of one outcome: by default, the study's main one."""
        others = {row["name"]: row["tables"] for row in self.tables.get("other_outcomes", [])}

        def belongs(result: Estimate | Curve) -> bool:
            return result.outcome == name if name else result.outcome not in others

        records, curves = list(filter(belongs, self.records)), list(filter(belongs, self.curves))
        return Results(
            self.run, records, curves, others[name] if name else self.tables, self.findings
        )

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
