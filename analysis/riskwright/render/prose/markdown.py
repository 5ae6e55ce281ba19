"""Text stays text: everything that reaches Quarto is escaped, unless it is marked as Markdown."""

import re
import string

_PLAIN = re.compile(
    r"(?:[^\W_]|[ \u00a0\u2003\u2007,;()%=–—−×’“”]|\.(?!\.)|(?<=\w)[-/](?=\w)|:(?= ))*"
)
_LIST_MARKER = re.compile(r"\(?\w+[.)](\s|$)|[%:]")
_ESCAPES = {ord(mark): "\\" + mark for mark in string.punctuation}
# A word joiner keeps Quarto from reading a shortcode, even after it has removed the backslashes.
_ESCAPES |= {ord("<"): "\u2060\\<", ord(">"): "\\>\u2060"}


class Markdown(str):
    """Markup that we wrote."""


def one_line(text: str) -> str:
    return re.sub(r"[\x00-\x20\x7f\x85\u2028\u2029\ufffe\uffff]+", " ", text)


def escape(value: object) -> Markdown:
    if isinstance(value, Markdown):
        return value
    text = one_line(str(value))
    if _PLAIN.fullmatch(text) and not _LIST_MARKER.match(text):
        return Markdown(text)
    before, after = (
        (" " if text.startswith(" ") else ""),
        (" " if text.endswith(" ") else ""),
    )  # a span would lose them
    return Markdown(f"{before}[{text.strip(' ').translate(_ESCAPES)}]{{.text}}{after}")


def attribute(text: str) -> str:
    """Text for a quoted attribute, in which Quarto honours no escapes."""
    return one_line(text).replace("@", "@\u2060").translate(str.maketrans('"{}\\`<>', "”()/’‹›"))
