"""spWriteLoadStatus: every step is logged here, and a load or run ends here."""

import sqlalchemy as sa

from dataplane.warehouse.program import Block, Counted, If, Native, Procedure, Read, Set
from dataplane.warehouse.routines.totals import keep_totals
from dataplane.warehouse.schema import MONITORING, is_active, load_log, pipelines, steps, used_tables
from dataplane.warehouse.sql import COUNT, ID, INTEGER, NAME, TEXT, WORD, Var, concat, count_if, utc_now

DYNAMIC_WORKFLOW, DIRECT_WORKFLOW = "Dynamic Workflow YRES", "Direct Workflow YRES"
START_WORKFLOW, END_WORKFLOW = "Start workflow", "End workflow"
START_LOAD, COPY, LOAD_DWH, END_LOAD = "Start load", "Copy to STAGE", "Load DWH", "End load"

_run, _load, _step, _status = Var("RunId", ID), Var("LoadId", COUNT), Var("Step", NAME), Var("Status", WORD)
_log, _rows, _code = Var("Log", TEXT), Var("Rows", COUNT), Var("ErrorCode", WORD)
_pipeline, _request, _by = Var("Pipeline", NAME), Var("Request", TEXT), Var("RequestedBy", NAME)
_changed, _failed, _table = Var("Changed", COUNT), Var("Failed", COUNT), Var("TableId", INTEGER)

_this_load = load_log.update().where(load_log.c.LoadId == _load)
# Counted at the end: a merge that touched its LoadLog row earlier would block the renewal of its own lease.
_warnings = sa.select(sa.func.count()).where(steps.c.LoadId == _load, steps.c.Status == "WARNING").scalar_subquery()
_failure = {"LoadStatus": "FAILED", "EndTime": utc_now(), "ErrorCode": sa.func.coalesce(_code, "error")}

_cut_short = concat(
    "The run ended before this load did. Nothing was changed; run it again.", sa.case((_log != "", concat(" ", _log)))
)

_start_workflow: Block = [
    Counted(
        _changed,
        pipelines.insert().from_select(
            ["RunId", "Pipeline", "Status", "RequestedBy", "Request", "StartTime"],
            sa.select(_run, _pipeline, sa.literal("RUNNING"), _by, _request, utc_now()).where(
                ~sa.exists().where(pipelines.c.RunId == _run)
            ),
        ),
    )
]

_end_workflow: Block = [
    load_log.update().where(load_log.c.RunId == _run, is_active()).values(**_failure, ErrorMessage=_cut_short),
    Read(
        [_rows, _failed],
        sa.select(sa.func.count(), count_if(load_log.c.LoadStatus == "FAILED")).where(load_log.c.RunId == _run),
    ),
    If(_failed > 0, [Set(_status, "FAILED"), Set(_log, concat(_failed, " of ", _rows, " loads failed."))]),
    Set(_rows, None),
    Counted(
        _changed,
        pipelines.update()
        .where(pipelines.c.RunId == _run, pipelines.c.Status == "RUNNING")
        .values(Status=_status, EndTime=utc_now(), ErrorMessage=sa.case((_status == "FAILED", _log))),
    ),
    keep_totals(_run),
]

_remember_outcome = (
    used_tables.update()
    .where(used_tables.c.TableId == _table)
    .values(RecentLoads=sa.func.right(concat(used_tables.c.RecentLoads, sa.func.left(_status, 1)), 10))
)

_load_step: Block = [
    Read([_run, _table], sa.select(load_log.c.RunId, load_log.c.TableId).where(load_log.c.LoadId == _load)),
    If(
        _status == "FAILED",
        [
            Counted(_changed, _this_load.where(is_active()).values(**_failure, ErrorMessage=_log, Warnings=_warnings)),
            If(_changed > 0, [_remember_outcome]),
        ],
    ),
    If(
        (_status == "SUCCEEDED") & (_step == COPY),
        [_this_load.where(is_active()).values(Copied=_rows, CopiedAt=utc_now())],
    ),
    If(
        (_status == "SUCCEEDED") & (_step == LOAD_DWH),
        [_this_load.values(LoadStatus="SUCCEEDED", EndTime=utc_now(), Warnings=_warnings), _remember_outcome],
    ),
    If(_step == END_LOAD, [Native("tag_session", [None])]),
]

write_load_status = Procedure(
    MONITORING,
    "spWriteLoadStatus",
    [_run, _load, _step, _status, _log, _rows, _code, _pipeline, _request, _by],
    [_changed, _failed, _table],
    [
        # A repeated start or end changes nothing, and is not logged again.
        Set(_changed, 1),
        If(_step == START_WORKFLOW, _start_workflow),
        If(_step == END_WORKFLOW, _end_workflow),
        If(_load.is_not(None), _load_step),
        If(
            _changed > 0,
            [
                steps.insert()
                .inline()
                .values(RunId=_run, LoadId=_load, Step=_step, DateTime=utc_now(), Status=_status, Log=_log, Rows=_rows)
            ],
        ),
    ],
)
