"""What needs no server."""

import pytest

from dataplane.connectors.sqlserver.connector import SqlServerConnector, SqlServerSettings, connection_string
from dataplane.errors import Invalid
from dataplane.warehouse.dialects.tsql.connection_strings import attributes


def test_a_users_text_stays_inside_its_attribute():
    text = "x};Trusted_Connection=yes;Addr={other"
    settings = SqlServerSettings(host="db.example", database=text, user=text, password=text)
    found = attributes(connection_string(settings, "192.0.2.1"))
    assert {found[key] for key in ("DATABASE", "UID", "PWD")} == {"{x}};Trusted_Connection=yes;Addr={other}"}
    assert "TRUSTED_CONNECTION" not in found
    assert (found["ADDR"], found["ENCRYPT"], found["TRUSTSERVERCERTIFICATE"]) == ("tcp:192.0.2.1,1433", "yes", "no")


def test_a_filter_is_written_out_with_plain_quotes():
    typed = """[a]]b] IN ('it''s', 'é', N'x') AND "AT" > DATEADD(day, -1, GETDATE())"""
    written = SqlServerConnector.checked_filter(typed, ["a]b", "AT"])
    assert written == "[a]]b] IN ('it''s', N'é', 'x') AND [AT] > DATEADD(day, -1, GETDATE())"


@pytest.mark.parametrize(
    "expression",
    [
        *("a = 1 DROP TABLE t", "a = 1 WAITFOR DELAY '0:1'", "a = 1) EXEC('x') --", "a = 1 OPTION (MAXDOP 1)"),
        *("a IN (SELECT 1)", "a = @v", "a = dbo.f(1)", "a = NEXT VALUE FOR s", "OPENROWSET('x') = 1"),
    ],
)
def test_a_filter_that_is_more_than_a_condition_is_refused(expression):
    with pytest.raises(Invalid, match="The load filter"):
        SqlServerConnector.checked_filter(expression, ["a"])


def test_the_seventh_decimal_gets_a_column_and_joins_the_key():
    [shape] = SqlServerConnector.catalogue.shapes(
        {
            "tables": [("dbo", "t", 0, None, None)],
            "columns": [("dbo", "t", 1, "at", "datetime2(7)", 0, 0), ("dbo", "t", 2, "on", "datetime2(6)", 0, 0)],
            "indexes": [("dbo", "t", 1, 1, "at", "P")],
        }
    )
    assert [column.name for column in shape.columns] == ["at", "at (100 ns)", "on"]
    assert shape.primary_key == ("at", "at (100 ns)")
