"""The server's text as the warehouse takes it."""

from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc

from dataplane.connectors.base import Wanted
from dataplane.connectors.mysql.types import DATES
from dataplane.connectors.sql.arrow import ARROW_TYPES
from dataplane.datatypes import FLOATS, Kind
from dataplane.errors import SourceError


def column(raw: pa.Array, wanted: Wanted, zero_dates: Counter[str]) -> pa.Array:
    kind, name = wanted.stored.kind, wanted.column.name
    if kind is Kind.BINARY:
        return raw
    try:
        texts = raw.cast(pa.string())
        if kind in FLOATS:
            return texts.cast(ARROW_TYPES[kind])
        if kind not in DATES:
            return texts
        is_zero = pc.starts_with(texts, "0000-00-00")
        if count := pc.sum(is_zero).as_py():
            zero_dates[name] += count
            texts = pc.if_else(is_zero, pa.scalar(None, pa.string()), texts)
        moments = texts.cast(pa.timestamp("us"))
    except pa.ArrowInvalid as error:
        what = "a date that does not exist. Correct it, or store the column as text"
        if kind not in DATES:
            what = "text that cannot be converted to UTF-8. Correct it, or leave the column out"
        raise SourceError(f"Column '{name}' holds {what}.", detail=str(error)) from None
    return moments.cast(ARROW_TYPES[kind]) if kind is Kind.TIMESTAMPTZ else texts
