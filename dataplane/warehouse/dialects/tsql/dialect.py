"""The T-SQL rendering, for Azure SQL and SQL Server."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa
from sqlalchemy.dialects import mssql
from sqlalchemy.types import TypeEngine

from dataplane import datatypes
from dataplane.connectors.base import Batches, Extract, Reading
from dataplane.datatypes import FLOATS, DataType, Kind
from dataplane.errors import Conflict, YresError
from dataplane.warehouse import program as p
from dataplane.warehouse.dialects.base import Dialect, Login, Roles
from dataplane.warehouse.dialects.tsql import compiler, odbc
from dataplane.warehouse.layout import Column, Layout
from dataplane.warehouse.schema import EXPOSE_SCHEMAS
from dataplane.warehouse.sql import HASH, MOMENT, TEXT, Expr, Query, Var, concat, inline, text_type

if TYPE_CHECKING:
    from dataplane.warehouse.session import Session

_TYPES: dict[Kind, TypeEngine[Any]] = {
    Kind.BOOLEAN: mssql.BIT(),
    Kind.SMALLINT: sa.SmallInteger(),
    Kind.INTEGER: sa.Integer(),
    Kind.BIGINT: sa.BigInteger(),
    Kind.REAL: sa.REAL(),
    Kind.DOUBLE: sa.Double(),
    Kind.BINARY: sa.VARBINARY(),
    Kind.DATE: sa.DATE(),
    Kind.TIME: mssql.TIME(precision=6),  # type: ignore[no-untyped-call]
    Kind.TIMESTAMP: MOMENT,
    Kind.TIMESTAMPTZ: mssql.DATETIMEOFFSET(precision=6),  # type: ignore[no-untyped-call]
    Kind.UUID: sa.Uuid(),
}
_VIEWS = """SELECT SCHEMA_NAME(v.schema_id) AS schema_name, v.name, m.definition
FROM sys.views v JOIN sys.sql_modules m ON m.object_id = v.object_id WHERE m.definition IS NOT NULL"""
_SESSION_VIEWS = ("dm_exec_sessions", "dm_exec_requests")
_CONCAT_ARGUMENTS = 96  # SQL Server's CONCAT takes 254, and Babelfish's 100.


class TSql(Dialect):
    renderer = compiler.Renderer(paramstyle="named", deprecate_large_types=True)  # type: ignore[no-untyped-call]
    templates = compiler.TEMPLATES
    separator = "\nGO\n\n"
    stores = ("ROW", "COLUMN")

    def carried(self, type_: DataType) -> DataType:
        is_short_decimal = type_.kind is Kind.DECIMAL and (type_.precision or 39) <= 38
        has_counterpart = is_short_decimal or type_.kind in (Kind.TEXT, *_TYPES)
        return type_ if has_counterpart and not type_.array else datatypes.TEXT

    def column_type(self, type_: DataType) -> TypeEngine[Any]:
        type_ = self.carried(type_)
        if type_.kind is Kind.DECIMAL:
            return sa.Numeric(type_.precision, type_.scale or 0)
        if type_.kind is Kind.TEXT and type_.length and type_.length <= 2000:
            return text_type(type_.length * 2)  # A character can take two UTF-16 units.
        return _TYPES.get(type_.kind, TEXT)

    def digest(self, rows: sa.FromClause, columns: Sequence[Column]) -> Expr:
        texts = [_exact_text(rows.c[column.name], self.carried(column.type)) for column in columns]
        # Each value follows its length, and a NULL has none.
        parts = [part for text in texts for part in (sa.func.datalength(text), ":", text)]
        unbounded = sa.cast("", TEXT)
        groups = (
            concat(unbounded, *parts[at : at + _CONCAT_ARGUMENTS]) for at in range(0, len(parts), _CONCAT_ARGUMENTS)
        )
        return sa.cast(sa.func.hashbytes("SHA2_512", concat(unbounded, *groups)), HASH)

    def differs(self, staged: sa.FromClause, stored: sa.FromClause, tracked: Sequence[Column]) -> Expr:
        # `=` ignores trailing spaces, and usually case.
        return self.digest(staged, tracked) != stored.c.RowHash

    def same_hash(self, one: Expr, other: Expr) -> Expr:
        # Every T-SQL engine can hash-join on a number, but not every one on binary values.
        left, right = (sa.cast(sa.func.substring(value, 1, 8), sa.BigInteger) for value in (one, other))
        return (one == other) & (left == right)

    def temporary(self, name: str, query: Query) -> sa.TableClause:
        return sa.table(f"#{name}", *(sa.column(key, c.type) for key, c in query.selected_columns.items()))

    def engine(self, login: Login) -> sa.Engine:
        # With setinputsizes, a text of over 4,000 characters is bound as one that is too short for it.
        return sa.create_engine(
            "mssql+yres://",
            creator=partial(odbc.connect, login),
            poolclass=sa.NullPool,
            isolation_level="AUTOCOMMIT",
            hide_parameters=True,
            use_setinputsizes=False,
        )

    def translate(self, error: BaseException) -> YresError | None:
        return odbc.translate(error)

    def is_transient(self, error: BaseException) -> bool:
        return odbc.is_transient(error)

    def table_size(self, session: Session, schema: str, name: str) -> int:
        return super().table_size(session, schema, name) if _has_system_view(session, "dm_db_partition_stats") else 0

    def tagged_sessions(self, session: Session, load_id: int) -> set[int]:
        views = (name for name in _SESSION_VIEWS if _has_system_view(session, name))
        queries = (self.native("tagged_sessions", load_id, sa.literal_column(name)) for name in views)
        return {number for query in queries for (number,) in session.rows(sa.text(query))}

    def end_sessions(self, session: Session, load_id: int) -> None:
        self.kill(session, self.tagged_sessions(session, load_id))

    def kill(self, session: Session, numbers: Iterable[int]) -> None:
        for number in numbers:
            # It may have ended by itself in the meantime.
            with suppress(YresError):
                session.run(f"KILL {int(number)}")

    def invocation(self, procedure: p.Procedure) -> str:
        arguments = ", ".join(f"{self.sql(v)} = :{v.name}" for v in procedure.parameters)
        return f"EXEC {self.name(procedure.schema, procedure.name)} {arguments}"

    def extract(self, reading: Reading, script: str, layout: Layout, mark: int) -> Extract:
        return reading.batches(script, self.wanted(layout))

    def stage(self, session: Session, layout: Layout, mark: int, extract: Extract) -> None:
        from dataplane.warehouse.dialects.tsql.bulk import insert_batches  # PyArrow is slow to import.

        assert isinstance(extract, Batches)
        insert_batches(session, layout, mark, extract.batches)

    def create_landing(self, landing: sa.Table, store: str) -> list[str]:
        column_store = f"CREATE CLUSTERED COLUMNSTORE INDEX [Store] ON {self.sql(landing)}"
        return [self.sql(sa.schema.CreateTable(landing)), *([column_store] if store == "COLUMN" else [])]

    def change_type(self, table: sa.Table, old: Column, new: Column) -> str:
        was, becomes = self.carried(old.type).kind, self.carried(new.type).kind
        if was in (*FLOATS, Kind.BINARY) and becomes is Kind.TEXT:
            raise Conflict(
                f"SQL Server cannot turn the history of '{new.source_name}' into text without losing some of it. Leave "
                "the column out, or load it under another name through a view.",
                field="column_types",
            )
        return super().change_type(table, old, new)

    @contextmanager
    def dependants_set_aside(self, session: Session, table: sa.Table) -> Iterator[None]:
        """Views stay, but go on showing the old types until they are refreshed."""
        yield
        views = session.rows(sa.text(_VIEWS))
        outdated = [table.name.lower()]
        for name in outdated:
            for view in views:
                if name in view.definition.lower() and view.name.lower() not in outdated:
                    session.run(f"EXEC sp_refreshview {self.sql(self.name(view.schema_name, view.name))}")
                    outdated.append(view.name.lower())

    def create(self, routine: p.Routine) -> str:
        name = self.name(routine.schema, routine.name)
        if isinstance(routine, p.View):
            return f"CREATE VIEW {name} AS {self.sql(routine.query)}"
        parameters = ", ".join(f"{self._declared(parameter)} = NULL" for parameter in routine.parameters)
        if isinstance(routine, p.Function):
            head, body = f"CREATE FUNCTION {name}({parameters}) RETURNS", self.sql(routine.body)
            if isinstance(routine.body, sa.Select):
                return f"{head} TABLE AS RETURN (\n{body}\n)"
            return f"{head} {self.sql(routine.body.type)} AS BEGIN RETURN {body}; END"
        carriers = {
            (call.procedure.name, v.name): _carrier(call.procedure, v)
            for call in p.calls_in(routine.body)
            for v in call.procedure.parameters
            if v.name in call.arguments
        }
        declared = "".join(
            f"DECLARE {self._declared(variable)};\n" for variable in (*routine.variables, *carriers.values())
        )
        result = "" if routine.result is None else f"\n{self.sql(routine.result)};"
        return (
            f"CREATE PROCEDURE {name} {parameters} AS\nSET NOCOUNT ON;\nSET XACT_ABORT ON;\n{compiler.SCRATCH}\n"
            f"{declared}BEGIN TRANSACTION;\n{self.block(routine.body)}\nCOMMIT;{result}"
        )

    def drop(self, routine: p.Routine) -> str:
        return f"DROP {type(routine).__name__.upper()} IF EXISTS {self.name(routine.schema, routine.name)}"

    def create_schema(self, name: str) -> str:
        # With one owner for all schemas, the right to call a routine is enough for the tables that it uses.
        create = f"CREATE SCHEMA {self.name(name)} AUTHORIZATION dbo"
        return f"IF SCHEMA_ID({self.sql(name)}) IS NULL EXEC({self.sql(create)})"

    def create_roles(self, roles: Roles) -> list[str]:
        return [
            f"IF DATABASE_PRINCIPAL_ID({self.sql(role)}) IS NULL CREATE ROLE {self.name(role)}"
            for role in (roles.author, roles.reader)
        ]

    def create_security(self, roles: Roles) -> list[str]:
        reading = (f"GRANT SELECT ON SCHEMA::{self.name(name)} TO {self.name(roles.reader)}" for name in EXPOSE_SCHEMAS)
        return [*self.create_roles(roles), *reading]

    def allow_reading(self, schema: str, name: str, role: str) -> list[str]:
        return [f"GRANT SELECT ON {self.name(schema, name)} TO {self.name(role)}"]

    def control(self, statement: p.Read | p.If | p.Call | p.CallByName) -> str:
        match statement:
            case p.Read(variables, query):
                columns = [column.label(f"v{number}") for number, column in enumerate(query.selected_columns)]
                values = ", ".join(f"{self.sql(v)} = one.v{number}" for number, v in enumerate(variables))
                numbered = query.with_only_columns(*columns, maintain_column_froms=True)
                return f"SELECT {values} FROM ({self.sql(numbered)}) AS one;"
            case p.If(condition, then, otherwise):
                rest = f"\nELSE {self._branch(otherwise)}" if otherwise else ""
                return f"IF {self.sql(condition)} {self._branch(then)}{rest}"
            case p.Call(procedure, arguments):
                return self._call(procedure, dict(arguments))
            case p.CallByName(name, variables):
                names = ", ".join(map(self.sql, variables))
                signature = ", ".join(map(self._declared, variables))
                return (
                    f"SET @Text = CONCAT(N'EXEC ', {self.sql(name)}, N' {names}');\n"
                    f"EXEC sp_executesql @Text, N'{signature}', {names};"
                )

    def fill(self, statement: p.Fill) -> str:
        # With the table to itself, an insert can be minimally logged. Readers use row versions and do not wait.
        return f"{self.sql(statement.insert.with_hint('WITH (TABLOCK)'))};"

    def _branch(self, statements: p.Block) -> str:
        # A block may not be empty.
        return f"BEGIN\n{self.block(statements) or '  SET @Result = 0;'}\nEND"

    def _call(self, procedure: p.Procedure, arguments: dict[str, Any]) -> str:
        """EXEC takes no expressions, so each argument goes through a variable."""
        passed = {v: _carrier(procedure, v) for v in procedure.parameters if v.name in arguments}
        filled = "".join(f"{self.native('set', carrier, arguments[v.name])}\n" for v, carrier in passed.items())
        named = ", ".join(f"{self.sql(v)} = {self.sql(carrier)}" for v, carrier in passed.items())
        return f"{filled}EXEC {self.name(procedure.schema, procedure.name)} {named};"


def _has_system_view(session: Session, name: str) -> bool:
    return session.scalar(sa.select(sa.func.object_id(f"sys.{name}"))) is not None


def _carrier(procedure: p.Procedure, parameter: Var) -> Var:
    return Var(f"{procedure.name}_{parameter.name}", parameter.type)


def _exact_text(value: Expr, type_: DataType) -> Expr:
    """Default conversions lose digits."""
    if type_.kind in FLOATS:
        return sa.cast(sa.func.convert(sa.literal_column("varchar(30)"), sa.cast(value, sa.Double), inline(3)), TEXT)
    if type_.kind is Kind.BINARY:
        hashed = sa.func.hashbytes("SHA2_256", value)
        halves = (sa.cast(sa.cast(sa.func.substring(hashed, at, 16), sa.BINARY(16)), sa.Uuid) for at in (1, 17))
        return sa.case((value.is_not(None), concat(*(sa.cast(half, TEXT) for half in halves))))
    if type_.kind is Kind.TIMESTAMPTZ:
        value = sa.cast(sa.func.switchoffset(value, "+00:00"), MOMENT)
    return value if type_.kind is Kind.TEXT else sa.cast(value, TEXT)


TSQL = TSql()
