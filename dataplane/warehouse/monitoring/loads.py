"""Loads and their steps."""

import json
from collections.abc import Sequence
from typing import Any
from uuid import UUID

import sqlalchemy as sa

from dataplane.errors import Invalid, NotFound
from dataplane.records import Load, LoadBrief, LoadDetail, Page, Status, Step
from dataplane.warehouse.monitoring import progress
from dataplane.warehouse.paging import page, position
from dataplane.warehouse.routines.loading import load_and_table
from dataplane.warehouse.routines.views import runtime
from dataplane.warehouse.schema import is_load, load_log, steps, used_tables
from dataplane.warehouse.session import Row, Session
from dataplane.warehouse.sql import Expr, inline, with_zone
from dataplane.warehouse.undo import in_effect

_load = load_log.c
_can_roll_back = in_effect & (_load.LoadId > used_tables.c.RollbackFloor) & (used_tables.c.IsActive == 1)
_BRIEF = (
    *load_log.c["LoadId", "Target", "LoadStatus", "LoadType", "Copied", "New", "Delta", "Closed"],
    *load_log.c["ErrorMessage", "ErrorCode", "Warnings"],
    *progress.COLUMNS,
)
_LOADS = sa.select(
    *_BRIEF,
    *load_log.c["RunId", "PlannedAt", "StartTime", "EndTime"],
    runtime.label("Runtime"),
    *load_log.c["UndoneBy", "UndoneAt"],
    sa.case((_can_roll_back, 1), else_=0).label("CanRollBack"),
).select_from(load_and_table)
_in_run = _load.RunId == sa.bindparam("run")
_OF_RUN = sa.select(*_BRIEF).where(_in_run).order_by(_load.Target)
_urgency = sa.case({"FAILED": 0, "RUNNING": 1}, value=_load.LoadStatus, else_=2)
_URGENT_FIRST = sa.select(_load.LoadId).where(_in_run).order_by(_urgency, _load.Target)
_STEPS = sa.select(*steps.c["Step", "DateTime", "Status", "Log", "Rows"]).order_by(steps.c.StepId)
_STEPS_OF_LOAD = _STEPS.where(steps.c.LoadId == sa.bindparam("load"))
_STEPS_OF_RUN = _STEPS.where(steps.c.LoadId.is_(None), steps.c.RunId == sa.bindparam("run"))
_STATUS = dict(Status.__members__)


def has_status(column: Expr, status: str | None) -> Expr:
    if status and status not in _STATUS:
        raise Invalid("A status is PLANNED, RUNNING, SUCCEEDED, FAILED or SKIPPED.", field="status")
    return column == inline(str(status)) if status else sa.true()


def _brief_fields(row: Sequence[Any]) -> tuple[Any, ...]:
    """By position, which takes a run of 2,000 loads a fraction of the time that names do."""
    id_, target, status, load_type, copied, new, delta, closed, error, code, warnings, seconds, expected, end = row
    so_far = progress.progress(copied, seconds, expected, end)
    return id_, target, _STATUS[status], load_type, copied, new, delta, closed, error, code, warnings, so_far


def _record(row: Row) -> Load:
    run, planned, started, ended, seconds, undone_by, undone_at, can_roll_back, *_ = row[len(_BRIEF) :]
    times = with_zone(planned), with_zone(started), with_zone(ended), seconds
    rest: tuple[Any, ...] = run, *times, undone_by, with_zone(undone_at), bool(can_roll_back)
    return Load(*_brief_fields(row[: len(_BRIEF)]), *rest)


def _steps(rows: Sequence[Row]) -> tuple[Step, ...]:
    return tuple(Step(step, with_zone(at), _STATUS[status], log or "", count) for step, at, status, log, count in rows)


def steps_of_run(session: Session, run_id: UUID) -> tuple[Step, ...]:
    return _steps(session.rows(_STEPS_OF_RUN, run=run_id))


def listing(session: Session, table_id: int | None, status: str | None, cursor: str | None, limit: int) -> Page[Load]:
    query = _LOADS.where(has_status(_load.LoadStatus, status))
    if table_id is not None:
        # One table may have a thousand times the loads of another, so no plan suits both.
        query = query.where(_load.TableId == inline(table_id))
    return page(session, query, _load.LoadId, _record, cursor, limit, newest_first=True)


def of_run(session: Session, run_id: UUID) -> tuple[LoadBrief, ...]:
    return tuple(LoadBrief(*_brief_fields(row)) for row in session.rows(_OF_RUN, run=run_id))


def page_of_run(session: Session, run_id: UUID, cursor: str | None, limit: int) -> Page[Load]:
    start = position(cursor) if cursor else 0
    chosen = _URGENT_FIRST.offset(start).limit(limit + 1)
    rows = session.rows(_LOADS.where(_load.LoadId.in_(chosen)).order_by(_urgency, _load.Target), run=run_id)
    return Page([_record(row) for row in rows[:limit]], str(start + limit) if len(rows) > limit else None)


def detail(session: Session, load_id: int) -> LoadDetail:
    extra = load_log.c[
        "ETL_Date", "DeltaScript", "Config", "LoadFilter", "AllowShrink", "WatermarkBefore", "WatermarkAfter"
    ]
    row = session.first(_LOADS.add_columns(*extra).where(is_load(load_id)))
    if row is None:
        raise NotFound("This environment has no such load.")
    return LoadDetail(
        **vars(_record(row)),
        steps=_steps(session.rows(_STEPS_OF_LOAD, load=load_id)),
        etl_date=with_zone(row.ETL_Date),
        script=row.DeltaScript or "",
        settings=json.loads(row.Config or "{}"),
        load_filter=row.LoadFilter or "",
        allow_shrink=bool(row.AllowShrink),
        watermark_before=row.WatermarkBefore,
        watermark_after=row.WatermarkAfter,
    )
