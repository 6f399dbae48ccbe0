"""The SQL that extracts a table."""

from collections.abc import Sequence

from dataplane.connectors.base import WINDOW_START, Scripts, TableRef, Wanted
from dataplane.connectors.postgresql.types import bare, is_sent_as, type_name
from dataplane.datatypes import FLOATS, INTEGER_DIGITS, Kind
from dataplane.shapes import SourceColumn

_BIGINT_MAX = 2**63 - 1


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def constant(value: str) -> str:
    """The same whatever standard_conforming_strings says."""
    return "E'" + value.replace("\\", "\\\\").replace("'", "''") + "'"


def qualified(table: TableRef) -> str:
    return f"{quoted(table.schema)}.{quoted(table.table)}"


def build(table: TableRef, columns: Sequence[Wanted], delta_columns: Sequence[str]) -> Scripts:
    select = f"SELECT {', '.join(map(_selected, columns))} FROM {qualified(table)}"
    if not delta_columns:
        return Scripts(select)
    by_name = {wanted.column.name: wanted.column for wanted in columns}
    from_start = [_from_start(by_name[name]) for name in delta_columns]
    all_null = " AND ".join(f"{quoted(name)} IS NULL" for name in delta_columns)
    return Scripts(select, " OR ".join([*from_start, f"({all_null})"]))


def _selected(wanted: Wanted) -> str:
    name, native_type = quoted(wanted.column.name), wanted.column.native_type
    if is_sent_as(native_type, wanted.stored):
        return name
    # A direct cast would strip the padding of char(n) elements.
    through_text = "::text" if wanted.stored.array and bare(native_type) in ("character", "bpchar") else ""
    return f"{name}{through_text}::{type_name(wanted.stored)} AS {name}"


def _from_start(column: SourceColumn) -> str:
    """The bound takes a type that the column's index can compare with, and is never rounded to another set of rows."""
    name, kind, start = quoted(column.name), column.type.kind, f"'{WINDOW_START}'"
    if kind in INTEGER_DIGITS:
        bound = f"least(greatest(ceil({start}::numeric), {-_BIGINT_MAX - 1}), {_BIGINT_MAX})::bigint"
        return f"({name} >= {bound} AND {start}::numeric <= {_BIGINT_MAX})"
    if kind in FLOATS or kind is Kind.TIMESTAMPTZ:
        return f"{name} >= {start}::{type_name(column.type)}"
    if kind is Kind.DECIMAL:
        return f"{name}{'::numeric' if column.native_type == 'money' else ''} >= {start}::numeric"
    # Also for a date, whose partner column can put the start in the middle of a day.
    return f"{name} >= {start}::timestamp"
