"""Starting, estimating and cancelling runs."""

from collections.abc import Sequence
from typing import Protocol
from uuid import UUID

import sqlalchemy as sa

from dataplane.connectors import connector_class
from dataplane.definitions import RunRequest
from dataplane.errors import Conflict, Invalid
from dataplane.operations.sources import named_source
from dataplane.records import Estimate, RunDetail, Status
from dataplane.warehouse import workflow
from dataplane.warehouse.choosing import has_tag
from dataplane.warehouse.layout import Layout
from dataplane.warehouse.monitoring import runs, tables
from dataplane.warehouse.routines.extractor import has_window
from dataplane.warehouse.schema import sources, used_tables
from dataplane.warehouse.session import Row, Session, Warehouse
from dataplane.warehouse.sizes import range_count
from dataplane.warehouse.sql import Query, inline


class Executors(Protocol):
    """What runs need of their plane."""

    def wake_executors(self, loads: int) -> None: ...

    def stop_executors(self, run_id: UUID) -> None: ...

    def checked_tiers(self, request: RunRequest) -> RunRequest: ...

    def activities(self, request: RunRequest, tables: Sequence[Row]) -> int | None: ...

    def run_url(self, factory_run_id: str) -> str | None: ...


def _matching(request: RunRequest) -> Query:
    used = used_tables.c
    names = (
        (used.Source, request.source),
        (used.SourceSchema, request.source_schema),
        (used.SourceTable, request.table),
        (used.Target, request.target),
    )
    load_type = inline(request.load_type.value) if request.load_type else used.LoadType
    ranges = inline(1) if request.load_filter else range_count(has_window(load_type), has_snapshot=sa.false())
    return (
        sa.select(used.Source, sources.c.SourceType, ranges.label("Ranges"))
        .join_from(used_tables, sources, sources.c.SourceId == used.SourceId)
        .where(used.IsActive == 1, *(column == name for column, name in names if name))
        .where(has_tag(request.tag) if request.tag else sa.true())
        .where(sa.true() if request.table or request.target else used.IsPaused == 0)
    )


def _checked_filter(session: Session, request: RunRequest) -> str | None:
    if not request.load_filter:
        return None
    matches = session.rows(_matching(request).add_columns(used_tables.c.Layout).limit(2))
    if len(matches) != 1 or not (request.table or request.target):
        raise Invalid("A filter for one run needs one named table.", field="load_filter")
    columns = [column.name for column in Layout.model_validate_json(matches[0].Layout).shape.columns]
    return connector_class(matches[0].SourceType).checked_filter(request.load_filter, columns)


class Runs:
    def __init__(self, warehouse: Warehouse, executors: Executors) -> None:
        self._warehouse = warehouse
        self._executors = executors

    def _checked(self, session: Session, request: RunRequest) -> RunRequest:
        as_stored = {
            "source": request.source and named_source(session, request.source).Source,
            "target": request.target and tables.find(session, request.target).Target,
        }
        return self._executors.checked_tiers(request.model_copy(update=as_stored))

    def estimate(self, request: RunRequest) -> Estimate:
        with self._warehouse.session() as session:
            request = self._checked(session, request)
            matches = session.rows(_matching(request))
        return Estimate(len(matches), self._executors.activities(request, matches))

    def start(self, request: RunRequest, actor: str) -> RunDetail:
        with self._warehouse.session() as session:
            request = self._checked(session, request)
            run_id = workflow.start(session, request, _checked_filter(session, request), actor)
            self._executors.wake_executors(workflow.loads_ready(session))
            return runs.detail(session, run_id, self._executors.run_url)

    def cancel(self, run_id: UUID, actor: str) -> RunDetail:
        """Loads that have finished stay. The others can no longer reach history, whatever their executor does."""
        with self._warehouse.session() as session:
            if runs.detail(session, run_id, self._executors.run_url).status is not Status.RUNNING:
                raise Conflict("This run has ended already. To undo one of its loads, roll it back.")
            workflow.abort(session, run_id, workflow.CANCELLED, f"{actor} cancelled the run.")
            self._executors.stop_executors(run_id)
            return runs.detail(session, run_id, self._executors.run_url)
