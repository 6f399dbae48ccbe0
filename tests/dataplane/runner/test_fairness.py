"""Organizations that share real Celery workers. No test here sweeps, so every load starts by a nudge."""

import psycopg
import pytest

from tests.dataplane.bench import Bench
from tests.dataplane.runner.test_runner import WAITING

pytestmark = pytest.mark.only_on("postgresql")


def statuses(bench, run):
    return [load.status for load in bench.plane.monitor.run(run.id).loads]


def test_busy_organizations_leave_a_slot_for_another_and_their_waiting_loads_follow(runner, source_db, until):
    sizes = [("acme", 6, 5), ("acme", 1, 0), ("globex", 4, 3), ("initech", 3, 2)]
    benches = [Bench(runner.planes.new(organization), source_db) for organization, _, _ in sizes]
    for index, (bench, (_, tables, _)) in enumerate(zip(benches, sizes, strict=True)):
        for number in range(tables):
            bench.table("id int", "(1)", name=f"t{index}_{number}")
    stranger = Bench(runner.planes.new("other"), source_db)
    stranger.table("id int", "(1)", name="free")
    held = [f"t{index}_{number}" for index, (_, tables, _) in enumerate(sizes) for number in range(tables)]

    runs, expected = [], 0
    with psycopg.connect(source_db.url) as holder:
        holder.execute(f"LOCK TABLE {', '.join(held)}")
        for bench, (_, _, share) in zip(benches, sizes, strict=True):
            runs.append(bench.request(target=None))
            expected += share
            until(lambda expected=expected: source_db.execute(WAITING) == [(expected,)])
        small = stranger.request()
        until(lambda: statuses(stranger, small) == ["SUCCEEDED"])
        assert [statuses(*pair).count("RUNNING") for pair in zip(benches, runs, strict=True)] == [5, 0, 3, 2]
    until(lambda: {status for pair in zip(benches, runs, strict=True) for status in statuses(*pair)} == {"SUCCEEDED"})
