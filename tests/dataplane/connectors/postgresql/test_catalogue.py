import pytest

from dataplane.errors import SourceError
from dataplane.shapes import Hints, Relation


def discovered(source):
    return {shape.table: shape for shape in source.connector.discover()}


def test_tables_partitioned_parents_and_views_are_found_and_read(source):
    source.sql("""
        CREATE TABLE t (id int PRIMARY KEY, gone int, note text); ALTER TABLE t DROP gone;
        INSERT INTO t VALUES (1, 'a'); ANALYZE t;
        CREATE TABLE parted (id int PRIMARY KEY) PARTITION BY HASH (id);
        CREATE TABLE part PARTITION OF parted FOR VALUES WITH (MODULUS 1, REMAINDER 0); INSERT INTO parted VALUES (2);
        CREATE VIEW v AS SELECT 3; CREATE MATERIALIZED VIEW m AS SELECT 4; CREATE SEQUENCE s; CREATE TABLE bare ()
    """)
    shapes = discovered(source)
    assert {name: shape.is_view for name, shape in shapes.items()} == {
        "m": True,
        "parted": False,
        "t": False,
        "v": True,
    }
    assert [(column.name, column.nullable) for column in shapes["t"].columns] == [("id", False), ("note", True)]
    assert (shapes["t"].estimated_rows, shapes["v"].estimated_rows, shapes["parted"].primary_key) == (1, None, ("id",))
    assert {name: source.shape(name) for name in shapes} == shapes
    assert [source.rows(name) for name in ("parted", "v", "m")] == [[("2",)], [("3",)], [("4",)]]


def test_only_keys_that_hold_for_a_whole_extract_are_reported(source):
    source.sql("""
        CREATE TABLE t (a int, b int, c int, d int, e text, PRIMARY KEY (b, a), UNIQUE (c) INCLUDE (d));
        CREATE UNIQUE INDEX ON t (d) WHERE d > 0; CREATE UNIQUE INDEX ON t (a, lower(e)); CREATE INDEX ON t (e);
        CREATE UNIQUE INDEX ON t (d, e);
        CREATE TABLE parent (id int PRIMARY KEY); CREATE TABLE child () INHERITS (parent)
    """)
    shapes = discovered(source)
    assert (shapes["t"].primary_key, shapes["t"].unique_keys) == (("b", "a"), (("c",), ("d", "e")))
    assert (shapes["parent"].primary_key, shapes["parent"].unique_keys) == ((), ())


def test_a_user_sees_and_reads_only_what_it_may_select(source):
    user = source.become_new_user()
    source.sql(f"""
        CREATE TABLE t (id int PRIMARY KEY, name text); INSERT INTO t VALUES (1, 'a');
        GRANT SELECT (name) ON t TO {user};
        CREATE TABLE secret (id int); CREATE SCHEMA shut; CREATE TABLE shut.u (id int); GRANT SELECT ON shut.u TO {user}
    """)
    [shape] = source.connector.discover()
    assert ([column.name for column in shape.columns], shape.primary_key) == (["name"], ())
    assert source.rows() == [("a",)]
    with pytest.raises(SourceError, match=r"may not read public\.secret\. Grant it SELECT"):
        source.shape("secret")


def test_rows_that_a_policy_would_hide_fail_the_read(source):
    user = source.become_new_user()
    source.sql(f"CREATE TABLE t AS SELECT 1; GRANT SELECT ON t TO {user}; ALTER TABLE t ENABLE ROW LEVEL SECURITY")
    with pytest.raises(SourceError, match="Row-level security"):
        source.rows()


@pytest.mark.parametrize("name", ["gone", "T", "s"])
def test_a_table_that_is_not_there_says_so_and_the_next_read_works(source, name):
    source.sql("CREATE TABLE t AS SELECT 1; CREATE SEQUENCE s")
    with pytest.raises(SourceError, match=f"no table or view public.{name} "):
        source.shape(name)
    assert source.rows() == [("1",)]


def test_an_unfilled_materialized_view_is_not_taken_for_empty(source):
    source.sql("CREATE MATERIALIZED VIEW t AS SELECT 1 WITH NO DATA")
    with pytest.raises(SourceError, match="has not been filled"):
        source.rows()


def test_discovery_gives_size_indexes_nulls_and_relations(source):
    source.sql("""CREATE TABLE parent (a int, b int, PRIMARY KEY (b, a));
        CREATE TABLE t (id int PRIMARY KEY, x int, y int, seen date, FOREIGN KEY (y, x) REFERENCES parent (b, a));
        CREATE INDEX ON t (seen, x); CREATE VIEW v AS SELECT * FROM t;
        INSERT INTO t SELECT n, NULL, n, current_date FROM generate_series(1, 100) n; ANALYZE t""")
    hints = {shape.table: shape.hints for shape in source.connector.discover()}
    assert hints["t"] == Hints(8192, ("id", "seen"), ("x",), (Relation(("y", "x"), "public", "parent", ("b", "a")),))
    assert hints["v"] == Hints()
