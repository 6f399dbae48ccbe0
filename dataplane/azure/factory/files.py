"""Making a file or an API's answer ready for the factory: its rows as the runner would read them."""

from __future__ import annotations

import io
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from decimal import Decimal
from typing import TYPE_CHECKING

import sqlalchemy as sa

from dataplane.connectors.base import Connector, Reading, Wanted
from dataplane.connectors.factory_form import field_name
from dataplane.connectors.files.form import PREPARED, SUFFIX
from dataplane.connectors.sql.form import DECIMAL_DIGITS
from dataplane.datatypes import Kind
from dataplane.definitions import TableDefinition
from dataplane.errors import NotFound, SourceError
from dataplane.storage import Files
from dataplane.warehouse import locks
from dataplane.warehouse.layout import Layout
from dataplane.warehouse.opening import open_for_load
from dataplane.warehouse.routines.extractor import extractor
from dataplane.warehouse.routines.status import COPY, write_load_status
from dataplane.warehouse.schema import is_active, load_log, used_tables
from dataplane.warehouse.session import Row, Session
from dataplane.warehouse.sql import TEXT, WORD

if TYPE_CHECKING:
    import pyarrow as pa


def _plain_decimal(text: str, column: str) -> str:
    """Without an exponent, which a Copy does not read, and without zeros that it would count as digits."""
    plain = f"{Decimal(text):f}"
    plain = plain.rstrip("0").rstrip(".") if "." in plain else plain
    if len(plain.lstrip("-0").replace(".", "")) > DECIMAL_DIGITS:
        raise SourceError(
            f"Column '{column}' holds a number of over {DECIMAL_DIGITS} digits, which Data Factory cannot copy "
            "exactly. Store the column as text."
        )
    return plain


def _copyable(wanted: Wanted, texts: pa.Array) -> pa.Array:
    import pyarrow as pa
    import pyarrow.compute as pc

    if wanted.stored.kind is not Kind.DECIMAL or wanted.stored.precision is None:
        return texts
    if wanted.stored.precision <= DECIMAL_DIGITS and not pc.any(pc.match_substring(texts, "E")).as_py():
        return texts
    return pa.array([text and _plain_decimal(text, wanted.column.name) for text in texts.to_pylist()], pa.string())


class _Parquet:
    """Batches as text and bytes, read as a Parquet file that is never whole in memory."""

    def __init__(self, batches: Iterator[pa.RecordBatch], columns: Sequence[Wanted]) -> None:
        import pyarrow as pa  # It is slow to import.
        import pyarrow.parquet

        self._batches, self._written, self._unread = batches, io.BytesIO(), io.BytesIO()
        self._columns = columns
        types = (pa.binary() if wanted.stored.kind is Kind.BINARY else pa.string() for wanted in columns)
        self._schema = pa.schema([(field_name(position), type_) for position, type_ in enumerate(types, 1)])
        self._writer = pyarrow.parquet.ParquetWriter(self._written, self._schema, version="1.0")

    def read(self, size: int, /) -> bytes:
        while not (chunk := self._unread.read(size)) and self._writer.is_open:
            if (batch := next(self._batches, None)) is None:
                self._writer.close()
            else:
                batch = batch.rename_columns(self._schema.names).cast(self._schema)
                self._writer.write_batch(
                    batch.from_arrays(list(map(_copyable, self._columns, batch.columns)), schema=self._schema)
                )
            self._unread = io.BytesIO(self._written.getvalue())
            self._written.seek(0)
            self._written.truncate()
        return chunk


def _planned(session: Session, load_id: int, name: str) -> str | None:
    """A column of fxExtractor, as it is for this load."""
    (load,) = session.rows(
        sa.select(*load_log.c["TableId", "LoadFilter", "Override"]).where(load_log.c.LoadId == load_id)
    )
    work = extractor.rows(sa.cast(load.LoadFilter, TEXT), sa.cast(load.Override, WORD))
    value: str | None = session.scalar(sa.select(work.c[name]).where(work.c.TableId == load.TableId))
    return value


def open_planned(session: Session, connector: Connector, load: Row) -> AbstractContextManager[Reading]:
    definition, layout = TableDefinition.model_validate_json(load.Definition), Layout.model_validate_json(load.Layout)
    window_start = _planned(session, load.LoadId, "WindowStart")
    return open_for_load(session, connector, load.LoadId, definition, layout, window_start)


def prepare(session: Session, load_id: int, reading: Reading, storage: Files) -> None:
    """For a planned load whose table has followed its source. A broken file raises what the runner would."""
    this_load = load_log.c.LoadId == load_id
    (load,) = session.rows(sa.select(load_log.c.TableId).where(this_load))
    with session.transaction():
        # After this, nothing can move the window before spStartLoad fixes it.
        locks.hold_table(session, load.TableId, own_load=load_id)
        script = _planned(session, load_id, "DeltaScript") or ""
        stored = session.scalar(sa.select(used_tables.c.Layout).where(used_tables.c.TableId == load.TableId))
    columns = session.dialect.wanted(Layout.model_validate_json(stored))
    extract = reading.batches(script, columns)
    storage.child(PREPARED).write(f"{load_id}{SUFFIX}", _Parquet(extract.batches, columns))
    with session.transaction():
        unprepared = load_log.update().where(this_load, load_log.c.PreparedFrom.is_(None))
        if session.first(unprepared.values(PreparedFrom=reading.origin[:128]).returning(load_log.c.LoadId)):
            for warning in extract.warnings:
                session.call(write_load_status(LoadId=load_id, Step=COPY, Status="WARNING", Log=warning))


def clear(session: Session, storage: Files) -> None:
    """Remove what was prepared for loads that have ended."""
    folder = storage.child(PREPARED)
    # Listed first, so that a load that is planned meanwhile keeps its file.
    found = {file.name for file in folder.files()}
    needed = {f"{load_id}{SUFFIX}" for (load_id,) in session.rows(sa.select(load_log.c.LoadId).where(is_active()))}
    for name in found - needed:
        with suppress(NotFound):
            folder.delete(name)
