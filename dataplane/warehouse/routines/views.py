"""The monitoring views that readers may query."""

import sqlalchemy as sa

from dataplane.warehouse.program import View
from dataplane.warehouse.routines.loading import load_and_table
from dataplane.warehouse.schema import MONITORING, events, load_log, pipelines, used_tables
from dataplane.warehouse.sql import MOMENT, Expr, Query, portable, seconds_between

_load = load_log.c
# PostgreSQL would read all of a view that looks at a running clock, whatever the order and limit.
runtime = seconds_between(_load.StartTime, sa.func.coalesce(_load.EndTime, portable("statement_time", type_=MOMENT)))

loads_view = View(
    MONITORING,
    "vwLoads",
    sa.select(
        *load_log.c["LoadId", "RunId"],
        pipelines.c.Pipeline,
        *used_tables.c["Source", "SourceSchema", "SourceTable"],
        *load_log.c["Target", "LoadType"],
        _load.LoadStatus.label("Status"),
        *load_log.c["PlannedAt", "StartTime", "CopiedAt", "EndTime", "ETL_Date"],
        runtime.label("Runtime"),
        seconds_between(_load.StartTime, _load.CopiedAt).label("CopyRuntime"),
        seconds_between(_load.CopiedAt, _load.EndTime).label("MergeRuntime"),
        *load_log.c["Copied", "ExpectedRows", "New", "Delta", "Closed"],
        *load_log.c["Warnings", "ErrorMessage", "UndoneBy", "UndoneAt"],
    ).select_from(load_and_table.outerjoin(pipelines, pipelines.c.RunId == _load.RunId)),
)


def _loads_since(start: Expr) -> Query:
    return sa.select(
        sa.literal("LOAD").label("Kind"),
        *load_log.c["Target", "LoadId", "RunId", "LoadType"],
        _load.LoadStatus.label("Status"),
        start.label("StartTime"),
        _load.EndTime,
        runtime.label("Runtime"),
        _load.Copied,
        _load.ErrorMessage.label("Message"),
    )


monitor_view = View(
    MONITORING,
    "vwMonitor",
    sa.union_all(
        # Apart, so that a filter on StartTime can use its index.
        _loads_since(_load.StartTime).where(_load.StartTime.is_not(None)),
        _loads_since(_load.PlannedAt).where(_load.StartTime.is_(None)),
        sa.select(
            events.c.Kind,
            used_tables.c.Target,
            *(sa.null().label(name) for name in ("LoadId", "RunId", "LoadType")),
            sa.literal("SUCCEEDED"),
            events.c.DateTime,
            events.c.DateTime.label("EndTime"),
            *(sa.null().label(name) for name in ("Runtime", "Copied")),
            events.c.Message,
        ).join_from(events, used_tables, used_tables.c.TableId == events.c.TableId),
    ),
)
