"""A delta's cost follows its own size and not the history's. That rests on the planner, so it is checked."""

import pytest
import sqlalchemy as sa

from tests.dataplane.bench import counts

pytestmark = pytest.mark.only_on("postgresql")


@pytest.mark.parametrize("key", ["int PRIMARY KEY", "text PRIMARY KEY", "int"])
@pytest.mark.parametrize("load_type", ["DELTA", "DELTAIMAGE"])
def test_a_small_delta_does_not_read_the_whole_history(bench, key, load_type):
    columns = f"id {key}, n int, " + ", ".join(f"note{number} text" for number in range(8))
    bench.table(columns, load_type=load_type, keys=["id"], delta_columns=["n"], overlap=0)
    bench.source("INSERT INTO t SELECT n, n FROM generate_series(1, 30000) n")
    bench.load()

    def rows_read():
        with bench.plane.warehouse.session() as session:
            session.run("SELECT pg_stat_force_next_flush()")
            read = "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_user_tables WHERE relid = CAST(:name AS regclass)"
            return session.scalar(sa.text(read), name=bench.state.history_table)

    before = rows_read()
    assert counts(bench.load("UPDATE t SET n = n + 30000 WHERE n <= 10"))[1:] == (0, 10, 0)
    assert 10 <= rows_read() - before < 1000
