"""MySQL's types in the shared terms."""

import re
from functools import lru_cache

from dataplane.datatypes import TEXT, DataType, Kind

DATES = (Kind.DATE, Kind.TIMESTAMP, Kind.TIMESTAMPTZ)
_BYTES = """binary varbinary tinyblob blob mediumblob longblob vector geometry point linestring polygon multipoint
    multilinestring multipolygon geometrycollection geomcollection"""
_KINDS = {
    **dict.fromkeys(("tinyint", "smallint", "year"), Kind.SMALLINT),
    **dict.fromkeys(("mediumint", "int"), Kind.INTEGER),
    **dict.fromkeys(_BYTES.split(), Kind.BINARY),
    "bigint": Kind.BIGINT,
    "float": Kind.REAL,
    "double": Kind.DOUBLE,
    "date": Kind.DATE,
    "datetime": Kind.TIMESTAMP,
    "timestamp": Kind.TIMESTAMPTZ,
    "time": Kind.INTERVAL,  # It runs from -838 to 838 hours.
    "json": Kind.JSON,
    "uuid": Kind.UUID,
}
_UNSIGNED = {"smallint": "integer", "int": "bigint", "bigint": "decimal(20,0)"}


@lru_cache(maxsize=1024)
def data_type(native_type: str) -> DataType:
    """`native_type` is as information_schema's COLUMN_TYPE has it."""
    found = re.match(r"(\w*)(?:\((\d+)(?:,(\d+))?\))?", native_type)
    assert found
    name, size = found[1], int(found[2] or 0)
    if name in _UNSIGNED and "unsigned" in native_type:
        return DataType.model_validate(_UNSIGNED[name])
    if name == "bit":
        return DataType.model_validate({1: "boolean", 64: _UNSIGNED["bigint"]}.get(size, "bigint"))
    if name == "decimal":
        return DataType(kind=Kind.DECIMAL, precision=size, scale=int(found[3] or 0))
    if name in ("char", "varchar") and size:
        return DataType(kind=Kind.TEXT, length=size)
    return DataType(kind=_KINDS[name]) if name in _KINDS else TEXT
