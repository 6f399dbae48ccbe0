"""Oracle's types in the shared terms."""

from dataplane.connectors.sql.native_types import parts
from dataplane.datatypes import INTEGER_DIGITS, TEXT, DataType, Kind

STRINGS = ("VARCHAR2", "NVARCHAR2", "CHAR", "NCHAR")
LONG_STRINGS = ("CLOB", "NCLOB", "LONG")
LOCAL_ZONE = "TIMESTAMP WITH LOCAL TIME ZONE"
_KINDS = {
    "FLOAT": Kind.DECIMAL,  # A NUMBER whose precision is given in bits.
    "BINARY_FLOAT": Kind.REAL,
    "BINARY_DOUBLE": Kind.DOUBLE,
    "DATE": Kind.TIMESTAMP,
    "TIMESTAMP": Kind.TIMESTAMP,
    "TIMESTAMP WITH TIME ZONE": Kind.TIMESTAMPTZ,
    LOCAL_ZONE: Kind.TIMESTAMPTZ,
    "RAW": Kind.BINARY,
    "LONG RAW": Kind.BINARY,
    "BLOB": Kind.BINARY,
    "BOOLEAN": Kind.BOOLEAN,
    "JSON": Kind.JSON,
}


def _number(precision: int, scale: int) -> DataType:
    """A negative scale adds zeros before the point, and one past the precision adds them after it."""
    digits = max(precision, precision - scale, scale)
    whole = (kind for kind, most in INTEGER_DIGITS.items() if scale <= 0 and digits < most)
    kind = next(whole, None)
    return DataType(kind=kind) if kind else DataType(kind=Kind.DECIMAL, precision=digits, scale=max(scale, 0))


def data_type(native_type: str) -> DataType:
    name, sizes = parts(native_type)
    if name == "NUMBER":
        return _number(*sizes) if sizes else DataType(kind=Kind.DECIMAL)
    if name in STRINGS:
        return DataType(kind=Kind.TEXT, length=sizes[0] or None)  # A view's column of NULLs has the length 0.
    return DataType(kind=_KINDS[name]) if name in _KINDS else TEXT
