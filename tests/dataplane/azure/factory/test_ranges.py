import pytest

from dataplane.azure import factory
from tests.dataplane.azure.factory.rig import failing
from tests.dataplane.bench import counts, range_steps

pytestmark = pytest.mark.usefixtures("short_ranges")
postgres_only = pytest.mark.only_on("postgresql")


def test_a_range_whose_answer_is_lost_is_copied_again_alone(rig):
    rig.bench.large_table("id int PRIMARY KEY", "n")
    run = rig.run(hooks={"after_activity": failing("Copy range", times=1)})
    assert (run.status, run.message) == ("Succeeded", "")
    assert len(run.all_activity_runs()) == factory.activity_count(1, ranges=[4]) + 1
    load = rig.plane.monitor.load(rig.recorded(run).loads[0].id)
    assert (counts(load), len(range_steps(load, "WARNING"))) == ((100, 100, 0, 0), 1)
    assert range_steps(load) == [(f"Range {number} of 4", 25) for number in (1, 2, 3, 4)]


@postgres_only
@pytest.mark.parametrize("name", ["Plan ranges", "End range", "Merge"])
def test_a_repeated_call_does_no_harm(rig, name):
    rig.bench.large_table("id int PRIMARY KEY", "n")
    load = rig.load(hooks={"after_activity": failing(name, times=1)})
    assert (counts(load), len(range_steps(load)), load.warnings) == ((100, 100, 0, 0), 4, 0)


@postgres_only
@pytest.mark.parametrize(("name", "copied"), [("Find ranges", 0), ("Copy range", 0), ("Merge", 100)])
def test_a_lasting_fault_fails_the_load_and_leaves_nothing(rig, name, copied):
    bench = rig.bench
    bench.large_table("id int PRIMARY KEY", "n")
    load = rig.load(hooks={"on_activity": failing(name)})
    assert (load.status, load.error, load.copied) == ("FAILED", "Planted fault.", copied)
    assert bench.history() == bench.query(f"SELECT * FROM Landing.{bench.target}") == []


@postgres_only
def test_the_watermark_passes_no_row_that_changed_during_the_copy(rig):
    bench = rig.bench
    bench.large_table("id int PRIMARY KEY, version numeric", "n, n", "DELTA", delta_columns=["version"], overlap=0)
    bench.source("UPDATE t SET version = 'NaN' WHERE id = 1")
    copied = []

    def meanwhile(attempt):
        if attempt.name == "Plan ranges":
            bench.source("UPDATE t SET version = 5000 WHERE id = 99")
        if attempt.name == "Copy ranges":
            copied.extend(bench.query("SELECT Copied FROM LoadManagement.LoadLog ORDER BY LoadId DESC LIMIT 1"))

    assert counts(rig.load(hooks={"after_activity": meanwhile})) == (100, 100, 0, 0)
    assert (bench.state.watermark, copied) == ("100", [(100,)])


@postgres_only
def test_a_table_without_a_key_is_copied_whole(rig):
    rig.bench.large_table("same text", "repeat('x', 1000)")
    run = rig.run()
    assert (run.status, len(run.all_activity_runs())) == ("Succeeded", factory.activity_count(1))
