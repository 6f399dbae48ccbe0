from collections import Counter

from dataplane.definitions import RunRequest
from tests.dataplane.bench import counts
from tests.support.chinook import CHANGES, columns_by_table


def versions(bench, table, columns):
    """Everything but the moments and row ids, which differ from one plane to the next."""
    history = f"ODS.{bench.name}_public_{table}"
    generation = "DENSE_RANK() OVER (ORDER BY ETL_Date)"
    rows = bench.query(f"SELECT {generation}, IsCurrent, Delta, KeyHash, RowHash, {columns} FROM {history}")
    return Counter(rows)


def test_chinook_gets_the_same_history_as_on_the_runner(azure, bench, chinook):
    tables, outcomes = columns_by_table(chinook), []
    for plane in (azure, bench):
        assert plane.plane.sources.refresh(plane.name) == 11
        for table in tables:
            plane.add(table)
    for change in ("SELECT 1", CHANGES):
        chinook.execute(change)
        for plane in (azure, bench):
            run = plane.plane.runs.start(RunRequest(source=plane.name), "test")
            plane.work()
            outcomes.append([counts(load) for load in plane.plane.monitor.run(run.id).loads])
    assert (outcomes[0], outcomes[2]) == (outcomes[1], outcomes[3])
    assert [sum(column) for column in zip(*outcomes[2], strict=True)] == [15_593, 1, 101, 15]
    for table, columns in tables.items():
        assert versions(azure, table, columns) == versions(bench, table, columns), table


def test_a_run_is_planned_at_once_and_takes_the_activities_that_were_announced(azure, short_ranges):
    azure.table("id int PRIMARY KEY", "(1)", name="first")
    azure.large_table("id int PRIMARY KEY", "n")
    request, earlier = RunRequest(source=azure.name), set(azure.standin.runs)
    estimate, calls = azure.plane.runs.estimate(request), len(azure.standin.requests)
    run = azure.plane.runs.start(request, "test")
    assert ([load.status for load in run.loads], len(azure.standin.requests)) == (["PLANNED"] * 2, calls)

    run = azure.finished(run)
    (factory_run,) = azure.factory_runs(run)
    assert (run.status, factory_run.status) == ("SUCCEEDED", "Succeeded")
    assert run.factory_url == azure.site.run_url(factory_run.run_id)
    activities = sum(
        len(list(found.all_activity_runs())) for id, found in azure.standin.runs.items() if id not in earlier
    )
    assert (estimate.tables, estimate.activities) == (2, activities)


def test_a_failing_table_fails_its_run_on_both_sides_and_stops_no_other(loaded):
    failing = loaded.target
    loaded.table("id int PRIMARY KEY", "(1)", name="other")
    loaded.source("DELETE FROM t")
    run = loaded.finished(loaded.plane.runs.start(RunRequest(source=loaded.name), "test"))
    assert [(load.status, load.error_code) for load in run.loads] == [("SUCCEEDED", None), ("FAILED", "shrink")]
    assert (run.status, [found.status for found in loaded.factory_runs(run)]) == ("FAILED", ["Failed"])
    loaded.target = failing
    assert counts(loaded.load(allow_shrink=True)) == (0, 0, 0, 2)


def test_an_upload_loads_from_blob_storage_and_a_broken_one_fails_before_the_factory(azure):
    azure.file(b'id;name\n1;"a;\nb"\n2;\n', keys=["id"])
    assert counts(azure.load()) == (2, 2, 0, 0)
    azure.upload("id;name;city\n1;Zoë;Oslo\n2;;\n".encode())
    assert counts(azure.load()) == (2, 0, 1, 0)
    assert azure.current("id, name, city") == [("1", "Zoë", "Oslo"), ("2", None, None)]

    azure.upload(b"id;name;city\n1;a;b;c;d\n")
    run = azure.finished(azure.request())
    assert (run.status, run.loads[0].error_code, azure.factory_runs(run)) == ("FAILED", "source", [])
    blobs = [blob.name for blob in azure.plane.azure.blobs.list_blobs()]
    assert blobs == [f"uploads/{azure.files.lower()}/data.csv"]


def test_rollback_and_reset_work_as_on_the_runner(loaded):
    second = loaded.load("UPDATE t SET v = 'c' WHERE id = 1")
    assert loaded.rollback(second).reopened == 1
    assert loaded.current("id, v") == [(1, "a"), (2, "b")]
    assert (loaded.reset().deleted, counts(loaded.load())) == (2, (2, 2, 0, 0))
