import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from columns import texts
from helpers import plan, run
from riskwright import InputError
from riskwright.study.document import decode

CLEAN = "id,âge,pain,y\n001,61.5,None,0\n002,,Mild,1\n010,70,Severe,1\n011,55.25,Mild,0\n"
SAVED = {
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2).replace("1\n", "1\r").encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ",").encode(),
    "title": ("Registry export, 2020\n\n" + CLEAN).encode(),
    "empty rows and columns": (CLEAN.replace("\n", ",,\n") + ",,,,,\n  \n").encode(),
    "spaces": CLEAN.replace(",", " , ").encode(),
    "letter case": CLEAN.replace("pain", "PAIN").replace("002,,Mild", "002,,mild").encode(),
    "a stray full stop": CLEAN.replace("002,,Mild", "002,,Mild.").encode(),
    "decomposed accents": CLEAN.replace("â", "a\u0302").encode(),
    "missing spelled out": CLEAN.replace(",,", ",N/A,").encode(),
    "yes and no": CLEAN.replace(",0\n", ",No\n").replace(",1\n", ",YES\n").encode(),
    "no last line end": CLEAN.strip().encode(),
}


def load(tmp_path, content, **keys):
    path = tmp_path / "patients.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return plan(
        path,
        **{"id": "id", "models": {"m": "ridge"}, "predictors": ["âge", "pain"], "missing": "median"}
        | keys,
    ).cohort


@pytest.mark.parametrize("content", [CLEAN.encode(), *SAVED.values()], ids=["clean", *SAVED])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, content):
    cohort = load(tmp_path, content)
    assert list(cohort.ids) == ["001", "002", "010", "011"]
    np.testing.assert_array_equal(cohort.frame["âge"], [61.5, np.nan, 70, 55.25])
    assert list(cohort.frame.pain) == ["None", "Mild", "Severe", "Mild"]
    assert list(cohort.outcome.events) == [False, True, True, False]


def test_csv_parquet_and_frames_give_the_same_estimates(cohort, tmp_path):
    import duckdb

    cohort["flag"] = cohort.marker > 1
    cohort.loc[3, "age"] = np.nan
    cohort.to_csv(tmp_path / "a.csv", index=False)
    duckdb.from_df(cohort.astype({"age": "float32"})).write_parquet(str(tmp_path / "a[1].parquet"))
    keys = {"predictors": ["age", "stage", "flag"], "missing": "median"}
    first, *others = (
        run(d, **keys).estimates for d in (cohort, tmp_path / "a.csv", tmp_path / "a[1].parquet")
    )
    assert all(first.equals(other) for other in others)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("010,70,", "010,"), r"patients.csv, line 4: this line does not fit"),
        (CLEAN.replace("010,70,", "010,70,5,"), r"patients.csv, line 4: this line does not fit"),
        (CLEAN.replace("70", "<0.01"), r"row 3 \(line 4\), column 'âge': '<0.01' is not a number"),
        ("title\n\n" + CLEAN.replace("70", "12 mg"), r"row 3 \(line 6\).*'12 mg' is not a number"),
        (CLEAN.replace("70", "inf"), "'inf' is not a number"),
        (CLEAN.replace("pain", "âge"), "columns 2 and 3 are both 'âge'"),
        (CLEAN.replace("pain", "pian"), "no column 'pain'. Did you mean 'pian'"),
        (CLEAN.replace("010", ""), r"row 3 \(line 4\): the id is missing"),
        (CLEAN.splitlines()[0], "no rows"),
        ("", "is empty"),
        (b"PK\x03\x04\x00\x00\xff\x81", "not a text file"),
    ],
)
def test_a_bad_file_is_refused_with_its_place(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, content)


def test_a_late_decimal_is_not_rounded(tmp_path):
    (tmp_path / "long.csv").write_text("x,y\n" + "1,0\n2,1\n" * 15_000 + "1.6,1\n")
    assert (
        plan(tmp_path / "long.csv", predictors=["x"], models={"m": "ridge"}).cohort.frame.x.iloc[-1]
        == 1.6
    )


@given(st.lists(st.floats(-1e30, 1e30), min_size=1, max_size=20))
def test_numbers_are_read_exactly(numbers):
    assert list(texts([*map(repr, numbers), "NA"])[:-1]) == numbers


def test_a_comma_that_could_be_either_needs_the_dictionary():
    with pytest.raises(InputError, match=r"'1,234' could hold.*decimal"):
        texts(["1,234", "12"])
    assert list(texts(["1,234", "12"], decimal=",")) == [1.234, 12]
    assert list(texts(["1,234", "12"], decimal=".")) == [1234, 12]
    assert list(texts(["1,234", "1.5"])) == [1234, 1.5]


def test_dates_are_never_guessed():
    with pytest.raises(InputError, match="day first or month first"):
        texts(["03/04/2020", "05/06/2020"])
    assert texts(["03/04/2020", "25/06/2020"])[0] == pd.Timestamp("2020-04-03")
    assert texts(["03/04/2020"], format="%m/%d/%Y")[0] == pd.Timestamp("2020-03-04")


def test_the_dictionary_gives_codes_and_levels():
    assert list(texts(["0", "180", "-9"], missing=[0, -9]).isna()) == [True, False, True]
    assert list(texts(["NA", "EU"], levels=["NA", "EU"])) == ["NA", "EU"]
    assert list(texts(["2.0", "1"], levels=[2, 1]).cat.codes) == [0, 1]
    assert list(texts(["Y", "no", "TRUE"], type="binary")) == [1, 0, 1]
    assert list(texts(["site10", "site2"]).cat.categories) == ["site2", "site10"]


@pytest.mark.parametrize("label", ["≥65", "β-blocker", "SpO₂", "Δ", "µg", "é", "Größe", "–"])
def test_valid_utf8_is_utf8(label):
    assert decode(f"a,b\n{label},1\n".encode(), "") == f"a,b\n{label},1\n"


def test_stray_quotes_never_swallow_rows(tmp_path):
    stray = CLEAN.replace(",Mild,1", ',"Mild,1').replace("Severe", 'Severe"')
    with pytest.raises(InputError, match="line 3: a quotation mark opens here"):
        load(tmp_path, stray)
    assert (
        load(tmp_path, CLEAN.replace("Severe", '"Severe,\nat rest"')).frame.pain[2]
        == "Severe, at rest"
    )


def test_no_copy_of_the_file_is_written(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "absent"))
    assert len(load(tmp_path, CLEAN)) == 4
