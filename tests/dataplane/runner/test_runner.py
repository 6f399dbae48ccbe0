"""Hard cases F4 and F5, on real Celery workers."""

import signal
from contextlib import contextmanager
from dataclasses import replace

import psycopg
import pytest

from dataplane.definitions import RunRequest
from dataplane.hosting import Names
from dataplane.runner.plane import RunnerPlane
from dataplane.warehouse.dialects.base import Login
from dataplane.warehouse.dialects.tsql.connection_strings import changed
from dataplane.warehouse.dialects.tsql.dialect import TSQL
from tests.dataplane.bench import counts

WAITING = "SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()"
# Each holds a load at one step: on the source (True) or in the warehouse, by this statement.
HOLDS = {
    "start": (False, "SELECT pg_advisory_xact_lock(1)"),
    "check structure": (True, "LOCK TABLE t"),
    "follow structure": (False, "LOCK TABLE LoadManagement.UsedColumns"),
    "copy": (False, "LOCK TABLE Landing.{target}"),
    "merge": (False, "LOCK TABLE ODS.{target} IN EXCLUSIVE MODE"),
}


def ended(bench, run):
    bench.plane.sweep()
    run = bench.plane.monitor.run(run.id)
    return run if run.status != "RUNNING" else None


@contextmanager
def held_at(bench, step, until):
    on_source, statement = HOLDS[step]
    with psycopg.connect(bench.source_db.url if on_source else bench.plane.descriptor.dsn) as holder:
        holder.execute(statement.format(target=bench.target))
        run = bench.request()
        until(lambda: (bench.source if on_source else bench.query)(WAITING) != [(0,)])
        yield run


@pytest.mark.only_on("mssql")
@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP])
def test_f4_on_sql_server_the_sessions_of_a_lost_worker_are_ended(runner, bench, until, fault):
    bench.table("id int PRIMARY KEY", "(1)")

    def tagged():
        admin = changed(runner.planes.admin_dsn, DATABASE=Names(bench.plane.descriptor.id).database)
        with replace(bench.plane.warehouse, login=Login(admin)).session() as session:
            return TSQL.tagged_sessions(session, 1)

    with held_at(bench, "check structure", until) as run:
        if not (sessions := tagged()):
            bench.needs("a session list that never misses one")
        assert len(sessions) == 1
        runner.signal_workers(fault)
        try:
            assert until(lambda: ended(bench, run)).loads[0].error_code == "lease"
            until(lambda: not tagged())
        finally:
            runner.signal_workers(signal.SIGCONT)
    again = bench.request()
    assert counts(until(lambda: ended(bench, again)).loads[0]) == (1, 1, 0, 0)


@pytest.mark.only_on("postgresql")
@pytest.mark.parametrize(
    ("step", "fault"),
    [*((step, signal.SIGKILL) for step in HOLDS), *((step, signal.SIGSTOP) for step in ("check structure", "merge"))],
)
def test_f4_a_killed_or_paused_worker_leaves_no_partial_load(runner, bench, until, step, fault):
    bench.table("id int PRIMARY KEY, v text", "(1, 'a'), (2, 'b')", delta_columns=["id"])
    first = bench.request()
    until(lambda: ended(bench, first))
    bench.source("UPDATE t SET v = 'changed' WHERE id = 1; INSERT INTO t VALUES (3, 'c')")
    if step == "follow structure":
        bench.source("ALTER TABLE t ADD extra int")

    with held_at(bench, step, until) as run:
        runner.signal_workers(fault)
        try:
            (lost,) = until(lambda: ended(bench, run)).loads
            assert bench.query(WAITING) == [(0,)]
        finally:
            runner.signal_workers(signal.SIGCONT)
    assert (lost.status, lost.error_code) == ("FAILED", "lease")
    assert (bench.history("v"), bench.state.watermark) == ([("a",), ("b",)], "2")

    again = bench.request()
    assert counts(until(lambda: ended(bench, again)).loads[0]) == (3, 1, 1, 0)
    assert bench.plane.monitor.load(lost.id).status == "FAILED"


@pytest.mark.only_on("postgresql")
def test_a_merge_that_has_warned_still_renews_its_lease(bench, until):
    bench.table("id int", "(1), (1)", keys=["id"])
    with held_at(bench, "merge", until) as run:
        lease = "SELECT LeaseUntil FROM LoadManagement.LoadLog"
        first = bench.query(lease)
        until(lambda: bench.query(lease) > first)
    assert until(lambda: ended(bench, run)).loads[0].warnings == 1


def test_f5_a_lost_or_repeated_nudge_gives_one_load(redis_server, bench, until):
    bench.table("id int", "(1)", "ADDITIONAL")
    unheard = RunnerPlane(bench.plane.descriptor, redis_server.url(8))
    run = unheard.runs.start(RunRequest(), "test")
    assert run.loads[0].status == "PLANNED"
    for _ in range(5):
        bench.plane.sweep()
    assert until(lambda: ended(bench, run)).status == "SUCCEEDED"
    assert bench.history("id") == [(1,)]
