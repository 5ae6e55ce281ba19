import numpy as np
from numpy.testing import assert_allclose

from riskwright.kernels.indicators import Category, CodedMatrix


def test_its_sums_are_those_of_the_columns_written_out():
    rng = np.random.default_rng(0)
    codes, plain = {n: rng.integers(n, size=200) for n in (4, 7)}, rng.normal(size=(200, 2))
    dummies = np.hstack([own[:, None] == np.arange(1, n) for n, own in codes.items()])
    x = np.hstack([(dummies - dummies.mean(axis=0)) / dummies.std(axis=0), plain])[:30]
    coded = CodedMatrix([Category.of(own, n) for n, own in codes.items()], plain)[np.arange(30)]
    beta, weights = rng.normal(size=coded.width), rng.random(30)
    assert_allclose(coded @ beta, x @ beta)
    assert_allclose(coded.sums(weights), weights @ x)
    assert_allclose(coded.gram(weights), (x.T * weights) @ x, atol=1e-12)
