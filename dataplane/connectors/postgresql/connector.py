"""The PostgreSQL source: one connection, and one read-only transaction for each table."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime

import psycopg
from psycopg.pq import TransactionStatus

from dataplane.connectors.base import Batches, BinaryCopy, Connector, Reading, Scripts, SourceClock, TableRef, Wanted
from dataplane.connectors.postgresql import catalogue
from dataplane.connectors.postgresql.connection import (
    LOCK_SECONDS,
    TRANSACTION_SETTINGS,
    Connection,
    PostgresSettings,
    connect,
)
from dataplane.connectors.postgresql.copy import copy_out
from dataplane.connectors.postgresql.failures import explained, table_gone
from dataplane.connectors.postgresql.form import PostgresForm
from dataplane.connectors.postgresql.scripts import build, qualified
from dataplane.shapes import TableShape

# Not every version and platform has these.
_OPTIONAL_SETTINGS = {
    "jit": "off",
    "plan_cache_mode": "force_generic_plan",
    "client_connection_check_interval": "5s",
    "transaction_timeout": "0",
}


@dataclass
class _PostgresReading(Reading):
    connection: Connection
    name: str
    shape: TableShape
    clock: SourceClock

    def extract(self, script: str, columns: Sequence[Wanted], mark: int) -> BinaryCopy:
        return copy_out(self.connection.pgconn, f"SELECT {mark:d}::bigint, q.* FROM ({script}) q", self.name)

    def batches(self, script: str, columns: Sequence[Wanted]) -> Batches:
        from dataplane.connectors.postgresql.arrow import as_batches  # PyArrow is slow to import.

        return as_batches(copy_out(self.connection.pgconn, script, self.name, "csv"), columns, self.name)


class PostgresConnector(Connector):
    source_type = "POSTGRESQL"
    label = "PostgreSQL"
    Settings = PostgresSettings
    factory_form = PostgresForm()

    _connection: Connection | None = None
    _opening = ""

    def test(self) -> None:
        with self._transaction("the catalogue"):
            pass

    def discover(self) -> list[TableShape]:
        with self._transaction("the catalogue") as (connection, _), explained("the catalogue"):
            return catalogue.all_shapes(connection)

    @contextmanager
    def read(self, table: TableRef) -> Iterator[Reading]:
        name = f"{table.schema}.{table.table}"
        # The same lock as LOCK TABLE's, which refuses materialized views and users with rights on some columns only.
        with self._transaction(name, f"SELECT FROM {qualified(table)} LIMIT 0") as (connection, clock):
            with explained(name):
                shape = catalogue.shape_of(connection, table)
            if shape is None:
                raise table_gone(name)
            yield _PostgresReading(connection, name, shape, clock)

    def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection is None:
            return
        if connection.info.transaction_status == TransactionStatus.ACTIVE:
            with suppress(psycopg.Error):
                connection.cancel_safe(timeout=2)
        connection.close()

    @classmethod
    def scripts(cls, table: TableRef, columns: Sequence[Wanted], delta_columns: Sequence[str]) -> Scripts:
        return build(table, columns, delta_columns)

    @classmethod
    def checked_filter(cls, expression: str, columns: Sequence[str]) -> str:
        from dataplane.connectors.postgresql.filters import checked_filter  # SQLGlot is slow to import.

        return checked_filter(expression, columns)

    @contextmanager
    def _transaction(self, subject: str, lock: str = "") -> Iterator[tuple[Connection, SourceClock]]:
        try:
            with explained(subject):
                begun = self._begin(lock)
            yield begun
        finally:
            self._end()

    def _begin(self, lock: str) -> tuple[Connection, SourceClock]:
        reused = self._connection is not None
        if self._connection is None:
            self._connection = connect(self.settings, self.surroundings.network)
            self._opening = _opening_statements(self._connection)
        try:
            local, utc = self._connection.execute(self._opening + lock).set_result(1).fetchall()[0]
        except psycopg.Error:
            if not (reused and self._connection.broken):
                raise
            self.close()
            return self._begin(lock)
        return self._connection, SourceClock(datetime.fromisoformat(local), datetime.fromisoformat(utc))

    def _end(self) -> None:
        if self._connection and self._connection.info.transaction_status != TransactionStatus.ACTIVE:
            with suppress(psycopg.Error):
                # Nothing was written, and after a rollback psycopg forgets its prepared statements.
                self._connection.commit()
                return
        self.close()


def _opening_statements(connection: Connection) -> str:
    settings = [f"SET LOCAL {name} = '{value}';" for name, value in TRANSACTION_SETTINGS.items()]
    settings.append(f"SET LOCAL lock_timeout = '{LOCK_SECONDS}s';")
    for name, value in _OPTIONAL_SETTINGS.items():
        with suppress(psycopg.errors.UndefinedObject, psycopg.errors.InvalidParameterValue):
            connection.execute("SELECT pg_catalog.set_config(%s, %s, true)", [name, value])
            settings.append(f"SET LOCAL {name} = '{value}';")
    # READ COMMITTED takes the extract's snapshot after the lock. An earlier one would see a refilled table as empty.
    # The clock comes before the settings, while the time zone is still the source's own. JSON ignores DateStyle.
    return (
        "BEGIN ISOLATION LEVEL READ COMMITTED READ ONLY;"
        "SELECT pg_catalog.to_json(localtimestamp), pg_catalog.to_json(current_timestamp AT TIME ZONE 'UTC');"
        + "".join(settings)
    )
