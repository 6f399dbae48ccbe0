"""What a warehouse dialect provides, and the rendering that all of them share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from textwrap import indent
from typing import TYPE_CHECKING, Any, ClassVar

import sqlalchemy as sa
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.types import TypeEngine

from dataplane.connectors.base import Extract, Reading, Wanted
from dataplane.datatypes import DataType
from dataplane.errors import Conflict, Unavailable, YresError
from dataplane.warehouse import program as p
from dataplane.warehouse.layout import Column, Layout
from dataplane.warehouse.sql import COUNT, Expr, Query, Var, concat, portable

if TYPE_CHECKING:
    from dataplane.warehouse.session import Session

HASH_FORMAT = 1


@dataclass(frozen=True)
class Roles:
    author: str
    reader: str


@dataclass(frozen=True)
class Login:
    """Equal logins share connections. So with a `token`, `identity` must differ for every credential behind it."""

    dsn: str = field(repr=False)
    identity: str = field(default="", repr=False)
    token: Callable[[], str] | None = field(default=None, compare=False)


class TemplateCompiler(SQLCompiler):
    """Spells the functions of `sql.portable`."""

    templates: ClassVar[Mapping[str, str]]

    def visit_function(self, func: Any, add_to_result_map: Any = None, **kw: Any) -> str:
        if not func.name.startswith("yres_"):
            return super().visit_function(func, add_to_result_map, **kw)
        arguments = (self.process(argument.self_group(sa.sql.operators.mul), **kw) for argument in func.clauses)
        return self.templates[func.name.removeprefix("yres_")].format(*arguments)


class Dialect(ABC):
    # Renders whole statements with their constants, and needs no connection.
    renderer: sa.Dialect
    templates: ClassVar[Mapping[str, str]]
    separator: ClassVar[str] = ";\n\n"  # Between the statements of a script.
    stores: ClassVar[tuple[str, ...]] = ("ROW",)  # What DefaultStore may be.

    # Types, hashes and comparison

    @abstractmethod
    def column_type(self, type_: DataType) -> TypeEngine[Any]: ...

    def carried(self, type_: DataType) -> DataType:
        """The type in which a source hands over a column: text, where this warehouse has no exact counterpart."""
        return type_

    def wanted(self, layout: Layout) -> list[Wanted]:
        at_source = {column.name: column for column in layout.shape.columns}
        return [Wanted(at_source[column.source_name], self.carried(column.type)) for column in layout.loaded]

    @abstractmethod
    def digest(self, rows: sa.FromClause, columns: Sequence[Column]) -> Expr:
        """SHA-512 over an unambiguous encoding of the columns. Changing it means a new HASH_FORMAT."""

    def comparable(self, rows: sa.FromClause, columns: Sequence[Column]) -> list[Expr]:
        """Values on which two rows group together exactly when their digests are equal."""
        return [self.digest(rows, columns)]

    def matches_key_columns(self, layout: Layout) -> bool:
        """Whether `=` on the key columns gives the same answer as KeyHash, so that they can be indexed instead."""
        return False

    @abstractmethod
    def differs(self, staged: sa.FromClause, stored: sa.FromClause, tracked: Sequence[Column]) -> Expr: ...

    def same_hash(self, one: Expr, other: Expr) -> Expr:
        return one == other

    def evaluated_once(self, query: Query) -> Query:
        """Have a subquery's hashes computed as its rows are read, in parallel, and not wherever they are used."""
        return query

    @abstractmethod
    def temporary(self, name: str, query: Query) -> sa.TableClause: ...

    # Connections

    @abstractmethod
    def engine(self, login: Login) -> sa.Engine:
        """An engine without a pool, whose connections commit each statement."""

    @abstractmethod
    def translate(self, error: BaseException) -> YresError | None:
        """A driver's error as ours; None for any other."""

    def is_transient(self, error: BaseException) -> bool:
        """Whether the server undid the statement, for a reason that passes."""
        return False

    @abstractmethod
    def end_sessions(self, session: Session, load_id: int) -> None:
        """End the sessions that a load has tagged."""

    def insert_many(self, session: Session, table: sa.Table, rows: Sequence[Mapping[str, Any]]) -> None:
        """Inside a transaction. Each row has all of the table's columns."""
        session.insert(table, rows)

    def table_size(self, session: Session, schema: str, name: str) -> int:
        """In bytes, with its indexes."""
        return int(session.scalar(sa.select(portable("table_size", self.name(schema, name), type_=COUNT))) or 0)

    @abstractmethod
    def invocation(self, procedure: p.Procedure) -> str:
        """The statement that calls it, with a `:Name` placeholder for each parameter."""

    @abstractmethod
    def extract(self, reading: Reading, script: str, layout: Layout, mark: int) -> Extract:
        """Start reading, in a form that `stage` takes."""

    @abstractmethod
    def stage(self, session: Session, layout: Layout, mark: int, extract: Extract) -> None: ...

    # Structure

    @abstractmethod
    def create(self, routine: p.Routine) -> str: ...

    @abstractmethod
    def drop(self, routine: p.Routine) -> str: ...

    @abstractmethod
    def create_schema(self, name: str) -> str:
        """Unless it exists."""

    def create_helpers(self) -> list[str]:
        """Routines that only this dialect's statements call. They replace any earlier ones."""
        return []

    @abstractmethod
    def create_security(self, roles: Roles) -> list[str]: ...

    @abstractmethod
    def allow_reading(self, schema: str, name: str, role: str) -> list[str]: ...

    @abstractmethod
    def create_landing(self, landing: sa.Table, store: str) -> list[str]: ...

    def change_type(self, table: sa.Table, old: Column, new: Column) -> str:
        return self.native("change_type", table, sa.column(new.name), self.column_type(new.type))

    def dependants_set_aside(self, session: Session, table: sa.Table) -> AbstractContextManager[None]:
        """Around a change of column types, for a warehouse whose views stand in its way."""
        return nullcontext()

    # Rendering

    @abstractmethod
    def control(self, statement: p.Read | p.If | p.Call | p.CallByName) -> str: ...

    @abstractmethod
    def fill(self, statement: p.Fill) -> str: ...

    def sql(self, element: Any) -> str:
        """An element as SQL. Python values become constants, and tables, columns and types their names."""
        if isinstance(element, TypeEngine):
            return element.compile(dialect=self.renderer)
        if isinstance(element, sa.TableClause):
            return self.name(element.schema, element.name)
        if not isinstance(element, sa.ClauseElement):
            element = sa.null() if element is None else sa.literal(element)
        elif isinstance(element, sa.Exists | sa.ColumnElement) and isinstance(element.type, sa.Boolean):
            element = sa.and_(element)
        return str(element.compile(dialect=self.renderer, compile_kwargs={"literal_binds": True})).strip()

    def name(self, *parts: str | None) -> str:
        return ".".join(self.renderer.identifier_preparer.quote(part) for part in parts if part)

    def native(self, template: str, *arguments: Any) -> str:
        return self.templates[template].format(*map(self.sql, arguments))

    def block(self, statements: p.Block) -> str:
        return indent("\n".join(filter(None, map(self._statement, statements))), "  ")

    def _declared(self, variable: Var) -> str:
        return f"{self.sql(variable)} {self.sql(variable.type)}"

    def _statement(self, statement: p.Statement) -> str:
        match statement:
            case p.Set(variable, value):
                return self.native("set", variable, value)
            case p.Counted(variable, write):
                return f"{self.sql(write)};\n{self.native('row_count', variable)}"
            case p.Fill():
                return self.fill(statement)
            case p.Fail(code, message):
                return self.native("fail", concat(f"[{code}] ", message))
            case p.Lock(number):
                return self.native("lock", number)
            case p.Temporary(table, query, body):
                create = self.native("create_temporary", table, query)
                return f"{create}\n{self.block(body)}\nDROP TABLE {self.sql(table)};"
            case p.Native(template, arguments):
                return self.native(template, *arguments)
            case p.Read() | p.If() | p.Call() | p.CallByName():
                return self.control(statement)
            case _:
                return f"{self.sql(statement)};"


def raised_by_routine(text: str) -> YresError:
    """The error behind a `Fail`. It may name keys, so all of its text is detail."""
    code, _, message = text.removeprefix("[").partition("] ")
    return YresError("", code=code, detail=message)


def table_in_use() -> YresError:
    return Conflict("The table is in use by a long query or another change. Try again when that has ended.")


def unreachable(driver_text: str) -> YresError:
    message = "The warehouse cannot be reached. Try again shortly; if it lasts, tell whoever operates Yres."
    return Unavailable(message, detail=driver_text)


def refused(driver_text: str) -> YresError:
    return YresError("The warehouse refused a statement, and nothing was changed.", detail=driver_text)
