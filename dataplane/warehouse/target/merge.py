"""A target's own merge procedure, to which spHIS_InsertAndUpdate dispatches."""

import sqlalchemy as sa

from dataplane.warehouse import names
from dataplane.warehouse.program import Fail, If, Native, Procedure, Read, Set, Statement
from dataplane.warehouse.routines.loading import (
    COPIED,
    LOAD,
    MERGE_PARAMETERS,
    SOURCE_CLOCK,
    finish_load,
    load_and_table,
)
from dataplane.warehouse.schema import LOAD_MANAGEMENT, load_log, used_tables
from dataplane.warehouse.sql import Expr, add_seconds, concat
from dataplane.warehouse.target import batch, repeats, versioning
from dataplane.warehouse.target.appending import append
from dataplane.warehouse.target.batch import CLOSED, CURRENT, DELTA, NEW, STAGED, WATERMARK
from dataplane.warehouse.target.objects import Target

_UNKNOWN_CLOCK_SECONDS = 12 * 3600  # No time zone is further behind UTC.

_CONTEXT = {
    batch.LOAD_TYPE: load_log.c.LoadType,
    batch.ETL_DATE: load_log.c.ETL_Date,
    batch.FILTERED: sa.case((load_log.c.LoadFilter.is_(None), 0), else_=1),
    batch.WINDOW_TEXT: load_log.c.WindowStart,
    batch.HORIZON: sa.func.coalesce(SOURCE_CLOCK, add_seconds(load_log.c.StartTime, -_UNKNOWN_CLOCK_SECONDS)),
    batch.RANGES: load_log.c.Ranges,
    batch.CEILING: load_log.c.DeltaCeiling,
    batch.LAST_ROW_ID: used_tables.c.LastRowId,
    WATERMARK: used_tables.c.LatestRecord,
    CURRENT: used_tables.c.CurrentRows,
}


def merge_procedure(target: Target) -> Procedure:
    layout, landing = target.layout, target.landing
    window = batch.Window(target) if layout.deltas else None
    measured = {STAGED: sa.func.count(), **({window.highest: window.highest_of(landing)} if window else {})}
    incomplete = concat(
        "STAGE holds ", STAGED, " rows of this load, but ", COPIED, " were copied. Nothing was changed; run it again."
    )
    searched = [
        target.row_id,
        target.history.c.IsCurrent,
        *target.values(target.history, [*layout.keys, *layout.deltas]),
    ]
    statistics: Expr = sa.literal_column(
        ", ".join(dict.fromkeys(target.dialect.name(column.name) for column in searched))
    )
    body: list[Statement] = [
        Read(
            list(_CONTEXT), sa.select(*_CONTEXT.values()).select_from(load_and_table).where(load_log.c.LoadId == LOAD)
        ),
        *(Set(count, 0) for count in (NEW, DELTA, CLOSED)),
        Read(list(measured), sa.select(*measured.values()).select_from(landing).where(batch.is_mine(target))),
        If(COPIED.is_(None) | (STAGED != COPIED), [Fail("incomplete", incomplete)]),
        *([Set(window.start, window.parsed(batch.WINDOW_TEXT))] if window else []),
        *repeats.resolve_repeats(target, window),
        *(window.raise_watermark() if window else []),
        *(append if layout.appends else versioning.version)(target, window),
        If(NEW + DELTA > 0, [batch.log_step("Insert versions", NEW + DELTA)]),
        # The next load may come before the server has noticed that the table grew.
        If((NEW + DELTA) * 5 > CURRENT, [Native("analyze", [target.history, statistics])]),
        finish_load(LoadId=LOAD, Copied=COPIED, New=NEW, Delta=DELTA, Closed=CLOSED, Watermark=WATERMARK),
    ]
    variables = [*_CONTEXT, *measured, NEW, DELTA, CLOSED, *repeats.VARIABLES, *versioning.VARIABLES]
    name = names.fitted(layout.target, prefix="spMerge$")
    return Procedure(
        LOAD_MANAGEMENT, name, MERGE_PARAMETERS, [*variables, *([window.start] if window else [])], body, bulk=True
    )
