"""A table's records, fetched before the load compares its structure, because any record can bring a new column."""

from collections.abc import Sequence
from itertools import islice

from dataplane.connectors.base import Batches, Reading, TableRef, Wanted
from dataplane.connectors.http import Http
from dataplane.connectors.json_records import JsonRecords
from dataplane.connectors.rest.options import RestOptions
from dataplane.connectors.rest.pages import Pages
from dataplane.connectors.rest.window import window_query
from dataplane.datatypes import TEXT, DataType
from dataplane.definitions import parse
from dataplane.errors import SourceError
from dataplane.shapes import SourceColumn, TableShape


class RestReading(Reading):
    def __init__(self, http: Http, table: TableRef) -> None:
        self._http, self._table = http, table
        self._options = parse(RestOptions, table.options)
        self._records = JsonRecords()

    def open(self) -> None:
        table, types = self._table, self._options.types
        known = [column.name for column in table.known_columns]
        self._fetch(table.window_start)
        if self._window and not set(self._records.names()) <= set(known):
            # A new column clears the watermark, and the older records may bring further ones.
            self._fetch(None)
        # An API leaves out what is empty, so a column that no record has is not gone.
        names = dict.fromkeys([*known, *self._records.names(), *types])
        if not names:
            raise SourceError(
                "The first page has no records, so the columns are unknown. Check the path and the query, or name at "
                "least one column under the column types.",
                field="read_options",
            )
        columns = (SourceColumn(name, DataType.model_validate(types.get(name, TEXT)), "json") for name in names)
        self.shape = TableShape(table.schema, table.table, tuple(columns))

    def batches(self, script: str, columns: Sequence[Wanted]) -> Batches:
        from dataplane.connectors.rest.typed import typed  # PyArrow is slow to import.

        start = script.strip("()") or None
        if self._window and start != self._table.window_start:
            self._fetch(start)
        names = [wanted.column.name for wanted in columns]
        batches = (typed(batch, columns) for batch in self._records.text_batches(names))
        return Batches(rows=self._records.count, warnings=self._warnings(names), batches=batches)

    def close(self) -> None:
        self._records.close()

    def _fetch(self, start: str | None) -> None:
        self.close()
        self._records = JsonRecords(whole=[name for name, type_ in self._options.types.items() if type_ == "json"])
        self._window = window_query(self._options, start)
        self._pages = Pages(self._http, self._options, self._table.table, self._window)
        for records in islice(self._pages, None if self._table.is_load else 1):
            self._records.add(records)
        self.origin = "1 page" if self._pages.count == 1 else f"{self._pages.count} pages"

    def _warnings(self, names: Sequence[str]) -> list[str]:
        if self._window or not self._records.count:
            return []
        warnings = []
        if absent := self._records.lacking(names):
            warnings.append(
                f"No record has {', '.join(map(repr, absent[:10]))}, so NULL was loaded there. If the source has "
                "dropped a field, leave it out of the table's columns."
            )
        if self._pages.may_be_cut:
            warnings.append(
                f"The source gave one page of exactly {self._records.count} records, and no next page. If it has more, "
                "correct the table's paging options; if it never pages, set paging to none."
            )
        return warnings
