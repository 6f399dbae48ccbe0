"""The queries run on PostgreSQL, against tables laid out as Oracle documents its ALL_ views."""

from dataplane.connectors.base import TableRef
from dataplane.connectors.oracle import OracleConnector
from dataplane.shapes import Hints, Relation
from tests.support.vendors import shapes_from

VIEWS = """
    CREATE SCHEMA sys;
    CREATE VIEW sys.all_users (username, oracle_maintained) AS VALUES ('SHOP', 'N'), ('SYSTEM', 'Y');
    CREATE VIEW sys.all_tables (owner, table_name, num_rows, avg_row_len, temporary, secondary, nested, dropped,
        iot_type)
    AS VALUES ('SHOP', 'LINES', 100, 30, 'N', 'N', 'NO', 'NO', NULL),
        ('SHOP', 'TEMP', 0, 0, 'Y', 'N', 'NO', 'NO', NULL),
        ('SYSTEM', 'HELP', 1, 1, 'N', 'N', 'NO', 'NO', NULL);
    CREATE VIEW sys.all_views (owner, view_name) AS VALUES ('SHOP', 'V');
    CREATE VIEW sys.all_tab_columns
        (owner, table_name, column_id, column_name, data_type, data_precision, data_scale, char_length, nullable,
        num_nulls)
    AS VALUES ('SHOP', 'LINES', 2, 'LINE', 'NUMBER', 4, 0, 0, 'N', 0),
        ('SHOP', 'LINES', 1, 'ID', 'NUMBER', NULL, 0, 0, 'N', 0),
        ('SHOP', 'LINES', 3, 'PRICE', 'NUMBER', NULL, NULL, 0, 'Y', 10),
        ('SHOP', 'LINES', 4, 'CODE', 'VARCHAR2', NULL, NULL, 8, 'Y', 9),
        ('SHOP', 'LINES', NULL, 'INVISIBLE', 'DATE', NULL, NULL, 0, 'Y', 0),
        ('SHOP', 'V', 1, 'D', 'DATE', NULL, NULL, 0, 'Y', NULL),
        ('SHOP', 'TEMP', 1, 'D', 'DATE', NULL, NULL, 0, 'Y', 0),
        ('SYSTEM', 'HELP', 1, 'D', 'DATE', NULL, NULL, 0, 'Y', 0);
    CREATE VIEW sys.all_constraints
        (owner, table_name, constraint_name, constraint_type, status, validated, r_owner, r_constraint_name)
    AS VALUES ('SHOP', 'LINES', 'PK', 'P', 'ENABLED', 'VALIDATED', NULL, NULL),
        ('SHOP', 'LINES', 'HOPED', 'U', 'ENABLED', 'NOT VALIDATED', NULL, NULL),
        ('SHOP', 'LINES', 'FK', 'R', 'ENABLED', 'VALIDATED', 'HR', 'PK');
    CREATE VIEW sys.all_cons_columns (owner, table_name, constraint_name, position, column_name)
    AS VALUES ('SHOP', 'LINES', 'PK', 2, 'LINE'), ('SHOP', 'LINES', 'PK', 1, 'ID'),
        ('SHOP', 'LINES', 'HOPED', 1, 'PRICE'),
        ('SHOP', 'LINES', 'FK', 1, 'ID'), ('SHOP', 'LINES', 'FK', 2, 'CODE'), ('HR', 'P', 'PK', 1, 'A'),
        ('HR', 'P', 'PK', 2, 'B');
    CREATE VIEW sys.all_indexes (owner, index_name, table_owner, table_name, uniqueness, status)
    AS VALUES ('SHOP', 'PK', 'SHOP', 'LINES', 'UNIQUE', 'VALID'), ('SHOP', 'UPPER', 'SHOP', 'LINES', 'UNIQUE', 'VALID'),
        ('DBA', 'PK', 'SHOP', 'LINES', 'UNIQUE', 'VALID'), ('SHOP', 'OLD', 'SHOP', 'LINES', 'UNIQUE', 'UNUSABLE');
    CREATE VIEW sys.all_ind_columns (index_owner, index_name, column_position, column_name)
    AS VALUES ('SHOP', 'PK', 1, 'ID'), ('SHOP', 'PK', 2, 'LINE'), ('SHOP', 'UPPER', 1, 'SYS_NC00006$'),
        ('DBA', 'PK', 1, 'CODE'), ('SHOP', 'OLD', 1, 'LINE');
"""


def test_it_finds_the_users_tables_with_the_keys_that_hold(source_db):
    source_db.execute(VIEWS)
    lines, view = shapes_from(OracleConnector, source_db, None)
    assert [(column.name, column.native_type, column.nullable) for column in lines.columns] == [
        ("ID", "NUMBER(38,0)", False),
        ("LINE", "NUMBER(4,0)", False),
        ("PRICE", "NUMBER", True),
        ("CODE", "VARCHAR2(8)", True),
    ]
    assert (lines.primary_key, lines.unique_keys, lines.estimated_rows) == (("ID", "LINE"), (("CODE",),), 100)
    assert lines.hints == Hints(3000, ("ID", "CODE"), ("PRICE",), (Relation(("ID", "CODE"), "HR", "P", ("A", "B")),))
    assert (view.table, view.is_view, view.estimated_rows) == ("V", True, None)
    assert shapes_from(OracleConnector, source_db, [TableRef("SHOP", "LINES"), TableRef("SHOP", "it's gone")]) == [
        lines
    ]
