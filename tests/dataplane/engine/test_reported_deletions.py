"""A source may say that a row was deleted, as Salesforce does. Here a PostgreSQL table's `gone` plays that part."""

from dataclasses import replace

import pytest

from dataplane.connectors.postgresql import catalogue
from tests.dataplane.bench import counts

ROWS = "(1, 10, false), (2, 20, false), (3, 30, NULL), (4, 40, true)"


@pytest.fixture(autouse=True)
def flagged(monkeypatch):
    shape_of = catalogue.shape_of
    monkeypatch.setattr(catalogue, "shape_of", lambda *table: replace(shape_of(*table), deleted_flag="gone"))


@pytest.mark.parametrize("load_type", ["FULL", "IMAGE", "DELTA", "DELTAIMAGE", "RELOAD", "OVERWRITE"])
def test_a_deleted_row_is_closed_and_never_inserted(bench, load_type):
    bench.table("id int PRIMARY KEY, n int, gone boolean", ROWS, load_type, delta_columns=["n"], columns=["id"])
    assert counts(bench.load()) == (4, 3, 0, 0)
    bench.load("UPDATE t SET gone = true, n = 50 WHERE id = 2")
    assert bench.current("id") == [(1,), (3,)]
    assert (bench.history("id", "n > 30"), bench.state.current_rows, bench.state.watermark) == ([], 2, "50")
    bench.load("UPDATE t SET gone = false, n = 60 WHERE id = 2")
    assert bench.current("id") == [(1,), (2,), (3,)]


def test_deletions_and_absent_rows_add_up_and_roll_back(bench):
    bench.table("id int PRIMARY KEY, n int, gone boolean", ROWS, "DELTAIMAGE", delta_columns=["n"])
    bench.load()
    load = bench.load("UPDATE t SET gone = true WHERE id = 2; DELETE FROM t WHERE id = 1")
    assert (counts(load), bench.current("id")) == ((3, 0, 0, 2), [(3,)])
    bench.rollback(load)
    assert bench.current("id") == [(1,), (2,), (3,)]


def test_the_shrink_guard_counts_deletions(bench):
    bench.table("id int PRIMARY KEY, n int, gone boolean", ROWS, "DELTA", delta_columns=["n"])
    bench.load()
    assert bench.load("UPDATE t SET gone = true").error_code == "shrink"
