"""The SQL that extracts a table."""

from dataplane.connectors.base import WINDOW_START, Wanted
from dataplane.connectors.postgresql.types import bare, is_sent_as, type_name
from dataplane.connectors.sql.syntax import Syntax
from dataplane.datatypes import FLOATS, INTEGER_DIGITS, Kind
from dataplane.shapes import SourceColumn

_BIGINT_MAX = 2**63 - 1


def constant(value: str) -> str:
    """The same whatever standard_conforming_strings says."""
    return "E'" + value.replace("\\", "\\\\").replace("'", "''") + "'"


class _Syntax(Syntax):
    sqlglot_dialect = "postgres"
    functions = frozenset(
        """age all btrim cardinality clock_timestamp isempty isfinite json_array_length json_typeof jsonb_array_length
        jsonb_exists jsonb_extract_path_text jsonb_path_exists jsonb_typeof make_date make_timestamptz num_nonnulls
        num_nulls octet_length regexp_match statement_timestamp timezone transaction_timestamp""".split()  # noqa: SIM905
    )
    special_strings = r"[Ee]'(?:[^'\\]|\\.|'')*'|[BbXx]'[0-9A-Fa-f]*'"
    operators = r"()\[\].,:+\-*/%^<>=!~@#&|?"

    def folded(self, name: str) -> str:
        return name.lower()

    def selected(self, wanted: Wanted) -> str:
        name, native_type = self.quoted(wanted.column.name), wanted.column.native_type
        if is_sent_as(native_type, wanted.stored):
            return name
        # A direct cast would strip the padding of char(n) elements.
        through_text = "::text" if wanted.stored.array and bare(native_type) in ("character", "bpchar") else ""
        return f"{name}{through_text}::{type_name(wanted.stored)}"

    def bound(self, column: SourceColumn, start: str) -> str:
        kind = column.type.kind
        if kind in INTEGER_DIGITS:
            return f"least(greatest(ceil({start}::numeric), {-_BIGINT_MAX - 1}), {_BIGINT_MAX})::bigint"
        if kind in FLOATS or kind is Kind.TIMESTAMPTZ:
            return f"{start}::{type_name(column.type)}"
        # Also for a date, whose partner column can put the start in the middle of a day.
        return f"{start}::{'numeric' if kind is Kind.DECIMAL else 'timestamp'}"

    def from_start(self, column: SourceColumn) -> str:
        start = f"'{WINDOW_START}'::numeric"
        if column.type.kind in INTEGER_DIGITS:
            return f"({super().from_start(column)} AND {start} <= {_BIGINT_MAX})"
        if column.native_type == "money":
            return f"{self.quoted(column.name)}::numeric >= {start}"
        return super().from_start(column)


SYNTAX = _Syntax()
quoted, qualified = SYNTAX.quoted, SYNTAX.qualified
