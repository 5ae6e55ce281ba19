"""Writes schema/ and reference.md from the schemas of the study file and the dictionary."""

import json
from pathlib import Path

from riskwright.commands.schema import schema_text

OPENING = """# Reference

Every key, with what it takes and its default. `make site` writes this page from the
[schema](schema/study.json). [The study file](study-file.md) says what the keys mean. Where a list
is taken, one value will do.
"""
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
        return f"by name: {takes(inner)}" if isinstance(inner, dict) and inner else "mapping"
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
    elif options := section.get("anyOf", [{}])[-1].get("allOf"):
        rows = (
            f"| `{each['if']['properties']['method']['const']}` | {takes(each['then'])} |"
            for each in options
        )
        lines = ["| `method` | its options, by kind of outcome |", "| --- | --- |", *rows]
    elif "anyOf" in section:
        return table(name, section["anyOf"][0])
    else:
        lines = [f"It takes {takes(section)}."]
    return "\n".join(["", f"## {title(name)}", "", *lines, ""])


def reference():
    study = json.loads(schema_text("study"))
    sections = study["definitions"]
    leading = ["Model", "Validation", "Dictionary", "Variable"]
    names = leading + sorted(set(sections) - set(leading), key=title)
    return OPENING + table("Study", study) + "".join(table(n, sections[n]) for n in names)


if __name__ == "__main__":
    Path(__file__).with_name("reference.md").write_text(reference(), encoding="utf-8")
    for kind in ("study", "dictionary"):
        (Path(__file__).parent / f"schema/{kind}.json").write_text(
            schema_text(kind), encoding="utf-8"
        )
