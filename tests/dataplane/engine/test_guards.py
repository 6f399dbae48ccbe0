"""The shrink guard (hard case F2), and what a run may override."""

import pytest

from dataplane.errors import Invalid
from tests.dataplane.bench import counts


def test_f2_a_header_only_file_is_held_until_the_shrink_is_allowed(bench):
    bench.file(b"id,v\n1,a\n2,b\n", keys=["id"])
    bench.load()
    bench.upload(b"id,v\n")
    held = bench.load()
    assert (held.status, held.error_code, "allow_shrink" in held.error) == ("FAILED", "shrink", True)
    assert len(bench.current("id")) == 2
    assert counts(bench.load(allow_shrink=True)) == (0, 0, 0, 2)


@pytest.mark.parametrize(
    ("rows", "passes", "fails"), [(99, 98, 99), (100, 50, 51), (5000, 1000, 1001), (20000, 2000, 2001)]
)
def test_the_guard_holds_exactly_past_its_limits(bench, rows, passes, fails):
    bench.table("id int PRIMARY KEY")
    bench.load(f"INSERT INTO t SELECT generate_series(1, {rows})")
    assert bench.load(f"DELETE FROM t WHERE id <= {fails}").error_code == "shrink"
    assert bench.load(f"INSERT INTO t VALUES ({fails})").closed == passes


@pytest.mark.parametrize("load_type", ["IMAGE", "DELTAIMAGE", "RELOAD", "OVERWRITE"])
def test_replacing_every_key_counts_as_removing_them(bench, load_type):
    bench.table("id int PRIMARY KEY, d int", "(1, 1), (2, 2)", load_type, delta_columns=["d"])
    bench.load()
    before = bench.history()
    assert bench.load("UPDATE t SET id = id + 10").error_code == "shrink"
    assert bench.history() == before
    bench.edit(shrink_guard=False)
    assert bench.load().new == 2


@pytest.mark.parametrize("load_type", ["IMAGE", "RELOAD", "OVERWRITE"])
def test_for_a_keyless_table_only_a_fall_in_rows_counts(bench, load_type):
    bench.table("n int", "(1), (2)", load_type)
    bench.load()
    assert bench.load("UPDATE t SET n = n + 10").new == 2
    assert bench.load("DELETE FROM t").error_code == "shrink"


@pytest.mark.parametrize(
    ("own", "keys", "request_", "cause"),
    [
        ("IMAGE", ["id"], {"load_type": "ADDITIONAL"}, "to or from ADDITIONAL"),
        ("ADDITIONAL", ["id"], {"load_type": "FULL"}, "to or from ADDITIONAL"),
        ("IMAGE", [], {"load_type": "FULL"}, "FULL needs a key"),
        ("IMAGE", ["id"], {"load_type": "DELTA"}, "DELTA needs a delta column"),
        ("IMAGE", ["id"], {"load_type": "OVERWRITE"}, "one named table and allow_shrink"),
        ("OVERWRITE", ["id"], {"load_filter": "id = 1"}, "would drop every other row"),
        ("IMAGE", ["id"], {"load_filter": "true; DROP TABLE t"}, "filter"),
    ],
)
def test_a_refused_run_leaves_no_trace(bench, own, keys, request_, cause):
    bench.table("id int", "(1)", own, keys=keys)
    with pytest.raises(Invalid, match=cause):
        bench.request(**request_)
    assert bench.plane.monitor.loads(bench.target).results == []


def test_overwrite_cannot_be_asked_of_a_whole_source(bench):
    bench.table("id int PRIMARY KEY")
    with pytest.raises(Invalid, match="one named table"):
        bench.request(target=None, source=bench.name, load_type="OVERWRITE", allow_shrink=True)
    assert bench.state.overrides == ("FULL", "IMAGE", "RELOAD", "OVERWRITE")
