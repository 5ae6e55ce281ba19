"""What the tests of comparisons between models share."""

import pandas as pd
import pytest

from helpers import run, simulate, xs


@pytest.fixture(scope="session")
def grid(tmp_path_factory):
    out, frame = tmp_path_factory.mktemp("grid"), simulate(600)
    results = run(
        frame,
        out,
        variable_sets={"one": ["x1"], "all": xs(frame)},
        models={"m": {"method": "logistic", "variable_sets": ["one", "all"]}},
        reference="m_one",
        choose_threshold="f1",
        validation="cv",
    )
    made = pd.read_csv(out / "private" / "predictions.csv").query("sample == 'cv'")
    return frame, results, made.assign(y=frame.y.to_numpy()[made.row - 1])
