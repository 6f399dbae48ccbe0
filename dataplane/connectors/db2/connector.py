"""The Db2 source."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from dataplane.connectors.base import Wanted
from dataplane.connectors.db2.catalogue import Db2Catalogue
from dataplane.connectors.db2.connection import Connection, Db2Settings, connect
from dataplane.connectors.db2.failures import cause_of
from dataplane.connectors.db2.form import Db2Form
from dataplane.connectors.db2.syntax import Db2Syntax
from dataplane.connectors.sql.catalogue import Row
from dataplane.connectors.sql.exact_text import TextConnector, checked_batches
from dataplane.connectors.sql.failures import Cause

if TYPE_CHECKING:
    import pyarrow as pa

_CLOCK_FORMAT = "'YYYY-MM-DD HH24:MI:SS.FF6'"


class Db2Connector(TextConnector):
    source_type = "DB2"
    label = "Db2"
    Settings = Db2Settings
    syntax = Db2Syntax()
    catalogue = Db2Catalogue(syntax)
    factory_form = Db2Form(catalogue)
    clock_query = (
        f"SELECT VARCHAR_FORMAT(CURRENT_TIMESTAMP, {_CLOCK_FORMAT}), "
        f"VARCHAR_FORMAT(CURRENT_TIMESTAMP - CURRENT_TIMEZONE, {_CLOCK_FORMAT}){syntax.one_row}"
    )

    def connect(self, address: str) -> Connection:
        return connect(self.settings, address)

    def cause(self, error: Exception) -> Cause | None:
        """The driver has no exception class of its own."""
        if isinstance(error, TimeoutError):
            return Cause.LOST
        return cause_of(str(error)) if type(error) is Exception else None

    def rows(self, query: str) -> Sequence[Row]:
        return list(self.connection.rows(query))

    def stream(self, script: str, columns: Sequence[Wanted], warnings: list[str]) -> Iterator[pa.RecordBatch]:
        rows = self.connection.rows(f"{script} FOR READ ONLY WITH CS")
        return checked_batches(lambda count: list(islice(rows, count)), columns)
