"""MySQL's SQL, under the settings of SESSION."""

from dataplane.connectors.base import Wanted
from dataplane.connectors.mysql.types import DATES
from dataplane.connectors.sql.settings import LOCK_SECONDS
from dataplane.connectors.sql.syntax import Syntax
from dataplane.datatypes import FLOATS, Kind
from dataplane.shapes import SourceColumn

# A server's own sql_select_limit would cut an extract without a word. The comments are read by MySQL and MariaDB.
SESSION = (
    f"SET SESSION time_zone = '+00:00', sql_mode = '', sql_select_limit = {2**64 - 1}, sql_big_selects = 1, "
    f"lock_wait_timeout = {LOCK_SECONDS}, net_write_timeout = 3600"
    "/*!50708 , max_execution_time = 0 */ /*M!100101 , max_statement_time = 0 */"
)


class MySqlSyntax(Syntax):
    sqlglot_dialect = "mysql"
    functions = frozenset(
        """adddate field find_in_set json_contains json_length json_unquote json_valid makedate now octet_length
        subdate sysdate unix_timestamp weekday yearweek""".split()  # noqa: SIM905
    )
    special_strings = r"[BbXx]'[0-9A-Fa-f]*'"
    operators = r"().,+\-*/%<>=!|&^~"

    def quoted(self, name: str) -> str:
        return "`" + name.replace("`", "``") + "`"

    def constant(self, value: str) -> str:
        return super().constant(value.replace("\\", "\\\\").replace("\0", "\\0"))

    def folded(self, name: str) -> str:
        return name

    def concat(self, *texts: str) -> str:
        return f"CONCAT({', '.join(texts)})"

    def number_text(self, number: str) -> str:
        return f"CAST({number} AS CHAR)"

    def selected(self, wanted: Wanted) -> str:
        value, kind = self.quoted(wanted.column.name), wanted.column.type.kind
        if wanted.column.native_type.startswith("bit"):
            value = f"CAST({value} AS UNSIGNED)"
        elif kind in FLOATS:
            value = f"{value} + 0e0"  # The server would show only six digits of a FLOAT.
        if wanted.stored.kind is not Kind.TEXT or kind is Kind.TEXT:
            return value
        if kind is Kind.BINARY:
            return f"CONCAT('0x', HEX({value}))"
        return f"CONCAT({value}, '+00:00')" if kind is Kind.TIMESTAMPTZ else f"CAST({value} AS CHAR)"

    def bound(self, column: SourceColumn, start: str) -> str:
        if column.type.kind in DATES:
            return f"CAST(REPLACE({start}, 'Z', '') AS DATETIME(6))"
        return f"{start} + 0e0" if column.type.kind in FLOATS else start.strip("'")

    def is_null(self, column: SourceColumn) -> str:
        """A zero date arrives as NULL."""
        is_null = super().is_null(column)
        return f"({is_null} OR {self.quoted(column.name)} = 0)" if column.type.kind in DATES else is_null
