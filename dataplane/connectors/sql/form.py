"""What all databases tell Data Factory alike. Its Copy holds each value in a .NET type on the way."""

import json
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Collection, Sequence
from string import ascii_lowercase

from dataplane.connectors.base import TableRef, Wanted
from dataplane.connectors.factory_form import FactoryForm, Questions
from dataplane.connectors.sql.catalogue import WIDTHS, Catalogue
from dataplane.datatypes import TEXT
from dataplane.shapes import SourceColumn, TableShape

DECIMAL_DIGITS = 28  # Of a .NET decimal.
PREVIEW_CHARACTERS = 1000
CHANGED = "Columns changed at the source. Start the load from Yres, which follows the source's structure first."


class DatabaseForm(FactoryForm, Questions):
    """`around_query` goes around each question and extract too."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue, self.syntax = catalogue, catalogue.syntax
        self.questions = self
        self.test = self._question(f"SELECT {self.syntax.constant('reachable')} AS answer{self.syntax.one_row}")

    @abstractmethod
    def json_array(self, values: Sequence[str]) -> str:
        """The text of a JSON array of these texts or whole numbers, with null for NULL."""

    @abstractmethod
    def failure(self, message: str, varying: str) -> str:
        """A whole number that fails the query when it is computed. `varying` keeps that from happening early."""

    def first_rows(self, fields: str, table: str, limit: int) -> str:
        return f"SELECT {fields} FROM {table} FETCH FIRST {limit:d} ROWS ONLY"

    def shortened(self, text: str) -> str:
        return f"SUBSTR({text}, 1, {PREVIEW_CHARACTERS})"

    def cell(self, column: SourceColumn) -> str:
        """Of a preview."""
        return self.shortened(self.syntax.selected(Wanted(column, TEXT)))

    def any_order(self) -> str:
        return f"ORDER BY (SELECT 1{self.syntax.one_row})"

    def passage(self, field: str, wanted: Wanted) -> str:
        """A field of the extract in a form that the Copy holds exactly."""
        return field

    def decimal(self, value: str, wanted: Wanted) -> str:
        """A wide decimal goes as text, which the Copy would round if it had too many digits."""
        precision, scale, syntax = wanted.stored.precision or 0, wanted.stored.scale or 0, self.syntax
        if precision <= DECIMAL_DIGITS:
            return value
        text = syntax.number_text(value)
        digits = f"REPLACE(REPLACE({text}, '-', ''), '0', ' ')"
        significant = f"REPLACE(LTRIM({f'RTRIM({digits})' if scale else digits}), '.', '')"
        cause = f"Column '{wanted.column.name}' holds a number of over {DECIMAL_DIGITS} digits. Store it as text."
        too_long = f"{significant} LIKE '{'_' * (DECIMAL_DIGITS + 1)}%'"
        return syntax.chosen({too_long: syntax.number_text(self.failure(cause, f"SIGN({value}) * 0"))}, text)

    def shapes(self, tables: Sequence[TableRef] | None) -> str:
        parts = (
            f"SELECT {self.json_array([self.syntax.constant(part), *ascii_lowercase[: WIDTHS[part]]])} AS answer "
            f"FROM ({query}) part"
            for part, query in self.catalogue.queries(tables).items()
        )
        return self._question(" UNION ALL ".join(parts))

    def read_shapes(self, answers: Sequence[str]) -> list[TableShape]:
        rows = defaultdict(list)
        for part, *row in map(json.loads, answers):
            rows[part].append(row)
        return self.catalogue.shapes(rows)

    def preview(self, shape: TableShape, limit: int) -> str:
        cells = [self.cell(column) for column in shape.columns]
        answer = f"{self.json_array(cells)} AS answer"
        return self._question(self.first_rows(answer, self.syntax.qualified(shape), limit))

    def around_script(
        self, shape: TableShape, columns: Sequence[Wanted], chosen: Collection[str] | None
    ) -> tuple[str, str]:
        names = [self.syntax.field(position) for position in range(1, len(columns) + 1)]
        fields = (f"{self.passage(name, wanted)} AS {name}" for name, wanted in zip(names, columns, strict=True))
        before, after = self.around_query
        return f"{before}SELECT {', '.join(fields)} FROM (", f") q WHERE {self.is_unchanged(shape, chosen)}{after}"

    def is_unchanged(self, shape: TableShape, chosen: Collection[str] | None) -> str:
        """A condition that holds, or fails the query."""
        constant = self.syntax.constant
        expected = [column for column in shape.columns if chosen is None or column.name in chosen]
        is_expected = " OR ".join(f"d = {constant(one.name)} AND e = {constant(one.native_type)}" for one in expected)
        is_same = f"COUNT(CASE WHEN {is_expected} THEN 1 END) = {len(expected)}"
        if chosen is None:
            is_same += f" AND COUNT(*) = {len(expected)}"
        found = self.catalogue.columns(self.catalogue.only([TableRef(shape.schema, shape.table)]))
        return f"(SELECT {self.syntax.chosen({is_same: '0'}, self.failure(CHANGED, 'COUNT(*)'))} FROM ({found}) f) = 0"

    def _question(self, answers: str) -> str:
        """Fields 0 and 1 say whose question it is, and when it was asked."""
        before, after = self.around_query
        position = f"ROW_NUMBER() OVER ({self.any_order()}) AS {self.syntax.field(2)}"
        return f"{before}SELECT {position}, answer AS {self.syntax.field(3)} FROM ({answers}) answers{after}"
