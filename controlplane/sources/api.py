from datetime import date
from typing import Annotated, Any

from django.urls import path
from pydantic import Field, Json

from controlplane.api.operations import Accepted, operation
from controlplane.api.reading import Paging
from controlplane.api.views import EnvironmentView
from controlplane.bodies import RequestBody
from controlplane.jobs.api import Job, accepted
from controlplane.sources import services
from controlplane.sources.kinds import SourceType
from dataplane.definitions import Name, SourceName, Strict
from dataplane.records import DictionaryTable, Page, Preview, Source
from dataplane.shapes import TableShape
from dataplane.storage import StoredFile

RuntimeName = Annotated[
    Name | None, Field(description="On Azure, a self-hosted runtime. Null is AutoResolveIntegrationRuntime.")
]
Expiry = Annotated[date | None, Field(description="The list of sources warns of it 30 days ahead.")]


class ConnectionTest(Strict):
    type: Name = Field(examples=["POSTGRESQL", "FILE"])
    connection: dict[str, Any] | None = Field(
        default=None,
        description="`source-types/` describes it for each type. A FILE source needs none.",
    )
    integration_runtime: RuntimeName = None


class NewSource(ConnectionTest):
    name: SourceName
    credentials_expire_on: Expiry = None


class NewConnection(Strict):
    connection: dict[str, Any] = Field(description="The whole connection, its password included.")
    integration_runtime: RuntimeName = None
    credentials_expire_on: Expiry = None


class Search(Paging):
    search: str = Field(default="", max_length=256)


class ShapeQuery(Strict):
    source_schema: Name = Field(alias="schema")
    table: Name
    file: Name | None = None
    read_options: Json[dict[str, Any]] | None = Field(default=None, description="A JSON object, as a table has it.")


class ConnectionTestView(EnvironmentView):
    @operation()
    def post(self, body: ConnectionTest) -> Accepted[Job] | None:
        """Test a connection without saving it"""
        job = services.check_connection(self.access, body.type, body.connection or {}, body.integration_runtime)
        return accepted(job) if job else None


class SourceTypesView(EnvironmentView):
    @operation()
    def get(self, query: Paging) -> Page[SourceType]:
        """List the source types, with their settings and read options"""
        return query.of(services.list_types(self.access))


class SourcesView(EnvironmentView):
    @operation()
    def get(self, query: Paging) -> Page[Source]:
        """List the sources"""
        return query.of(services.list_sources(self.access))

    @operation(201, unsupported=("change",))
    def post(self, body: NewSource) -> Source | Accepted[Job]:
        """Test and add a source"""
        made = services.create_source(
            self.access, body.name, body.type, body.connection, body.integration_runtime, body.credentials_expire_on
        )
        return made if isinstance(made, Source) else accepted(made)


class SourceView(EnvironmentView):
    @operation()
    def get(self, source: str) -> Source:
        """Read a source, without its secrets"""
        return services.get_source(self.access, source)

    @operation()
    def patch(self, source: str, body: NewConnection) -> Source | Accepted[Job]:
        """Test and replace a source's connection"""
        made = services.reconnect_source(
            self.access, source, body.connection, body.integration_runtime, body.credentials_expire_on
        )
        return made if isinstance(made, Source) else accepted(made)

    @operation(unsupported=("change",))
    def delete(self, source: str) -> None:
        """Remove a source that has no tables"""
        services.remove_source(self.access, source)


class RefreshView(EnvironmentView):
    @operation()
    def post(self, source: str) -> Accepted[Job]:
        """Refresh metadata, which fills the Dictionary"""
        return accepted(services.refresh_source(self.access, source))


class DictionaryView(EnvironmentView):
    @operation()
    def get(self, source: str, query: Search) -> Page[DictionaryTable]:
        """List the tables that the last refresh found"""
        return services.dictionary(self.access, source, query.search, query.cursor, query.limit)


class ShapeView(EnvironmentView):
    @operation()
    def get(self, source: str, query: ShapeQuery) -> TableShape:
        """Read the columns and keys of a source's table or file"""
        return services.describe(self.access, source, query.source_schema, query.table, query.file, query.read_options)


class PreviewView(EnvironmentView):
    @operation()
    def get(self, source: str, query: ShapeQuery) -> Preview:
        """Read the first rows of a source's table or file"""
        return services.preview(self.access, source, query.source_schema, query.table, query.file, query.read_options)


class FilesView(EnvironmentView):
    @operation()
    def get(self, source: str, query: Search) -> Page[StoredFile]:
        """List a source's files"""
        return query.of(services.list_files(self.access, source, query.search))


class FileView(EnvironmentView):
    @operation()
    def put(self, source: str, file: str, upload: RequestBody) -> StoredFile:
        """Upload a file, replacing any earlier one of that name"""
        return services.put_file(self.access, source, file, upload)

    @operation()
    def delete(self, source: str, file: str) -> None:
        """Delete an uploaded file"""
        services.delete_file(self.access, source, file)


routes = [
    path("test-connection/", ConnectionTestView.as_view(), name="test-connection"),
    path("source-types/", SourceTypesView.as_view(), name="source-types"),
    path("sources/", SourcesView.as_view(), name="sources"),
    path("sources/<str:source>/", SourceView.as_view(), name="source"),
    path("sources/<str:source>/refresh/", RefreshView.as_view(), name="refresh"),
    path("sources/<str:source>/dictionary/", DictionaryView.as_view(), name="dictionary"),
    path("sources/<str:source>/shape/", ShapeView.as_view(), name="shape"),
    path("sources/<str:source>/preview/", PreviewView.as_view(), name="preview"),
    path("sources/<str:source>/files/", FilesView.as_view(), name="files"),
    path("sources/<str:source>/files/<str:file>", FileView.as_view(), name="file"),
]
