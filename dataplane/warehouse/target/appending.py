"""ADDITIONAL: append the rows of the window, counted as a multiset, that history does not hold yet."""

from collections.abc import Iterator

import sqlalchemy as sa

from dataplane.warehouse.layout import Column
from dataplane.warehouse.program import Block, Counted, If
from dataplane.warehouse.sql import Expr, row_number
from dataplane.warehouse.target.batch import CURRENT, NEW, Window, insert_all, insert_versions, is_mine
from dataplane.warehouse.target.objects import Target

_MATCH, _NUMBER, _HELD = "yres$match", "yres$number", "yres$held"


def _eras(target: Target) -> Iterator[tuple[list[Column], Expr]]:
    """The columns on which stored rows are matched, with a condition for those rows; the fullest sets come first."""
    layout, loaded_at = target.layout, target.history.c.ETL_Date
    compared = [column for column in layout.loaded if column.tracked or column.delta]
    spans: dict[tuple[Column, ...], list[Expr]] = {}
    after: Expr = sa.true()
    for era in layout.eras:
        columns = tuple(column for column in compared if column.name in era.columns)
        spans.setdefault(columns, []).append(after & (loaded_at <= era.until))
        after = loaded_at > era.until
    spans.setdefault(tuple(compared), []).append(after)
    for columns in sorted(filter(None, spans), key=len, reverse=True):
        yield list(columns), sa.or_(*spans[columns])


def append(target: Target, window: Window | None) -> Block:
    landing, history, dialect = target.landing, target.history, target.dialect
    if window is None:
        return insert_all(target)
    rows = sa.select(*target.values(landing)).where(is_mine(target), window.extracts(landing)).subquery("staged")
    for number, (columns, in_era) in enumerate(_eras(target)):
        stored = sa.select(dialect.digest(history, columns).label(_MATCH))
        hashed = stored.where(target.is_current, in_era, window.extracts(history)).subquery(f"stored{number}")
        held = sa.select(hashed, sa.func.count().label(_HELD)).group_by(hashed.c[_MATCH]).subquery(f"held{number}")
        match = dialect.digest(rows, columns)
        offered = sa.select(*target.values(rows), match.label(_MATCH), row_number(match).label(_NUMBER)).subquery(
            f"offered{number}"
        )
        rows = (
            sa.select(*target.values(offered))
            .outerjoin_from(offered, held, held.c[_MATCH] == offered.c[_MATCH])
            .where(offered.c[_NUMBER] > sa.func.coalesce(held.c[_HELD], 0))
            .subquery(f"left{number}")
        )
    missing = Counted(NEW, insert_versions(target, rows, sa.literal("N")))
    return [If((CURRENT == 0) & window.start.is_(None), insert_all(target), [missing])]
