"""A column's distinct texts, on which all conversion is done."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

import numpy as np

from riskwright.arrays import Floats, Integers
from riskwright.cohort.faults import Place
from riskwright.study import Variable
from riskwright.study.dictionary import level_key, tidy

MISSING = {"", ".", "?", "na", "n/a", "n.a", "nan", "<na>", "nat", "null", "missing", "\\n"}
MISSING |= {"#n/a", "#null!", "#div/0!", "#value!", "#num!"}
DASHES = {"-", "--", "---", "–", "—"}
# Among numbers or dates these are gaps. Among words they may be levels.
NO_VALUE = DASHES | {"unknown", "unk", "not known", "not available", "not recorded", "not done"}


@dataclass(frozen=True)
class Texts:
    """A column as indices into its distinct texts. A missing text is None."""

    codes: Integers
    texts: list[str | None]
    place: Place

    @classmethod
    def of(cls, codes: Integers, texts: list[str], variable: Variable, place: Place) -> Texts:
        recode = {level_key(old): new for old, new in variable.recode.items()}
        tidied = [recode.get(level_key(t), tidy(t)) for t in texts] if recode else map(tidy, texts)
        levels = set(map(level_key, [*(variable.levels or []), *variable.labels.values()]))
        missing = (MISSING - levels) | set(map(level_key, variable.missing))
        return cls(codes, list(tidied), place).without(missing)

    @property
    def keys(self) -> list[str]:
        return [text.casefold() for text in self.texts if text is not None]

    def without(self, keys: Collection[str]) -> Texts:
        gone = [
            text is None or (text if text.endswith("000") else level_key(text)) in keys
            for text in self.texts
        ]
        if named := [i for i, text in enumerate(self.texts) if text and gone[i]]:
            counts = np.bincount(self.codes, minlength=len(self.texts))
            for index in named:
                self.place.gaps[str(self.texts[index])] += int(counts[index])
        return replace(
            self, texts=[None if g else t for g, t in zip(gone, self.texts, strict=True)]
        )

    def reject(self, keys: Collection[str], problem: str, remedy: str) -> Texts:
        """Report these, and go on without them."""
        keys = set(keys)
        wrong = np.array([text is not None and text.casefold() in keys for text in self.texts])
        rows = np.flatnonzero(wrong[self.codes] if keys else [])
        self.place.reject(
            rows, np.array(self.texts, dtype=object)[self.codes[rows]], problem, remedy
        )
        return replace(
            self, texts=[None if w else t for w, t in zip(wrong, self.texts, strict=True)]
        )

    def map(self, convert: Callable[[str], float]) -> Floats:
        values = [np.nan if text is None else convert(text.casefold()) for text in self.texts]
        return np.array(values, dtype=float)[self.codes]
