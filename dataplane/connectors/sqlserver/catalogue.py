"""What the sys views say about a database's tables."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from dataplane.connectors.sql.catalogue import Catalogue, Only, Row
from dataplane.connectors.sqlserver.types import ROWVERSION, SEVENTH, SEVENTH_TYPE, WITH_SEVENTH, data_type
from dataplane.datatypes import DataType
from dataplane.shapes import SourceColumn, TableShape

# An alias type goes by the type that it stands for.
_TYPE = "CASE WHEN t.is_user_defined = 1 AND t.is_assembly_type = 0 THEN TYPE_NAME(t.system_type_id) ELSE t.name END"
_NATIVE_TYPE = f"""CAST(CASE
    WHEN {_TYPE} = 'timestamp' THEN '{ROWVERSION}'
    WHEN {_TYPE} IN ('decimal', 'numeric') THEN CONCAT({_TYPE}, '(', c.precision, ',', c.scale, ')')
    WHEN {_TYPE} IN ('datetime2', 'datetimeoffset', 'time') THEN CONCAT({_TYPE}, '(', c.scale, ')')
    WHEN {_TYPE} IN ('char', 'varchar') AND c.max_length > 0 THEN CONCAT({_TYPE}, '(', c.max_length, ')')
    WHEN {_TYPE} IN ('nchar', 'nvarchar') AND c.max_length > 0 THEN CONCAT({_TYPE}, '(', c.max_length / 2, ')')
    ELSE {_TYPE} END AS nvarchar(200))"""
_ROWS = "SELECT SUM(p.rows) FROM sys.partitions p WHERE p.object_id = o.object_id AND p.index_id < 2"
_BYTES = "SELECT SUM(CAST(x.dpages AS bigint)) * 8192 FROM sys.sysindexes x WHERE x.id = o.object_id AND x.indid < 2"


def _query(fields: str, joins: str, only: Only, condition: str = "1 = 1") -> str:
    return f"""SELECT s.name AS a, o.name AS b, {fields}
        FROM sys.objects o JOIN sys.schemas s ON s.schema_id = o.schema_id {joins}
        WHERE o.type IN ('U', 'V') AND o.is_ms_shipped = 0 AND {condition} AND {only("s.name", "o.name")}"""


def _with_sevenths(shape: TableShape) -> TableShape:
    """Two rows can differ in the seventh decimal alone, so it is part of a key too."""
    split = {column.name for column in shape.columns if column.native_type in WITH_SEVENTH}

    def columns() -> Iterator[SourceColumn]:
        for column in shape.columns:
            yield column
            if column.name in split:
                yield SourceColumn(column.name + SEVENTH, data_type(SEVENTH_TYPE), SEVENTH_TYPE, column.nullable)

    def whole(key: tuple[str, ...]) -> tuple[str, ...]:
        return (*key, *(name + SEVENTH for name in key if name in split))

    keys = tuple(map(whole, shape.unique_keys))
    return replace(shape, columns=tuple(columns()), primary_key=whole(shape.primary_key), unique_keys=keys)


class SqlServerCatalogue(Catalogue):
    def tables(self, only: Only) -> str:
        return _query(f"CASE o.type WHEN 'V' THEN 1 ELSE 0 END AS c, ({_ROWS}) AS d, ({_BYTES}) AS e", "", only)

    def columns(self, only: Only) -> str:
        fields = f"c.column_id AS c, c.name AS d, {_NATIVE_TYPE} AS e, CAST(c.is_nullable AS int) AS f, 0 AS g"
        # A user may not be allowed to see an alias type.
        joins = """JOIN sys.columns c ON c.object_id = o.object_id JOIN sys.types t ON t.user_type_id =
            CASE WHEN TYPE_NAME(c.user_type_id) IS NULL THEN c.system_type_id ELSE c.user_type_id END"""
        return _query(fields, joins, only)

    def indexes(self, only: Only) -> str:
        fields = """i.index_id AS c, k.key_ordinal AS d, c.name AS e,
            CASE WHEN i.is_primary_key = 1 THEN 'P' WHEN i.is_unique = 1 THEN 'U' ELSE 'I' END AS f"""
        joins = """JOIN sys.indexes i ON i.object_id = o.object_id
            JOIN sys.index_columns k ON k.object_id = i.object_id AND k.index_id = i.index_id
            JOIN sys.columns c ON c.object_id = k.object_id AND c.column_id = k.column_id"""
        usable = "k.key_ordinal > 0 AND i.has_filter = 0 AND i.is_disabled = 0 AND i.is_hypothetical = 0"
        return _query(fields, joins, only, usable)

    def relations(self, only: Only) -> str:
        fields = """k.constraint_object_id AS c, k.constraint_column_id AS d, c.name AS e,
            rs.name AS f, r.name AS g, rc.name AS h"""
        joins = """JOIN sys.foreign_key_columns k ON k.parent_object_id = o.object_id
            JOIN sys.columns c ON c.object_id = o.object_id AND c.column_id = k.parent_column_id
            JOIN sys.objects r ON r.object_id = k.referenced_object_id JOIN sys.schemas rs ON rs.schema_id = r.schema_id
            JOIN sys.columns rc ON rc.object_id = r.object_id AND rc.column_id = k.referenced_column_id"""
        return _query(fields, joins, only)

    def data_type(self, native_type: str) -> DataType:
        return data_type(native_type)

    def shapes(self, answers: Mapping[str, Iterable[Row]]) -> list[TableShape]:
        return list(map(_with_sevenths, super().shapes(answers)))
