"""The PostgreSQL warehouse."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

import psycopg
import sqlalchemy as sa
from sqlalchemy.dialects import postgresql
from sqlalchemy.types import TypeEngine

from dataplane.connectors.base import Batches, BinaryCopy, Extract, Reading
from dataplane.datatypes import FLOATS, INTEGER_DIGITS, DataType, Kind
from dataplane.errors import YresError
from dataplane.warehouse import names
from dataplane.warehouse import program as p
from dataplane.warehouse.dialects.base import (
    Dialect,
    Login,
    Roles,
    raised_by_routine,
    refused,
    table_in_use,
    unreachable,
)
from dataplane.warehouse.dialects.postgres import adopting, compiler, copying, dependants
from dataplane.warehouse.layout import Column, Layout
from dataplane.warehouse.schema import EXPOSE_SCHEMAS, LANDING
from dataplane.warehouse.sql import HASH, Expr, Query

if TYPE_CHECKING:
    from dataplane.warehouse.session import Session

_TYPES: dict[Kind, TypeEngine[Any]] = {
    Kind.BOOLEAN: sa.Boolean(),
    Kind.SMALLINT: sa.SmallInteger(),
    Kind.INTEGER: sa.Integer(),
    Kind.BIGINT: sa.BigInteger(),
    Kind.REAL: sa.REAL(),
    Kind.DOUBLE: sa.Double(),
    Kind.TEXT: sa.Text(),
    Kind.BINARY: sa.LargeBinary(),
    Kind.DATE: sa.Date(),
    Kind.TIME: sa.Time(),
    Kind.TIMESTAMP: sa.DateTime(),
    Kind.TIMESTAMPTZ: sa.DateTime(timezone=True),
    Kind.INTERVAL: postgresql.INTERVAL(),
    Kind.UUID: sa.Uuid(),
    Kind.JSON: postgresql.JSON(),
    Kind.JSONB: postgresql.JSONB(),
}
# `=` takes -0 for 0, a day for 24 hours and {"a": 1.0} for {"a": 1}, so these are compared as bytes.
_SENT = {Kind.REAL: "float4send", Kind.DOUBLE: "float8send", Kind.INTERVAL: "interval_send"}
_SENT |= {Kind.JSON: "json_send", Kind.JSONB: "jsonb_send"}
_INDEXABLE_CHARACTERS = 500  # Of four bytes each, within a B-tree entry's 2,704.
_SESSION = {"TimeZone": "UTC", "DateStyle": "ISO", "IntervalStyle": "postgres", "extra_float_digits": "3"}
_BULK = _SESSION | {
    "client_encoding": "UTF8",
    "plan_cache_mode": "force_custom_plan",
    "random_page_cost": "1.1",
    "parallel_tuple_cost": "0",  # The planner takes a hash for as cheap as an addition, and would keep it from workers.
    "backend_flush_after": "2MB",  # The disk writes while rows are hashed, and not all at the commit.
    "default_statistics_target": "10",  # Enough for the next load. Autovacuum takes the full sample.
}


class Postgres(Dialect):
    renderer = compiler.Renderer(paramstyle="named")  # type: ignore[no-untyped-call]
    templates = compiler.TEMPLATES

    def column_type(self, type_: DataType) -> TypeEngine[Any]:
        element = sa.Numeric(type_.precision, type_.scale) if type_.kind is Kind.DECIMAL else _TYPES[type_.kind]
        return postgresql.ARRAY(element) if type_.array else element

    def digest(self, rows: sa.FromClause, columns: Sequence[Column]) -> Expr:
        # record_send gives each value's type and length before its bytes.
        values = (_widest(rows.c[column.name], column.type) for column in columns)
        return sa.func.sha512(sa.func.record_send(sa.func.row(*values)), type_=HASH)

    def comparable(self, rows: sa.FromClause, columns: Sequence[Column]) -> list[Expr]:
        senders = ["array_send" if column.type.array else _SENT.get(column.type.kind) for column in columns]
        return [
            sa.Function(sender, rows.c[column.name]) if sender else rows.c[column.name]
            for column, sender in zip(columns, senders, strict=True)
        ]

    def matches_key_columns(self, layout: Layout) -> bool:
        types = [column.type for column in layout.keys]
        sizes = [t.length or t.precision if t.kind in (Kind.TEXT, Kind.BINARY, Kind.DECIMAL) else 16 for t in types]
        exact = not any(type_.array or type_.kind in _SENT for type_ in types)
        short = all(sizes) and sum(size or 0 for size in sizes) <= _INDEXABLE_CHARACTERS
        return layout.key_is_required and exact and short and len(types) <= 32

    def differs(self, staged: sa.FromClause, stored: sa.FromClause, tracked: Sequence[Column]) -> Expr:
        values = [column for column in tracked if not column.key]
        pairs = zip(self.comparable(staged, values), self.comparable(stored, values), strict=True)
        return sa.or_(sa.false(), *(new.is_distinct_from(old) for new, old in pairs))

    def evaluated_once(self, query: Query) -> Query:
        return query.suffix_with("OFFSET 0")

    def temporary(self, name: str, query: Query) -> sa.TableClause:
        return sa.table(name, *(sa.column(key, c.type) for key, c in query.selected_columns.items()), schema="pg_temp")

    def engine(self, login: Login) -> sa.Engine:
        def connect() -> psycopg.Connection[Any]:
            return psycopg.connect(
                login.dsn,
                options=" ".join(f"-c {name}={value}" for name, value in _SESSION.items()),
                client_encoding="UTF8",
                application_name="yres",
                connect_timeout=5,
                keepalives_idle=30,
                keepalives_interval=10,
            )

        return sa.create_engine(
            "postgresql+yres://",
            creator=connect,
            poolclass=sa.NullPool,
            isolation_level="AUTOCOMMIT",
            use_native_hstore=False,
            hide_parameters=True,
        )

    def translate(self, error: BaseException) -> YresError | None:
        if not isinstance(error, psycopg.Error):
            return None
        state, text = error.sqlstate or "", error.diag.message_primary or str(error)
        if state == compiler.RAISED:
            return raised_by_routine(text)
        if state in ("55P03", "40P01"):
            return table_in_use()
        if state.startswith(("08", "57P")) or (not state and isinstance(error, psycopg.OperationalError)):
            return unreachable(text)
        if state == "54000" and "row is too big" in text:
            return YresError(
                "A row is too wide for PostgreSQL, which keeps up to 24 bytes of each value in a page of 8 KB. "
                "Choose fewer columns in the table's settings; 300 always fit."
            )
        place = error.diag.context or ""
        return refused(f"{text} ({place.partition(':')[0]})" if place.startswith("COPY") else text)

    def invocation(self, procedure: p.Procedure) -> str:
        arguments = ", ".join(f"CAST(:{v.name} AS {self.sql(v.type)})" for v in procedure.parameters)
        verb = "CALL" if procedure.result is None else "SELECT * FROM"
        return f"{verb} {self.name(procedure.schema, procedure.name)}({arguments})"

    def end_sessions(self, session: Session, load_id: int) -> None:
        session.run(self.native("end_sessions", load_id))

    def extract(self, reading: Reading, script: str, layout: Layout, mark: int) -> Extract:
        return reading.extract(script, self.wanted(layout), mark)

    def insert_many(self, session: Session, table: sa.Table, rows: Sequence[Mapping[str, Any]]) -> None:
        columns = table.c.keys()
        with (
            session.translating(),
            session.driver_connection.cursor() as cursor,
            cursor.copy(f"COPY {self.sql(table)} FROM STDIN") as copy,
        ):
            for row in rows:
                copy.write_row([row[column] for column in columns])

    def stage(self, session: Session, layout: Layout, mark: int, extract: Extract) -> None:
        assert isinstance(extract, BinaryCopy | Batches)
        copying.copy_in(session.driver_connection, self.name(LANDING, layout.target), mark, extract)

    def create(self, routine: p.Routine) -> str:
        name = self.name(routine.schema, routine.name)
        if isinstance(routine, p.View):
            return f"CREATE VIEW {name} AS {self.sql(routine.query)}"
        head = f"{name}({', '.join(f'{self._declared(v)} DEFAULT NULL' for v in routine.parameters)})"
        if isinstance(routine, p.Function):
            if isinstance(routine.body, sa.Select):
                returns, body = self._returned(routine.body), self.sql(routine.body)
            else:
                returns, body = self.sql(routine.body.type), self.sql(sa.select(routine.body))
            return f"CREATE FUNCTION {head} RETURNS {returns} LANGUAGE sql STABLE AS $body$\n{body}\n$body$"
        body = self.block(routine.body)
        if routine.result is None:
            head = f"PROCEDURE {head}"
        else:
            head = f"FUNCTION {head} RETURNS {self._returned(routine.result)}"
            body += f"\n  RETURN QUERY {self.sql(routine.result)};"
        settings = "".join(f" SET {name} = '{value}'" for name, value in _BULK.items() if routine.bulk)
        declared = "".join(f"  {self._declared(variable)};\n" for variable in routine.variables)
        return (
            f"CREATE {head} LANGUAGE plpgsql{settings} AS $body$\n#variable_conflict use_column\n"
            f"DECLARE\n{declared}BEGIN\n{body}\nEND\n$body$"
        )

    def drop(self, routine: p.Routine) -> str:
        kind = "VIEW" if isinstance(routine, p.View) else "ROUTINE"
        return f"DROP {kind} IF EXISTS {self.name(routine.schema, routine.name)}"

    def create_schema(self, name: str) -> str:
        return f"CREATE SCHEMA IF NOT EXISTS {self.name(name)}"

    def create_helpers(self) -> list[str]:
        return [adopting.CREATE_ADOPT]

    def create_security(self, roles: Roles) -> list[str]:
        author, reader = self.name(roles.author), self.name(roles.reader)
        schemas = ", ".join(map(self.name, EXPOSE_SCHEMAS))
        return [
            f"GRANT USAGE, CREATE ON SCHEMA {schemas} TO {author}",
            f"GRANT USAGE ON SCHEMA {schemas} TO {reader}",
            f"ALTER DEFAULT PRIVILEGES FOR ROLE {author} IN SCHEMA {schemas} GRANT SELECT ON TABLES TO {reader}",
            *dependants.create_author_function(author),
        ]

    def allow_reading(self, schema: str, name: str, role: str) -> list[str]:
        return [
            f"GRANT USAGE ON SCHEMA {self.name(schema)} TO {self.name(role)}",
            f"GRANT SELECT ON {self.name(schema, name)} TO {self.name(role)}",
        ]

    def create_landing(self, landing: sa.Table, store: str) -> list[str]:
        # Statistics taken while it is empty would make the planner expect no rows ever.
        create = self.sql(sa.schema.CreateTable(landing)).replace("CREATE TABLE", "CREATE UNLOGGED TABLE", 1)
        return [f"{create} WITH (autovacuum_enabled = false)"]

    def dependants_set_aside(self, session: Session, table: sa.Table) -> AbstractContextManager[None]:
        return dependants.set_aside(session, self.sql(table))

    def control(self, statement: p.Read | p.If | p.Call | p.CallByName) -> str:
        match statement:
            case p.Read(variables, query):
                return f"{self.sql(query)}\nINTO {', '.join(map(self.sql, variables))};"
            case p.If(condition, then, otherwise):
                rest = f"\nELSE\n{self.block(otherwise)}" if otherwise else ""
                return f"IF ({self.sql(condition)}) THEN\n{self.block(then)}{rest}\nEND IF;"
            case p.Call(procedure, arguments):
                values = ", ".join(
                    f"CAST({self.sql(arguments.get(v.name))} AS {self.sql(v.type)})" for v in procedure.parameters
                )
                return f"CALL {self.name(procedure.schema, procedure.name)}({values});"
            case p.CallByName(name, variables):
                places = ", ".join(f"${number + 1}" for number in range(len(variables)))
                return (
                    f"EXECUTE 'CALL ' || {self.sql(name)} || '({places})' USING {', '.join(map(self.sql, variables))};"
                )

    def fill(self, statement: p.Fill) -> str:
        table, columns = statement.table, statement.query.selected_columns.keys()
        built = sa.table(names.fitted(table.name, suffix="$new"), *map(sa.column, columns), schema=LANDING)
        return self.native(
            "fill",
            statement.rows >= adopting.FEWEST_ROWS,
            self.sql(table),
            built,
            statement.query,
            sa.literal_column(f"{adopting.ADOPT}({self.sql(self.sql(table))}, {self.sql(self.sql(built))})"),
            table.insert().from_select(columns, sa.select(built)),
            statement.insert,
        )

    def _returned(self, query: Query) -> str:
        return f"TABLE ({', '.join(f'{self.name(n)} {self.sql(c.type)}' for n, c in query.selected_columns.items())})"


def _widest(value: Expr, type_: DataType) -> Expr:
    """The value in a form that widening its column does not alter."""
    if type_.array:
        return value
    if type_.kind in INTEGER_DIGITS:
        return sa.cast(value, sa.BigInteger)
    if type_.kind in FLOATS:
        return sa.cast(value, sa.Double)
    return sa.func.trim_scale(value) if type_.kind is Kind.DECIMAL else value


POSTGRES = Postgres()
