"""Comparing tables with their sources: before a run, and on a schedule for the runs that the factory starts itself."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from uuid import UUID

import sqlalchemy as sa

from dataplane.azure import chores, questions, requests
from dataplane.azure.questions import Purpose, Question
from dataplane.azure.requests import column
from dataplane.connectors import is_asked_through_factory
from dataplane.connectors.base import TableRef
from dataplane.definitions import TableDefinition
from dataplane.errors import Conflict, Unavailable, YresError
from dataplane.shapes import TableShape
from dataplane.warehouse.layout import Layout
from dataplane.warehouse.schema import definitions, load_log, sources, used_tables
from dataplane.warehouse.session import Row, Session
from dataplane.warehouse.sizes import follow_size
from dataplane.warehouse.structure.following import SCHEDULE, follow_source
from dataplane.warehouse.structure.planning import table_ref
from dataplane.warehouse.table_events import latest_events, record_event

# Azure bills each activity, and a comparison takes one for each source.
INTERVAL_SECONDS = 6 * 3600

_used = used_tables.c
TABLES = (
    sa.select(
        *used_tables.c["TableId", "Source", "SourceSchema", "SourceTable", "FileName", "Layout", "EstimatedRows"],
        *sources.c["SourceType", "Connection", "IntegrationRuntime"],
        definitions.c.Definition,
    )
    .join_from(used_tables, sources, sources.c.SourceId == _used.SourceId)
    .join(definitions, definitions.c.ObjectId == _used.ObjectId)
    .where(_used.IsActive == 1)
    .order_by(_used.TableId)
)
_ANSWERED = (column.Purpose == Purpose.SCHEDULED.value, ~requests.is_open)


def table_of(table: Row) -> TableRef:
    return table_ref(TableDefinition.model_validate_json(table.Definition))


def ask(session: Session, purpose: Purpose, tables: Iterable[Row], run_id: UUID | None = None) -> None:
    """One question for each source that only the factory can reach."""
    by_source = defaultdict(list)
    for table in tables:
        if is_asked_through_factory(table.SourceType):
            by_source[table.Source, table.SourceType].append(table_of(table))
    for (source, source_type), wanted in by_source.items():
        questions.put(session, Question(purpose=purpose, source=source, source_type=source_type, tables=wanted), run_id)


def follow(session: Session, table: Row, shapes: Mapping[tuple[str, str], TableShape], load_id: int | None) -> None:
    if (shape := shapes.get((table.SourceSchema, table.SourceTable))) is None:
        raise questions.table_gone(table.SourceSchema, table.SourceTable)
    definition, layout = TableDefinition.model_validate_json(table.Definition), Layout.model_validate_json(table.Layout)
    follow_size(session, table, shape)
    follow_source(session, load_id, definition, layout, shape)


def _is_time(session: Session) -> bool:
    last = chores.last(session, chores.COMPARE)
    return last is None or last.Age > INTERVAL_SECONDS


def is_due(session: Session) -> bool:
    return _is_time(session) or bool(requests.where(session, *_ANSWERED))


def on_schedule(session: Session) -> None:
    for request in requests.where(session, *_ANSWERED):
        if request.Status == requests.SUCCEEDED:
            _follow_unasked(session, request)
        questions.discard(session, request)
    if _is_time(session):
        with session.transaction():
            if chores.last(session, chores.COMPARE):  # The first visit only starts the clock.
                ask(session, Purpose.SCHEDULED, session.rows(TABLES))
            chores.record(session, chores.COMPARE)


def _follow_unasked(session: Session, request: Row) -> None:
    shapes, asked = questions.shapes(session, request), Question.model_validate_json(request.Subject).tables or []
    # Such a load has had a later look at the source.
    loaded_since = sa.exists().where(load_log.c.TableId == _used.TableId, load_log.c.PlannedAt > request.CreatedAt)
    for table in session.rows(TABLES.where(_used.Source == request.Source, ~loaded_since)):
        try:
            if table_of(table) in asked:
                follow(session, table, shapes, None)
        except (Conflict, Unavailable):
            continue
        except YresError as error:
            if error.full_text not in (event.message for event in latest_events(session, table.TableId, 1)):
                record_event(session, table.TableId, "STRUCTURE", error.full_text, SCHEDULE)
