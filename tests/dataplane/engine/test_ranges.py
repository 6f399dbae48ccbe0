"""Which loads are split, and that their ranges hold each row once."""

import pytest

from dataplane.warehouse import sizes
from tests.dataplane.bench import counts, range_steps

pytestmark = [pytest.mark.usefixtures("short_ranges"), pytest.mark.only_on("postgresql")]


def expected_rows(bench, load):
    return bench.query(f"SELECT ExpectedRows FROM LoadManagement.LoadLog WHERE LoadId = {load.id}")[0][0]


@pytest.mark.parametrize(
    ("structure", "values", "ranges"),
    [
        ("id int PRIMARY KEY", "n", 4),
        ('"i""d %s" text PRIMARY KEY', r"E'''\\%s;é' || md5(n::text)", 4),
        ("id uuid UNIQUE", "CASE WHEN n > 1 THEN md5(n::text)::uuid END", 4),
        ("id float8 PRIMARY KEY", "CASE WHEN n > 1 THEN 1 + n * 2e-16::float8 * 2 ELSE 'NaN' END", 4),
        ("at timestamptz, id int, PRIMARY KEY (at, id)", "'2025-01-01'::timestamptz + n / 60 * interval '1 us', n", 3),
        ("same text", "repeat('x', 1000)", 4),
        ("id inet PRIMARY KEY, filling text", "'10.0.0.0'::inet + n, repeat('x', 1000)", 4),
    ],
    ids=["integer", "odd text", "null", "float", "composite", "keyless", "unknown type"],
)
def test_the_ranges_hold_every_row_once(bench, structure, values, ranges):
    bench.large_table(structure, values)
    load = bench.load()
    assert (counts(load), len(range_steps(load)), load.warnings) == ((100, 100, 0, 0), ranges, 0)
    assert counts(bench.load()) == (100, 0, 0, 0)


def test_only_a_load_that_reads_all_of_a_large_table_is_split(bench):
    bench.large_table("id int PRIMARY KEY", "n", "DELTA", delta_columns=["id"])
    loads = [
        bench.load(),
        bench.load(),
        bench.load(load_type="FULL", load_filter="id > 1"),
        bench.load(load_type="FULL"),
    ]
    assert [(counts(load)[0], len(range_steps(load))) for load in loads] == [(100, 4), (100, 0), (99, 0), (100, 4)]
    assert [expected_rows(bench, load) for load in loads] == [100, None, None, 100]
    assert bench.state.watermark == "100"


def test_a_filter_that_leaves_few_rows_ends_the_splitting(bench):
    bench.large_table("id int PRIMARY KEY", "n", load_filter="id < 6 OR id > 95")
    loads = [bench.load(), bench.load()]
    assert [(counts(load)[0], len(range_steps(load)), expected_rows(bench, load)) for load in loads] == [
        (10, 4, None),
        (10, 0, 10),
    ]


def test_a_partitioned_table_is_split_once_it_has_grown(bench, monkeypatch):
    monkeypatch.setattr("dataplane.warehouse.sizes.ROWS_PER_RANGE", 6000)
    bench.source("CREATE TABLE t (id int PRIMARY KEY) PARTITION BY RANGE (id); CREATE TABLE p PARTITION OF t DEFAULT")
    bench.add("t")
    assert counts(bench.load()) == (0, 0, 0, 0)
    load = bench.load("INSERT INTO t SELECT generate_series(1, 11000); ANALYZE p")
    assert counts(load)[0] == expected_rows(bench, load) == 11000
    assert range_steps(load) == [("Range 1 of 2", 5500), ("Range 2 of 2", 5500)]


def test_a_table_that_was_emptied_since_it_was_counted_has_one_range(bench):
    bench.large_table("id int PRIMARY KEY", "n")
    assert range_steps(bench.load("TRUNCATE t")) == [("Range 1 of 1", 0)]


@pytest.mark.parametrize(("key", "ranges"), [("lpad(n::text, 3, '0')", 20), ("md5(n::text)", 8)])
def test_a_key_that_is_scattered_over_the_table_gets_few_ranges(bench, monkeypatch, key, ranges):
    monkeypatch.setattr(sizes, "ROWS_PER_RANGE", 5)
    bench.large_table("id text PRIMARY KEY", key)
    load = bench.load()
    assert (counts(load), len(range_steps(load))) == ((100, 100, 0, 0), ranges)
