"""YAML files that people write, read so that every mistake can be given its line."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args

from bs4.dammit import UnicodeDammit
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError
from pydantic.fields import FieldInfo
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

from riskwright.errors import InputError, suggest
from riskwright.study.files import refuse_larger

Key = tuple[str | int, ...]
MOST_VALUES, DEEPEST, MOST_BYTES = 1_000_000, 20, 20 * 10**6


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        str_strip_whitespace=True,
    )

    @classmethod
    def suggested_fields(cls) -> dict[str, FieldInfo]:
        """Return the fields that are suggested in place of an unknown key."""
        return cls.model_fields


def _as_list(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


T = TypeVar("T")  # a `type` statement would give the JSON Schema a definition for each use
OneOrMore = Annotated[list[T], BeforeValidator(_as_list)]
Level = Annotated[str, BeforeValidator(lambda v: str(v).lower() if isinstance(v, bool) else v)]


def read_text(path: Path) -> str:
    """Return a file's text, decoded by `decode`."""
    try:
        return decode(path.read_bytes(), path.name)
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}. Check the path.") from error


def decode(content: bytes, name: str) -> str:
    """The text of the file `name`, from UTF-8, UTF-16 or Windows-1252, with plain line ends."""
    decoded = UnicodeDammit(content or b"\n", user_encodings=["utf-8", "cp1252"])
    if (
        (text := decoded.unicode_markup) is None
        or "\0" in text
        or decoded.contains_replacement_characters
    ):
        raise InputError(
            f"{name} is not a text file, or not in a known encoding. Save it as CSV or YAML, in "
            "UTF-8."
        )
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


@dataclass
class Document:
    """A YAML file's content, with the line of each key.

    Every value stays text until a schema gives it a type, so `no`, `010` and `1:30` are kept as
    they were written.
    """

    name: str
    content: Any = None
    lines: dict[Key, int] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> Document:
        refuse_larger(path, MOST_BYTES)
        return cls.of(path.name, read_text(path))

    @classmethod
    def of(cls, name: str, text: str) -> Document:
        document = cls(name)
        try:
            root = YAML(typ="safe", pure=True).compose(text)
        except RecursionError:
            raise InputError(
                f"{name} is nested too deeply to read. Check its brackets and its indentation."
            ) from None
        except YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            raise InputError(
                f"{name}{f', line {mark.line + 1}' if mark else ''}: this is not valid YAML "
                f"({getattr(error, 'problem', None) or error}). Indent with spaces, close every "
                "bracket, and put quotes around text that holds a colon or starts with a quote."
            ) from None
        document.content = {} if root is None else document._plain(root, ())
        return document

    def _plain(self, node: Node, key: Key) -> Any:
        self.lines.setdefault(key, node.start_mark.line + 1)
        if len(key) > DEEPEST or len(self.lines) > MOST_VALUES:
            raise InputError(
                f"{self.name} has over {DEEPEST} levels of nesting or {MOST_VALUES:,} values, "
                "which is too many. Is it the right file?"
            )
        if isinstance(node, SequenceNode):
            return [self._plain(item, (*key, index)) for index, item in enumerate(node.value)]
        if not isinstance(node, MappingNode):
            return None if str(node.tag).endswith(":null") else node.value
        mapping = {}
        for name_node, value in node.value:
            name = str(name_node.value)
            self.lines[(*key, name)] = name_node.start_mark.line + 1
            if name in mapping:
                raise self.error((*key, name), "this key is given twice. Keep one of them.")
            mapping[name] = self._plain(value, (*key, name))
        return mapping

    def where(self, key: Key) -> str:
        """Return the place of a key for a message, such as "study.yaml, line 4, outcome.time"."""
        known = next((key[:i] for i in range(len(key), 0, -1) if key[:i] in self.lines), None)
        line = f", line {self.lines[known]}" if known else ""
        path = ".".join(part for part in key if isinstance(part, str))
        return self.name + line + (f", {path}" if path else "")

    def error(self, key: Key, message: str) -> InputError:
        return InputError(f"{self.where(key)}: {message}")

    def parse[S: BaseModel](self, schema: type[S], value: object, at: Key = ()) -> S:
        """Return `value` as a `schema`, or raise InputError with all of its mistakes.

        `at` is the place of the value in this document.
        """
        try:
            return schema.model_validate(value)
        except ValidationError as error:
            problems = [
                f"{self.where((*at, *problem['loc']))}: {_explain(schema, problem)}"
                for problem in error.errors()
            ]
            raise InputError("\n".join(problems)) from None


def _explain(schema: type[BaseModel], problem: Mapping[str, Any]) -> str:
    *parents, name = problem["loc"] or ("",)
    given = problem["input"]
    if problem["type"] == "extra_forbidden":
        return f"unknown key {name!r}. {suggest(str(name), _keys(schema, parents))}"
    if problem["type"] == "missing":
        return f"`{name}` is needed. Add it."
    if problem["type"] == "value_error":
        return str(problem["ctx"]["error"])
    if problem["type"] in ("model_type", "dict_type"):
        return (
            "expected `key: value` entries here, and found a single value or a list. Check the "
            "indentation."
        )
    shown = (
        "" if isinstance(given, dict | list) else f", not {'nothing' if given is None else given!r}"
    )
    return problem["msg"].split(", unable")[0].replace("Input should", "this should") + shown + "."


def _keys(schema: type[BaseModel], path: list[str | int]) -> list[str]:
    """The valid keys of the section at `path`."""
    for part in path:
        fields = _fields(schema)
        if (declared := fields.get(str(part), fields.get("root"))) is not None:
            schema = next(iter(_sections(declared.annotation)), schema)
    return [declared.alias or name for name, declared in _fields(schema).items()]


def _fields(schema: type[BaseModel]) -> dict[str, FieldInfo]:
    return schema.suggested_fields() if issubclass(schema, Section) else schema.model_fields


def _sections(annotation: object) -> list[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return [annotation]
    return [section for inner in get_args(annotation) for section in _sections(inner)]
