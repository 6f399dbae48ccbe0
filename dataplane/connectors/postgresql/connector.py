"""The PostgreSQL source: one connection, and one read-only transaction for each table."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import psycopg
from psycopg.pq import TransactionStatus

from dataplane.connectors.base import (
    Batches,
    BinaryCopy,
    Connector,
    RangesScript,
    Reading,
    Scripts,
    SourceClock,
    TableRef,
    Wanted,
)
from dataplane.connectors.postgresql import catalogue
from dataplane.connectors.postgresql.connection import (
    TRANSACTION_SETTINGS,
    Connection,
    PostgresSettings,
    connect,
)
from dataplane.connectors.postgresql.copy import copy_out
from dataplane.connectors.postgresql.failures import explained
from dataplane.connectors.postgresql.form import PostgresForm
from dataplane.connectors.postgresql.ranges import ranges_script
from dataplane.connectors.postgresql.scripts import SYNTAX, constant, qualified
from dataplane.connectors.sql.failures import Cause
from dataplane.connectors.sql.settings import LOCK_SECONDS
from dataplane.shapes import TableShape

# Not every version and platform has these.
_OPTIONAL_SETTINGS = {
    "jit": "off",
    "plan_cache_mode": "force_generic_plan",
    "client_connection_check_interval": "5s",
    "transaction_timeout": "0",
}
# READ COMMITTED takes the extract's snapshot after the lock. An earlier one would see a refilled table as empty.
_BEGIN = "BEGIN ISOLATION LEVEL READ COMMITTED READ ONLY"


@dataclass
class _PostgresReading(Reading):
    connection: Connection
    name: str
    shape: TableShape
    clock: SourceClock
    is_joined: bool

    def answer(self, query: str) -> Sequence[Sequence[Any]]:
        with explained(self.name, filtered=True):
            return self.connection.execute(query.encode()).fetchall()

    def share(self) -> str:
        return str(self.answer("SELECT pg_catalog.pg_export_snapshot()")[0][0])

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
    _is_joined = False

    def test(self) -> None:
        with self._transaction("the catalogue"):
            pass

    def discover(self) -> list[TableShape]:
        with self._transaction("the catalogue") as (connection, _), explained("the catalogue"):
            return catalogue.all_shapes(connection)

    def read(self, table: TableRef) -> AbstractContextManager[Reading]:
        return self.join(table, None)

    @contextmanager
    def join(self, table: TableRef, snapshot: str | None) -> Iterator[Reading]:
        name = f"{table.schema}.{table.table}"
        # The same lock as LOCK TABLE's, which refuses materialized views and users with rights on some columns only.
        with self._transaction(name, f"SELECT FROM {qualified(table)} LIMIT 0", snapshot) as (connection, clock):
            with explained(name):
                shape = catalogue.shape_of(connection, table)
            if shape is None:
                raise Cause.GONE.error(name)
            yield _PostgresReading(connection, name, shape, clock, self._is_joined)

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
        return SYNTAX.scripts(table, columns, delta_columns)

    @classmethod
    def ranges(
        cls, shape: TableShape, keys: Collection[str], counters: Sequence[str], load_filter: str | None
    ) -> RangesScript | None:
        return ranges_script(shape, keys, counters, load_filter)

    @classmethod
    def checked_filter(cls, expression: str, columns: Sequence[str]) -> str:
        from dataplane.connectors.sql.filters import checked_filter  # SQLGlot is slow to import.

        return checked_filter(SYNTAX, expression, columns)

    @contextmanager
    def _transaction(
        self, subject: str, lock: str = "", snapshot: str | None = None
    ) -> Iterator[tuple[Connection, SourceClock]]:
        try:
            with explained(subject):
                begun = self._begin(lock, snapshot)
            yield begun
        finally:
            self._end()

    def _begin(self, lock: str, snapshot: str | None) -> tuple[Connection, SourceClock]:
        reused = self._connection is not None
        if self._connection is None:
            self._connection = connect(self.settings, self.surroundings.network)
            self._opening = _opening_statements(self._connection)
        try:
            self._is_joined = snapshot is not None and _joins(self._connection, snapshot)
            begin = [] if self._is_joined else [_BEGIN]
            results = self._connection.execute(";".join([*begin, self._opening + lock]))
            local, utc = results.set_result(len(begin)).fetchall()[0]
        except psycopg.Error:
            if not (reused and self._connection.broken):
                raise
            self.close()
            return self._begin(lock, snapshot)
        return self._connection, SourceClock(datetime.fromisoformat(local), datetime.fromisoformat(utc))

    def _end(self) -> None:
        if self._connection and self._connection.info.transaction_status != TransactionStatus.ACTIVE:
            with suppress(psycopg.Error):
                # Nothing was written, and after a rollback psycopg forgets its prepared statements.
                self._connection.commit()
                return
        self.close()


def _joins(connection: Connection, snapshot: str) -> bool:
    """Begin a transaction in that snapshot, unless the one that shared it has ended."""
    try:
        connection.execute(
            f"BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET TRANSACTION SNAPSHOT {constant(snapshot)}"
        )
    except psycopg.Error:
        connection.rollback()
        return False
    return True


def _opening_statements(connection: Connection) -> str:
    settings = [f"SET LOCAL {name} = '{value}';" for name, value in TRANSACTION_SETTINGS.items()]
    settings.append(f"SET LOCAL lock_timeout = '{LOCK_SECONDS}s';")
    for name, value in _OPTIONAL_SETTINGS.items():
        with suppress(psycopg.errors.UndefinedObject, psycopg.errors.InvalidParameterValue):
            connection.execute("SELECT pg_catalog.set_config(%s, %s, true)", [name, value])
            settings.append(f"SET LOCAL {name} = '{value}';")
    # The clock comes before the settings, while the time zone is still the source's own. JSON ignores DateStyle.
    return (
        "SELECT pg_catalog.to_json(localtimestamp), pg_catalog.to_json(current_timestamp AT TIME ZONE 'UTC');"
        + "".join(settings)
    )
