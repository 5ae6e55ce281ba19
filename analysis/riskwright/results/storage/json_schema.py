"""The JSON Schema of the files under results/, made from their types."""

from typing import Any

from pydantic import TypeAdapter

from riskwright.discovery import import_all
from riskwright.results.findings.base import Finding, StoredFinding
from riskwright.results.records import FORMAT, Curve
from riskwright.results.storage.store import OTHERS
from riskwright.results.tables.base import row_types

Schema = dict[str, Any]


def finding_types() -> list[type[Finding]]:
    """Every type of finding, in order of its code. Several types may share a code."""
    import_all("riskwright.results.findings")
    types = (each for each in Finding.__subclasses__() if each is not StoredFinding)
    return sorted(types, key=lambda each: (each.model_fields["code"].default, each.__name__))


def results_schema() -> Schema:
    """The schema of an object with the contents of tables.json, findings.json and curves.json."""
    types: list[Any] = [*row_types().values(), *finding_types(), Finding, Curve]
    refs, schemas = TypeAdapter.json_schemas(
        [(each, "validation", TypeAdapter(each)) for each in types]
    )
    definitions = schemas["$defs"]

    def array(items: Schema) -> Schema:
        return {"type": "array", "items": items}

    for each in finding_types():
        definitions[each.__name__] = _as_stored(definitions[each.__name__], definitions["Finding"])
    tables = {name: array(refs[row, "validation"]) for name, row in sorted(row_types().items())}
    tables[OTHERS] = array(
        _object({"name": {"type": "string"}, "tables": {"$ref": "#/$defs/Tables"}})
    )
    definitions["Tables"] = _object(tables) | {"required": ["outcome", "flow", "models"]}
    del definitions["Finding"]
    files = {
        "tables.json": {"$ref": "#/$defs/Tables"},
        "findings.json": array({"anyOf": [refs[each, "validation"] for each in finding_types()]}),
        "curves.json": array(refs[Curve, "validation"]),
    }
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"The results of a riskwright study, format {FORMAT}",
        **_object(files),
        "$defs": definitions,
    }


def _object(properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _as_stored(own: Schema, common: Schema) -> Schema:
    """A finding's own fields lie under `values`."""
    values = {k: v for k, v in own["properties"].items() if k not in common["properties"]}
    fields = common["properties"] | {
        "code": {"const": own["properties"]["code"]["default"]},
        "values": _object(values) | {"required": own.get("required", [])},
    }
    return own | _object(fields) | {"required": ["code", "severity", "message", "values"]}
