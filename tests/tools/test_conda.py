"""What `setup` does on machines that the tests don't run on, from channels made here."""

import asyncio
import json
import os
import subprocess
from pathlib import PureWindowsPath

import pytest
from rattler.exceptions import SolverError

from riskwright.tools import r
from riskwright.tools.conda import pointing_into, quote_exports, solve


def test_on_windows_quarto_keeps_settings_that_are_written_with_the_other_slash():
    prefix = PureWindowsPath(r"C:\Users\Zoë B\AppData\Local\riskwright\Cache\quarto")
    forward = prefix.as_posix()
    own = {
        "QUARTO_DENO": rf"{forward}/Library/bin\deno.exe",
        "QUARTO_SHARE_PATH": rf"{forward.lower()}/Library\share\quarto",
        "CONDA_PREFIX": str(prefix),
    }
    path = rf"{prefix};{forward}/Library/bin"
    others = {"TEMP": r"C:\Users\Zoë B\AppData\Local\Temp", "QUARTO_DENO_DOM": r"D:\bld\dom.dll"}
    found = pointing_into(prefix, own | others | {"PATH": rf"{path};C:\Windows"}, ";")
    assert found == own | {"PATH": path}


@pytest.mark.skipif(os.name == "nt", reason="the scripts for Windows are quoted already")
def test_a_space_in_the_prefix_does_not_cut_a_setting_short(tmp_path):
    prefix = tmp_path / "mes études"
    (script := prefix / "etc/conda/activate.d/quarto.sh").parent.mkdir(parents=True)
    script.write_text(f'export A={prefix}/bin/a\nexport B="{prefix}/b"\necho "$A;$B"', "utf-8")
    for _ in range(2):
        quote_exports(prefix)
        said = subprocess.check_output(["bash", script], encoding="utf-8")
        assert said == f"{prefix}/bin/a;{prefix}/b\n"


def solved(folder, platform, built_for):
    """`built_for` has the version of R that each package was built for."""
    records = [("r-base", version, []) for version in ("4.1", "4.5")]
    records += [(name, "9", [f"r-base {version}.*"]) for name, version in built_for.items()]
    packages = {
        f"{name}-{version}-0.tar.bz2": {"name": name, "version": version, "depends": depends}
        | {"build": "0", "build_number": 0, "subdir": platform}
        for name, version, depends in records
    }
    for subdir, own in ((platform, packages), ("noarch", {})):
        (folder / subdir).mkdir()
        (folder / subdir / "repodata.json").write_text(json.dumps({"packages": own}))
    found = asyncio.run(solve(r.PACKAGES, r.OPTIONAL, folder.as_uri(), [platform, "noarch"]))
    return {record.name.normalized for record in found}


ALL = ["r-glmnet", "r-proc", "r-survival", "r-riskregression", "r-sandwich", "r-logistf", "rpy2"]


@pytest.mark.parametrize(
    ("platform", "lacking", "outdated"),
    [
        ("linux-64", [], []),
        ("win-64", ["rpy2"], []),
        ("win-64", ["rpy2"], ["r-logistf"]),
        ("osx-arm64", ["r-riskregression", "r-logistf"], []),
    ],
)
def test_setup_takes_the_r_packages_that_exist(tmp_path, platform, lacking, outdated):
    built_for = {name: "4.1" if name in outdated else "4.5" for name in ALL if name not in lacking}
    assert solved(tmp_path, platform, built_for) == {"r-base", *ALL} - {*lacking, *outdated}


def test_it_does_not_do_without_a_package_that_every_check_needs(tmp_path):
    with pytest.raises(SolverError, match="r-glmnet"):
        solved(tmp_path, "win-64", dict.fromkeys(ALL[1:], "4.5"))
