"""A row expression as nested lists, for a calculator to work out on a complete row.

A category's value is the index of its level. Whatever depends on categories alone is looked up in
a table that our own evaluator filled, so the calculator needs no rule about text.
"""

from collections.abc import Mapping, Sequence
from itertools import product
from math import prod
from typing import Any

import numpy as np

from riskwright.cohort.expressions.evaluation import ARITHMETIC, Evaluation, Node
from riskwright.cohort.expressions.expression import Expression, columns_in
from riskwright.cohort.expressions.values import Refused, Value
from riskwright.study import Variable
from riskwright.study.spelling import key_among

MOST_CELLS = 5000


def portable(
    expression: Expression, variables: Mapping[str, Variable], result: Variable
) -> list[Any]:
    """Return the expression as nested lists. Raise `Refused` for what a calculator can't do."""
    if any(variables[name].type == "date" for name in expression.columns):
        raise Refused("dates")
    compiler = _Compiler(variables, result.levels or [])
    return compiler.value(expression.tree, last=True)


class _Compiler:
    def __init__(self, variables: Mapping[str, Variable], levels: Sequence[str]) -> None:
        self.variables, self.key = variables, key_among(levels)
        self.levels = list(map(self.key, levels))

    def value(self, node: Node, last: bool = False) -> list[Any]:
        """`last` is a node whose value is the whole expression's."""
        names = list(dict.fromkeys(columns_in(node)))
        if all(self.variables[name].levels for name in names):
            return self._table(node, names, last)
        arguments = [argument["expression"] for argument in node.get("arguments", [])]
        if node["class"] == "CASE" or node.get("function_name") == "if":
            checks = node.get("case_checks") or [
                {"when_expr": arguments[0], "then_expr": arguments[1]}
            ]
            found = self.value(node.get("else_expr") or arguments[2], last)
            for check in reversed(checks):
                condition = self.value(check["when_expr"])
                found = ["if", condition, self.value(check["then_expr"], last), found]
            return found
        if last and self.levels:
            raise Refused("levels that are worked out as numbers")
        kind = node.get("type", "").removeprefix("OPERATOR_")
        match node["class"]:
            case "COLUMN_REF":
                return ["value", names[0]]
            case "FUNCTION" if node["function_name"] in (*ARITHMETIC, "nullif"):
                return [node["function_name"], *map(self.value, arguments)]
            case "COMPARISON":
                return [kind, self.value(node["left"]), self.value(node["right"])]
            case "BETWEEN":
                return ["between", *(self.value(node[key]) for key in ("input", "lower", "upper"))]
            case "CONJUNCTION" | "OPERATOR":
                return [kind, *map(self.value, node["children"])]
        raise Refused("this kind of expression")

    def _table(self, node: Node, names: list[str], last: bool) -> list[Any]:
        sizes = [len(self.variables[name].levels or []) for name in names]
        if prod(sizes) > MOST_CELLS:
            raise Refused("so many levels")
        grid = np.array(list(product(*map(range, sizes))), float).T
        columns = {
            name: Value("text", codes, tuple(own.levels or []), labels=own.labels)
            for name, codes, own in zip(names, grid, map(self.variables.get, names), strict=True)
            if own
        }
        with np.errstate(all="ignore"):
            found = Evaluation(columns, prod(sizes), False).value(node, np.ones(prod(sizes), bool))
        if last and self.levels:
            texts = [
                None
                if np.isnan(k)
                else self.key(found.levels[int(k)])
                if found.kind == "text"
                else f"{k:g}"
                for k in found.data
            ]
            cells: list[Any] = [
                self.levels.index(text) if text in self.levels else None for text in texts
            ]
        else:
            cells = [None if np.isnan(number) else number for number in found.number().tolist()]
        return ["table", list(zip(names, sizes, strict=True)), cells]
