"""What happened to a table besides its loads."""

import sqlalchemy as sa

from dataplane.records import Event, Page, StructureChange
from dataplane.warehouse.paging import page
from dataplane.warehouse.schema import events, used_tables
from dataplane.warehouse.session import Session
from dataplane.warehouse.sql import utc_now, with_zone


def record_event(
    session: Session, table_id: int, kind: str, message: str, actor: str, *, about_columns: bool = False
) -> None:
    event = events.insert().values(TableId=table_id, DateTime=utc_now(), Kind=kind, Message=message, Actor=actor)
    session.execute(event.values(IsAboutColumns=int(about_columns)))


def structure_changes(session: Session, cursor: str | None, limit: int) -> Page[StructureChange]:
    query = (
        sa.select(events, used_tables.c.Target)
        .join_from(events, used_tables, used_tables.c.TableId == events.c.TableId)
        .where(events.c.IsAboutColumns == 1, used_tables.c.IsActive == 1)
    )
    return page(
        session,
        query,
        events.c.EventId,
        lambda row: StructureChange(row.Target, with_zone(row.DateTime), row.Message, row.Actor),
        cursor,
        limit,
        newest_first=True,
    )


def latest_events(session: Session, table_id: int, limit: int) -> list[Event]:
    query = sa.select(events).where(events.c.TableId == table_id).order_by(events.c.EventId.desc()).limit(limit)
    return [Event(with_zone(row.DateTime), row.Kind, row.Message, row.Actor) for row in session.rows(query)]
