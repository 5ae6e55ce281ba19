"""JSON Schemas of the study file and the dictionary, for editors. `check` is stricter."""

import json
from itertools import chain
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from riskwright.models import METHODS
from riskwright.results.storage.json_schema import results_schema
from riskwright.study.dictionary import Dictionary
from riskwright.study.kind import kinds
from riskwright.study.schema import VALIDATIONS, StudyFile

Schema = dict[str, Any]
SCALAR = {"type": ["string", "number", "boolean", "null"]}
DRAFT = "http://json-schema.org/draft-07/schema#"


class _AsWritten(GenerateJsonSchema):
    """Makes a schema that allows shorthands, numbers in place of text, and empty keys."""

    def function_before_schema(self, schema: Any) -> Schema:
        full = super().function_before_schema(schema)
        if full.get("type") == "array":
            return {"anyOf": [full, full.get("items", SCALAR)]}
        return full if "properties" in full else {"anyOf": [full, SCALAR, {"type": "array"}]}

    def str_schema(self, schema: Any) -> Schema:
        return {"type": ["string", "number"]}

    def is_instance_schema(self, schema: Any) -> Schema:
        return {}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def schema_text(kind: str) -> str:
    """The JSON Schema of a "study" file, a "dictionary" or the stored "results"."""
    schema = {"study": _study, "dictionary": _dictionary, "results": results_schema}[kind]()
    return json.dumps(schema, indent=1) + "\n"


def _definitions(*models: Any) -> Schema:
    found = models_json_schema(
        [(model, "validation") for model in dict.fromkeys(models)],
        ref_template="#/definitions/{model}",
        schema_generator=_AsWritten,
    )[1]["$defs"]
    entry = found["Variable"]
    entry["properties"]["levels"] = {"type": ["array", "object"]}
    entry["type"] = ["object", "null"]
    return dict(found)


def _ref(name: str) -> Schema:
    return {"$ref": f"#/definitions/{name}"}


def _by_method(forms: dict[str, list[Any]]) -> Schema:
    """Return the schema of a method's name alone, or of a section with its options."""
    options = [
        {
            "if": {"properties": {"method": {"const": name}}},
            "then": {"anyOf": [_ref(form.__name__) for form in own]},
        }
        for name, own in forms.items()
    ]
    names = {"enum": list(forms)}
    return {
        "anyOf": [
            names,
            {
                "type": "object",
                "required": ["method"],
                "properties": {"method": names},
                "allOf": options,
            },
        ]
    }


def _any_kind(sections: list[Schema]) -> Schema:
    """Return one section with the keys of every kind of outcome, so that an editor offers all."""
    forms: dict[str, list[Schema]] = {}
    for section in sections:
        for key, form in section["properties"].items():
            if form not in forms.setdefault(key, []):
                forms[key].append(form)
    keys = {key: own[0] if len(own) == 1 else {"anyOf": own} for key, own in forms.items()}
    return {"additionalProperties": False, "properties": keys, "title": "Outcome", "type": "object"}


def _dictionary() -> Schema:
    found = _definitions(Dictionary)
    dictionary = found.pop("Dictionary")
    return {"$schema": DRAFT, **dictionary, "definitions": found}


def _study() -> Schema:
    methods = {
        name: list(forms.values())
        for name, forms in sorted(METHODS.items())
        if name != "classifier"
    }
    validations = {name: [form] for name, form in VALIDATIONS.items()}
    forms = (*chain(*methods.values()), *VALIDATIONS.values())
    found = _definitions(StudyFile, Dictionary, *forms, *kinds())
    found["OutcomeKind"] = _any_kind([found.pop(kind.__name__) for kind in kinds()])
    found["Model"], found["Validation"] = _by_method(methods), _by_method(validations)
    found["External"] = {"anyOf": [found["External"], {"type": "string"}]}
    study, entries = found.pop("StudyFile"), {"anyOf": [{"type": "string"}, _ref("Dictionary")]}
    keys = study["properties"]
    keys["models"]["additionalProperties"] = _ref("Model")
    keys["validation"] |= {
        "anyOf": [_ref("Validation"), {"type": "array", "items": _ref("Validation")}]
    }
    keys["dictionary"] |= {"anyOf": [entries, {"type": "array", "items": entries}]}
    return {"$schema": DRAFT, **study, "title": "A riskwright study", "definitions": found}
