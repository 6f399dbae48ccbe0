"""The queries run on PostgreSQL, against tables laid out as IBM documents SYSCAT."""

from dataplane.connectors.base import TableRef
from dataplane.connectors.db2 import Db2Connector
from dataplane.shapes import Hints, Relation
from tests.support.vendors import shapes_from

# Db2 pads a schema's name to eight characters, and compares as PostgreSQL does with char(n).
VIEWS = """
    CREATE SCHEMA syscat;
    CREATE VIEW syscat.tables (tabschema, tabname, type, card, avgrowsize)
    AS VALUES (@, 'LINES', 'T', 100, 30), (@, 'V', 'V', -1, -1), ('SYSIBM', 'OWN', 'T', 1, 1);
    CREATE VIEW syscat.columns
        (tabschema, tabname, colno, colname, typeschema, typename, length, scale, codepage, nulls, numnulls, hidden)
    AS VALUES (@, 'LINES', 1, 'CODE', 'SYSIBM', 'CHARACTER', 16, 0, 0, 'N', 0, ' '),
        (@, 'LINES', 0, 'ID', 'SYSIBM', 'INTEGER', 4, 0, 0, 'N', 0, ' '),
        (@, 'LINES', 2, 'PRICE', 'SHOP', 'EURO', 0, 0, 0, 'Y', 10, ' '),
        (@, 'LINES', 3, 'CHANGED', 'SYSIBM', 'TIMESTAMP', 10, 6, 0, 'N', -1, 'I'),
        (@, 'LINES', 4, 'RATE', 'SYSIBM', 'DECFLOAT', 16, 0, 0, 'Y', 9, ' '),
        (@, 'LINES', 5, 'INTERNAL', 'SYSIBM', 'INTEGER', 4, 0, 0, 'N', 0, 'S'),
        (@, 'V', 0, 'N', 'SYSIBM', 'VARCHAR', 8, 0, 1208, 'N', -1, ' '),
        ('SYSIBM', 'OWN', 0, 'D', 'SYSIBM', 'DATE', 4, 0, 0, 'N', 0, ' ');
    CREATE VIEW syscat.datatypes (typeschema, typemodulename, typename, metatype, sourcename, length, scale, codepage)
    AS VALUES ('SHOP', NULL, 'EURO', 'T', 'DECIMAL', 9, 2, 0), ('SHOP', 'M', 'EURO', 'T', 'DOUBLE', 8, 0, 0),
        ('SYSIBM', NULL, 'INTEGER', 'S', NULL, 4, 0, 0);
    CREATE VIEW syscat.indexes (tabschema, tabname, indschema, indname, uniquerule, indextype)
    AS VALUES (@, 'LINES', 'X', 'PK', 'P', 'REG'), (@, 'LINES', 'X', 'U', 'U', 'CLUS'),
        (@, 'LINES', 'X', 'E', 'U', 'REG'),
        (@, 'LINES', 'X', 'WHEN', 'D', 'REG');
    CREATE VIEW syscat.indexcoluse (indschema, indname, colseq, colname, colorder, virtual)
    AS VALUES ('X', 'PK', 1, 'ID', 'A', 'N'), ('X', 'PK', 2, 'PRICE', 'I', 'N'), ('X', 'U', 1, 'CODE', 'D', 'N'),
        ('X', 'E', 1, 'K00', 'A', 'S'), ('X', 'WHEN', 1, 'CHANGED', 'A', 'N');
    CREATE VIEW syscat.references (tabschema, tabname, constname, reftabschema, reftabname, refkeyname)
    AS VALUES (@, 'LINES', 'FK', @, 'P', 'PK');
    CREATE VIEW syscat.keycoluse (tabschema, tabname, constname, colseq, colname)
    AS VALUES (@, 'LINES', 'FK', 1, 'ID'), (@, 'LINES', 'FK', 2, 'CODE'), (@, 'LINES', 'PK', 1, 'ID'),
        (@, 'P', 'PK', 1, 'A'), (@, 'P', 'PK', 2, 'B');
""".replace("@", "'SHOP'::char(8)")


def test_it_finds_the_users_tables_with_the_keys_that_hold(source_db):
    source_db.execute(VIEWS)
    lines, view = shapes_from(Db2Connector, source_db, None)
    assert [(column.name, column.native_type, column.nullable) for column in lines.columns] == [
        ("ID", "INTEGER", False),
        ("CODE", "CHARACTER(16) FOR BIT DATA", False),
        ("PRICE", "DISTINCT DECIMAL(9,2)", True),
        ("CHANGED", "TIMESTAMP(6)", False),
        ("RATE", "DECFLOAT(34)", True),
    ]
    assert (lines.schema, lines.primary_key, lines.unique_keys) == ("SHOP", ("ID",), (("CODE",),))
    relation = Relation(("ID", "CODE"), "SHOP", "P", ("A", "B"))
    assert lines.hints == Hints(3000, ("ID", "CODE", "CHANGED"), ("PRICE",), (relation,))
    assert (view.is_view, view.estimated_rows, view.columns[0].nullable) == (True, None, True)
    assert shapes_from(Db2Connector, source_db, [TableRef("SHOP", "LINES"), TableRef("SHOP", "it's gone")]) == [lines]
