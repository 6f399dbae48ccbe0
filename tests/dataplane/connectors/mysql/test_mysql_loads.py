"""Loads from a real MariaDB. Hard cases T3, T4, T5, W7 and F1."""

import re
import struct
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from uuid import UUID

import pytest

from dataplane.connectors.base import SourceInterrupted, TableRef, Wanted
from dataplane.connectors.mysql import values
from tests.dataplane.bench import Bench, counts, range_steps

on_postgres = pytest.mark.only_on("postgresql")

TYPES = {
    "bigint unsigned": ("18446744073709551615", 18446744073709551615),
    "tinyint(1)": ("3", 3),
    "int(8) unsigned zerofill": ("12", 12),
    "int unsigned": ("4294967295", 4294967295),
    "decimal(38,30)": (f"0.{'123456789' * 3}012", Decimal(f"0.{'123456789' * 3}012")),
    "double": ("0.30000000000000004e0", 0.1 + 0.2),
    "bit(1)": ("1", True),
    "bit(64)": ("~0", 2**64 - 1),
    "year": ("2024", 2024),
    "varchar(20) CHARACTER SET latin1": ("'Größe \"x\"\\n '", 'Größe "x"\n '),
    "text": ("REPEAT('😀', 100)", "😀" * 100),
    "char(3)": ("''", ""),
    "enum('a','b')": ("'b'", "b"),
    "set('a','b')": ("'a,b'", "a,b"),
    "mediumblob": ("REPEAT(x'00fbff5c', 20000)", b"\0\xfb\xff\\" * 20000),
    "varbinary(4)": ("''", b""),
    "date": ("'0999-12-31'", date(999, 12, 31)),
    "datetime(6)": ("'2025-03-30 02:30:00.000001'", datetime(2025, 3, 30, 2, 30, 0, 1)),
}


def warnings(load):
    return " ".join(step.log for step in load.steps if step.status == "WARNING")


def test_t5_every_type_arrives_exactly(maria):
    names = [f"v{number}" for number in range(len(TYPES))]
    written, expected = zip(*TYPES.values(), strict=True)
    structure = ", ".join(map(" ".join, zip(names, TYPES, strict=True)))
    maria.table(f"id int PRIMARY KEY, {structure}", f"(1, {', '.join(written)}), (2{', NULL' * len(names)})")
    assert counts(maria.load()) == (2, 2, 0, 0)
    assert maria.current(", ".join(["id", *names])) == [(1, *expected), (2, *[None] * len(names))]
    assert counts(maria.load()) == (2, 0, 0, 0)


@on_postgres
def test_zones_floats_and_long_times_keep_their_meaning(maria):
    row = "('2025-01-01 00:00:00.5', 1.2345678, '-838:59:59', '123e4567-e89b-12d3-a456-426655440000')"
    maria.table("at timestamp(6) NULL, f float, span time, u uuid", row)
    maria.load()
    [(at, f, span, u)] = maria.current("at, f::float8, span, u")
    assert at == datetime(2025, 1, 1, 8, 0, 0, 500000, UTC)
    assert (f,) == struct.unpack("f", struct.pack("f", 1.2345678))
    assert (span, u) == (-timedelta(hours=839, seconds=-1), UUID("123e4567-e89b-12d3-a456-426655440000"))


@on_postgres
def test_t3_t4_nul_and_zero_dates_are_replaced_and_counted(maria):
    rows = "(1, 'a\\0b', '0000-00-00', 0), (2, '', '0000-00-00', '2020-01-01'), (3, '', '2020-01-02', '2020-01-02')"
    maria.table("id int PRIMARY KEY, s text, d date NOT NULL, at datetime", rows, "DELTA", delta_columns=["at"])
    warned = warnings(maria.load())
    assert maria.current("id, s, d") == [(1, "a\u2400b", None), (2, "", None), (3, "", date(2020, 1, 2))]
    for part in ("1 NUL", "2 zero dates (0000-00-00) in column 'd'", "1 zero dates (0000-00-00) in column 'at'"):
        assert part in warned
    assert counts(maria.load("INSERT INTO t VALUES (4, '', 0, 0)")) == (3, 1, 0, 0)


@on_postgres
def test_a_date_that_does_not_exist_fails_until_it_is_stored_as_text(maria):
    maria.table("d date", "('2020-00-15')")
    assert "Column 'd' holds a date that does not exist" in maria.load().error
    maria.edit(column_types={"d": "text"})
    maria.load()
    assert maria.current("d") == [("2020-00-15",)]


@on_postgres
@pytest.mark.parametrize("type_", ["datetime(6)", "timestamp(6) NULL"])
def test_w7_a_row_five_hours_ahead_of_the_sources_clock_hides_no_other(maria, type_):
    rows = "(1, NOW() - INTERVAL 3 HOUR), (2, NOW() - INTERVAL 30 MINUTE), (3, NOW() + INTERVAL 5 HOUR)"
    maria.table(f"id int PRIMARY KEY, at {type_}", rows, "DELTA", delta_columns=["at"])
    maria.load()
    assert counts(maria.load("INSERT INTO t VALUES (4, NOW())")) == (3, 1, 0, 0)


@on_postgres
def test_a_large_table_is_copied_in_ranges_within_its_filter(maria, short_ranges):
    maria.source("""CREATE TABLE t (id bigint unsigned PRIMARY KEY, `a``b` varchar(9), n int);
        INSERT INTO t SELECT ~0 - seq, IF(seq > 10, 'x\\\\''%', 'x\\\\''y'), seq FROM seq_1_to_100; ANALYZE TABLE t""")
    maria.add("t", "DELTA", delta_columns=["n"], overlap=0, load_filter=r"`a``b` LIKE 'x_\'\%'")
    load = maria.load()
    assert [rows for _, rows in range_steps(load)] == [25, 25, 25, 15]
    assert counts(maria.load()) == (1, 0, 0, 0)


@on_postgres
def test_a_value_larger_than_a_packet_arrives_or_fails(maria):
    maria.table("id int, b longblob, after int", "(1, REPEAT('ab', 8500000), 7), (2, 'c', 8)")
    maria.load()
    assert maria.current("id, length(b), after") == [(1, 17_000_000, 7), (2, 1, 8)]
    maria.source("CREATE VIEW v AS SELECT b FROM t")
    maria.add("v", column_types={"b": "text"})
    assert "max_allowed_packet" in maria.load().error


@on_postgres
def test_f1_a_source_that_dies_halfway_changes_nothing(maria, monkeypatch):
    maria.source("CREATE TABLE n (rows_ int); INSERT INTO n VALUES (3)")
    maria.source(
        "CREATE VIEW t AS SELECT seq, REPEAT('x', 200) s FROM seq_1_to_500000 WHERE seq <= (SELECT rows_ FROM n)"
    )
    maria.add("t", "OVERWRITE")
    maria.load()
    real, others = values.column, "information_schema.processlist WHERE db = DATABASE() AND id <> CONNECTION_ID()"

    def dying(*arguments):
        for (session,) in maria.source(f"SELECT id FROM {others} AND command = 'Query'"):
            maria.source(f"KILL {session}")
        return real(*arguments)

    monkeypatch.setattr(values, "column", dying)
    assert "connection to the source was lost" in maria.load("UPDATE n SET rows_ = 500000").error
    assert len(maria.current("seq")) == 3


@on_postgres
def test_a_cancelled_query_is_no_short_extract(maria):
    maria.source("CREATE VIEW t AS SELECT seq, REPEAT('x', 200) s FROM seq_1_to_500000")
    with closing(maria.plane.reach.connector(maria.name, "MYSQL")) as connector:
        table = TableRef(maria.source_db.name, "t")
        with connector.read(table) as reading:
            wanted = [Wanted(column, column.type) for column in reading.shape.columns]
            batches = reading.batches(connector.scripts(table, wanted, ()).select, wanted).batches
            assert next(batches).nbytes < 2 * 2**20
            maria.source(f"KILL QUERY {connector.connection.thread_id()}")
            with pytest.raises(SourceInterrupted, match="cancelled"):
                list(batches)
        connector.test()


@on_postgres
def test_chinook_gives_the_same_history_as_from_postgresql(maria, chinook, shared_data):
    script = (shared_data / "chinook" / "Chinook_MySql.sql").read_text(encoding="utf-8").partition("USE `Chinook`;")[2]
    # The script writes a backslash as itself, and PostgreSQL drops the spaces that end an N'...'.
    maria.source("SET sql_mode = 'NO_BACKSLASH_ESCAPES';" + script.replace("N'Edinburgh '", "N'Edinburgh'"))
    postgres = Bench(maria.plane, chinook)
    tables = [name for (name,) in maria.source("SHOW TABLES")]
    assert len(tables) == 11

    def history(bench, table):
        bench.add(table)
        bench.load()
        if table.lower() == "track":
            price = "UnitPrice" if bench is maria else "unit_price"
            assert counts(bench.load(f"UPDATE {table} SET {price} = 1.29 WHERE bytes < 1000000"))[2] > 0
        row = "to_jsonb(h) - ARRAY['etl_date', 'etl_enddate']"
        rows = bench.query(f"SELECT {row} FROM {bench.state.history_table} h")
        plain = ({key.replace("_", ""): v for key, v in row.items() if not key.endswith("rowid")} for (row,) in rows)
        return sorted(repr(sorted(row.items())) for row in plain)

    for table in tables:
        assert history(maria, table) == history(postgres, re.sub(r"\B([A-Z])", r"_\1", table).lower()), table
