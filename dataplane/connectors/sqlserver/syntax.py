"""T-SQL, under the settings of SESSION."""

from dataplane.connectors.base import Wanted
from dataplane.connectors.sql.settings import LOCK_SECONDS
from dataplane.connectors.sql.syntax import Syntax
from dataplane.connectors.sqlserver.types import ROWVERSION, SEVENTH, SEVENTH_TYPE
from dataplane.datatypes import FLOATS, INTEGER_DIGITS, Kind
from dataplane.shapes import SourceColumn

SESSION = f"SET NOCOUNT ON; SET TEXTSIZE {2**31 - 1}; SET LOCK_TIMEOUT {LOCK_SECONDS * 1000}; "
HAS_SNAPSHOTS = "SELECT 1 FROM sys.databases WHERE name = DB_NAME() AND snapshot_isolation_state = 1"
USE_SNAPSHOTS = "SET TRANSACTION ISOLATION LEVEL SNAPSHOT"
_TIMES = (Kind.DATE, Kind.TIME, Kind.TIMESTAMP, Kind.TIMESTAMPTZ)


def _microseconds(value: str, kind: Kind) -> str:
    """As text, since a cast would round and drivers drop digits."""
    if kind is Kind.DATE:
        return f"CONVERT(varchar(10), {value}, 23)"
    if kind is Kind.TIME:
        return f"LEFT(CONVERT(varchar(16), CAST({value} AS time(7)), 121), 15)"
    if kind is Kind.TIMESTAMP:
        return f"LEFT(CONVERT(varchar(27), CAST({value} AS datetime2(7)), 121), 26)"
    return _microseconds(f"SWITCHOFFSET({value}, '+00:00')", Kind.TIMESTAMP) + " + '+00:00'"


def _text(value: str, column: SourceColumn) -> str:
    kind, length = column.type.kind, column.type.length
    if kind is Kind.BINARY:
        return f"CONVERT(varchar(max), {value}, 1)"
    if kind is Kind.UUID:
        return f"LOWER(CAST({value} AS varchar(36)))"
    if kind in FLOATS:
        return f"LTRIM(CONVERT(varchar(40), CAST({value} AS float), 3))"
    if kind in _TIMES:
        return f"CONVERT(varchar(40), {value}, 121)"
    if kind is not Kind.TEXT:
        return f"CAST({value} AS varchar(50))"
    if column.native_type == "sql_variant":
        return f"CONVERT(nvarchar(max), {value}, 126)"
    # Also so that no code page matters. A UTF-8 byte can become one UTF-16 unit at most.
    return f"CAST({value} AS nvarchar({length if length and length <= 4000 else 'max'}))"


class SqlServerSyntax(Syntax):
    sqlglot_dialect = "tsql"
    functions = frozenset(
        """datalength getutcdate isdate isjson isnumeric json_value patindex switchoffset sysdatetime
        sysdatetimeoffset sysutcdatetime todatetimeoffset""".split()  # noqa: SIM905
    )
    operators = r"().,+\-*/%<>=!|&^~"

    def quoted(self, name: str) -> str:
        return "[" + name.replace("]", "]]") + "]"

    def constant(self, value: str) -> str:
        return "N" + super().constant(value)

    def filter_string(self, value: str) -> str:
        """Compared with Unicode text, a varchar column may not use its index."""
        return super().constant(value) if value.isascii() else self.constant(value)

    def folded(self, name: str) -> str:
        return name

    def concat(self, *texts: str) -> str:
        return " + ".join(texts)

    def selected(self, wanted: Wanted) -> str:
        column, stored = wanted.column, wanted.stored.kind
        value, kind = self.quoted(column.name), column.type.kind
        if column.native_type == SEVENTH_TYPE:
            value = f"DATEPART(NANOSECOND, {self.quoted(column.name.removesuffix(SEVENTH))}) / 100 % 10"
        elif column.native_type == ROWVERSION:
            value = f"CAST({value} AS bigint)"
        elif column.native_type.endswith("money"):
            value = f"CAST({value} AS decimal(19, 4))"
        elif column.native_type in ("image", "geography", "geometry"):
            value = f"CAST({value} AS varbinary(max))"
        if stored in (Kind.TEXT, Kind.UUID):
            return _text(value, column)
        return _microseconds(value, kind) if kind in _TIMES else value

    def bound(self, column: SourceColumn, start: str) -> str:
        kind = column.type.kind
        if column.native_type == ROWVERSION:
            number = f"CAST(CEILING(CAST({start} AS decimal(38, 10))) AS bigint)"
            return f"CAST({self.chosen({f'{number} > 0': number}, 'CAST(0 AS bigint)')} AS binary(8))"
        if kind in FLOATS:
            return f"CAST({start} AS float)"
        if kind is Kind.DECIMAL or kind in INTEGER_DIGITS:
            return start.strip("'")
        if kind is Kind.TIMESTAMPTZ:
            return f"CAST({start} AS datetimeoffset(7))"
        moment = f"CAST({start} AS datetime2(7))"
        # A datetime that shows as .997 compares as .9966667.
        return f"DATEADD(MICROSECOND, -334, {moment})" if column.native_type == "datetime" else moment
