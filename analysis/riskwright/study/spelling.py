"""Deciding whether two texts are spellings of the same name, level or code."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import lru_cache

TRUTH = dict.fromkeys(("0", "no", "n", "false", "unchecked"), 0.0)
TRUTH |= dict.fromkeys(("1", "yes", "y", "true", "checked"), 1.0)
MISSING = {"", ".", "?", "na", "n/a", "n.a", "nan", "<na>", "nat", "null", "missing", "\\n"}
MISSING |= {"#n/a", "#null!", "#div/0!", "#value!", "#num!"}
DASHES = {"-", "--", "---", "–", "—"}
# Among numbers or dates these are missing values. Among words they may be levels.
NO_VALUE = DASHES | {"unknown", "unk", "not known", "not available", "not recorded", "not done"}
UNCALCULATED = "#UNCALCULATED!"  # stands for a workbook's formula that has no saved result


def tidy(text: str) -> str:
    """Return text without stray spaces, and a whole number without its `.0`.

    Exactly three zeros are kept, because 8,000 may mean eight thousand.
    """
    return re.sub(r"^(-?\d+)[.,](0{1,2}|0{4,})$", r"\1", " ".join(text.split()))


@lru_cache(2**16)
def cased_key(text: str) -> str:
    """Return a form of a level that ignores spacing and a last full stop, but keeps case."""
    return re.sub(r"(?<=[^\W\d])\.$|(?<=^\d)\.000$", "", tidy(unicodedata.normalize("NFKC", text)))


@lru_cache(2**16)
def level_key(text: str) -> str:
    """Return a form of a level that ignores letter case, spacing and a last full stop."""
    return cased_key(text).casefold()


def key_among(levels: Iterable[str]) -> Callable[[str], str]:
    """Return a `level_key` that keeps letter case where two of these levels differ only in it."""
    if not (shared := _case_variants(levels)):
        return level_key
    return lambda text: cased_key(text) if level_key(text) in shared else level_key(text)


def case_may_matter(texts: Collection[str]) -> list[str]:
    """Return the texts that differ only in case and look like genotypes, as AA, Aa and aa do.

    Other such texts, such as Mild and mild, are one level that was typed in two ways.
    """
    variants = _case_variants(texts)
    only_one = bool(variants) and len(set(map(level_key, texts))) == 1

    def is_genotype(key: str, spellings: set[str]) -> bool:
        if key in TRUTH or key == "ii":
            return False
        pairs = (re.findall(r"(?i)([a-z])(\1)", text) for text in spellings if not text.istitle())
        return bool(
            re.fullmatch(r"(([a-z])[/|]?\2 ?)+", key)
            or (only_one and len(key) == 1)
            or any(first != second for found in pairs for first, second in found)
        )

    return sorted(text for key, own in variants.items() if is_genotype(key, own) for text in own)


def all_truths(texts: Iterable[str]) -> bool:
    """Whether each is a way to write yes or no."""
    return all(level_key(text) in TRUTH for text in texts)


def _case_variants(texts: Iterable[str]) -> dict[str, set[str]]:
    found: dict[str, set[str]] = defaultdict(set)
    for key in map(cased_key, texts):
        found[key.casefold()].add(key)
    return {key: spellings for key, spellings in found.items() if len(spellings) > 1}
