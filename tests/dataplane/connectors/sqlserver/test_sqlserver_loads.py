from contextlib import closing
from datetime import UTC, date, datetime, time
from decimal import Decimal
from uuid import UUID

import pytest

from dataplane.azure.factory import catalogue
from dataplane.connectors.base import RANGE_COUNT, TableRef
from dataplane.connectors.sqlserver import connector
from dataplane.shapes import Relation
from tests.dataplane.azure.factory.rig import Rig
from tests.dataplane.bench import counts

pytestmark = pytest.mark.mssql

GUID = "123e4567-e89b-12d3-a456-426655440000"
TYPES = {
    "bit": ("1", True),
    "tinyint": ("255", 255),
    "money": ("-1234567.8912", Decimal("-1234567.8912")),
    "decimal(38, 10)": ("12345678901234567.0123456789", Decimal("12345678901234567.0123456789")),
    "float": ("0.30000000000000004e0", 0.1 + 0.2),
    "varchar(9)": ("'Größe '", "Größe "),
    "nvarchar(max)": ("N'😀'", "😀"),
    "varbinary(9)": ("0x00ff", b"\0\xff"),
    "uniqueidentifier": (f"'{GUID}'", UUID(GUID)),
    "date": ("'0001-01-01'", date.min),
    "time(6)": ("'23:59:59.999999'", time.max),
    "datetime": ("'2025-01-01T00:00:00.997'", datetime(2025, 1, 1, 0, 0, 0, 997000)),
    "datetime2(6)": ("'2025-03-30 02:30:00.000001'", datetime(2025, 3, 30, 2, 30, 0, 1)),
    "datetimeoffset(6)": ("'2025-10-26 02:30:00.000001 +02:00'", datetime(2025, 10, 26, 0, 30, 0, 1, UTC)),
}


def test_every_type_arrives_exactly_by_the_runner_and_by_the_factory(tsql):
    names = [f"v{number}" for number in range(len(TYPES))]
    written, expected = zip(*TYPES.values(), strict=True)
    structure = ", ".join(map(" ".join, zip(names, TYPES, strict=True)))
    tsql.table(f"id int PRIMARY KEY, {structure}", f"(1, {', '.join(written)})")
    assert counts(tsql.load("INSERT INTO t (id) VALUES (2)")) == (2, 2, 0, 0)
    assert tsql.current(", ".join(["id", *names])) == [(1, *expected), (2, *[None] * len(names))]
    assert counts(Rig(tsql).load()) == (2, 0, 0, 0)
    assert "Columns changed" in Rig(tsql).load("ALTER TABLE t ADD more int").error


def test_a_change_in_the_seventh_decimal_is_a_new_version(tsql):
    if tsql.source("SELECT DATEPART(NANOSECOND, CAST('2025-01-01 00:00:00.0000001' AS datetime2(7)))")[0][0] != 100:
        pytest.skip("This engine keeps six decimals.")
    tsql.table("id int PRIMARY KEY, at datetime2(7)", "(1, '2025-01-01 23:59:59.9999998')")
    tsql.load()
    assert counts(tsql.load("UPDATE t SET at = '2025-01-01 23:59:59.9999999'")) == (1, 0, 1, 0)
    assert tsql.history("at, at_100_ns") == [(datetime(2025, 1, 1, 23, 59, 59, 999999), digit) for digit in (8, 9)]


@pytest.mark.parametrize("type_", ["datetime", "datetime2", "datetimeoffset"])
def test_the_window_and_the_filter_go_to_the_source(tsql, type_):
    rows = "(1, '2020-01-01T00:00:00'), (2, '2020-02-01T00:00:00.997'), (3, NULL), (4, NULL)"
    options = {"delta_columns": ["at"], "overlap": 0, "load_filter": "ID < 4"}
    tsql.table(f"id int PRIMARY KEY, at {type_}", rows, "DELTA", **options)
    assert counts(tsql.load()) == (3, 3, 0, 0)
    assert counts(tsql.load()) == (2, 0, 0, 0)


def test_a_rowversion_needs_no_overlap_to_catch_a_late_commit(tsql, monkeypatch):
    load = tsql.load
    if "Babelfish" in tsql.source("SELECT @@VERSION")[0][0]:
        allowing = "EXEC sp_babelfish_configure 'escape_hatch_rowversion', 'ignore';"
        # It lacks MIN_ACTIVE_ROWVERSION(), so only the rest is tested there.
        monkeypatch.setattr(
            connector, "_SETTLED", "(SELECT MAX(CAST(rv AS bigint)) FROM t WHERE id <= (SELECT COUNT(*) FROM t))"
        )
    else:
        allowing = f"ALTER DATABASE {tsql.source_db.name} SET ALLOW_SNAPSHOT_ISOLATION ON;"
    with tsql.source_db.connect() as late:
        late.execute(allowing)
        late.execute("CREATE TABLE t (id int PRIMARY KEY, rv rowversion)")
        tsql.add("t", "DELTA", delta_columns=["rv"])
        tsql.source("INSERT INTO t (id) VALUES (1)")
        late.execute("BEGIN TRANSACTION; INSERT INTO t (id) VALUES (2)")
        assert counts(load("INSERT INTO t (id) VALUES (3)")) == (2, 2, 0, 0)
        late.execute("COMMIT")
    assert counts(load())[1:] == (1, 0, 0)
    assert counts(load()) == (1, 0, 0, 0)


def test_the_catalogue_is_the_same_through_the_factory(tsql):
    tsql.source("""CREATE TABLE parent (a int PRIMARY KEY, code nvarchar(5) NOT NULL UNIQUE, note nvarchar(9));
        CREATE TABLE t (id int PRIMARY KEY, a int REFERENCES parent (a)); INSERT INTO parent VALUES (1, N'e"', NULL)""")
    with closing(tsql.plane.reach.connector(tsql.name, "MSSQL_ADF")) as source:
        parent, table = source.discover()
    assert (parent.primary_key, parent.unique_keys, str(parent.columns[1].type)) == (("a",), (("code",),), "text(5)")
    assert table.hints.relations == (Relation(("a",), "dbo", "parent", ("a",)),)
    assert Rig(tsql).ask(catalogue.shapes, catalogue.read_shapes) == [parent, table]
    assert Rig(tsql).ask(catalogue.preview, catalogue.read_preview, parent, 5) == [["1", 'e"', None]]


def test_ranges_share_out_the_keys(tsql):
    tsql.source(f"CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES {', '.join(f'({n})' for n in range(30))}")
    source = tsql.plane.reach.connector(tsql.name, "MSSQL_ADF")
    with closing(source), source.read(TableRef("dbo", "t")) as reading:
        ranges = reading.answer(source.ranges(reading.shape, ["id"], ["id"], None).query.replace(RANGE_COUNT, "3"))
    assert [(number, ceiling) for number, _, ceiling in ranges] == [(1, "29"), (2, "29"), (3, "29")]
    assert [tsql.source(f"SELECT COUNT(*) FROM t WHERE {condition}")[0][0] for _, condition, _ in ranges] == [10] * 3
