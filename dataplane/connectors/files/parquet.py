"""A Parquet file, in its own types."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet
from pyarrow import types

from dataplane.connectors.base import Batches
from dataplane.connectors.files.content import Content, unreadable
from dataplane.connectors.files.header import BadHeader, column_names
from dataplane.connectors.files.row_groups import may_reach
from dataplane.connectors.files.window import Window
from dataplane.datatypes import DataType, Kind

MAX_ROW_GROUP_BYTES = 4 * 10**9
_BATCH_BYTES, _BATCH_CELLS = 2**22, 400_000
_KINDS = {
    Kind.BOOLEAN: ("bool",),
    Kind.SMALLINT: ("int8", "uint8", "int16"),
    Kind.INTEGER: ("uint16", "int32"),
    Kind.BIGINT: ("uint32", "int64"),
    Kind.REAL: ("halffloat", "float"),
    Kind.DOUBLE: ("double",),
    Kind.TEXT: ("string", "large_string", "string_view"),
    Kind.BINARY: ("binary", "large_binary", "binary_view", "fixed_size_binary"),
    Kind.DATE: ("date32", "date64"),
    Kind.TIME: ("time32", "time64"),
    Kind.INTERVAL: ("duration",),
    Kind.UUID: ("extension<arrow.uuid>",),
}
_BY_NAME = {name: kind for kind, names in _KINDS.items() for name in names}
_UNIT_DECIMALS = {"s": 0, "ms": 3, "us": 6, "ns": 9}


def _type(arrow: pa.DataType) -> DataType | None:
    if types.is_dictionary(arrow):
        return _type(arrow.value_type)
    if types.is_null(arrow):
        return None
    if types.is_decimal(arrow):
        return DataType(kind=Kind.DECIMAL, precision=arrow.precision, scale=arrow.scale)
    if types.is_uint64(arrow):
        return DataType(kind=Kind.DECIMAL, precision=20, scale=0)
    if types.is_timestamp(arrow):
        return DataType(kind=Kind.TIMESTAMPTZ if arrow.tz else Kind.TIMESTAMP)
    return DataType(kind=_BY_NAME.get(str(arrow).partition("[")[0], Kind.JSON))


def _json(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_json(str(key))}:{_json(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(_json, value)) + "]"
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, float) and value - value != 0:
        return json.dumps(json.dumps(value))  # JSON has no NaN or Infinity.
    return json.dumps(value.hex() if isinstance(value, bytes) else value, ensure_ascii=False, default=str)


def _plain(values: pa.Array, type_: DataType | None) -> pa.Array:
    """Without dictionaries, nesting and the other layouts that no warehouse takes."""
    if types.is_dictionary(values.type):
        values = values.dictionary_decode()
    kind = type_.kind if type_ else Kind.TEXT
    if kind is Kind.INTERVAL:
        counts, decimals = values.cast(pa.int64()).to_pylist(), _UNIT_DECIMALS[values.type.unit]
        if decimals > 6 and any(count % 1000 for count in counts if count):
            raise pa.ArrowInvalid("A duration has nanoseconds.")
        return pa.array([None if n is None else f"PT{Decimal(n).scaleb(-decimals):f}S" for n in counts], pa.string())
    if kind is Kind.UUID or (kind is Kind.JSON and not isinstance(values.type, pa.JsonType)):
        write = str if kind is Kind.UUID else _json
        return pa.array([None if value is None else write(value) for value in values.to_pylist()], pa.string())
    if kind in (Kind.TEXT, Kind.JSON, Kind.BINARY):
        return values.cast(pa.binary() if kind is Kind.BINARY else pa.string())
    if kind is Kind.TIMESTAMPTZ:
        return values.cast(pa.timestamp(values.type.unit, "UTC"))
    return values.cast(pa.float32()) if kind is Kind.REAL else values


@contextmanager
def _undamaged(name: str) -> Iterator[None]:
    try:
        yield
    except BadHeader as error:
        raise unreadable(name, "Parquet", f"It {error}", error.detail) from None
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        problem = "It is incomplete, damaged, encrypted or not Parquet, or holds a value that no warehouse can."
        raise unreadable(name, "Parquet", f"{problem} Export it again.", str(error)) from None


def read_parquet(file: BinaryIO, name: str) -> Content:
    with _undamaged(name):
        # In nanoseconds, the 9999-12-31 of an old-style timestamp would overflow.
        parquet = pyarrow.parquet.ParquetFile(
            file, coerce_int96_timestamp_unit="us", buffer_size=2**18, pre_buffer=False, page_checksum_verification=True
        )
        schema = parquet.schema_arrow
        if not any(schema.names):
            raise BadHeader("has no columns. Export it again.")
        fields = dict(zip(column_names(schema.names), schema, strict=True))
    columns = {column: _type(field.type) for column, field in fields.items()}
    groups = [parquet.metadata.row_group(number) for number in range(parquet.num_row_groups)]
    if any(group.total_byte_size > MAX_ROW_GROUP_BYTES for group in groups):
        problem = f"A row group unpacks to over {MAX_ROW_GROUP_BYTES / 10**9:g} GB. Export it with smaller ones."
        raise unreadable(name, "Parquet", problem)
    row_bytes = max((group.total_byte_size // max(group.num_rows, 1) for group in groups), default=0) + 1
    batch_rows = max(1, min(_BATCH_BYTES // row_bytes, _BATCH_CELLS // len(columns)))

    def batches(names: Sequence[str], numbers: Iterable[int]) -> Iterator[pa.RecordBatch]:
        wanted = [fields[n].name for n in names]
        with _undamaged(name):
            for number in numbers:
                for batch in parquet.iter_batches(batch_rows, [number], wanted, use_threads=False):
                    yield pa.record_batch([_plain(batch[fields[n].name], columns[n]) for n in names], names=list(names))

    def read(names: Sequence[str], window: Window | None = None) -> Batches:
        numbers: Iterable[int] = range(len(groups))
        if window:
            numbers = (n for n in numbers if may_reach(window, groups[n]))
            numbers = (n for n in numbers if any(len(window.sift(batch)) for batch in batches(window.columns, [n])))
        return Batches(batches=batches(names, numbers))

    return Content(columns, read, read_window=read)
