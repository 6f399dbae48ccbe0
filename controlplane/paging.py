"""Pages of the control plane's own rows, and of short lists."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from django.db.models import Model, QuerySet

from dataplane.records import Page
from dataplane.warehouse.paging import position

Row = TypeVar("Row", bound=Model)
Item = TypeVar("Item")


def newest_first(rows: QuerySet[Row], record: Callable[[Row], Item], cursor: str | None, limit: int) -> Page[Item]:
    if cursor:
        rows = rows.filter(pk__lte=position(cursor))
    found = list(rows.order_by("-pk")[: limit + 1])
    return Page([record(row) for row in found[:limit]], str(found[limit].pk) if len(found) > limit else None)


def slice_of(items: Sequence[Item], cursor: str | None, limit: int) -> Page[Item]:
    start = position(cursor) if cursor else 0
    end = start + limit
    return Page(list(items[start:end]), str(end) if end < len(items) else None)
