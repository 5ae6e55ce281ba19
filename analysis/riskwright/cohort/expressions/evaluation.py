"""Evaluating a parsed row expression.

Only the kinds of node that are handled here can run, so an expression can't read a file, see
another row or draw a random number. What depends on a missing value is missing, also through
`least`, `greatest` and `CASE ... ELSE`, where SQL itself would give a number.
"""

import json
import operator
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from riskwright.arrays import Flags, Floats
from riskwright.cohort.expressions.values import Refused, Value, not_dates, of_one_kind
from riskwright.errors import suggest
from riskwright.study.spelling import TRUTH

Node = dict[str, Any]


def _round(x: Floats, digits: Floats | float = 0) -> Floats:
    """Halves go away from zero, as in SQL."""
    return np.asarray(np.sign(x) * np.floor(np.abs(x) * 10.0**digits + 0.5) / 10.0**digits)


COMPARISONS: dict[str, Callable[[Floats, Floats], Flags]] = {
    "EQUAL": operator.eq,
    "NOTEQUAL": operator.ne,
    "LESSTHAN": operator.lt,
    "GREATERTHAN": operator.gt,
    "LESSTHANOREQUALTO": operator.le,
    "GREATERTHANOREQUALTO": operator.ge,
}
ARITHMETIC: dict[str, Callable[..., Floats]] = {
    "+": lambda a, b=0: a + b,
    "-": lambda a, b=None: -a if b is None else a - b,
    "*": operator.mul,
    "/": operator.truediv,
    # A bare ufunc would take one argument too many as the array to write in.
    "%": lambda a, b: np.fmod(a, b),
    **dict.fromkeys(("^", "**", "pow", "power"), operator.pow),
    "abs": lambda x: np.abs(x),
    "sqrt": lambda x: np.sqrt(x),
    "exp": lambda x: np.exp(x),
    "ln": lambda x: np.log(x),
    "log2": lambda x: np.log2(x),
    "log10": lambda x: np.log10(x),
    "floor": lambda x: np.floor(x),
    "ceil": lambda x: np.ceil(x),
    "round": _round,
    "least": lambda *values: reduce(np.minimum, values),
    "greatest": lambda *values: reduce(np.maximum, values),
}
FUNCTIONS = [*filter(str.isalnum, ARITHMETIC), "coalesce", "nullif", "if", "year", "month"]


class Evaluation:
    """Evaluates nodes. `live` marks the rows that reach a node, so a guarded x / 0 is allowed."""

    def __init__(self, columns: Mapping[str, Value], rows: int, strict: bool) -> None:
        self.columns, self.rows, self.strict = columns, rows, strict
        self.undefined = np.zeros(rows, dtype=bool)

    def value(self, node: Node, live: Flags) -> Value:
        def child(key: str) -> Value:
            return self.value(node[key], live)

        match node["class"]:
            case "COLUMN_REF":
                return self.columns[".".join(node["column_names"])]
            case "CONSTANT":
                return self._constant(node["literal"]["kind"], node["literal"].get("text", ""))
            case "COMPARISON":
                test = node["type"].removeprefix("COMPARE_")
                return self._compare(test, child("left"), child("right"))
            case "BETWEEN":
                above = self._compare("GREATERTHANOREQUALTO", child("input"), child("lower"))
                below = self._compare("LESSTHANOREQUALTO", child("input"), child("upper"))
                return _join([above, below], decisive=0)
            case "CONJUNCTION":
                return self._conjunction(node, live)
            case "OPERATOR":
                return self._operator(node["type"], [self.value(c, live) for c in node["children"]])
            case "CASE":
                branches = [(c["when_expr"], c["then_expr"]) for c in node["case_checks"]]
                return self._case(branches, node["else_expr"], live)
            case "CAST":
                return _cast(child("child"), node["type_expr"].get("type_name", "").upper())
            case "FUNCTION":
                arguments = [argument["expression"] for argument in node.get("arguments", [])]
                if node["function_name"] == "if" and len(arguments) == 3:
                    return self._case([(arguments[0], arguments[1])], arguments[2], live)
                return self._call(
                    node["function_name"], [self.value(a, live) for a in arguments], live
                )
        raise Refused("that kind of SQL is not supported")

    def _constant(self, kind: str, text: str) -> Value:
        if kind == "STRING":
            return Value("text", np.zeros(self.rows), (text,), literal=True)
        if kind == "NULL_LITERAL":
            return Value("null", np.full(self.rows, np.nan))
        if kind == "BOOLEAN":
            return Value("truth", np.full(self.rows, TRUTH[text]))
        if kind in ("INTEGER", "NUMERIC"):
            return Value("number", np.full(self.rows, float(text)))
        raise Refused("that kind of constant is not supported")

    def _compare(self, test: str, left: Value, right: Value) -> Value:
        left, right = left.in_codes_of(right), right.in_codes_of(left)
        kinds = {left.kind, right.kind}
        if test not in COMPARISONS or "null" in kinds:
            raise Refused(
                "compare with =, <>, <, <=, > or >=, and test for a missing value with IS NULL"
            )
        if "date" in kinds or ("number" in kinds and (left.is_date or right.is_date)):
            a, b = np.floor(left.days()), np.floor(right.days())
        elif kinds == {"text"} and not {*left.keys, *right.keys} <= TRUTH.keys():
            if test not in ("EQUAL", "NOTEQUAL"):
                raise Refused("levels have no order here. List the ones you mean with IN (...)")
            for literal, column in ((left, right), (right, left)):
                if self.strict and literal.literal and not column.has_level(literal.levels[0]):
                    hint = suggest(literal.levels[0], column.levels[:200])
                    raise Refused(f"no row has the level {literal.levels[0]!r}. {hint}")
            a, b = (value.data for value in of_one_kind([left, right]))
        else:
            a, b = left.number(), right.number()
        return Value("truth", np.where(np.isnan(a) | np.isnan(b), np.nan, COMPARISONS[test](a, b)))

    def _conjunction(self, node: Node, live: Flags) -> Value:
        decisive, parts = int(node["type"] == "CONJUNCTION_OR"), []
        for child in node["children"]:
            parts.append(self.value(child, live))
            live = live & (parts[-1].truth() != decisive)
        return _join(parts, decisive)

    def _operator(self, name: str, values: list[Value]) -> Value:
        first, *others = values
        match name.removeprefix("OPERATOR_"):
            case "NOT":
                return Value("truth", 1 - first.truth())
            case "IS_NULL" | "IS_NOT_NULL" as test:
                return Value("truth", (np.isnan(first.data) == (test == "IS_NULL")).astype(float))
            case "COMPARE_IN":
                return _join([self._compare("EQUAL", first, o) for o in others], decisive=1)
            case "COMPARE_NOT_IN":
                return _join([self._compare("NOTEQUAL", first, o) for o in others], decisive=0)
            case "COALESCE":
                values = of_one_kind(values)
                data = reduce(lambda a, b: np.where(np.isnan(a), b, a), (v.data for v in values))
                return replace(values[0], data=data)
        raise Refused("that operator is not supported")

    def _case(self, branches: list[tuple[Node, Node]], otherwise: Node, live: Flags) -> Value:
        """After a condition that can't be decided, only an IS NULL branch can still apply."""
        undecided, chosen, values = np.zeros(self.rows, dtype=bool), [], []
        for condition, result in branches:
            holds = self.value(condition, live).truth()
            chosen.append(
                live & (holds == 1) & (~undecided | ("_IS_NULL" in json.dumps(condition)))
            )
            values.append(self.value(result, chosen[-1]))
            live, undecided = live & ~chosen[-1], undecided | np.isnan(holds)
        chosen.append(live & ~undecided)
        values = of_one_kind([*values, self.value(otherwise, chosen[-1])])
        return replace(values[0], data=np.select(chosen, [v.data for v in values], np.nan))

    def _call(self, name: str, values: list[Value], live: Flags) -> Value:
        if name in ("year", "month") and len(values) == 1:
            return Value("number", getattr(values[0].dates(), name).to_numpy(dtype=float))
        if name == "nullif" and len(values) == 2:
            same = self._compare("EQUAL", *values).data == 1
            return replace(values[0], data=np.where(same, np.nan, values[0].data))
        if name == "log":
            raise Refused("`log` is ambiguous. Write ln or log10")
        if name not in ARITHMETIC:
            raise Refused(f"there is no function {name!r}. {suggest(name, FUNCTIONS)}")
        gives_date = _gives_date(name, values)
        numbers = [value.days() if value.is_date else value.number() for value in values]
        try:
            result = ARITHMETIC[name](*numbers)
        except TypeError:
            raise Refused(f"{name} can't take {len(values)} arguments") from None
        known = ~np.isnan(numbers).any(axis=0)
        self.undefined |= live & known & ~np.isfinite(result)
        return Value(
            "date" if gives_date else "number",
            np.where(known & np.isfinite(result), result, np.nan),
        )


def _gives_date(name: str, values: list[Value]) -> bool:
    """Return whether the result is a date. Raise for arithmetic that makes no sense on dates."""
    dates = [value.is_date for value in values]
    if not any(dates) or (name == "-" and dates == [True, True]):
        return False
    numbers = [value.number() for value in values if not value.is_date]
    if name in ("least", "greatest", "floor") and not numbers:
        return True
    if (name, dates) in (("+", [True, False]), ("+", [False, True]), ("-", [True, False])):
        return True
    if name in ("-", "least", "greatest") and numbers:
        raise Refused(f"it mixes a date with a number. {not_dates(numbers[0])}")
    raise Refused(
        f"`{name}` can't be used on a date. Subtract one date from another first, to get days, as "
        "in `(discharged - admitted) / 7`"
    )


def _join(parts: list[Value], decisive: int) -> Value:
    """AND (0 decides) or OR (1 decides), in three-valued logic."""
    truths = np.array([part.truth() for part in parts])
    rest = np.where(np.isnan(truths).any(axis=0), np.nan, 1 - decisive)
    return Value("truth", np.where((truths == decisive).any(axis=0), decisive, rest))


def _cast(value: Value, kind: str) -> Value:
    if kind == "DATE":
        return Value("date", np.floor(value.days()))
    if kind in ("INTEGER", "BIGINT", "SMALLINT"):
        return Value("number", _round(value.number()))
    if kind in ("DOUBLE", "FLOAT"):
        return Value("number", value.number())
    raise Refused("cast only to INTEGER, DOUBLE or DATE")
