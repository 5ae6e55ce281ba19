"""YAML for people to edit. A user's text is quoted, and can't leave its line."""

import json
import re
import textwrap
from collections.abc import Mapping


def flow(value: object) -> str:
    """Return a value as YAML on one line, such as `{a: 1, b: [2, 3]}`."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{flow(key)}: {flow(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(flow, value)) + "]"
    if isinstance(value, float):
        return f"{value:.10g}"
    if not isinstance(value, str):
        return json.dumps(value)
    if re.fullmatch(r"-?\w([\w./+()-]| (?=\w))*", value) and value.casefold() != "null":
        return value
    escaped = (
        c if c.isprintable() else f"\\U{ord(c):08x}" for c in json.dumps(value, ensure_ascii=False)
    )
    return "".join(escaped)


def remark(text: str) -> str:
    return "# " + " ".join("".join(c if c.isprintable() else " " for c in text).split())


def comment(text: str, indent: str = "") -> list[str]:
    return textwrap.wrap(remark(text), 100, initial_indent=indent, subsequent_indent=indent + "# ")
