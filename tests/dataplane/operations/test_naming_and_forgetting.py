import pytest

from dataplane.errors import Conflict, Invalid, YresError
from tests.dataplane.bench import counts


def test_chosen_names_and_types_hold_until_the_history_is_deleted(bench):
    chosen = {"target": f"{bench.name}Items", "column_names": {"n": "Amount"}, "column_types": {"n": "bigint"}}
    bench.table("id int PRIMARY KEY, n int", "(1, 5)", **chosen)
    run = bench.load().run
    assert bench.query(f"SELECT id, Amount * 1000000000 FROM ODS.{bench.name}Items") == [(1, 5 * 10**9)]
    bench.plane.tables.remove(bench.target, "test")
    with pytest.raises(Conflict, match="continues its history"):
        bench.add("t", target="Other")
    assert bench.add("t").versions == 1

    bench.plane.tables.remove(bench.target, "test", delete_history=True)
    assert (bench.plane.monitor.run(run).copied, bench.plane.monitor.run(run).loads) == (1, ())
    again = bench.add("t", target=chosen["target"])
    assert ([column.name for column in again.columns], counts(bench.load())) == (["id", "n"], (1, 1, 0, 0))


@pytest.mark.only_on("postgresql")
def test_names_that_cannot_be_are_refused_and_a_view_saves_the_history_beneath_it(bench):
    first = bench.table("id int PRIMARY KEY", "(1)").target
    bench.source("CREATE TABLE u (a int, b int)")
    for field, value in [
        ("target", first.upper()),
        ("target", "two words"),
        ("column_names", {"a": "x" * 64}),
        ("column_names", {"a": "iscurrent"}),
        ("column_names", {"a": "same", "b": "SAME"}),
        ("column_names", {"c": "absent"}),
    ]:
        with pytest.raises(Invalid) as refusal:
            bench.add("u", **{field: value})
        assert refusal.value.field == field

    bench.load()
    bench.query(f"CREATE VIEW ODS.{first}_view AS SELECT id FROM ODS.{first}")
    with pytest.raises(YresError) as refusal:
        bench.plane.tables.remove(first, "test", delete_history=True)
    assert ("depend" in refusal.value.full_text, counts(bench.load())) == (True, (1, 0, 0, 0))
