"""Text columns in the types that the user accepted, and the types to suggest."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import time
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from dataplane.connectors.files import spellings
from dataplane.connectors.files.options import TypeOptions
from dataplane.connectors.sql import arrow
from dataplane.datatypes import NUMBERS, DataType, Kind
from dataplane.errors import SourceError

SAMPLE_ROWS = 1000
ARROW_TYPES = arrow.ARROW_TYPES | {Kind.BOOLEAN: pa.bool_(), Kind.TIME: pa.time64("us")}
_MOMENTS = (Kind.DATE, Kind.TIMESTAMP, Kind.TIMESTAMPTZ)
_SUGGESTED = (Kind.BIGINT, Kind.DECIMAL, Kind.BOOLEAN, *_MOMENTS, Kind.TIME)
_EXAMPLES = {
    Kind.BOOLEAN: "true, no or 1",
    Kind.DECIMAL: "1234.5 or 1.234,5, without a unit",
    Kind.DATE: "2025-01-31 or 31/01/2025, with a year of four digits",
    Kind.TIME: "14:30:00",
    Kind.TIMESTAMP: "2025-01-31 14:30:00, with a year of four digits and no time zone",
    Kind.TIMESTAMPTZ: "2025-01-31 14:30:00+01:00, with its offset",
}


class Unreadable(Exception):
    def __init__(self, text: str, problem: str, *, is_doubt: bool = False) -> None:
        self.text, self.problem, self.is_doubt = text, problem, is_doubt


class TypedColumn:
    """One column of one file. It keeps the conventions that all its values so far agree with."""

    def __init__(self, name: str, type_: DataType, options: TypeOptions) -> None:
        self._name, self._type, self._rows = name, type_, 0
        if type_.kind in NUMBERS:
            self._option, chosen, self._conventions = "decimal_mark", str(options.decimal_mark), ["point", "comma"]
        else:
            self._option, chosen, self._conventions = "date_order", options.date_order, ["day-month", "month-day"]
        self._choices = " or ".join(self._conventions)
        if chosen != "auto":
            self._conventions = [chosen]

    def convert(self, texts: pa.Array, origin: str) -> pa.Array:
        """The next values. A decimal stays text, in plain notation."""
        try:
            values = self.read(texts)
        except Unreadable as error:
            row = self._rows + pc.index(texts, error.text).as_py() + 1
            raise SourceError(
                f"Column '{self._name}' of {origin} cannot be read as {self._type} in data row {row:,}. "
                f"{error.problem}",
                field="read_options",
                detail=f"The value is '{error.text[:100]}'.",
            ) from None
        self._rows += len(texts)
        return values

    def read(self, texts: pa.Array) -> pa.Array:
        with suppress(pa.ArrowInvalid):
            if self._is_plain(texts):
                return texts.cast(ARROW_TYPES.get(self._type.kind, pa.string()))
        coded = texts.dictionary_encode()
        distinct = coded.dictionary.to_pylist()
        values = map(self._fitted, distinct, self._agreed(distinct))
        return pa.array(list(values), ARROW_TYPES.get(self._type.kind, pa.string())).take(coded.indices)

    def _is_plain(self, texts: pa.Array) -> bool:
        """Whether Arrow's fast cast gives what `spellings` would, or else fails."""
        kind, precision, scale = self._type.kind, self._type.precision, self._type.scale or 0
        if kind is not Kind.DECIMAL:
            return _all_match(texts, r"-?\d+") if kind in NUMBERS else kind is not Kind.TIME
        decimals = scale if precision else 1000
        fraction = rf"(\.\d{{1,{decimals}}})?" if decimals and self._conventions == ["point"] else ""
        digits = (precision or 40) - scale
        return digits > 0 and _all_match(texts, rf"-?(0|[1-9]\d{{0,{digits - 1}}}){fraction}")

    def _agreed(self, texts: Sequence[str]) -> list[Any]:
        readings: dict[str, list[Any]] = {convention: [] for convention in self._conventions}
        for text in texts:
            for convention in list(readings):
                try:
                    readings[convention].append(self._parsed(text.strip(), convention))
                except ValueError:
                    del readings[convention]
            if not readings:
                raise self._unfit(text)
        self._conventions = list(readings)
        first, last = readings[self._conventions[0]], readings[self._conventions[-1]]
        for text, one, other in zip(texts, first, last, strict=True):
            if one != other:
                problem = f"It can be read in two ways. Set the read option {self._option} to {self._choices}."
                raise Unreadable(text, problem, is_doubt=True)
        return first

    def _parsed(self, text: str, convention: str) -> Any:
        if not text:
            return None
        if self._type.kind in NUMBERS:
            return spellings.number(text, convention)
        if self._type.kind in _MOMENTS:
            return spellings.moment(text, convention)
        return spellings.truth(text) if self._type.kind is Kind.BOOLEAN else spellings.clock(text)

    def _fitted(self, text: str, value: Any) -> Any:
        """Nothing is rounded or cut."""
        kind, precision, scale = self._type.kind, self._type.precision, self._type.scale or 0
        if value is None or kind is Kind.BOOLEAN:
            return value
        if kind is Kind.DECIMAL:
            plain = f"{value:f}"
            whole, _, fraction = plain.lstrip("-0").partition(".")
            if not precision or (len(whole) <= precision - scale and len(fraction.rstrip("0")) <= scale):
                return plain
        elif kind in NUMBERS:
            limit = 2 ** (ARROW_TYPES[kind].bit_width - 1)
            if -limit <= value < limit and value == int(value):
                return int(value)
        elif bool(value.tzinfo) == (kind is Kind.TIMESTAMPTZ):
            if kind is not Kind.DATE:
                return value
            if value.time() == time():
                return value.date()
        raise Unreadable(text, "That type cannot hold the value exactly. Correct it, or choose another type.")

    def _unfit(self, text: str) -> Unreadable:
        example = _EXAMPLES.get(self._type.kind, "1234 or -5, without a unit")
        return Unreadable(
            text,
            f"Write it like {example}, and in the same way throughout the column; or take the column out of the read "
            "option types, so that it is text.",
        )


def _all_match(texts: pa.Array, pattern: str) -> bool:
    return bool(pc.all(pc.match_substring_regex(texts, rf"\A{pattern}\z"), min_count=0).as_py())


def suggested_type(texts: pa.Array, options: TypeOptions) -> str | None:
    texts = texts[:SAMPLE_ROWS].drop_null()
    # A postcode or a telephone number is not a number.
    is_code = pc.any(pc.match_substring_regex(texts, r"^\s*(0\d|\+)")).as_py()
    for kind in _SUGGESTED if any(text.strip() for text in texts.to_pylist()) else ():
        if is_code and kind in NUMBERS:
            continue
        try:
            TypedColumn("", DataType(kind=kind), options).read(texts)
        except Unreadable as error:
            # What is in doubt may have decimals or a time.
            if not error.is_doubt or kind is Kind.BIGINT or (kind is Kind.DATE and ":" in error.text):
                continue
        return kind.value
    return None
