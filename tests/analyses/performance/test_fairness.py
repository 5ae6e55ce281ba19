import numpy as np
from pytest import approx

from helpers import (
    run,
    simulate,
)


def test_a_subgroup_whose_risks_are_too_low_shows_in_the_gap():
    frame = simulate(8000).assign(group=lambda d: np.where(d.index % 2, "b", "a"))
    frame.loc[frame.group == "b", "risk"] /= 2
    results = run(
        frame,
        predictors=None,
        models={"m": {"method": "given", "column": "risk"}},
        subgroups="group",
        thresholds=0.3,
    )
    a, b = (results.get("net_benefit", model="m", group=f"group={level}") for level in "ab")
    gap = results.get("net_benefit_gap", group="group=b")
    assert gap.upper - gap.estimate == approx(1.96 * np.hypot(a.se, b.se), rel=1e-3)
    assert (ratio := results.get("oe_ratio_gap", group="group=b")).lower < 1 < ratio.upper < 1.3
