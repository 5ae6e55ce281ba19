import os

import pytest

from helpers import command
from riskwright.tools import quarto


@pytest.mark.skipif(os.name == "nt", reason="its stand-in is a shell script")
@pytest.mark.parametrize(
    ("version", "suits"),
    [("1.9.37", True), ("1.9.40", True), ("1.8.27", False), ("1.9.2", False), ("1.10.3", False)],
)
def test_setup_uses_a_quarto_that_is_there_if_it_is_known_to_work(
    tmp_path, bare_machine, monkeypatch, version, suits
):
    asked = []
    monkeypatch.setattr(quarto, "install", lambda *arguments: asked.append(arguments))
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "quarto").write_text(f"#!/bin/sh\necho {version}\n")
    (tmp_path / "bin" / "quarto").chmod(0o755)
    ran = command("setup")
    assert (ran.status == 0) == suits
    assert (f"yours is {version}" in ran.err) != suits
    assert asked == ([] if suits else [(["quarto>=1.9.37,<1.10"], tmp_path / "cache" / "quarto")])
