"""What Data Factory calls. It bills each call, so one takes several of the runner's steps. All may be repeated."""

import sqlalchemy as sa

from dataplane.warehouse.program import Block, Counted, Fail, If, Lock, Native, Procedure, Read, Set
from dataplane.warehouse.routines.loading import load_dwh
from dataplane.warehouse.routines.ranges import copied_in_ranges
from dataplane.warehouse.routines.staging import TRUNCATE_STAGE, truncate_stage
from dataplane.warehouse.routines.status import (
    COPY,
    END_LOAD,
    END_WORKFLOW,
    LOAD_DWH,
    START_LOAD,
    START_WORKFLOW,
    write_load_status,
)
from dataplane.warehouse.routines.workload import RUN_ENDED
from dataplane.warehouse.schema import LOAD_MANAGEMENT, MONITORING, is_active, load_log, pipelines, steps
from dataplane.warehouse.sql import COUNT, ID, INTEGER, MOMENT, NAME, TEXT, WORD, Expr, Var, concat, portable, utc_now

# A refusal reads `[code] cause`, and the factory wraps its own words around that.
ERROR_CODES = ("source", "refused", "lease", "archiving", "incomplete", "duplicate_keys", "shrink")
_LONGEST_ERROR = 8000

_run, _factory_run, _error = Var("RunId", ID), Var("FactoryRunId", NAME), Var("Error", TEXT)
_pipeline, _by, _changed = Var("Pipeline", NAME), Var("RequestedBy", NAME), Var("Changed", COUNT)
_load, _copied, _table = Var("LoadId", COUNT), Var("Copied", COUNT), Var("TableId", INTEGER)
_code, _step, _status = Var("ErrorCode", WORD), Var("Step", NAME), Var("Status", WORD)

_this_load = load_log.c.LoadId == _load
_is_its_run = (pipelines.c.RunId == _run) & (sa.func.coalesce(pipelines.c.FactoryRunId, _factory_run) == _factory_run)


def _place(text: Expr | str) -> Expr:
    return portable("position", _error, text, type_=INTEGER)


_cause_from = _place(concat("[", _code, "] ")) + sa.func.char_length(_code) + 3
_unwrap_error: Block = [
    Set(_code, sa.case(*((_place(f"[{code}] ") > 0, code) for code in ERROR_CODES))),
    Set(_error, sa.func.substring(_error, sa.cast(sa.func.coalesce(_cause_from, 1), INTEGER), _LONGEST_ERROR)),
]

_hold_table: Block = [
    Read([_table], sa.select(load_log.c.TableId).where(_this_load)),
    Lock(_table),
    Read([_status], sa.select(load_log.c.LoadStatus).where(_this_load)),
]

start_workflow = Procedure(
    MONITORING,
    "spStartWorkflow",
    [_run, _factory_run, _pipeline, _by],
    [_changed],
    [
        write_load_status(RunId=_run, Step=START_WORKFLOW, Status="SUCCEEDED", Pipeline=_pipeline, RequestedBy=_by),
        Counted(
            _changed,
            pipelines.update().where(_is_its_run, pipelines.c.Status == "RUNNING").values(FactoryRunId=_factory_run),
        ),
        If(
            _changed == 0,
            [
                If(
                    sa.exists().where(pipelines.c.RunId == _run, pipelines.c.Status == "RUNNING"),
                    [
                        Fail(
                            "refused", "Another run of the factory has taken this RequestId, so this one loads nothing."
                        )
                    ],
                    [Fail("refused", RUN_ENDED)],
                )
            ],
        ),
    ],
)

_origin, _now = Var("Origin", NAME), Var("Now", MOMENT)
_read_load = Read([_run, _origin], sa.select(load_log.c.RunId, load_log.c.PreparedFrom).where(_this_load))
_or_ranges = If(_copied.is_(None), [Set(_copied, copied_in_ranges(_load))])

# spWriteLoadStatus would lock the load's row for as long as the merge takes, and a cancel would wait for both.
_merge: Block = [
    _or_ranges,
    _read_load,
    Set(_now, utc_now()),
    steps.insert()
    .inline()
    .values(RunId=_run, LoadId=_load, Step=COPY, DateTime=_now, Status="SUCCEEDED", Log=_origin, Rows=_copied),
    load_dwh(LoadId=_load, Copied=_copied),
    load_log.update().where(_this_load).values(CopiedAt=_now),
]

load_copied = Procedure(
    LOAD_MANAGEMENT,
    "spLoadCopied",
    [_load, _copied],
    [_table, _status, _run, _origin, _now],
    [
        Native("tag_session", [_load]),
        *_hold_table,
        If(_status != "SUCCEEDED", _merge),
        Native("tag_session", [None]),
    ],
)

# `Copied` is NULL unless the table was copied whole.
fail_load = Procedure(
    LOAD_MANAGEMENT,
    "spFailLoad",
    [_load, _error, _copied],
    [_code, _step, _run, _origin],
    [
        _or_ranges,
        Read(
            [_step],
            sa.select(
                sa.case((load_log.c.ETL_Date.is_(None), START_LOAD), (_copied.is_(None), COPY), else_=LOAD_DWH)
            ).where(_this_load, is_active()),
        ),
        *_unwrap_error,
        If(_code.is_(None) & (_place("'Source' side") > 0), [Set(_code, "source")]),
        # A failed merge took this step's record with it.
        If(
            _step == LOAD_DWH,
            [_read_load, write_load_status(LoadId=_load, Step=COPY, Status="SUCCEEDED", Log=_origin, Rows=_copied)],
        ),
        If(
            _step.is_not(None),
            [write_load_status(LoadId=_load, Step=_step, Status="FAILED", Log=_error, ErrorCode=_code)],
        ),
    ],
)

end_load = Procedure(
    LOAD_MANAGEMENT,
    "spEndLoad",
    [_load, _error],
    [_table, _status],
    [
        *_hold_table,
        fail_load(LoadId=_load, Error=_error),
        If(
            ~sa.exists().where(steps.c.LoadId == _load, steps.c.Step == TRUNCATE_STAGE),
            [
                truncate_stage(LoadId=_load),
                If(_status == "SUCCEEDED", [write_load_status(LoadId=_load, Step=END_LOAD, Status=_status)]),
            ],
        ),
    ],
)

end_workflow = Procedure(
    MONITORING,
    "spEndWorkflow",
    [_run, _factory_run, _error],
    [_code, _status],
    [
        Set(_status, sa.case((_error != "", "FAILED"), else_="SUCCEEDED")),
        *_unwrap_error,
        If(
            sa.exists().where(_is_its_run),
            [write_load_status(RunId=_run, Step=END_WORKFLOW, Status=_status, Log=sa.func.nullif(_error, ""))],
        ),
    ],
    sa.select(
        sa.func.coalesce(sa.func.max(pipelines.c.Status), "FAILED", type_=WORD).label("Status"),
        sa.func.coalesce(sa.func.max(pipelines.c.ErrorMessage), _error, type_=TEXT).label("Message"),
    ).where(_is_its_run),
)

ROUTINES = (start_workflow, load_copied, fail_load, end_load, end_workflow)
