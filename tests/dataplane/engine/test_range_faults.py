import pytest

from dataplane.connectors.base import SourceInterrupted
from dataplane.runner import ranges
from dataplane.warehouse.routines.staging import MARKS_PER_LOAD
from tests.dataplane.bench import counts, range_steps

pytestmark = pytest.mark.usefixtures("short_ranges")
postgres_only = pytest.mark.only_on("postgresql")

CUT = "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = current_database() AND {}"
CUT_SOURCE = CUT.format("application_name = 'Yres'")


@pytest.fixture
def after_range(bench, monkeypatch):
    """Has something happen each time that a range's rows have been staged. Ranges go in order, one at a time."""
    dialect = type(bench.plane.warehouse.dialect)
    real, events = dialect.stage, {}

    def stage(self, session, landing, mark, extract):
        real(self, session, landing, mark, extract)
        if waiting := events.get(mark % MARKS_PER_LOAD):
            waiting.pop(0)()

    monkeypatch.setattr(dialect, "stage", stage)
    monkeypatch.setattr(ranges, "AT_ONCE", 1)
    return lambda number, *happenings: events.update({number: list(happenings)})


def interrupt():
    raise SourceInterrupted("Planted fault.")


def test_an_interrupted_range_alone_is_copied_again_from_the_same_snapshot(bench, after_range):
    bench.large_table("id int PRIMARY KEY", "n")
    after_range(1, lambda: bench.source("UPDATE t SET id = -id"))
    after_range(2, interrupt)
    load = bench.load()
    assert (counts(load), set(bench.current("id"))) == ((100, 100, 0, 0), {(n,) for n in range(1, 101)})
    assert range_steps(load) == [(f"Range {number} of 4", 25) for number in (1, 2, 3, 4)]
    assert (range_steps(load, "WARNING"), load.warnings) == (
        [("Range 2 of 4 is copied again. Planted fault.", None)],
        1,
    )


@postgres_only
def test_without_its_snapshot_the_copy_goes_on_and_the_watermark_passes_no_change(bench, after_range):
    bench.large_table("id int PRIMARY KEY, version int", "n, n", "DELTA", delta_columns=["version"], overlap=0)
    after_range(1, lambda: bench.source(f"UPDATE t SET version = 1000 + id WHERE id IN (1, 99); {CUT_SOURCE}"))
    load = bench.load()
    assert (counts(load), bench.state.watermark) == ((100, 100, 0, 0), "100")
    assert "Not all ranges were read at one moment" in " ".join(step.log or "" for step in load.steps)
    assert (counts(bench.load()), bench.state.watermark) == ((3, 0, 1, 0), "1099")


@postgres_only
def test_a_row_that_the_filter_leaves_out_does_not_let_the_watermark_pass_a_change(bench, after_range):
    options = {"delta_columns": ["version"], "overlap": 0, "load_filter": "id < 50 OR id > 50"}
    bench.large_table("id int PRIMARY KEY, version int", "n, CASE n WHEN 50 THEN 9999 ELSE n END", "DELTA", **options)
    after_range(1, lambda: bench.source(f"UPDATE t SET version = 1000 + id WHERE id IN (1, 99); {CUT_SOURCE}"))
    assert counts(bench.load()) == (99, 99, 0, 0)
    bench.load()
    assert (1, 1001) in bench.current("id, version")


@postgres_only
@pytest.mark.parametrize(
    ("structure", "change", "cause"),
    [
        ("id int, filling text", "SELECT 1", "without an indexed key"),
        ("id int PRIMARY KEY, filling text", "ALTER TABLE t ALTER id TYPE real", "structure of public.t changed"),
    ],
)
def test_without_its_snapshot_a_copy_that_could_go_wrong_fails(bench, after_range, structure, change, cause):
    bench.large_table(structure, "n, repeat('x', 1000)")
    after_range(1, lambda: bench.source(f"{CUT_SOURCE}; {change}"))
    load = bench.load()
    assert (load.status, cause in load.error, bench.history()) == ("FAILED", True, [])


@postgres_only
def test_a_range_that_keeps_failing_fails_the_load_and_leaves_nothing(bench, after_range):
    bench.large_table("id int PRIMARY KEY", "n")
    after_range(3, *[interrupt] * 9)
    load = bench.load()
    assert (load.status, load.error, load.copied) == ("FAILED", "Planted fault.", 75)
    assert bench.history() == bench.query(f"SELECT * FROM Landing.{bench.target}") == []


@postgres_only
def test_a_range_outlasts_the_loss_of_its_warehouse_connection(bench, after_range):
    bench.large_table("id int PRIMARY KEY", "n")
    after_range(2, lambda: bench.query(CUT.format("application_name LIKE 'yres load%'")))
    load = bench.load()
    assert (counts(load), len(range_steps(load, "WARNING"))) == ((100, 100, 0, 0), 1)


@postgres_only
def test_a_cancel_ends_the_ranges(bench, after_range):
    bench.large_table("id int PRIMARY KEY", "n")
    run = bench.request()
    after_range(2, lambda: bench.plane.runs.cancel(run.id, "test"))
    bench.work()
    load = bench.plane.monitor.load(run.loads[0].id)
    assert (load.error_code, range_steps(load)) == ("cancelled", [("Range 1 of 4", 25)])
    assert bench.history() == bench.query(f"SELECT * FROM Landing.{bench.target}") == []


@postgres_only
def test_two_connections_to_the_source_are_enough(bench):
    bench.large_table("id int PRIMARY KEY", "n")
    user = bench.source_db.name
    bench.source(f"CREATE ROLE {user} LOGIN PASSWORD '{user}' CONNECTION LIMIT 2; GRANT SELECT (id) ON t TO {user}")
    bench.plane.sources.reconnect(bench.name, bench.source_db.connection | {"user": user, "password": user})
    assert counts(bench.load()) == (100, 100, 0, 0)
