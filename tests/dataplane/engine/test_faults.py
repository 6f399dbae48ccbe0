"""Hard cases F1, F3, F6 and F7, and the checks that keep a bad batch out of history."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from controlplane.local.postgres import PostgresServer
from dataplane.errors import YresError
from dataplane.warehouse.routines.loading import load_dwh
from dataplane.warehouse.routines.staging import MARKS_PER_LOAD
from dataplane.warehouse.routines.workload import start_load
from dataplane.warehouse.session import Session
from tests.dataplane.bench import Bench, Planes, counts

DYING_VIEW = """
CREATE TABLE fuse AS SELECT -1 AS at;
CREATE VIEW t AS SELECT n AS id, repeat('x', 200) || (SELECT at FROM fuse) AS v FROM generate_series(1, 20000) n
WHERE CASE WHEN n = (SELECT at FROM fuse) THEN pg_terminate_backend(pg_backend_pid()) ELSE true END
"""


@pytest.mark.parametrize("load_type", ["OVERWRITE", "IMAGE"])
def test_f1_a_source_that_dies_halfway_changes_nothing(bench, load_type):
    bench.source(DYING_VIEW)
    bench.add("t", load_type, keys=["id"], delta_columns=["id"])
    bench.load()
    before = bench.history("RowHash, IsCurrent"), bench.state.watermark
    failed = bench.load("UPDATE fuse SET at = 15000")
    assert (failed.status, failed.error_code) == ("FAILED", "source")
    assert (bench.history("RowHash, IsCurrent"), bench.state.watermark) == before
    assert bench.load("UPDATE fuse SET at = -2").copied == 20000


def test_f3_of_twenty_requests_one_is_planned(bench):
    bench.table("id int PRIMARY KEY", "(1)")
    # Babelfish spends seconds on the first call in each session, while the others wait for its lock.
    with ThreadPoolExecutor(20 if bench.on_postgres else 3) as pool:
        runs = list(pool.map(lambda _: bench.request(), range(20)))
        list(pool.map(lambda _: bench.work(), range(5)))
    done, *skipped = sorted(bench.plane.monitor.loads(bench.target).results, key=lambda load: load.id)
    assert counts(done) == (1, 1, 0, 0)
    assert [(load.status, f"load {done.id} " in load.error) for load in skipped] == [("SKIPPED", True)] * 19
    assert {bench.plane.monitor.run(run.id).status for run in runs} == {"SUCCEEDED"}


def test_f6_a_crash_between_copy_and_merge_merges_nothing(tmp_path, redis_server, source_db, monkeypatch):
    server = PostgresServer(tmp_path / "server", durable=True)
    server.start()
    try:
        bench = Bench(Planes(server.url(), redis_server.url(), tmp_path).new(), source_db)
        bench.table("id int PRIMARY KEY", "(1), (2)", delta_columns=["id"])
        bench.load()
        call = Session.call

        def crash_before_merge(session, what):
            if what.procedure is not load_dwh:
                return call(session, what)
            server.crash()
            server.start()
            # The worst case: an executor that reconnects and carries on.
            session.connection.invalidate()
            with bench.plane.warehouse.session() as again:
                return call(again, what)

        with monkeypatch.context() as patch:
            patch.setattr(Session, "call", crash_before_merge)
            patch.setattr("dataplane.warehouse.connections._TRUSTED_SECONDS", 0)
            failed = bench.load("INSERT INTO t VALUES (3)", allow_shrink=True)
        assert "STAGE holds 0 rows of this load, but 3 were copied" in failed.error
        assert (bench.current("id"), bench.state.watermark) == ([(1,), (2,)], "2")
        assert counts(bench.load()) == (3, 1, 0, 0)
    finally:
        server.stop()


@pytest.mark.only_on("postgresql")
def test_f7_a_reader_across_an_overwrite_never_sees_an_empty_table(bench):
    table = bench.table("id int PRIMARY KEY, v text", "(1, 'old')", "OVERWRITE")
    bench.load()
    read = f"SELECT v FROM {table.history_table}"
    with psycopg.connect(bench.plane.descriptor.dsn) as early, psycopg.connect(bench.plane.descriptor.dsn) as late:
        early.isolation_level = late.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        early.execute(read)
        late.execute("SELECT 1")
        assert bench.load("UPDATE t SET v = 'new'").status == "SUCCEEDED"
        assert early.execute(read).fetchall() == late.execute(read).fetchall() == [("old",)]
    assert bench.current("v") == [("new",)]


def test_rows_of_another_attempt_never_reach_history(bench):
    bench.table("id int PRIMARY KEY", "(1)")
    earlier = bench.load()
    bench.query(f"INSERT INTO Landing.{bench.target} VALUES ({earlier.id * MARKS_PER_LOAD}, 666)")
    assert counts(bench.load()) == (1, 0, 0, 0)
    assert (bench.current("id"), bench.query(f"SELECT * FROM Landing.{bench.target}")) == ([(1,)], [])


@pytest.mark.parametrize(
    ("obstacle", "code"),
    [
        (f"INSERT INTO Landing.{{target}} VALUES ({{load}} * {MARKS_PER_LOAD}, 1)", "incomplete"),
        ("UPDATE LoadManagement.LoadLog SET LeaseUntil = '2020-01-01' WHERE LoadId = {load}", "lease"),
        (
            """INSERT INTO LoadManagement.LoadLog (RunId, TableId, Target, LoadType, LoadStatus, AllowShrink, PlannedAt)
            SELECT RunId, TableId, Target, 'ARCHIVING', 'RUNNING', AllowShrink, PlannedAt FROM LoadManagement.LoadLog
            WHERE LoadId = {load}""",
            "archiving",
        ),
    ],
    ids=["copied twice", "lease ran out", "archiving"],
)
def test_the_merge_checks_before_it_writes(own_bench, obstacle, code):
    bench = own_bench
    bench.table("id int PRIMARY KEY")
    (load,) = bench.request().loads
    with bench.plane.warehouse.session() as session:
        session.call(start_load(LoadId=load.id))
        bench.query(f"INSERT INTO Landing.{bench.target} VALUES ({load.id * MARKS_PER_LOAD}, 1)")
        bench.query(obstacle.format(target=bench.target, load=load.id))
        with pytest.raises(YresError) as refusal:
            session.call(load_dwh(LoadId=load.id, Copied=1))
    assert (refusal.value.code, bench.history()) == (code, [])


def test_one_failing_table_does_not_stop_the_others(bench):
    for name in ("a", "b", "c"):
        bench.table("id int PRIMARY KEY", "(1)", name=name)
    bench.source("DROP TABLE b")
    run = bench.request(target=None, source=bench.name.upper())
    bench.work()
    run = bench.plane.monitor.run(run.id)
    assert {load.target[-1]: load.status for load in run.loads} == {"a": "SUCCEEDED", "b": "FAILED", "c": "SUCCEEDED"}
    assert (run.status, run.error, run.pipeline) == ("FAILED", "1 of 3 loads failed.", "Dynamic Workflow YRES")
    assert [step.step for step in run.steps] == ["Start workflow", "Get tables", "End workflow"]
