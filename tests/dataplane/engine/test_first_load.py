"""On PostgreSQL a large first load builds its table aside and swaps it in. Nobody may notice."""

import psycopg
import pytest

from dataplane.warehouse.names import row_id_name
from tests.dataplane.bench import counts

pytestmark = pytest.mark.only_on("postgresql")

ROWS = 25_000
STRUCTURE = """SELECT
    ARRAY(SELECT concat_ws(' ', attname, format_type(atttypid, atttypmod), attnotnull) FROM pg_attribute
        WHERE attrelid = c.oid AND attnum > 0 ORDER BY attname),
    ARRAY(SELECT pg_get_indexdef(indexrelid) FROM pg_index WHERE indrelid = c.oid ORDER BY 1),
    ARRAY(SELECT item::text FROM unnest(relacl) item ORDER BY 1), relpersistence
FROM pg_class c WHERE oid = '{}'::regclass"""


def large(bench, key="PRIMARY KEY", load_type="IMAGE", **options):
    bench.table(f"id int {key}, price numeric(8, 2), name varchar(20), tags text[]", load_type=load_type, **options)
    bench.source(f"INSERT INTO t SELECT n, n / 4.0, 'row ' || n, ARRAY['a', NULL] FROM generate_series(1, {ROWS}) n")
    return bench.state.history_table


def identity(bench, table):
    return bench.query(f"SELECT '{table}'::regclass::oid")


@pytest.mark.parametrize(
    "options", [{}, {"key": ""}, {"key": "UNIQUE"}, {"load_type": "ADDITIONAL", "delta_columns": ["id"]}]
)
def test_the_swapped_table_is_the_same_in_all_but_its_rows(bench, options):
    table = large(bench, **options)
    bench.query(f"CREATE INDEX ON {table} (name)")
    structure, before = bench.query(STRUCTURE.format(table)), identity(bench, table)

    assert counts(bench.load()) == (ROWS, ROWS, 0, 0)

    assert identity(bench, table) != before
    assert bench.query(STRUCTURE.format(table)) == structure
    row_id = row_id_name(bench.target)
    assert bench.query(f"SELECT min({row_id}), max({row_id}), sum(IsCurrent) FROM {table}") == [(1, ROWS, ROWS)]
    assert counts(bench.load())[1:] == (0, 0, 0)


@pytest.mark.parametrize(
    "addition",
    [
        "CREATE VIEW Expose.{target} AS SELECT id FROM {table}",
        "ALTER TABLE {table} ENABLE ROW LEVEL SECURITY",
        "ALTER TABLE {table} ADD own_note text",
        "ALTER TABLE {table} ADD CHECK (id > 0)",
        "GRANT SELECT (id) ON {table} TO PUBLIC",
        "COMMENT ON TABLE {table} IS 'kept'",
    ],
)
def test_a_table_that_someone_has_added_to_is_filled_in_place(bench, addition):
    table = large(bench)
    bench.query(addition.format(table=table, target=bench.target))
    before = identity(bench, table)

    assert counts(bench.load()) == (ROWS, ROWS, 0, 0)

    assert identity(bench, table) == before
    assert bench.query(f"SELECT count(*) FROM {table}") == [(ROWS,)]
    assert bench.query("SELECT count(*) FROM pg_tables WHERE tablename LIKE '%$new'") == [(0,)]


def test_an_open_reader_does_not_hold_up_the_load(bench):
    table = large(bench)
    with psycopg.connect(bench.plane.descriptor.dsn) as reader:
        assert reader.execute(f"SELECT count(*) FROM {table}").fetchone() == (0,)
        assert counts(bench.load()) == (ROWS, ROWS, 0, 0)
        assert reader.execute(f"SELECT count(*) FROM {table}").fetchone() == (ROWS,)


@pytest.mark.parametrize("loaded", [False, True])
def test_an_older_snapshot_keeps_seeing_what_was_there(bench, loaded):
    table = large(bench, load_type="OVERWRITE")
    if loaded:
        bench.load()
    with psycopg.connect(bench.plane.descriptor.dsn) as reader:
        reader.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        reader.execute("SELECT 1")
        assert counts(bench.load()) == (ROWS, ROWS, 0, 0)
        assert reader.execute(f"SELECT count(*) FROM {table}").fetchone() == (ROWS if loaded else 0,)


def test_default_privileges_do_not_give_back_what_was_revoked(own_bench):
    own_bench.query("ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO PUBLIC")
    table = large(own_bench)
    own_bench.query(f"REVOKE ALL ON {table} FROM PUBLIC")

    assert counts(own_bench.load()) == (ROWS, ROWS, 0, 0)

    assert own_bench.query(f"SELECT has_table_privilege('public', '{table}', 'SELECT')") == [(False,)]


def test_a_table_whose_schema_is_replicated_is_filled_in_place(own_bench, warehouse_server):
    table, ((database,),) = large(own_bench), own_bench.query("SELECT current_database()")
    with psycopg.connect(warehouse_server.url(), dbname=database) as admin:
        admin.execute(f"CREATE PUBLICATION replica FOR TABLES IN SCHEMA {table.partition('.')[0]}")
    before = identity(own_bench, table)

    assert counts(own_bench.load()) == (ROWS, ROWS, 0, 0)

    assert identity(own_bench, table) == before
