"""Row expressions, in SQL's syntax as DuckDB parses it."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache

import duckdb
import numpy as np

from riskwright.arrays import Flags
from riskwright.cohort.expressions.evaluation import Evaluation, Node
from riskwright.cohort.expressions.powers import bracket_powers
from riskwright.cohort.expressions.values import Refused, Value
from riskwright.errors import InputError

NEGATIVE_BASE = r"\((-[\d._eE+-]+)(?= (\^|\*\*) )"  # DuckDB prints (-2)^x without its brackets


@cache
def _parser() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config={"enable_external_access": False})


class Expression:
    def __init__(self, text: str, where: str) -> None:
        self.text, self.where = text, where
        if len(text) > 10_000:
            raise self._error("it is longer than 10,000 characters")
        try:
            self.tree = _parse(bracket_powers(text))
            self.columns = list(dict.fromkeys(columns_in(self.tree)))
        except (Refused, RecursionError, duckdb.Error) as reason:
            raise self._error(reason) from None

    def evaluate(
        self, columns: Mapping[str, Value], rows: int, strict: bool = True
    ) -> tuple[Value, Flags]:
        """The value in each row, and the rows in which arithmetic failed, such as x / 0.

        With `strict`, comparing a column with a level that it does not have is an error.
        """
        evaluation = Evaluation(columns, rows, strict)
        try:
            with np.errstate(all="ignore"):
                return evaluation.value(self.tree, np.ones(rows, bool)), evaluation.undefined
        except (Refused, RecursionError) as reason:
            raise self._error(reason) from None

    def _error(self, reason: object) -> InputError:
        return InputError(
            f"{self.where}: can't use `{self.text[:200]}`: {str(reason).rstrip('.')}."
        )


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def with_names(text: str, names: Mapping[str, str]) -> str:
    """An expression with some of its columns renamed."""

    def rename(token: re.Match[str]) -> str:
        old = token[0][1:-1].replace('""', '"') if token[0][0] == '"' else token[0]
        return quoted(names[old]) if old in names and token[0][0] != "'" else token[0]

    return re.sub(r"""'(?:[^']|'')*'|"(?:[^"]|"")*"|\b[^\W\d]\w*\b(?!\s*\()""", rename, text)


def as_sql_reads(text: str) -> str:
    """The expression, rewritten if need be so that it means here what it means in plain SQL."""
    query = "select json_deserialize_sql(json_serialize_sql(?))"

    def printed(sql: str) -> str:
        found = _parser().cursor().execute(query, [f"select {sql}"]).fetchall()[0][0]
        return str(found).removeprefix("SELECT ")

    if not re.search(r"\^|\*\*|--|/\*", text):
        return text
    plain = printed(text)
    with suppress(Refused):
        if printed(bracket_powers(text)) == plain and not re.search(NEGATIVE_BASE, plain):
            return text
    return re.sub(NEGATIVE_BASE, r"((\1)", plain)


def _parse(text: str) -> Node:
    """DuckDB's tree for one expression. Raises `Refused` if the text is anything else."""
    query = "select json_serialize_sql(?, skip_null := true, skip_empty := true)"
    parsed = json.loads(_parser().cursor().execute(query, [f"select {text}"]).fetchall()[0][0])
    if parsed["error"]:
        raise Refused(
            f"{parsed['error_message']}. Text goes in 'single quotes', and a column name with "
            'spaces in "double quotes"'
        )
    node = parsed["statements"][0]["node"]
    chosen = node.get("select_list", [])
    plain = {"type", "cte_map", "select_list", "from_table", "aggregate_handling"}
    extra = [key for key in node if key not in plain and not key.startswith("query_location")]
    if (
        len(parsed["statements"]) + len(chosen) != 2
        or extra
        or node["from_table"]["type"] != "EMPTY"
    ):
        raise Refused("write one expression about one row, with a point as its decimal mark")
    if "alias" in chosen[0]:
        raise Refused(
            f'{chosen[0]["alias"]!r} is left over. Put "double quotes" around a name with spaces'
        )
    return dict(chosen[0])


def columns_in(node: object) -> Iterator[str]:
    if isinstance(node, dict):
        if node.get("class") in ("SUBQUERY", "WINDOW", "STAR"):
            raise Refused("an expression sees one row only, so it can't use other rows or tables")
        if node.get("class") == "COLUMN_REF":
            yield ".".join(node["column_names"])
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from columns_in(child)
