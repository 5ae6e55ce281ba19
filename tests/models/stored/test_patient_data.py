from pathlib import Path

import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB

import riskwright
from helpers import run, simulate
from riskwright.errors import InputError
from riskwright.models.stored.loading import ModelFiles, load_model
from riskwright.models.stored.patient_data import patient_data

STORED = Path(__file__).parents[2] / "stored"
HOLDING = {
    "knn": "knn",
    "svm": "svm",
    "process": "gaussian_process",
    "quantile": {"method": "l2_logistic", "steps": {"quantile": True}},
    "imputing": {"method": "l2_logistic", "steps": {"knn_impute": True}},
    "donors": {"method": "logistic", "predictors": ["x0", "x2"]},
    "naming": {"method": "firth", "predictors": ["x0", "listed"]},
    "own": GaussianNB(),
    "both": {"method": "mean", "members": ["quantile", "knn"]},
}
CLEAN = {"plain": "logistic", "linear": "l2_logistic", "trees": {"method": "xgboost", "trees": 2}}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    data = simulate(100).assign(key=[f"P{i}" for i in range(100)])
    data.loc[::9, "x2"] = np.nan
    keys = {"id": "key", "derive": {"listed": "key in ('P1', 'P2')"}, "missing": {"x2": "knn"}}
    keys |= {"tuning": {"random": 1, "grid": False, "folds": 2}, "predictors": ["x0", "x1"]}
    run(data, out := tmp_path_factory.mktemp("out"), models=HOLDING | CLEAN, **keys)
    return out


@pytest.mark.parametrize("name", HOLDING)
def test_a_model_that_holds_rows_is_private_and_is_locked_only_on_request(folder, here, name):
    assert {path.parts[-3] for path in folder.glob(f"*/models/{name}.*")} == {"private"}
    with pytest.raises(InputError, match=f"the model '{name}' holds .*--with-rows"):
        riskwright.lock(folder, "model.lock", name)
    assert not Path("model.lock").exists()
    assert riskwright.lock(folder, "model.lock", name, with_rows=True)


@pytest.mark.parametrize("name", CLEAN)
def test_any_other_is_locked(folder, here, name):
    assert riskwright.lock(folder, "model.lock", name)


def test_format_1s_learners_are_not_vouched_for():
    files = STORED / "format1/methods/binary"
    assert patient_data(ModelFiles(files / "l2_logistic.yaml"))
    assert not patient_data(ModelFiles(files / "xgboost.yaml"))


@pytest.mark.parametrize("lone", ["a", "z", 1])
def test_the_published_covariances_give_no_lone_patients_row_away(here, lone):
    """For an indicator, covariance / mean + the other's mean is the other's mean at that level."""
    data = simulate(100).assign(rare=0 if lone == 1 else ["m", "n"] * 50)
    data.loc[3, "rare"], data.loc[::9, "x1"] = lone, np.nan
    keys = {"predictors": ["x0", "x1", "rare"], "missing": "multiple", "imputations": 2}
    run(data, "out", models={"m": {"method": "ridge", "penalty": 0.1}}, **keys)
    stored = load_model(Path("out/results/models/m.yaml"))[0].expected
    shares = np.array(stored.means[2:])
    assert not np.isclose([*shares, 1 - shares.sum()], 0.01).any()
    quantiles = stored.scores["x0"].quantiles  # they stop short of any one patient's extreme value
    assert quantiles[10] == pytest.approx(data.x0.median(), abs=0.005)
    assert min((data.x0 < quantiles[0]).sum(), (data.x0 > quantiles[-1]).sum()) >= 4
