"""No server runs these. SQLGlot judges their syntax."""

import pytest
import sqlglot
from sqlglot import exp

from dataplane.connectors.oracle import OracleConnector
from dataplane.errors import Invalid
from tests.support.vendors import every_query, is_one_select, script_of, shape_of

TYPES = {
    "NUMBER(4,0)": "smallint",
    "NUMBER(5,0)": "integer",
    "NUMBER(10,0)": "bigint",
    "NUMBER(19,0)": "decimal(19,0)",
    "NUMBER(38,2)": "decimal(38,2)",
    "NUMBER(3,-2)": "integer",
    "NUMBER(38,-5)": "decimal(43,0)",
    "NUMBER(2,7)": "decimal(7,7)",
    "NUMBER": "decimal",
    "FLOAT": "decimal",
    "BINARY_FLOAT": "real",
    "BINARY_DOUBLE": "double",
    "DATE": "timestamp",
    "TIMESTAMP(0)": "timestamp",
    "TIMESTAMP(9)": "timestamp",
    "TIMESTAMP(9) WITH TIME ZONE": "timestamptz",
    "TIMESTAMP(6) WITH LOCAL TIME ZONE": "timestamptz",
    "CHAR(3)": "text(3)",
    "NVARCHAR2(20)": "text(20)",
    "VARCHAR2(0)": "text",
    **dict.fromkeys(["CLOB", "LONG", "ROWID", "UROWID", "SDO_GEOMETRY"], "text"),
    **dict.fromkeys(["INTERVAL DAY(2) TO SECOND(6)", "INTERVAL YEAR(2) TO MONTH"], "text"),
    **dict.fromkeys(["RAW", "LONG RAW", "BLOB"], "binary"),
    "BOOLEAN": "boolean",
    "JSON": "json",
}
DELTAS = ["NUMBER", "DATE", "TIMESTAMP(9)", "TIMESTAMP(6) WITH TIME ZONE", "TIMESTAMP(6) WITH LOCAL TIME ZONE"]


def test_each_type_gets_one_that_holds_all_its_values():
    assert {native: str(OracleConnector.catalogue.data_type(native)) for native in TYPES} == TYPES


def test_every_query_is_one_oracle_select():
    columns = {f"it's {native} :x": native for native in TYPES} | {f"DELTA {native}": native for native in DELTAS}
    for query in every_query(OracleConnector, shape_of(OracleConnector, columns)):
        # It does not know that JSON_SERIALIZE takes RETURNING.
        assert is_one_select(query.replace('JSON :x" RETURNING CLOB', 'JSON :x"'))


@pytest.mark.parametrize("native", DELTAS)
def test_the_window_compares_the_bare_column_with_a_constant(native):
    script = script_of(OracleConnector, shape_of(OracleConnector, {"D": native}), deltas=["D"], start="1")
    comparisons = list(sqlglot.parse_one(script, "oracle").args["where"].find_all(exp.GTE))
    assert {(one.left.sql(), one.right.find(exp.Column)) for one in comparisons} == {('"D"', None)}
    assert any(isinstance(one.right, exp.StrToDate) for one in comparisons) == (native == "DATE")


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("made >= TRUNC(SYSDATE) - 30", '"MADE" >= TRUNC(SYSDATE) - 30'),
        (
            "made > DATE '2024-01-01' AND NVL(note, 'x') <> 'C:\\'",
            """"MADE" > DATE '2024-01-01' AND NVL("Note", 'x') <> 'C:\\'""",
        ),
    ],
)
def test_a_filter_keeps_its_meaning(typed, written):
    assert OracleConnector.checked_filter(typed, ["MADE", "Note"]) == written


@pytest.mark.parametrize(
    "typed", ["utl_http.request('x') = 'y'", "made = :1", "made IN (SELECT 1 FROM dual)", "note = q'[']'", "ROWNUM < 9"]
)
def test_a_filter_that_is_more_than_a_condition_on_the_row_is_refused(typed):
    with pytest.raises(Invalid, match="load filter"):
        OracleConnector.checked_filter(typed, ["MADE", "Note"])
