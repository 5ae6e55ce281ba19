from itertools import permutations

import pandas as pd
import pytest

from helpers import run
from riskwright import InputError, predict
from riskwright.results.storage.prediction_files import write_predictions
from riskwright.results.storage.spreadsheet import frame_bytes

KINDS = [
    {"risk": 0.2},
    {"patient": "a,1", "score": 3.0},
    {"id": "007", "risk": None, "horizon": 365.0},
    {"risk_365": 0.1, "risk_730": 0.2},
    {"mrn": 1, "risk_a b": 0.1, "risk_c": 0.9, "labels": "c"},
]
TABLES = [pd.DataFrame({"row": [1, 2], **kind, "note": ["", "age imputed"]}) for kind in KINDS]


def test_each_kind_of_model_replaces_the_file_of_any_other(tmp_path):
    for first, second in permutations(TABLES, 2):
        for table in (first, second):
            write_predictions(table, out := tmp_path / "risks.csv", tmp_path / "new.csv")
        assert out.read_bytes() == frame_bytes(second)


def test_the_notes_that_predict_writes_are_known_as_ours(cohort, tmp_path):
    run(cohort, tmp_path, simulated=False)
    new = cohort[:3].assign(age=[None, 200, 60])
    for table in (predict(tmp_path, new), TABLES[1]):
        write_predictions(table, tmp_path / "risks.csv", tmp_path / "new.csv")
    assert (tmp_path / "risks.csv").read_bytes() == frame_bytes(TABLES[1])


@pytest.mark.parametrize(
    "content",
    [
        b"row,age,sex,risk,note\r\n1,70,F,0.1,\r\n",
        b"row,id,risk,note\r\n1,a,0.1,phoned on Monday\r\n",
        b"row,id,risk,note\r\n4,a,0.1,\r\n",
        b"row,id,risk,note\r\n1,a,high,\r\n",
        b"row,age,note\r\n1,70,\r\n",
        b"row,age,score,note\n1,70,3,\n",
        b"PK\x03\x04\xff\xfe",
    ],
)
def test_a_users_file_is_never_replaced(tmp_path, content):
    (out := tmp_path / "mine.csv").write_bytes(content)
    with pytest.raises(InputError, match="does not hold predictions"):
        write_predictions(TABLES[0], out, tmp_path / "new.csv")
    assert out.read_bytes() == content


def test_the_file_that_was_scored_is_never_replaced(tmp_path):
    (out := tmp_path / "new.csv").write_bytes(frame_bytes(TABLES[0]))
    with pytest.raises(InputError, match="file of patients itself"):
        write_predictions(TABLES[0], out, out)
