"""SQLAlchemy's SQL Server dialect, with every name quoted, and our templates."""

from collections.abc import Sequence
from datetime import datetime
from operator import add
from typing import Any

from sqlalchemy.dialects import registry
from sqlalchemy.dialects.mssql.base import MSDialect, MSIdentifierPreparer, MSSQLCompiler
from sqlalchemy.dialects.mssql.pyodbc import MSDialect_pyodbc

from dataplane.warehouse.dialects.base import TemplateCompiler

RAISED = 50001

_LOCK = """SET @Text = CONCAT(N'yres ', DB_ID(), N' ', {0});
EXEC @Result = sp_getapplock @Resource = @Text, @LockMode = 'Exclusive', @LockOwner = 'Transaction';
IF @Result < 0 THROW 50002, N'The lock was not granted.', 1;"""

_MOMENT_TEXT = "REPLACE(CAST(CAST({0} AS datetime2(6)) AS nvarchar(26)), N' ', N'T')"
# Trims the zeros at its end, and then the point.
_NUMBER_TEXT = "CAST(CAST({0} AS decimal(38, 9)) AS nvarchar(64))"
for _last in "0.":
    _NUMBER_TEXT = f"REPLACE(RTRIM(REPLACE({_NUMBER_TEXT}, N'{_last}', N' ')), N' ', N'{_last}')"

# Statements may use these variables, which every procedure declares.
SCRATCH = "DECLARE @Text nvarchar(max), @Result int, @Context varbinary(128);"

TEMPLATES = {
    # Expressions
    **dict.fromkeys(("utc_now", "statement_time"), "CAST(SYSUTCDATETIME() AS datetime2(6))"),
    "add_seconds": "DATEADD(second, CAST({1} AS int), {0})",
    "add_microsecond": "DATEADD(microsecond, 1, {0})",
    "seconds_between": "(CAST(DATEDIFF_BIG(millisecond, {0}, {1}) AS float) / 1000)",
    "date_text": "CONVERT(nvarchar(10), CAST({0} AS date), 23)",
    "timestamp_text": f"LEFT(CONCAT({_MOMENT_TEXT}, CASE WHEN LEN({_MOMENT_TEXT}) = 19 THEN N'.' END, N'000000'), 26)",
    "number_text": _NUMBER_TEXT,
    "text_number": "CAST({0} AS decimal(38, 9))",
    "plain_number": _NUMBER_TEXT,
    "is_finite": "CASE WHEN {0} IS NOT NULL THEN 1 END",
    "next_number": "row_number() OVER (ORDER BY (SELECT NULL))",
    "table_size": """(SELECT sum(used_page_count) * 8192 FROM sys.dm_db_partition_stats
WHERE object_id = OBJECT_ID({0}))""",
    "has_table": "CASE WHEN OBJECT_ID(CONCAT({0}, N'.', {1})) IS NULL THEN 0 ELSE 1 END",
    "position": "CHARINDEX({1}, {0})",
    "call_text": "CONCAT(N'EXEC ', {0}, N' ', {1})",
    "service_tier": "CAST(DATABASEPROPERTYEX(DB_NAME(), 'ServiceObjective') AS nvarchar(256))",
    # Statements in routines
    # ALTER DATABASE cannot run in a transaction, so this commits what came before it.
    "scale_database": """SET @Text = CONCAT(
  N'ALTER DATABASE ', QUOTENAME(DB_NAME()), N' MODIFY (SERVICE_OBJECTIVE = ', QUOTENAME({0}, NCHAR(39)), N')');
SET @Result = @@TRANCOUNT;
WHILE @@TRANCOUNT > 0 COMMIT;
EXEC sp_executesql @Text;
WHILE @@TRANCOUNT < @Result BEGIN TRANSACTION;""",
    "set": "SET {0} = {1};",
    "row_count": "SET {0} = @@ROWCOUNT;",
    "fail": f"SET @Text = REPLACE({{0}}, N'%', N'%%');\nTHROW {RAISED}, @Text, 1;",
    "lock": _LOCK,
    "create_temporary": "SELECT * INTO {0} FROM ({1}) AS kept OPTION (RECOMPILE);",
    "analyze": "",  # SQL Server refreshes outdated statistics before it plans a query.
    "tag_session": "SET @Context = CAST(CAST(COALESCE({0}, 0) AS bigint) AS binary(8));\nSET CONTEXT_INFO @Context;",
    "clear_landing": """SET @Text = CONCAT(N'DELETE FROM ', {0}, N' WHERE ', QUOTENAME({1}), N' <= ', {2});
IF {3} SET @Text = CONCAT(N'TRUNCATE TABLE ', {0});
EXEC sp_executesql @Text;""",
    "clear_range": """SET @Text = CONCAT(N'DELETE FROM ', {0}, N' WHERE ', QUOTENAME({1}), N' = ', {2});
EXEC sp_executesql @Text;""",
    # Statements of their own
    "begin": "SET XACT_ABORT ON; SET LOCK_TIMEOUT {0}000; BEGIN TRANSACTION",
    "commit": "COMMIT; SET LOCK_TIMEOUT -1",
    "rollback": "IF @@TRANCOUNT > 0 ROLLBACK; SET LOCK_TIMEOUT -1",
    # A session shows its tag once a batch has ended, and until then only its request does.
    "tagged_sessions": """SELECT session_id FROM sys.{1}
WHERE database_id = DB_ID() AND session_id <> @@SPID AND CAST(SUBSTRING(context_info, 1, 8) AS bigint) = {0}""",
    "take_lock": f"{SCRATCH}\n{_LOCK}",
    "add_column": "ALTER TABLE {0} ADD {1} {2} NULL",
    "change_type": "ALTER TABLE {0} ALTER COLUMN {1} {2}",
    "move_table": "ALTER SCHEMA {1} TRANSFER {0}",
}


class Preparer(MSIdentifierPreparer):
    def quote(self, ident: str) -> str:
        return self.quote_identifier(ident)


class Compiler(TemplateCompiler, MSSQLCompiler):
    templates = TEMPLATES

    def visit_count_func(self, func: Any, **kw: Any) -> str:
        return f"count_big{self.function_argspec(func, **kw)}"


class Renderer(MSDialect):
    preparer = Preparer
    statement_compiler: Any = Compiler
    _supports_nvarchar_max = True
    _supports_offset_fetch = True


class Driver(MSDialect_pyodbc):
    supports_statement_cache = True
    preparer: Any = Preparer
    statement_compiler: Any = Compiler

    def do_execute(self, cursor: Any, statement: str, parameters: Any, context: Any = None) -> None:
        cursor.execute(*_bound_plainly(statement, parameters))
        if statement.startswith("EXEC"):
            _run_to_its_result(cursor)

    def do_execute_no_params(self, cursor: Any, statement: str, context: Any = None) -> None:
        cursor.execute(statement)
        _run_to_its_result(cursor)


def _bound_plainly(statement: str, parameters: Sequence[Any]) -> tuple[str, Sequence[Any]]:
    """Spares pyodbc two kinds of value.

    For a None it asks the server for the type, which takes a round trip and can end the transaction. It cuts a datetime
    to the precision that the driver reports, which may be milliseconds.
    """
    first, *rest = statement.split("?")
    if len(rest) != len(parameters):
        return statement, parameters
    moment = "?" if statement.startswith("EXEC") else "CAST(? AS datetime2(6))"
    marks = ("NULL" if value is None else moment if isinstance(value, datetime) else "?" for value in parameters)
    values = [str(value) if isinstance(value, datetime) else value for value in parameters if value is not None]
    return first + "".join(map(add, marks, rest)), values


def _run_to_its_result(cursor: Any) -> None:
    """ODBC returns at a batch's first message. Its errors come later, and closing the cursor would cancel the rest."""
    while cursor.description is None and cursor.nextset():
        pass


registry.register("mssql.yres", __name__, Driver.__name__)
