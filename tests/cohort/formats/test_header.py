import pytest

import riskwright
from helpers import command, plan, simulate
from riskwright import InputError
from riskwright.cohort.formats.header import find_header

POSITIONS = {"x0": {"column": 2}, "y": {"column": 3}}


@pytest.mark.parametrize(
    ("lines", "wanted", "start", "present"),
    [
        ("1,63,0|2,65,0|3,77,1", ["2", "3"], 0, False),
        ("P1,,<5,Y|P2,65,7,N|P3,77,9,Y", ["y"], 0, False),
        ("Export of 2020,,|1,63,0|2,65,0", [], 1, False),
        ("M,low|F,high|M,high", [], 0, False),
        ("id,,|1,63,0|2,65,0", ["id"], 1, True),
        ("a,a,b|1,63,0|2,65,0", [], 1, True),
        ("0,1,2|7,63,0|8,65,0", [], 1, True),
        ("id,2019,2020|1,63,0|2,65,0", [], 1, True),
        ("sex,grade|M,low|F,high", [], 1, True),
        ("Exported,2020-01-31|y,age|1,63|0,65", ["y"], 2, True),
        ("class,400,402|a,0.1,0.2|b,0.3,0.4", ["class"], 1, True),
    ],
)
def test_which_row_is_the_header(lines, wanted, start, present):
    header = find_header([line.split(",") for line in lines.split("|")], wanted)
    assert (header.start, header.present) == (start, present)


@pytest.fixture
def patients():
    return simulate(240).assign(id=range(1, 241))[["id", "x0", "y"]]


@pytest.mark.parametrize("header", [False, ["id", "age", "died"], ["id", "3", "2"]])
def test_a_position_is_a_position(patients, tmp_path, header):
    patients.to_csv(tmp_path / "a.csv", index=False, header=header)
    made = plan(tmp_path / "a.csv", predictors=["x0"], dictionary=POSITIONS)
    assert made.cohort.frame.x0.tolist() == patients.x0.tolist()


def test_a_file_with_no_header_is_drafted_run_and_scored(patients, here):
    patients.to_csv("a.csv", index=False, header=False)
    assert "has no header" in command("init", "a.csv", "--outcome", "y").err
    said = command("init", "a.csv", "--outcome", 3).out
    assert "a.csv has no header" in said
    assert "240 of 240 rows" in said
    with pytest.raises(InputError, match="as it has no header"):
        plan("a.csv")
    keys = {"outcome": "y", "predictors": ["x0"], "models": {"m": "logistic"}}
    riskwright.run(
        keys | {"dictionary": POSITIONS, "validation": "none"}, "a.csv", out="o", to="none"
    )
    assert riskwright.predict("o", "a.csv").risk.count() == 240
