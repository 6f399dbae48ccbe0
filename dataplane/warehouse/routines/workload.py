"""Planning a run's loads, handing them out and starting them."""

import sqlalchemy as sa

from dataplane.connectors.base import RANGE_COUNT, TABLE_ROWS
from dataplane.warehouse.choosing import has_tag
from dataplane.warehouse.program import Counted, Fail, If, Lock, Native, Procedure, Read, Set
from dataplane.warehouse.routines.config import get_setting
from dataplane.warehouse.routines.extractor import extractor
from dataplane.warehouse.routines.staging import ATTEMPT, clear_landing, first_mark
from dataplane.warehouse.routines.status import DIRECT_WORKFLOW, START_LOAD, write_load_status
from dataplane.warehouse.schema import (
    LOAD_MANAGEMENT,
    WORKLOAD_LOCK,
    definitions,
    is_active_load,
    load_log,
    pipelines,
    sources,
    used_tables,
)
from dataplane.warehouse.sizes import expected_rows, range_count
from dataplane.warehouse.sql import (
    COUNT,
    FLAG,
    ID,
    INTEGER,
    MOMENT,
    NAME,
    TEXT,
    WORD,
    Var,
    add_seconds,
    concat,
    portable,
    utc_now,
)

LEASE_LOST = "This load no longer holds its table, so it changed nothing. Run it again."
RUN_ENDED = "This run has ended already, so it loads nothing. Start a new one, without a RequestId."
NO_MATCH = "No table matches, or those that do are paused. Check the names and the tag, or add or resume the table."
RANGE_NUMBER = "{{yres:range}}"
_UNPREPARED = (
    "Yres reads a file or an API before Data Factory copies it, and only does so for a run that it starts itself. "
    "Start this load from Yres."
)

_load, _changed = Var("LoadId", COUNT), Var("Changed", COUNT)
_this_load = load_log.c.LoadId == _load


def _prepare_workload() -> Procedure:
    run, override, load_filter = Var("RunId", ID), Var("LoadType", WORD), Var("LoadFilter", TEXT)
    source, schema, table, target = (Var(name, NAME) for name in ("Source", "Schema", "Table", "Target"))
    allow_shrink, tag = Var("AllowShrink", FLAG), Var("Tag", NAME)
    # Data Factory gives these two. It has no one to tell about a bad request, and its Lookup cuts a long answer.
    max_loads, by_trigger = Var("MaxLoads", INTEGER), Var("ByTrigger", FLAG)

    work, blocker = extractor.rows(load_filter, override), load_log.alias("blocker")
    filters = {source: work.c.Source, schema: work.c.SourceSchema, table: work.c.SourceTable, target: work.c.Target}
    shrink = sa.func.coalesce(allow_shrink, 0)
    is_named = sa.func.coalesce(table, target).is_not(None)
    one_named_table = is_named & (sa.func.count().over() == 1)
    overwrites = (work.c.LoadType == "OVERWRITE") & (work.c.OwnLoadType != "OVERWRITE")
    unconfirmed = "An override to OVERWRITE empties the history, so it needs one named table and allow_shrink."
    unattended = "An override to OVERWRITE empties the history, so no trigger may carry it."
    refusal = sa.func.coalesce(
        work.c.Refusal,
        sa.case(
            (overwrites & (by_trigger == 1), unattended), (overwrites & ~(one_named_table & (shrink == 1)), unconfirmed)
        ),
    )
    wanted = (
        sa.select(
            *work.c["TableId", "Target", "LoadType", "OwnLoadType"],
            refusal.label("Refusal"),
            blocker.c.LoadId.label("Blocker"),
        )
        .outerjoin_from(work, blocker, (blocker.c.TableId == work.c.TableId) & is_active_load(blocker))
        .join(used_tables, used_tables.c.TableId == work.c.TableId)
        .where(*(value.is_(None) | (column == value) for value, column in filters.items()))
        .where(tag.is_(None) | has_tag(tag), is_named | (used_tables.c.IsPaused == 0))
        .subquery("wanted")
    )
    refused, blocked = wanted.c.Refusal.is_not(None), wanted.c.Blocker.is_not(None)
    in_the_way = concat("Skipped, because load ", wanted.c.Blocker, " of this table had not finished.")
    values = {
        "RunId": run,
        "TableId": wanted.c.TableId,
        "Target": wanted.c.Target,
        "LoadType": wanted.c.LoadType,
        "Override": sa.case((wanted.c.LoadType != wanted.c.OwnLoadType, wanted.c.LoadType)),
        "LoadStatus": sa.case((refused, "FAILED"), (blocked, "SKIPPED"), else_="PLANNED"),
        "AllowShrink": shrink,
        "LoadFilter": load_filter,
        "PlannedAt": utc_now(),
        "EndTime": sa.case((refused | blocked, utc_now())),
        "ErrorCode": sa.case((refused, "refused")),
        "ErrorMessage": sa.case((refused, concat(wanted.c.Target, ": ", wanted.c.Refusal)), (blocked, in_the_way)),
    }
    plan = load_log.insert().from_select(list(values), sa.select(*values.values()).order_by(wanted.c.Target))
    this_run, its_loads = pipelines.c.RunId == run, sa.select(sa.func.count()).where(load_log.c.RunId == run)
    is_planned = load_log.c.LoadStatus == "PLANNED"
    refusals = [
        (~sa.exists().where(this_run, pipelines.c.Status == "RUNNING"), RUN_ENDED),
        (
            sa.exists().where(this_run, pipelines.c.Pipeline == DIRECT_WORKFLOW)
            & target.is_(None)
            & (_changed.is_not(None)),
            f"{DIRECT_WORKFLOW} needs a Target.",
        ),
        ((_changed == 0) & sa.func.coalesce(*filters, tag).is_not(None), NO_MATCH),
        (
            its_loads.where(is_planned).scalar_subquery() > max_loads,
            concat("Data Factory loads ", max_loads, " tables a run at most. Run one source or schema at a time."),
        ),
    ]
    return Procedure(
        LOAD_MANAGEMENT,
        "spPrepareWorkload",
        [run, source, schema, table, target, override, load_filter, allow_shrink, max_loads, by_trigger, tag],
        [_changed],
        [
            *(Set(name, sa.func.nullif(name, "")) for name in filters),
            Set(override, sa.func.upper(sa.func.nullif(override, ""))),
            Set(tag, sa.func.lower(sa.func.nullif(tag, ""))),
            Lock(WORKLOAD_LOCK),
            If(
                ~sa.exists().where(load_log.c.RunId == run),
                [
                    Counted(_changed, plan),
                    write_load_status(
                        RunId=run, Step="Get tables", Status="SUCCEEDED", Log=concat("Tables: ", _changed)
                    ),
                ],
            ),
            If(max_loads.is_not(None), [If(condition, [Fail("refused", why)]) for condition, why in refusals]),
        ],
        sa.select(load_log.c.LoadId, load_log.c.Target, sources.c.Source, sources.c.SourceType)
        .join_from(load_log, used_tables, used_tables.c.TableId == load_log.c.TableId)
        .join(sources, sources.c.SourceId == used_tables.c.SourceId)
        .where(load_log.c.RunId == run, is_planned),
    )


_running = sa.select(sa.func.count()).where(is_active_load(), load_log.c.LoadStatus == "RUNNING").scalar_subquery()
free_slots = sa.cast(get_setting.value("ParallelLoads"), INTEGER) - _running
is_waiting = is_active_load() & (load_log.c.LoadStatus == "PLANNED")


def _claim_load() -> Procedure:
    """The runner's ForEach: it hands out the oldest waiting load, under a lease, while a slot is free."""
    lease = Var("LeaseSeconds", INTEGER)
    claim = {"LoadStatus": "RUNNING", "StartTime": utc_now(), "LeaseUntil": add_seconds(utc_now(), lease)}
    return Procedure(
        LOAD_MANAGEMENT,
        "spClaimLoad",
        [lease],
        [_load],
        [
            Lock(WORKLOAD_LOCK),
            If(
                free_slots > 0,
                [
                    Read([_load], sa.select(sa.func.min(load_log.c.LoadId)).where(is_waiting)),
                    load_log.update().where(_this_load, is_waiting).values(claim),
                ],
            ),
        ],
        sa.select(load_log.c.LoadId, load_log.c.RunId).where(_this_load),
    )


def _start_load() -> Procedure:
    """Fixes a load's ETL_Date, window and query. Called again after a structure change, it fixes them anew."""
    table, load_type, load_filter = Var("TableId", INTEGER), Var("LoadType", WORD), Var("LoadFilter", TEXT)
    started, window = Var("Started", MOMENT), Var("WindowStart", NAME)
    script, now = Var("DeltaScript", TEXT), Var("Now", MOMENT)
    override, refusal = Var("Override", WORD), Var("Refusal", TEXT)
    by_factory = Var("ByFactory", FLAG)
    work, used = extractor.rows(load_filter, override), used_tables.c
    reads_part = window.is_not(None) | load_filter.is_not(None)
    after_last = portable("add_microsecond", used.LastEtlDate, type_=MOMENT)
    start = (
        load_log.update()
        .where(_this_load, is_active_load(), used.TableId == table, definitions.c.ObjectId == used.ObjectId)
        .values(
            LoadStatus="RUNNING",
            LoadType=load_type,
            StartTime=sa.func.coalesce(load_log.c.StartTime, now),
            ETL_Date=sa.case((after_last > now, after_last), else_=now),
            WindowStart=window,
            DeltaScript=script,
            Config=definitions.c.Definition,
            WatermarkBefore=used.LatestRecord,
            WatermarkEpoch=used.WatermarkEpoch,
            RowIdBefore=used.LastRowId,
            ExpectedRows=expected_rows(reads_part),
        )
    )
    description = concat(load_type, sa.case((window.is_not(None), concat(", from ", window))))
    mark = first_mark(load_log.c.LoadId)
    for_the_copy = {
        "CopyQuery": concat(used.CopyOpening, load_log.c.DeltaScript),
        "CopyClosing": used.CopyClosing,
        "CopyMapping": used.CopyMapping,
        "PreCopyScript": concat("DELETE FROM ", used.LandingTable, f" WHERE {ATTEMPT} = ", mark),
        "PreRangeScript": portable(
            "call_text", f"{LOAD_MANAGEMENT}.spStartRange", concat(_load, f", {RANGE_NUMBER}"), type_=TEXT
        ),
    }
    ranges = range_count(reads_part, has_snapshot=by_factory.is_(None))
    # Only a copy in ranges asks for the ceiling, so a table that needs it takes that way even for one range.
    at_least = sa.case(((used.CeilingIsSettled == 1) & (ranges == 1), 2), else_=ranges)
    table_rows = sa.func.coalesce(used.EstimatedRows, used.CurrentRows)
    ranges_query = sa.func.replace(
        sa.func.replace(used.RangesScript, RANGE_COUNT, concat("", ranges)),
        TABLE_ROWS,
        concat("", table_rows),
        type_=TEXT,
    )
    is_unprepared = sa.exists().where(
        _this_load, load_log.c.PreparedFrom.is_(None), used.TableId == table, used.NeedsPreparing == 1
    )
    return Procedure(
        LOAD_MANAGEMENT,
        "spStartLoad",
        [_load, by_factory],
        [table, override, load_type, load_filter, refusal, started, window, script, now, _changed],
        [
            Read(
                [table, override, load_filter, started],
                sa.select(*load_log.c["TableId", "Override", "LoadFilter", "ETL_Date"]).where(_this_load),
            ),
            # The factory takes another session for each step.
            If(by_factory.is_(None), [Native("tag_session", [_load])]),
            # A rollback or an edit may have begun before this load was planned.
            Lock(table),
            Set(now, utc_now()),
            Read(
                [load_type, refusal, window, script],
                sa.select(*work.c["LoadType", "Refusal", "WindowStart", "DeltaScript"]).where(work.c.TableId == table),
            ),
            If(load_type.is_(None), [Fail("refused", "The table was removed after this load was planned.")]),
            If(refusal.is_not(None), [Fail("refused", refusal)]),
            Counted(_changed, start),
            If(_changed == 0, [Fail("lease", LEASE_LOST)]),
            If(by_factory == 1, [If(is_unprepared, [Fail("refused", _UNPREPARED)])]),
            If(
                started.is_(None),
                [
                    write_load_status(LoadId=_load, Step=START_LOAD, Status="SUCCEEDED", Log=description),
                    If(
                        sa.exists().where(used.TableId == table, used.keepStage == 1),
                        [clear_landing(TableId=table, UpTo=_load - 1, LoadId=_load)],
                    ),
                ],
            ),
        ],
        sa.select(
            *load_log.c["LoadId", "TableId", "WindowStart", "DeltaScript", "Config", "Target"],
            mark.label("Mark"),
            *used["Layout", "EstimatedRows", "RangesNeedSnapshot"],
            at_least.label("Ranges"),
            sa.case(((at_least > 1) | (by_factory == 1), ranges_query)).label("RangesQuery"),
            *sources.c["Source", "SourceType"],
            *(sa.case((by_factory == 1, value)).label(name) for name, value in for_the_copy.items()),
        )
        .join_from(load_log, used_tables, used.TableId == load_log.c.TableId)
        .join(sources, sources.c.SourceId == used.SourceId)
        .where(_this_load),
    )


prepare_workload, claim_load, start_load = _prepare_workload(), _claim_load(), _start_load()
