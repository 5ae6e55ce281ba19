"""One column of a file, as a study would read it."""

from pathlib import Path

import pandas as pd

from riskwright.cohort.reading.columns import read_column
from riskwright.cohort.reading.faults import Place
from riskwright.cohort.reading.table import RawTable
from riskwright.study import Variable

REFERENCE = Path(__file__).parent / "reference"


def read(source, name="x", **entry):
    """Its values and its dictionary entry."""
    return read_column(Place(RawTable(source, [name]), name), Variable(**entry))


def cells(source, name="x", **entry):
    """Its values as a list, with None for a missing one."""
    return [None if pd.isna(value) else value for value in read(source, name, **entry)[0]]


def texts(values, **entry):
    """A column of these texts."""
    return read(pd.DataFrame({"x": values}, dtype=object), **entry)[0]
