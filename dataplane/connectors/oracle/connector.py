"""The Oracle source."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from dataplane.connectors.base import TableRef, Wanted
from dataplane.connectors.oracle.catalogue import OracleCatalogue
from dataplane.connectors.oracle.connection import OracleSettings, connect
from dataplane.connectors.oracle.failures import cause_of
from dataplane.connectors.oracle.form import OracleForm
from dataplane.connectors.oracle.syntax import OracleSyntax
from dataplane.connectors.sql.catalogue import Row
from dataplane.connectors.sql.exact_text import TextConnector, checked_batches
from dataplane.connectors.sql.failures import Cause
from dataplane.datatypes import Kind

if TYPE_CHECKING:
    import pyarrow as pa

_CLOCK_FORMAT = "'YYYY-MM-DD HH24:MI:SS.FF6'"
_ROWS_PER_TRIP, _LOB_ROWS_PER_TRIP = 2000, 20


class OracleConnector(TextConnector):
    source_type = "ORACLE"
    label = "Oracle"
    Settings = OracleSettings
    syntax = OracleSyntax()
    catalogue = OracleCatalogue(syntax)
    factory_form = OracleForm(catalogue)
    clock_query = (
        f"SELECT TO_CHAR(SYSTIMESTAMP, {_CLOCK_FORMAT}), TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP), {_CLOCK_FORMAT})"
        + syntax.one_row
    )

    def connect(self, address: str) -> Any:
        return connect(self.settings, address, self.surroundings.network)

    def cause(self, error: Exception) -> Cause | None:
        if type(error).__module__.startswith("oracledb"):
            return cause_of(str(error))
        return Cause.LOST if isinstance(error, OSError) else None

    def begin(self, table: TableRef | None) -> None:
        """It takes no lock. A table whose structure changes during it fails the extract."""
        self.rows("SET TRANSACTION READ ONLY")

    def rows(self, query: str) -> Sequence[Row]:
        with self._cursor(query, _ROWS_PER_TRIP) as cursor:
            return cursor.fetchall() if cursor.description else []

    def stream(self, script: str, columns: Sequence[Wanted], warnings: list[str]) -> Iterator[pa.RecordBatch]:
        types = (wanted.column.type for wanted in columns)
        has_lob = any(type_.kind in (Kind.TEXT, Kind.BINARY, Kind.JSON) and not type_.length for type_ in types)
        cursor = self._cursor(script, _LOB_ROWS_PER_TRIP if has_lob else _ROWS_PER_TRIP)
        yield from checked_batches(cursor.fetchmany, columns)
        cursor.close()

    def _cursor(self, query: str, rows_per_trip: int) -> Any:
        cursor = self.connection.cursor()
        cursor.arraysize = rows_per_trip
        cursor.execute(query)
        return cursor
