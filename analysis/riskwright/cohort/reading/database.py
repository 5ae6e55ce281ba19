"""The DuckDB database of this process. Opening one takes longer than reading a small file."""

from functools import cache

import duckdb


@cache
def _database() -> duckdb.DuckDBPyConnection:
    # With no temporary directory, DuckDB can't spill patients' rows to the disk.
    db = duckdb.connect(config={"autoinstall_known_extensions": False, "temp_directory": ""})
    db.execute("set global TimeZone = 'UTC'").fetchall()  # and not the machine's
    return db


def connect() -> duckdb.DuckDBPyConnection:
    """A connection whose temporary tables are its own, and go when it is closed."""
    return _database().cursor()
