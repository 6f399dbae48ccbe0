"""Db2's types in the shared terms."""

from dataplane.connectors.sql.native_types import parts
from dataplane.datatypes import TEXT, DataType, Kind

DISTINCT = "DISTINCT "  # Stands before the type that a user's own type is based on.
STRINGS = ("CHARACTER", "VARCHAR", "GRAPHIC", "VARGRAPHIC")
LONG_STRINGS = ("CLOB", "DBCLOB", "LONG VARGRAPHIC")
_KINDS = {
    "SMALLINT": Kind.SMALLINT,
    "INTEGER": Kind.INTEGER,
    "BIGINT": Kind.BIGINT,
    "DECFLOAT": Kind.DECIMAL,
    "REAL": Kind.REAL,
    "DOUBLE": Kind.DOUBLE,
    "DATE": Kind.DATE,
    "TIME": Kind.TIME,
    "TIMESTAMP": Kind.TIMESTAMP,
    "BINARY": Kind.BINARY,
    "VARBINARY": Kind.BINARY,
    "BLOB": Kind.BINARY,
    "BOOLEAN": Kind.BOOLEAN,
}


def data_type(native_type: str) -> DataType:
    name, sizes = parts(native_type.removeprefix(DISTINCT))
    if name.endswith(" FOR BIT DATA"):
        return DataType(kind=Kind.BINARY)
    if name == "DECIMAL":
        return DataType(kind=Kind.DECIMAL, precision=sizes[0], scale=sizes[1])
    if name in STRINGS:
        return DataType(kind=Kind.TEXT, length=sizes[0] or None)
    return DataType(kind=_KINDS[name]) if name in _KINDS else TEXT
