import json
import os
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")
REFERENCE = Path(__file__).parent / "reference"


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
def r_review():
    return json.loads((REFERENCE / "review_values.json").read_text())


@pytest.fixture
def bare_machine(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("RISKWRIGHT_CACHE", str(tmp_path / "cache"))
