"""Signs and powers as mathematics has them. SQL takes -x^2 for (-x)^2, and a^b^c for (a^b)^c."""

import re

from riskwright.cohort.expressions.values import Refused

TOKEN = re.compile(
    r"""'(?:[^']|'')*'                                          # a text
    | (?:\d[\d_]*\.?[\d_]*|\.\d[\d_]*)(?:[eE][+-]?\d+)?         # a number
    | (?:"(?:[^"]|"")*"|\w[\w$]*)(?:\.(?:"(?:[^"]|"")*"|\w+))*  # a name, which may hold dots
    | \*\* | --\s | /\* | [<>=!|&~:/]+ | \S""",
    re.VERBOSE,
)
SIGNS, POWERS = ("+", "-"), ("^", "**")
OPENING, CLOSING = ("(", "case"), (")", "end")


def bracket_powers(text: str) -> str:
    """The expression with brackets that leave SQL no choice: `-x^-2` becomes `-(x^(-2))`."""
    tokens = TOKEN.findall(text)
    if comment := next((t.strip() for t in tokens if re.fullmatch(r"--\s|/\*", t)), None):
        raise Refused(f"`{comment}` would hide the rest as a comment. Remove it")
    for at in reversed(range(len(tokens))):
        if tokens[at] not in SIGNS + POWERS:
            continue
        # What follows is already bracketed, so one power is the most that it can hold.
        start = at + 1
        while start < len(tokens) and tokens[start] in SIGNS:
            start += 1
        end = _end_of_operand(tokens, start)
        if raised := end < len(tokens) and tokens[end] in POWERS:
            end = _end_of_operand(tokens, end + 1)
        if raised or (tokens[at] in POWERS and start > at + 1):
            tokens[at + 1 : end] = ["(", *tokens[at + 1 : end], ")"]
    return " ".join(tokens)


def _end_of_operand(tokens: list[str], at: int) -> int:
    """The place after the number, name, call, brackets or CASE that starts at `at`."""
    if tokens[at + 1 : at + 2] == ["("] and tokens[at].casefold() not in OPENING:
        at += 1
    depth = 0
    for end, token in enumerate(tokens[at:], start=at + 1):
        depth += (token.casefold() in OPENING) - (token.casefold() in CLOSING)
        if depth <= 0:
            return end + 2 * (tokens[end : end + 1] == ["::"])
    return len(tokens)
