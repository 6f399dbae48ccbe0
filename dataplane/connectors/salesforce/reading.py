"""An object's records, deleted ones included, through the REST query or the Bulk API."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any
from urllib.parse import quote

from dataplane.connectors.base import Batches, Reading, SourceClock, Wanted
from dataplane.connectors.http import PageGuard
from dataplane.connectors.salesforce.bulk import BulkQuery
from dataplane.connectors.salesforce.describing import BASE64, DELETED, ID
from dataplane.connectors.salesforce.org import Message, Org, Refused, understood
from dataplane.connectors.salesforce.settings import SalesforceOptions
from dataplane.connectors.services import values
from dataplane.errors import SourceError
from dataplane.shapes import TableShape

BULK_FROM_ROWS = 50_000
LONGEST_REST_QUERY = 14_000  # The address and the headers together may have 16,384 bytes.
_REST_ONLY = (BASE64, "anyType", "complexvalue")  # The Bulk API refuses these, or spells them in another way.


class _Page(Message):
    total_size: int
    done: bool
    records: list[dict[str, Any]]
    next_records_url: str | None = None


@dataclass
class SalesforceReading(Reading):
    org: Org
    options: SalesforceOptions
    shape: TableShape
    clock: SourceClock | None

    def batches(self, script: str, columns: Sequence[Wanted]) -> Batches:
        # Salesforce has no empty text, and its CSV cannot tell that from null.
        pages = ([[None if v == "" else v for v in row] for row in page] for page in self._pages(script, columns))
        return values.batches(pages, columns, [values.exact(w.column.type) for w in columns], self.shape.table)

    def _pages(self, soql: str, columns: Sequence[Wanted]) -> Iterator[values.Rows]:
        names = [wanted.column.name for wanted in columns]
        rest_only = [wanted.column.name for wanted in columns if wanted.column.native_type in _REST_ONLY]
        is_long = len(quote(soql, safe=",")) > LONGEST_REST_QUERY
        if self.options.api == "bulk" or (is_long and self.options.api == "automatic"):
            if rest_only:
                raise SourceError(
                    f"The Bulk API cannot give column '{rest_only[0]}' of {self.shape.table}. Leave it out, or use the "
                    "REST API with a list of columns that fits in an address."
                )
            yield from self._bulk(soql).pages(names)
            return
        self.origin = "REST API"
        first = understood(_Page, self.org.get("queryAll", {"q": soql}).json())
        # The first page tells the size. It is passed on before any job starts, so a preview starts none.
        pages = (self._rows(page, columns) for page in self._following(first))
        yield from next(pages)
        is_large = first.total_size >= BULK_FROM_ROWS and not first.done
        job = None
        if is_large and self.options.api == "automatic" and ID in names and not rest_only:
            with suppress(Refused):
                job = self._bulk(soql)
        if job is None:
            yield from chain.from_iterable(pages)
            return
        given, at = {record.get(ID) for record in first.records}, names.index(ID)
        yield from ([row for row in page if row[at] not in given] for page in job.pages(names))

    def _bulk(self, soql: str) -> BulkQuery:
        job = BulkQuery(self.org, soql)
        self.origin = "Bulk API 2.0"
        return job

    def _following(self, page: _Page) -> Iterator[_Page]:
        guard = PageGuard()
        yield page
        while not page.done:
            if not page.next_records_url:
                raise SourceError("Salesforce says that there are more records, but not where. Load again.")
            guard.visit(page.next_records_url)
            page = understood(_Page, self.org.get(page.next_records_url).json())
            yield page

    def _rows(self, page: _Page, columns: Sequence[Wanted]) -> Iterator[values.Rows]:
        """Files can be large, so their records go one at a time."""
        names = [wanted.column.name for wanted in columns]
        files = [wanted.column.name for wanted in columns if wanted.column.native_type == BASE64]
        if not files:
            yield [[record.get(name) for name in names] for record in page.records]
            return
        for record in page.records:
            # The field holds the file's address, which a deleted record no longer answers to.
            links = {name: None if record.get(DELETED) else record.get(name) for name in files}
            whole = record | {name: link and self.org.get(link, accept="*/*").body for name, link in links.items()}
            yield [[whole.get(name) for name in names]]
