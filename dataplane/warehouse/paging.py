"""Keyset paging, so that a late page costs what the first one does."""

import re
from collections.abc import Callable

import sqlalchemy as sa

from dataplane.errors import Invalid
from dataplane.records import Item, Page
from dataplane.warehouse.session import Row, Session
from dataplane.warehouse.sql import COUNT, Expr, Query


def position(cursor: str) -> int:
    if not re.fullmatch(r"[0-9]{1,18}", cursor):
        raise Invalid("That cursor is not from this list. Follow `next`, or leave it out.", field="cursor")
    return int(cursor)


def page(
    session: Session,
    query: Query,
    key: Expr,
    record: Callable[[Row], Item],
    cursor: str | None,
    limit: int,
    *,
    newest_first: bool = False,
) -> Page[Item]:
    if cursor:
        last = sa.literal(position(cursor), COUNT)
        query = query.where(key < last if newest_first else key > last)
    rows = session.rows(
        query.add_columns(key.label("Cursor")).order_by(key.desc() if newest_first else key).limit(limit + 1)
    )
    return Page([record(row) for row in rows[:limit]], str(rows[limit - 1].Cursor) if len(rows) > limit else None)
