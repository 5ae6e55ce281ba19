from pathlib import Path

from helpers import command


def test_a_study_file_builds_no_objects(here):
    Path("study.yaml").write_text(
        "data: !!python/object/apply:os.mkdir [ran]\noutcome: y\nmodels: {m: ridge}"
    )
    assert command("check", "study.yaml").status == 2
    assert not Path("ran").exists()
