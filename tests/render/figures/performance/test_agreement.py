import numpy as np
import pandas as pd
from matplotlib.collections import QuadMesh
from numpy.testing import assert_allclose

from drawn import (
    RISK_MODELS,
    SHARED_RUNS,
    assert_visible,
    draw,
    ends,
    find_line,
    percent,
    titles,
)

pytestmark = SHARED_RUNS


def test_the_highest_risks_are_drawn_against_what_was_observed(binary):
    samples = ["cluster", "apparent", "abroad"]
    for sample, drawing in zip(samples, draw("top_calibration", binary), strict=True):
        assert ("apparent" in drawing.caption) == (sample == "apparent")
        for model, label in RISK_MODELS.items():
            axes, key = titles(drawing.figure)[label], {"model": model, "sample": sample}
            predicted, observed = (
                binary.results.select(analysis="top_calibration", measure=measure, **key)
                for measure in ("predicted_risk", "observed_risk")
            )
            x = percent([row.estimate for row in predicted])
            y, lower, upper = percent(list(map(ends, observed))).T
            find_line(axes, x, y)
            assert_allclose(
                axes.collections[0].get_segments(),
                np.transpose([[x, x], [lower, upper]], (2, 1, 0)),
            )
            assert_visible(axes, y=upper)


def test_agreement_has_the_reference_across_and_the_other_model_up(binary):
    (drawing,) = draw("agreement", binary)
    axes = titles(drawing.figure)["Full"]
    assert axes.get_xlabel() == "Small (%)"
    (mesh,) = (each for each in axes.collections if isinstance(each, QuadMesh))
    edges = mesh.get_coordinates()[0, :, 0].data
    made = pd.read_csv(binary.folder / "private/predictions.csv").query("sample == 'cluster'")
    up, across = (
        percent(made.prediction[made.model == model]).clip(*edges[[0, -1]])
        for model in ("full", "small")
    )
    assert_allclose(mesh.get_array(), np.histogram2d(up, across, edges)[0])
    assert_visible(axes, edges, edges)
