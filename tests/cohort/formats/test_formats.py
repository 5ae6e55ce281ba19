"""Each format gives the estimates of a clean CSV file, and brings its labels along."""

import gzip
from datetime import datetime, timedelta

import duckdb
import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from columns import REFERENCE, cells, read, texts
from helpers import codes, plan, run, stored_rows, values
from riskwright import InputError, predict
from riskwright.cohort.formats import compressed, contents, workbook

SEXES = {1: "Female", 2: "Male"}


def write_workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(index, 1, row)
    return path


def save(frame, path):
    if path.suffix == ".xlsx":
        cells = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
        write_workbook(path, Notes=[["Exported"]], Data=[["Registry"], [], list(frame), [], *cells])
    elif path.suffix == ".parquet":
        duckdb.from_df(frame).write_parquet(str(path))
    else:
        writers = {".sav": "write_sav", ".dta": "write_dta", ".xpt": "write_xport"}
        getattr(pyreadstat, writers[path.suffix])(frame, str(path))
    return path


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "sav", "dta", "xpt"])
def test_each_format_gives_the_estimates_of_the_csv_file(cohort, tmp_path, suffix):
    frame = cohort[["age", "marker", "sex", "stage", "y"]].assign(
        marker=cohort.marker.mask(cohort.index < 9)
    )
    frame.loc[20, "stage"] = None
    frame.to_csv(tmp_path / "clean.csv", index=False)
    clean, own = (
        run(path, missing="median")
        for path in (tmp_path / "clean.csv", save(frame, tmp_path / f"a.{suffix}"))
    )
    assert values(own, "coefficient") == pytest.approx(values(clean, "coefficient"), abs=1e-11)


@pytest.fixture
def spss(cohort, tmp_path):
    frame = cohort.assign(sex=cohort.sex.map({"F": 1, "M": 2}), y=cohort.y + 1)
    frame.loc[:2, "age"], frame.loc[3:4, "sex"] = [-9, 998, 999], 9
    pyreadstat.write_sav(
        frame,
        str(path := tmp_path / "a.sav"),
        column_labels={"age": "Age at entry"},
        variable_value_labels={"sex": SEXES | {9: "Not asked"}, "y": {1: "Alive", 2: "Dead"}},
        missing_ranges={"age": [{"lo": 990, "hi": 999}, -9], "sex": [9]},
    )
    return path


def test_labels_and_declared_gaps_reach_the_results(spss, cohort):
    results = run(
        spss,
        outcome={"column": "y", "event": "dead"},
        missing="median",
        derive={"man": "sex = 'Male'"},
        describe="man",
    )
    variables = {row["name"]: row for row in stored_rows(results, "variables")}
    assert variables["age"]["label"] == "Age at entry"
    assert variables["sex"]["labels"] == {"1": "Female", "2": "Male"}
    gaps = {
        (row["variable"], row["text"]): row["n"] for row in stored_rows(results, "read_as_missing")
    }
    assert gaps == {("age", "-9"): 1, ("age", "998"): 1, ("age", "999"): 1, ("sex", "9"): 2}
    assert stored_rows(results, "flow")[0]["events"] == cohort.y.sum()
    men = next(row for row in stored_rows(results, "characteristics") if row["variable"] == "man")
    assert men["counts"]["1"] == (cohort.sex.drop([3, 4]) == "M").sum()


@pytest.mark.parametrize(
    "dictionary",
    [{}, {"sex": {"levels": {1: "Women", 2: "Men"}}}, {"sex": {"levels": ["Female", "Male"]}}],
)
def test_another_files_codes_are_matched_by_their_labels(spss, cohort, tmp_path, dictionary):
    run(
        spss,
        tmp_path / "out",
        outcome={"column": "y", "event": 2},
        missing="median",
        dictionary=dictionary,
    )
    new = cohort[5:].reset_index(drop=True)
    coded = new.assign(sex=new.sex.map({"M": 1, "F": 2}))
    pyreadstat.write_dta(
        coded, str(tmp_path / "b.dta"), variable_value_labels={"sex": {1: "male", 2: "female"}}
    )
    expected = predict(tmp_path / "out", spss).risk[5:]
    assert_array_equal(predict(tmp_path / "out", tmp_path / "b.dta").risk, expected)


@pytest.mark.parametrize(("name", "labels"), [("CNSR", {}), ("y", {0: "Dead", 1: "Alive"})])
def test_a_1_that_may_mean_no_event_is_not_taken_for_one(cohort, tmp_path, name, labels):
    frame = cohort.rename(columns={"y": name})
    pyreadstat.write_sav(frame, str(tmp_path / "a.sav"), variable_value_labels={name: labels})
    with pytest.raises(InputError, match="Say which value is the event"):
        plan(tmp_path / "a.sav", outcome=name)


def test_statas_lettered_gaps(tmp_path):
    pd.DataFrame({"x": [1.5, 777.0, np.nan, 2]}).to_stata(
        path := tmp_path / "a.dta", write_index=False
    )
    lettered = bytes.fromhex("7fe0010000000000")[::-1]  # .a
    path.write_bytes(path.read_bytes().replace(np.float64(777).tobytes(), lettered))
    assert_array_equal(read(tmp_path / "a.dta")[0], [1.5, np.nan, np.nan, 2])


def test_a_single_precision_number_is_the_one_that_was_typed(tmp_path):
    pd.DataFrame({"x": np.float32([13.1, 0.3])}).to_stata(tmp_path / "a.dta", write_index=False)
    assert read(tmp_path / "a.dta")[0].tolist() == [13.1, 0.3]


def test_a_data_frame_that_r_saved():
    def column(name):
        return read(REFERENCE / "types.rds", name)

    assert_array_equal(column("count")[0], [1, np.nan, 3])
    assert_array_equal(column("flag")[0], [1, np.nan, 0])
    assert (column("age")[1].label, column("age")[1].unit) == ("Age at entry", "years")
    assert column("sex")[0].cat.codes.tolist() == [0, -1, 1]
    assert column("sex")[1].levels == ["M", "F"]
    assert column("day")[0][0] == datetime(2020, 1, 31)
    assert column("moment")[0][0] == datetime(2020, 1, 31, 0, 30)
    assert column("text")[0].dropna().tolist() == ["é", "None"]
    assert column("killip")[1].labels == {"1": "Low", "2": "High"}
    assert column("killip")[0].isna().tolist() == [False, False, True]


def test_a_workspace_gives_its_one_data_frame_or_the_named_one():
    assert cells(REFERENCE / "visits.RData", "text") == ["été", "≥65"]
    assert cells(REFERENCE / "two.rda#visits", "z") == [-1, 1]
    with pytest.raises(InputError, match=r"'d', 'visits'. Name one, as in `two.rda#d`"):
        read(REFERENCE / "two.rda")


@pytest.mark.parametrize("name", ["a.rds", "a.csv.gz"])
def test_a_file_that_unpacks_to_too_much_is_refused(tmp_path, monkeypatch, name):
    monkeypatch.setattr(compressed, "MOST_UNPACKED", 1000)
    (tmp_path / name).write_bytes(gzip.compress(b"x\n" * 1000))
    with pytest.raises(InputError, match="unpacks to over"):
        read(tmp_path / name)


def test_two_sheets_of_patients_need_a_choice(tmp_path):
    path = write_workbook(
        tmp_path / "a.xlsx", Old=[["x"], [1.234], ["2,5"]], New=[["x"], [datetime(2020, 4, 3)]]
    )
    with pytest.raises(InputError, match=r"'Old', 'New'. Name one, as in `a.xlsx#Old`"):
        read(path)
    assert read(tmp_path / "a.xlsx#new")[0].tolist() == [datetime(2020, 4, 3)]
    with pytest.raises(InputError, match=r"row 2 \(row 3 of the sheet\), column 'x': '2,5'"):
        read(tmp_path / "a.xlsx#Old")


@pytest.mark.parametrize(
    "suffix", ["xlsx", "xls", "sav", "dta", "sas7bdat", "xpt", "rds", "parquet"]
)
@pytest.mark.parametrize("content", [b"", b"x,y\n1,2\n" * 99])
def test_a_file_that_is_not_what_its_name_says(tmp_path, suffix, content):
    (path := tmp_path / f"a.{suffix}").write_bytes(content)
    with pytest.raises(InputError, match="can't be read"):
        read(path)


def test_limits(tmp_path, monkeypatch):
    (tmp_path / "wide.csv").write_text(",".join(["x"] * 50_001) + "\n1\n")
    with pytest.raises(InputError, match="the limit is 50,000"):
        read(tmp_path / "wide.csv")
    with (tmp_path / "huge.yaml").open("wb") as file:
        file.truncate(21 * 10**6)
    with pytest.raises(InputError, match="limit of 20 MB"):
        plan(tmp_path / "wide.csv", dictionary=str(tmp_path / "huge.yaml"))
    with pytest.raises(InputError, match="at most 10000"):
        plan(tmp_path / "wide.csv", dictionary={"x": {"levels": list(range(10_001))}})
    monkeypatch.setattr(workbook, "MOST_UNPACKED", 100)
    with pytest.raises(InputError, match="unpacks to over"):
        read(write_workbook(tmp_path / "a.xlsx", A=[["x"], [1]]))
    monkeypatch.setattr(contents, "MOST_ROWS", 2)
    with pytest.raises(InputError, match="3 rows"):
        texts(["1", "2", "3"])


REDCAP = """\
Variable / Field Name,Form Name,Section Header,Field Type,Field Label,"Choices, Calculations, OR Slider Labels",Field Note,Text Validation Type OR Show Slider Number,Text Validation Min,Text Validation Max,Identifier?
record_id,entry,,text,Record,,,,,,
age,entry,,text,<b>Age</b>,,,number,18,,
y,entry,,yesno,Died,,,,,,
pain,history,,radio,Pain,"0, None | 1, Mild, or less | 2, Severe",,,,,
drug,history,,checkbox,Drugs,"1, Aspirin | -9, Other",,,,,
"""  # noqa: E501
EXPORT = """\
record_id,age,y,entry_complete,pain,drug___1,drug____9,history_complete
1,50,0,2,0,1,0,2
2,60,1,2,1,0,0,0
3,70,1,2,,0,0,0
4,80,0,2,,0,0,2
"""


def test_a_redcap_export_with_its_dictionary(tmp_path):
    (tmp_path / "d.csv").write_text(REDCAP)
    (tmp_path / "a.csv").write_text(EXPORT)
    keys = {
        "dictionary": [str(tmp_path / "d.csv"), {"age": {"unit": "years"}}],
        "models": {"m": "ridge"},
    }
    made = plan(
        tmp_path / "a.csv",
        predictors=["age", "pain", "drug___1", "drug____9"],
        missing="median",
        **keys,
    )
    age, pain, drug, _ = (made.cohort.variables[name] for name in made.cohort.frame)
    assert (age.label, age.unit, age.range) == ("Age", "years", (18, None))
    assert pain.labels == {"0": "None", "1": "Mild, or less", "2": "Severe"}
    assert drug.label == "Drugs: Aspirin"
    assert_array_equal(made.cohort.frame.drug___1, [1, 0, np.nan, 0])
    assert "unfilled_form" in codes(made.development)
    with pytest.raises(InputError, match="marks 'record_id' as an `identifier`"):
        plan(tmp_path / "a.csv", predictors=["record_id"], **keys)


def test_headings_that_differ_only_in_case_need_the_dictionary(tmp_path):
    (path := tmp_path / "a.csv").write_text("K,k,y\n4.5,10,0\n3.5,20,1\n")
    keys = {"predictors": ["K"], "models": {"m": "ridge"}}
    with pytest.raises(InputError, match=r"differ only in letter case.*`column`"):
        plan(path, **keys)
    for column, expected in (("K", [4.5, 3.5]), (2, [10, 20])):
        assert (
            plan(path, dictionary={"K": {"column": column}}, **keys).cohort.frame.K.tolist()
            == expected
        )


def test_a_result_below_the_limit_of_detection_is_settled_by_recode():
    with pytest.raises(InputError, match=r"'<0.01' is not a number.*`recode`"):
        texts(["0.5", "<0.01", "0.7"])
    assert texts(["0.5", "<0.01"], recode={"<0.01": 0.005}).tolist() == [0.5, 0.005]


def test_a_dash_is_a_gap_except_beside_a_plus():
    assert texts(["1.5", "-", "Unknown", "#DIV/0!", "1 234.5"]).isna().tolist() == [0, 1, 1, 1, 0]
    assert list(texts(["+", "-"]).cat.categories) == ["+", "-"]
    assert list(texts(["a", "-", "Unknown"]).cat.categories) == ["a", "Unknown"]


SPELLINGS = ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d%b%Y", "%d-%b-%Y", "%B %d, %Y", "%d %B %Y"]
CLOCKS = ["", " %H:%M", "T%H:%M:%S+05:00", " %I:%M %p"]


@given(
    st.lists(
        st.tuples(
            st.datetimes(datetime(1900, 1, 1), datetime(2099, 1, 1)),
            st.sampled_from(SPELLINGS),
            st.sampled_from(CLOCKS),
        ),
        min_size=1,
        max_size=5,
    )
)
def test_plain_dates_may_be_spelled_in_any_mixture_of_ways(cells):
    found = texts([moment.strftime(day + clock) for moment, day, clock in cells])
    for own, (moment, _, clock) in zip(found, cells, strict=True):
        assert own.date() == moment.date()
        assert not clock or abs(own - moment) < timedelta(minutes=1)


@given(
    st.lists(st.floats(-1e9, 1e9).map(lambda x: round(x, 2)), min_size=1, max_size=6),
    st.sampled_from([",.", ".,", " ,", "'."]),
)
def test_numbers_may_have_either_mark(numbers, marks):
    cells = [f"{x:,.2f}".translate(str.maketrans(",.", marks)) for x in [*numbers, 0.25]]
    assert texts(cells).tolist() == [*numbers, 0.25]


@given(st.lists(st.text(st.characters(codec="utf-8"), max_size=12), min_size=1, max_size=5))
def test_any_cells_are_read_or_refused(cells):
    try:
        assert len(texts(cells)) == len(cells)
    except InputError as error:
        assert "column 'x'" in str(error)


@pytest.mark.parametrize(
    ("cells", "decimal"), [(["7,900", "8,000"], "."), (["7.900", "8.000"], ",")]
)
def test_a_round_thousand_keeps_its_zeros(cells, decimal):
    assert texts(cells, decimal=decimal, missing=["8"]).tolist() == [7900, 8000]
    with pytest.raises(InputError, match="thousands separator"):
        texts(["250", "2,000"])


def test_a_point_is_doubted_where_other_columns_have_decimal_commas(tmp_path):
    (tmp_path / "a.tsv").write_text("bmi\tx\n27,3\t995\n25,1\t1.012\n")
    with pytest.raises(InputError, match="thousands separator"):
        read(tmp_path / "a.tsv")


def test_an_external_outcome_is_matched_by_its_labels(cohort, tmp_path):
    for name, frame, labels in (
        ("a", cohort, ["Alive", "Dead"]),
        ("b", cohort.assign(y=1 - cohort.y), ["Dead", "Alive"]),
    ):
        pyreadstat.write_sav(
            frame,
            str(tmp_path / f"{name}.sav"),
            variable_value_labels={"y": dict(enumerate(labels))},
        )
    keys = {"outcome": {"column": "y", "event": 1}, "external": {"e": str(tmp_path / "b.sav")}}
    assert_array_equal(
        plan(tmp_path / "a.sav", **keys).externals[0].cohort.outcome.events, cohort.y
    )
    with pytest.raises(InputError, match="the event 1 is labelled 'Alive'"):
        plan(cohort, **keys)


def test_a_number_that_is_labelled_as_no_answer_is_not_used(cohort, tmp_path):
    cohort.loc[:5, "age"] = 88
    pyreadstat.write_sav(
        cohort, str(tmp_path / "a.sav"), variable_value_labels={"age": {88: "Refused"}}
    )
    with pytest.raises(InputError, match="88 is labelled 'Refused'"):
        plan(tmp_path / "a.sav")


def test_a_stated_format_keeps_the_century_and_the_clock():
    assert texts(["01/02/55", "01/02/21"], format="%d/%m/%y").dt.year.tolist() == [1955, 2021]
    assert texts(["01/02/2020 23:30+02:00"], format="%d/%m/%Y %H:%M%z")[0] == datetime(
        2020, 2, 1, 23, 30
    )
