from typing import Any

from django.urls import path
from pydantic import ConfigDict, Field

from controlplane.api.operations import Accepted, operation
from controlplane.api.reading import Paging
from controlplane.api.views import EnvironmentView
from controlplane.jobs.api import Job, accepted
from controlplane.tables import bulk_api, services
from dataplane.bulk import TableFilter
from dataplane.definitions import LoadType, NewTable, Strict, TableEdit
from dataplane.records import Drift, Event, Page, Table, TableStatus, Undo

MAX_EVENTS = 10_000


def _without_defaults(schema: dict[str, Any]) -> None:
    for option in schema["properties"].values():
        option.pop("default", None)


class TableChanges(TableEdit):
    """Options that are left out stay as they are."""

    model_config = ConfigDict(json_schema_extra=_without_defaults)

    load_type: LoadType = LoadType.FULL  # Makes it optional; only what was sent is used.


class TablesQuery(Paging, TableFilter):
    pass


class Removal(Strict):
    delete_history: bool = Field(default=False, description="For good. It needs the right to reset.")


class Reset(Strict):
    dry_run: bool = Field(default=False, description="Only count what would happen.")


class Rollback(Reset):
    load: int = Field(strict=True, description="The id of the first load to undo.")


class TablesView(EnvironmentView):
    @operation()
    def get(self, query: TablesQuery) -> Page[TableStatus]:
        """List the tables with their status"""
        return services.list_tables(self.access, query, query.cursor, query.limit)

    @operation(201, unsupported=("platforms", "change"))
    def post(self, body: NewTable) -> Table:
        """Add a table, and create its STAGE and HIS tables"""
        return services.add_table(self.access, body)


class TableView(EnvironmentView):
    @operation()
    def get(self, target: str) -> Table:
        """Read a table's definition, columns, size and watermark"""
        return services.get_table(self.access, target)

    @operation(unsupported=("platforms", "change"))
    def patch(self, target: str, body: TableChanges) -> Table:
        """Change some of a table's options"""
        return services.edit_table(self.access, target, body.model_dump(exclude_unset=True))

    @operation(unsupported=("change",))
    def delete(self, target: str, query: Removal) -> None:
        """Stop loading a table; its history stays unless delete_history is set"""
        services.remove_table(self.access, target, delete_history=query.delete_history)


class DriftView(EnvironmentView):
    @operation()
    def get(self, target: str) -> Drift:
        """Ask the source how its columns differ from the table's"""
        return services.drift(self.access, target)


class EventsView(EnvironmentView):
    @operation()
    def get(self, target: str, query: Paging) -> Page[Event]:
        """List a table's structure changes, rollbacks and resets, newest first"""
        return query.of(services.list_events(self.access, target, min(query.reach, MAX_EVENTS)))


class RollbackView(EnvironmentView):
    @operation()
    def post(self, target: str, body: Rollback) -> Undo | Accepted[Job]:
        """Undo a load and every later one"""
        if body.dry_run:
            return services.preview_rollback(self.access, target, body.load)
        return accepted(services.roll_back(self.access, target, body.load))


class ResetView(EnvironmentView):
    @operation()
    def post(self, target: str, body: Reset) -> Undo | Accepted[Job]:
        """Empty a table's history and clear its watermark"""
        if body.dry_run:
            return services.preview_reset(self.access, target)
        return accepted(services.reset(self.access, target))


routes = [
    path("tables/", TablesView.as_view(), name="tables"),
    path("tables/<str:target>/", TableView.as_view(), name="table"),
    path("tables/<str:target>/drift/", DriftView.as_view(), name="drift"),
    path("tables/<str:target>/events/", EventsView.as_view(), name="events"),
    path("tables/<str:target>/rollback/", RollbackView.as_view(), name="rollback"),
    path("tables/<str:target>/reset/", ResetView.as_view(), name="reset"),
    *bulk_api.routes,
]
