"""A CSV COPY as Arrow batches, for warehouses that do not take PostgreSQL's binary format."""

from collections.abc import Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from dataplane.connectors.base import Batches, BinaryCopy, Wanted
from dataplane.connectors.sql.arrow import ARROW_TYPES
from dataplane.datatypes import DataType, Kind
from dataplane.errors import SourceError


def _typed(texts: pa.Array, type_: DataType) -> pa.Array:
    """What Arrow has no type for stays text."""
    if type_.kind is Kind.BOOLEAN:
        return pc.equal(texts, "t")
    if type_.kind is Kind.BINARY:
        return pa.array([text and bytes.fromhex(text[2:]) for text in texts.to_pylist()], pa.binary())
    if type_.kind is Kind.TIME:
        return pc.binary_join_element_wise("1970-01-01", texts, " ").cast(pa.timestamp("us")).cast(pa.time64("us"))
    if type_.kind is Kind.DECIMAL and type_.precision and type_.precision <= 38:
        return texts.cast(pa.decimal128(type_.precision, type_.scale or 0))
    return texts.cast(ARROW_TYPES.get(type_.kind, pa.string()))


def _column(texts: pa.Array, wanted: Wanted, table: str) -> pa.Array:
    try:
        return texts if wanted.stored.array else _typed(texts, wanted.stored)
    except pa.ArrowInvalid as error:
        raise SourceError(
            f"Column '{wanted.column.name}' of {table} holds a value that this warehouse's {wanted.stored} cannot, "
            "such as infinity, NaN or a date before the year 1. Correct it, or store the column as text.",
            detail=str(error),
        ) from None


def as_batches(copy: BinaryCopy, columns: Sequence[Wanted], table: str) -> Batches:
    names = [str(number) for number in range(len(columns))]
    parsing = pyarrow.csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False)
    converting = pyarrow.csv.ConvertOptions(
        column_types=dict.fromkeys(names, pa.string()),
        null_values=[""],
        strings_can_be_null=True,
        quoted_strings_can_be_null=False,
    )

    def batches() -> Iterator[pa.RecordBatch]:
        for chunk in filter(None, copy.chunks):
            # Arrow would take a first value that starts with U+FEFF for a byte order mark, so one line goes before it.
            reading = pyarrow.csv.ReadOptions(
                column_names=names, skip_rows=1, block_size=len(chunk) + 2, use_threads=False
            )
            texts = pyarrow.csv.read_csv(pa.BufferReader(b"-\n" + chunk), reading, parsing, converting).columns
            arrays = [
                _column(text.combine_chunks(), wanted, table) for text, wanted in zip(texts, columns, strict=True)
            ]
            extract.rows = copy.rows
            yield pa.record_batch(arrays, names)
        extract.rows = copy.rows

    extract = Batches(batches=batches())
    return extract
