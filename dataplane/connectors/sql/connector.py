"""A database behind a DB-API driver: one connection, and one transaction for each table."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any, ClassVar

from dataplane.connectors.base import (
    Batches,
    Connector,
    RangesScript,
    Reading,
    Scripts,
    SourceClock,
    SourceInterrupted,
    TableRef,
    Wanted,
)
from dataplane.connectors.sql.catalogue import Catalogue, Row
from dataplane.connectors.sql.failures import Cause
from dataplane.connectors.sql.ranges import ranges_script
from dataplane.connectors.sql.syntax import Syntax
from dataplane.shapes import TableShape

if TYPE_CHECKING:
    import pyarrow as pa

_CATALOGUE = "the catalogue"


class DriverConnector(Connector):
    """Its `Settings` extend ServerSettings."""

    syntax: ClassVar[Syntax]
    catalogue: ClassVar[Catalogue]
    clock_query: ClassVar[str]  # One row: the time on the source's wall clock and in UTC, as zoneless ISO text.

    connection: Any = None
    _is_streaming = False

    @abstractmethod
    def connect(self, address: str) -> Any:
        """A connection with its session set up. `address` has passed the guard, and the host's name has not."""

    @abstractmethod
    def cause(self, error: Exception) -> Cause | None:
        """None if the error is not the driver's."""

    def begin(self, table: TableRef | None) -> None:
        """Start a transaction that only reads, and in which the table keeps its structure."""
        if table:
            self.rows(f"SELECT 1 FROM {self.syntax.qualified(table)} WHERE 1 = 0")

    def rows(self, query: str) -> Sequence[Row]:
        cursor = self.connection.cursor()
        cursor.execute(query)
        rows = list(cursor.fetchall()) if cursor.description else []
        cursor.close()
        return rows

    def stream(self, script: str, columns: Sequence[Wanted], warnings: list[str]) -> Iterator[pa.RecordBatch]:
        from dataplane.connectors.sql.arrow import batches_of  # PyArrow is slow to import.

        cursor = self.connection.cursor()
        cursor.execute(script)
        yield from batches_of(cursor.fetchmany, columns)
        cursor.close()

    def test(self) -> None:
        with self._transaction(_CATALOGUE, None):
            pass

    def discover(self) -> list[TableShape]:
        with self._transaction(_CATALOGUE, None), self.explained(_CATALOGUE):
            return self._shapes(None)

    @contextmanager
    def read(self, table: TableRef) -> Iterator[Reading]:
        name = f"{table.schema}.{table.table}"
        with self._transaction(name, table) as clock:
            with self.explained(name):
                found = {(shape.schema, shape.table): shape for shape in self._shapes([table])}
            if (table.schema, table.table) not in found:
                raise Cause.GONE.error(name)
            yield _Reading(self, name, found[table.schema, table.table], clock)

    def extract(self, script: str, columns: Sequence[Wanted], name: str) -> Batches:
        def batches() -> Iterator[pa.RecordBatch]:
            self._is_streaming = True
            with self.explained(name):
                for batch in self.stream(script, columns, extract.warnings):
                    extract.rows += batch.num_rows
                    yield batch
            self._is_streaming = False

        extract = Batches(batches=batches())
        return extract

    def close(self) -> None:
        connection, self.connection, self._is_streaming = self.connection, None, False
        if connection is not None:
            with suppress(Exception):  # It may be broken already.
                connection.close()

    @classmethod
    def scripts(cls, table: TableRef, columns: Sequence[Wanted], delta_columns: Sequence[str]) -> Scripts:
        return cls.syntax.scripts(table, columns, delta_columns)

    @classmethod
    def ranges(
        cls, shape: TableShape, keys: Collection[str], counters: Sequence[str], load_filter: str | None
    ) -> RangesScript | None:
        return ranges_script(cls.syntax, shape, keys, counters, load_filter)

    @classmethod
    def checked_filter(cls, expression: str, columns: Sequence[str]) -> str:
        from dataplane.connectors.sql.filters import checked_filter  # SQLGlot is slow to import.

        return checked_filter(cls.syntax, expression, columns)

    @contextmanager
    def explained(self, subject: str, *, connecting: bool = False) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            cause = Cause.ENCODING if isinstance(error, UnicodeError) else self.cause(error)
            if cause is None:
                raise
            if connecting:
                cause = {Cause.LOST: Cause.UNREACHABLE, Cause.REJECTED: Cause.REFUSED}.get(cause, cause)
            raise cause.error(subject, str(error)) from None

    def _shapes(self, tables: Sequence[TableRef] | None) -> list[TableShape]:
        return self.catalogue.shapes({part: self.rows(query) for part, query in self.catalogue.queries(tables).items()})

    @contextmanager
    def _transaction(self, subject: str, table: TableRef | None) -> Iterator[SourceClock]:
        try:
            yield self._begun(subject, table)
        finally:
            try:
                # A driver would read the rest of an abandoned extract first.
                if self._is_streaming:
                    self.close()
                elif self.connection is not None:
                    self.connection.rollback()
            except Exception:
                self.close()

    def _begun(self, subject: str, table: TableRef | None) -> SourceClock:
        host, port, reused = self.settings.host, self.settings.port, self.connection is not None
        if not reused:
            with self.explained(f"{host}:{port}", connecting=True):
                self.connection = self.connect(self.surroundings.network.resolve(host, port))
        try:
            with self.explained(subject):
                [(local, utc)] = self.rows(self.clock_query)
                self.begin(table)
        except SourceInterrupted:
            if not reused:
                raise
            self.close()
            return self._begun(subject, table)
        return SourceClock(datetime.fromisoformat(local), datetime.fromisoformat(utc))


@dataclass
class _Reading(Reading):
    source: DriverConnector
    name: str
    shape: TableShape
    clock: SourceClock

    def batches(self, script: str, columns: Sequence[Wanted]) -> Batches:
        return self.source.extract(script, columns, self.name)

    def answer(self, query: str) -> Sequence[Row]:
        with self.source.explained(self.name):
            return [(int(number), *rest) for number, *rest in self.source.rows(query)]
