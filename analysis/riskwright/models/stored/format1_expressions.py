"""The migration of expressions from format 1, whose models were fitted on SQL's reading of them.

There -x^2 was (-x)^2, and a date could be used as its number of days since 1970. A model gives the
risks that were validated only if its variables are derived as they were then.
"""

import re
from collections.abc import Mapping

import numpy as np

from riskwright.cohort.expressions.expression import Expression, as_sql_reads
from riskwright.cohort.expressions.powers import TOKEN
from riskwright.cohort.expressions.values import Value
from riskwright.cohort.reading.names import ByName
from riskwright.errors import InputError
from riskwright.study import Variable

WRITTEN_BY_A_RUN = b"# A riskwright model."  # an equation that was typed means what it says


def migrate(text: str, variables: Mapping[str, Variable]) -> str:
    """An expression that now gives what this one gave in format 1."""
    text, variables = as_sql_reads(text), ByName(variables)
    expression = Expression(text, "")
    entries = {name: variables.get(name, Variable()) for name in expression.columns}
    if not (dates := {name for name, entry in entries.items() if entry.type == "date"}):
        return text
    no_rows = {
        name: Value(
            "date" if name in dates else "text" if e.levels else "number",
            np.empty(0),
            tuple(e.levels or ()),
        )
        for name, e in entries.items()
    }
    try:
        expression.evaluate(no_rows, 0, strict=False)
    except InputError:
        return TOKEN.sub(lambda name: _in_days(name, dates), text)
    return text


def _in_days(token: re.Match[str], dates: set[str]) -> str:
    needs_date = re.search(r"(?i)(year|month)\"?\s*\(\s*$", token.string[: token.start()])
    if re.fullmatch(r"'\d{4}-\d\d-\d\d'", token[0]):
        return f"({token[0]}::date::double)"
    return f"({token[0]}::double)" if token[0].strip('"') in dates and not needs_date else token[0]
