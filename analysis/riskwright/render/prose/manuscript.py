"""The author's own text: its parts, its citations, and the estimates that it quotes by name.

Only the markup that is handled here has a meaning. All else stays text.
"""

import re
import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

from ruamel.yaml import YAML

from riskwright.errors import InputError, listing, suggest
from riskwright.render.prose import text
from riskwright.render.prose.markdown import Markdown, escape
from riskwright.results import Estimate, Results
from riskwright.results.records import KEY
from riskwright.results.tables.cohort import FlowRow

MARKUP = re.compile(
    r"\{\{(?P<quote>.*?)\}\}|\[(?P<cite>@[^\[\]]+)\]"
    r"|(?<!\w)@(?P<exhibit>(?:supp)?(?:fig|tbl)-[\w-]*\w|sec-[\w-]*\w)"
    r"|\*\*(?P<bold>\S[^*]*?)\*\*|(?<![\w*])\*(?P<italic>[^\s*][^*]*?)\*(?!\w)"
)
LEADS = {"prediction interval": "95% prediction interval "}
SHOWN: dict[str, Callable[[Estimate, str], str]] = {
    "all": lambda e, unit: text.with_interval(e, LEADS.get(e.variant, "95% CI "), unit),
    "estimate": lambda e, unit: text.plain(e) + unit,
    "interval": lambda e, _: text.limits(e),
    "p": lambda e, _: text.p_value(e.p),
    "n": lambda e, _: text.NONE if e.n is None else f"{e.n:,}",
    "events": lambda e, _: text.NONE if e.events is None else f"{e.events:,}",
}
COUNTS = ("patients", "records", "n", "events", "patients_with_event")  # of the analysed cohort
# These describe the sites, and are not on their measure's scale.
SPREADS = {"I2": "{:.0%}", "tau": "{:.2f}", "sites": "{:.0f}"}


@cache
def checklist_items() -> dict[str, tuple[str, dict[str, Any]]]:
    """Each item of TRIPOD+AI, with its part."""
    source = files("riskwright.reports") / "checklists" / "tripod_ai.yaml"
    parts = YAML(typ="safe", pure=True).load(source.read_bytes())
    return {str(n): (part, item) for part, items in parts.items() for n, item in items.items()}


def template() -> str:
    lines = [
        "<!-- Write under the headings. Empty ones are left out. Cite as [@key], and point to an",
        "exhibit as @fig-calibration. Quote the cohort's {{patients}} and {{events}}, or a row of",
        "results/estimates.csv by its measure and other columns: {{auc model=NAME sample=cv}},",
        "{{calibration_slope model=NAME sample=cv group=sex=F show=estimate}}. -->",
    ]
    for number, (_, item) in checklist_items().items():
        if number != "1" and item.get("whole") is not True:
            lines += ["", f"# {number}. {item['topic']}"]
    return "\n".join([*lines, ""])


@dataclass
class Manuscript:
    name: str = ""
    source: str = ""
    bibliography: str = ""
    parts: dict[str, list[tuple[int, str]]] = field(default_factory=dict)  # paragraphs, with lines

    @classmethod
    def parse(cls, name: str, source: str, bibliography: str) -> Manuscript:
        found, items, item, fresh = cls(name, source, bibliography), checklist_items(), "", True
        source = re.sub(
            r"<!--.*?-->", lambda comment: "\n" * comment[0].count("\n"), source, flags=re.S
        )
        for number, line in enumerate(map(str.strip, source.split("\n")), start=1):
            if heading := re.match(r"#+ +(\w*)", line):
                if (item := heading[1].lower()) not in items:
                    raise found.error(
                        number, "a heading starts with its TRIPOD+AI item, as in `# 3a. Context`."
                    )
            elif line and not item:
                raise found.error(
                    number, "this is under no heading. Start with one, such as `# 3a. Context`."
                )
            elif line and (fresh or line.startswith("- ")):
                found.parts.setdefault(item, []).append((number, line))
            elif line:
                start, before = found.parts[item].pop()
                found.parts[item].append((start, f"{before} {line}"))
            fresh = bool(heading) or not line
        found._refuse_unknown_citations()
        return found

    def error(self, line: int, message: str) -> InputError:
        return InputError(f"{self.name}, line {line}: {message}")

    def marks(self, kind: str) -> Iterator[tuple[int, str]]:
        for line, paragraph in (each for paragraphs in self.parts.values() for each in paragraphs):
            unstarred = re.sub(r"(\{\{.*?\}\})|\*", r"\1", paragraph)
            yield from ((line, mark[kind]) for mark in MARKUP.finditer(unstarred) if mark[kind])

    def _refuse_unknown_citations(self) -> None:
        own = (files("riskwright.reports") / "references.bib").read_text(encoding="utf-8")
        keys = re.findall(r"@\w+\s*\{\s*([^,\s]+)\s*,", own + self.bibliography)
        for line, cited in self.marks("cite"):
            for key in _keys(cited):
                if key not in keys or re.search(r"[^\w:./+-]", key):
                    raise self.error(line, f"the bibliography has no {key!r}. {suggest(key, keys)}")

    def refuse_unknown_exhibits(self, report: str) -> None:
        labels = re.findall(r"\{#([\w-]+)", report)
        for line, label in self.marks("exhibit"):
            if label not in labels:
                raise self.error(line, f"the report has no @{label}. {suggest(label, labels)}")

    def refuse_unknown_quotes(self, results: Results) -> None:
        """All of them at once."""
        slips = []
        for line, asked in self.marks("quote"):
            try:
                self._quote(line, asked, results)
            except InputError as slip:
                slips.append(str(slip))
        if slips:
            raise InputError("\n".join(dict.fromkeys(slips)))

    def under(self, part: str, results: Results) -> list[tuple[str, Markdown]]:
        """The topic and the text of each item that the author wrote in this part."""
        return [
            (
                item["topic"],
                Markdown("\n\n".join(self._paragraph(*each, results) for each in self.parts[n])),
            )
            for n, (own, item) in checklist_items().items()
            if own == part and n in self.parts
        ]

    def _paragraph(self, line: int, words: str, results: Results) -> str:
        return ("- " if words.startswith("- ") else "") + self._inline(
            line, words.removeprefix("- "), results
        )

    def _inline(self, line: int, words: str, results: Results) -> str:
        pieces, start = [], 0
        for mark in MARKUP.finditer(words):
            pieces.append(_plain(words[start : mark.start()]))
            start, inner = mark.end(), mark[str(mark.lastgroup)]
            match mark.lastgroup:
                case "quote":
                    pieces.append(_plain(self._quote(line, inner, results)))
                case "cite":
                    pieces.append(f"[{'; '.join(f'@{key}' for key in _keys(inner))}]")
                case "exhibit":
                    pieces.append(f"[@{inner}]")
                case kind:
                    stars = "**" if kind == "bold" else "*"
                    pieces.append(stars + self._inline(line, inner, results) + stars)
        # A word joiner keeps two brackets from making a link.
        return "".join([*pieces, _plain(words[start:])]).replace("][", "]\u2060[")

    def _quote(self, line: int, asked: str, results: Results) -> str:
        if asked.strip() in COUNTS:
            return f"{self._count(line, asked.strip(), results.rows(FlowRow)[0]):,}"
        try:
            measure, *pairs = shlex.split(asked)
            key: dict[str, Any] = dict(pair.split("=", 1) for pair in pairs)
            key |= {name: float(key[name]) for name in ("horizon", "threshold") if name in key}
        except ValueError:
            raise self.error(
                line, f"write {{{{{asked}}}}} as {{{{auc model=NAME sample=cv}}}}."
            ) from None
        shown = key.pop("show", "all")
        for name, valid in ((shown, SHOWN), *((name, KEY) for name in key)):
            if name not in valid:
                raise self.error(
                    line, f"{name!r} means nothing in {{{{{asked}}}}}. {suggest(name, valid)}"
                )
        found = self._one(line, asked, results.select(measure=measure), key, results)
        said = SHOWN[shown](found, ("%" if measure in text.PERCENTAGES else ""))
        if text.NONE in said:
            why = found.reason or f"it has no `{shown}`"
            raise self.error(line, f"{{{{{asked}}}}} has no value: {why}. Remove or change it.")
        if found.variant in SPREADS and shown in ("all", "estimate") and not found.reason:
            return SPREADS[found.variant].format(found.estimate)
        return said

    def _count(self, line: int, name: str, flow: FlowRow) -> int:
        counts = dict(flow) | {"records": flow.n}
        if not flow.repeats:
            counts["patients_with_event"] = flow.events
        if counts[name] is None:
            raise self.error(line, f"these results have no {{{{{name}}}}}. Run the study again.")
        return counts[name]

    def _one(
        self, line: int, asked: str, rows: list[Estimate], key: dict[str, Any], results: Results
    ) -> Estimate:
        if not rows:
            hint = suggest(asked.split()[0], sorted({e.measure for e in results.records}))
            raise self.error(line, f"no estimate is named {{{{{asked}}}}}. {hint}")
        for name, value in ({"group": "", "variant": "", "split": ""} | key).items():
            if not (matching := [row for row in rows if getattr(row, name) == value]):
                offered = listing(dict.fromkeys(getattr(row, name) for row in rows))
                raise self.error(
                    line, f"no estimate matches {{{{{asked}}}}}. Its `{name}` can be {offered}."
                )
            rows = matching
        for name in ("model", "sample", "term"):  # the cohort's own, where there is one
            rows = [row for row in rows if not getattr(row, name)] or rows
        for name in (name for name in KEY if len({getattr(row, name) for row in rows}) > 1):
            offered = listing(dict.fromkeys(getattr(row, name) for row in rows))
            raise self.error(
                line, f"{{{{{asked}}}}} could be several estimates. Add its `{name}=`: {offered}."
            )
        return rows[0]


def _keys(cited: str) -> list[str]:
    return [key.strip().removeprefix("@") for key in re.split(r"[;,]", cited)]


def _plain(words: str) -> str:
    """Always in a span, so that it can't join up with its neighbours into markup."""
    inner = escape(words.strip())
    spanned = inner if inner.startswith("[") or not inner else f"[{inner}]{{.text}}"
    return (
        (" " if words.startswith(" ") else "")
        + spanned
        + (" " if words.endswith(" ") and bool(inner) else "")
    )
