"""Redrawing figures from Python."""

from pathlib import Path

import riskwright
from helpers import run


def test_one_figure_can_be_named_without_a_list(cohort, here):
    run(cohort, out="out")
    written = riskwright.figures("out", "decision", formats="svg")
    assert written == {Path("out/figures/default/decision.svg"): ""}
