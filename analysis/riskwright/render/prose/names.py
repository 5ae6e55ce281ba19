"""Users' labels as they stand in our sentences, with no quotation marks."""

import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

from riskwright.render.prose.text import joined

MODEL_NOUNS = (
    "model|score|estimate|index|equation|rule|test|calculator|forest|ensemble|learner|"
    "classifier|network|algorithm|nomogram|prediction|risk|scale|judgement|judgment"
)
COHORT_NOUNS = (
    "cohort|trial|registry|study|data|dataset|set|sample|survey|database|hospitals?|sites?"
)


@cache
def _common_words() -> frozenset[str]:
    return frozenset((files("riskwright.reports") / "common_words.txt").read_text("utf-8").split())


def phrase(label: str) -> str:
    """A label in mid-sentence: "Heart rate" loses its capital, and "Killip class" keeps it.

    Only a word that is known not to be a name is changed, and only in a label with no other word
    that starts with a capital, as "White British" has.
    """
    first = re.match(r"[A-Z][a-z-]+(?![A-Z0-9])", label)
    is_title = re.search(r"(?<=[ /])[A-Z][a-z]+\b", label)
    if first and not is_title and first[0].lower() in _common_words():
        return label[0].lower() + label[1:]
    return label


def _with_noun(label: str, nouns: str, noun: str) -> str:
    words = phrase(re.sub(r"(?i)^the ", "", label))
    return f"the {words}" if re.search(rf"(?i)\b({nouns})\b", words) else f"the {words} {noun}"


def model_name(label: str, noun: str = "model") -> str:
    """Such as "the XGBoost model", or "the physician's estimate", which has its own noun."""
    return _with_noun(label, MODEL_NOUNS, noun)


def cohort_name(label: str) -> str:
    """Such as "the GBSG cohort", or "the 2019 trial"."""
    return _with_noun(label, COHORT_NOUNS, "cohort")


def phrases(labels: Iterable[str], last: str = "and", most: int = 40) -> str:
    """A list of labels in mid-sentence. Semicolons keep apart those that hold a comma."""
    each = [phrase(label) for label in labels]
    if 2 < len(each) <= most and any("," in words for words in each):
        return f"{'; '.join(each[:-1])}; {last} {each[-1]}"
    return joined(each, last, most)


def in_words(count: int) -> str:
    """A count of things other than patients, spelt out if it is under ten."""
    small = ["no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
    return small[count] if count < len(small) else f"{count:,}"
