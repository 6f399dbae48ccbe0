"""No server runs these. SQLGlot has no Db2 dialect, so it judges only that they are well-formed SQL."""

import pytest
import sqlglot
from sqlglot import exp

from dataplane.connectors.db2 import Db2Connector
from dataplane.errors import Invalid
from tests.support.vendors import every_query, is_one_select, script_of, shape_of

TYPES = {
    **{name.upper(): name for name in ("smallint", "integer", "bigint", "real", "double", "date", "time", "boolean")},
    "DECIMAL(31,8)": "decimal(31,8)",
    "DISTINCT DECIMAL(9,2)": "decimal(9,2)",
    "DECFLOAT(34)": "decimal",
    "TIMESTAMP(0)": "timestamp",
    "TIMESTAMP(12)": "timestamp",
    "CHARACTER(3)": "text(3)",
    "VARGRAPHIC(20)": "text(20)",
    **dict.fromkeys(["CLOB(1048576)", "DBCLOB(100)", "LONG VARCHAR", "ST_POINT"], "text"),
    **dict.fromkeys(["CHARACTER(16) FOR BIT DATA", "LONG VARCHAR FOR BIT DATA", "VARBINARY(9)", "BLOB(9)"], "binary"),
}
DELTAS = ["BIGINT", "REAL", "DATE", "TIMESTAMP(6)"]


def test_each_type_gets_one_that_holds_all_its_values():
    assert {native: str(Db2Connector.catalogue.data_type(native)) for native in TYPES} == TYPES


def test_every_query_is_one_select():
    columns = {f'it\'s "{native}" ?': native for native in TYPES} | {f"DELTA {native}": native for native in DELTAS}
    for query in every_query(Db2Connector, shape_of(Db2Connector, columns)):
        # Oracle's parser knows the standard's JSON_ARRAY, but not Db2's string units.
        assert is_one_select(query.replace(", CODEUNITS32", ""))


@pytest.mark.parametrize("native", DELTAS)
def test_the_window_compares_the_bare_column_with_a_constant(native):
    script = script_of(Db2Connector, shape_of(Db2Connector, {"D": native}), deltas=["D"], start="1")
    comparisons = sqlglot.parse_one(script).args["where"].find_all(exp.GTE)
    assert ('"D"', None) in {(one.left.sql(), one.right.find(exp.Column)) for one in comparisons}


def test_a_filter_keeps_its_meaning():
    written = Db2Connector.checked_filter("made >= ADD_DAYS(CURRENT_DATE, -30) OR note = 'C:\\'", ["MADE", "Note"])
    assert written == """"MADE" >= ADD_DAYS(CURRENT_DATE, -30) OR "Note" = 'C:\\'"""


@pytest.mark.parametrize(
    "typed", ["raise_error('70001', 'x') = 1", "made = ?", "1 = 1) WITH UR --", "NEXT VALUE FOR s > 1"]
)
def test_a_filter_that_is_more_than_a_condition_on_the_row_is_refused(typed):
    with pytest.raises(Invalid, match="load filter"):
        Db2Connector.checked_filter(typed, ["MADE"])
