"""Starting and ending workflow runs, and the sweep that finishes what executors left."""

import logging
import traceback
from collections.abc import Callable
from contextlib import suppress
from uuid import UUID, uuid4

import sqlalchemy as sa

from dataplane.definitions import RunRequest
from dataplane.errors import Conflict, Invalid, YresError
from dataplane.warehouse.routines.leases import expire_load, is_expired
from dataplane.warehouse.routines.staging import TRUNCATE_STAGE, truncate_stage
from dataplane.warehouse.routines.status import (
    DIRECT_WORKFLOW,
    DYNAMIC_WORKFLOW,
    END_LOAD,
    END_WORKFLOW,
    START_WORKFLOW,
    write_load_status,
)
from dataplane.warehouse.routines.workload import NO_MATCH, free_slots, is_waiting, prepare_workload
from dataplane.warehouse.schema import is_active, load_log, pipelines, steps
from dataplane.warehouse.session import Session

logger = logging.getLogger(__name__)

CANCELLED = "cancelled"

_OPEN_RUNS = sa.select(pipelines.c.RunId).where(pipelines.c.Status == "RUNNING")
_DONE_RUNS = _OPEN_RUNS.where(~sa.exists().where(load_log.c.RunId == pipelines.c.RunId, is_active()))
_THIS_RUN_IF_DONE = _DONE_RUNS.where(pipelines.c.RunId == sa.bindparam("run"))
_DEMAND = sa.select(sa.select(sa.func.count()).where(is_waiting).scalar_subquery(), free_slots)


def start(session: Session, request: RunRequest, checked_filter: str | None, actor: str) -> UUID:
    """Plan a run's loads. A request that any of its tables refuses leaves nothing behind."""
    run_id = uuid4()
    with session.transaction(lock_wait_seconds=60):
        session.call(
            write_load_status(
                RunId=run_id,
                Step=START_WORKFLOW,
                Status="SUCCEEDED",
                Pipeline=DIRECT_WORKFLOW if request.target else DYNAMIC_WORKFLOW,
                Request=request.model_dump_json(exclude_defaults=True),
                RequestedBy=actor,
            )
        )
        session.call(
            prepare_workload(
                RunId=run_id,
                Source=request.source,
                Schema=request.source_schema,
                Table=request.table,
                Target=request.target,
                Tag=request.tag,
                LoadType=request.load_type and request.load_type.value,
                LoadFilter=checked_filter,
                AllowShrink=int(request.allow_shrink),
            )
        )
        loads = session.rows(sa.select(*load_log.c["ErrorCode", "ErrorMessage"]).where(load_log.c.RunId == run_id))
        if not loads and (request.source or request.source_schema or request.table or request.tag):
            raise Invalid(NO_MATCH)
        if refusals := [load.ErrorMessage for load in loads if load.ErrorCode]:
            others = f" {len(refusals) - 1} more tables refuse this run too." if len(refusals) > 1 else ""
            raise Invalid(refusals[0] + others, field="load_type", code="refused")
    end_if_done(session, run_id)
    return run_id


def _end(session: Session, run_id: UUID) -> None:
    session.call(write_load_status(RunId=run_id, Step=END_WORKFLOW, Status="SUCCEEDED"))


def end_if_done(session: Session, run_id: UUID) -> None:
    if session.first(_THIS_RUN_IF_DONE, run=run_id):
        _end(session, run_id)


def _unexpected(error: Exception, load_id: int) -> YresError:
    # Its text may hold row values, so that goes to the warehouse and not to this log.
    logger.error("Load %s: %s\n%s", load_id, type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
    return YresError(
        "The load stopped on an unexpected error, and changed nothing. Tell whoever operates Yres.",
        detail=f"{type(error).__name__}: {error}",
    )


def fail_load(session: Session, load_id: int, step: str, error: Exception) -> None:
    failure = error if isinstance(error, YresError) else _unexpected(error, load_id)
    log, code = failure.full_text.replace("\0", ""), failure.code
    session.call(write_load_status(LoadId=load_id, Step=step, Status="FAILED", Log=log, ErrorCode=code))


def abort(session: Session, run_id: UUID, code: str, reason: str) -> None:
    """End a run whose executor will not. The last loads go first, so that no runner starts one meanwhile."""
    unfinished = sa.select(load_log.c.LoadId).where(load_log.c.RunId == run_id, is_active())
    for (load_id,) in session.rows(unfinished.order_by(load_log.c.LoadId.desc())):
        fail_load(
            session, load_id, END_LOAD, YresError(f"{reason} This load changed nothing; run it again.", code=code)
        )
    with session.transaction():
        session.call(write_load_status(RunId=run_id, Step=END_WORKFLOW, Status="FAILED", Log=reason))
        # The procedure would only count the failed loads.
        failed = pipelines.update().where(pipelines.c.RunId == run_id, pipelines.c.Status == "FAILED")
        session.execute(failed.values(ErrorMessage=reason))


def interrupted_loads(session: Session, run_id: UUID) -> list[int]:
    """Those that started and failed, and whose executor has not cleared up after them."""
    cleared = sa.exists().where(steps.c.LoadId == load_log.c.LoadId, steps.c.Step == TRUNCATE_STAGE)
    query = sa.select(load_log.c.LoadId).where(
        load_log.c.RunId == run_id, load_log.c.LoadStatus == "FAILED", load_log.c.StartTime.is_not(None), ~cleared
    )
    return [load_id for (load_id,) in session.rows(query)]


def loads_ready(session: Session) -> int:
    """How many waiting loads could start now."""
    (demand,) = session.rows(_DEMAND)
    return max(0, int(min(demand)))


def is_idle(session: Session) -> bool:
    return session.first(_OPEN_RUNS) is None


def clear_stage(session: Session, load_id: int) -> None:
    """Best effort: rows that stay behind reach no history, and the table's next load clears them."""
    with suppress(Conflict), session.transaction(lock_wait_seconds=1):
        session.call(truncate_stage(LoadId=load_id))


def sweep(session: Session, end_sessions: Callable[[int], None]) -> None:
    for (load_id,) in session.rows(sa.select(load_log.c.LoadId).where(is_expired)):
        end_sessions(load_id)
        # One that has to wait for a lock is left to the next sweep.
        with suppress(Conflict), session.transaction(lock_wait_seconds=2):
            session.call(expire_load(LoadId=load_id))
        if session.scalar(sa.select(load_log.c.LoadStatus).where(load_log.c.LoadId == load_id)) == "FAILED":
            clear_stage(session, load_id)
    for (run_id,) in session.rows(_DONE_RUNS):
        _end(session, run_id)
