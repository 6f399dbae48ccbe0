"""The SQL that extracts a Db2 table."""

from dataplane.connectors.base import WINDOW_START, Wanted
from dataplane.connectors.db2.types import DISTINCT, LONG_STRINGS, STRINGS
from dataplane.connectors.sql.exact_text import MICROSECOND_DIGITS, in_microseconds
from dataplane.connectors.sql.native_types import parts
from dataplane.connectors.sql.syntax import Syntax
from dataplane.datatypes import FLOATS, INTEGER_DIGITS, NUMBERS, Kind
from dataplane.shapes import SourceColumn

# The driver writes decimals in the process's locale, and turns 24:00 into the midnight before.
_AS_TEXT = {
    **dict.fromkeys((*INTEGER_DIGITS, Kind.DECIMAL), "VARCHAR({0})"),
    **dict.fromkeys(FLOATS, "VARCHAR(DECFLOAT({0}, 34))"),  # VARCHAR alone keeps 15 digits.
    Kind.BOOLEAN: "CASE WHEN {0} = TRUE THEN 'true' WHEN {0} = FALSE THEN 'false' END",
    Kind.DATE: "VARCHAR_FORMAT({0}, 'YYYY-MM-DD')",
    Kind.TIME: "VARCHAR({0}, JIS)",
}
_LONGEST_CLOB = 2**31 - 1


class Db2Syntax(Syntax):
    sqlglot_dialect = ""  # It has none for Db2, so a filter is read as standard SQL.
    functions = frozenset(
        """add_days add_hours add_minutes add_seconds add_years bigint bitand days days_between decfloat decimal digits
        integer julian_day locate posstr strip timestamp_format to_date varchar varchar_format""".split()  # noqa: SIM905
    )
    one_row = " FROM SYSIBM.SYSDUMMY1"

    def selected(self, wanted: Wanted) -> str:
        kind, value = wanted.column.type.kind, self._built_in(wanted.column)
        type_name, sizes = parts(wanted.column.native_type.removeprefix(DISTINCT))
        is_sent_exactly = kind in (*INTEGER_DIGITS, *FLOATS) and wanted.stored.kind is not Kind.TEXT
        if is_sent_exactly or kind is Kind.BINARY or type_name in (*STRINGS, *LONG_STRINGS):
            return value
        if kind is Kind.TIMESTAMP:
            digits = max(sizes[0], MICROSECOND_DIGITS)
            return in_microseconds(self, wanted, f"VARCHAR_FORMAT({value}, 'YYYY-MM-DD HH24:MI:SS.FF{digits}')", digits)
        if type_name == "XML":
            return f"XMLSERIALIZE(CONTENT {value} AS CLOB({_LONGEST_CLOB}))"
        # The driver gives NULL for a type that it does not know. This way, the server converts it or refuses.
        return _AS_TEXT.get(kind, "CLOB({0})").format(value)

    def _built_in(self, column: SourceColumn) -> str:
        """No function takes a distinct type, and no constant compares with it."""
        name, source_type = self.quoted(column.name), column.native_type.removeprefix(DISTINCT)
        return name if source_type == column.native_type else f"CAST({name} AS {source_type})"

    def bound(self, column: SourceColumn, start: str) -> str:
        if column.type.kind is Kind.REAL:
            return f"REAL({WINDOW_START})"
        return WINDOW_START if column.type.kind in NUMBERS else f"TIMESTAMP(REPLACE({start}, 'T', ' '))"

    def from_start(self, column: SourceColumn) -> str:
        value, start = self._built_in(column), f"'{WINDOW_START}'"
        if column.type.kind is not Kind.DATE:
            return f"{value} >= {self.bound(column, start)}"
        # The first part is for the index. A partner column can put the start in the middle of a day.
        return f"({value} >= DATE(SUBSTR({start}, 1, 10)) AND TIMESTAMP({value}) >= {self.bound(column, start)})"
