"""For a database that sends numbers and times as text, because its drivers would round them.

In place of a value that its column cannot hold, the query gives a sentence that says so. The runner raises that, and
Data Factory fails to convert it.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import TYPE_CHECKING

from dataplane.connectors.base import Wanted
from dataplane.connectors.sql.catalogue import Row
from dataplane.connectors.sql.connector import DriverConnector
from dataplane.connectors.sql.form import DECIMAL_DIGITS
from dataplane.connectors.sql.syntax import Syntax
from dataplane.datatypes import Kind
from dataplane.errors import SourceError
from dataplane.shapes import SourceColumn, TableShape

if TYPE_CHECKING:
    import pyarrow as pa

MICROSECOND_DIGITS = 6
_MARK = "[source] "
_TIMESTAMP_LENGTH = len("2025-01-31 10:00:00.000000")


class TextConnector(DriverConnector):
    @classmethod
    def ranges(cls, shape: TableShape, keys: Collection[str], counters: Sequence[str], load_filter: str | None) -> None:
        """The query for ranges would compare the numbers as text, so a table is copied whole."""


def refusal(syntax: Syntax, wanted: Wanted, what: str) -> str:
    return syntax.constant(
        f"{_MARK}Column '{wanted.column.name}' holds {what}. Correct it, or store the column as text."
    )


def in_microseconds(syntax: Syntax, wanted: Wanted, text: str, digits: int, zone: str = "") -> str:
    """`text` is a timestamp with `digits` decimals, or six if that is more. A column stored as text keeps them all."""
    ending = f" || {syntax.constant(zone)}" if zone else ""
    is_absent = {f"{syntax.quoted(wanted.column.name)} IS NULL": "NULL"}
    if digits <= MICROSECOND_DIGITS or wanted.stored.kind is Kind.TEXT:
        return syntax.chosen(is_absent, text + ending) if zone else text
    is_whole = f"SUBSTR({text}, {_TIMESTAMP_LENGTH + 1}) = '{'0' * (digits - MICROSECOND_DIGITS)}'"
    cases = is_absent | {is_whole: f"SUBSTR({text}, 1, {_TIMESTAMP_LENGTH}){ending}"}
    return syntax.chosen(cases, refusal(syntax, wanted, "a time with digits past the microsecond"))


def within_copy_digits(syntax: Syntax, field: str, wanted: Wanted) -> str:
    """The Copy turns text into a .NET decimal, and would round what that cannot hold."""
    if wanted.column.type.kind is not Kind.DECIMAL or wanted.stored.kind is not Kind.DECIMAL:
        return field
    if (wanted.stored.precision or 0) <= DECIMAL_DIGITS:
        return field
    digits = f"TRIM(TRAILING '0' FROM REPLACE(TRIM(LEADING '0' FROM REPLACE({field}, '-', '')), '.', ''))"
    what = f"a number of over {DECIMAL_DIGITS} digits, which Data Factory cannot copy exactly"
    return syntax.chosen({f"LENGTH({digits}) > {DECIMAL_DIGITS}": refusal(syntax, wanted, what)}, field)


def not_shown(syntax: Syntax, column: SourceColumn) -> str:
    """For Data Factory's preview, of a column that has no text in SQL."""
    return f"CASE WHEN {syntax.quoted(column.name)} IS NOT NULL THEN '(not shown)' END"


def checked_batches(fetch: Callable[[int], Sequence[Row]], columns: Sequence[Wanted]) -> Iterator[pa.RecordBatch]:
    # PyArrow is slow to import.
    import pyarrow as pa
    import pyarrow.compute as pc

    from dataplane.connectors.sql.arrow import batches_of

    def checked(values: pa.Array, wanted: Wanted) -> pa.Array:
        is_text = wanted.stored.kind is Kind.TEXT
        if is_text and pa.types.is_binary(values.type):
            return pa.array([None if value is None else rf"\x{value.hex()}" for value in values.to_pylist()], "string")
        if not is_text and pa.types.is_string(values.type) and (found := values.filter(pc.starts_with(values, _MARK))):
            raise SourceError(found[0].as_py().removeprefix(_MARK))
        return values

    for batch in batches_of(fetch, columns):
        yield pa.record_batch(list(map(checked, batch.columns, columns)), batch.schema.names)
