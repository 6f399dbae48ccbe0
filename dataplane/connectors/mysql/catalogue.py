"""What information_schema says about the tables of the source's database."""

from collections.abc import Sequence

from dataplane.connectors.base import TableRef
from dataplane.connectors.mysql.types import data_type
from dataplane.connectors.sql.catalogue import Catalogue, Only
from dataplane.datatypes import DataType

_NAMES = "table_schema", "table_name"


def _query(fields: str, view: str, condition: str, only: Only) -> str:
    source = f"information_schema.{view} WHERE {condition} AND {only(*_NAMES)}"
    return f"SELECT table_schema AS a, table_name AS b, {fields} FROM {source}"


class MySqlCatalogue(Catalogue):
    def only(self, tables: Sequence[TableRef] | None) -> Only:
        return super().only(tables) if tables is not None else lambda schema, _: f"{schema} = DATABASE()"

    def tables(self, only: Only) -> str:
        fields = "IF(table_type = 'VIEW', 1, 0) AS c, table_rows AS d, data_length AS e"
        return _query(fields, "tables", "table_type <> 'SEQUENCE'", only)

    def columns(self, only: Only) -> str:
        # Any date may be a zero date, which arrives as NULL. An enum's list of values is no part of its type here.
        fields = """ordinal_position AS c, column_name AS d,
            CAST(IF(data_type IN ('enum', 'set'), data_type, column_type) AS CHAR) AS e,
            IF(is_nullable = 'YES' OR data_type IN ('date', 'datetime', 'timestamp'), 1, 0) AS f, 0 AS g"""
        return _query(fields, "columns", "privileges LIKE '%select%'", only)

    def indexes(self, only: Only) -> str:
        fields = """index_name AS c, seq_in_index AS d, column_name AS e,
            CASE WHEN index_name = 'PRIMARY' THEN 'P' WHEN non_unique = 0 THEN 'U' ELSE 'I' END AS f"""
        return _query(fields, "statistics", "index_type NOT IN ('FULLTEXT', 'SPATIAL')", only)

    def relations(self, only: Only) -> str:
        fields = """constraint_name AS c, ordinal_position AS d, column_name AS e,
            referenced_table_schema AS f, referenced_table_name AS g, referenced_column_name AS h"""
        return _query(fields, "key_column_usage", "referenced_table_name IS NOT NULL", only)

    def data_type(self, native_type: str) -> DataType:
        return data_type(native_type)
