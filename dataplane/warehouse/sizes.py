"""How many rows a load is expected to copy, and in how many ranges."""

from __future__ import annotations

from typing import TYPE_CHECKING

import sqlalchemy as sa

from dataplane.shapes import TableShape
from dataplane.warehouse.layout import Layout
from dataplane.warehouse.schema import used_tables
from dataplane.warehouse.sql import COUNT, INTEGER, Expr, inline

if TYPE_CHECKING:
    from dataplane.warehouse.session import Row, Session

ROWS_PER_RANGE, VALUES_PER_RANGE = 2_000_000, 100_000_000
MAX_RANGES = 500
_NEGLIGIBLE_ROWS = 10_000

_table = used_tables.c


def rows_per_range(layout: Layout) -> int:
    return min(ROWS_PER_RANGE, VALUES_PER_RANGE // len(layout.loaded))


def expected_rows(reads_part: Expr) -> Expr:
    """NULL where nothing tells. `reads_part` says that a window or a run's filter narrows the load."""
    held = sa.case(((_table.LoadType != "ADDITIONAL") & (_table.CurrentRows > 0), _table.CurrentRows))
    estimate = sa.case((_table.LoadFilter.is_(None), _table.EstimatedRows))
    return sa.case((~reads_part, sa.func.coalesce(estimate, held, type_=COUNT)))


def range_count(reads_part: Expr, has_snapshot: Expr) -> Expr:
    """1 for a load that is copied whole."""
    rows = sa.func.coalesce(expected_rows(reads_part), _table.EstimatedRows, type_=COUNT)
    wanted = (rows + _table.RowsPerRange - inline(1)) // _table.RowsPerRange
    can_split = _table.RangesScript.is_not(None) & ((_table.RangesNeedSnapshot == 0) | has_snapshot)
    count = sa.case((reads_part | ~can_split, 1), (wanted > MAX_RANGES, MAX_RANGES), (wanted > 1, wanted), else_=1)
    return sa.cast(count, INTEGER)


def follow_size(session: Session, table: Row, shape: TableShape) -> bool:
    """Keep the source's estimate where it has moved by over a tenth, so that hardly any load pays for it."""
    known, rows = table.EstimatedRows or 0, shape.estimated_rows
    if rows is None or abs(rows - known) <= max(_NEGLIGIBLE_ROWS, known // 10):
        return False
    session.execute(used_tables.update().where(_table.TableId == table.TableId).values(EstimatedRows=rows))
    return True
