"""Writes schema/ and reference/keys.md from the schemas of the study file and the dictionary."""

import json
from pathlib import Path

from riskwright.commands.schema import schema_text

OPENING = """# Types and defaults

This page lists every key, with the values that it takes and its default. `make docs` writes it from
the [schema](../schema/study.json). [The study file](study-file.md) and [Models](models.md) say what
the keys mean. Where a key takes a list, a single value will do.
"""
INTERNAL = ("lock",)  # riskwright fills this in itself
WORDS = {"string": "text", "integer": "whole number", "boolean": "true or false"}
LIMITS = {
    "minimum": "from",
    "exclusiveMinimum": "above",
    "maximum": "up to",
    "exclusiveMaximum": "below",
}


def title(name):
    return name.strip("_").removesuffix("Spec").removesuffix("Kind")


def takes(schema):
    if "$ref" in schema:
        name = title(schema["$ref"].rpartition("/")[2])
        return f"[{name}](#{name.lower()})"
    if "anyOf" in schema:
        first, *others = schema["anyOf"]
        # The forms that follow a list, or that take any scalar, are shorthands.
        shorthand = first.get("type") == "array" or any(
            "boolean" in each.get("type", "") and "null" in each["type"] for each in others
        )
        forms = [first] if shorthand else [e for e in schema["anyOf"] if e.get("type") != "null"]
        texts = list(dict.fromkeys(map(takes, forms)))
        return ", or ".join(text for text in texts if f"list of {text}" not in texts)
    if "const" in schema:
        return f"`{schema['const']}`"
    if "enum" in schema:
        return ", ".join(f"`{value}`" for value in schema["enum"])
    kind = schema.get("type", "anything")
    kind = kind if isinstance(kind, str) else kind[0]
    if kind == "array":
        return f"list of {takes(schema['items'])}" if schema.get("items") else "list"
    if kind == "object":
        inner = schema.get("additionalProperties")
        return (
            f"names, each with {takes(inner)}" if isinstance(inner, dict) and inner else "mapping"
        )
    limits = [f"{word} {schema[key]:g}" for key, word in LIMITS.items() if key in schema]
    return " ".join([WORDS.get(kind, kind), *limits])


def default(key, section):
    if key in section.get("required", []):
        return "needed"
    value = section["properties"][key].get("default")
    if value is None or value == [] or isinstance(value, dict):
        return ""
    return "`{}`".format(json.dumps(value).replace('"', ""))


def table(name, section):
    if "properties" in section:
        rows = (
            f"| `{key}` | {takes(own)} | {default(key, section)} |"
            for key, own in section["properties"].items()
        )
        lines = ["| key | takes | default |", "| --- | --- | --- |", *rows]
    elif "anyOf" in section:
        return table(name, section["anyOf"][0])
    else:
        lines = [f"It takes {takes(section)}."]
    return "\n".join(["", f"## {title(name)}", "", *lines, ""])


def option_classes(section):
    """For each list of option classes, the methods that take it. A class is one kind of outcome."""
    methods = {}
    for case in section["anyOf"][-1]["allOf"]:
        classes = tuple(each["$ref"].rpartition("/")[2] for each in case["then"]["anyOf"])
        methods.setdefault(classes, []).append(case["if"]["properties"]["method"]["const"])
    return methods


def method_tables(name, sections):
    """The options of each method, under the names that a study file uses."""
    lines = ["", f"## {name}", "", "Give the name of a `method` alone, or with these options."]
    for classes, methods in option_classes(sections[name]).items():
        forms, rows = [sections[each] for each in classes], {}
        for form in forms:
            for key, own in form["properties"].items():
                everywhere = all(key in each["properties"] for each in forms)
                note = "" if everywhere else " (not for every kind of outcome)"
                if key not in ("method", *INTERNAL):
                    rows.setdefault(key, f"| `{key}` | {takes(own)}{note} | {default(key, form)} |")
        header = ["| option | takes | default |", "| --- | --- | --- |"]
        lines += ["", f"### {', '.join(methods)}", ""]
        lines += [*header, *rows.values()] if rows else ["It has no options."]
    return "\n".join([*lines, ""])


def reference():
    study = json.loads(schema_text("study"))
    sections = study["definitions"]
    by_method, leading = ["Model", "Validation"], ["Dictionary", "Variable"]
    options = {each for n in by_method for own in option_classes(sections[n]) for each in own}
    names = leading + sorted(set(sections) - {*by_method, *leading, *options}, key=title)
    tables = [table("Study", study), *(table(name, sections[name]) for name in names)]
    return OPENING + "".join([*tables, *(method_tables(name, sections) for name in by_method)])


if __name__ == "__main__":
    Path(__file__).parent.joinpath("reference/keys.md").write_text(reference(), encoding="utf-8")
    for kind in ("study", "dictionary", "results"):
        (Path(__file__).parent / f"schema/{kind}.json").write_text(
            schema_text(kind), encoding="utf-8"
        )
