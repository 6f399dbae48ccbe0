"""The shapes of the tables of Db2 for Linux, UNIX and Windows, from SYSCAT, which pads short schema names."""

from dataplane.connectors.db2.types import DISTINCT, data_type
from dataplane.connectors.sql.catalogue import Catalogue, Only
from dataplane.datatypes import DataType

# A column of a distinct type has its sizes in that type's row.
_NAME, _LENGTH, _SCALE, _CODEPAGE = (
    f"COALESCE(u.{of_type}, c.{of_column})"
    for of_type, of_column in (("SOURCENAME", "TYPENAME"), ("LENGTH",) * 2, ("SCALE",) * 2, ("CODEPAGE",) * 2)
)
_NATIVE_TYPE = f"""
    CASE WHEN u.TYPENAME IS NULL THEN {_NAME} ELSE '{DISTINCT}' || {_NAME} END || CASE
        WHEN {_NAME} = 'DECIMAL' THEN '(' || {_LENGTH} || ',' || {_SCALE} || ')'
        WHEN {_NAME} = 'DECFLOAT' THEN CASE {_LENGTH} WHEN 8 THEN '(16)' ELSE '(34)' END
        WHEN {_NAME} = 'TIMESTAMP' THEN '(' || {_SCALE} || ')'
        WHEN {_NAME} IN ('CHARACTER', 'VARCHAR', 'GRAPHIC', 'VARGRAPHIC', 'CLOB', 'DBCLOB', 'BINARY', 'VARBINARY',
            'BLOB') THEN '(' || {_LENGTH} || ')'
        ELSE ''
    END || CASE
        WHEN {_NAME} IN ('CHARACTER', 'VARCHAR', 'LONG VARCHAR') AND {_CODEPAGE} = 0 THEN ' FOR BIT DATA' ELSE ''
    END
"""


def _of_users(only: Only, view: str) -> str:
    return f"{only(f'{view}.TABSCHEMA', f'{view}.TABNAME')} AND {view}.TABSCHEMA NOT LIKE 'SYS%'"


class Db2Catalogue(Catalogue):
    def tables(self, only: Only) -> str:
        """Tables, typed tables and materialized query tables; views, typed views and nicknames. -1 means unknown."""
        return f"""
            SELECT RTRIM(t.TABSCHEMA) AS a, t.TABNAME AS b, CASE WHEN t.TYPE IN ('V', 'W', 'N') THEN 1 ELSE 0 END AS c,
                CASE WHEN t.CARD >= 0 THEN t.CARD END AS d,
                CASE WHEN t.CARD >= 0 AND t.AVGROWSIZE >= 0 THEN t.CARD * t.AVGROWSIZE END AS e
            FROM SYSCAT.TABLES t WHERE {_of_users(only, "t")} AND t.TYPE IN ('T', 'U', 'S', 'V', 'W', 'N')
        """

    def columns(self, only: Only) -> str:
        """Implicitly hidden columns count, because a ROW CHANGE TIMESTAMP often is one."""
        return f"""
            SELECT RTRIM(c.TABSCHEMA) AS a, c.TABNAME AS b, c.COLNO AS c, c.COLNAME AS d, {_NATIVE_TYPE} AS e,
                CASE WHEN c.NULLS = 'N' AND t.TYPE IN ('T', 'U', 'S') THEN 0 ELSE 1 END AS f,
                CASE WHEN t.CARD > 0 AND c.NUMNULLS * 10 >= t.CARD THEN 1 ELSE 0 END AS g
            FROM SYSCAT.COLUMNS c
            JOIN SYSCAT.TABLES t ON t.TABSCHEMA = c.TABSCHEMA AND t.TABNAME = c.TABNAME
            LEFT JOIN SYSCAT.DATATYPES u ON u.TYPESCHEMA = c.TYPESCHEMA AND u.TYPENAME = c.TYPENAME
                AND u.METATYPE = 'T' AND u.TYPEMODULENAME IS NULL
            WHERE {_of_users(only, "c")} AND c.HIDDEN <> 'S'
        """

    def indexes(self, only: Only) -> str:
        """A key that is NOT ENFORCED has no index, and a nickname's index is only a claim. I marks INCLUDE columns."""
        return f"""
            SELECT RTRIM(i.TABSCHEMA) AS a, i.TABNAME AS b, i.INDSCHEMA || '.' || i.INDNAME AS c, c.COLSEQ AS d,
                CASE c.VIRTUAL WHEN 'N' THEN c.COLNAME END AS e,
                CASE WHEN i.UNIQUERULE IN ('P', 'U') THEN i.UNIQUERULE ELSE 'I' END AS f
            FROM SYSCAT.INDEXES i
            JOIN SYSCAT.INDEXCOLUSE c ON c.INDSCHEMA = i.INDSCHEMA AND c.INDNAME = i.INDNAME
            JOIN SYSCAT.TABLES t ON t.TABSCHEMA = i.TABSCHEMA AND t.TABNAME = i.TABNAME
            WHERE {_of_users(only, "i")} AND t.TYPE <> 'N' AND i.INDEXTYPE IN ('REG', 'CLUS') AND c.COLORDER <> 'I'
        """

    def relations(self, only: Only) -> str:
        return f"""
            SELECT RTRIM(k.TABSCHEMA) AS a, k.TABNAME AS b, k.CONSTNAME AS c, c.COLSEQ AS d, c.COLNAME AS e,
                RTRIM(r.TABSCHEMA) AS f, r.TABNAME AS g, r.COLNAME AS h
            FROM SYSCAT.REFERENCES k
            JOIN SYSCAT.KEYCOLUSE c ON c.TABSCHEMA = k.TABSCHEMA AND c.TABNAME = k.TABNAME AND c.CONSTNAME = k.CONSTNAME
            JOIN SYSCAT.KEYCOLUSE r ON r.TABSCHEMA = k.REFTABSCHEMA AND r.TABNAME = k.REFTABNAME
                AND r.CONSTNAME = k.REFKEYNAME AND r.COLSEQ = c.COLSEQ
            WHERE {_of_users(only, "k")}
        """

    def data_type(self, native_type: str) -> DataType:
        return data_type(native_type)
