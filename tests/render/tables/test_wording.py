"""Labels and numbers as a journal would print them."""

import numpy as np
import pytest
from pytest import approx
from scipy.special import expit

from helpers import run, simulate
from riskwright.measures import estimate
from riskwright.render.figures.model.forest import _pages, _shortened
from riskwright.render.prose.text import aligned


@pytest.fixture(scope="module")
def frame():
    own = simulate(600)
    return own.assign(diabetes=1 * (own.x1 > 0), sex=own.index % 2, stay=own.index % 7)


def test_yes_or_no_columns_steps_and_standardised_differences(frame):
    labels = {
        "diabetes": {"label": "Diabetes"},
        "stay": {"unit": "days", "type": "continuous", "per": 1},
    }
    results = run(frame, predictors=["x0", "diabetes", "sex", "stay"], dictionary=labels)
    table = results.show("characteristics").frame.set_index("Characteristic")
    assert list(table.index) == ["x0", "Diabetes", "sex = 1", "stay, days"]
    by = frame.groupby("y").x0
    gap = (by.mean()[1] - by.mean()[0]) / np.sqrt(by.var().mean())
    assert table["Standardised difference"]["x0"] == f"{gap:.2f}"
    forest = results.show("forest").alt
    assert (
        "stay, per day " in forest and "Diabetes, 1 vs 0" not in forest and "sex, 1 vs 0" in forest
    )


def test_a_forest_keeps_a_predictor_on_one_page_and_its_step_in_its_label():
    lines = [(f"v{index // 7}", "", None, None) for index in range(49)]
    first, second = _pages(lines)
    assert first + second == lines and first[-1][0] != second[0][0]
    for count in (1, 2):
        assert _shortened("A very long name " * 5 + "indeed, per 10 mm Hg", 30, count).endswith(
            "per 10 mm Hg"
        )


def test_one_small_coefficient_does_not_lengthen_the_others():
    assert [cell.strip("\u2007") for cell in aligned([-7.123456, 0.00123456], 4)] == [
        "−7.1235",
        "0.001235",
    ]


def test_a_few_wrong_risks_of_exactly_one_leave_the_slope_of_the_rest(frame):
    risk, wrong = expit(frame.x0 - 1), frame.index.isin(frame.index[frame.y == 0][:4])
    results = run(
        frame.assign(risk=risk.mask(wrong, 1)),
        predictors=None,
        models={"m": {"method": "given", "column": "risk"}},
    )
    rest = estimate("calibration_slope", frame.y[~wrong], risk[~wrong])
    assert results.get("calibration_slope").estimate == approx(rest.estimate)
    assert any("whose risks were between" in finding.message for finding in results.findings)
