"""Which rows are left out, and the count for each reason."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from riskwright.arrays import Flags
from riskwright.cohort.expressions.expression import Expression
from riskwright.cohort.expressions.values import Refused
from riskwright.cohort.reading.sheet import Sheet
from riskwright.errors import InputError
from riskwright.results import Finding
from riskwright.results.findings.data import ExclusionUndecided, OutcomeMissing
from riskwright.study.schema import Exclusion


@dataclass(frozen=True)
class Rule:
    spec: Exclusion
    where: str
    condition: Expression | None

    @classmethod
    def of(cls, spec: Exclusion, where: str) -> Rule:
        return cls(spec, where, None if spec.when is None else Expression(spec.when, where))

    @property
    def columns(self) -> list[str]:
        named = filter(None, [self.spec.whole, self.spec.after_first, self.spec.order])
        return [*(self.condition.columns if self.condition else []), *named]


@dataclass
class Flow:
    kept: Flags
    steps: list[tuple[str, int]] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    left: list[Flags] = field(default_factory=list)  # the rows behind each step
    met: list[tuple[Flags, bool]] = field(default_factory=list)  # by rule; and if indeterminate

    def among(self, rows: Flags) -> list[tuple[str, int]]:
        pairs = zip(self.steps, self.left, strict=True)
        return [(reason, int((left & rows).sum())) for (reason, _), left in pairs]

    def unanswered(self) -> Flags:
        """The rows that were left out only because their test gave no result."""
        no_result, other = np.zeros_like(self.kept), np.zeros_like(self.kept)
        for rows, indeterminate in self.met:
            if indeterminate:
                no_result |= rows
            else:
                other |= rows
        return no_result & ~other

    def exclude(self, rows: Flags, reason: str) -> None:
        self.left.append(rows & self.kept)
        self.steps.append((reason, int((rows & self.kept).sum())))
        self.kept &= ~rows

    def apply(self, rule: Rule, sheet: Sheet, predictors: Iterable[str]) -> None:
        """Exclude a rule's rows. A group is judged on all its rows, even those already excluded."""
        if rule.condition is not None:
            rows = self._when(rule, rule.condition, sheet)
        elif rule.spec.missing_over is not None:
            rows = _share_missing(sheet, predictors, rule.where) > rule.spec.missing_over
        elif rule.spec.duplicates:
            rows = pd.Series(sheet.table.fingerprints()).duplicated().to_numpy()
        else:
            rows = self._after_first(rule, sheet)
        self.met.append((rows, rule.spec.indeterminate))
        self.exclude(rows, rule.spec.reason)

    def exclude_missing_outcomes(self, missing: Flags, file: str) -> None:
        if count := int((missing & self.kept).sum()):
            share = count / self.kept.sum()
            self.findings.append(
                OutcomeMissing(
                    severity="warning" if share > 0.05 else "note",
                    file=file,
                    rows=count,
                    percent=100 * share,
                )
            )
            self.exclude(missing, "The outcome is missing")

    def _when(self, rule: Rule, condition: Expression, sheet: Sheet) -> Flags:
        try:
            holds = sheet.evaluate(condition, self.kept).truth()
        except Refused as refusal:
            raise InputError(f"{condition.where}: {refusal}.") from None
        rows = holds == 1
        if rule.spec.whole:
            groups, least = self._groups(rule.spec.whole, rule, sheet), rule.spec.share
            shares = pd.Series(rows).groupby(groups).transform("mean")
            rows = (shares >= least if least else shares > 0).to_numpy()
        if unknown := int((np.isnan(holds) & self.kept & ~rows).sum()):
            self.findings.append(
                ExclusionUndecided(file=sheet.table.name, reason=rule.spec.reason, rows=unknown)
            )
        return rows

    def _after_first(self, rule: Rule, sheet: Sheet) -> Flags:
        groups, name = self._groups(str(rule.spec.after_first), rule, sheet), str(rule.spec.order)
        order = sheet.column(name, rule.where)
        if order.dtype.kind not in "fM":
            raise InputError(
                f"{rule.where}: `order` must be dates or numbers, and {name!r} is not. Name a "
                "column such as the visit's date."
            )
        first = order == order.groupby(groups).transform("min")
        each = (
            pd.DataFrame({"first": first, "unordered": order.isna(), "row": 1, "kept": self.kept})
            .groupby(groups)
            .transform("sum")
        )
        several = each.row > 1
        if (
            unclear := several & (each.kept > 0) & ((each["first"] > 1) | (each.unordered > 0))
        ).any():
            raise InputError(
                f"{sheet.table.where(int(unclear.argmax()), name)}: which row of this "
                f"{rule.spec.after_first} came first is unclear, as their order is tied or "
                "missing. Use a column that tells, such as a time or a sequence number."
            )
        return (several & ~first).to_numpy()

    def _groups(self, name: str, rule: Rule, sheet: Sheet) -> pd.Series:
        codes = sheet.groups(name, rule.where)
        if (missing := (codes < 0) & self.kept).any():
            raise InputError(
                f"{sheet.table.where(int(missing.argmax()), name)}: the exclusion "
                f"“{rule.spec.reason}” needs this value. Fill it in, or exclude such rows first."
            )
        return pd.Series(np.where(codes < 0, -1 - np.arange(len(codes)), codes))


def _share_missing(sheet: Sheet, predictors: Iterable[str], where: str) -> np.ndarray:
    missing = sheet.missing_in_sources(predictors, where)
    return np.mean(missing, axis=0) if missing else np.zeros(sheet.table.rows)
