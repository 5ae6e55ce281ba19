import numpy as np
import pytest
from numpy.testing import assert_allclose

from long_data import patients
from riskwright.kernels.penalised import paths, tall_products
from riskwright.models import PenalisedLogistic


@pytest.mark.parametrize("options", [{}, {"l1_ratio": 0.0}, {"measure": "auc", "rule": "1se"}])
def test_a_path_in_single_precision_ends_where_one_in_double_does(options, monkeypatch):
    frame = patients(25_000).assign(c=lambda d: 2000 + d.c)
    single = PenalisedLogistic(**options).fit(frame.iloc[:, :-1], frame.y)
    monkeypatch.setattr(paths, "MANY_ROWS", 10**9)
    double = PenalisedLogistic(**options).fit(frame.iloc[:, :-1], frame.y)
    assert single.penalty_ == pytest.approx(double.penalty_, rel=1e-6)
    assert_allclose(single.coef_, double.coef_, atol=1e-7)
    assert_allclose(single.tuning_.deviances, double.tuning_.deviances, atol=2e-6)


@pytest.mark.parametrize("width", [1, 3, 4, 9])
def test_packed_columns_multiply_as_the_whole_matrix_does(width):
    rng = np.random.default_rng(width)
    x = np.where(np.arange(width) % 2, rng.normal(size=(50, width)), rng.random((50, width)) < 0.4)
    z = np.column_stack([np.ones(50), (x - x.mean(axis=0)) / x.std(axis=0)])[7:40]
    columns = tall_products.Packed(x, x.mean(axis=0), x.std(axis=0)).columns(slice(7, 40))
    vectors = (rng.normal(size=(3, width + 1)) * (np.arange(width + 1) != 1)).astype(np.float32)
    product, back = np.empty((3, 33), np.float32), np.ones((3, width + 1))
    tall_products.times(columns, vectors, product)
    tall_products.add_transposed(columns, product, back)
    assert_allclose(product, vectors @ z.T, atol=1e-5)
    assert_allclose(back, 1 + vectors @ z.T @ z, atol=1e-4)
