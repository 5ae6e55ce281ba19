"""Plain arrays predict what the library that fitted them predicts."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn.decomposition import PCA
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.gaussian_process.kernels import RBF, Matern
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, QuantileTransformer, StandardScaler
from sklearn.svm import SVC

from riskwright.models import BoostedCox, BoostedTrees
from riskwright.models.learners.catalogue import LEARNERS
from riskwright.models.learners.preparation import STEPS, Preparer
from riskwright.models.scorers.base import Pipeline
from riskwright.models.scorers.learners import TreeSum
from riskwright.models.scorers.own_classifier import OwnClassifier
from riskwright.models.stored.arrays import read_scorers, write_scorers
from riskwright.models.stored.conversion import RULES, Converter, NoPlainForm

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def patients(seed, rows=90):
    """Values tie, and new ones fall on the old, between them, and beyond them."""
    rng = np.random.default_rng(seed)
    x = np.column_stack([rng.normal(size=(rows, 2)).round(1), rng.integers(3, size=(rows, 2))])
    y = np.append([0, 1] * 3, rng.random(rows - 6) < expit(x[6:, 0]))
    return x, y, np.vstack([x, (x[1:] + x[:-1]) / 2, 3 * x])


def stored(estimator):
    content, classifiers = write_scorers([Pipeline(Converter(RULES).steps(estimator))])
    assert classifiers == []
    return read_scorers(content, [])[0]


@pytest.mark.parametrize("name", LEARNERS)
@settings(max_examples=6)
@given(st.integers(0, 999), st.fixed_dictionaries(dict.fromkeys(STEPS, st.booleans())))
def test_every_learner_after_any_steps(name, seed, steps):
    x, y, new = patients(seed)
    x[::5, 1] = new[::4, 1] = new[::9, 2] = np.nan
    learner, rows = LEARNERS[name], Preparer(x, y, seed, x[:0])(steps)
    chosen = {key: ladder[seed % len(ladder)] for key, ladder in learner.search_values.items()}
    model = learner.build(*rows.x.shape, seed, **chosen, **dict.fromkeys(learner.fixed, 4))
    fitted = make_pipeline(*rows.transformers, model.fit(rows.x, rows.y))
    assert_allclose(stored(fitted)(new), OwnClassifier(fitted)(new), atol=1e-10)


@settings(max_examples=8)
@given(st.integers(0, 999))
def test_trees_agree_to_the_last_digit(seed):
    x, y, new = patients(seed)
    for model in (RandomForestClassifier(7), HistGradientBoostingClassifier(max_iter=7)):
        assert_array_equal(stored(model.fit(x, y))(new), model.predict_proba(new)[:, 1])
    boosted = BoostedTrees(30, max_depth=5).fit(x, y).learner_
    (hazard,) = BoostedCox(30).fit(x, np.column_stack([1 + x[:, 1] ** 2, y])).log_hazards_
    for trees in (boosted, hazard):
        assert_array_equal(stored(trees)(new), trees(new))


@pytest.mark.parametrize(
    "estimator",
    [
        *(
            make_pipeline(step, LogisticRegression())
            for step in (
                StandardScaler(with_mean=False),
                QuantileTransformer(n_quantiles=9, output_distribution="normal"),
                SimpleImputer(missing_values=0, keep_empty_features=True),
                SimpleImputer(add_indicator=True, keep_empty_features=True),
                Normalizer("l1"),
                PCA(whiten=True),
                "passthrough",
            )
        ),
        SVC(kernel="poly"),
        MLPClassifier(2, activation="tanh", max_iter=2),
        GaussianProcessClassifier(1.0 + 2.0 * Matern(), optimizer=None),
        GaussianProcessClassifier(1.0 + 2.0 * RBF([1, 2, 3, 4]), optimizer=None),
        HistGradientBoostingClassifier(max_iter=2, categorical_features=[2]),
        type("LogisticRegression", (LogisticRegression,), {"__module__": "mine"})(),
    ],
    ids=lambda estimator: " ".join(repr(estimator).split())[:60],
)
def test_an_option_that_no_scorer_has_is_never_ignored(estimator):
    with pytest.raises(NoPlainForm):
        Converter(RULES).steps(estimator.fit(*patients(0)[:2]))


@pytest.mark.parametrize(
    "change",
    [
        {"children": np.array([[1, 3], [-1, -1], [-1, -1]])},
        {"children": np.array([[0, 2], [-1, -1], [-1, -1]])},
        {"children": np.array([[1, -1], [-1, -1], [-1, -1]])},
        {"roots": np.array([3])},
        {"terms": np.array([-1, 0, 0])},
        {"terms": np.array([1, 0, 0])},
        {"thresholds": np.zeros(0)},
    ],
)
def test_a_damaged_tree_is_refused_and_not_followed(change):
    stump = {"roots": np.array([0]), "children": np.array([[1, 2], [-1, -1], [-1, -1]])}
    stump |= {"terms": np.zeros(3, int), "thresholds": np.zeros(3), "values": np.arange(3.0)}
    stump |= {"start": 10.0, "divisor": 2.0, "precision": 64}
    assert list(TreeSum(**stump)(np.array([[0.0], [0.1]]))) == [5.5, 6]
    with pytest.raises(ValueError, match="tree"):
        TreeSum(**stump | change)(np.zeros((1, 1)))
