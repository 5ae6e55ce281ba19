import numpy as np
import pandas as pd
from pytest import approx

from diagnostic_data import SCORE
from helpers import run, values
from riskwright.results.tables.diagnostic import CutPointRow


def test_ten_thousand_patients_by_hand():
    scores = np.repeat([-1, 0, 1, -1, 0, 1], [11, 50, 39, 42, 46, 12])
    frame = pd.DataFrame({"y": np.repeat([1, 0], 100), "score": scores})
    triage = {
        "rule_out": -0.07,
        "rule_in": {"specificity": 0.88},
        "tests": {"CT": {"sensitivity": 0.93, "specificity": 0.53}},
    }
    results = run(frame, models=SCORE, sampling={"prevalence": 0.04}, triage=triage)
    assert values(results, "expected_events") == approx([44, 200, 156, 14, 186])
    assert values(results, "expected_non_events") == approx([4032, 4416, 1152, 2340.48, 2075.52])
    assert [cut.specified for cut in results.rows(CutPointRow)] == [None, None, False]
