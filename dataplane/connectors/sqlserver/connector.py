"""The SQL Server and Azure SQL source. Each statement is a transaction of its own."""

from collections.abc import Collection, Sequence
from typing import Any, Literal

from pydantic import Field

from dataplane.connectors.base import RangesScript
from dataplane.connectors.sql.connector import DriverConnector
from dataplane.connectors.sql.failures import Cause
from dataplane.connectors.sql.ranges import ranges_script, whole_script
from dataplane.connectors.sql.settings import ServerSettings, port_field
from dataplane.connectors.sqlserver.catalogue import SqlServerCatalogue
from dataplane.connectors.sqlserver.form import SqlServerForm
from dataplane.connectors.sqlserver.syntax import HAS_SNAPSHOTS, SESSION, USE_SNAPSHOTS, SqlServerSyntax
from dataplane.connectors.sqlserver.types import ROWVERSION
from dataplane.shapes import TableShape
from dataplane.warehouse.dialects.tsql import odbc
from dataplane.warehouse.dialects.tsql.connection_strings import changed

DRIVER = "ODBC Driver 18 for SQL Server"
_LOGIN_SECONDS = 15
# No open transaction can still commit a row at or below it.
_SETTLED = "CAST(MIN_ACTIVE_ROWVERSION() AS bigint) - 1"
_NUMBERS = {
    Cause.DATABASE: {911, 4060},
    Cause.LOGIN: {18456},
    Cause.GONE: {208},
    Cause.DENIED: {229, 230},
    Cause.LOCKED: {1205, 1222, 3961},
    Cause.CANCELLED: {596, 601, 3958},
}


class SqlServerSettings(ServerSettings):
    port: int = port_field(1433)
    sslmode: Literal["verify-full", "require", "disable"] = Field(
        default="verify-full",
        title="SSL mode",
        description="require accepts a certificate that the server made itself.",
    )


def connection_string(settings: SqlServerSettings, address: str) -> str:
    """The driver connects to ADDR. Azure SQL needs the name in SERVER, and so does the certificate's check."""
    return changed(
        "",
        DRIVER=DRIVER,
        SERVER=f"tcp:{settings.host},{settings.port}",
        ADDR=f"tcp:{address},{settings.port}",
        DATABASE=settings.database,
        UID=settings.user,
        PWD=settings.password.get_secret_value(),
        Encrypt="no" if settings.sslmode == "disable" else "yes",
        TrustServerCertificate="no" if settings.sslmode == "verify-full" else "yes",
        HostNameInCertificate=settings.host,
        ConnectRetryCount="0",
        APP="Yres",
    )


class SqlServerConnector(DriverConnector):
    source_type = "MSSQL_ADF"
    label = "SQL Server or Azure SQL"
    Settings = SqlServerSettings
    syntax = SqlServerSyntax()
    catalogue = SqlServerCatalogue(syntax)
    factory_form = SqlServerForm(catalogue)
    clock_query = "SELECT CONVERT(varchar(26), SYSDATETIME(), 121), CONVERT(varchar(26), SYSUTCDATETIME(), 121)"

    def connect(self, address: str) -> Any:
        import pyodbc  # It needs the system's ODBC library.

        pyodbc.pooling = False
        connection = pyodbc.connect(connection_string(self.settings, address), autocommit=True, timeout=_LOGIN_SECONDS)
        if connection.execute(SESSION + HAS_SNAPSHOTS).fetchall():
            connection.execute(USE_SNAPSHOTS).close()
        return connection

    def cause(self, error: Exception) -> Cause | None:
        if missing := odbc.missing_driver(error):
            raise missing
        if type(error).__module__ != "pyodbc":
            return None
        state, numbers = error.args[0], odbc.error_numbers(error)
        if known := next((cause for cause, its in _NUMBERS.items() if numbers & its), None):
            return known
        if state == "08001" and any(word in str(error) for word in ("SSL Provider", "ncryption")):
            return Cause.TLS
        return Cause.LOST if state.startswith(("08", "HYT")) or odbc.is_transient(error) else Cause.REJECTED

    @classmethod
    def ranges(
        cls, shape: TableShape, keys: Collection[str], counters: Sequence[str], load_filter: str | None
    ) -> RangesScript | None:
        if not any(column.native_type == ROWVERSION and column.name in counters for column in shape.columns):
            return super().ranges(shape, keys, counters, load_filter)
        script = ranges_script(cls.syntax, shape, keys, (), None, _SETTLED) or whole_script(cls.syntax, _SETTLED)
        return RangesScript(script.query, is_ceiling_settled=True)
