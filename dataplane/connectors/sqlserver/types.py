"""SQL Server's types in the shared terms."""

from functools import lru_cache

from dataplane.datatypes import TEXT, DataType, Kind

# A warehouse keeps six decimals of a second. The seventh travels in a column of its own, which has this ending.
SEVENTH, SEVENTH_TYPE = " (100 ns)", "seventh decimal"
WITH_SEVENTH = ("datetime2(7)", "datetimeoffset(7)", "time(7)")
ROWVERSION = "rowversion"

_TYPES = {
    "bit": "boolean",
    **dict.fromkeys(("tinyint", "smallint", SEVENTH_TYPE), "smallint"),
    "int": "integer",
    **dict.fromkeys(("bigint", ROWVERSION), "bigint"),
    "money": "decimal(19,4)",
    "smallmoney": "decimal(10,4)",
    "real": "real",
    "float": "double",
    **dict.fromkeys(("binary", "varbinary", "image", "geography", "geometry"), "binary"),
    "date": "date",
    "time": "time",
    **dict.fromkeys(("datetime", "datetime2", "smalldatetime"), "timestamp"),
    "datetimeoffset": "timestamptz",
    "uniqueidentifier": "uuid",
}


@lru_cache(maxsize=1024)
def data_type(native_type: str) -> DataType:
    name, _, size = native_type.removesuffix(")").partition("(")
    if name in ("decimal", "numeric"):
        return DataType.model_validate(f"decimal({size})")
    if name in ("char", "varchar", "nchar", "nvarchar") and size.isdecimal():
        return DataType(kind=Kind.TEXT, length=int(size))
    return DataType.model_validate(_TYPES[name]) if name in _TYPES else TEXT
