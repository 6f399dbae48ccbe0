"""Values from JSON or CSV, in one exact form for each type however a service spells them."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime, time
from decimal import Decimal
from math import isinf
from typing import TYPE_CHECKING, Any
from uuid import UUID

from dataplane.connectors.base import Batches, Wanted
from dataplane.connectors.json_values import json_text
from dataplane.datatypes import FLOATS, INTEGER_DIGITS, DataType, Kind
from dataplane.errors import SourceError

if TYPE_CHECKING:
    import pyarrow as pa

Convert = Callable[[Any], Any]
Rows = Sequence[Sequence[Any]]
BELOW_MICROSECOND = re.compile(r"(?<=\.\d{6})\d*[1-9]")
_MOST_DIGITS = 1000
_BATCH_ROWS = 10_000
_BOOLEANS = {"true": True, "false": False}


def text(value: Any) -> str:
    return value if type(value) is str else json_text(value)


def _number(value: Any) -> Decimal:
    number = Decimal(text(value))
    if not number.is_finite() or abs(number.adjusted()) > _MOST_DIGITS:
        raise ValueError("It is not a finite number of a usable size")
    return number


def _integer(value: Any) -> int:
    if type(value) is int:
        return value
    if (number := _number(value)) != int(number):
        raise ValueError("It is not a whole number")
    return int(number)


def _decimal(type_: DataType) -> Convert:
    def convert(value: Any) -> str:
        whole, _, fraction = format(_number(value) or Decimal(), "f").partition(".")
        fraction, scale = fraction.rstrip("0"), type_.scale or 0
        if type_.precision and (len(fraction) > scale or len(whole.lstrip("-0")) > type_.precision - scale):
            raise ValueError("It has more digits than the source declares")
        return f"{whole}.{fraction}" if fraction else whole

    return convert


def _float(value: Any) -> float:
    if isinf(number := float(text(value))) and "inf" not in text(value).lower():
        raise ValueError("It is too large")
    return number


def _to_the_microsecond(value: str) -> str:
    if BELOW_MICROSECOND.search(value):
        raise ValueError("It has more than six decimals")
    return value


def _date(value: str) -> str:
    moment = datetime.fromisoformat(value)
    if moment.time() != time():
        raise ValueError("It has a time of day")
    return moment.date().isoformat()


def _time(value: str) -> str:
    return time.fromisoformat(_to_the_microsecond(value).removesuffix("Z")).isoformat()


def _in_utc(value: str) -> datetime:
    moment = datetime.fromisoformat(_to_the_microsecond(value))
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def exact(type_: DataType) -> Convert:
    """Dates and times are taken as ISO 8601, and binary values as bytes."""
    if type_.kind in INTEGER_DIGITS:
        return _integer
    if type_.kind in FLOATS:
        return _float
    by_kind: dict[Kind, Convert] = {
        Kind.BOOLEAN: lambda value: _BOOLEANS[text(value)],
        Kind.DECIMAL: _decimal(type_),
        Kind.DATE: _date,
        Kind.TIME: _time,
        Kind.TIMESTAMP: lambda value: _in_utc(value).replace(tzinfo=None).isoformat(" "),
        Kind.TIMESTAMPTZ: lambda value: _in_utc(value).isoformat(" "),
        Kind.UUID: lambda value: str(UUID(text(value))),
        Kind.BINARY: bytes,
        Kind.JSON: json_text,
    }
    return by_kind.get(type_.kind, text)


def _as_text(convert: Convert, value: Any) -> str:
    """What does not fit its declared type stays as it came, so that text is a way to load it."""
    try:
        value = convert(value)
    except (ValueError, ArithmeticError, LookupError, TypeError):
        return text(value)
    return f"\\x{value.hex()}" if type(value) is bytes else repr(value) if type(value) is float else text(value)


def _array(values: Sequence[Any], wanted: Wanted, convert: Convert, table: str, too_fine: str) -> "pa.Array":
    from dataplane.connectors.sql.arrow import column  # PyArrow is slow to import.

    converted: list[Any] = []
    is_text = wanted.stored.kind is Kind.TEXT
    try:
        for value in values:
            converted.append(None if value is None else _as_text(convert, value) if is_text else convert(value))
        return column(converted, wanted)
    except (ValueError, ArithmeticError, LookupError, TypeError) as error:
        shown = f" The value is {values[len(converted)]!r:.100}." if len(converted) < len(values) else ""
        further = too_fine if BELOW_MICROSECOND.search(shown) else ""
        raise SourceError(
            f"Column '{wanted.column.name}' of {table} holds a value that {wanted.column.type} cannot hold exactly. "
            f"Correct it at the source, or store the column as text.{further}",
            detail=f"{error}.{shown}",
        ) from None


def batches(
    pages: Iterable[Rows], columns: Sequence[Wanted], converts: Sequence[Convert], table: str, too_fine: str = ""
) -> Batches:
    """`too_fine` is a further remedy for a time with more than six decimals."""
    import pyarrow as pa

    def stream() -> Iterator[pa.RecordBatch]:
        names = [str(number) for number in range(len(columns))]
        for page in pages:
            for start in range(0, len(page), _BATCH_ROWS):
                by_column = zip(zip(*page[start : start + _BATCH_ROWS], strict=True), columns, converts, strict=True)
                batch = pa.record_batch([_array(*column, table, too_fine) for column in by_column], names)
                extract.rows += batch.num_rows
                yield batch

    extract = Batches(batches=stream())
    return extract
