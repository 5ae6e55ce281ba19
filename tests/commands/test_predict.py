from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.ensemble import RandomForestClassifier

from helpers import command, run
from riskwright import InputError, predict

MODELS = {
    "results/models/m.yaml": {
        "method": "logistic",
        "splines": {"age": 4},
        "interactions": [["sex", "stage"]],
    },
    "private/models/m.yaml": "xgboost",
}


@pytest.mark.parametrize(
    ("path", "model"),
    [
        *MODELS.items(),
        ("results/models/m.yaml", "ridge"),
        ("private/models/m.yaml", RandomForestClassifier(5)),
    ],
)
def test_a_stored_model_gives_the_studys_own_predictions(cohort, here, path, model):
    cohort.loc[::7, ["marker", "stage"]] = None
    keys = {
        "derive": {"log_marker": "ln(marker)"},
        "predictors": ["age", "log_marker", "sex", "stage"],
    }
    run(cohort, out="out", models={"m": model}, missing="median", **keys)
    found = predict(here / "out" / path, cohort.drop(columns="y"))
    own = pd.read_csv("out/private/predictions.csv", dtype=str).prediction.map(float)
    assert list(found.risk) == list(own)
    assert found.note[0].startswith("log_marker imputed; stage imputed")
    assert_allclose(predict("out", cohort[7:8]).risk, own[7], rtol=1e-14)


def test_the_command_keeps_ids_and_order_and_explains_gaps(cohort, here):
    run(cohort.assign(patient=cohort.index), out="out", id="patient", simulated=False)
    Path("new.csv").write_text(
        "patient,age,marker,sex,stage\n009,70,1,m,II\n001,,1,F,I\n,,,,\n3,70,1,M,II\n,,,,\n"
    )
    lines = command("predict", "out/results/models/m.yaml", "new.csv").out.splitlines()
    assert lines[0] == "row,patient,risk,note"
    assert lines[1].startswith("1,009,0.")
    assert lines[2] == "2,001,,age missing"
    assert lines[3:] == ["3,,,every predictor missing", lines[1].replace("1,009", "4,3")]
    assert [
        command("predict", "out", "new.csv", "--out", "risks.csv").status for _ in range(2)
    ] == [0, 0]
    assert command("predict", "out", "new.csv", "--out", "new.csv").status == 2
    assert Path("new.csv").read_text().startswith("patient,age")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda f: f.assign(stage="IV"), "'IV' is not one of the levels"),
        (lambda f: f.assign(age=700), "outside the range"),
        (lambda f: f.drop(columns="sex"), "no column 'sex'"),
    ],
)
def test_new_patients_are_held_to_the_dictionary(cohort, here, change, message):
    run(
        cohort,
        out="out",
        dictionary={"age": {"range": [18, 110]}, "stage": {"levels": ["I", "II", "III", "IV"]}},
    )
    with pytest.raises(InputError, match=message):
        predict("out", change(cohort))


def test_an_equation_with_a_term_missing_is_refused(cohort, here):
    run(cohort, out="out")
    path = Path("out/results/models/m.yaml")
    path.write_text(path.read_text().replace("sex=M:", "sex=X:"))
    with pytest.raises(InputError, match="'sex=M', 'sex=X'"):
        predict(path, cohort)


def test_a_value_beyond_the_development_range_is_noted(cohort, here):
    cohort["age"] = np.linspace(31.7, 78.2, len(cohort))
    run(cohort, out="out")
    found = predict("out", cohort[:3].assign(age=[27, 81, 105]))
    noted = found.note.str.contains("age beyond 27 to 81")
    assert noted.tolist() == [False, False, True]
    assert found.risk.notna().all()
