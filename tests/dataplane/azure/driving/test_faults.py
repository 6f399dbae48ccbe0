from concurrent.futures import ThreadPoolExecutor
from functools import partial
from uuid import UUID

import pytest

from dataplane.azure import requests
from dataplane.azure.publishing import Publisher
from dataplane.warehouse.routines.staging import MARKS_PER_LOAD
from dataplane.warehouse.schema import factory_requests, load_log, pipelines
from tests.dataplane.azure.driving.bench import LONG_AGO
from tests.dataplane.bench import counts

CREATE_RUN = ("POST", r"Workflow.*/createRun")
SENT = factory_requests.c.Status == "SENT"
on_postgres = pytest.mark.only_on("postgresql")


@pytest.fixture
def azure(azure):
    azure.table("id int PRIMARY KEY", "(1), (2)")
    return azure


def staged(azure):
    return azure.query(f"SELECT count(*) FROM Landing.{azure.target}")[0][0]


def test_cancelling_stops_the_factory_run(azure):
    with azure.copy_held() as copying:
        run = azure.request()
        copying()
        assert azure.plane.runs.cancel(run.id, "ann").loads[0].error_code == "cancelled"
        azure.tick()
    azure.work()
    assert [found.status for found in azure.factory_runs(run)] == ["Cancelled"]
    assert (azure.history("id"), staged(azure), counts(azure.load())) == ([], 0, (2, 2, 0, 0))


@on_postgres
@pytest.mark.parametrize("ticks", [0, 1])
def test_a_run_that_is_cancelled_early_never_reaches_the_factory(azure, ticks):
    with azure.standin.hold_runs():
        run = azure.request()
        for _ in range(ticks):
            azure.tick()
        azure.plane.runs.cancel(run.id, "ann")
    assert (azure.finished(run).error, azure.factory_runs(run)) == ("ann cancelled the run.", [])


def test_a_run_that_the_factory_started_and_lost_is_reconciled(azure):
    with azure.copy_held() as copying:
        run_id = azure.start_in_factory()
        copying()
        (load,) = azure.plane.monitor.run(UUID(run_id)).loads
        azure.query(f"INSERT INTO Landing.{azure.target} VALUES ({load.id * MARKS_PER_LOAD}, 9)")
        azure.factory.pipeline_runs.cancel(*azure.place, run_id, is_recursive=True)
    azure.work()
    run = azure.plane.monitor.run(UUID(run_id))
    assert (run.status, run.loads[0].status, staged(azure)) == ("FAILED", "FAILED", 0)
    assert "cancelled in Data Factory" in run.loads[0].error


@on_postgres
@pytest.mark.parametrize("status", [500, 0])
def test_a_run_whose_answer_got_lost_is_found_again_on_a_later_page(azure, status):
    run = azure.request()
    azure.tick()
    azure.standin.wait_for_runs()
    with azure.standin.hold_runs():
        for _ in range(azure.standin.arm.page_size):
            other = azure.factory.pipelines.create_run(*azure.place, "Direct Workflow YRES", {"Target": "none"})
            azure.standin.runs[other.run_id].cancel()
        azure.standin.faults.add(*CREATE_RUN, status=status, after=True)
        azure.until(lambda: azure.plane.monitor.run(run.id).factory_url)
    run = azure.finished(run)
    assert (counts(run.loads[0]), len(azure.factory_runs(run))) == ((2, 2, 0, 0), 1)


@on_postgres
def test_a_run_that_never_appears_fails_and_is_not_sent_again(azure):
    azure.standin.faults.add(*CREATE_RUN, status=500)
    run = azure.request()
    azure.until(lambda: azure.execute(factory_requests.select().where(factory_requests.c.RequestId == run.id, SENT)))
    azure.tick()
    assert azure.plane.monitor.run(run.id).status == "RUNNING"
    azure.execute(factory_requests.update().values(SentAt=LONG_AGO))
    run = azure.finished(run)
    assert (run.status, "does not know the run" in run.error, azure.factory_runs(run)) == ("FAILED", True, [])


@on_postgres
def test_a_throttled_run_waits_however_long_and_then_starts_once(azure):
    azure.standin.faults.add(*CREATE_RUN, status=429, times=2)
    azure.standin.faults.add("GET", "/pipelineruns/", status=429)
    run = azure.request()
    azure.execute(load_log.update().where(load_log.c.RunId == run.id).values(PlannedAt=LONG_AGO))
    azure.execute(pipelines.update().where(pipelines.c.RunId == run.id).values(StartTime=LONG_AGO))
    assert (azure.finished(run).status, len(azure.factory_runs(run))) == ("SUCCEEDED", 1)


@on_postgres
def test_a_run_that_azure_refuses_fails_with_the_reason(azure):
    azure.standin.faults.add(*CREATE_RUN, status=403)
    assert "denies Yres's app access" in azure.load().error


def test_sweeps_at_the_same_time_start_one_factory_run(azure):
    earlier, run = len(azure.standin.runs), azure.request()
    with ThreadPoolExecutor() as threads:
        ended = list(threads.map(azure.finished, [run] * 3))
    started = [found.pipeline for found in list(azure.standin.runs.values())[earlier:]]
    assert {run.status for run in ended} == {"SUCCEEDED"}
    assert (started.count("Direct Workflow YRES"), started.count(f"Catalogue YRES - {azure.name}")) == (1, 1)


@on_postgres
def test_runs_that_died_are_reconciled_while_the_storage_account_refuses(azure):
    azure.standin.faults.add("GET", "^/blobs/", status=403, times=10_000)
    azure.standin.faults.add(*CREATE_RUN, status=403, times=2)
    for _ in range(2):
        run = azure.request()
        ended = factory_requests.select().where(factory_requests.c.RequestId == run.id, ~requests.is_open)
        azure.until(partial(azure.execute, ended))
        azure.tick()
        assert azure.plane.monitor.run(run.id).status == "FAILED"


@on_postgres
def test_a_cancel_during_publishing_leaves_no_request_open(azure, monkeypatch):
    run, publish = azure.request(), Publisher.publish
    with monkeypatch.context() as patch:
        patch.setattr(Publisher, "publish", lambda self: (azure.plane.runs.cancel(run.id, "ann"), publish(self)))
        azure.tick()
    azure.tick()
    assert azure.open_requests() == []
