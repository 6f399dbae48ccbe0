import pytest

from dataplane.records import Phase


def change(bench, load, assignments):
    bench.query(f"UPDATE LoadManagement.LoadLog SET {assignments} WHERE LoadId = {load.id}")


def test_a_running_load_shows_the_same_progress_everywhere_and_none_once_it_has_ended(bench):
    bench.table("id int PRIMARY KEY", "(1)")
    run, monitor = bench.request(), bench.plane.monitor
    (load,) = run.loads

    def everywhere():
        (in_tree,) = monitor.tables_by_target(monitor.outline(bench.target)).values()
        lists = (monitor.run(run.id).loads, monitor.timeline(run.id, None, 5).loads.results)
        return [each.progress for each in (monitor.load(load.id), bench.state, in_tree, *(one for (one,) in lists))]

    assert everywhere() == [None] * 5
    assert monitor.tables_by_target([]) == {}
    change(bench, load, "LoadStatus = 'RUNNING', StartTime = '2020-01-01', Copied = 600, ExpectedRows = 1800")
    for progress in everywhere():
        assert (progress.phase, progress.rows, progress.expected_rows) == (Phase.COPYING, 600, 1800)
        assert progress.seconds_left * progress.rows_per_second == pytest.approx(1200)
    change(bench, load, "CopiedAt = '2020-01-01T00:01:00'")
    assert {(p.phase, p.rows_per_second, p.seconds_left) for p in everywhere()} == {(Phase.MERGING, 10, None)}
    bench.plane.runs.cancel(run.id, "ann")
    assert everywhere() == [None] * 5


def test_a_run_pages_its_failures_first_and_keeps_its_totals(bench):
    for name in "abc":
        bench.table("id int PRIMARY KEY", "(1), (2)", name=name)
    bench.source("DROP TABLE c")
    run, monitor = bench.request(target=None, source=bench.name), bench.plane.monitor
    assert (run.tables, run.finished) == (3, 0)
    bench.work()

    first = monitor.timeline(run.id, None, 2).loads
    last = monitor.timeline(run.id, first.next, 2).loads
    assert ([load.target[-1] for load in first.results + last.results], last.next) == (["c", "a", "b"], None)
    (listed,) = monitor.runs(limit=1).results
    assert (listed.tables, listed.finished, listed.failed, listed.copied, listed.new) == (3, 3, 1, 4, 4)
    assert bench.query(f"SELECT Tables, Copied FROM Monitoring.LS_Pipeline WHERE RunId = '{run.id}'") == [(3, 4)]
