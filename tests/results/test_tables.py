"""Tables and findings are typed records, from which the schema and `min_cell` follow."""

import json
from pathlib import Path
from typing import Annotated, get_args, get_origin, get_type_hints

import jsonschema
import pytest

import riskwright
from helpers import run, run_timed, simulate_timed, source_text
from riskwright.commands.schema import schema_text
from riskwright.disclosure import suppress
from riskwright.render import exhibits
from riskwright.render.prose.findings.base import _wordings
from riskwright.results import Curve
from riskwright.results.fields import Count, HiddenCount, NonPatientCount, Record, RoundedCount
from riskwright.results.storage.json_schema import finding_types
from riskwright.results.tables.base import Row, row_types
from riskwright.results.withheld import WITHHELD

SCHEMA = Path(__file__).parents[2] / "docs/schema/results.json"


def undeclared(hint, path):
    """The fields that hold a bare `int`."""
    if hint is int:
        yield path
    elif isinstance(hint, type) and issubclass(hint, Record | tuple):
        for name, inner in get_type_hints(hint, include_extras=True).items():
            is_field = name in getattr(hint, "model_fields", getattr(hint, "_fields", ()))
            if is_field and hint not in get_args(inner):  # a record may hold another of its type
                yield from undeclared(inner, f"{path}.{name}")
    elif get_origin(hint) is not Annotated:
        for inner in get_args(hint):
            yield from undeclared(inner, path)


def test_every_whole_number_declares_whether_it_counts_patients():
    class Careless(Record):
        sizes: dict[str, list[int]] | None

    types = [*row_types().values(), *finding_types(), Careless]
    assert [path for each in types for path in undeclared(each, each.__name__)] == [
        "Careless.sizes"
    ]


def test_every_finding_has_its_words():
    assert set(_wordings()) == set(finding_types())


def test_the_published_schema_is_current_and_describes_what_is_stored(here):
    assert SCHEMA.read_text(encoding="utf-8") == schema_text("results"), "Run `make docs`."
    frame = simulate_timed(300, competing=1)
    frame.loc[:3, "status"] = None
    run_timed(frame, out="out", min_cell=11, validation="holdout", predictors=["x0"])
    names = ("tables.json", "findings.json", "curves.json")
    files = {name: json.loads(Path("out/results", name).read_bytes()) for name in names}
    validator = jsonschema.Draft202012Validator(json.loads(schema_text("results")))
    validator.validate(files)
    (missing,) = (each for each in files["findings.json"] if each["code"] == "outcome_missing")
    assert missing["values"]["rows"] == {"withheld": True}
    files["tables.json"]["flow"][0]["n"] = "many"
    assert not validator.is_valid(files)


def test_a_finding_is_read_back_with_its_values(cohort, here):
    cohort.loc[:4, "y"] = None
    results = run(cohort, out="out")
    stored = riskwright.read_results("out").findings
    assert [each.stored() for each in stored] == [each.stored() for each in results.findings]
    (missing,) = (each for each in stored if each.code == "outcome_missing")
    assert missing.values["rows"] == 5
    assert "missing for 5 of the rows" in missing.message


@pytest.fixture
def ward_row():
    class WardRow(Row, table="wards"):
        ward: str
        beds: NonPatientCount
        patients: list[Count]
        by_week: list[RoundedCount]
        left: HiddenCount

    yield WardRow
    del row_types()["wards"]


def test_a_new_table_or_curve_needs_no_rule_for_min_cell(cohort, ward_row):
    results = run(cohort)
    results.add(ward_row(ward="A", beds=4, patients=[0, 4, 40], by_week=[4, 27], left=50))
    results.add(Curve(name="unheard_of", x=[0, 1], y=[0, 0.01]))
    suppress([results], 10)
    (row,) = results.rows(ward_row)
    assert (row.beds, row.patients, row.by_week) == (4, [0, WITHHELD, 40], [0, 30])
    assert row.left is WITHHELD
    assert "unheard_of" not in {curve.name for curve in results.curves}


def test_a_new_exhibit_needs_no_template(cohort, ward_row, here, monkeypatch):
    monkeypatch.setitem(exhibits.exhibits(), "wards", None)  # so that it is removed afterwards

    @exhibits.exhibit("supplement", shows="the beds in each ward")
    def wards(reader):
        rows = [[row.ward, str(row.beds)] for row in reader.table(ward_row)]
        yield exhibits.Grid("Wards.", ["Ward", "Beds"], [1, 1], rows)

    results = run(cohort)
    results.add(ward_row(ward="East", beds=4, patients=[], by_week=[], left=0))
    report = source_text(results, here)
    assert "For the beds in each ward, see @supptbl-wards." in report
    assert "| East | 4 |" in report
