"""The SQL that extracts a table. A database states where it differs from the standard."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

from dataplane.connectors.base import WINDOW_START, Scripts, TableRef, Wanted
from dataplane.connectors.factory_form import field_name
from dataplane.shapes import SourceColumn, TableShape


class Syntax(ABC):
    # For load filters.
    sqlglot_dialect: str
    functions: frozenset[str] = frozenset()  # Harmless ones that SQLGlot does not know, in lower case.
    special_strings = ""  # A pattern for the prefixed strings and binary constants that pass as they were typed.
    operators = r"().,+\-*/%<>=!|"  # The punctuation that may stand outside quotes, as in a character class.

    one_row = ""  # What ends a SELECT of constants, such as " FROM DUAL".

    def quoted(self, name: str) -> str:
        return '"' + name.replace('"', '""') + '"'

    def constant(self, value: str) -> str:
        return "'" + value.replace("'", "''") + "'"

    def filter_string(self, value: str) -> str:
        return self.constant(value)

    def folded(self, name: str) -> str:
        """What an unquoted name means."""
        return name.upper()

    def qualified(self, table: TableRef | TableShape) -> str:
        return f"{self.quoted(table.schema)}.{self.quoted(table.table)}"

    def field(self, position: int) -> str:
        return self.quoted(field_name(position))

    def concat(self, *texts: str) -> str:
        return " || ".join(texts)

    def number_text(self, number: str) -> str:
        """Plain decimal text."""
        return f"CAST({number} AS VARCHAR(100))"

    def selected(self, wanted: Wanted) -> str:
        """The column in a form that the driver gives exactly, and as text if it is stored as text."""
        return self.quoted(wanted.column.name)

    @abstractmethod
    def bound(self, column: SourceColumn, start: str) -> str:
        """The window's start, given as a string constant, in a type that the column's index can compare with."""

    def scripts(self, table: TableRef, columns: Sequence[Wanted], delta_columns: Sequence[str]) -> Scripts:
        fields = (f"{self.selected(wanted)} AS {self.field(position)}" for position, wanted in enumerate(columns, 1))
        select = f"SELECT {', '.join(fields)} FROM {self.qualified(table)}"
        by_name = {wanted.column.name: wanted.column for wanted in columns}
        return Scripts(select, self.window([by_name[name] for name in delta_columns]))

    def window(self, columns: Sequence[SourceColumn]) -> str:
        if not columns:
            return ""
        all_null = " AND ".join(self.is_null(column) for column in columns)
        return " OR ".join([*map(self.from_start, columns), f"({all_null})"])

    def from_start(self, column: SourceColumn) -> str:
        start = self.bound(column, f"'{WINDOW_START}'")
        return f"{self.quoted(column.name)} >= {start}"

    def is_null(self, column: SourceColumn) -> str:
        return f"{self.quoted(column.name)} IS NULL"

    def chosen(self, cases: Mapping[str, str], otherwise: str) -> str:
        return f"CASE {' '.join(f'WHEN {test} THEN {value}' for test, value in cases.items())} ELSE {otherwise} END"
