"""What a table's row is, and the register of tables."""

from functools import cache
from typing import Any, ClassVar

from riskwright.discovery import import_all
from riskwright.results.fields import Record

_TABLES: dict[str, type[Row]] = {}


class Row(Record):
    """One row of a table. `class SiteRow(Row, table="sites")` registers the table `sites`."""

    table: ClassVar[str]
    # Whether a value may rest on a single patient. `min_cell` leaves such a table out.
    shows_individuals: ClassVar[bool] = False

    def __init_subclass__(cls, table: str, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.table = table
        _TABLES[table] = cls


@cache
def row_types() -> dict[str, type[Row]]:
    """The type of each table's rows, by the table's name."""
    import_all("riskwright.results.tables")
    return _TABLES
