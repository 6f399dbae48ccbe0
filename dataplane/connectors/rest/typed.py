"""JSON's text in the types that a table asks for: exactly, or not at all."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from dataplane.connectors.base import Wanted
from dataplane.datatypes import DataType, Kind
from dataplane.errors import SourceError

_ARROW = {
    Kind.BOOLEAN: pa.bool_(),
    Kind.BIGINT: pa.int64(),
    Kind.DATE: pa.date32(),
    Kind.TIMESTAMP: pa.timestamp("us"),
    Kind.TIMESTAMPTZ: pa.timestamp("us", "UTC"),
}
_ADVICE = {
    Kind.DATE: " A date is written as 2025-01-31.",
    Kind.TIMESTAMP: " A timestamp is ISO 8601 without a zone, to the microsecond; timestamptz has a zone.",
    Kind.TIMESTAMPTZ: " A timestamptz is ISO 8601 with a zone, to the microsecond; timestamp has no zone.",
}


def typed(batch: pa.RecordBatch, columns: Sequence[Wanted]) -> pa.RecordBatch:
    arrays = [_column(texts, wanted) for texts, wanted in zip(batch.columns, columns, strict=True)]
    return pa.RecordBatch.from_arrays(arrays, names=batch.schema.names)


def _column(texts: pa.Array, wanted: Wanted) -> pa.Array:
    type_ = wanted.column.type
    if type_.kind in (Kind.TEXT, Kind.JSON):
        return texts
    texts = pc.if_else(pc.equal(texts, ""), None, texts)
    if (values := _converted(texts, type_)) is not None:
        return texts if wanted.stored.kind is Kind.TEXT else values
    while len(texts) > 1:
        half = len(texts) // 2
        texts = texts[:half] if _converted(texts[:half], type_) is None else texts[half:]
    raise SourceError(
        f"Column '{wanted.column.name}' holds a value that is not exactly a {type_}.{_ADVICE.get(type_.kind, '')} "
        "Correct it at the source, or choose another type in the table's read options.",
        detail=f"The value is {texts[0].as_py()[:100]!r}.",
    )


def _converted(texts: pa.Array, type_: DataType) -> pa.Array | None:
    try:
        if type_.kind is Kind.DECIMAL:
            if pc.all(pc.match_substring_regex(texts, r"^-?\d+(\.\d+)?([eE][+-]?\d{1,3})?$")).as_py() is False:
                return None
            if type_.precision:
                texts.cast(pa.decimal128(type_.precision, type_.scale))
            return texts
        if type_.kind is not Kind.BOOLEAN:
            # Zeros that the type has no room for, as in 5.0 or in .NET's seven decimals of a second.
            texts = pc.replace_substring_regex(texts, r"^(-?\d+)\.0+$|(\.\d{6})0+($|[Z+-])", r"\1\2\3")
        return texts.cast(_ARROW[type_.kind])
    except pa.ArrowInvalid:
        return None
