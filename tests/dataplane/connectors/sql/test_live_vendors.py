"""Against real Oracle and Db2 servers, named by YRES_TEST_ORACLE_DSN and YRES_TEST_DB2_DSN."""

import json
import time
from contextlib import suppress

import pytest

from dataplane.errors import SourceError
from tests.support.vendors import LiveTable, live_connection

# A type, a value of it, and what arrives.
VALUES = {
    "ORACLE": [
        ("NUMBER(18)", "9007199254740993", 9007199254740993),
        ("NUMBER", "1.000000000000000000000000000001", "1.000000000000000000000000000001"),
        ("BINARY_DOUBLE", "0.30000000000000004d", 0.30000000000000004),
        ("DATE", "TIMESTAMP '2025-03-30 02:30:00'", "2025-03-30 02:30:00"),
        ("TIMESTAMP(9)", "TIMESTAMP '2025-01-31 10:00:00.123456'", "2025-01-31 10:00:00.123456"),
        (
            "TIMESTAMP WITH TIME ZONE",
            "TIMESTAMP '2025-10-26 02:30:00 Europe/Amsterdam CEST'",
            "2025-10-26 00:30:00.000000+00:00",
        ),
        ("CHAR(3)", "'a'", "a  "),
        ("NVARCHAR2(9)", "UNISTR('\\00DF')", "ß"),
        ("CLOB", "TO_CLOB(RPAD('x', 4000, 'x')) || RPAD('x', 4000, 'x')", "x" * 8000),
        ("BLOB", "HEXTORAW('00FF')", b"\x00\xff"),
        ("XMLTYPE", "XMLTYPE('<a>1</a>')", "<a>1</a>"),
    ],
    "DB2": [
        ("BIGINT", "9007199254740993", 9007199254740993),
        ("DECIMAL(31,30)", "1.000000000000000000000000000001", "1.000000000000000000000000000001"),
        ("DECFLOAT(34)", "DECFLOAT('1E+400')", "1E+400"),
        ("DOUBLE", "1E-1 + 2E-1", 0.30000000000000004),
        ("DATE", "'2025-03-30'", "2025-03-30"),
        ("TIME", "'24:00:00'", "24:00:00"),
        ("TIMESTAMP(12)", "'2025-01-31 10:00:00.123456'", "2025-01-31 10:00:00.123456"),
        ("BOOLEAN", "TRUE", "true"),
        ("CHAR(3)", "'a'", "a  "),
        ("VARGRAPHIC(9)", "'ß'", "ß"),
        ("CLOB", "REPEAT(CLOB('x'), 8000)", "x" * 8000),
        ("VARCHAR(2) FOR BIT DATA", "X'00FF'", b"\x00\xff"),
        ("XML", "'<a>1</a>'", "<a>1</a>"),
    ],
}


@pytest.fixture(params=VALUES)
def table(request, connect):
    connection, anywhere = live_connection(f"YRES_TEST_{request.param}_DSN"), ("0.0.0.0/0", "::/0")
    reader, writer = (connect(request.param, connection, anywhere) for _ in range(2))
    writer.test()

    def execute(statement):
        if request.param == "DB2":
            for one in (statement, "COMMIT"):
                writer.connection.execute(one)
        else:
            writer.rows(statement)
            writer.connection.commit()
            if not statement.startswith(("INSERT", "DROP")):
                time.sleep(5)  # Oracle refuses a snapshot that is taken within seconds of a change of structure.

    made = LiveTable(reader, execute)
    yield made
    with suppress(Exception):
        execute(f"DROP TABLE {made.name}")


def test_values_arrive_exactly(table):
    types, values, expected = zip(*VALUES[table.connector.source_type], strict=True)
    columns = ", ".join(f'"margin % {number}" {type_}' for number, type_ in enumerate(types))
    table.fill(columns, ", ".join(values), ", ".join(["NULL"] * len(types)))
    assert set(table.rows()) == {expected, (None,) * len(types)}
    [texts] = (row for row in table.rows("text") if row[0])
    assert float(texts[expected.index(0.30000000000000004)]) == 0.30000000000000004
    answers = table.ask(table.connector.factory_form.preview(table.shape(), 5))
    assert {json.loads(answer)[0] for _, answer in answers} == {"9007199254740993", None}


def test_nanoseconds_fail_unless_they_are_stored_as_text(table):
    table.fill("D TIMESTAMP(9)", "TIMESTAMP '2025-01-31 10:00:00.123456789'")
    assert table.rows("text") == [("2025-01-31 10:00:00.123456789",)]
    with pytest.raises(SourceError, match="Column 'D'"):
        table.rows()


@pytest.mark.parametrize("type_", ["DATE", "TIMESTAMP"])
def test_the_window_takes_its_start_later_rows_and_null(table, type_):
    table.fill(f"N SMALLINT, D {type_}", "1, DATE '2025-01-30'", "2, DATE '2025-01-31'", "3, NULL")
    for start, expected in (("2025-01-31T00:00:00.000000", {2, 3}), ("2025-01-31T00:00:00.000001", {3})):
        assert {int(row[0]) for row in table.rows(deltas=["D"], start=start)} == expected


def test_the_runner_and_data_factory_find_the_same_shape(table):
    table.fill("A INTEGER NOT NULL, B INTEGER NOT NULL, C VARCHAR(5) NOT NULL UNIQUE, PRIMARY KEY (B, A)")
    shape, form = table.shape(), table.connector.factory_form
    assert (shape.primary_key, shape.unique_keys) == (("B", "A"), (("C",),))
    assert shape in table.connector.discover()
    assert form.read_shapes([answer for _, answer in table.ask(form.shapes([table.ref]))]) == [shape]


def test_data_factorys_query_fails_once_the_columns_have_changed(table):
    table.fill("A VARCHAR(5)", "'a'")
    query = table.copy_query()
    assert table.ask(query) == [("a",)]
    table.execute(f"ALTER TABLE {table.name} ADD B INTEGER")
    with pytest.raises(SourceError, match="rejected"):
        table.ask(query)
