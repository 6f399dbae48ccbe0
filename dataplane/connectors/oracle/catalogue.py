"""The shapes of Oracle's tables, from the ALL_ views, which show what the user has rights on."""

from dataplane.connectors.oracle.types import data_type
from dataplane.connectors.sql.catalogue import Catalogue, Only
from dataplane.datatypes import DataType

# INTEGER and NUMBER(*,2) have a scale and no precision.
_NATIVE_TYPE = """
    CASE WHEN c.data_type = 'NUMBER' AND c.data_scale IS NOT NULL
        THEN 'NUMBER(' || COALESCE(c.data_precision, 38) || ',' || c.data_scale || ')'
    WHEN c.data_type IN ('VARCHAR2', 'NVARCHAR2', 'CHAR', 'NCHAR') THEN c.data_type || '(' || c.char_length || ')'
    ELSE c.data_type END
"""
_KEY_COLUMNS = "sys.all_cons_columns c ON c.owner = k.owner AND c.constraint_name = k.constraint_name"


def _of_users(only: Only, owner: str, table: str) -> str:
    return f"{only(owner, table)} AND {owner} IN (SELECT username FROM sys.all_users WHERE oracle_maintained = 'N')"


class OracleCatalogue(Catalogue):
    def tables(self, only: Only) -> str:
        return f"""
            SELECT t.owner AS a, t.table_name AS b, 0 AS c, t.num_rows AS d, t.num_rows * t.avg_row_len AS e
            FROM sys.all_tables t
            WHERE {_of_users(only, "t.owner", "t.table_name")} AND t.temporary = 'N' AND t.secondary = 'N'
                AND t.nested = 'NO' AND t.dropped = 'NO' AND COALESCE(t.iot_type, 'IOT') = 'IOT'
            UNION ALL
            SELECT v.owner, v.view_name, 1, NULL, NULL
            FROM sys.all_views v WHERE {_of_users(only, "v.owner", "v.view_name")}
        """

    def columns(self, only: Only) -> str:
        """An invisible column has no number."""
        return f"""
            SELECT c.owner AS a, c.table_name AS b, c.column_id AS c, c.column_name AS d, {_NATIVE_TYPE} AS e,
                CASE c.nullable WHEN 'N' THEN 0 ELSE 1 END AS f,
                CASE WHEN t.num_rows > 0 AND c.num_nulls * 10 >= t.num_rows THEN 1 ELSE 0 END AS g
            FROM sys.all_tab_columns c
            LEFT JOIN sys.all_tables t ON t.owner = c.owner AND t.table_name = c.table_name
            WHERE {_of_users(only, "c.owner", "c.table_name")} AND c.column_id IS NOT NULL
        """

    def indexes(self, only: Only) -> str:
        """A constraint that is disabled or not validated promises nothing. Its index may have more columns than it."""
        return f"""
            SELECT k.owner AS a, k.table_name AS b, 'constraint ' || k.constraint_name AS c, c.position AS d,
                c.column_name AS e, k.constraint_type AS f
            FROM sys.all_constraints k JOIN {_KEY_COLUMNS}
            WHERE {_of_users(only, "k.owner", "k.table_name")} AND k.constraint_type IN ('P', 'U')
                AND k.status = 'ENABLED' AND k.validated = 'VALIDATED'
            UNION ALL
            SELECT i.table_owner, i.table_name, 'index ' || i.owner || '.' || i.index_name, c.column_position,
                c.column_name, CASE WHEN i.uniqueness = 'UNIQUE' AND i.status = 'VALID' THEN 'U' ELSE 'I' END
            FROM sys.all_indexes i
            JOIN sys.all_ind_columns c ON c.index_owner = i.owner AND c.index_name = i.index_name
            WHERE {_of_users(only, "i.table_owner", "i.table_name")} AND i.status <> 'UNUSABLE'
        """

    def relations(self, only: Only) -> str:
        return f"""
            SELECT k.owner AS a, k.table_name AS b, k.constraint_name AS c, c.position AS d, c.column_name AS e,
                r.owner AS f, r.table_name AS g, r.column_name AS h
            FROM sys.all_constraints k JOIN {_KEY_COLUMNS}
            JOIN sys.all_cons_columns r
                ON r.owner = k.r_owner AND r.constraint_name = k.r_constraint_name AND r.position = c.position
            WHERE {_of_users(only, "k.owner", "k.table_name")} AND k.constraint_type = 'R'
        """

    def data_type(self, native_type: str) -> DataType:
        return data_type(native_type)
