import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import run, snapshot
from riskwright import InputError, read_results
from riskwright.results.names import file_stems
from riskwright.results.storage.spreadsheet import protect, unprotect

HEADER = (
    "analysis,model,outcome,sample,group,variant,split,measure,term,horizon,threshold,"
    "estimate,se,lower,upper,p,method,reason,n,events,df,withheld"
)


def test_results_come_back_exactly(cohort, here):
    results = run(cohort, out="out", validation="cv", models={"=1+1": "logistic"})
    stored = read_results("out")
    assert stored.estimates.equals(results.estimates)
    assert (stored.curves, stored.tables) == (results.curves, results.tables)
    lines = Path("out/results/estimates.csv").read_text(encoding="utf-8").splitlines()
    assert lines[0] == HEADER
    assert not any(",=1+1," in line for line in lines)


@given(st.text("'=+-@1a ", max_size=5))
def test_protected_text_is_no_formula_and_comes_back(text):
    assert not protect(text).startswith(("=", "@", "+a", "-a"))
    assert unprotect(protect(text)) == text


def test_a_second_run_replaces_only_its_own_files(cohort, here):
    run(cohort, out="out", models={"old": "logistic"})
    Path("out/notes.txt").write_text("mine")
    Path("out/results/models/mine.yaml").write_text("mine")
    Path("out/results/estimates.csv").write_text("edited")
    results = run(cohort, out="out", models={"new": "logistic"})
    after = snapshot(here / "out")
    assert after["notes.txt"] == after["results/models/mine.yaml"] == b"mine"
    assert after["results/estimates.edited-1.csv"] == b"edited"
    assert "estimates.edited-1.csv" in results.notices[0]
    assert "results/models/old.yaml" not in after


@pytest.mark.parametrize("name", ["results/estimates.csv", "results/models/m.yaml", "results"])
def test_a_file_that_is_not_ours_is_never_overwritten(cohort, here, name):
    (here / "out" / name).parent.mkdir(parents=True)
    (here / "out" / name).write_text("mine")
    with pytest.raises(InputError, match="did not write it"):
        run(cohort, out="out")
    assert snapshot(here / "out") == {name: b"mine"}


def test_a_manifest_cannot_reach_outside_its_folder(cohort, here):
    run(cohort, out="out")
    Path("thesis.txt").write_text("mine")
    manifest = Path("out/.riskwright.json")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"../thesis.txt": "0"}))
    run(cohort, out="out")
    assert Path("thesis.txt").read_text() == "mine"


@pytest.mark.parametrize("failing_move", [1, 4, 9, 14])
@pytest.mark.parametrize("failure", [KeyboardInterrupt, PermissionError])
def test_an_interrupted_run_leaves_the_previous_output_whole(
    cohort, here, monkeypatch, failing_move, failure
):
    run(cohort, out="out")
    before, moves, move = snapshot(here / "out"), [], Path.replace

    def unreliable(source, target):
        moves.append(source)
        if len(moves) == failing_move:
            raise failure
        return move(source, target)

    monkeypatch.setattr(Path, "replace", unreliable)
    with pytest.raises((KeyboardInterrupt, InputError)):
        run(cohort[:300], out="out")
    assert snapshot(here / "out") == before


def test_a_newer_or_damaged_folder_is_refused(cohort, here):
    run(cohort, out="out")
    for text, message in (('{"format": 99}', "newer riskwright"), ("{", "damaged")):
        Path("out/results/run.json").write_text(text)
        with pytest.raises(InputError, match=message):
            read_results("out")


def test_file_names_are_distinct_and_allowed_on_windows():
    stems = file_stems(["a b", "a-b", "A-B", "aux", "COM1"])
    assert list(stems.values()) == ["a-b", "a-b_", "A-B__", "aux_", "COM1_"]


def test_outcomes_with_like_names_keep_their_own_models(cohort, tmp_path):
    frame = cohort.assign(**{"a b": 1 - cohort.y, "a-b": cohort.y[::-1].to_numpy()})
    run(frame, tmp_path, other_outcomes=[{"outcome": "a b"}, {"outcome": "a-b"}])
    assert len({path.read_bytes() for path in tmp_path.glob("results/models/**/m.yaml")}) == 3
