"""Sentences that hold estimates, as template strings: t"The AUC was {auc}."

An estimate's format is a key of `SHOWN`. The report prints such a sentence at once. The paper
keeps its numbers as quotes, so that an author can take the sentence over.
"""

from collections.abc import Callable, Iterable
from string.templatelib import Template

from riskwright.render.prose import text
from riskwright.results import Estimate


def _unit(found: Estimate) -> str:
    return "%" if found.measure in text.PERCENTAGES else ""


def _lead(found: Estimate) -> str:
    predicted = found.variant == "prediction interval"
    return "95% prediction interval " if predicted else text.NUMBERS.get().confidence


def _inside(found: Estimate) -> str:
    """For use within brackets."""
    whole = text.with_interval(found, _lead(found), _unit(found))
    return whole.replace(" (", "; ").removesuffix(")")


SHOWN: dict[str, Callable[[Estimate], str]] = {
    "all": lambda e: text.with_interval(e, _lead(e), _unit(e)),
    "brief": lambda e: text.with_interval(e, "", _unit(e)),
    "inside": _inside,
    "estimate": lambda e: text.plain(e) + _unit(e),
    "number": text.plain,
    "interval": text.limits,
    "p": lambda e: text.p_value(e.p),
    "n": lambda e: text.NONE if e.n is None else f"{e.n:,}",
    "events": lambda e: text.NONE if e.events is None else f"{e.events:,}",
}


def printed(sentence: Template) -> str:
    """The sentence as plain text."""
    return written(sentence, lambda found, shown: SHOWN[shown](found), str)


def written(
    sentence: Template, number: Callable[[Estimate, str], str], words: Callable[[object], str]
) -> str:
    """The sentence, with `number` applied to its estimates, and `words` to its other values."""
    parts = []
    for part in sentence:
        if isinstance(part, str):
            parts.append(part)
        elif isinstance(part.value, Estimate):
            parts.append(number(part.value, part.format_spec or "all"))
        elif isinstance(part.value, Template):
            parts.append(written(part.value, number, words))
        else:
            parts.append(
                words(format(part.value, part.format_spec) if part.format_spec else part.value)
            )
    return "".join(parts)


def listed(clauses: Iterable[Template], comma: str = ", ", last: str = " and ") -> Template:
    """Clauses as one list."""
    *others, final = list(clauses) or [t""]
    whole = t""
    for index, clause in enumerate(others, start=1):
        whole += clause + Template(last if index == len(others) else comma)
    return whole + final
