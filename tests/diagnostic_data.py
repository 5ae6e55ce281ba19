"""Simulated patients for the tests of diagnostic studies."""

import pandas as pd
import pytest

SCORE = {"t": {"method": "given", "column": "score", "scale": "score", "thresholds": [0]}}


ARMS = {"stratum": "arm", "among": "non_events", "shares": {"angiography": 0.06, "ct": 0.94}}


def table(*cells):
    """From an outcome, an arm, and the numbers that are positive and negative."""
    rows = [
        (y, arm, score)
        for y, arm, *counts in cells
        for score, n in zip((1, -1), counts, strict=True)
        for _ in range(n)
    ]
    return pd.DataFrame(rows, columns=["y", "arm", "score"])


@pytest.fixture
def paper():
    return table((1, "angiography", 218, 82), (0, "angiography", 279, 204), (0, "ct", 55, 127))
