"""The small procedural language in which routines are written once. Each dialect renders it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from dataplane.warehouse.sql import Expr, Query, Var


@dataclass(frozen=True)
class Set:
    variable: Var
    value: Any


@dataclass(frozen=True)
class Read:
    """The columns of a query's one row, into variables."""

    variables: Sequence[Var]
    query: Query


@dataclass(frozen=True)
class Counted:
    """A write, with the number of rows that it touched."""

    variable: Var
    statement: sa.UpdateBase


@dataclass(frozen=True)
class Fill:
    """A table's first rows, which a dialect may write in a faster way. `query` names and types every column."""

    table: sa.Table
    query: Query
    rows: Var

    @property
    def insert(self) -> sa.Insert:
        return self.table.insert().from_select(self.query.selected_columns.keys(), self.query)


@dataclass(frozen=True)
class If:
    condition: Expr
    then: Block
    otherwise: Block = ()


@dataclass(frozen=True)
class Fail:
    """Undo the transaction and raise. `code` becomes the load's ErrorCode."""

    code: str
    message: Any


@dataclass(frozen=True)
class Call:
    """Parameters that are left out are NULL."""

    procedure: Procedure
    arguments: Mapping[str, Any]


@dataclass(frozen=True)
class CallByName:
    name: Var
    arguments: Sequence[Var]


@dataclass(frozen=True)
class Lock:
    """Wait for a numbered lock and hold it until the transaction ends."""

    number: Any


@dataclass(frozen=True)
class Temporary:
    """A query's rows, kept in `table` while `body` runs."""

    table: sa.TableClause
    query: Query
    body: Block


@dataclass(frozen=True)
class Native:
    """A statement that really differs, by its name in the dialect's `templates`."""

    template: str
    arguments: Sequence[Any] = ()


Statement = Set | Read | Counted | Fill | If | Fail | Call | CallByName | Lock | Temporary | Native | sa.UpdateBase
Block = Sequence[Statement]


def calls_in(block: Block) -> Iterator[Call]:
    for statement in block:
        if isinstance(statement, Call):
            yield statement
        elif isinstance(statement, If):
            yield from calls_in([*statement.then, *statement.otherwise])
        elif isinstance(statement, Temporary):
            yield from calls_in(statement.body)


@dataclass(frozen=True)
class Procedure:
    """It runs as one transaction, and then answers with the rows of `result`, if it has one."""

    schema: str
    name: str
    parameters: Sequence[Var]
    variables: Sequence[Var]
    body: Block
    result: Query | None = None
    bulk: bool = False  # It moves customers' rows: plan each run anew, under fixed session settings.

    def __call__(self, **arguments: Any) -> Call:
        if unknown := set(arguments) - {parameter.name for parameter in self.parameters}:
            raise TypeError(f"{self.name} has no parameter {unknown.pop()}")
        return Call(self, arguments)


@dataclass(frozen=True)
class Function:
    schema: str
    name: str
    parameters: Sequence[Var]
    body: Expr | Query

    def value(self, *arguments: Any) -> Expr:
        assert isinstance(self.body, sa.ColumnElement)
        return sa.Function(self.name, *arguments, packagenames=(self.schema,), type_=self.body.type)

    def rows(self, *arguments: Any) -> sa.FromClause:
        assert isinstance(self.body, sa.Select)
        columns = [sa.column(name, column.type) for name, column in self.body.selected_columns.items()]
        return sa.Function(self.name, *arguments, packagenames=(self.schema,)).table_valued(*columns)


@dataclass(frozen=True)
class View:
    schema: str
    name: str
    query: sa.SelectBase


Routine = Procedure | Function | View
