import numpy as np
from numpy.testing import assert_allclose

from riskwright.measures.meta_analysis import pool


def test_pooling_is_metafors(r_review):
    for case in r_review["meta"]:
        found = pool(np.array(case["y"]), np.array(case["variances"]))
        assert_allclose(
            [found.mean, *found.limits(), *found.limits(True), found.tau, found.i2],
            case["values"],
            atol=1e-6,
        )
