import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from riskwright import InputError
from riskwright.cohort.expressions.expression import Expression
from riskwright.cohort.expressions.values import Value
from riskwright.study import Variable

nan = np.nan
FRAME = pd.DataFrame(
    {
        "a": [12.0, 25.0, nan],
        "b": [0.0, 2.0, 5.0],
        "sex": pd.Categorical(["F", "M", None]),
        "smokes": pd.Categorical(["yes", "no", "no"]),
        "day": pd.to_datetime(["2020-01-31", "2020-03-01", None]),
    }
)


def evaluate(text, frame=FRAME):
    expression = Expression(text, "here")
    return expression.evaluate(
        {n: Value.of(frame[n], Variable()) for n in expression.columns}, len(frame)
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a <= 13", [1, 0, nan]),
        ("least(a, 19)", [12, 19, nan]),
        ("greatest(a - 20, 0)", [0, 5, nan]),
        ("CASE WHEN a > 20 THEN 1 ELSE 0 END", [0, 1, nan]),
        ("CASE WHEN a > 20 THEN 1 WHEN b > 1 THEN 2 ELSE 0 END", [0, 1, nan]),
        ("CASE WHEN a > 20 THEN 1 WHEN a IS NULL THEN 9 ELSE 0 END", [0, 1, 9]),
        ("CASE WHEN b < 3 THEN a ELSE b END", [12, 25, 5]),
        ("if(sex = 'f', 1, 2)", [1, 2, nan]),
        ("a ^ 0", [1, 1, nan]),
        ("a > 20 OR b > 4", [0, 1, 1]),
        ("a > 20 AND b < 4", [0, 1, 0]),
        ("sex NOT IN ('M')", [1, 0, nan]),
        ("coalesce(a, -1)", [12, 25, -1]),
        ("a / nullif(b, 0)", [nan, 12.5, nan]),
        ("(smokes = 'yes') + (b > 1) + smokes", [2, 1, 1]),
        ("day - DATE '2020-01-01'", [30, 60, nan]),
        ("day >= '2020-02-01' AND year(day) = 2020", [0, 1, nan]),
    ],
)
def test_missing_stays_missing(text, expected):
    value, undefined = evaluate(text)
    assert_allclose(value.data, expected)
    assert not undefined.any()


def test_only_unguarded_failures_of_arithmetic_count():
    assert list(evaluate("a / b > 1")[1]) == [True, False, False]
    assert list(evaluate("ln(b)")[1]) == [True, False, False]
    assert not evaluate("CASE WHEN b > 0 THEN a / b END")[1].any()
    assert not evaluate("b > 0 AND a / b > 1")[1].any()


numbers = st.recursive(
    st.sampled_from(["a", "b", "2.5", "3"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            [
                *(
                    "{} + {}",
                    "({}) * ({})",
                    "{} - ({})",
                    "least({}, {})",
                    "round({} / 2) + abs({})",
                ),
                *("(CASE WHEN {0} >= {1} THEN {1} ELSE 1 END)", "({}) % 4 + floor({})"),
                "(({0} BETWEEN 0 AND {1}) OR NOT {0} <> 3)::INTEGER",
            ]
        ),
        inner,
        inner,
    ),
    max_leaves=6,
)


@given(numbers)
def test_complete_rows_agree_with_duckdb(text):
    frame = pd.DataFrame({"a": [-5.0, 0, 3, 7.5], "b": [1.0, -2.5, 3, 0]})
    assert_allclose(
        evaluate(text, frame)[0].data,
        duckdb.from_df(frame).project(f"({text})::double").df().iloc[:, 0],
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(select max(a) from patients)", "one row only"),
        ("sum(a) over ()", "one row only"),
        ("avg(a)", "no function 'avg'"),
        ("random()", "no function 'random'"),
        ("read_text('study.yaml')", "no function 'read_text'"),
        ("a from patients", "one expression"),
        ("a; select 1", "one expression"),
        ("a > 1,5", "decimal mark"),
        ("__import__('os')", "no function"),
        ("body mass", "double quotes"),
        ("a >", "syntax error"),
        ("log(a)", "ln or log10"),
        ("sex = 'female'", "no row has the level 'female'"),
        ("sex > 'F'", "no order"),
        ("sex + 1", "uses text"),
        ("a AND b", "yes-or-no condition"),
        ("day > 2020-01-01", "needs a date"),
        ("a = NULL", "IS NULL"),
    ],
)
def test_what_is_not_a_plain_row_expression_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        evaluate(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("exp(-x^2/2)", np.exp(-4.5)),
        ("x^-0.5", 3**-0.5),
        ("-2^2", -4),
        ("(-x)^2", 9),
        ("2^x^2", 512),
        ("-abs(x)**-2 * 9", -1),
        ("-CASE WHEN x > 0 THEN x END^2", -9),
        ("-x::double^2", -9),
        ("x--1", 4),
        ("x!=-3", 1),
        ("1e-1^2", 0.01),
    ],
)
def test_signs_and_powers_follow_mathematics(text, expected):
    assert evaluate(text, pd.DataFrame({"x": [3.0]}))[0].data[0] == pytest.approx(expected)


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["+", "-", "*", "/", "^"]),
            st.sampled_from(["x", "-x", "1.1", "-0.5", "abs(x)", "(x+1)"]),
        ),
        max_size=4,
    )
)
def test_any_chain_of_operators_gives_what_python_gives(steps):
    text = "-x" + "".join(map("".join, steps))
    expected = eval(text.replace("^", "**"), {"x": 1.2})
    assert evaluate(text, pd.DataFrame({"x": [1.2]}))[0].data[0] == pytest.approx(expected)


@pytest.mark.parametrize("text", ["a - day", "day + day", "day / 7", "least(day, a)", "a -- b"])
def test_what_has_no_meaning_is_refused(text):
    with pytest.raises(InputError, match=r"date|comment"):
        evaluate(text)
