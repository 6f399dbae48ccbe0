"""What the screens and the API read, and the settings."""

from collections.abc import Iterable
from uuid import UUID

from dataplane.bulk import TableFilter, Tally
from dataplane.records import (
    Event,
    Health,
    Load,
    LoadDetail,
    Page,
    Run,
    RunDetail,
    Setting,
    Table,
    TableLine,
    TableStatus,
    Timeline,
)
from dataplane.warehouse import settings
from dataplane.warehouse.monitoring import loads, runs, tables
from dataplane.warehouse.session import Warehouse
from dataplane.warehouse.table_events import latest_events


class Monitor:
    def __init__(self, warehouse: Warehouse, run_url: runs.RunUrl) -> None:
        self._warehouse = warehouse
        self._run_url = run_url

    def health(self) -> Health:
        with self._warehouse.session() as session:
            return tables.health(session)

    def tables(self, search: str = "", status: str | None = None) -> list[TableStatus]:
        with self._warehouse.session() as session:
            return tables.tree(session, search, status)

    def outline(self, search: str = "", status: str | None = None) -> list[TableLine]:
        with self._warehouse.session() as session:
            return tables.outline(session, search, status)

    def tables_by_target(self, lines: Iterable[TableLine]) -> dict[str, TableStatus]:
        with self._warehouse.session() as session:
            return tables.by_target(session, {line.id for line in lines})

    def table_page(
        self, cursor: str | None = None, limit: int = 100, where: TableFilter | None = None
    ) -> Page[TableStatus]:
        with self._warehouse.session() as session:
            return tables.listing(session, where or TableFilter(), cursor, limit)

    def tally(self, where: TableFilter) -> Tally:
        with self._warehouse.session() as session:
            return tables.tally(session, where)

    def table(self, target: str) -> Table:
        with self._warehouse.session() as session:
            return tables.detail(session, target)

    def loads(
        self, target: str | None = None, status: str | None = None, cursor: str | None = None, limit: int = 50
    ) -> Page[Load]:
        with self._warehouse.session() as session:
            return loads.listing(
                session, tables.find(session, target).TableId if target else None, status, cursor, limit
            )

    def load(self, id: int) -> LoadDetail:
        with self._warehouse.session() as session:
            return loads.detail(session, id)

    def runs(self, status: str | None = None, cursor: str | None = None, limit: int = 50) -> Page[Run]:
        with self._warehouse.session() as session:
            return runs.listing(session, status, cursor, limit, self._run_url)

    def run(self, id: UUID) -> RunDetail:
        with self._warehouse.session() as session:
            return runs.detail(session, id, self._run_url)

    def run_summary(self, id: UUID) -> Run:
        with self._warehouse.session() as session:
            return runs.summary(session, id, self._run_url)

    def timeline(self, id: UUID, cursor: str | None, limit: int) -> Timeline:
        with self._warehouse.session() as session:
            return runs.timeline(session, id, cursor, limit, self._run_url)

    def events(self, target: str, limit: int = 50) -> list[Event]:
        with self._warehouse.session() as session:
            return latest_events(session, tables.find(session, target).TableId, limit)


class Settings:
    def __init__(self, warehouse: Warehouse) -> None:
        self._warehouse = warehouse

    def all(self) -> list[Setting]:
        with self._warehouse.session() as session:
            return settings.described(session)

    def set(self, name: str, value: str) -> Setting:
        with self._warehouse.transaction() as session:
            return settings.change(session, name, value)
