"""The shapes of a database's tables, from four flat queries on its catalogue."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from dataplane.connectors.base import TableRef
from dataplane.connectors.sql.syntax import Syntax
from dataplane.datatypes import DataType
from dataplane.shapes import Hints, Relation, SourceColumn, TableShape

Row = Sequence[Any]
Only = Callable[[str, str], str]  # From the expressions for schema and table to the condition that picks the tables.
WIDTHS = {"tables": 5, "columns": 7, "indexes": 6, "relations": 8}


class Catalogue(ABC):
    """Each query calls its columns a, b, c and so on, has no ORDER BY, and gives only text and whole numbers.

    In all of them, a is the schema and b the table. Yes and no are 1 and 0.
    """

    def __init__(self, syntax: Syntax) -> None:
        self.syntax = syntax

    @abstractmethod
    def tables(self, only: Only) -> str:
        """Then: whether it is a view; its estimated rows, or NULL; its estimated bytes, or NULL."""

    @abstractmethod
    def columns(self, only: Only) -> str:
        """Then: position; name; native type with its sizes; whether it is nullable; whether it is often NULL."""

    @abstractmethod
    def indexes(self, only: Only) -> str:
        """Then: index; position; column, or NULL for an expression; P for the primary key, U for unique, else I."""

    @abstractmethod
    def relations(self, only: Only) -> str:
        """Then: foreign key; position; column; the schema, table and column that it refers to."""

    @abstractmethod
    def data_type(self, native_type: str) -> DataType: ...

    def only(self, tables: Sequence[TableRef] | None) -> Only:
        constant = self.syntax.constant

        def condition(schema: str, table: str) -> str:
            if tables is None:
                return "1 = 1"
            names = defaultdict(list)
            for one in tables:
                names[one.schema].append(f"{table} = {constant(one.table)}")
            each = (f"{schema} = {constant(name)} AND ({' OR '.join(its)})" for name, its in names.items())
            return f"({' OR '.join(each) or '1 = 0'})"

        return condition

    def queries(self, tables: Sequence[TableRef] | None) -> dict[str, str]:
        """For these tables, or for all. Only the Dictionary needs relations."""
        only = self.only(tables)
        queries = {"tables": self.tables(only), "columns": self.columns(only), "indexes": self.indexes(only)}
        return queries if tables is not None else queries | {"relations": self.relations(only)}

    def shapes(self, answers: Mapping[str, Iterable[Row]]) -> list[TableShape]:
        tables, columns, indexes, relations = (_by_table(answers.get(part, ())) for part in WIDTHS)
        return [
            self._shape(name, tables[name][0], columns[name], _grouped(indexes[name]), _grouped(relations[name]))
            for name in sorted(tables.keys() & columns.keys())
        ]

    def _shape(
        self, name: tuple[str, str], table: Row, rows: list[Row], indexes: list[list[Row]], relations: list[list[Row]]
    ) -> TableShape:
        is_view, estimated_rows, estimated_bytes = (None if value is None else int(value) for value in table)
        rows = sorted(rows, key=lambda row: int(row[0]))
        columns = {
            column: SourceColumn(column, self.data_type(native_type), native_type, bool(int(nullable)))
            for _, column, native_type, nullable, _ in rows
        }
        keys = [(parts[0][1], tuple(column for column, _ in parts)) for parts in indexes]
        readable = [(kind, key) for kind, key in keys if kind != "I" and columns.keys() >= set(key)]
        primary_key = next((key for kind, key in readable if kind == "P"), ())
        hints = Hints(
            estimated_bytes=estimated_bytes,
            indexed=None if is_view else tuple(dict.fromkeys(key[0] for _, key in keys if key[0] in columns)),
            often_null=tuple(row[1] for row in rows if int(row[4] or 0)),
            relations=tuple(
                Relation(tuple(part[0] for part in parts), parts[0][1], parts[0][2], tuple(part[3] for part in parts))
                for parts in relations
            ),
        )
        return TableShape(
            *name,
            columns=tuple(columns.values()),
            primary_key=primary_key,
            unique_keys=tuple(dict.fromkeys(key for _, key in readable if key != primary_key)),
            is_view=bool(is_view),
            estimated_rows=estimated_rows,
            hints=hints,
        )


def _by_table(rows: Iterable[Row]) -> defaultdict[tuple[str, str], list[Row]]:
    found: defaultdict[tuple[str, str], list[Row]] = defaultdict(list)
    for schema, table, *rest in rows:
        found[schema, table].append(rest)
    return found


def _grouped(rows: Iterable[Row]) -> list[list[Row]]:
    """The parts of each index or foreign key, in order."""
    groups: defaultdict[str, list[Row]] = defaultdict(list)
    for name, _, *rest in sorted(rows, key=lambda row: (row[0], int(row[1]))):
        groups[name].append(rest)
    return list(groups.values())
