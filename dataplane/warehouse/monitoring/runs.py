"""Workflow runs."""

import json
from collections.abc import Callable
from uuid import UUID

import sqlalchemy as sa

from dataplane.errors import NotFound
from dataplane.records import Page, Run, RunDetail, Status, Timeline
from dataplane.warehouse.monitoring import loads
from dataplane.warehouse.paging import page
from dataplane.warehouse.routines.totals import TOTALS, totals_by_run
from dataplane.warehouse.schema import load_log, pipelines
from dataplane.warehouse.session import Row, Session
from dataplane.warehouse.sql import seconds_between, utc_now, with_zone

RunUrl = Callable[[str], str | None]

_runtime = seconds_between(pipelines.c.StartTime, sa.func.coalesce(pipelines.c.EndTime, utc_now()))
_RUNS = sa.select(
    *pipelines.c["RunId", "Pipeline", "Status", "RequestedBy", "Request", "StartTime", "EndTime"],
    _runtime.label("Runtime"),
    *pipelines.c["ErrorMessage", "FactoryRunId", *TOTALS],
)
_ONE_RUN = _RUNS.where(pipelines.c.RunId == sa.bindparam("run"))
_TOTALS_SO_FAR = totals_by_run.where(load_log.c.RunId.in_(sa.bindparam("runs", expanding=True)))


def _runs(session: Session, rows: list[Row], run_url: RunUrl) -> list[Run]:
    open_runs = [row.RunId for row in rows if row.Tables is None]
    so_far = {run: counts for run, *counts in session.rows(_TOTALS_SO_FAR, runs=open_runs)} if open_runs else {}
    return [
        Run(
            run,
            pipeline,
            Status(status),
            by or "",
            json.loads(request or "{}"),
            with_zone(started),
            with_zone(ended),
            seconds,
            error,
            factory_run and run_url(factory_run),
            *(int(count or 0) for count in so_far.get(run, kept[: len(TOTALS)])),
        )
        for run, pipeline, status, by, request, started, ended, seconds, error, factory_run, *kept in rows
    ]


def listing(session: Session, status: str | None, cursor: str | None, limit: int, run_url: RunUrl) -> Page[Run]:
    query = _RUNS.where(loads.has_status(pipelines.c.Status, status))
    rows = page(session, query, pipelines.c.RunNumber, lambda row: row, cursor, limit, newest_first=True)
    return Page(_runs(session, rows.results, run_url), rows.next)


def summary(session: Session, run_id: UUID, run_url: RunUrl) -> Run:
    row = session.first(_ONE_RUN, run=run_id)
    if row is None:
        raise NotFound("This environment has no such run.")
    return _runs(session, [row], run_url)[0]


def detail(session: Session, run_id: UUID, run_url: RunUrl) -> RunDetail:
    # The run is read before its loads, so one that has ended never shows a load that has not.
    run = summary(session, run_id, run_url)
    return RunDetail(**vars(run), loads=loads.of_run(session, run_id), steps=loads.steps_of_run(session, run_id))


def timeline(session: Session, run_id: UUID, cursor: str | None, limit: int, run_url: RunUrl) -> Timeline:
    run = summary(session, run_id, run_url)
    return Timeline(run, loads.page_of_run(session, run_id, cursor, limit), loads.steps_of_run(session, run_id))
