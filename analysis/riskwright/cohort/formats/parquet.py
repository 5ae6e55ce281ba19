"""Parquet files. pandas, polars and R's arrow keep units and time zones in an Arrow schema."""

import base64
import glob
from pathlib import Path
from typing import Any

import duckdb

from riskwright.cohort.formats.contents import Contents, refuse_size
from riskwright.study import Variable

PER_SECOND = {"SECOND": 1, "MILLI": 10**3, "MICRO": 10**6, "NANO": 10**9}


def read(db: duckdb.DuckDBPyConnection, path: Path) -> Contents:
    file = glob.escape(str(path.resolve()))
    relation = db.read_parquet(file, hive_partitioning=False)
    refuse_size(path.name, len(relation.columns), len(relation))
    fields = _arrow_fields(db, file)
    contents, cells = Contents(relation.columns), []
    for position, kind in enumerate(map(str, relation.types)):
        cell, field = f"#{position + 1}", fields[position] if position < len(fields) else None
        if kind == "INTERVAL" or (field is not None and field.type.name == "DURATION"):
            by_arrow = field and field.unit and f"{cell} / {PER_SECOND[field.unit.name]}"
            cell = f"({f'epoch({cell})' if kind == 'INTERVAL' else by_arrow}) || ' seconds'"
            contents.declared[position] = Variable(type="continuous", unit="days")
        elif kind.startswith(("TIMESTAMPTZ", "TIMESTAMP WITH")):
            zone = None if field is None else field.timezone
            contents.declared[position] = Variable(type="date").with_changes(timezone=zone or None)
            if not zone:
                contents.in_utc.add(position)
        elif kind == "BLOB":  # text, from a program that did not mark it so
            cell = f"coalesce(try(decode({cell})), {cell}::varchar)"
        cells.append(cell)
    contents.cells = relation.project(", ".join(cells))
    return contents


def _arrow_fields(db: duckdb.DuckDBPyConnection, file: str) -> list[Any]:
    query = "select value from parquet_kv_metadata(?) where key = 'ARROW:schema'"
    if not (stored := db.execute(query, [file]).fetchall()):
        return []
    from nanoarrow import ArrayStream

    try:
        return list(ArrayStream.from_readable(base64.b64decode(stored[0][0])).schema.fields)
    except (RuntimeError, ValueError) as error:
        raise duckdb.InvalidInputException(f"its Arrow schema is unreadable: {error}") from error
