from dataclasses import dataclass

from django.urls import path
from pydantic import Field

from controlplane.api.operations import Accepted, operation
from controlplane.api.reading import Paging
from controlplane.api.views import EnvironmentView
from controlplane.jobs.api import Job, accepted
from controlplane.tables import bulk
from dataplane.bulk import NewTables, Selection, SharedOptions
from dataplane.definitions import LoadType, Name
from dataplane.proposals import Proposal
from dataplane.records import Page


class ProposalsQuery(Paging):
    source_schema: Name | None = Field(default=None, alias="schema")
    table: Name | None = None
    load_type: LoadType | None = Field(default=None, description="Advise on this type, and propose none.")


class BulkEdit(Selection):
    options: SharedOptions


class BulkPause(Selection):
    paused: bool = Field(default=True, description="False resumes them.")


class BulkRemoval(Selection):
    delete_history: bool = Field(default=False, strict=True, description="For good. It needs the right to reset.")


@dataclass(frozen=True)
class Changed:
    targets: list[str]


class ProposalsView(EnvironmentView):
    @operation()
    def get(self, source: str, query: ProposalsQuery) -> Page[Proposal]:
        """Propose a key, load type and delta column for the Dictionary's tables that are not added yet"""
        page = query.of(
            [
                (each.schema, each.table)
                for each in bulk.candidates(self.access, source)
                if query.source_schema in (None, each.schema) and query.table in (None, each.table)
            ]
        )
        return Page(bulk.proposals(self.access, source, page.results, query.load_type), page.next)


class AddView(EnvironmentView):
    @operation(unsupported=("platforms", "change"))
    def post(self, body: NewTables) -> Accepted[Job]:
        """Add a whole schema, or some tables, as proposed"""
        return accepted(bulk.add_tables(self.access, body))


class EditView(EnvironmentView):
    @operation(unsupported=("change",))
    def post(self, body: BulkEdit) -> Accepted[Job]:
        """Change options and tags of many tables"""
        return accepted(bulk.edit_tables(self.access, body, body.options))


class PauseView(EnvironmentView):
    @operation()
    def post(self, body: BulkPause) -> Changed:
        """Pause or resume tables; only a run that names a paused table loads it"""
        return Changed(bulk.pause_tables(self.access, body, paused=body.paused))


class RemoveView(EnvironmentView):
    @operation(unsupported=("change",))
    def post(self, body: BulkRemoval) -> Accepted[Job]:
        """Stop loading many tables; their history stays unless delete_history is set"""
        return accepted(bulk.remove_tables(self.access, body, delete_history=body.delete_history))


routes = [
    path("sources/<str:source>/proposals/", ProposalsView.as_view(), name="proposals"),
    path("bulk/add/", AddView.as_view(), name="bulk-add"),
    path("bulk/edit/", EditView.as_view(), name="bulk-edit"),
    path("bulk/pause/", PauseView.as_view(), name="bulk-pause"),
    path("bulk/remove/", RemoveView.as_view(), name="bulk-remove"),
]
