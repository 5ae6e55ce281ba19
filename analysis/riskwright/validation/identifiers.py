"""Which columns, rules and texts could name a patient. See docs/reference/privacy.md."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from riskwright.arrays import Integers
from riskwright.cohort import Cohort
from riskwright.cohort.expressions.expression import Expression
from riskwright.cohort.reading.sheet import VariableDefinitions
from riskwright.study.spelling import level_key

FEW_PATIENTS = 5  # in a group that is a patient or a family, and not a category
FEW_AT_A_SITE = 10  # a smaller cluster may be a household, and goes unnamed
HIDDEN = "[id]"
MOST_PARTS = 6  # of one id, as in AB-12/345
QUOTED = re.compile(r"'((?:[^']|'')*)'")
# Shorter texts and numbers are more often a level, a year or a count than an id.
DISTINCTIVE = re.compile(r"(?=.*\d)(?=.*[^\W\d]).{4,}|\D*(\d\D*){9,}|\d{7,}")
LONG_NUMBER_SOUGHT = re.compile(r"(?:(?<![<>])=|<>|\bin\s*\()[\s\d,']*", re.I)


def singles_out(column: pd.Series, units: Integers | None, few: int = FEW_PATIENTS) -> bool:
    """Whether most patients share their value of `column` with hardly anyone else.

    That is, over half of those with a value are in groups of fewer than `few` patients. Where
    there are under twice `few` groups, the limit is half their number, so that the handful of
    categories of a small study don't count. `units` gives each row's patient, or is None.
    """
    groups = pd.factorize(column)[0]
    if units is not None:
        groups = pd.DataFrame({"group": groups, "unit": units}).drop_duplicates().group.to_numpy()
    sizes = np.bincount(groups[groups >= 0])
    return bool(sizes[sizes < min(few, len(sizes) / 2)].sum() > sizes.sum() / 2)


def ids_in(texts: Iterable[str], ids: Sequence[pd.Series]) -> set[str]:
    """The parts of these texts that are one of the `ids`, and too distinctive to be chance."""
    spans = {span for text in set(texts) if re.search(r"\d", text) for span in _spans(text)}
    return _among(list(filter(DISTINCTIVE.fullmatch, spans)), ids)


def without(text: str, ids: Collection[str]) -> str:
    """The text, with a mark in place of each of these ids that stands in it as a whole word."""
    for each in sorted((each for each in ids if each and each in text), key=len, reverse=True):
        text = re.sub(rf"(?<![^\W_]){re.escape(each)}(?![^\W_])", HIDDEN, text)
    return text


def constants(expression: str) -> list[str]:
    """The texts and the whole numbers that an expression holds."""
    texts = (text.replace("''", "'").strip("%") for text in QUOTED.findall(expression))
    return [*texts, *re.findall(r"\b\d+\b", QUOTED.sub("", expression))]


def _spans(text: str) -> Iterator[str]:
    words = list(re.finditer(r"[^\W_]+", text))
    for index, first in enumerate(words):
        yield from (text[first.start() : last.end()] for last in words[index : index + MOST_PARTS])


def _among(texts: Collection[str], ids: Sequence[pd.Series]) -> set[str]:
    """The texts are looked up among the ids, and not the reverse, as there may be millions."""
    spellings = {text: {text, text.upper(), text.lower()} for text in texts}
    sought = list(set().union(*spellings.values()))
    found = {each for own in ids if sought for each in own[own.isin(sought)].unique()}
    return {text for text, own in spellings.items() if own & found}


@dataclass(frozen=True, eq=False)
class Identifiers:
    """What of a study must stay under private/. Columns are held by `level_key` of their names.

    `columns` are those whose values are never shown, each with the reason. A rule is not shown
    if it uses one of the `ruled` columns; if it gives a date and uses one of the `dates`; or if
    it quotes one of a column's `values`. `ids` are those in each data file.
    """

    recipe: VariableDefinitions
    columns: Mapping[str, str]
    ruled: Collection[str]
    dates: Collection[str]
    values: Mapping[str, Collection[str]]
    ids: Sequence[pd.Series]

    def hides(self, name: str) -> bool:
        """Whether a column's values could name patients."""
        return level_key(name) in self.columns

    def hides_sites(self, cohort: Cohort, cluster: str) -> bool:
        """Whether the clusters' names could name patients or their households."""
        return self.hides(cluster) or singles_out(
            cohort.frame[cluster], cohort.units, FEW_AT_A_SITE
        )

    def touches(self, name: str) -> bool:
        """Return whether a column's dictionary entry could name a patient."""
        return self.hides(name) or level_key(name) in self.ruled

    def are_behind(self, names: Iterable[str]) -> bool:
        """Return whether these variables' definitions, or their sources', could name a patient."""
        derive = self.recipe.derive
        return any(
            (self.touches(name) and level_key(name) not in self.dates)
            or (name in derive and self._subject(derive[name]))
            for name in self.recipe.inputs(names)
        )

    def shareable(self, expression: str) -> str:
        """The expression, or else only what it is about, if it could name a patient."""
        subject = self._subject(Expression(expression, ""))
        return f"(a rule on {subject})" if subject else expression

    def _subject(self, expression: Expression) -> str | None:
        text, names = expression.text, self.recipe.inputs(expression.columns)
        held = set(map(level_key, constants(text)))
        dated = any(re.search(r"\d", quoted) for quoted in QUOTED.findall(text))
        for name, key in zip(names, map(level_key, names), strict=True):
            quotes = any(each in self.values.get(key, ()) for each in held)
            if key in self.ruled or (dated and key in self.dates) or quotes:
                return name
        sought = re.findall(r"\d{5,}", " ".join(LONG_NUMBER_SOUGHT.findall(text)))
        return next(iter(names), "the id") if _among(sought, self.ids) else None
