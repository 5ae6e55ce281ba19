import gc
import json
import os
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import settings
from matplotlib.layout_engine import ConstrainedLayoutEngine

import stand_in
from demo import render_demo
from r_session import r_session
from riskwright.render.documents.layout import Layout

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")
pytest_plugins = ["comparison_data", "diagnostic_data", "review_data"]  # their fixtures
REFERENCE = Path(__file__).parent / "reference"


def pytest_collection_finish():
    """The libraries' lasting objects are many, and each full collection would search them again."""
    gc.set_threshold(20_000, 2, 20)


def pytest_addoption(parser):
    parser.addoption(
        "--every-render", action="store_true", help="use Quarto where its stand-in would do"
    )


@pytest.fixture
def every_render(request):
    return request.config.getoption("--every-render")


@pytest.fixture
def source_only(every_render, monkeypatch, svg_only):
    """For a test of what a report says, and not of its layout."""
    if not every_render:
        monkeypatch.setattr("riskwright.commands.report.require_quarto", lambda: stand_in.quarto)
        monkeypatch.setattr(ConstrainedLayoutEngine, "execute", lambda *_: None)


@pytest.fixture
def svg_only(every_render, monkeypatch):
    """Figures are not drawn a second time as PNG, which only Word needs."""
    if not every_render:
        write = Layout.write_figures
        monkeypatch.setattr(
            Layout, "write_figures", lambda *given: given[-1] == "png" or write(*given)
        )


@pytest.fixture(scope="session")
def r_values():
    return json.loads((REFERENCE / "values.json").read_text())


@pytest.fixture
def cohort():
    """The simulated patients that `r_values` belong to."""
    return pd.read_csv(REFERENCE / "simulated.csv")


@pytest.fixture(scope="session")
def r_timed():
    return json.loads((REFERENCE / "timed_values.json").read_text())


@pytest.fixture
def timed():
    """The simulated patients of `r_timed`. In `dead`, competing events count as censored."""
    return pd.read_csv(REFERENCE / "timed_simulated.csv")


@pytest.fixture
def here(tmp_path):
    before = Path.cwd()
    os.chdir(tmp_path)
    yield tmp_path
    os.chdir(before)


@pytest.fixture(scope="session")
def r_design():
    return json.loads((REFERENCE / "design_values.json").read_text())


@pytest.fixture(scope="session")
def r_review():
    return json.loads((REFERENCE / "review_values.json").read_text())


@pytest.fixture(scope="session")
def r_cohort():
    return json.loads((REFERENCE / "cohort_values.json").read_text())


@pytest.fixture
def uneven(cohort):
    """With an outcome `z` that some sites have often and some never, as `r_cohort` has it."""
    often = (cohort.site % 4 == 1) & (cohort.fold <= 2)
    return cohort.assign(z=cohort.y.mask(often, 1).mask(cohort.site % 7 == 0, 0))


@pytest.fixture
def bare_machine(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("RISKWRIGHT_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="session")
def _r_session(tmp_path_factory):
    with r_session(tmp_path_factory.mktemp("r")) as worker:
        yield worker


@pytest.fixture
def shared_r(_r_session, monkeypatch):
    """`--r` asks an R that is already running."""
    monkeypatch.setattr("riskwright.commands.run.require_r", lambda: _r_session)


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The output folder of the real example, checked by R and rendered in every format."""
    return render_demo(tmp_path_factory.mktemp("a folder é"))
