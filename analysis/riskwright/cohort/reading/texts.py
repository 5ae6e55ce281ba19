"""A column's distinct texts, on which all conversion is done."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace

import numpy as np

from riskwright.arrays import Floats, Integers
from riskwright.cohort.reading.faults import Place
from riskwright.study import Variable
from riskwright.study.spelling import MISSING, case_may_matter, key_among, level_key, tidy

BROKEN = re.compile(r"#(ref!|name\?|spill!|calc!|getting_data|uncalculated!|#{2,})|err:\d+")


@dataclass(frozen=True)
class Texts:
    """A column as indices into its distinct texts. A missing text is None."""

    codes: Integers
    texts: list[str | None]
    place: Place

    @classmethod
    def of(cls, codes: Integers, texts: list[str], variable: Variable, place: Place) -> Texts:
        """With the dictionary's `recode` applied, and with what means missing taken out."""
        named = [*(variable.levels or []), *variable.labels.values()]
        key = key_among([*variable.recode, *case_may_matter(texts)] if variable.recode else [])
        recode = {key(old): new for old, new in variable.recode.items()}
        tidied = [recode.get(key(t), tidy(t)) for t in texts] if recode else map(tidy, texts)
        found = cls(codes, list(tidied), place).without(MISSING - set(map(level_key, named)))
        if variable.missing:
            key = key_among([*named, *variable.missing])
            found = found.without(set(map(key, variable.missing)), key)
        return found.reject(
            list(filter(BROKEN.fullmatch, found.keys)),
            "is a spreadsheet's mark for a value that it could not work out or show",
            "Open the sheet, correct the cell, and save it again. Or list it under `missing` in "
            "the dictionary.",
        )

    @property
    def keys(self) -> list[str]:
        return [text.casefold() for text in self.texts if text is not None]

    def without(self, keys: Collection[str], key: Callable[[str], str] = level_key) -> Texts:
        gone = [
            text is None or (text if text.endswith("000") else key(text)) in keys
            for text in self.texts
        ]
        if named := [i for i, text in enumerate(self.texts) if text and gone[i]]:
            counts = np.bincount(self.codes, minlength=len(self.texts))
            for index in named:
                self.place.read_as_missing[str(self.texts[index])] += int(counts[index])
        return replace(
            self, texts=[None if g else t for g, t in zip(gone, self.texts, strict=True)]
        )

    def reject(self, keys: Iterable[str], problem: str, remedy: str) -> Texts:
        """Report these, and go on without them."""
        if not (keys := set(keys)):
            return self
        wrong = np.array([text is not None and text.casefold() in keys for text in self.texts])
        rows = np.flatnonzero(wrong[self.codes])
        self.place.reject(
            rows, np.array(self.texts, dtype=object)[self.codes[rows]], problem, remedy
        )
        return replace(
            self, texts=[None if w else t for w, t in zip(wrong, self.texts, strict=True)]
        )

    def map(self, convert: Callable[[str], float]) -> Floats:
        values = [np.nan if text is None else convert(text.casefold()) for text in self.texts]
        return np.array(values, dtype=float)[self.codes]
