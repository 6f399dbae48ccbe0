"""Inserts batches as parameter arrays, the bulk path of Microsoft's ODBC driver."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import date
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc

from dataplane.errors import YresError
from dataplane.warehouse.layout import Layout
from dataplane.warehouse.schema import LANDING

if TYPE_CHECKING:
    from dataplane.warehouse.session import Session

_DRIVER_NAME = 6  # SQL_DRIVER_NAME
_BATCH_ROWS = 2000  # The driver sets aside each column's full width for every row.
_BATCH_BYTES = 2**20
_SMALLEST_FLOAT = {pa.float32(): 2.0**-126, pa.float64(): sys.float_info.min}


def _refuse_unstorable(values: pa.Array, table: str, column: str) -> None:
    """SQL Server would refuse these without naming the column, or round them to zero."""
    if values.type in _SMALLEST_FLOAT:
        is_normal = pc.or_(pc.equal(values, 0), pc.greater_equal(pc.abs(values), _SMALLEST_FLOAT[values.type]))
        fits, what = pc.and_(pc.is_finite(values), is_normal), "NaN, infinity or a number too near to zero"
    elif pa.types.is_date(values.type) or pa.types.is_timestamp(values.type):
        year = pc.year(values)
        fits, what = pc.and_(pc.greater_equal(year, 1), pc.less_equal(year, date.max.year)), "a year past 1 to 9999"
    else:
        return
    if pc.all(fits).as_py() is False:
        raise YresError(
            f"{table}: column {column} holds {what}, which SQL Server cannot store. Correct it at the source, or "
            "store the column as text.",
            code="source",
        )


def _slices(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        rows = max(1, min(_BATCH_ROWS, batch.num_rows * _BATCH_BYTES // max(1, batch.nbytes)))
        yield from (batch.slice(start, rows) for start in range(0, batch.num_rows, rows))


def _plain(values: pa.Array) -> list[Any]:
    """Times go as text, of which no driver drops a digit."""
    if pa.types.is_timestamp(values.type) and values.type.tz:
        values = pc.binary_join_element_wise(values.cast(pa.timestamp("us")).cast(pa.string()), "+00:00", " ")
    elif pa.types.is_temporal(values.type):
        values = values.cast(pa.string())
    plain: list[Any] = values.to_pylist()
    return plain


def insert_batches(session: Session, layout: Layout, mark: int, batches: Iterable[pa.RecordBatch]) -> None:
    insert = f"INSERT INTO {session.dialect.name(LANDING, layout.target)} VALUES (?{', ?' * len(layout.loaded)})"
    cursor = session.driver_connection.cursor()
    cursor.fast_executemany = "msodbcsql" in session.driver_connection.getinfo(_DRIVER_NAME).lower()
    with closing(cursor):
        for batch in _slices(batches):
            for column, values in zip(layout.loaded, batch.columns, strict=True):
                _refuse_unstorable(values, layout.target, column.name)
            rows = [(mark, *row) for row in zip(*map(_plain, batch.columns), strict=True)]
            # Or each row would wait for a commit of its own.
            with session.transaction():
                cursor.executemany(insert, rows)
