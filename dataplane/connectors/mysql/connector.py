"""The MySQL and MariaDB source."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from ssl import SSLError
from typing import TYPE_CHECKING, Any

from dataplane.connectors.base import TableRef, Wanted
from dataplane.connectors.mysql.catalogue import MySqlCatalogue
from dataplane.connectors.mysql.form import MySqlForm
from dataplane.connectors.mysql.settings import MySqlSettings
from dataplane.connectors.mysql.syntax import MySqlSyntax
from dataplane.connectors.sql.connector import DriverConnector
from dataplane.connectors.sql.failures import Cause

if TYPE_CHECKING:
    import pyarrow as pa

_NUMBERS = {
    Cause.LOGIN: (1045, 1698),
    Cause.DATABASE: (1044, 1049),
    Cause.TLS: (2026, 3159),
    Cause.BUSY: (1040, 1203, 1226),
    Cause.GONE: (1146,),
    Cause.DENIED: (1142, 1143),
    Cause.LOCKED: (1205, 1213, 1412),
    Cause.CANCELLED: (1317, 1969, 3024),
    Cause.LOST: (0, 1053, 1927, 2003, 2006, 2013, 4031),
}


class MySqlConnector(DriverConnector):
    source_type = "MYSQL"
    label = "MySQL or MariaDB"
    Settings = MySqlSettings
    syntax = MySqlSyntax()
    catalogue = MySqlCatalogue(syntax)
    factory_form = MySqlForm(catalogue)
    clock_query = "SELECT CAST(CONVERT_TZ(NOW(6), '+00:00', @@global.time_zone) AS CHAR), CAST(NOW(6) AS CHAR)"

    def connect(self, address: str) -> Any:
        from dataplane.connectors.mysql.connection import connect  # PyArrow is slow to import.

        return connect(self.settings, address)

    def cause(self, error: Exception) -> Cause | None:
        import pymysql

        if isinstance(getattr(error, "original_exception", None), SSLError):
            return Cause.TLS
        if isinstance(error, pymysql.Error):
            number = error.args[0] if error.args else 0
            return next((cause for cause, numbers in _NUMBERS.items() if number in numbers), Cause.REJECTED)
        return Cause.LOST if isinstance(error, OSError) else None

    def begin(self, table: TableRef | None) -> None:
        self.rows("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        self.rows("START TRANSACTION READ ONLY")
        super().begin(table)

    def stream(self, script: str, columns: Sequence[Wanted], warnings: list[str]) -> Iterator[pa.RecordBatch]:
        import pyarrow as pa

        from dataplane.connectors.mysql.connection import read
        from dataplane.connectors.mysql.values import column

        zero_dates: Counter[str] = Counter()
        for raw in read(self.connection, script):
            arrays = [column(values, wanted, zero_dates) for values, wanted in zip(raw, columns, strict=True)]
            yield pa.record_batch(arrays, [str(number) for number in range(len(arrays))])
        warnings += (
            f"{count} zero dates (0000-00-00) in column '{name}' were stored as NULL."
            for name, count in zero_dates.items()
        )
