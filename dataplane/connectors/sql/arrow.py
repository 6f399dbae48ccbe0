"""A cursor's rows as Arrow batches, with every value exact."""

from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from typing import Any

import pyarrow as pa

from dataplane.connectors.base import Wanted
from dataplane.datatypes import Kind

ARROW_TYPES = {
    Kind.SMALLINT: pa.int16(),
    Kind.INTEGER: pa.int32(),
    Kind.BIGINT: pa.int64(),
    Kind.REAL: pa.float32(),
    Kind.DOUBLE: pa.float64(),
    Kind.DATE: pa.date32(),
    Kind.TIMESTAMP: pa.timestamp("us"),
    Kind.TIMESTAMPTZ: pa.timestamp("us", "UTC"),
}
BATCH_BYTES = 2**20
_FIRST_ROWS, _MOST_VALUES = 16, 50_000


def column(values: Sequence[Any], wanted: Wanted) -> pa.Array:
    """Text stays text, for the warehouse to read. A time without a zone, in a column that has one, is in UTC."""
    kind, sample = wanted.stored.kind, next((value for value in values if value is not None), "")
    if isinstance(sample, str):
        return pa.array(values, pa.string())
    if kind is Kind.DECIMAL or isinstance(sample, Decimal):
        return pa.array([None if value is None else f"{Decimal(str(value)):f}" for value in values], pa.string())
    if kind is Kind.BOOLEAN:
        return pa.array(values).cast(pa.bool_())
    return pa.array(values, ARROW_TYPES.get(kind))


def batches_of(fetch: Callable[[int], Sequence[Sequence[Any]]], columns: Sequence[Wanted]) -> Iterator[pa.RecordBatch]:
    """Each fetch is sized by the one before, so that wide rows come a few at a time."""
    names, count = [str(number) for number in range(len(columns))], _FIRST_ROWS
    while rows := fetch(count):
        by_column = zip(zip(*rows, strict=True), columns, strict=True)
        batch = pa.record_batch([column(values, wanted) for values, wanted in by_column], names)
        fitting = batch.num_rows * BATCH_BYTES // max(1, batch.nbytes)
        count = max(1, min(fitting, count * 4, _MOST_VALUES // len(columns)))
        yield batch
