import numpy as np
from pytest import approx
from scipy.special import logit

import riskwright
from helpers import (
    stored_rows,
)


def test_a_nomograms_points_give_the_models_risk(either, tmp_path):
    _, data, fit = either
    results = fit(data, {"splines": {"age": 3}, "interactions": [["sex", "marker"]]}, out=tmp_path)
    (row,), patient, total = stored_rows(results, "nomograms"), {"sex": "M"}, 0
    for scale in (scale for scale in row["scales"] if scale["at"] in ({}, patient)):
        total += scale["points"][2]
        data = data.assign(**{scale["variable"]: scale["values"][2]})
    risk, (axis,) = riskwright.predict(tmp_path, data.assign(**patient)).risk[0], row["risks"]
    link = logit if axis["horizon"] is None else lambda r: np.log(-np.log1p(-np.asarray(r)))
    assert np.polyval(np.polyfit(axis["points"], link(axis["values"]), 1), total) == approx(
        link(risk)
    )
    assert max(max(scale["points"]) for scale in row["scales"]) == approx(100)
