"""Live numbers: a quote such as {{auc model=lasso sample=cv}} names a stored result."""

import re
import shlex
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from typing import Any, Self

from riskwright.errors import InputError, listing, suggest
from riskwright.render.prose import text
from riskwright.render.prose.markdown import Markdown
from riskwright.render.prose.sentences import SHOWN
from riskwright.render.reader import reversed_difference
from riskwright.render.tables.cohort.characteristics import quartiles
from riskwright.results import Estimate, Results
from riskwright.results.records import KEY
from riskwright.results.tables.cohort import (
    DEVELOPMENT,
    CharacteristicRow,
    FlowRow,
    OutcomeRow,
    Size,
    VariableRow,
)
from riskwright.results.times import duration

OF_COHORT = (
    *("patients", "records", "n", "events", "patients_with_event", "competing_events"),
    *("read", "excluded", "incomplete", "follow_up"),
)
OF_VARIABLE = ("median", "count", "missing")
# These describe the sites, and are not on their measure's scale.
SPREADS = {"I2": "{:.0%}", "tau": "{:.2f}", "sites": "{:.0f}"}
MAIN = {"group": "", "variant": "", "split": ""}  # unless a quote names them
NEAREST = 3


@dataclass(frozen=True)
class Quote:
    """What an author asked for. Its errors name no file or line."""

    name: str
    key: dict[str, Any]
    shown: str = "all"

    @classmethod
    def parse(cls, asked: str) -> Self:
        try:
            name, *pairs = shlex.split(asked)
            key: dict[str, Any] = dict(pair.split("=", 1) for pair in pairs)
            key |= {each: float(key[each]) for each in ("horizon", "threshold") if each in key}
        except ValueError:
            raise InputError(
                f"write {{{{{asked}}}}} as {{{{auc model=NAME sample=cv}}}}."
            ) from None
        shown = key.pop("show", "all")
        keys, forms = list(KEY), list(SHOWN)
        if name in OF_COHORT:
            keys, forms = ["cohort", "reason"], ["all", "percent"]
        elif name in OF_VARIABLE:
            keys, forms = ["cohort", "variable", "level"], ["all"]
        for given, valid in ((shown, forms), *((each, keys) for each in key)):
            if given not in valid:
                raise InputError(
                    f"{given!r} means nothing in {{{{{asked}}}}}. {suggest(given, valid)}"
                )
        return cls(name, key, shown)

    def __str__(self) -> str:
        key = self.key | ({} if self.shown == "all" else {"show": self.shown})
        pairs = (f"{name}={_value(value)}" for name, value in key.items())
        return Markdown(f"{{{{{' '.join([self.name, *pairs])}}}}}")


def _value(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    # Quotation marks between two braces keep a name from closing the quote.
    return re.sub(r"\}(?=\})", "}''", shlex.quote(str(value)))


@dataclass(frozen=True, eq=False)
class Numbers:
    """Answers quotes from a run's results, and finds the quote for an estimate."""

    results: Results

    def __call__(self, asked: str) -> str:
        """Return the text of a quote, or raise InputError."""
        quote = Quote.parse(asked)
        if quote.name in OF_COHORT:
            return text.grouped(self._of_cohort(quote))
        if quote.name in OF_VARIABLE:
            return text.grouped(self._of_variable(quote))
        found = self._one(quote)
        if text.NONE in (said := SHOWN[quote.shown](found)):
            why = found.reason or f"it has no `{quote.shown}`"
            raise InputError(f"{quote} has no value: {why}. Remove or change it.")
        if found.variant in SPREADS and quote.shown in ("all", "estimate") and not found.reason:
            return SPREADS[found.variant].format(found.estimate)
        return text.grouped(said)

    def quote(self, found: Estimate, shown: str = "all") -> Quote:
        """Return a short quote that picks just this estimate."""
        key = {name: getattr(found, name) for name in KEY if name != "measure"}
        key = {name: value for name, value in key.items() if value not in ("", None)}
        for name in (name for name in ("analysis", "outcome", "horizon") if name in key):
            fewer = {other: value for other, value in key.items() if other != name}
            if len(self._matching(Quote(found.measure, fewer))) == 1:
                key = fewer
        return Quote(found.measure, key, shown)

    @cached_property
    def _by_measure(self) -> dict[str, list[Estimate]]:
        """A difference between two models can be asked for either way round."""
        found: dict[str, list[Estimate]] = {}
        models = set(self.results.settings.models)
        for row in self.results.records:
            found.setdefault(row.measure, []).append(row)
            if re.fullmatch(r"(\w*auc|\w+_c|brier)_difference", row.measure) and row.term in models:
                found[row.measure].append(reversed_difference(row))
        return found

    def _matching(self, quote: Quote) -> list[Estimate]:
        rows = self._by_measure.get(quote.name, [])
        for name, value in (MAIN | quote.key).items():
            rows = [row for row in rows if getattr(row, name) == value]
        for name in ("model", "sample", "term"):  # the cohort's own, where there is one
            rows = [row for row in rows if not getattr(row, name)] or rows
        return rows

    def _one(self, quote: Quote) -> Estimate:
        if quote.name not in self._by_measure:
            names = [*sorted(self._by_measure), *OF_COHORT, *OF_VARIABLE]
            raise InputError(f"no estimate is named {quote}. {suggest(quote.name, names)}")
        if not (rows := self._matching(quote)):
            raise InputError(f"no estimate matches {quote}. The nearest: {self._nearest(quote)}")
        for name in (name for name in KEY if len({getattr(row, name) for row in rows}) > 1):
            offered = listing(dict.fromkeys(getattr(row, name) for row in rows))
            raise InputError(f"{quote} could be several estimates. Add its `{name}=`: {offered}.")
        return rows[0]

    def _nearest(self, quote: Quote) -> str:
        def distance(row: Estimate) -> tuple[float, bool]:
            asked = (MAIN | quote.key).items()
            apart = (
                1 - SequenceMatcher(None, str(value), str(own)).ratio() / 2
                for name, value in asked
                if (own := getattr(row, name)) != value
            )
            return sum(apart), row.sample == "apparent"

        rows = sorted(self._by_measure[quote.name], key=distance)[:NEAREST]
        return ", ".join(str(self.quote(row, quote.shown)) for row in rows)

    def _size(self, quote: Quote) -> Size:
        flows = self.results.rows(FlowRow)
        sizes: dict[str, Size | None] = {flow.cohort: flow for flow in flows}
        sizes |= {"holdout": flows[0].holdout, "training": flows[0].training}
        if (size := sizes.get(name := quote.key.get("cohort", DEVELOPMENT))) is None:
            names = [each for each in sizes if sizes[each]]
            raise InputError(f"{quote}: there is no cohort {name!r}. {suggest(name, names)}")
        return size

    def _of_cohort(self, quote: Quote) -> str:
        size = self._size(quote)
        counts: dict[str, Any] = dict(size) | {"records": size.n}
        if not size.repeats:
            counts["patients_with_event"] = size.events
        if isinstance(size, FlowRow):
            reasons = {step.reason: step.n for step in size.excluded}
            if (reason := quote.key.get("reason")) and reason not in reasons:
                raise InputError(
                    f"{quote}: no exclusion has that reason. {suggest(reason, reasons)}"
                )
            counts["excluded"] = reasons[reason] if reason else size.read - size.n
            if ended := size.follow_up:
                unit, median = self.results.rows(OutcomeRow)[0].unit, ended.median
                counts["follow_up"] = median and duration(float(f"{median:.3g}"), unit)
                counts["competing_events"] = ended.competing
        if (count := counts.get(quote.name)) is None:
            raise InputError(f"these results have no {quote}. Remove it, or run the study again.")
        if isinstance(count, str):
            return count
        whole = counts["read" if quote.name == "excluded" else "n"]
        return f"{text.share(count, whole)}%" if quote.shown == "percent" else f"{count:,}"

    def _of_variable(self, quote: Quote) -> str:
        rows = self.results.rows(
            CharacteristicRow, cohort=quote.key.get("cohort", DEVELOPMENT), column="all"
        )
        described, name = {row.variable: row for row in rows}, quote.key.get("variable", "")
        if (row := described.get(name)) is None:
            raise InputError(
                f"{quote} needs a `variable` from the table of patients. {suggest(name, described)}"
            )
        if quote.name == "missing":
            return f"{row.missing:,} ({text.share(row.missing, row.n)}%)"
        if quote.name == "median":
            if not row.quartiles:
                raise InputError(f"{quote}: {name!r} has no median. Try `count`.")
            (about,) = self.results.rows(VariableRow, name=name)
            median, _, rest = quartiles([row.quartiles], "interquartile range ")[0].partition(" ")
            return " ".join(filter(None, [median, about.unit, rest]))
        if (level := quote.key.get("level", "1")) not in (counts := row.counts or {}):
            raise InputError(f"{quote}: {name!r} has no level {level!r}. {suggest(level, counts)}")
        return f"{counts[level]:,} ({text.share(counts[level], row.n - row.missing)}%)"
