"""The source that is an OData service."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from time import monotonic
from typing import Any, Literal

from pydantic import Field

from dataplane.connectors.base import (
    Batches,
    Connector,
    Reading,
    Scripts,
    SourceClock,
    Surroundings,
    TableRef,
    Wanted,
)
from dataplane.connectors.files.form import FileForm
from dataplane.connectors.http import Http, HttpSettings, Url, below
from dataplane.connectors.odata import metadata, scripts, types
from dataplane.connectors.odata.filters import Filter
from dataplane.connectors.odata.paging import Entity, Pager, value_at
from dataplane.connectors.services import values
from dataplane.connectors.services.clock import clock_of
from dataplane.definitions import Strict, parse
from dataplane.errors import SourceError
from dataplane.shapes import TableShape

METADATA_SECONDS = 300  # It can be tens of megabytes, so the loads of one run share it.
_TOO_FINE = " Or let the table cut times to microseconds (cut_to_microseconds)."


class ODataSettings(HttpSettings):
    url: Url = Field(
        title="Service root",
        description="The address under which $metadata lies. Parameters such as ?sap-client=100 are kept.",
    )


class ODataOptions(Strict):
    paging: Literal["automatic", "links"] = Field(
        default="automatic",
        title="Paging",
        description="'links' only follows next links, for a service that refuses $orderby, $count, $top or $skip.",
    )
    page_size: int = Field(
        default=5000, ge=1, le=100_000, title="Page size", description="The service may give fewer rows."
    )
    cut_to_microseconds: bool = Field(
        default=False,
        title="Cut times to microseconds",
        description="Drops a seventh and later decimal of a second, which otherwise fails the load.",
    )


@dataclass
class _ODataReading(Reading):
    http: Http
    is_v2: bool
    options: ODataOptions
    shape: TableShape
    clock: SourceClock | None

    def batches(self, script: str, columns: Sequence[Wanted]) -> Batches:
        key = self.shape.primary_key if self.options.paging == "automatic" else ()
        url, query = below(self.http.base_url, self.shape.table), scripts.query_of(script, key)
        pager = Pager(self.http, url, query, self.is_v2, self.options.page_size)
        paths = [wanted.column.name.split("/") for wanted in columns]
        pages = (self._rows(page, paths) for page in (pager.by_any_means(key) if key else pager.by_links()))
        converts = [types.converter(wanted.column.type, self.options.cut_to_microseconds) for wanted in columns]
        return values.batches(pages, columns, converts, self.shape.table, _TOO_FINE)

    @staticmethod
    def _rows(entities: Sequence[Entity], paths: Sequence[Sequence[str]]) -> list[list[Any]]:
        return [[value_at(entity, path) for path in paths] for entity in entities]


class ODataConnector(Connector):
    source_type = "ODATA"
    label = "OData"
    Settings = ODataSettings
    ReadOptions = ODataOptions
    factory_form = FileForm()

    def __init__(self, settings: ODataSettings, surroundings: Surroundings) -> None:
        super().__init__(settings, surroundings)
        self._http = settings.http(surroundings)
        self._described: tuple[metadata.Service, SourceClock | None] | None = None
        self._stale_at = 0.0

    def test(self) -> None:
        self._describe()

    def discover(self) -> list[TableShape]:
        return list(self._describe()[0].shapes.values())

    @contextmanager
    def read(self, table: TableRef) -> Iterator[Reading]:
        service, clock = self._describe()
        if table.table not in service.shapes:
            raise SourceError(
                f"The service has no entity set '{table.table}'. Refresh the source's metadata, and check the name; "
                "letter case counts.",
                field="table",
            )
        shape = replace(service.shapes[table.table], schema=table.schema)
        yield _ODataReading(self._http, service.is_v2, parse(ODataOptions, table.options), shape, clock)

    def close(self) -> None:
        self._http.close()

    @classmethod
    def scripts(cls, table: TableRef, columns: Sequence[Wanted], delta_columns: Sequence[str]) -> Scripts:
        return scripts.build(table, columns, delta_columns)

    @classmethod
    def checked_filter(cls, expression: str, columns: Sequence[str]) -> str:
        return Filter(expression, columns).checked()

    def _describe(self) -> tuple[metadata.Service, SourceClock | None]:
        """A clock that is a little behind only makes the next window wider."""
        if self._described is None or monotonic() > self._stale_at:
            answer = self._http.get(below(self._http.base_url, "$metadata"), headers={"Accept": "application/xml"})
            self._described = metadata.parse(answer.body), clock_of(answer)
            self._stale_at = monotonic() + METADATA_SECONDS
        return self._described
